"""A model as the arrays that its prediction reads, from which every export is made.

The core states both: the trees in model/flat_trees.hpp, and the output rule in
predict/output_form.hpp.
"""

import math
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from stillwood import _core
from stillwood._typing import Floats, Integers
from stillwood.export._source import Source

#: Within these, float32 has all its digits, and room for a sum over a million trees.
_TAME = (1e-30, 1e30)


class Kind(IntEnum):
    """Of a derived feature, numbered as in docs/file-format.md."""

    RATIO = 0
    PRODUCT = 1
    SUM = 2
    BY_CATEGORY = 3
    BY_PAIR = 4


class Derived(NamedTuple):
    """See include/stillwood/model/derived.hpp."""

    kind: int
    first: int
    second: int
    factor: float
    values: Floats
    first_levels: Floats
    second_levels: Floats
    cells: Floats


class LinearTerm(NamedTuple):
    """A weight on a feature that is standardised, bounded, and rounded to float32."""

    feature: int
    score: int
    bound: float
    weight: float


@dataclass(frozen=True)
class Member:
    """Trees whose tests are numbered in preorder, and leaves from left to right, through all."""

    #: By tree, its number of tests. It has one leaf more.
    sizes: Integers
    #: By tree. The largest is from 1 up to 2.
    tree_weights: Floats

    #: By test, its left and right child: a test's number, or the complement (~) of a leaf's.
    children: Integers
    #: By test, the number of tests below its left side.
    left_sizes: Integers
    #: By test; -1 if it is oblique. Derived features are numbered after the model's.
    feature: Integers
    threshold: Floats
    missing_left: NDArray[np.uint8]
    #: By categorical test, the ascending codes that go to the side that gaps do not take.
    sets: dict[int, list[int]]
    #: By oblique test, its features and their weights.
    terms: dict[int, list[tuple[int, float]]]
    #: By test, the standard deviation of the noise on its value; 0 if it is crisp.
    deviation: Floats
    #: By test of a soft member, the (low, high] in which the path has already put its value.
    intervals: Floats

    #: By leaf, its one class; or else ``n_classes`` plus its row of ``values``.
    leaves: Integers
    values: Floats
    #: By leaf, the weight and the number of its training rows.
    leaf_weights: Floats
    leaf_rows: Integers
    #: 0 for regression trees, which summed trees are.
    n_classes: int

    #: The number of its sums.
    width: int
    #: So many trees add to each sum once: one with vector leaves, or one for each in turn.
    trees_per_round: int
    #: The first of the model's scores that its sums belong to.
    first: int
    is_sum: bool
    weight: float
    #: By feature number, those that a test reads.
    derived: dict[int, Derived]
    #: The noise levels: none, one, or one for each feature.
    levels: Floats
    #: The least probability that is followed down a branch; 0 in a crisp member.
    cutoff: float

    @property
    def is_soft(self) -> bool:
        return self.cutoff > 0

    @property
    def roots(self) -> Integers:
        """By tree, as in ``children``. Each tree before it has one more leaf than tests."""
        starts = np.cumsum(self.sizes) - self.sizes
        return np.where(self.sizes > 0, starts, ~(starts + np.arange(len(starts))))

    @property
    def tree_of_leaf(self) -> Integers:
        return np.repeat(np.arange(len(self.sizes)), self.sizes + 1)

    @property
    def supports(self) -> Floats:
        """By row of ``values``, the weight of its leaf's training rows."""
        return self.leaf_weights[self.leaves >= self.n_classes]

    @property
    def is_numeric(self) -> NDArray[np.bool_]:
        """By test, whether it compares one feature with its threshold."""
        numeric = self.feature >= 0
        numeric[list(self.sets)] = False
        return numeric


@dataclass(frozen=True)
class Parts:
    source: Source
    members: list[Member]
    linear: list[LinearTerm]
    offsets: Floats
    link: Literal["identity", "exp", "softmax"]
    #: Added to a mean before its logarithm is taken, which is then raised to ``least_log``.
    floors: Floats
    least_log: float
    #: The range that the prediction is clipped to, if there is one.
    clip: tuple[float, float] | None
    #: Of a model of series, the median length of its training series, if that is known.
    usual_length: int | None

    @property
    def core(self) -> _core.Model:
        return self.source.core

    @cached_property
    def is_tame(self) -> bool:
        """Whether float32 can hold and add up the leaves, and lose only their last digits."""
        for member in self.members:
            if np.abs(member.values).max(initial=0) > _TAME[1]:
                return False
            # A logarithm makes much of the difference between a tiny probability and none.
            if self.link != "identity" and not member.is_sum:
                shares = np.concatenate([member.values.ravel(), self.floors])
                if shares[shares > 0].min(initial=1) * member.tree_weights.min() < _TAME[0]:
                    return False
        return True

    @property
    def computes_routes(self) -> bool:
        """Whether arithmetic decides a row's way, so that float32 could send it another."""
        return (
            self.source.noise is not None
            or self.source.is_series
            or bool(self.linear)
            or any(member.is_soft or member.terms or member.derived for member in self.members)
        )

    def centred(self) -> "Parts":
        """The same prediction, with what all leaves of a mean share moved to the offsets."""
        if self.link != "identity" or self.core.task == "classification":
            return self
        members, offsets = [], self.offsets
        for member in self.members:
            common = 0.0 if member.is_sum else _common_part(member.values)
            members.append(replace(member, values=member.values - common))
            offsets = offsets + member.weight * common
        return replace(self, members=members, offsets=offsets)

    def clip_as(self, dtype: DTypeLike) -> Floats:
        """The ends of that range, within what a type can hold."""
        largest = float(np.finfo(dtype).max)
        return np.clip(self.clip or (-largest, largest), -largest, largest)

    def working_type(self, dtype: np.dtype[Any]) -> np.dtype[Any]:
        """The type to compute in, for inputs and outputs of ``dtype``."""
        if self.core.task == "regression" and dtype == np.float32:
            self._check_range(np.finfo(dtype))
        return dtype if self.is_tame and not self.computes_routes else np.dtype(np.float64)

    def _check_range(self, limits: "np.finfo[Any]") -> None:
        peaks = [(one, float(np.abs(one.values).max())) for one in self.members]
        with np.errstate(over="ignore", divide="ignore"):
            if self.link == "exp":
                logs = [one.weight * np.log(peak) for one, peak in peaks if not one.is_sum]
                size = float(np.exp(self.offsets.max() + sum(logs)))
            else:
                size = max(float(np.abs(self.offsets).max()), *(m.weight * p for m, p in peaks))
        if size > float(limits.max) or 0 < size < float(limits.tiny):
            raise ValueError(
                f"the model's outputs, of about {size:.1g}, are beyond the range of float32; "
                "use dtype=np.float64"
            )


def parts_of(source: Source) -> Parts:
    found = source.core.parts()
    pairs = zip(found.pop("members"), found.pop("factors"), strict=True)
    members = [_member(source.core, *pair) for pair in pairs]
    if not members:
        raise ValueError(
            "a model without trees cannot be exported; save it, and run it from C or C++"
        )
    return Parts(source, members, [LinearTerm(*one) for one in found.pop("linear")], **found)


def normal_knots() -> Floats:
    """The library's normal distribution function and density, at -8.5, -8.4375 and so on to 0."""
    return np.asarray(_core.Model.normal_knots())


def _common_part(values: Floats) -> Floats:
    """By output, what can be taken out of all leaves exactly, as they are within a factor of 2.

    Left in, it would round a long sum of floats the same way at every step.
    """
    low, high = values.min(axis=0), values.max(axis=0)
    return np.where(high <= 2 * low, low, np.where(low >= 2 * high, high, 0))


def _member(core: _core.Model, found: dict[str, Any], factor: float) -> Member:
    weights, features = found["tree_weights"], found["feature"]
    tested = np.unique(features[features >= core.n_features]).tolist()
    shaped = {
        "children": found["children"].reshape(-1, 2),
        "values": found["values"].reshape(-1, found["width"] // found["trees_per_round"]),
        "intervals": found["intervals"].reshape(-1, 2),
        "tree_weights": np.ldexp(weights, 1 - math.frexp(weights.max())[1]),
        "derived": {f: Derived(*found["derived"][f - core.n_features]) for f in tested},
    }
    return Member(**found | shaped, weight=factor)
