"""Whether a table is the very one that a model was fitted to."""

from typing import Any

import numpy as np

from stillwood import _core
from stillwood._report.rows import Given, Rows, classes_of
from stillwood._soft_forest import SoftForestClassifier
from stillwood._survival import BoostedTreesSurvival
from stillwood._table_estimator import TableEstimator
from stillwood._trees import DecisionTreeClassifier, DecisionTreeRegressor

#: More rows than any fit has.
_NEVER = 2**31 - 1


def dataset(model: Any, given: Given) -> _core.Dataset:
    """The table as a fit would hand it to the core, with its texts as categories."""
    rows, x = given.rows, given.rows.x
    description = model._coder.description()
    if given.unnamed:
        x = np.array(x[:, : model.n_features_in_], dtype=np.float64)
        for j, codes in given.unnamed.items():
            x[:, j] = codes
        description["categorical"] = description["categorical"] | dict.fromkeys(given.unnamed, ())
    core = model._model
    if core.output_classes:
        outcomes = {"labels": rows.y, "output_classes": core.output_classes}
    elif core.classes:
        outcomes = {"labels": rows.y[:, 0], "classes": core.classes}
    else:
        outcomes = {"targets": rows.y}
    return _core.Dataset(x, weights=rows.weights, **description, **outcomes)


def stump_options(model: Any, **parameters: Any) -> _core.Options:
    """Those of a tree of one leaf. Its fit records what the core makes of a table."""
    kind = DecisionTreeClassifier if classes_of(model) else DecisionTreeRegressor
    return _options(model, kind(splitter="random", min_samples_split=_NEVER, **parameters))


def _options(model: Any, probe: TableEstimator) -> _core.Options:
    probe.set_params(group_column=next(iter(model._coder.unused), None), random_state=0)
    return probe._core_options(getattr(model, "classes_", None))


def _probes(model: Any, rows: Rows) -> list[_core.Options]:
    """The cheapest fits that may prepare the targets and the weights as the model's did."""
    plain: dict[str, Any] = {"n_estimators": 1, "max_depth": 1, "time_column": None}
    if isinstance(model, BoostedTreesSurvival):
        return [_options(model, BoostedTreesSurvival(**plain, cv="shuffled", text_features=None))]
    probes, class_weight = [stump_options(model)], getattr(model, "class_weight", None)
    if class_weight is not None:
        probes.append(stump_options(model, class_weight=class_weight))
    # Some learners put the weights of whole classes on the probabilities, and not on the rows.
    if rows.weights is not None and len(classes_of(model)) == 1 and isinstance(rows.x, np.ndarray):
        plain |= {"oblique": False, "min_samples_leaf": 1, "noise_level": 0, "calibrate": False}
        probes.append(_options(model, SoftForestClassifier(**plain, class_weight=class_weight)))
    return probes


def is_training_table(model: Any, given: Given, own: int) -> bool:
    """Whether the rows in their order, with their targets and weights, hash to ``own``."""
    if given.rows.y is None or (classes_of(model) and (given.rows.y < 0).any()):
        return False
    data = dataset(model, given)
    try:
        return any(_core.fit(one, data).fingerprint == own for one in _probes(model, given.rows))
    except ValueError:  # Nothing could have been fitted to these rows, as they have no event, say.
        return False
