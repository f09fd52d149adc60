"""Segment and combine around a classifier that the core cannot run."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.base import clone

from stillwood._typing import Floats, Integers

#: The values that are handed to a classifier at once.
_BATCH = 1 << 20


def windows_of(series: Floats, window: int) -> Floats:
    """A view of each window as a row, one instant after another, as in the core."""
    n_channels = len(series)
    return sliding_window_view(series.T.ravel(), window * n_channels)[::n_channels]


@dataclass
class WindowClassifier:
    """A classifier fitted to windows, with their class indices as its labels."""

    estimator: Any
    window: int
    n_classes: int

    @classmethod
    def learn(
        cls,
        estimator: Any,
        series: dict[int, Floats],
        labels: Integers,
        window: int,
        places: tuple[Integers, Integers, Floats],
    ) -> "WindowClassifier":
        cases, starts, weights = places
        pairs = zip(cases.tolist(), starts.tolist(), strict=True)
        x = np.stack([series[i][:, start : start + window].T.ravel() for i, start in pairs])
        weighted = {"sample_weight": weights / weights.mean()} if np.ptp(weights) > 0 else {}
        fitted = clone(estimator).fit(x, labels[cases], **weighted)
        return cls(fitted, window, int(labels.max()) + 1)

    def predict_windows(self, windows: Floats) -> Floats:
        """Probabilities, or votes if the classifier has none."""
        out = np.zeros((len(windows), self.n_classes))
        step = max(1, _BATCH // windows.shape[1])
        for first in range(0, len(windows), step):
            x, rows = np.array(windows[first : first + step]), out[first : first + step]
            if hasattr(self.estimator, "predict_proba"):
                rows[:, self.estimator.classes_] = self.estimator.predict_proba(x)
            else:
                rows[np.arange(len(x)), self.estimator.predict(x)] = 1
        return out

    def predict_series(self, collection: Iterable[Floats]) -> Floats:
        """The mean over each series' windows. Short series share a call of the classifier."""
        means: list[Floats] = []
        batch: list[Floats] = []

        def flush() -> None:
            if batch:
                p = self.predict_windows(batch[0] if len(batch) == 1 else np.concatenate(batch))
                ends = np.cumsum([len(windows) for windows in batch])
                means.extend(part.mean(axis=0) for part in np.split(p, ends[:-1]))
                batch.clear()

        size = 0
        for i, series in enumerate(collection):
            if series.shape[1] < self.window:
                raise ValueError(
                    f"series {i} of X is shorter than the window: it has {series.shape[1]} "
                    f"samples, and {self.window} are needed"
                )
            windows = windows_of(series, self.window)
            if size + windows.size > _BATCH:
                flush()
                size = 0
            batch.append(windows)
            size += windows.size
        flush()
        return np.array(means)
