"""A long table, with a row for each case and instant, as a collection of series."""

import math
from collections.abc import Hashable, Sequence
from datetime import timedelta
from numbers import Real
from typing import Any

import narwhals as nw
import numpy as np

from stillwood._columns import is_missing
from stillwood._typing import Integers, Labels
from stillwood.series._cases import Cases
from stillwood.series._frames import (
    ROW_NUMBERS,
    as_frame,
    channel_names,
    channel_values,
    rows_by_case,
    with_levels,
)
from stillwood.series._grid import (
    Timed,
    equally_spaced,
    sampled_at,
    timed,
    trusted_step,
    usual_step,
)
from stillwood.series._named import stacked


def _read_step(step: Any, cases: list[Timed]) -> float:
    seconds = step.total_seconds() if isinstance(step, timedelta) else step
    if isinstance(step, np.timedelta64):
        seconds = step / np.timedelta64(1, "s")
    if not (isinstance(seconds, Real) and 0 < float(seconds) < math.inf):
        raise ValueError(f"step must be None, or a positive number or timedelta; got {step!r}")
    is_time = isinstance(step, timedelta | np.timedelta64)
    if is_time and not cases[0].in_seconds and (usual_step(cases) or 0) > 10 * float(seconds):
        raise ValueError(
            "the time stamps seem not to be seconds; give step as a number in their unit"
        )
    return float(seconds)


def read_ids(column: Labels, name: Any) -> tuple[Labels, Integers]:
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


def _check_are_channels(columns: list[Any], cases: list[Timed]) -> None:
    """Columns that nobody chose may be labels or row numbers, which give the answer away."""
    varies = np.zeros(len(columns), bool)
    for case in cases:
        varies |= np.fmin.reduce(case.values, axis=1) < np.fmax.reduce(case.values, axis=1)
    levels = np.array([np.fmin.reduce(case.values, axis=1) for case in cases])
    by_case = ~varies & (np.fmin.reduce(levels) < np.fmax.reduce(levels))
    for column, is_constant in zip(columns, by_case, strict=True):
        if ROW_NUMBERS.fullmatch(str(column)) or (is_constant and varies.any()):
            raise ValueError(
                f"the column {column!r} looks like labels or row numbers, not a signal. Choose the "
                "columns with channels=[...], and values of a whole case with case_values=[...]"
            )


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
        None is all other columns; one that looks like labels or row numbers is then refused.
    step : float, timedelta or None, default=None
        The spacing, in seconds or in the unit of a column of numbers. None finds the usual one.
        Before a longer step is taken, a low-pass filter removes the frequencies it cannot hold.
    case_values : list of column names, default=()
        Columns that hold one value for each case, such as an age. With any, X is a `Cases`.

    Returns
    -------
    X : ndarray of shape (cases, channels, time), or list of ndarray of shape (channels, time)
        A list if the lengths differ. The arrays have ``channel_names``, and a ``sample_rate`` if
        the stamps are dates or times. The estimators keep and check both, and any other spacing.
    ids : ndarray of shape (cases,)
        Sorted. X remembers them, so a pandas ``y`` that is indexed by them may come in any order.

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
    table: Any = as_frame(with_levels(frame, keys), "frame")
    if table is None:
        raise TypeError(f"frame must be a data frame; got {type(frame).__name__}")
    constants = _listed(case_values)
    others = [column for column in table.columns if column not in keys + constants]
    columns = others if channels is None else _listed(channels)
    for column in (*keys, *columns, *constants):
        if column not in table.columns:
            raise ValueError(f"frame has no column {column!r}; it has {table.columns}")
    if len(table) == 0:
        raise ValueError("frame has no rows")
    try:
        values = channel_values(table, columns, "frame")
    except ValueError as error:
        raise ValueError(f"{error}. Choose the columns with channels=[...]") from None
    owners = np.zeros(len(table), np.int64) if id is None else table.get_column(id).to_numpy()
    ids, codes = read_ids(owners, id)
    stamps = table.get_column(time).to_numpy()
    cases = [
        timed(values[:, rows], stamps[rows], f"case {case!r}")
        for case, rows in zip(ids.tolist(), rows_by_case(codes), strict=True)
    ]
    if channels is None:
        _check_are_channels(columns, cases)
    spacing = trusted_step(cases) if step is None else _read_step(step, cases)
    sampling = sampled_at(cases, spacing, channel_names(columns))
    X = stacked(
        equally_spaced(cases, spacing, step is not None),
        sampling,
        None if id is None else ids.copy(),
    )
    return Cases(X, _case_values(table, constants, ids, codes)) if constants else X, ids
