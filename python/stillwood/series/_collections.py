"""Series as the core takes them: matrices of shape (channels, time)."""

from numbers import Integral
from typing import Any, TypeAlias

import numpy as np

from stillwood._targets import _floats
from stillwood._typing import Matrix

#: An array of shape (cases, time) or (cases, channels, time), or a list of series.
SeriesLike: TypeAlias = Any
Collection: TypeAlias = Matrix | list[Matrix]


def _numbers(values: Any, name: str) -> Matrix:
    if np.ma.isMaskedArray(values):
        values = np.ma.filled(values.astype(np.float64), np.nan)
    if isinstance(values, np.ndarray) and values.dtype in (np.float32, np.float64):
        return np.asarray(values)
    return _floats(values, name)


def read_series(series: Any, name: str = "the series") -> Matrix:
    try:
        array = _numbers(series, name)
    except ValueError as error:
        if "inhomogeneous" not in str(error):
            raise
        raise ValueError(f"the channels of {name} differ in length; pad them with NaN") from None
    if array.ndim not in (1, 2):
        raise ValueError(
            f"{name} must have the shape (time,) or (channels, time); got {array.shape}"
        )
    return np.atleast_2d(array)


def read_collection(X: SeriesLike, name: str = "X") -> Collection:
    nested = getattr(X, "dtype", None) == np.dtype(object) and np.ndim(X) == 1
    collection: Collection
    if (nested or isinstance(X, list | tuple)) and not any(map(np.isscalar, X)):
        collection = [read_series(x, f"series {i} of {name}") for i, x in enumerate(X)]
    else:
        array = _numbers(X, name)
        if array.ndim not in (2, 3):
            raise ValueError(
                f"{name} must have the shape (cases, time) or (cases, channels, time), or be a "
                f"list of series; got shape {array.shape}. Reshape it: one series is [series]"
            )
        collection = array[:, None] if array.ndim == 2 else array
    if len(collection) == 0:
        raise ValueError(f"{name} holds no series")
    return collection


def read_count(value: Any, name: str, least: int = 1) -> int:
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) < 2**63
    ):
        raise ValueError(f"{name} must be a whole number of at least {least}; got {value!r}")
    return int(value)
