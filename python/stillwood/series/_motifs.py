"""The short patterns of a pattern forest."""

from typing import NamedTuple

from stillwood._typing import Floats


class Motif(NamedTuple):
    """A short pattern of a forest, and its share of the model's importance.

    Each of its ``levels`` is compared with the mean of the next ``width`` values of a ``view`` of
    the channel. ``invariance`` is "none", "level" or "level and scale": what the comparison
    disregards. ``number`` names it in `export_text` and `match_pattern`. It is tried at every
    ``stride``-th place.
    """

    number: int
    importance: float
    channel: int
    view: str
    invariance: str
    levels: Floats
    width: int
    description: str
    stride: int = 1


class MotifMatch(NamedTuple):
    """Where a forest's pattern lies in ``view``, the values of the series that it is sought in.

    ``levels`` are the pattern's at the level and scale of that place. ``distance`` is Euclidean.
    It covers ``span`` values from ``start`` on. In a channel with no values, the distance is
    infinite.
    """

    distance: float
    start: int
    span: int
    levels: Floats
    view: Floats
