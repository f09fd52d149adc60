"""Tables of every kind, behind one way of reading them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_array

from stillwood._columns import Column, category_name, cells_of, column_of_array, column_of_cells
from stillwood._typing import TableLike

#: The places of some columns of numbers, and their values with a row for each column.
Block: TypeAlias = tuple[slice | NDArray[np.intp], NDArray[Any]]


def outside(blocks: list[Block], n_columns: int) -> list[int]:
    """The columns that are in no block."""
    others = np.ones(n_columns, dtype=bool)
    for places, _ in blocks:
        others[places] = False
    return list(np.flatnonzero(others).tolist())


class Frame:
    """A table that is read in place. ``name`` is what errors call it."""

    def __init__(self, name: str, n_rows: int, n_columns: int, labels: list[Any] | None) -> None:
        if n_rows == 0 or n_columns == 0:
            raise ValueError(f"{name} is empty: it has shape {(n_rows, n_columns)}")
        self.name, self.n_rows, self.n_columns, self.labels = name, n_rows, n_columns, labels
        self._columns: dict[int, Column] = {}

    def label(self, j: int) -> str:
        return f"column {j if self.labels is None else self.labels[j]!r} of {self.name}"

    def blocks(self) -> list[Block]:
        """The columns that already are plain arrays of numbers, as many to a block as can be."""
        return []

    def outside_blocks(self) -> list[int]:
        """The columns that are not plain numbers, or may not be."""
        return outside(self.blocks(), self.n_columns)

    def row(self) -> list[Any] | None:
        """The values of a table of one row, if they are cheaper to get than its columns."""
        return None

    def column(self, j: int) -> Column:
        if j not in self._columns:
            self._columns[j] = self._read(j)
        return self._columns[j]

    def _read(self, j: int) -> Column:
        raise NotImplementedError


class Records(Frame):
    """Mappings from names to values. Keys other than ``names`` are ignored."""

    def __init__(self, records: Sequence[Any], name: str, names: list[str] | None) -> None:
        labels = list({key: None for row in records for key in row}) if names is None else names
        super().__init__(name, len(records), len(labels), labels)
        self._rows = [self._values(record, i, labels) for i, record in enumerate(records)]

    def _values(self, record: Any, i: int, keys: list[Any]) -> list[Any]:
        if not isinstance(record, dict | Mapping):
            raise TypeError(f"{self.name} mixes records with a {type(record).__name__} at row {i}")
        try:
            return [record[key] for key in keys]
        except KeyError:
            if not all(isinstance(key, str) for key in record):  # The model knows them as text.
                record = {category_name(key): value for key, value in record.items()}
                return self._values(record, i, list(map(category_name, keys)))
            lacking = [key for key in keys if key not in record]
            others = [key for key in record if key not in keys]
            raise ValueError(
                f"record {i} of {self.name} lacks {lacking}"
                + (f", and has the unknown {others}" if others else "")
                + ". Give every field, with None for a missing value."
            ) from None

    def row(self) -> list[Any]:
        return self._rows[0]

    def _read(self, j: int) -> Column:
        return column_of_cells([row[j] for row in self._rows])


class Fields(Frame):
    """A structured numpy array."""

    def __init__(self, array: NDArray[Any], name: str) -> None:
        self._fields = list(array.dtype.names or ())
        super().__init__(name, len(array), len(self._fields), self._fields)
        self._array = array

    def _read(self, j: int) -> Column:
        values = self._array[self._fields[j]]
        return column_of_array(values) if values.ndim == 1 else column_of_cells(values.tolist())


class Array(Frame):
    """An array or nested lists. With ``numerals``, text that is all numbers is read as numbers."""

    def __init__(self, X: TableLike, name: str, numerals: bool) -> None:
        self._lists = X if isinstance(X, list | tuple) else None
        array = np.asarray(X) if self._lists is not None else _unmasked(X)
        is_table = type(array) is np.ndarray and array.ndim == 2 and array.size
        if not is_table or array.dtype.kind == "c":
            # It converts other kinds of array, and gives the errors that scikit-learn's users know.
            array = check_array(array, dtype=None, ensure_all_finite=False, input_name=name)
        if numerals and _holds_text(array):
            with suppress(ValueError, TypeError):
                array, self._lists = array.astype(np.float64), None
        super().__init__(name, len(array), array.shape[1], None)
        self._array = array

    @cached_property
    def _rows(self) -> list[list[Any]]:
        """The cells of lists as they were given, since an array of them has one dtype for all."""
        return [list(row) for row in self._lists or ()]

    def blocks(self) -> list[Block]:
        return [(slice(None), self._array.T)] if self._array.dtype.kind in "biuf" else []

    def row(self) -> list[Any]:
        return cells_of(self._array[0]) if self._lists is None else list(self._lists[0])

    def _read(self, j: int) -> Column:
        if self._lists is None:
            return column_of_array(self._array[:, j])
        return column_of_cells([row[j] for row in self._rows])


def _unmasked(X: Any) -> Any:
    if not isinstance(X, np.ma.MaskedArray):
        return X
    if X.dtype.kind in "mM":
        return X.filled(X.dtype.type("NaT"))
    return np.ma.filled(X if X.dtype.kind == "f" else X.astype(object), np.nan)


def _holds_text(array: NDArray[Any]) -> bool:
    if array.dtype != object:
        return array.dtype.kind in "UST"
    types = set(map(type, array.flat))
    # numpy would turn its own times into bare counts.
    return str in types and not types & {np.datetime64, np.timedelta64}
