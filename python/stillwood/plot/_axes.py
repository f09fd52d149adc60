"""An axis along one feature, marked as that feature's values are written."""

import datetime
from typing import Any

import numpy as np
from matplotlib import dates
from matplotlib.axis import Axis
from matplotlib.ticker import MaxNLocator

from stillwood import _core
from stillwood._tables import TableCoder
from stillwood._times import unit_for
from stillwood.plot._canvas import PLAIN

_MOST_TICKS = 6
#: In seconds, the years that matplotlib can mark with room to spare.
_CALENDAR = (-3e10, 2e11)
_EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.timezone.utc)


def value_text(coder: TableCoder, feature: int, value: float) -> str:
    """A value or a threshold: a date, the ordered category at or below it, or a number."""
    if feature in coder.times:
        return _core.time_text(coder.times[feature], value, 6)
    if feature in coder.ordered:
        return coder.ordered[feature][int(np.clip(value, 0, len(coder.ordered[feature]) - 1))]
    return f"{value:.4g}"


def mark(axis: Axis, coder: TableCoder, feature: int) -> None:
    """Put dates or labels on an axis that has been drawn on. Numbers keep their own marks."""
    low, high = sorted(axis.get_view_interval())
    if feature in coder.ordered:
        n_codes = len(coder.ordered[feature])
        ticks = [float(code) for code in range(0, n_codes, 1 + n_codes // (2 * _MOST_TICKS))]
    elif feature in coder.times:
        ticks = time_ticks(coder.times[feature], low, high)
    else:
        return
    marks = {tick: value_text(coder, feature, tick) for tick in ticks if low <= tick <= high}
    slant: dict[str, Any] = {"rotation": 30, "ha": "right"} if axis is axis.axes.xaxis else {}
    axis.set_ticks(list(marks), list(marks.values()), **slant, **PLAIN)


def time_ticks(kind: _core.TimeKind, low: float, high: float) -> list[float]:
    if kind is _core.TimeKind.instant and _CALENDAR[0] < low < high - 10 < _CALENDAR[1]:
        locator = dates.AutoDateLocator(_EPOCH.tzinfo, minticks=3, maxticks=_MOST_TICKS + 2)  # type: ignore[no-untyped-call]
        ends = (_EPOCH + datetime.timedelta(seconds=end) for end in (low, high))
        days = locator.tick_values(*ends)  # type: ignore[no-untyped-call]
        return [round(date.timestamp()) for date in dates.num2date(days)]  # type: ignore[no-untyped-call]
    unit = unit_for(high - low)[1]
    start = np.floor(low / unit) * unit if kind is _core.TimeKind.instant else 0
    counts = MaxNLocator(_MOST_TICKS, integer=True).tick_values(
        (low - start) / unit, (high - start) / unit
    )
    return [round(start + count * unit, 6) for count in counts]
