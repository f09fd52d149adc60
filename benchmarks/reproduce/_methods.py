"""The estimator behind each row of the thesis' tables."""

from typing import Any

from stillwood import (
    AdaBoostM1Classifier,
    DecisionTreeClassifier,
    ExtraTreesClassifier,
    RandomForestClassifier,
)

SCORE = "normalized_entropy"
#: The thesis keeps the subtree that errs the least.
PRUNING = "least_error"
N_TREES = 25
#: The thesis tunes the noise level on the validation set, and does not calibrate.
SOFT: dict[str, Any] = {"noise_level": "auto", "calibrate": False}


def tree(**parameters: Any) -> DecisionTreeClassifier:
    return DecisionTreeClassifier(**({"criterion": SCORE} | parameters))


def with_score(name: str, **parameters: Any) -> DecisionTreeClassifier:
    """The thesis lists the median among its scores."""
    return tree(**({"threshold": name} if name == "median" else {"criterion": name}), **parameters)


def with_threshold(name: str, strength: float | None, **parameters: Any) -> DecisionTreeClassifier:
    """A printed strength of 0 is the plain search."""
    if strength == 0:
        return tree(**parameters)
    return tree(threshold=name, threshold_strength=strength, **parameters)


def bagging(**parameters: Any) -> RandomForestClassifier:
    return RandomForestClassifier(N_TREES, criterion=SCORE, max_features=None, **parameters)


NAMED = {
    "full tree": tree(),
    "pruned tree": tree(pruning=PRUNING),
    "soft tree": tree(**SOFT),
    "bagging": bagging(),
    "fixed-structure bagging": bagging(fixed_structure=True),
    "soft bagging": bagging(**SOFT),
    "one extra-tree": ExtraTreesClassifier(1, splitter="gaussian"),
    "extra-trees": ExtraTreesClassifier(N_TREES, splitter="gaussian"),
    "boosting": AdaBoostM1Classifier(N_TREES, criterion=SCORE),
}


def estimator_of(table: str, row: dict[str, Any]) -> Any:
    """For a published row of a table of errors."""
    method = row["method"]
    if method in NAMED:
        return NAMED[method]
    if table == "C.3":
        return tree(max_leaf_nodes=int(row["nodes"] + 1) // 2, growth_order="impurity")
    if table == "C.7":
        return with_score(method)
    if table == "C.13":
        return with_threshold(method, row["strength"], pruning=PRUNING)
    if table == "C.15":
        return tree(feature_choice=method, threshold=method)
    return tree()  # Table C.2 varies only the sample.
