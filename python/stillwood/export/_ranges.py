"""Category sets rewritten as thresholds on the codes, for a library that has only those.

A set parts the codes into runs that go the same way. Its test becomes a chain of thresholds between
the runs, with a copy of the left or right subtree under each. The copies share that subtree's
weight, so the tree's expectation is unchanged whichever features are known, and with it every SHAP
value. Below a run only its own codes are possible, so later tests of the feature need fewer copies.
"""

from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from stillwood.export._trees import PlainTree

_ALL_CODES = (0.0, np.inf)


class _Run(NamedTuple):
    """The codes from ``low`` up to, but not including, ``high``; and where they go."""

    low: float
    high: float
    node: int
    #: This copy's share of the node's weight.
    share: float
    takes_missing: bool


class _Visit(NamedTuple):
    node: int
    share: float
    #: By feature, the codes that can come this far.
    possible: Mapping[int, tuple[float, float]]
    #: What is left of the node's chain, if that has begun.
    runs: tuple[_Run, ...] = ()


def without_categories(
    tree: PlainTree, n_codes: Mapping[int, int], most_nodes: int
) -> PlainTree | None:
    """An equal tree of numeric tests; None if it would pass ``most_nodes``.

    ``n_codes`` holds the number of categories of each feature that names them.
    """
    sources: list[int] = []
    children: list[list[int]] = []
    tests: list[tuple[float, bool, float]] = []  # Threshold, missing goes left, weight.
    known = {feature: (0.0, float(size)) for feature, size in n_codes.items()}
    stack = [(_Visit(0, 1.0, known), [0], 0)]
    while stack:
        visit, siblings, side = stack.pop()
        if len(sources) == most_nodes:
            return None
        siblings[side] = len(sources)
        sources.append(visit.node)
        children.append([-1, -1])
        test, below = (_link if visit.node in tree.categories else _copy)(tree, visit)
        tests.append(test)
        stack += [(child, children[-1], side) for side, child in enumerate(below)][::-1]
    left, right = np.array(children).T
    threshold, missing_left, weight = (np.array(column) for column in zip(*tests, strict=True))
    feature, value, rows = tree.feature[sources], tree.value[sources], tree.rows[sources]
    return PlainTree(left, right, feature, threshold, missing_left, {}, value, weight, rows)


def _copy(tree: PlainTree, visit: _Visit) -> tuple[tuple[float, bool, float], list[_Visit]]:
    node = visit.node
    below = [] if tree.left[node] < 0 else [int(tree.left[node]), int(tree.right[node])]
    test = (tree.threshold[node], tree.missing_left[node], visit.share * tree.weight[node])
    return test, [visit._replace(node=child) for child in below]


def _link(tree: PlainTree, visit: _Visit) -> tuple[tuple[float, bool, float], list[_Visit]]:
    """The next test of a chain, which parts its first run from the others."""
    first, *others = runs = visit.runs or _runs(tree, visit)
    feature = int(tree.feature[visit.node])

    def under(run: _Run) -> _Visit:
        return _Visit(run.node, run.share, {**visit.possible, feature: (run.low, run.high)})

    weight = sum(run.share * tree.weight[run.node] for run in runs)
    rest = under(others[0]) if len(others) == 1 else visit._replace(runs=tuple(others))
    return (first.high - 0.5, first.takes_missing, weight), [under(first), rest]


def _runs(tree: PlainTree, visit: _Visit) -> tuple[_Run, ...]:
    node = visit.node
    low, high = visit.possible.get(int(tree.feature[node]), _ALL_CODES)
    listed = {code for code in tree.categories[node] if low <= code < high}
    changes = {code for code in listed if code - 1 not in listed}
    changes |= {code + 1 for code in listed if code + 1 not in listed}
    spans = [(a, b, a in listed) for a, b in pairwise(sorted({low, high, *changes}))]
    # A side that no code takes is still taken by gaps, and when the feature is unknown.
    spans += [(high, high, side) for side in (True, False) if all(s[2] != side for s in spans)]

    sides = [is_listed for _, _, is_listed in spans]
    goes_to = {
        tree.missing_left[node]: tree.right[node],
        not tree.missing_left[node]: tree.left[node],
    }
    return tuple(
        _Run(a, b, int(goes_to[side]), visit.share / sides.count(side), i == sides.index(False))
        for i, (a, b, side) in enumerate(spans)
    )
