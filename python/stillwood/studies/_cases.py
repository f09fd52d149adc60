"""Counting and picking the cases of an array, a data frame or a list of series."""

from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from scipy import sparse

from stillwood._typing import Integers
from stillwood.series._cases import Cases


def as_cases(X: Any, name: str) -> Any:
    """X in a form that `take` can index. Its type is kept, since an estimator may rely on it."""
    if sparse.issparse(X):
        return X.tocsr()
    wrapped = nw.from_native(X, pass_through=True, allow_series=True)
    if isinstance(wrapped, nw.LazyFrame) or hasattr(X, "dask"):
        raise TypeError(f"{name} is lazy; a study needs its data in memory, so compute it first")
    if isinstance(wrapped, nw.DataFrame | nw.Series) or isinstance(X, list | tuple | Cases):
        return X
    array = np.asanyarray(X)
    if array.ndim == 0:
        raise TypeError(f"{name} must be an array, a data frame or a list; got {type(X).__name__}")
    return array


def count(X: Any) -> int:
    return int(X.shape[0]) if hasattr(X, "shape") else len(X)


def take(X: Any, rows: Integers) -> Any:
    """A copy of some cases."""
    if isinstance(X, list | tuple):
        return [X[row] for row in rows.tolist()]
    if isinstance(X, np.ndarray | Cases) or sparse.issparse(X):
        return X[rows]
    if hasattr(X, "iloc"):
        return X.iloc[rows]
    return nw.from_native(X, allow_series=True)[rows].to_native()
