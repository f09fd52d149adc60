"""Columns that give the target away."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.stats import rankdata

from stillwood._forests import ExtraTreesRegressor
from stillwood._report.rows import Rows, classes_of
from stillwood._trees import DecisionTreeRegressor
from stillwood._typing import Floats

_MOST_ROWS = 4000
_LEAST_ROWS = 60
#: The model leans on a leak, so only the columns that matter most are tried.
_MOST_TRIED = 4
_MOST_CLASSES = 30
#: The share of the target's variance that one column must explain: with no further evidence, and
#: if all the other columns together leave so many times as much unexplained.
_NEARLY_ALL, _MOST, _TIMES_AS_MUCH = 0.98, 0.7, 3


@dataclass(frozen=True)
class Leak:
    column: int
    #: The shares of the variance that it explains alone, and that the other columns do.
    alone: float
    others: float


def likely_leaks(model: Any, rows: Rows, ranked: list[int]) -> list[Leak]:
    """``ranked`` are the columns, from the most important on."""
    ranked = [j for j in ranked if j not in model._coder.text_columns]
    rows = _informative(model, rows)
    if len(rows) < _LEAST_ROWS or model.n_features_in_ < 2:
        return []
    learns = np.random.default_rng(0).random(len(rows)) < 0.5
    found: dict[int, Leak] = {}
    for target in _targets(model, rows):

        def explained(learner: Any, columns: list[int], y: Floats = target) -> float:
            x = np.column_stack([rows.column(j) for j in columns] or [np.zeros(len(y))])
            categorical = [i for i, j in enumerate(columns) if j in model._coder.categories]
            learner.set_params(categorical_features=categorical, time_column=None, random_state=0)
            predicted = learner.fit(x[learns], y[learns]).predict(x[~learns])
            errors = y[~learns] - predicted.reshape(-1, y.shape[1])
            variance = y[~learns].var(axis=0).sum()
            return max(0.0, 1 - (errors**2).mean(axis=0).sum() / variance) if variance else 0.0

        for j in ranked[:_MOST_TRIED]:
            alone = explained(DecisionTreeRegressor(max_leaf_nodes=40, min_samples_leaf=3), [j])
            if alone >= _MOST and j not in found:
                rest = [k for k in _rivals(model, ranked) if k != j]
                others = explained(ExtraTreesRegressor(20, min_samples_leaf=2), rest)
                if alone >= _NEARLY_ALL or 1 - others >= _TIMES_AS_MUCH * (1 - alone):
                    found[j] = Leak(j, alone, others)
    return list(found.values())


def _rivals(model: Any, ranked: list[int]) -> list[int]:
    """Beside a leak the model needs no other column, so those that it ignores count too."""
    left_out = {*model._coder.text_columns, *model._coder.unused}
    columns = dict.fromkeys([*ranked, *range(min(model.n_features_in_, 50))])
    return [j for j in columns if j not in left_out]


def _informative(model: Any, rows: Rows) -> Rows:
    """A sample in which the rare classes still have some rows."""
    if not classes_of(model):
        return rows.sample(_MOST_ROWS)
    known, labels = (rows.y >= 0).all(axis=1), rows.y[:, 0].clip(0)
    counts = np.bincount(labels)
    of_class = min(100, _MOST_ROWS / len(counts)) / counts[labels]
    drawn = np.random.default_rng(1).random(len(rows)) < np.maximum(
        _MOST_ROWS / len(rows), of_class
    )
    return rows[known & drawn]


def _targets(model: Any, rows: Rows) -> list[Floats]:
    """For each of the first outputs, marks of its commonest classes, or its ranks."""
    outputs = rows.y.T[:4]
    if not classes_of(model):
        return [rankdata(y)[:, None] for y in outputs]
    return [1.0 * (y[:, None] == np.argsort(-np.bincount(y))[:_MOST_CLASSES]) for y in outputs]
