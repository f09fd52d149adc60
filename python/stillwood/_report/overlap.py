"""Signs that a table, which is not the training table, has rows of it."""

from typing import Any

import numpy as np
from scipy.special import betainc, chdtri

from stillwood import _core
from stillwood._report.routes import Routes, some_trees
from stillwood._report.rows import Rows


def overlaps(model: Any, rows: Rows, routes: Routes) -> bool:
    core = model._model
    return _divide_too_alike(routes) or _fill_every_leaf(core, rows) or _are_recalled(core, rows)


def _divide_too_alike(routes: Routes) -> bool:
    """The squared differences are on average their variance for new rows, and 0 for the same."""
    if not (n_tests := len(routes.column)):
        return False
    # Trees ask much the same questions, so no number of tests takes the margin to nothing.
    least = 0.8 * chdtri(n_tests, 0.999) / n_tests
    return bool(np.mean(routes.difference**2 / routes.variance) < least)


def _fill_every_leaf(core: _core.Model, rows: Rows) -> bool:
    """Where all the training rows are present, no leaf gets fewer rows than it had."""
    expected = 0.0
    trees = [tree for tree in some_trees(core, 24).values() if tree.n_features == core.n_features]
    for tree in sorted(trees, key=lambda tree: -tree.n_nodes):
        nodes = tree.nodes()
        leaves, ratio = nodes["children_left"] < 0, len(rows) / max(1, nodes["n_node_samples"][0])
        then = np.maximum(nodes["n_node_samples"][leaves], 1)
        if (np.bincount(tree.apply(rows.x).ravel(), minlength=len(leaves))[leaves] < then).any():
            return False
        # The number of leaves that new rows would leave short: their counts are negative binomial.
        expected += betainc(then, then, 1 / (1 + ratio)).sum() if len(then) > 3 else 0
        if expected > 12:
            return True
    return False


def _are_recalled(core: _core.Model, rows: Rows) -> bool:
    """Whether trees of many small leaves give back the very target of nearly every row."""
    if not core.is_average or rows.y is None:
        return False
    rows, trees = rows.sample(2000), some_trees(core, 30).values()
    exact, leaves_per_row = np.zeros(len(rows)), 0.0
    for tree in trees:
        nodes = tree.nodes()
        values, y = nodes["value"][tree.apply(rows.x).ravel()], rows.y[:, 0]
        is_class = core.classes or core.output_classes
        exact += (
            values[np.arange(len(y)), y] == 1 if is_class else np.isclose(values[:, 0], y, 1e-9, 0)
        )
        leaves_per_row += tree.n_nodes / 2 / max(1, nodes["n_node_samples"][0]) / len(trees)
    # A bootstrap sample has two rows in three.
    share = 1 / 3 if core.options.get("bootstrap") == "true" else 0.9
    # The more leaves it took to tell the training rows apart, the more new rows are missed.
    hard_rows = leaves_per_row * len(rows) if leaves_per_row > 0.03 else 0
    return bool(hard_rows > 15 and np.count_nonzero(exact < share * len(trees)) < hard_rows / 20)
