"""scipy's sparse matrices, which stay sparse on their way to the core."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from stillwood._columns import Column, column_of_array
from stillwood._frames import Frame
from stillwood._typing import Floats, Integers, Matrix


def dense(x: Matrix) -> Matrix:
    """A coded table, or a few of its columns, written out in full."""
    return x if isinstance(x, np.ndarray) else x.toarray()


class Sparse(Frame):
    def __init__(self, X: Any, name: str, labels: list[Any] | None = None) -> None:
        if X.ndim != 2:
            raise ValueError(
                f"{name} must have two dimensions; got shape {X.shape}. Reshape your data, with "
                f"{name}.reshape(1, -1) for one row."
            )
        if X.dtype.kind == "c":
            raise ValueError(f"Complex data not supported in {name}")
        super().__init__(name, X.shape[0], X.shape[1], labels)
        self._given = X if X.format in ("csr", "csc") else X.tocsr()

    def outside_blocks(self) -> list[int]:
        return []

    @cached_property
    def _by_columns(self) -> Any:
        self._given.copy().check_format()  # scipy trusts the indices from here on.
        return self._given.tocsc()

    def _read(self, j: int) -> Column:
        return column_of_array(self._by_columns[:, [j]].toarray().ravel())

    def columns_reaching(self, magnitude: float) -> Integers:
        far = np.abs(self._given.data) >= magnitude
        return np.unique(self._given.tocoo().col[far]) if far.any() else np.empty(0, np.int64)

    def coded(self, columns: dict[int, Floats]) -> Matrix:
        """In floats, and with some columns replaced."""
        x = self._given
        if x.dtype not in (np.float32, np.float64):
            x = x.copy()
            x.check_format()
            x.sum_duplicates()
            x = x.astype(np.float64)
        if columns:
            own, new = (
                self._by_columns.tocoo(),
                sparse.coo_array(np.column_stack([*columns.values()])),
            )
            places = np.array(list(columns))
            own.sum_duplicates()
            kept = ~np.isin(own.col, places)
            cells = (np.r_[own.row[kept], new.row], np.r_[own.col[kept], places[new.col]])
            x = sparse.csr_array((np.r_[own.data[kept], new.data], cells), x.shape, np.float64)
        return x  # type: ignore[no-any-return]
