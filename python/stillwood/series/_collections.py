"""Series as the core takes them: matrices of shape (channels, time)."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from stillwood import _core
from stillwood._targets import _floats
from stillwood._typing import Matrix
from stillwood.series._cases import Cases
from stillwood.series._frames import (
    Recording,
    as_frame,
    index_stamps,
    is_panel,
    read_frame,
    read_panel,
)
from stillwood.series._named import names_of, rate_of
from stillwood.series._stamps import (
    are_clock_times,
    elapsed,
    equally_spaced,
    rate_at,
    timed,
    usual_step,
)

#: An array of shape (cases, time) or (cases, channels, time), a list of series, or a pandas frame
#: that is indexed by (case, time). A pattern forest also takes `Cases`.
SeriesLike: TypeAlias = Any

#: Stamps that are this many times closer or wider than a model's are taken to be in another unit.
_MOST_STEP_RATIO = 3
#: Rates within this ratio are one rate, measured twice.
_MOST_RATE_RATIO = 1.05


class Sampling(NamedTuple):
    """What series say of themselves besides their values. A model holds later ones to it."""

    names: Sequence[str] = ()
    #: The time between samples, if their stamps were bare numbers, whose unit is not known.
    step: float | None = None
    #: In hertz.
    rate: float | None = None

    def step_for(self, in_seconds: bool) -> float | None:
        """The spacing that stamps of one kind should have."""
        return 1 / self.rate if in_seconds and self.rate else self.step

    def joined(self, names: Sequence[str], rate: float | None, name: str) -> "Sampling":
        """With what one more series says, which must agree."""
        if names:
            _core.series.check_channel_names(self.names, names, name)
        if rate and self.rate and max(rate / self.rate, self.rate / rate) > _MOST_RATE_RATIO:
            raise ValueError(
                f"{name} is sampled at {rate:.6g} Hz, but {self.rate:.6g} Hz is expected; read it "
                f"with series.from_frame(step={1 / self.rate:.6g})"
            )
        return Sampling(names or self.names, self.step, self.rate or rate)


class Collection(NamedTuple):
    series: Matrix | list[Matrix]
    sampling: Sampling


_UNKNOWN = Sampling()


def _numbers(values: Any, name: str) -> Matrix:
    if np.ma.isMaskedArray(values):
        values = np.ma.filled(values.astype(np.float64), np.nan)
    if isinstance(values, np.ndarray) and values.dtype in (np.float32, np.float64):
        return np.asarray(values)
    return _floats(values, name)


def read_recording(series: Any, name: str = "the series") -> Recording:
    if not isinstance(series, np.ndarray) and (frame := as_frame(series, name)) is not None:
        return read_frame(frame, name)
    try:
        array = _numbers(series, name)
    except ValueError as error:
        if "inhomogeneous" not in str(error):
            raise
        raise ValueError(f"the channels of {name} differ in length; pad them with NaN") from None
    if array.ndim not in (1, 2):
        raise ValueError(
            f"{name} must have the shape (time,) or (channels, time); got {array.shape}"
        )
    return Recording(
        np.atleast_2d(array), names_of(series), index_stamps(series), name, rate_of(series)
    )


def _collect(recordings: list[Recording], known: Sampling) -> Collection:
    """Check that the channels agree, and space the samples that have stamps equally."""
    for recording in recordings:
        known = known.joined(recording.names, recording.rate, recording.name)
    series = [recording.values for recording in recordings]
    stamped = {
        i: timed(values, stamps, name)
        for i, (values, _, stamps, name, _) in enumerate(recordings)
        if stamps is not None
    }
    if cases := list(stamped.values()):
        found, step = usual_step(cases), known.step_for(all(case.in_seconds for case in cases))
        if step and found and max(step / found, found / step) > _MOST_STEP_RATIO:
            raise ValueError(
                f"the time stamps are {found:.6g} apart, but those in training were {step:.6g} "
                "apart. Give them in the same unit, or choose the step with series.from_frame"
            )
        step = step or found
        rate = rate_at(cases, step)
        known = known._replace(rate=known.rate or rate) if rate else known._replace(step=step)
        for i, values in zip(stamped, equally_spaced(cases, step), strict=True):
            series[i] = values
    return Collection(series, known)


def read_series(series: Any, known: Sampling = _UNKNOWN) -> Matrix:
    return _collect([read_recording(series)], known).series[0]


def read_piece(samples: Any, known: Sampling) -> Matrix:
    """The next samples of a stream. Each gets a result, so none can be moved or added."""
    values, names, stamps, name, rate = read_recording(samples)
    known.joined(names, rate, name)
    if stamps is not None and len(stamps) > 1:
        gaps = np.diff(elapsed(stamps))
        step = known.step_for(are_clock_times(stamps)) or float(np.median(gaps))
        if (uneven := np.abs(gaps - step) >= step / 2).any():
            row = uneven.argmax() + 1
            raise ValueError(
                f"a stream needs equally spaced samples, but row {row} comes {gaps[row - 1]:.6g} "
                f"after the one before it, not {step:.6g}; pass the frame through series.from_frame"
            )
    return values


def read_collection(X: SeriesLike, name: str = "X", known: Sampling = _UNKNOWN) -> Collection:
    if isinstance(X, Cases):
        raise TypeError(f"{name} has case values, which only a pattern forest takes")
    nested = getattr(X, "dtype", None) == np.dtype(object) and np.ndim(X) == 1
    listed = (nested or isinstance(X, list | tuple)) and not any(map(np.isscalar, X))
    if listed:
        recordings = [read_recording(x, f"series {i} of {name}") for i, x in enumerate(X)]
        collection = _collect(recordings, known)
    elif is_panel(X):
        collection = _collect(read_panel(X, name), known)
    else:
        array = _numbers(X, name)
        if array.ndim not in (2, 3):
            raise ValueError(
                f"{name} must have the shape (cases, time) or (cases, channels, time), or be a "
                f"list of series; got shape {array.shape}. Reshape it: one series is [series]"
            )
        if array.ndim == 2 and len(names := names_of(X)) > 1:
            raise ValueError(f"{name} is one series, of the channels {names}; pass [series]")
        known = known.joined(names_of(X), rate_of(X), name)
        collection = Collection(array[:, None] if array.ndim == 2 else array, known)
    if len(collection.series) == 0:
        raise ValueError(f"{name} holds no series")
    return collection


def read_count(value: Any, name: str, least: int = 1) -> int:
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) < 2**63
    ):
        raise ValueError(f"{name} must be a whole number of at least {least}; got {value!r}")
    return int(value)
