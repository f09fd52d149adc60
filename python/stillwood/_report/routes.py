"""How rows divide at a model's tests, beside how its training rows did.

A model keeps no rows, but each node knows how many reached it. Rows from the same source divide
alike, up to chance. If they differ by more, the tested column has moved. If they differ by less,
they are in part the very same rows.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from stillwood._report.rows import Rows, column_names, some_of
from stillwood._typing import Floats, Integers

_MOST_TREES = 120
_MOST_NODES = 200_000
#: Leaves are found for all trees at once, so this bounds both time and memory.
_MOST_WALKS = 3_000_000
_MOST_ROWS = 5000
#: A side with fewer training rows has a share that is mostly luck.
_LEAST_SIDE = 5


@dataclass(frozen=True)
class Routes:
    """The arrays have an entry for each test of some of the trees."""

    #: The column that is tested, or -1 for several.
    column: Integers
    #: The share of the training rows that reach the test.
    reach: Floats
    #: The share of the given rows that go left, less that of the training rows.
    difference: Floats
    #: Its variance, if both are independent draws from one source.
    variance: Floats
    #: Whether trees of many small leaves give back the very target of nearly every row.
    recalls: bool
    #: The most rows that a tree learned from.
    n_training: int

    @property
    def scatter(self) -> float:
        """The squared differences over those of chance: 1 for new rows, and 0 for the same."""
        return float(np.mean(self.difference**2 / self.variance)) if len(self.column) else 1.0

    @property
    def overlap(self) -> bool:
        """Whether some of the rows seem to be training rows."""
        margin = 0.15 + 3 * (2 / max(1, len(self.column))) ** 0.5
        return self.recalls or self.scatter < 1 - margin


def trace(model: Any, rows: Rows) -> Routes:
    core = model._model
    n_trees = max(1, core.n_trees)
    rows = rows.sample(min(_MOST_ROWS, max(200, _MOST_WALKS // n_trees)))
    trees = some_of(core.n_trees, min(_MOST_TREES, 1 + _MOST_NODES * n_trees // (1 + core.n_nodes)))
    step = max(1, 2**20 // n_trees)
    parts = (rows.x[start : start + step] for start in range(0, len(rows), step))
    leaves = np.concatenate([core.apply(part, model._threads())[:, trees] for part in parts])
    columns = _Columns(model)
    found = [np.empty((4, 0))]
    exact, leaf_share, n_training = np.zeros(len(rows)), 0.0, 1
    for tree, reached in zip(trees.tolist(), leaves.T, strict=True):
        one = core.tree_model(tree)
        nodes = one.nodes()
        found.append(_divisions(nodes, reached, columns.of(one)))
        n_training = max(n_training, int(nodes["n_node_samples"][0]))
        if core.is_average and rows.y is not None and rows.y.shape[1] == 1:
            values, y = nodes["value"][reached], rows.y[:, 0]
            exact += values[np.arange(len(y)), y] == 1 if core.classes else values[:, 0] == y
            leaf_share += one.n_nodes / 2 / n_training / len(trees)
    column, reach, difference, variance = np.concatenate(found, axis=1)
    recalls = bool(np.mean(3 * exact >= len(trees)) > 0.995 and leaf_share * len(rows) > 15)
    return Routes(column.astype(np.int64), reach, difference, variance, recalls, n_training)


class _Columns:
    """The column that each feature of a tree comes from."""

    def __init__(self, model: Any) -> None:
        names, extracted = column_names(model), model._model.extracted
        self._own = np.array([*range(len(names)), *(column for _, _, column, _ in extracted)])
        self._means = {f"statistic({name})": j for j, name in enumerate(names)}

    def of(self, tree: Any) -> Integers:
        derived = tree.feature_names[len(self._own) :] if tree.n_features > len(self._own) else []
        # The last stands for an oblique test, whose feature is -1.
        return np.r_[self._own, [*(self._means.get(name, -1) for name in derived), -1]]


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
    share = then[left[tests]] / then[tests]
    return np.array(
        [
            columns[nodes["feature"][tests]],
            then[tests] / then[0],
            now[left[tests]] / now[tests] - share,
            share * (1 - share) * (1 / now[tests] + 1 / then[tests]),
        ]
    )
