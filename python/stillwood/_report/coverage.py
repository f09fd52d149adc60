"""A model's intervals and sets, for rows whose predictions are fair."""

from typing import Any

import numpy as np

from stillwood._report.held_out import Predicted
from stillwood._typing import Floats

COVERAGE = 0.9


def _has_uncertainty(model: Any, predicted: Predicted) -> bool:
    method = model._model.predict_set if model._model.classes else model._model.predict_interval
    try:
        method(predicted.rows[:1].table, COVERAGE)
    except ValueError:
        return False
    return True


def intervals(model: Any, predicted: Predicted, is_training: bool) -> Floats | None:
    """A training row's interval is moved from the model's prediction to the held-out one."""
    if not _has_uncertainty(model, predicted):
        return None
    core, table = model._model, predicted.rows.table
    ends: Floats = core.predict_interval(table, COVERAGE, model._threads())
    if not is_training:
        return ends
    # An end at the limit of the targets' range, such as 0, stays there.
    is_limit = ends == [ends[:, 0].min(), ends[:, 1].max()]
    return np.where(is_limit, ends, ends + predicted.values - core.predict(table, model._threads()))


def sets(model: Any, predicted: Predicted, is_training: bool) -> Any:
    """For training rows, each half gets the thresholds that the other half's predictions set."""
    if not _has_uncertainty(model, predicted):
        return None
    if not is_training:
        return model._model.predict_set(predicted.rows.table, COVERAGE, model._threads()) > 0
    chances, y = predicted.values, predicted.rows.y[:, 0]
    own, half = chances[np.arange(len(y)), y], np.random.default_rng(0).random(len(y)) < 0.5
    found = chances.argmax(axis=1)[:, None] == np.arange(chances.shape[1])
    for part in (half, ~half):
        for k in np.unique(y):
            scores = np.r_[0, np.sort(own[~part & (y == k)])]
            found[part, k] |= chances[part, k] >= scores[int((1 - COVERAGE) * len(scores) + 1e-9)]
    return found
