"""Arrays of series that remember what their channels are called."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from stillwood._typing import Matrix


class NamedSeries(np.ndarray[Any, np.dtype[Any]]):
    """An array of shape (channels, time) or (cases, channels, time), with ``channel_names``.

    The names follow a choice of cases or of instants, arithmetic, copies and pickles. They are
    empty once channels have been left out or moved.
    """

    channel_names: list[str]

    def __array_finalize__(self, source: Any) -> None:
        names = getattr(source, "channel_names", [])
        self.channel_names = names if self.shape[-2:-1] == (len(names),) else []

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if array.ndim == 0 else super().__array_wrap__(array, context)

    def __getitem__(self, key: Any) -> Any:
        part = super().__getitem__(key)
        if isinstance(part, NamedSeries) and part.channel_names:
            numbers = np.arange(len(part.channel_names), dtype=np.uint16)[:, None]
            if (np.broadcast_to(numbers, self.shape)[key] != numbers).any():
                part.channel_names = []
        return part

    def __reduce__(self) -> Any:
        return with_names, (np.asarray(self), self.channel_names)


def with_names(array: Matrix, names: Sequence[str]) -> Matrix:
    if not names:
        return array
    named = array.view(NamedSeries)
    named.channel_names = list(names)
    return named


def names_of(array: Any) -> list[str]:
    return array.channel_names if isinstance(array, NamedSeries) else []


def stacked(series: list[Matrix], names: Sequence[str] = ()) -> Matrix | list[Matrix]:
    """One array if the series are equally long, or else a list."""
    if len({x.shape for x in series}) == 1:
        return with_names(np.stack(series), names)
    return [with_names(x, names) for x in series]
