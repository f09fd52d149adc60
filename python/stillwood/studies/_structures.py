"""What many trees have in common, place by place (Geurts, 2002, section 5.6).

A place is a path of lefts and rights from the root.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from stillwood._tree_structure import Tree
from stillwood._typing import Floats, Integers

#: A place counts towards its depth's figures only if this many trees have a test there.
LEAST_TREES = 5


class Shape(NamedTuple):
    """The features of a tree's nodes, negative at a leaf, and their children."""

    feature: Integers
    children: tuple[Integers, Integers]

    @classmethod
    def of(cls, tree: Tree) -> "Shape":
        return cls(tree.feature, (tree.children_left, tree.children_right))


@dataclass(frozen=True, eq=False)
class Structure:
    """The tree of features that most trees share. It has only tests, in preorder.

    Attributes
    ----------
    feature : ndarray of int
    frequency : ndarray of float
        The share of all trees that test the same features from the root down to this node.
    children_left, children_right : ndarray of int
        -1 where fewer than two trees agree on a further test.
    depth : ndarray of int
    """

    feature: Integers
    frequency: Floats
    children_left: Integers
    children_right: Integers
    depth: Integers


def most_frequent_structure(shapes: Sequence[Shape]) -> Structure:
    """At each place, the commonest feature among the trees that agree with the structure so far."""
    rows: list[list[int]] = []  # Left, right, feature, trees, depth.
    stack = [([(shape, 0) for shape in shapes], -1, 0)]
    while stack:
        nodes, parent, side = stack.pop()
        counts = Counter(int(s.feature[node]) for s, node in nodes if s.feature[node] >= 0)
        feature = min(counts, key=lambda f: (-counts[f], f), default=-1)
        if counts[feature] < 2:
            continue
        if parent >= 0:
            rows[parent][side] = len(rows)
        rows.append([-1, -1, feature, counts[feature], rows[parent][4] + 1 if rows else 0])
        agreeing = [(shape, node) for shape, node in nodes if shape.feature[node] == feature]
        for side in (1, 0):
            stack.append(([(s, s.children[side][n]) for s, n in agreeing], len(rows) - 1, side))
    left, right, features, n_trees, depth = np.array(rows, dtype=np.int64).reshape(-1, 5).T
    return Structure(features, n_trees / len(shapes), left, right, depth)


class Place(NamedTuple):
    depth: int
    #: The reference's test at this place, or -1.
    test: int
    #: How many trees test each feature here.
    counts: Counter[int]
    #: How many test the reference's features here and all the way from the root.
    n_agreeing: int

    def entropy(self, n_features: int) -> float:
        """Eq. 5.17: 0 if all trees choose alike, and 1 if all features are chosen equally often."""
        total = self.counts.total()
        nats = sum(n / total * math.log(total / n) for n in self.counts.values())
        return nats / math.log(max(n_features, 2)) if total else math.nan


def places(reference: Shape, shapes: Sequence[Shape]) -> Iterator[Place]:
    """The places at which the reference, or enough of the trees, have a test."""
    stack = [(0, 0, [(shape, 0, True) for shape in shapes])]
    while stack:
        depth, at, nodes = stack.pop()
        feature = reference.feature[at] if at >= 0 else -1
        tests = [
            (shape, node, agrees and shape.feature[node] == feature)
            for shape, node, agrees in nodes
            if shape.feature[node] >= 0
        ]
        if feature < 0 and len(tests) < min(LEAST_TREES, len(shapes)):
            continue
        counts = Counter(int(shape.feature[node]) for shape, node, _ in tests)
        yield Place(depth, at if feature >= 0 else -1, counts, sum(test[2] for test in tests))
        for side in (0, 1):
            below = [(shape, shape.children[side][node], agrees) for shape, node, agrees in tests]
            stack.append((depth + 1, reference.children[side][at] if feature >= 0 else -1, below))


def thresholds_along(guide: Tree, tree: Tree) -> Floats:
    """The threshold that a guided tree has at each node of its guide; NaN where it has none."""
    thresholds = np.full(guide.node_count, np.nan)
    steps = nodes = np.zeros(1, dtype=np.int64)
    while len(nodes):
        is_test = tree.feature[nodes] >= 0
        steps, nodes = steps[is_test], nodes[is_test]
        thresholds[steps] = tree.threshold[nodes]
        steps = np.concatenate([guide.children_left[steps], guide.children_right[steps]])
        nodes = np.concatenate([tree.children_left[nodes], tree.children_right[nodes]])
    # The largest double marks a test that only parts present values from missing ones.
    thresholds[thresholds == np.finfo(np.float64).max] = np.nan
    return thresholds
