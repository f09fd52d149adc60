"""Samples with time stamps, brought to the equal spacing that the models assume."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np

from stillwood._columns import is_missing
from stillwood._typing import Floats, Labels, Matrix
from stillwood.series._named import Sampling

#: A stamp within this share of a step of an instant lies on it: clocks round, and days vary.
_SLACK = 0.05
#: A grid may have this many instants for each sample, beyond a number that is cheap anyway.
_MOST_PER_SAMPLE, _CHEAP = 100, 1_000_000
#: And this many, at a step that nobody chose.
_MOST_FOUND_PER_SAMPLE = 10
_SECONDS_IN_MONTH = 365.2425 / 12 * 86400


class Timed(NamedTuple):
    """Values of shape (channels, time), at ``times`` that increase from 0. Errors use ``name``."""

    values: Matrix
    times: Floats
    name: str
    #: Whether the stamps were dates or times, and not bare numbers of some unit.
    in_seconds: bool = False


def _instant(stamp: Any) -> Any:
    text = str(stamp).strip()
    with suppress(ValueError):
        return float(text)
    for date in ("", "2000-01-01T"):  # A clock time may stand alone.
        with suppress(ValueError):
            return datetime.fromisoformat(date + text.replace("Z", "+00:00"))
    raise ValueError(
        f"the time stamp {text[:40]!r} is neither a number nor an ISO 8601 date or time, such as "
        "2024-01-31 23:59:00"
    )


def elapsed(stamps: Labels) -> Floats:
    """The time from the earliest stamp to each: in seconds, or in the unit of plain numbers."""
    if stamps.dtype.kind in "OU":
        if any(map(is_missing, stamps)):
            raise ValueError("a time stamp is missing")
        instants = list(map(_instant, stamps))
        try:
            first = min(instants)
        except TypeError:
            raise ValueError("the time stamps are of different kinds") from None
        if isinstance(first, datetime):
            start = np.datetime64(first.replace(tzinfo=None))
            stamps = start + np.array([t - first for t in instants], dtype="m8[us]")
        else:
            stamps = np.array(instants)
    if not np.isfinite(stamps).all():
        raise ValueError("a time stamp is missing or infinite")
    if stamps.dtype.kind == "M":
        for day in (stamps, stamps + np.timedelta64(1, "D")):  # Months' first days, or their last.
            months = day.astype("M8[M]")
            if (months == day).all():
                return np.asarray(months - months.min(), np.float64) * _SECONDS_IN_MONTH
    if stamps.dtype.kind in "iu":  # Subtracted while they are exact, in a type that cannot wrap.
        return np.asarray(stamps.astype(np.uint64) - stamps.min().astype(np.uint64), np.float64)
    since = stamps - stamps.min()
    return np.asarray(since / np.timedelta64(1, "s") if since.dtype.kind == "m" else since, float)


def are_clock_times(stamps: Labels) -> bool:
    """Whether `elapsed` gives seconds for them."""
    kind = stamps.dtype.kind
    return kind in "mM" or (kind in "OU" and isinstance(_instant(stamps[0]), datetime))


def is_iso_time(text: Any) -> bool:
    try:
        return isinstance(_instant(text), datetime)
    except ValueError:
        return False


def timed(values: Matrix, stamps: Labels, name: str) -> Timed:
    """Sort samples by their stamps, and merge those of one stamp if they do not disagree."""
    if len(stamps) == 0:
        raise ValueError(f"{name} has no values")
    try:
        times = elapsed(stamps)
    except ValueError as error:
        raise ValueError(f"in {name}, {error}") from None
    order = np.argsort(times, kind="stable")
    times, firsts = np.unique(times[order], return_index=True)
    values = values[:, order]
    if len(times) < len(order):
        merged = np.fmin.reduceat(values, firsts, axis=1)
        disagree = (merged < np.fmax.reduceat(values, firsts, axis=1)).any(axis=0)
        if disagree.any():
            stamp = stamps[order[firsts[disagree.argmax()]]]
            raise ValueError(
                f"{name} has different values at the one time stamp {stamp}; give each sample a "
                "stamp of its own, or average them"
            )
        values = merged
    return Timed(values, times, name, are_clock_times(stamps))


def sampled_at(cases: Sequence[Timed], step: float | None, names: Sequence[str] = ()) -> Sampling:
    """Of cases on a grid. Only dates and times tell a rate."""
    if step and all(case.in_seconds for case in cases):
        return Sampling(names, rate=1 / step)
    return Sampling(names, step)


def _is_whole(numbers: Floats) -> bool:
    return bool((np.abs(numbers - np.rint(numbers)) <= _SLACK).all())


@np.errstate(over="ignore", invalid="ignore")  # Absurd stamps are refused by equally_spaced.
def usual_step(cases: Sequence[Timed]) -> float | None:
    """The time from one sample to the next, seen through jitter and dropped samples."""
    gaps = np.sort(np.concatenate([np.diff(case.times) for case in cases]))
    if len(gaps) == 0:
        return None
    short, step = gaps[len(gaps) // 10], gaps[(len(gaps) - 1) // 2]
    if _is_whole(gaps[(short <= gaps) & (gaps <= 4 * step)] / short):
        step = short  # So many samples may be dropped that the median spans several steps.
    # Jitter cancels in a sum. Long gaps are left out, as their steps could be miscounted.
    gaps = gaps[gaps <= 4.5 * step]
    return float(gaps.sum() / np.rint(gaps / step).sum())


def trusted_step(cases: Sequence[Timed]) -> float | None:
    """The usual step, unless its grid would be nearly empty, as when stamps have been misread."""
    step = usual_step(cases)
    n_samples = sum(len(case.times) for case in cases)
    if step and sum(case.times[-1] for case in cases) > step * _MOST_FOUND_PER_SAMPLE * n_samples:
        case = max(cases, key=lambda case: case.times[-1] / len(case.times))
        raise ValueError(
            f"the time stamps of {case.name} are too uneven: its {len(case.times)} samples span "
            f"{case.times[-1] / step:.3g} steps of {step:.6g}. Does its clock wrap round, as at "
            "midnight, or stamp packets of samples? If not, cut it at its long pauses, or choose "
            "the step with series.from_frame(step=)"
        )
    return step


def _spaced(values: Matrix, places: Floats) -> Matrix:
    """The values at 0, 1, 2 ..., which are NaN where no sample lies nearer than 1."""
    nearest = np.rint(places).astype(np.int64)
    out = np.full((len(values), nearest[-1] + 1), np.nan)
    if _is_whole(places) and np.diff(nearest).all():
        out[:, nearest] = values
        return out
    for channel, row in zip(values, out, strict=True):
        known = ~np.isnan(channel)
        if known.any():
            near = np.union1d(np.floor(places[known]), np.ceil(places[known])).astype(np.int64)
            near = near[near < len(row)]
            row[near] = np.interp(near, places[known], channel[known])
    return out


def equally_spaced(cases: Sequence[Timed], step: float | None) -> list[Matrix]:
    """Each case at every ``step`` from its first stamp on."""
    if step is None:
        return [case.values for case in cases]
    size = sum(case.times[-1] for case in cases) / step
    if not size <= _MOST_PER_SAMPLE * sum(len(case.times) for case in cases) + _CHEAP:
        case = max(cases, key=lambda case: case.times[-1] / len(case.times))
        raise ValueError(
            f"the time stamps of {case.name} are too uneven: its {len(case.times)} samples span "
            f"{case.times[-1] / step:.3g} steps of {step:.6g}. Cut it at its long pauses, or give "
            "series.from_frame a longer step"
        )
    return [_spaced(case.values, case.times / step) for case in cases]
