"""Any estimator's predictions, in the columns of a study."""

from typing import Any

import numpy as np

from stillwood import _targets
from stillwood._typing import Floats, Integers, Labels


def class_codes(labels: Any, classes: Labels) -> Integers:
    distinct, inverse = _targets.encode(np.asarray(labels).ravel())
    codes = _targets.codes_among(classes, distinct)
    if (codes < 0).any():
        stranger = distinct.tolist()[codes.argmin()]
        raise ValueError(f"the estimator gives the class {stranger!r}, which is not in y")
    return codes[inverse]


def one_hot(codes: Integers, n_classes: int) -> Floats:
    return np.asarray(codes[:, None] == np.arange(n_classes), dtype=np.float64)


def spread(probabilities: Any, columns: Integers, n_classes: int) -> Floats:
    """Probabilities with a column of zeros for each class that the model never met."""
    values = np.zeros((len(probabilities), n_classes))
    values[:, columns] = probabilities
    return values


def outputs(predictions: Any) -> Floats:
    return _targets.read_targets(predictions, "the prediction")
