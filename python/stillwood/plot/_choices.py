"""Pictures of what a single tree chooses from: its subtrees, and a feature's thresholds."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike
from sklearn.metrics import mean_squared_error

from stillwood._sparse import dense
from stillwood._trees import BaseTree
from stillwood._typing import Matrix, TableLike
from stillwood.plot._axes import mark, value_text
from stillwood.plot._canvas import (
    BLUE,
    INK,
    ORANGE,
    PLAIN,
    axes,
    class_colours,
    feature_name,
    legend,
)

_MOST_SUBTREES = 200
_METHODS = ("best", "median", "smoothed", "aggregated", "averaged", "local_bootstrap")


def _check_tree(tree: Any) -> None:
    if not isinstance(tree, BaseTree):
        raise TypeError(f"expected a single Stillwood tree; got {type(tree).__name__}")


def pruning_path(
    tree: BaseTree,
    X: TableLike | None = None,
    y: ArrayLike | None = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """Draw the size of a fitted tree's nested subtrees against the price of a test, beta.

    A second scale shows their error on ``X`` and ``y``, which should be held-out rows, and a dot
    marks the smallest subtree with the least error. Without them it shows the leaves' impurity.
    """
    _check_tree(tree)
    if (X is None) != (y is None):
        raise ValueError("X and y must be given together")
    path = tree.pruning_path()
    shown = np.unique(np.linspace(0, len(path.betas) - 1, _MOST_SUBTREES).round().astype(int))
    betas = path.betas[shown]
    if y is None:
        losses, label = path.impurities[shown], "impurity of the leaves"
    else:
        losses = np.array([_loss(tree.prune(beta), X, y) for beta in betas.tolist()])
        label = "held-out " + ("squared error" if tree._task == "regression" else "error rate")

    ax = axes(ax)
    # A subtree holds from its beta to the next. The scale has no place for 0, nor for infinity.
    positive = betas[betas > 0] if betas[-1] > 0 else np.ones(1)
    edges = np.append(np.maximum(betas, positive[0] / 2), positive[-1] * 2)
    ax.stairs(path.n_leaves[shown], edges, baseline=None, color=BLUE, lw=1.8)
    ax.set(xscale="log", xlabel="pruning (beta)", xlim=edges[[0, -1]], ylim=(0, None))
    ax.set_ylabel("leaves", color=BLUE)
    ax.yaxis.set_major_locator(MaxNLocator(integer=True))
    twin = ax.twinx()
    twin.stairs(losses, edges, baseline=None, color=ORANGE, lw=1.8)
    twin.set_ylabel(label, color=ORANGE)
    twin.spines["top"].set_visible(ax.spines["top"].get_visible())
    if y is not None:
        best = len(losses) - 1 - losses[::-1].argmin()
        middle = np.sqrt(edges[best] * edges[best + 1])
        dot = twin.plot(middle, losses[best], "o", color=INK, markersize=5)
        size = f"{path.n_leaves[shown[best]]:,} leaves, from beta = {betas[best]:.3g}"
        legend(ax, dot, [f"least error: {size}"], loc="upper center")
    return ax


def _loss(tree: Any, X: TableLike, y: ArrayLike) -> float:
    if tree._task == "classification":
        return float(1 - tree.score(X, y))
    return float(mean_squared_error(y, tree.predict(X)))


def score_curve(
    tree: BaseTree,
    X: TableLike,
    y: ArrayLike,
    feature: int | str,
    *,
    methods: Sequence[str] = _METHODS,
    sample_weight: ArrayLike | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the score of every threshold on one feature, and the threshold of each method.

    Missing values take the side that the splitter gives them.

    Parameters
    ----------
    tree : DecisionTreeClassifier or DecisionTreeRegressor
        Gives the criterion, and the strength of its own `threshold` method. It need not be fitted.
    X, y, sample_weight
        The rows of the node.
    feature : int or str
        A numeric column.
    methods : sequence of str
        Values of the ``threshold`` parameter.
    """
    _check_tree(tree)
    curve = tree.score_curve(X, y, feature, sample_weight)
    if not len(curve.thresholds):
        raise ValueError(f"feature {feature!r} has no threshold that could split these rows")
    training = tree._training(X, y)
    names = training.coder.names
    index = names.index(feature) if isinstance(feature, str) else feature
    column = dense(training.x[:, [index]])

    ax = axes(ax, (7.2, 4.0))
    ax.plot(curve.thresholds, curve.scores, color=INK, lw=1.2)
    lines, labels = [], []
    for rank, (method, colour) in enumerate(zip(methods, class_colours(len(methods)), strict=True)):
        threshold = _threshold(tree, method, column, y, sample_weight)
        if threshold <= np.nanmax(column):  # Not so if it only parts values from gaps.
            # Pins of different heights keep thresholds that coincide all in sight.
            height = 0.5 * (1 - rank / len(methods))
            lines.append(ax.axvline(threshold, 0, height, color=colour, marker="o", markevery=[1]))
            ax.axvline(threshold, color=colour, lw=0.6, alpha=0.6, zorder=1)
            labels.append(f"{method}: {value_text(training.coder, index, threshold)}")
    legend(ax, lines, labels, loc="upper left", bbox_to_anchor=(1, 1), title="threshold")
    ax.set_xlabel(feature_name(names, index), **PLAIN)
    mark(ax.xaxis, training.coder, index)
    ax.set_ylabel(f"score ({tree.criterion.replace('_', ' ')})")
    return ax


def _threshold(tree: BaseTree, method: str, column: Matrix, y: ArrayLike, weights: Any) -> float:
    """Where a stump with the tree's settings cuts one column; NaN if it does not."""
    kept = {"criterion", "class_weight", "min_samples_leaf", "min_weight_fraction_leaf"}
    if method == tree.threshold:
        kept |= {"threshold_strength", "n_bootstraps"} if method != "best" else set()
    settings = {name: value for name, value in tree.get_params(deep=False).items() if name in kept}
    seed = 0 if tree.random_state is None else tree.random_state
    stump = type(tree)(max_depth=1, threshold=method, random_state=seed, **settings)
    nodes = stump.fit(column, y, weights).tree_
    return float(nodes.threshold[0]) if nodes.node_count > 1 else np.nan
