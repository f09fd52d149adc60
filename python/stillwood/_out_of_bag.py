"""What a forest keeps of its out-of-bag predictions."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.metrics import accuracy_score, r2_score

from stillwood._typing import Floats, Labels

#: The note in which a model's file keeps the score.
OOB_SCORE = "python.oob_score"


def out_of_bag_state(
    values: Floats,
    scorer: bool | Callable[..., float],
    classes: Labels | None,
    outcomes: dict[str, Any],
) -> dict[str, Any]:
    """The fitted attributes. A row of ``values`` that is NaN stays out of the score."""
    judged = ~np.isnan(values[:, 0])
    predicted: Any
    if classes is None:
        truth = outcomes["targets"]
        if values.shape[1] == 1:
            values, truth = values.ravel(), truth.ravel()
        name, metric, predicted = "oob_prediction_", r2_score, values
    else:
        name, metric = "oob_decision_function_", accuracy_score
        truth, predicted = outcomes["labels"], values.argmax(axis=1)
    if callable(scorer):
        metric = scorer
        if classes is not None:
            truth, predicted = classes[truth], classes[predicted]
    score = metric(truth[judged], predicted[judged]) if judged.any() else np.nan
    return {name: values, "oob_score_": float(score)}
