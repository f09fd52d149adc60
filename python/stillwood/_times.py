"""Dates, durations and times of day as the seconds that the core reads.

Seconds are always a whole number plus a quotient of exact numbers, here as in the core. So one
time gives one double, whatever its unit, its zone or its library.
"""

import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stillwood._core import TimeKind
from stillwood._typing import Floats

#: By the kind of a numpy dtype.
KINDS = {"M": TimeKind.instant, "m": TimeKind.duration}
#: What messages call each kind, and how text spells it.
WORDS = {
    TimeKind.instant: ("dates", "2024-01-31 or 2024-01-31T09:30:00Z"),
    TimeKind.duration: ("durations", "P1DT2H30M"),
    TimeKind.time_of_day: ("times of day", "09:30:00"),
}

_TICKS_PER_SECOND = {("s", 1): 1, ("ms", 1): 10**3, ("us", 1): 10**6, ("ns", 1): 10**9}
_DAY = 86400
_FIRST_DAY = datetime.date(1970, 1, 1).toordinal()
_SPANS = [("days", _DAY), ("h", 3600), ("min", 60), ("s", 1), ("ms", 1e-3), ("µs", 1e-6)]


def _ticks(values: Any) -> tuple[Any, int]:
    """The counts of numpy times, and how many of them make a second."""
    unit = np.datetime_data(values.dtype)
    if unit not in _TICKS_PER_SECOND:
        unit = ("ns" if unit[0].endswith("s") and unit[0] != "s" else "s", 1)
        values = values.astype(f"{values.dtype.kind}8[{unit[0]}]")
    return values.astype(np.int64), _TICKS_PER_SECOND[unit]


def seconds_of(values: NDArray[Any]) -> Floats:
    """Of an array of datetime64 or timedelta64. NaT becomes NaN."""
    ticks, per_second = _ticks(values)
    whole = ticks // per_second
    seconds: Floats = whole + (ticks - whole * per_second) / per_second
    seconds[np.isnat(values)] = np.nan
    return seconds


def _clock(value: datetime.datetime | datetime.time) -> int:
    return 3600 * value.hour + 60 * value.minute + value.second


def time_of(value: Any) -> tuple[TimeKind, float] | None:
    """The kind and the seconds of a value that is not missing, if it is a time."""
    if isinstance(value, datetime.datetime):
        whole = (value.toordinal() - _FIRST_DAY) * _DAY + _clock(value)
        if offset := value.utcoffset():
            whole -= offset.days * _DAY + offset.seconds
        nanos = 1000 * value.microsecond + getattr(value, "nanosecond", 0)
        return TimeKind.instant, whole + nanos / 1e9
    if isinstance(value, np.datetime64 | np.timedelta64):
        ticks, per_second = _ticks(value)
        whole, rest = divmod(int(ticks), per_second)
        return KINDS[value.dtype.kind], whole + rest / per_second
    if isinstance(value, datetime.date):
        return TimeKind.instant, float((value.toordinal() - _FIRST_DAY) * _DAY)
    if isinstance(value, datetime.timedelta):
        nanos = 1000 * value.microseconds + getattr(value, "nanoseconds", 0)
        return TimeKind.duration, value.days * _DAY + value.seconds + nanos / 1e9
    if isinstance(value, datetime.time):
        return TimeKind.time_of_day, _clock(value) + value.microsecond / 1e6
    return time_of(value.start_time) if is_period(value) else None


def is_period(value: Any) -> bool:
    """Whether it is one of pandas' months, quarters and so on."""
    return type(value).__name__ == "Period"


def unit_for(seconds: float) -> tuple[str, float]:
    """The name and the seconds of the largest unit that fits twice in a span of time."""
    return next((span for span in _SPANS if abs(seconds) >= 2 * span[1]), _SPANS[3])


def span_text(seconds: float, spec: str) -> str:
    """Such as "3.5 days". ``spec`` formats the number."""
    name, size = unit_for(seconds)
    return f"{seconds / size:{spec}} {name}"
