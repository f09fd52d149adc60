"""Class probabilities along a recording that comes in pieces."""

from typing import Any

from stillwood import _core
from stillwood._typing import Floats
from stillwood.series._collections import Sampling, read_piece


class Stream:
    """A recording in progress. `SegmentAndCombineClassifier.stream` makes one."""

    def __init__(self, state: _core.series.Stream, sampling: Sampling) -> None:
        self._state = state
        self._sampling = sampling

    def update(self, samples: Any) -> Floats:
        """Take the next samples: an array of shape (time,) or (channels, time), or a data frame.

        Returns
        -------
        probabilities : ndarray of shape (time, n_classes)
            One row for each new instant. It is NaN until one window is full: at the start, and
            again after a whole window with no sample.
        """
        return self._state.update(read_piece(samples, self._sampling))
