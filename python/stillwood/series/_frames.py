"""Data frames as series: a row is an instant, and a column a channel."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import narwhals as nw
import numpy as np

from stillwood._columns import is_missing
from stillwood._targets import _floats
from stillwood._typing import Floats, Integers, Labels, Matrix
from stillwood.series._named import Sampling
from stillwood.series._stamps import is_time

#: What people, and pandas' files, call a column of times or of the rows' numbers.
ROW_NUMBERS = re.compile(r"Unnamed: \d+|")
_CLOCK = re.compile(
    r"(t|ts|time\w*|sec(ond)?s?|ms|millis\w*|elapsed\w*|epoch|index)([ _]*[\[(].*)?", re.IGNORECASE
)


class Recording(NamedTuple):
    """One series as it was given. The values have the shape (channels, time)."""

    values: Matrix
    sampling: Sampling
    stamps: Labels | None
    #: What errors call it.
    name: str


def as_frame(table: Any, name: str) -> "nw.DataFrame[Any] | None":
    frame = nw.from_native(table, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        raise TypeError(f"{name} is a lazy frame: collect or compute it first")
    return frame if isinstance(frame, nw.DataFrame) else None


def index_of(table: Any) -> Any:
    """The index of a pandas frame or series, or None."""
    index = getattr(table, "index", None)
    return index if hasattr(index, "nlevels") else None


def index_stamps(table: Any) -> Labels | None:
    """The last level of a pandas index, unless that only numbers or labels the rows."""
    index = index_of(table)
    if index is None:
        return None
    level = index.get_level_values(-1)
    level = level.to_timestamp() if hasattr(level, "to_timestamp") else level
    stamps = np.asarray(level.tz_convert(None) if getattr(level, "tz", None) else level)
    kind = stamps.dtype.kind
    is_number = kind == "f" or (kind in "iu" and index.name is not None)
    return stamps if index.nlevels > 1 or is_number or _are_times(stamps) else None


def _are_times(values: Labels) -> bool:
    if values.dtype.kind not in "OUT":
        return values.dtype.kind in "mM"
    return is_time(next((value for value in values if not is_missing(value)), 0))


def _is_extra_clock(column: Any, channels: Sequence[str]) -> bool:
    """Whether it is named as a clock is, and is not among the known channels."""
    return bool(channels and str(column) not in channels and _CLOCK.fullmatch(str(column)))


def channel_values(frame: "nw.DataFrame[Any]", columns: Sequence[Any], name: str) -> Floats:
    if not columns:
        raise ValueError(f"{name} has no column that could be a channel")
    return np.stack(
        [_floats(frame.get_column(c).to_numpy(), f"the channel {c!r} of {name}") for c in columns]
    )


def channel_names(columns: Sequence[Any]) -> list[str]:
    """pandas numbers the columns that have no names."""
    return [] if list(columns) == list(range(len(columns))) else list(map(str, columns))


def _holds_times(column: "nw.Series[Any]") -> bool:
    if column.dtype.is_numeric() or column.dtype.is_temporal():
        return column.dtype.is_temporal()
    return _are_times(column.drop_nulls().head(1).to_numpy())


def split_record(
    record: Mapping[Any, Any], channels: Sequence[str]
) -> tuple[dict[str, Labels], Labels | None]:
    """A dict's channels, in the order of the known ones, and any time stamps that it holds."""
    fields = {str(key): np.atleast_1d(np.nan if x is None else x) for key, x in record.items()}
    clocks = [key for key, values in fields.items() if _are_times(values)]
    clocks += [key for key in fields if _is_extra_clock(key, channels)]
    stamps = fields.pop(clocks[0]) if clocks else None
    return {c: fields[c] for c in channels} if fields.keys() == set(channels) else fields, stamps


def _runs_one_way(channel: Floats) -> bool:
    """As a clock does, even one that is coarser than the sampling or is read newest first."""
    steps = np.diff(channel)
    return bool(((steps >= 0).all() or (steps <= 0).all()) and np.count_nonzero(steps) > 1)


def find_clock(frame: "nw.DataFrame[Any]", order: Integers) -> Any:
    """A column of numbers that is named as a clock is, and that rises at nearly all of the rows in
    this order, as one that starts anew with each run does. None if there is none, or one of times.
    """
    if len(frame.columns) < 2 or any(_holds_times(frame.get_column(c)) for c in frame.columns):
        return None
    for column in frame.columns:
        if _CLOCK.fullmatch(str(column)) and frame.get_column(column).dtype.is_numeric():
            steps = np.diff(channel_values(frame, [column], "the recording")[0, order])
            if np.count_nonzero(steps > 0) > 3 * np.count_nonzero(steps < 0):
                return column
    return None


def with_levels(table: Any, columns: Sequence[Any]) -> Any:
    """A table in which those of these columns that were levels of a pandas index are columns."""
    if (index := index_of(table)) is None or not hasattr(table, "columns"):
        return table
    levels = [key for key in columns if key in index.names and key not in table.columns]
    return table.reset_index(levels) if levels else table


def read_frame(frame: "nw.DataFrame[Any]", name: str, channels: Sequence[str] = ()) -> Recording:
    """Its stamps are its first column of dates or times, a clock beside the known ``channels``, or
    else its index."""
    clocks = [c for c in frame.columns if _holds_times(frame.get_column(c))]
    clocks += [c for c in frame.columns if _is_extra_clock(c, channels)]
    clock = clocks[0] if clocks else None
    columns = [c for c in frame.columns if c != clock]
    stamps = (
        index_stamps(frame.to_native()) if clock is None else frame.get_column(clock).to_numpy()
    )
    values = channel_values(frame, columns, name)
    for column, channel in zip(map(str, columns), values, strict=True):
        named_so = _CLOCK.fullmatch(column) or ROW_NUMBERS.fullmatch(column)
        if named_so and len(columns) > 1 and _runs_one_way(channel):
            raise ValueError(
                f"the column {column!r} of {name} looks like a clock, and as a channel would tell "
                "the model when, not what. Make it the index or a column of times, or drop it; "
                "rename it if it is a signal"
            )
    return Recording(values, Sampling(channel_names(columns)), stamps, name)


def rows_by_case(codes: Integers) -> list[Integers]:
    return np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])


def is_panel(table: Any) -> bool:
    """Whether it is indexed by (case, time), as sktime's collections are."""
    index = index_of(table)
    return index is not None and index.nlevels > 1


def _case_codes(table: Any, name: str) -> Integers:
    """Numbers the cases in the order in which they come, or sorted if their rows are mingled."""
    if any((level < 0).any() for level in table.index.codes[:-1]):
        raise ValueError(f"a case is missing from the index of {name}, in some row")
    cases = table.index.droplevel(-1)
    codes: Integers = cases.factorize()[0]
    if (np.diff(codes) < 0).any():
        as_they_come, codes = codes, cases.factorize(sort=True)[0]
        # Rows that mostly lie case by case suggest the order in which the cases come.
        if (codes != as_they_come).any() and 3 * np.count_nonzero(np.diff(codes)) < len(codes):
            raise ValueError(
                f"the cases of {name} are not sorted, nor does each have its rows together, so "
                "their order is unclear. Call sort_index() on it, and give y in that order"
            )
    return codes


def panel_ids(table: Any) -> Any:
    """A pandas index of a (case, time) frame's cases, in their order."""
    return table.index.droplevel(-1)[np.unique(_case_codes(table, "X"), return_index=True)[1]]


def read_panel(table: Any, name: str) -> list[Recording]:
    if len(table) == 0:
        return []
    codes = _case_codes(table, name)
    frame = nw.from_native(table.to_frame() if table.ndim == 1 else table, eager_only=True)
    values, names = channel_values(frame, frame.columns, name), channel_names(frame.columns)
    stamps = index_stamps(table)
    assert stamps is not None
    return [
        Recording(values[:, rows], Sampling(names), stamps[rows], f"series {i} of {name}")
        for i, rows in enumerate(rows_by_case(codes))
    ]
