"""Variants of a tree estimator in which some choices are made beforehand."""

from typing import Any

from sklearn.base import clone

from stillwood._trees import BaseTree

_SIZE_LIMITS = (
    "max_depth",
    "max_leaf_nodes",
    "growth_order",
    "min_samples_split",
    "min_impurity_decrease",
    "significance",
    "pruning",
    "ccp_alpha",
)
_SOFTNESS = ("noise_level", "calibrate", "soft_cutoff")


def check_tree(estimator: Any, study: str) -> BaseTree:
    if not isinstance(estimator, BaseTree):
        raise TypeError(
            f"{study} needs a stillwood.DecisionTreeClassifier or DecisionTreeRegressor, whose "
            f"growth can be guided; got {type(estimator).__module__}.{type(estimator).__name__}"
        )
    return estimator


def _with_defaults(tree: BaseTree, *names: str) -> BaseTree:
    defaults = tree._by_kind[tree._learner, tree._task]().get_params(deep=False)
    copy: BaseTree = clone(tree)
    copy.set_params(**{name: defaults[name] for name in names if name in defaults})
    if "bootstrap" not in f"{copy.threshold} {copy.feature_choice}":
        copy.set_params(n_bootstraps=defaults["n_bootstraps"])
    return copy


def crisp(tree: BaseTree) -> BaseTree:
    return _with_defaults(tree, *_SOFTNESS)


def fully_grown(tree: BaseTree) -> BaseTree:
    return _with_defaults(tree, *_SIZE_LIMITS, *_SOFTNESS)


def with_features_of(guide: BaseTree, tree: BaseTree) -> BaseTree:
    copy = _with_defaults(tree, "feature_choice", "guide_mode")
    copy.guide = guide.tree_
    return copy


def with_tests_of(guide: BaseTree, tree: BaseTree) -> BaseTree:
    copy = _with_defaults(tree, "feature_choice", "threshold", "threshold_strength")
    copy.set_params(guide=guide.tree_, guide_mode="thresholds")
    return copy
