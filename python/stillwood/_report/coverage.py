"""A model's intervals and sets, for rows that had no part in them.

A model's own have learned from its training rows' errors, and would hold too many of those rows.
So for the training table they are made anew by the same method: from the held-out predictions of
one half of the rows, for the other half.
"""

from typing import Any

import numpy as np

from stillwood._boosted_trees import BoostedTreesRegressor
from stillwood._report.effects import gains
from stillwood._report.held_out import Predicted
from stillwood._report.rows import Rows
from stillwood._report.scores import weights_of
from stillwood._typing import Floats

COVERAGE = 0.9
_MOST_ROWS = 4000
_LEAST_ROWS = 20


def _has_uncertainty(model: Any, predicted: Predicted) -> bool:
    method = model._model.predict_set if model._model.classes else model._model.predict_interval
    try:
        method(predicted.rows[:1].table, COVERAGE)
    except ValueError:
        return False
    return True


def _half(rows: Rows) -> Any:
    units = np.arange(len(rows)) if rows.groups is None else rows.groups
    return np.random.default_rng(0).permutation(units.max() + 1)[units] % 2 == 0


def intervals(
    model: Any, predicted: Predicted, is_training: bool
) -> tuple[Predicted, Floats] | None:
    """Some of the rows, and the ends of their intervals."""
    if not _has_uncertainty(model, predicted):
        return None
    predicted = predicted.sample(_MOST_ROWS)
    rows, values = predicted.rows, predicted.values[:, 0]
    if not is_training:
        return predicted, model._model.predict_interval(rows.table, COVERAGE, model._threads())
    half, columns = _half(rows), list(gains(model))[:10] or [0]
    if min(half.sum(), (~half).sum()) < _LEAST_ROWS:
        return None
    x = np.column_stack([rows.column(j) for j in columns])
    # It adds next to nothing to its offsets, and learns how large their errors are.
    errors = BoostedTreesRegressor(
        1,
        learning_rate=1e-6,
        uncertainty=True,
        categorical_features=[j in model._coder.categories for j in columns],
        cv="shuffled",
        time_column=None,
        random_state=0,
    )
    errors.fit(x[half], rows.y[half, 0], weights_of(rows)[half], offset=values[half])
    return predicted[~half], errors.predict_interval(x[~half], COVERAGE, offset=values[~half])


def sets(model: Any, predicted: Predicted, is_training: bool) -> Any:
    """By row and class, whether it is in the set."""
    if not _has_uncertainty(model, predicted):
        return None
    if not is_training:
        return model._model.predict_set(predicted.rows.table, COVERAGE, model._threads()) > 0
    chances, y = predicted.values, predicted.rows.y[:, 0]
    own, half = chances[np.arange(len(y)), y], _half(predicted.rows)
    found = chances.argmax(axis=1)[:, None] == np.arange(chances.shape[1])
    for part in (half, ~half):
        for k in np.unique(y):
            scores = np.r_[0, np.sort(own[~part & (y == k)])]
            found[part, k] |= chances[part, k] >= scores[int((1 - COVERAGE) * len(scores) + 1e-9)]
    return found
