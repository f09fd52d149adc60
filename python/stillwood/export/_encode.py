"""Tables as an exported model reads them."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from stillwood import _core
from stillwood._typing import Floats, Matrix, TableLike
from stillwood.export._trees import crisp_model, float_type, plain_trees, rounded_down


def encode(model: Any, X: TableLike, *, dtype: DTypeLike = np.float64) -> Matrix:
    """The matrix of numbers that an exported model takes in place of X.

    A category becomes its index in ``model.categories_``. A missing value, or a category that the
    model never met, becomes NaN. A time becomes seconds: for a date, since 1970-01-01 00:00 UTC.

    Parameters
    ----------
    model : fitted Stillwood estimator
    X : array-like, data frame, dict or list of dicts
    dtype : float64 or float32, default=float64
        With float32, each number is rounded to a neighbour on the same side of every threshold, so
        that no prediction changes. If there is none, X is refused.
    """
    core = crisp_model(model)
    x = np.array(model._code(X), dtype=np.float64, order="C")
    if np.isinf(x).any():
        row, column = np.argwhere(np.isinf(x))[0]
        raise ValueError(f"X holds infinity at row {row}, column {column}")
    return x if float_type(dtype) == np.float64 else _narrowed(x, core)


def _narrowed(x: Floats, model: _core.Model) -> Matrix:
    tests = [(tree.feature, tree.threshold) for tree in plain_trees(model, x.dtype)]
    features, thresholds = (np.concatenate(arrays) for arrays in zip(*tests, strict=True))
    single = np.dtype(np.float32)
    largest = np.finfo(single).max
    narrow = np.clip(x, -largest, largest).astype(single)
    for feature, (exact, rounded) in enumerate(zip(x.T, narrow.T, strict=True)):
        cuts = np.sort(thresholds[(features == feature) & ~np.isnan(thresholds)])
        sides = np.searchsorted(cuts, exact)
        for neighbour in (rounded_down(exact, single), -rounded_down(-exact, single)):
            crossed = (np.searchsorted(cuts, rounded) != sides) & np.isfinite(neighbour)
            rounded[crossed] = neighbour[crossed]
        if (crossed := np.searchsorted(cuts, rounded) != sides).any():
            row = crossed.argmax()
            raise ValueError(
                f"float32 cannot hold {exact[row].item()!r} (row {row}, column {feature}) without "
                "crossing one of the model's thresholds. Use float64, or fit and predict on "
                "float32 data."
            )
    return narrow
