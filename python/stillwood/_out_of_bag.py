"""What a forest keeps of its out-of-bag predictions."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.metrics import accuracy_score, r2_score

from stillwood._several_labels import by_label, labels_of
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
    elif isinstance(classes, list):
        return _of_several_labels(values, judged, scorer, classes, outcomes["labels"])
    else:
        name, metric = "oob_decision_function_", accuracy_score
        truth, predicted = outcomes["labels"], values.argmax(axis=1)
    if callable(scorer):
        metric = scorer
        if classes is not None:
            truth, predicted = classes[truth], classes[predicted]
    score = metric(truth[judged], predicted[judged]) if judged.any() else np.nan
    return {name: values, "oob_score_": float(score)}


def _of_several_labels(
    values: Floats,
    judged: Any,
    scorer: bool | Callable[..., float],
    classes: list[Labels],
    codes: Any,
) -> dict[str, Any]:
    """The probabilities are by row, class and output, with 0 for a class that an output lacks."""
    shares = np.zeros((len(values), max(map(len, classes)), len(classes)))
    for k, own in enumerate(by_label(values, classes)):
        shares[:, : own.shape[1], k] = own
    truth, predicted = codes[judged], shares[judged].argmax(axis=1)
    if not judged.any():
        score = np.nan
    elif callable(scorer):
        score = scorer(labels_of(truth, classes), labels_of(predicted, classes))
    else:
        score = (truth == predicted).all(axis=1).mean()
    return {"oob_decision_function_": shares, "oob_score_": float(score)}
