"""A classifier of windows that the core cannot run itself, and so calls back."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils import get_tags

from stillwood._typing import Floats, Labels


@dataclass
class WindowClassifier:
    """A classifier fitted to windows, with their class indices as its labels."""

    estimator: Any
    n_classes: int
    #: What stands for a missing value in each column, if the estimator takes none.
    fill: Floats | None = None

    @classmethod
    def learn(
        cls, estimator: Any, n_classes: int, x: Floats, labels: Labels, weights: Floats
    ) -> "WindowClassifier":
        made = cls(clone(estimator), n_classes)
        if not get_tags(estimator).input_tags.allow_nan:
            made.fill = np.nansum(x, axis=0) / np.maximum((~np.isnan(x)).sum(axis=0), 1)
        weighted = {"sample_weight": weights / weights.mean()} if np.ptp(weights) > 0 else {}
        made.estimator.fit(made._filled(x), labels, **weighted)
        return made

    def _filled(self, x: Floats) -> Floats:
        return x if self.fill is None else np.where(np.isnan(x), self.fill, x)

    def __call__(self, windows: Floats) -> Floats:
        """Probabilities, or votes if the classifier has none."""
        x, out = self._filled(windows), np.zeros((len(windows), self.n_classes))
        if hasattr(self.estimator, "predict_proba"):
            out[:, self.estimator.classes_] = self.estimator.predict_proba(x)
        else:
            out[np.arange(len(x)), self.estimator.predict(x)] = 1
        return out
