"""Trees in words."""

from collections.abc import Iterable
from typing import Any

from stillwood import _core

#: How the core ends the rule of a lighter side that takes the missing values.
OR_MISSING = " or missing"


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


def export_text(
    model: Any,
    *,
    feature_names: Iterable[str] | None = None,
    class_names: Iterable[str] | None = None,
    max_depth: int | None = None,
    precision: int | None = 6,
) -> str:
    """A fitted model's trees as indented rules.

    Missing values follow the heavier side of a test, unless a rule ends in "or missing". At a
    categorical test they, and unknown categories, follow "not in". Dates are shown in UTC.

    Parameters
    ----------
    model : fitted Stillwood estimator
    feature_names, class_names : iterable of str, default=None
        Names to use in place of those that the model learned.
    max_depth : int, default=None
        Deeper tests are summed up as if they were leaves, and marked "...".
    precision : int or None, default=6
        Significant digits; more are shown for a number's whole part, and to tell a path's
        thresholds apart. None gives exact thresholds.

    Examples
    --------
    >>> from stillwood import DecisionTreeClassifier, export_text
    >>> tree = DecisionTreeClassifier().fit([[1], [2], [4]], ["low", "low", "high"])
    >>> print(export_text(tree, feature_names=["dose"]), end="")
    dose <= 3: low (100% of 2 rows)
    dose > 3: high (100% of 1 row)
    """
    if max_depth is not None and max_depth < 0:
        raise ValueError(f"max_depth must be None or at least 0; got {max_depth}")
    return named_model(model, feature_names, class_names).export_text(max_depth, precision)
