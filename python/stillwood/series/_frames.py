"""Data frames as series: a row is an instant, and a column a channel."""

import math
from collections.abc import Hashable, Sequence
from datetime import timedelta
from numbers import Real
from typing import Any, NamedTuple

import narwhals as nw
import numpy as np

from stillwood._columns import is_missing
from stillwood._targets import _floats
from stillwood._typing import Floats, Integers, Labels, Matrix
from stillwood.series._cases import Cases
from stillwood.series._named import stacked
from stillwood.series._stamps import equally_spaced, rate_at, timed, usual_step


class Recording(NamedTuple):
    """One series as it was given. The values have the shape (channels, time)."""

    values: Matrix
    names: list[str]
    stamps: Labels | None
    #: What errors call it.
    name: str
    #: In hertz, for an array that knows it.
    rate: float | None = None


def as_frame(table: Any, name: str) -> "nw.DataFrame[Any] | None":
    frame = nw.from_native(table, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        raise TypeError(f"{name} is a lazy frame: collect or compute it first")
    return frame if isinstance(frame, nw.DataFrame) else None


def _index_of(table: Any) -> Any:
    """The index of a pandas frame or series, or None."""
    index = getattr(table, "index", None)
    return index if hasattr(index, "nlevels") else None


def index_stamps(table: Any) -> Labels | None:
    """The last level of a pandas index, unless that only numbers or labels the rows."""
    index = _index_of(table)
    if index is None:
        return None
    level = index.get_level_values(-1)
    stamps = np.asarray((level.to_timestamp() if hasattr(level, "to_timestamp") else level).values)
    kind = stamps.dtype.kind
    is_time = index.nlevels > 1 or kind in "mMf" or (kind in "iu" and index.name is not None)
    return stamps if is_time else None


def _channels(frame: "nw.DataFrame[Any]", columns: Sequence[Any], name: str) -> Floats:
    if not columns:
        raise ValueError(f"{name} has no column that could be a channel")
    return np.stack(
        [_floats(frame.get_column(c).to_numpy(), f"the channel {c!r} of {name}") for c in columns]
    )


def _names(columns: Sequence[Any]) -> list[str]:
    """pandas numbers the columns that have no names."""
    return [] if list(columns) == list(range(len(columns))) else list(map(str, columns))


def read_frame(frame: "nw.DataFrame[Any]", name: str) -> Recording:
    """Its stamps are its first column of dates or times, or else its index."""
    clock = next((c for c, dtype in frame.schema.items() if dtype.is_temporal()), None)
    columns = [c for c in frame.columns if c != clock]
    stamps = (
        index_stamps(frame.to_native()) if clock is None else frame.get_column(clock).to_numpy()
    )
    return Recording(_channels(frame, columns, name), _names(columns), stamps, name)


def _rows_by_case(codes: Integers) -> list[Integers]:
    return np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])


def is_panel(table: Any) -> bool:
    """Whether it is indexed by (case, time), as sktime's collections are."""
    index = _index_of(table)
    return index is not None and index.nlevels > 1


def read_panel(table: Any, name: str) -> list[Recording]:
    """The cases in the order in which they come, or sorted if their rows are mingled."""
    if len(table) == 0:
        return []
    if any((level < 0).any() for level in table.index.codes[:-1]):
        raise ValueError(f"a case is missing from the index of {name}, in some row")
    cases = table.index.droplevel(-1)
    codes = cases.factorize()[0]
    if (np.diff(codes) < 0).any():
        codes = cases.factorize(sort=True)[0]
    frame = nw.from_native(table.to_frame() if table.ndim == 1 else table, eager_only=True)
    values, names = _channels(frame, frame.columns, name), _names(frame.columns)
    stamps = index_stamps(table)
    assert stamps is not None
    return [
        Recording(values[:, rows], names, stamps[rows], f"series {i} of {name}")
        for i, rows in enumerate(_rows_by_case(codes))
    ]


def _read_step(step: Any) -> float:
    seconds = step.total_seconds() if isinstance(step, timedelta) else step
    if isinstance(step, np.timedelta64):
        seconds = step / np.timedelta64(1, "s")
    if not (isinstance(seconds, Real) and 0 < float(seconds) < math.inf):
        raise ValueError(f"step must be None, or a positive number or timedelta; got {step!r}")
    return float(seconds)


def _read_ids(column: Labels, name: Any) -> tuple[Labels, Integers]:
    missing = list(map(is_missing, column)) if column.dtype == object else column != column
    if np.any(missing):
        raise ValueError(f"the id column {name!r} has no value at row {np.argmax(missing)}")
    try:
        return np.unique(column, return_inverse=True)
    except TypeError:
        raise ValueError(f"the id column {name!r} mixes kinds, such as numbers and text") from None


def _case_values(table: Any, columns: list[Any], ids: Labels, codes: Integers) -> Any:
    """A row for each case. A value need not be repeated in all rows of its case."""
    chosen = table.select(nw.col(columns))
    firsts = np.unique(codes, return_index=True)[1]
    values = chosen[firsts]
    for name in columns:
        column = chosen.get_column(name)
        cells = column.to_numpy()
        known = np.flatnonzero(~column.is_null().to_numpy())
        known = known[cells[known] == cells[known]]
        rows = firsts.copy()
        rows[codes[known]] = known
        if len(odd := known[cells[known] != cells[rows[codes[known]]]]):
            raise ValueError(
                f"the column {name!r} changes within case {ids.tolist()[codes[odd[0]]]!r}, so it "
                "is not a case value; make it a channel"
            )
        values = values.with_columns(column[rows])
    return nw.maybe_reset_index(values).to_native()


def _listed(columns: Sequence[Hashable] | str) -> list[Any]:
    return [columns] if isinstance(columns, str) else list(columns)


def from_frame(
    frame: Any,
    id: Hashable | None,
    time: Hashable,
    channels: Sequence[Hashable] | str | None = None,
    *,
    step: float | timedelta | None = None,
    case_values: Sequence[Hashable] | str = (),
) -> tuple[Any, Labels]:
    """Turn a long table, with a row for each case and instant, into a collection of series.

    The rows may come in any order. Each case is brought to equal spacing from its first stamp on:
    a dropped sample becomes a gap, and samples at uneven stamps are interpolated.

    Parameters
    ----------
    frame : pandas, polars or pyarrow table
        The levels of a pandas index count as columns.
    id : column name or None
        What tells the cases apart. With None the table is one case, whose id is 0.
    time : column name
        Numbers, dates, times, durations or ISO 8601 text.
    channels : list of column names, default=None
        None is all other columns. Name them if the table also holds its labels.
    step : float, timedelta or None, default=None
        The spacing, in seconds or in the unit of a column of numbers. None finds the usual one.
    case_values : list of column names, default=()
        Columns that hold one value for each case, such as an age. With any, X is a `Cases`.

    Returns
    -------
    X : ndarray of shape (cases, channels, time), or list of ndarray of shape (channels, time)
        A list if the lengths differ. The arrays have ``channel_names``, and a ``sample_rate`` if
        the stamps are dates or times. The estimators keep and check both.
    ids : ndarray of shape (cases,)
        Sorted.

    Examples
    --------
    >>> import pandas as pd
    >>> from stillwood.series import from_frame
    >>> log = pd.DataFrame({"pump": list("baaa"), "t": [0, 30, 0, 10], "flow": [7, 4, 1, 2]})
    >>> X, ids = from_frame(log, id="pump", time="t")
    >>> ids.tolist(), X[0].channel_names, X[0].tolist()
    (['a', 'b'], ['flow'], [[1.0, 2.0, nan, 4.0]])
    """
    keys = [time] if id is None else [id, time]
    if (index := _index_of(frame)) is not None and hasattr(frame, "columns"):
        levels = [key for key in keys if key in index.names and key not in frame.columns]
        frame = frame.reset_index(levels) if levels else frame
    table: Any = as_frame(frame, "frame")
    if table is None:
        raise TypeError(f"frame must be a data frame; got {type(frame).__name__}")
    constants = _listed(case_values)
    if channels is None:
        channels = [column for column in table.columns if column not in keys + constants]
    columns = _listed(channels)
    for column in (*keys, *columns, *constants):
        if column not in table.columns:
            raise ValueError(f"frame has no column {column!r}; it has {table.columns}")
    if len(table) == 0:
        raise ValueError("frame has no rows")
    try:
        values = _channels(table, columns, "frame")
    except ValueError as error:
        raise ValueError(f"{error}. Choose the columns with channels=[...]") from None
    owners = np.zeros(len(table), np.int64) if id is None else table.get_column(id).to_numpy()
    ids, codes = _read_ids(owners, id)
    stamps = table.get_column(time).to_numpy()
    cases = [
        timed(values[:, rows], stamps[rows], f"case {case!r}")
        for case, rows in zip(ids.tolist(), _rows_by_case(codes), strict=True)
    ]
    spacing = usual_step(cases) if step is None else _read_step(step)
    X = stacked(equally_spaced(cases, spacing), _names(columns), rate_at(cases, spacing))
    return Cases(X, _case_values(table, constants, ids, codes)) if constants else X, ids
