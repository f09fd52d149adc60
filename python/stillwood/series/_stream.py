"""Class probabilities along a recording that comes in pieces."""

import numpy as np
from numpy.typing import ArrayLike

from stillwood import _core
from stillwood._typing import Floats, Matrix
from stillwood.series._collections import read_series
from stillwood.series._windows import WindowClassifier, windows_of


class PythonStream:
    """What the core's stream does, for a classifier that only Python can run."""

    def __init__(self, classifier: WindowClassifier, n_channels: int, memory: int | None) -> None:
        self._classifier = classifier
        self._memory = memory
        self._recent: Floats = np.empty((n_channels, 0))
        #: Running sums of the windows' probabilities, as far back as the memory reaches.
        self._sums = np.zeros((1, classifier.n_classes))
        self._n_windows = 0

    def update(self, samples: Matrix) -> Floats:
        if len(samples) != len(self._recent):
            raise ValueError(
                f"the series has {len(samples)} channels, but {len(self._recent)} are expected"
            )
        if np.isinf(samples).any():
            raise ValueError("the series holds infinity; use finite numbers, or NaN for a gap")
        window, size = self._classifier.window, samples.shape[1]
        series: Floats = np.concatenate([self._recent, samples], axis=1, dtype=np.float64)
        known = np.where(np.isnan(series), 0, np.arange(series.shape[1]))
        series = np.take_along_axis(series, np.maximum.accumulate(known, axis=1), axis=1)
        out = np.full((size, self._classifier.n_classes), np.nan)
        n_new = min(size, series.shape[1] - window + 1)
        if n_new > 0:
            windows = windows_of(series, window)[-n_new:]
            out[-n_new:] = self._means(self._classifier.predict_windows(windows))
        self._recent = series[:, -window:].copy()
        return out

    def _means(self, rows: Floats) -> Floats:
        sums = np.concatenate([self._sums, self._sums[-1] + rows.cumsum(axis=0)])
        ends = np.arange(len(self._sums), len(sums))
        counts = self._n_windows + np.arange(1, len(rows) + 1)
        self._n_windows += len(rows)
        self._sums = sums[-(self._memory or 1) :].copy()
        if self._memory is None:
            return sums[ends] / counts[:, None]
        counts = np.minimum(counts, self._memory)
        return np.clip((sums[ends] - sums[ends - counts]) / counts[:, None], 0, 1)  # type: ignore[no-any-return]


class Stream:
    """A recording in progress. `SegmentAndCombineClassifier.stream` makes one."""

    def __init__(self, state: _core.series.Stream | PythonStream) -> None:
        self._state = state

    def update(self, samples: ArrayLike) -> Floats:
        """Take the next samples, of shape (time,) or (channels, time).

        Returns
        -------
        probabilities : ndarray of shape (time, n_classes)
            One row for each new instant. It is NaN until one window is full.
        """
        return self._state.update(read_series(samples))
