"""Trees in words."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from stillwood import _core
from stillwood._several_labels import by_label

#: How the core ends the rule of a side that takes the missing values.
OR_MISSING = " or missing"
#: The core's precision for "auto".
_FEWEST_DIGITS = -1


def named_model(
    model: Any, feature_names: Iterable[Any] | None, class_names: Iterable[Any] | None
) -> _core.Model:
    """The core model of a fitted estimator, with any names that the caller prefers."""
    if not hasattr(model, "_fitted"):
        raise TypeError(f"expected a fitted Stillwood model; got {type(model).__name__}")
    core: _core.Model = model._fitted()
    features, classes = (
        [] if names is None else [str(name) for name in names]
        for names in (feature_names, class_names)
    )
    return core.renamed(features, classes) if features or classes else core


def _limits(max_depth: int | None, precision: int | str | None) -> tuple[int | None, int | None]:
    if max_depth is not None and max_depth < 0:
        raise ValueError(f"max_depth must be None or at least 0; got {max_depth}")
    if precision == "auto":
        return max_depth, _FEWEST_DIGITS
    if isinstance(precision, str) or (precision is not None and not 1 <= precision <= 17):
        raise ValueError(
            f'precision must be from 1 to 17 digits, "auto" or None; got {precision!r}'
        )
    return max_depth, precision


def export_text(
    model: Any,
    *,
    feature_names: Iterable[str] | None = None,
    class_names: Iterable[str] | None = None,
    max_depth: int | None = None,
    precision: int | str | None = "auto",
) -> str:
    """A fitted model's trees as indented rules.

    Missing values and unknown categories follow a rule that ends in "or missing", or else
    "not in", or else the heavier side. Dates are shown in UTC.

    Parameters
    ----------
    model : fitted Stillwood estimator
    feature_names, class_names : iterable of str, default=None
        Names to use in place of those that the model learned.
    max_depth : int, default=None
        Deeper splits are summarised as if they were leaves, and marked "...".
    precision : int, "auto" or None, default="auto"
        A single tree's thresholds have the fewest digits that split its training rows as the model
        does, and an ensemble's are exact. A number rounds the latter, and predicted values, to so
        many significant digits. None gives the model's own thresholds in every case.

    Examples
    --------
    >>> from stillwood import DecisionTreeClassifier, export_text
    >>> tree = DecisionTreeClassifier().fit([[1], [2], [4]], ["low", "low", "high"])
    >>> print(export_text(tree, feature_names=["dose"]), end="")
    dose <= 3: low (100% of 2 rows)
    dose > 3: high (100% of 1 row)
    """
    core = named_model(model, feature_names, class_names)
    return core.export_text(*_limits(max_depth, precision))


def export_rules(
    model: Any,
    *,
    feature_names: Iterable[str] | None = None,
    class_names: Iterable[str] | None = None,
    max_depth: int | None = None,
    precision: int | str | None = "auto",
) -> Any:
    """A fitted tree as a pandas data frame of rules, one for each leaf.

    A rule names each feature once, and every training row meets just the rule of its leaf. The
    parameters are those of `export_text`. For an ensemble, pass one of its ``estimators_``.

    Returns
    -------
    rules : DataFrame
        Indexed by ``node``, as `apply` numbers the leaves. ``rule`` is the condition, ``rows``
        counts the training rows that meet it, ``support`` is their share of the weight, and
        ``outcome`` is their class or mean. A classifier adds ``p(CLASS)`` for each class. Several
        outputs are ``outcome 0``, ``outcome 1`` and so on.

    Examples
    --------
    >>> from stillwood import DecisionTreeClassifier, export_rules
    >>> tree = DecisionTreeClassifier().fit([[1], [2], [3], [4]], ["low", "ok", "ok", "high"])
    >>> export_rules(tree, feature_names=["dose"]).rule.tolist()
    ['dose <= 1', '1 < dose <= 3', 'dose > 3']
    """
    import pandas as pd

    core = named_model(model, feature_names, class_names)
    columns = core.export_rules(*_limits(max_depth, precision))
    values = np.array(columns.pop("outcome"))
    if several := core.output_classes:
        for k, own in enumerate(by_label(values, model.classes_)):
            columns[f"outcome {k}"] = model.classes_[k][own.argmax(axis=1)]
        names = [f"p({k}: {name})" for k, own in enumerate(several) for name in own]
    elif core.task == "classification":
        labels = model.classes_ if class_names is None else np.array(core.classes)
        columns["outcome"] = labels[values.argmax(axis=1)]
        names = [f"p({name})" for name in core.classes]
    else:
        names = ["outcome"] if core.width == 1 else [f"outcome {k}" for k in range(core.width)]
    frame = pd.concat([pd.DataFrame(columns), pd.DataFrame(values, columns=names)], axis=1)
    return frame.set_index("node")
