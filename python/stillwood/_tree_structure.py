"""A fitted tree as arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from stillwood import _core
from stillwood._tables import TableCoder
from stillwood._typing import Floats, Integers, TableLike


class Tree:
    """The nodes of a fitted tree, in preorder, under scikit-learn's names. All are read-only.

    Attributes
    ----------
    children_left, children_right : ndarray of int
        -1 at a leaf.
    feature : ndarray of int
        -2 at a leaf, and -1 at an oblique test.
    threshold : ndarray of float
        A value goes left if it is at most this. -2 at a leaf, and NaN at a categorical test. It is
        the largest double where a test only parts present values from missing ones. On a time
        it is in seconds, and on an ordered category it is a place in ``categories_[feature]``.
    missing_go_to_left : ndarray of bool
    categories : dict of int to list of int
        For each categorical test, the codes that go to the side that missing values do not take.
        A code indexes the estimator's ``categories_[feature]``.
    combinations : dict of int to dict of int to float
        For each oblique test, the weight of each standardised feature.
    value : ndarray of shape (node_count, n_outputs, max_n_classes)
        Class probabilities, or in regression the one value of each output.
    impurity, n_node_samples, weighted_n_node_samples, depth : ndarray
    node_count, n_leaves, max_depth, n_features, n_outputs : int
    """

    children_left: Integers
    children_right: Integers
    feature: Integers
    threshold: Floats
    missing_go_to_left: NDArray[np.bool_]
    categories: dict[int, list[int]]
    combinations: dict[int, dict[int, float]]
    value: Floats
    impurity: Floats
    n_node_samples: Integers
    weighted_n_node_samples: Floats
    depth: Integers

    def __init__(self, model: _core.Model) -> None:
        self._model = model
        self.node_count = model.n_nodes
        self.n_leaves = (model.n_nodes + 1) // 2
        self.n_features = model.n_features
        sizes = [1] * model.width if model.task == "regression" else [model.width]
        self.n_classes = np.array(list(map(len, model.output_classes)) or sizes)
        self.n_outputs = len(self.n_classes)
        self.max_n_classes = int(self.n_classes.max())

    def __getattr__(self, name: str) -> Any:
        """Derive the arrays when the first of them is asked for."""
        if name not in Tree.__annotations__:
            raise AttributeError(f"Tree has no attribute {name!r}")
        arrays = self._model.nodes()
        value = np.zeros((self.node_count, self.n_outputs, self.max_n_classes))
        value[:, np.arange(self.max_n_classes) < self.n_classes[:, None]] = arrays["value"]
        arrays["value"] = value
        for array in arrays.values():
            if isinstance(array, np.ndarray):
                array.flags.writeable = False
        self.__dict__.update(arrays)
        return arrays[name]

    def __reduce__(self) -> tuple[Any, ...]:
        return Tree, (self._model,)

    @property
    def max_depth(self) -> int:
        return int(self.depth.max())

    @property
    def capacity(self) -> int:
        return self.node_count

    def apply(self, X: TableLike) -> Integers:
        """The leaf that each row reaches."""
        return self._model.apply(TableCoder.of(self._model).code(X, "the tree")).ravel()

    def decision_path(self, X: TableLike) -> Any:
        return self.paths_to(self.apply(X))

    def compute_feature_importances(self, normalize: bool = True) -> Floats:
        """Each feature's fall in the mean impurity; if ``normalize``, as a share of them all."""
        shares = self._model.feature_importances()
        if normalize:
            return shares
        leaves, weights = self.children_left < 0, self.weighted_n_node_samples
        fall: float = self.impurity[0] - self.impurity[leaves] @ weights[leaves] / weights[0]
        return shares * fall

    def paths_to(self, leaves: Integers) -> Any:
        """A sparse matrix that marks, in each row, the nodes from the root to one leaf."""
        parents = np.zeros(self.node_count, dtype=np.int64)
        tests = np.flatnonzero(self.children_left >= 0)
        parents[self.children_left[tests]] = parents[self.children_right[tests]] = tests
        starts = np.concatenate([[0], np.cumsum(self.depth[leaves] + 1)])
        indices = np.zeros(starts[-1], dtype=np.int64)
        nodes, places = leaves, starts[1:] - 1
        while len(nodes):
            indices[places] = nodes
            below_root = nodes != 0
            nodes, places = parents[nodes[below_root]], places[below_root] - 1
        shape = (len(leaves), self.node_count)
        return sparse.csr_matrix((np.ones(len(indices), dtype=np.int64), indices, starts), shape)
