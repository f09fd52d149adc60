"""A model as plain trees, whose mean or sum gives its prediction."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from stillwood import _core
from stillwood._estimator import Estimator
from stillwood._table_estimator import TableEstimator
from stillwood._typing import Floats, Integers, Matrix


@dataclass(frozen=True)
class PlainTree:
    """Nodes in preorder. A numeric test sends ``value <= threshold`` left."""

    left: Integers
    right: Integers
    feature: Integers
    threshold: Floats
    missing_left: NDArray[np.bool_]
    #: By node, the codes that go to the side that missing values do not take.
    categories: dict[int, list[int]]
    value: Floats
    weight: Floats
    rows: Integers


def crisp_model(model: Any) -> _core.Model:
    """The core model of an estimator, if trees of plain tests can give its very predictions."""
    if not isinstance(model, TableEstimator):
        if isinstance(model, Estimator):
            raise ValueError("a model of series cannot be exported: its tests read whole series")
        raise TypeError(f"expected a Stillwood model of tables; got {type(model).__name__}")
    core = model._fitted()
    if core.learner == "auto_forest":
        raise ValueError(
            "an auto forest cannot be exported so: it blends several models, and derives features. "
            "Boosted trees can."
        )
    if core.is_oblique:
        raise ValueError(
            "a model with oblique tests cannot be exported: other libraries test one feature at a "
            "time. Fit it with oblique=False."
        )
    if core.is_soft:
        raise ValueError(
            "a soft model cannot be exported: other libraries follow one path through a tree. "
            "model.with_noise_level(0) is its crisp form, which predicts differently."
        )
    if core.class_factors:
        raise ValueError(
            "a model with class_weight, or weights that differ by class, on its probabilities "
            "cannot be exported: they are not a mean over its trees. Use another forest."
        )
    if core.is_calibrated:
        raise ValueError(
            "a calibrated model cannot be exported: its probabilities are not a mean over its "
            "trees. model.with_noise_level(0) drops the calibration."
        )
    return core


def float_type(dtype: DTypeLike) -> np.dtype[Any]:
    chosen = np.dtype(dtype)
    if chosen not in (np.float32, np.float64):
        raise ValueError(f"dtype must be float32 or float64; got {chosen}")
    return chosen


def rounded_down(values: Matrix, dtype: np.dtype[Any]) -> Matrix:
    """For any x of ``dtype``, ``x <= rounded_down(t)`` exactly when ``x <= t``."""
    with np.errstate(over="ignore"):
        nearest = values.astype(dtype)
        return np.where(nearest > values, np.nextafter(nearest, dtype.type(-np.inf)), nearest)


def plain_trees(model: _core.Model, dtype: np.dtype[Any]) -> Iterator[PlainTree]:
    """Each tree, with its vote and its weight written into its leaves."""
    weights = np.array(model.tree_weights or [1.0] * model.n_trees)
    for tree, factor in enumerate(weights / weights.mean()):
        nodes = model.member(tree).nodes()
        value = nodes["value"]
        if model.hard_voting:
            value = value.argmax(axis=1)[:, None] == np.arange(model.width)
        yield PlainTree(
            left=nodes["children_left"],
            right=nodes["children_right"],
            feature=nodes["feature"],
            threshold=rounded_down(nodes["threshold"], dtype).astype(np.float64),
            missing_left=nodes["missing_go_to_left"],
            categories=nodes["categories"],
            value=value * factor,
            weight=nodes["weighted_n_node_samples"],
            rows=nodes["n_node_samples"],
        )
