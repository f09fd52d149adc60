"""Scores of class probabilities, with standard errors over both test rows and samples."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from scipy.stats import rankdata

from stillwood._typing import Floats, Integers


def _log_loss(probabilities: Floats, labels: Integers) -> Floats:
    """A class that a model calls impossible, or has never met, costs it -log(1e-15)."""
    return -np.log(np.maximum(probabilities[np.arange(len(labels)), labels], 1e-15))


def _auc(probabilities: Floats, labels: Integers) -> Floats:
    """The AUC plus each row's influence on it (DeLong et al., 1988).

    With more than two classes, it is the mean over the classes of each against the rest.
    """
    present = np.unique(labels)
    if len(present) < 2:
        raise ValueError("the test rows hold one class only, so they have no AUC")
    by_class = []
    for label in present[1:] if probabilities.shape[1] == 2 else present:
        own, scores = labels == label, probabilities[:, label]
        below = rankdata(scores)  # Less the ranks within each side: the rivals below a row.
        below[own] -= rankdata(scores[own])
        below[~own] -= rankdata(scores[~own])
        placements = np.where(own, below / (~own).sum(), 1 - below / own.sum())
        auc = placements[own].mean()
        by_class.append(auc + (placements - auc) / np.where(own, own.mean(), 1 - own.mean()))
    return np.asarray(np.mean(by_class, axis=0))


@dataclass(frozen=True)
class Scoring:
    title: str
    #: One value for each test row, whose mean is the score.
    per_row: Callable[[Floats, Integers], Floats]
    higher_is_better: bool

    @staticmethod
    def named(name: str) -> "Scoring":
        if not isinstance(name, str) or name not in _SCORINGS:
            raise ValueError(f"scoring must be None or one of {list(_SCORINGS)}; got {name!r}")
        return _SCORINGS[name]


_SCORINGS = {
    "roc_auc": Scoring("AUC", _auc, True),
    "auc": Scoring("AUC", _auc, True),
    "log_loss": Scoring("log loss", _log_loss, False),
    "neg_log_loss": Scoring("-log loss", lambda p, labels: -_log_loss(p, labels), True),
}


@dataclass
class Scores:
    """One estimator's scores so far: summed by test row, and by model."""

    scoring: Scoring
    labels: Integers
    groups: Integers | None
    n_seeds: int
    by_row: Floats | float = 0.0
    by_model: list[float] = field(default_factory=list)

    def add(self, probabilities: Floats) -> None:
        values = self.scoring.per_row(probabilities, self.labels)
        self.by_row = self.by_row + values
        self.by_model.append(values.mean())

    def figure(self, less: "Scores | None" = None) -> tuple[float, float]:
        """The mean score, or its excess over another's, and the standard error of that."""
        rows, models = np.asarray(self.by_row), np.array(self.by_model)
        if less is not None:
            rows, models = rows - less.by_row, models - less.by_model
        deviations = rows / len(models) - models.mean()
        units = deviations if self.groups is None else np.bincount(self.groups, deviations)
        n_units = len(rows) if self.groups is None else len(np.unique(self.groups))
        of_rows = (units**2).sum() / len(rows) ** 2 * n_units / max(n_units - 1, 1)
        samples = models.reshape(-1, self.n_seeds).mean(axis=1)
        return float(models.mean()), float(np.sqrt(of_rows + samples.var(ddof=1) / len(samples)))
