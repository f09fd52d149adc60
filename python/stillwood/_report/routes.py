"""How rows divide at a model's tests, beside how its training rows did.

A model keeps no rows, but each node knows how many reached it. Rows from the same source divide
alike, up to chance. If they differ by more, the tested column has moved. If they differ by less,
they are in part the very same rows.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from stillwood import _core
from stillwood._report.rows import Rows, column_names, some_of
from stillwood._typing import Floats, Integers

_MOST_TREES = 120
_MOST_NODES = 200_000
_MOST_ROWS = 5000
#: Leaves are found for all the trees at once.
_MOST_WALKS = 2_000_000
#: A side with fewer training rows has a share that is mostly luck.
_LEAST_SIDE = 5


@dataclass(frozen=True)
class Routes:
    """The arrays have an entry for each test of some of the trees."""

    #: The column that is tested, or -1 if the test speaks for none.
    column: Integers
    #: The share of the training rows that reach the test.
    reach: Floats
    #: The share of those that took the side that missing values take.
    share: Floats
    #: The same share of the given rows, less that.
    difference: Floats
    #: Its variance, if both are independent draws from one source.
    variance: Floats
    #: The most rows that a tree learned from.
    n_training: int


def some_trees(core: _core.Model, most: int) -> dict[int, _core.Model]:
    """By their numbers. Large trees are fewer."""
    affordable = 1 + _MOST_NODES * core.n_trees // (1 + core.n_nodes)
    return {t: core.tree_model(t) for t in some_of(core.n_trees, min(most, affordable)).tolist()}


def trace(model: Any, rows: Rows) -> Routes:
    core = model._model
    rows = rows.sample(int(np.clip(_MOST_WALKS // max(1, core.n_trees), 200, _MOST_ROWS)))
    leaves = core.apply(rows.x, model._threads())
    names = column_names(model)
    # The score of a training row's text came from other folds, and so is spread differently.
    own = [*range(len(names)), *(j if kind else -1 for _, kind, j, _ in core.extracted)]
    statistics = {f"statistic({name})": j for j, name in enumerate(names)}
    found, n_training = [np.empty((5, 0))], 1
    for t, tree in some_trees(core, _MOST_TREES).items():
        derived = tree.feature_names[len(own) :] if tree.n_features > len(own) else []
        # The last stands for an oblique test, whose feature is -1.
        columns = np.array([*own, *(statistics.get(name, -1) for name in derived), -1])
        found.append(_divisions(nodes := tree.nodes(), leaves[:, t], columns))
        n_training = max(n_training, int(nodes["n_node_samples"][0]))
    column, reach, share, difference, variance = np.concatenate(found, axis=1)
    return Routes(column.astype(np.int64), reach, share, difference, variance, n_training)


def _divisions(nodes: dict[str, Any], reached: Integers, columns: Integers) -> Floats:
    left, right, then = nodes["children_left"], nodes["children_right"], nodes["n_node_samples"]
    # In preorder, a node's leaves lie between it and the last leaf on its right.
    last = np.where(right < 0, np.arange(len(right)), right)
    while (last != (further := last[last])).any():
        last = further
    before = np.r_[0, np.cumsum(np.bincount(reached, minlength=len(left)))]
    now = before[last + 1] - before[:-1]
    tests = np.flatnonzero((left >= 0) & (now > 0))
    tests = tests[np.minimum(then[left[tests]], then[right[tests]]) >= _LEAST_SIDE]
    side = np.where(nodes["missing_go_to_left"], left, right)[tests]
    share = then[side] / then[tests]
    return np.array(
        [
            columns[nodes["feature"][tests]],
            then[tests] / then[0],
            share,
            now[side] / now[tests] - share,
            share * (1 - share) * (1 / now[tests] + 1 / then[tests]),
        ]
    )
