"""The frames of pandas, polars and pyarrow. Each library finds its own columns' dictionaries.

They are read directly: a layer over them costs more for one row than a whole prediction does.
None is imported until a frame of its own is met.
"""

import datetime
import sys
from collections.abc import Mapping
from typing import Any

import narwhals as nw
import numpy as np
from scipy import sparse

from stillwood._columns import (
    Column,
    Dictionary,
    Typed,
    cells_of,
    column_of_array,
    column_of_cells,
    dictionary_of_cells,
)
from stillwood._frames import Array, Block, Fields, Frame, Records
from stillwood._sparse import Sparse
from stillwood._typing import TableLike

_POLARS_INTEGERS = {f"{sign}Int{bits}" for sign in ("", "U") for bits in (8, 16, 32, 64)}


def is_records(X: TableLike) -> bool:
    """Whether X is a mapping, or a list of them."""
    first = X[0] if isinstance(X, list | tuple) and X else X
    # Some sparse matrices are dictionaries too.
    return type(first) is dict or (isinstance(first, Mapping) and not hasattr(first, "toarray"))


def read_frame(X: TableLike, name: str, keys: list[str] | None, numerals: bool) -> Frame:
    """``keys`` are the fields to take from records, or None for all. See `Array` for the last."""
    if isinstance(X, nw.DataFrame | nw.LazyFrame | nw.Series):
        X = X.to_native()
    if nw.dependencies.is_pandas_dataframe(X):
        frame = PandasFrame(X, name)
        return Sparse(X.sparse.to_coo(), name, frame.labels) if frame.is_sparse() else frame
    if is_records(X):
        if keys == []:
            raise ValueError(
                f"{name} holds records, but the model was fitted without feature names"
            )
        return Records(X if isinstance(X, list | tuple) else [X], name, keys)
    if isinstance(X, np.ndarray) and X.dtype.names and X.ndim == 1:
        return Fields(X, name)
    if isinstance(X, np.ndarray | list | tuple):
        return Array(X, name, numerals)
    if sparse.issparse(X):
        return Sparse(X, name)
    if nw.dependencies.is_polars_dataframe(X):
        return PolarsFrame(X, name)
    if (pa := nw.dependencies.get_pyarrow()) and isinstance(X, pa.Table | pa.RecordBatch):
        return ArrowFrame(X, name)
    other = nw.from_native(X, pass_through=True)
    if isinstance(other, nw.LazyFrame):
        raise TypeError(
            f"{name} is a lazy frame: collect or compute it first, or see stillwood.distributed.fit"
        )
    if not isinstance(other, nw.DataFrame):
        return Array(X, name, numerals)
    return read_frame(other.to_pandas(), name, keys, numerals)


class ArrowFrame(Frame):
    def __init__(self, table: Any, name: str) -> None:
        super().__init__(name, table.num_rows, table.num_columns, table.schema.names)
        self._table = table

    def row(self) -> list[Any]:
        import pyarrow as pa

        exact = (pa.TimestampType, pa.DurationType)  # Python's own times lack nanoseconds.
        return [
            np.asarray(values)[0] if isinstance(values.type, exact) else values[0].as_py()
            for values in self._table.columns
        ]

    def _read(self, j: int) -> Column:
        import pyarrow as pa

        values = self._table.column(j)
        return _arrow_column(pa.chunked_array([values]) if isinstance(values, pa.Array) else values)


def _arrow_column(values: Any) -> Column:
    import pyarrow as pa

    dtype, types = values.type, pa.types
    if types.is_large_string(dtype) or types.is_string(dtype) or str(dtype) == "string_view":
        text = values.cast(pa.large_string()) if str(dtype) == "string_view" else values
        chunks = text.dictionary_encode().chunks  # They share one dictionary.
        indices = np.concatenate([_arrow_indices(chunk, 0) for chunk in chunks])
        return Dictionary(chunks[-1].dictionary.to_pylist(), indices, "text")
    if types.is_dictionary(dtype):
        listed: list[Any] = []
        parts, last = [], None
        for chunk in values.chunks:
            if last is None or not chunk.dictionary.equals(last):
                last = chunk.dictionary
                listed += last.to_pylist()
            parts.append(_arrow_indices(chunk, len(listed) - len(last)))
        return Dictionary.of_categories(listed, np.concatenate(parts), dtype.ordered)
    if types.is_integer(dtype) or types.is_boolean(dtype):
        if not values.null_count:
            return Typed(values.to_numpy())
        filled = values.fill_null(False if types.is_boolean(dtype) else 0)
        return Typed(filled.to_numpy(), values.is_null().to_numpy())
    if any(
        test(dtype)
        for test in (types.is_floating, types.is_timestamp, types.is_date, types.is_duration)
    ):
        return Typed(values.to_numpy())
    return column_of_cells(values.to_pylist())


def _arrow_indices(chunk: Any, first: int) -> Any:
    indices = chunk.indices.to_numpy(zero_copy_only=False)  # With NaN for a null.
    if chunk.null_count:
        return np.where(np.isnan(indices), -1, indices + first).astype(np.intp)
    return indices.astype(np.intp) + first


class PolarsFrame(Frame):
    def __init__(self, frame: Any, name: str) -> None:
        super().__init__(name, frame.height, frame.width, frame.columns)
        self._frame = frame

    def blocks(self) -> list[Block]:
        by_dtype: dict[str, list[int]] = {}
        for j, dtype in enumerate(self._frame.dtypes):
            by_dtype.setdefault(type(dtype).__name__, []).append(j)
        return [
            (slice(None), self._frame.to_numpy().T)
            if len(places) == self.n_columns
            else (np.array(places), self._frame[:, places].to_numpy().T)
            for name, places in by_dtype.items()
            if name in _POLARS_INTEGERS or name in ("Float32", "Float64")
        ]

    def row(self) -> list[Any]:
        cells = list(self._frame.row(0))
        for j, cell in enumerate(cells):
            if type(cell) in (datetime.datetime, datetime.timedelta):  # They lack nanoseconds.
                cells[j] = self._frame.to_series(j).to_numpy()[0]
        return cells

    def _read(self, j: int) -> Column:
        import polars as pl

        series = self._frame.to_series(j)
        dtype = series.dtype
        kind = dtype.base_type()
        if kind is pl.Categorical:
            # Its codes are shared with other columns, so only those that occur are looked up.
            codes = series.to_physical().fill_null(0).to_numpy() + series.is_not_null().to_numpy()
            firsts = series.arg_unique().to_numpy()
            places = np.empty(codes.max() + 1, np.intp)
            places[codes[firsts]] = np.arange(len(firsts))
            return Dictionary(series.gather(firsts).to_list(), places[codes], "category")
        if kind in (pl.String, pl.Enum):
            enum = dtype if kind is pl.Enum else pl.Enum(series.unique().drop_nulls())
            indices = series.cast(enum).to_physical().to_numpy()  # With NaN for a null.
            if series.null_count():
                indices = np.nan_to_num(indices, nan=-1).astype(np.intp)
            if kind is pl.String:
                return Dictionary(enum.categories.to_list(), indices, "text")
            return Dictionary.of_categories(enum.categories.to_list(), indices, ordered=True)
        if kind is pl.Boolean or kind.__name__ in _POLARS_INTEGERS:
            if not series.null_count():
                return Typed(series.to_numpy())
            return Typed(series.fill_null(strategy="zero").to_numpy(), series.is_null().to_numpy())
        if dtype.is_float() or kind in (pl.Datetime, pl.Date, pl.Duration):
            return Typed(series.to_numpy())
        return column_of_cells(series.to_list())


class PandasFrame(Frame):
    """Reads the frame's blocks, as pyarrow does: any public way builds a Series for each column."""

    def __init__(self, frame: Any, name: str) -> None:
        columns = frame.columns
        held = columns.values
        labels = held.__arrow_array__().to_pylist() if _is_arrow(held) else columns.tolist()
        super().__init__(name, len(frame.index), len(labels), labels)
        self._frame = frame

    def is_sparse(self) -> bool:
        """Whether every column lists the numbers that are not 0."""
        kind = sys.modules["pandas"].SparseDtype
        return all(
            type(dtype := block.values.dtype) is kind
            and dtype.kind in "biuf"
            and dtype.fill_value in (0,)
            for block in self._frame._mgr.blocks
        )

    def blocks(self) -> list[Block]:
        return [
            (block.mgr_locs.indexer, values)
            for block in self._frame._mgr.blocks
            if type(values := block.values) is np.ndarray and values.dtype.kind in "biuf"
        ]

    def row(self) -> list[Any]:
        cells: list[Any] = [None] * self.n_columns
        for block in self._frame._mgr.blocks:
            values, places = block.values, block.mgr_locs.as_array
            if values.ndim == 1:
                cells[places.item()] = _cell(values, 0)
            elif len(places) == 1 and values.dtype.kind in "biuf":
                cells[places.item()] = values.item()
            else:
                held = values if type(values) is np.ndarray else _numpy_times(values)
                for j, cell in zip(places.tolist(), cells_of(held.ravel()), strict=True):
                    cells[j] = cell
        return cells

    def _read(self, j: int) -> Column:
        import pandas as pd

        values = self._frame._get_column_array(j)
        if isinstance(values, np.ndarray):
            return column_of_array(values)
        dtype = values.dtype
        if _is_arrow(values):
            return _arrow_column(values.__arrow_array__())
        if isinstance(dtype, pd.CategoricalDtype):
            return Dictionary.of_categories(dtype.categories.tolist(), values.codes, dtype.ordered)
        if isinstance(dtype, pd.SparseDtype):
            return column_of_array(np.asarray(values))
        if dtype.kind in "mM":
            return Typed(_numpy_times(values))
        if dtype.kind == "f":
            return Typed(values.to_numpy(dtype.numpy_dtype, na_value=np.nan))
        if dtype.kind in "biu":
            return Typed(values.to_numpy(dtype.numpy_dtype, na_value=0), values.isna())
        cells = np.asarray(values, dtype=object).tolist()
        return dictionary_of_cells(cells, "text" if isinstance(dtype, pd.StringDtype) else "object")


def _numpy_times(values: Any) -> Any:
    """One of pandas' arrays of times, in UTC; or its periods, as objects."""
    if values.dtype.kind not in "mM":
        return np.asarray(values, dtype=object)
    return values.asi8.view(values.dtype.base)


def _is_arrow(values: Any) -> bool:
    return isinstance(values, sys.modules["pandas"].arrays.ArrowExtensionArray)


def _cell(values: Any, i: int) -> Any:
    """One value of an array that pandas holds. Its own indexing takes several times as long."""
    if _is_arrow(values):
        return values.__arrow_array__()[i].as_py()
    if hasattr(values, "_mask"):
        return None if values._mask.item(i) else values._data.item(i)
    if values.dtype.name == "category":
        code = values.codes.item(i)
        return None if code < 0 else _cell(values.dtype.categories._values, code)
    return values[i]
