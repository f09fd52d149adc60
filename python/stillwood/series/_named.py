"""Arrays of series that remember what their channels are called, and how fast they were sampled."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from stillwood._typing import Matrix


class NamedSeries(np.ndarray[Any, np.dtype[Any]]):
    """An array of shape (channels, time) or (cases, channels, time), with ``channel_names``.

    The names follow a choice of cases or of instants, arithmetic, copies and pickles. They are
    empty once channels have been left out or moved. So does ``sample_rate``, which is in hertz, and
    None if it is not known or instants have been skipped.
    """

    channel_names: list[str]
    sample_rate: float | None

    def __array_finalize__(self, source: Any) -> None:
        names = getattr(source, "channel_names", [])
        self.channel_names = names if self.shape[-2:-1] == (len(names),) else []
        same_instants = self.ndim >= 2 and self.shape[-1:] == getattr(source, "shape", ())[-1:]
        self.sample_rate = rate_of(source) if same_instants else None

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if array.ndim == 0 else super().__array_wrap__(array, context)

    def __getitem__(self, key: Any) -> Any:
        part = super().__getitem__(key)
        if isinstance(part, NamedSeries) and part.channel_names:
            numbers = np.arange(len(part.channel_names), dtype=np.uint16)[:, None]
            if (np.broadcast_to(numbers, self.shape)[key] != numbers).any():
                part.channel_names = []
        if isinstance(part, NamedSeries) and self.sample_rate and part.ndim >= 2 and part.size:
            instants = np.broadcast_to(np.arange(self.shape[-1], dtype=np.int32), self.shape)[key]
            in_turn = (np.diff(instants[(0,) * (part.ndim - 1)]) == 1).all()
            part.sample_rate = self.sample_rate if in_turn else None
        return part

    def __reduce__(self) -> Any:
        return with_names, (np.asarray(self), self.channel_names, self.sample_rate)


def with_names(array: Matrix, names: Sequence[str], rate: float | None = None) -> Matrix:
    if not names and rate is None:
        return array
    named = array.view(NamedSeries)
    named.channel_names, named.sample_rate = list(names), rate
    return named


def names_of(array: Any) -> list[str]:
    return array.channel_names if isinstance(array, NamedSeries) else []


def rate_of(array: Any) -> float | None:
    return array.sample_rate if isinstance(array, NamedSeries) else None


def stacked(
    series: list[Matrix], names: Sequence[str] = (), rate: float | None = None
) -> Matrix | list[Matrix]:
    """One array if the series are equally long, or else a list."""
    if len({x.shape for x in series}) == 1:
        return with_names(np.stack(series), names, rate)
    return [with_names(x, names, rate) for x in series]
