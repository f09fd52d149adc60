"""Predictions along a recording that comes in pieces."""

import copy
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np

from stillwood import _core
from stillwood._typing import Floats, Labels, Memory
from stillwood.series._collections import read_count
from stillwood.series._pieces import read_piece

if TYPE_CHECKING:
    from stillwood.series._estimator import SeriesEstimator


def _read_memory(memory: Memory) -> int | None:
    if isinstance(memory, str) and memory == "auto":
        return _core.series.DEFAULT_MEMORY
    return None if memory is None else read_count(memory, "memory, unless 'auto' or None,")


class Stream:
    """A recording in progress, which a model's ``stream`` starts.

    It keeps the model as it was then. It can be copied and pickled, and goes on where it stood.
    """

    def __init__(
        self, estimator: "SeriesEstimator", memory: Memory, step: int, **more: Any
    ) -> None:
        self._estimator = copy.copy(estimator)
        self._settings: dict[str, Any] = more | {
            "memory": _read_memory(memory),
            "step": read_count(step, "step"),
        }
        self._stamps: Labels | None = None
        self._start()

    def _start(self) -> None:
        self._state = _core.series.Stream(self._estimator._streamed(), **self._settings)
        self._sampling = self._estimator._sampling()

    def __getstate__(self) -> tuple[Any, ...]:
        return self._estimator, self._settings, self._stamps, self._state.state()

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._estimator, self._settings, self._stamps, remembered = state
        self._start()
        self._state.restore(remembered)

    @overload
    def update(self, samples: Any, *, return_novelty: Literal[False] = False) -> Floats: ...
    @overload
    def update(self, samples: Any, *, return_novelty: Literal[True]) -> tuple[Floats, Floats]: ...
    def update(
        self, samples: Any, *, return_novelty: bool = False
    ) -> Floats | tuple[Floats, Floats]:
        """Take the next samples: an array of shape (time,) or (channels, time), a frame or a dict.

        A dict holds a sample, or several, of each channel, and perhaps their time stamps. Any
        time stamps must go on evenly from those before.

        Returns
        -------
        predictions : ndarray of shape (time, n_classes), or (time, n_outputs) in regression
            One row for each new instant. It is NaN until one window is full: at the start, and
            again after a whole window with no sample.
        novelty : ndarray of shape (time,)
            With ``return_novelty``: `novelty` as it stands at each new instant.
        """
        values, stamps = read_piece(samples, self._sampling, self._stamps)
        novelty = np.empty(values.shape[1]) if return_novelty else None
        predictions = self._state.update(values, novelty)
        self._stamps = stamps
        return predictions if novelty is None else (predictions, novelty)

    @property
    def novelty(self) -> float:
        """The model's ``novelty`` of the last window that was predicted, or NaN before the first.

        Unlike the predictions, it is not averaged over ``memory``.
        """
        return self._state.novelty()

    def reset(self) -> None:
        """Forget all samples so far, as at the start of another recording."""
        self._state.reset()
        self._stamps = None
