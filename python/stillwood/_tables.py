"""Tables as people have them, turned into the matrix that the core reads."""

from collections.abc import Mapping, Sequence
from typing import Any

import narwhals as nw
import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import check_array
from sklearn.utils.validation import validate_data

from stillwood._columns import Categories, Column, is_missing
from stillwood._typing import CategoricalFeatures, Matrix, TableLike

_FLOATS = (np.dtype(np.float64), np.dtype(np.float32))


def _as_frame(X: TableLike) -> "nw.DataFrame[Any] | None":
    if isinstance(X, np.ndarray | list):
        return None
    frame = nw.from_native(X, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        raise TypeError(
            "X is a lazy frame: collect or compute it first, or see stillwood.distributed.fit"
        )
    return frame if isinstance(frame, nw.DataFrame) else None


def _as_array(X: TableLike, numeric: bool, name: str) -> Any:
    if np.ma.isMaskedArray(X):
        X = np.ma.filled(X.astype(np.float64 if numeric else object), np.nan)
    if numeric and isinstance(X, list | tuple):
        X = np.asarray(X)
    if isinstance(X, np.ndarray) and X.dtype.kind in "mM":
        raise TypeError(f"{name} holds dates or times. Turn them into numbers first.")
    if numeric and isinstance(X, np.ndarray) and X.dtype == object:
        X = np.where(np.vectorize(is_missing, [bool])(X), np.nan, X)
    dtype = list(_FLOATS) if numeric else object if isinstance(X, list) else None
    try:
        return check_array(X, dtype=dtype, ensure_all_finite=False, input_name=name)
    except ValueError as error:
        if "could not convert string" not in str(error):
            raise
        raise ValueError(
            f"{name} holds text ({error}). Pass a data frame, or name the text columns in "
            "categorical_features when fitting."
        ) from None


def read_columns(X: TableLike, name: str = "X") -> list[Column]:
    frame = _as_frame(X)
    if frame is None:
        array = _as_array(X, False, name)
        return [Column(values, f"column {j} of {name}") for j, values in enumerate(array.T)]
    if 0 in frame.shape:
        raise ValueError(f"{name} is empty: it has shape {frame.shape}")
    return [Column(series, f"column {series.name!r} of {name}") for series in frame.iter_columns()]


def _feature_names(X: TableLike) -> list[str]:
    probe = BaseEstimator()
    validate_data(probe, X, skip_check_array=True)
    return list(getattr(probe, "feature_names_in_", []))


def _chosen_columns(chosen: CategoricalFeatures, names: list[str], n_features: int) -> list[int]:
    """The indices that a mask, or a list of indices or names, stands for."""
    given = np.asarray(chosen, dtype=object)
    if given.ndim != 1:
        raise ValueError(
            "categorical_features must be 'from_dtype', None, a mask, or a list of indices or "
            f"names; got {chosen!r}"
        )
    if given.size and all(isinstance(entry, bool | np.bool_) for entry in given):
        if given.size != n_features:
            raise ValueError(
                f"categorical_features is a mask of {given.size} for {n_features} features"
            )
        return list(np.flatnonzero(given).tolist())
    known: dict[Any, int] = {name: j for j, name in enumerate(names)}
    known |= {j: j for j in range(n_features)}
    unknown = [entry for entry in given.tolist() if entry not in known]
    if unknown:
        raise ValueError(f"categorical_features holds {unknown}, which are not columns of X")
    return sorted({known[entry] for entry in given.tolist()})


class TableCoder:
    """A table's feature names and categories, and the coding of tables like it."""

    def __init__(
        self, n_features: int, names: Sequence[str], categories: Mapping[int, Sequence[str]]
    ) -> None:
        self.n_features = n_features
        self.names = list(names)
        #: By categorical column. A column without category names holds the codes themselves.
        self.categories = {j: list(known) for j, known in categories.items()}
        self._codes = {j: Categories(known) for j, known in self.categories.items() if known}

    @classmethod
    def learn(cls, X: TableLike, chosen: CategoricalFeatures) -> tuple["TableCoder", Matrix]:
        """The coder of a training table, and that table coded."""
        from_dtype = isinstance(chosen, str) and chosen == "from_dtype"
        if _as_frame(X) is None and (from_dtype or chosen is None):
            x = _as_array(X, True, "X")
            return cls(x.shape[1], [], {}), x
        columns = read_columns(X)
        names = _feature_names(X)
        if from_dtype:
            categorical = [j for j, column in enumerate(columns) if column.has_category_dtype]
        else:
            categorical = [] if chosen is None else _chosen_columns(chosen, names, len(columns))
        # A column of gaps alone gets a category too, or it would be taken to hold bare codes.
        coder = cls(len(columns), names, {j: columns[j].categories() or [""] for j in categorical})
        return coder, coder._stack(columns)

    def extended(self, X: TableLike, owner: str) -> "TableCoder":
        """A coder that also knows the new categories of X, after its own."""
        self.code(X, owner)
        columns = read_columns(X)
        categories = {
            j: list(dict.fromkeys(known + columns[j].categories())) if known else []
            for j, known in self.categories.items()
        }
        return TableCoder(self.n_features, self.names, categories)

    def takes_as_is(self, X: TableLike) -> bool:
        """Whether X needs no conversion and no check. This is what keeps one-row calls cheap."""
        return (
            type(X) is np.ndarray
            and not (self.names or self._codes)
            and X.ndim == 2
            and X.dtype in _FLOATS
            and X.shape[1] == self.n_features
            and X.size > 0
        )

    def code(self, X: TableLike, owner: str, name: str = "X") -> Matrix:
        """Check a table against the training one, and code it. ``owner`` is named in errors."""
        array = None if _as_frame(X) is not None else _as_array(X, not self._codes, name)
        # scikit-learn's own check gives the errors and warnings that its users know.
        probe = type(owner, (BaseEstimator,), {})()
        probe.n_features_in_ = self.n_features
        if self.names:
            probe.feature_names_in_ = np.array(self.names, dtype=object)
        try:
            validate_data(probe, X if array is None else array, reset=False, skip_check_array=True)
        except ValueError as error:
            raise ValueError(str(error).replace("X has", f"{name} has", 1)) from None
        if array is not None and not self._codes:
            return np.asarray(array)
        return self._stack(read_columns(X if array is None else array, name))

    def _stack(self, columns: list[Column]) -> Matrix:
        coded = [
            column.codes(self._codes[j]) if j in self._codes else column.numbers()
            for j, column in enumerate(columns)
        ]
        narrow = all(
            j in self._codes or np.can_cast(values.dtype, np.float32)
            for j, values in enumerate(coded)
        )
        x = np.empty((len(coded[0]), len(coded)), np.float32 if narrow else np.float64, order="F")
        for j, values in enumerate(coded):
            x[:, j] = values
        return x
