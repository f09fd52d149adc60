"""Piecewise constant models, and patterns made of their pieces."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from stillwood import _core
from stillwood._typing import Floats, Integers
from stillwood.series._collections import read_count, read_series


class Piecewise(NamedTuple):
    """The segments of a piecewise constant model, in order of time."""

    lengths: Integers
    levels: Floats

    @property
    def starts(self) -> Integers:
        """Where each segment begins."""
        return np.cumsum(self.lengths) - self.lengths

    @property
    def values(self) -> Floats:
        """The model's value at each instant."""
        return np.repeat(self.levels, self.lengths)


def _piecewise(segments: list[tuple[int, float]]) -> Piecewise:
    lengths, levels = zip(*segments, strict=True)
    return Piecewise(np.array(lengths, dtype=np.int64), np.array(levels, dtype=np.float64))


def piecewise_constant(
    series: ArrayLike, n_segments: int | str = "auto", *, max_segments: int | None = None
) -> Piecewise:
    """Approximate one channel by constant segments, cutting where that helps most.

    Parameters
    ----------
    series : array-like of shape (time,)
    n_segments : int or "auto", default="auto"
        "auto" is the number with which a model of the even samples best predicts the odd ones.
        There are fewer segments than asked for if those already fit exactly.
    max_segments : int or None, default=None
        The most that "auto" may choose.

    Examples
    --------
    >>> from stillwood.series import piecewise_constant
    >>> piecewise_constant([1, 1, 1, 1, 5, 7, 5, 7], 2)
    Piecewise(lengths=array([4, 4]), levels=array([1., 6.]))
    """
    count = None if n_segments == "auto" else read_count(n_segments, "n_segments, unless 'auto',")
    if count is not None and max_segments is not None:
        raise ValueError("max_segments applies only with n_segments='auto'")
    x = read_series(series)
    most = x.size + 1 if max_segments is None else read_count(max_segments, "max_segments")
    return _piecewise(_core.series.piecewise_constant(x, count, most))


class Match(NamedTuple):
    """The best placement of a pattern: its sum of squared differences, and each part's start."""

    distance: float
    starts: tuple[int, ...]


class Pattern:
    """Parts that occur in a series in order and without overlap, with anything between them.

    ``str(pattern)`` describes it in words, and ``len(pattern)`` counts the samples of all parts.

    Parameters
    ----------
    parts : iterable of array-like of shape (time,)
        Matching takes time in proportion to the series' length times the runs of equal values.

    Examples
    --------
    >>> from stillwood.series import Pattern
    >>> Pattern([[5, 5], [-5]]).match([-5, 0, 5, 4, 0, 0, -5])
    Match(distance=1.0, starts=(2, 6))
    """

    def __init__(self, parts: Iterable[ArrayLike]) -> None:
        arrays = [np.asarray(part, dtype=np.float64) for part in parts]
        if any(array.ndim != 1 for array in arrays):
            raise ValueError("a pattern is a list of parts, each a list of numbers: [[1, 2], [3]]")
        self._segments = _core.series.segments_of([array.tolist() for array in arrays])

    @classmethod
    def _of_segments(cls, segments: list[list[tuple[int, float]]]) -> "Pattern":
        pattern = cls.__new__(cls)
        pattern._segments = segments
        return pattern

    @property
    def segments(self) -> list[Piecewise]:
        """Each part as its runs of equal values."""
        return [_piecewise(part) for part in self._segments]

    @property
    def parts(self) -> list[Floats]:
        """Each part's samples."""
        return [part.values for part in self.segments]

    def match(self, series: ArrayLike) -> Match:
        """The best placement in one channel, which must be at least as long as the pattern."""
        distance, starts = _core.series.match(self._segments, read_series(series))
        return Match(distance, tuple(starts))

    def __len__(self) -> int:
        return sum(length for part in self._segments for length, _ in part)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pattern) and self._segments == other._segments

    def __hash__(self) -> int:
        return hash(tuple(map(tuple, self._segments)))

    def __str__(self) -> str:
        return _core.series.describe(self._segments)

    def __repr__(self) -> str:
        return f"<Pattern: {self}>"
