"""What a study of split stability finds."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from stillwood._times import span_text
from stillwood._typing import Floats, Integers
from stillwood.studies._report import Report, Sheet, data_frame, number
from stillwood.studies._sampling import Sampling
from stillwood.studies._structures import LEAST_TREES, Structure

_PRINTED_TESTS, _PRINTED_DEPTHS = 15, 10


@dataclass(frozen=True, eq=False)
class NodeStability:
    """An array over the nodes of the reference's ``tree_``. A figure that has no meaning is NaN.

    Attributes
    ----------
    survival
        The share of the trees that test the reference's features from the root down to this node.
    feature_share, entropy
        Among the trees that have a test in this place: the share that choose the reference's
        feature, and the entropy of their choice, from 0 (all alike) to 1 (any feature).
    n_thresholds
        The trees that, held to the reference's features, find a threshold here.
    threshold_mean, threshold_std, threshold_bias, threshold_rmse
        Of those thresholds. The bias is the mean less the reference's threshold, and
        ``rmse**2 == bias**2 + std**2`` (Geurts, 2002, eq. 6.5). On a time they are in seconds.
    relative_std, relative_bias
        The same in standard deviations of the feature.
    """

    survival: Floats
    feature_share: Floats
    entropy: Floats
    n_thresholds: Integers
    threshold_mean: Floats
    threshold_std: Floats
    threshold_bias: Floats
    threshold_rmse: Floats
    relative_std: Floats
    relative_bias: Floats


@dataclass(frozen=True, eq=False)
class DepthStability:
    """An array over the depths, from the root's, of means over the tests at each.

    Attributes
    ----------
    relative_std, relative_bias
        Over the reference's tests. The bias is taken without its sign.
    entropy
        Over all places, whether or not the reference has a test there.
    frequency
        Over the tests of the most frequent structure.
    """

    relative_std: Floats
    relative_bias: Floats
    entropy: Floats
    frequency: Floats


@dataclass(frozen=True, eq=False, repr=False)
class SplitStability(Report):
    """The result of `split_stability`. Print it, or see `stillwood.plot.stability_tree`.

    Attributes
    ----------
    reference : fitted tree
    nodes : NodeStability
    depths : DepthStability
    structure : Structure
        The most frequent structure.
    """

    reference: Any
    sampling: Sampling
    nodes: NodeStability
    depths: DepthStability
    structure: Structure

    def _conditions(self) -> list[str]:
        return [left for left, _ in self.reference._fitted().conditions(4)]

    def _in_units(self, node: int, value: float, spec: str) -> str:
        """A difference between thresholds of one test, which on a time is a duration."""
        is_time = self.reference.tree_.feature[node] in self.reference._coder.times
        return (
            span_text(value, spec[:-2] + "3g")
            if is_time and np.isfinite(value)
            else number(value, spec)
        )

    def to_frame(self, by: str = "node") -> Any:
        """Each test's figures, or with ``by="depth"`` each depth's, as a pandas data frame."""
        if by == "depth":
            return data_frame(asdict(self.depths), range(len(self.depths.entropy)), by)
        if by != "node":
            raise ValueError(f"by must be 'node' or 'depth'; got {by!r}")
        tree = self.reference.tree_
        columns = {"test": self._conditions(), "depth": tree.depth} | asdict(self.nodes)
        return data_frame(columns, range(tree.node_count), by)[tree.feature >= 0]

    def _sheets(self) -> list[Sheet]:
        return [self._node_sheet(), self._depth_sheet()]

    def _node_sheet(self) -> Sheet:
        tree, nodes, conditions = self.reference.tree_, self.nodes, self._conditions()
        tests = np.flatnonzero(tree.feature >= 0)
        largest = tests[np.argsort(-tree.n_node_samples[tests], kind="stable")[:_PRINTED_TESTS]]
        rows = [
            [
                "| " * tree.depth[node] + _shortened(conditions[node]),
                number(nodes.survival[node], ".0%"),
                number(nodes.entropy[node], ".2f"),
                self._in_units(node, nodes.threshold_std[node], ".3g"),
                self._in_units(node, nodes.threshold_bias[node], "+.3g"),
                number(nodes.relative_std[node], ".2f"),
            ]
            for node in sorted(largest)
        ]
        which = f"{len(rows)} largest of {len(tests):,} " if len(rows) < len(tests) else ""
        header = ["test", "survival", "entropy", "threshold sd", "bias", "sd / feature sd"]
        note = "Survival is the share of trees with the same features from the root to the test."
        return Sheet(f"Stability of the {which}tests", header, rows, [note])

    def _depth_sheet(self) -> Sheet:
        columns = asdict(self.depths).values()
        rows = [
            [str(depth), *(number(column[depth], ".2f") for column in columns)]
            for depth in range(min(len(self.depths.entropy), _PRINTED_DEPTHS))
        ]
        header = ["depth", "sd / feature sd", "|bias| / feature sd", "entropy", "structure"]
        notes = [
            f"{self.sampling.describe()}.",
            f"Means over the tests that at least {min(LEAST_TREES, self.sampling.n_repeats)} trees "
            "have. Structure is the share of trees that follow the most frequent one.",
        ]
        return Sheet("By depth", header, rows, notes)


def _shortened(condition: str) -> str:
    """A long rule loses the end of its feature's name, or the middle of its set of categories."""
    feature, operator, rest = condition.rpartition(" <= ")
    if operator:
        return (feature if len(feature) <= 32 else f"{feature[:29]}...") + operator + rest
    return condition if len(condition) <= 44 else f"{condition[:26]}...{condition[-15:]}"
