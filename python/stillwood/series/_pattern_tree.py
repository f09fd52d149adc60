"""One readable tree whose tests look for patterns, and one pattern for each class."""

from typing import Any, NamedTuple

from numpy.typing import ArrayLike

from stillwood import _core
from stillwood._parameter_docs import with_parameter_docs
from stillwood._tree_structure import Tree
from stillwood._typing import ClassWeight, Floats, Labels, Seed
from stillwood.series._collections import SeriesLike
from stillwood.series._estimator import SeriesClassifier
from stillwood.series._patterns import Pattern


class PathStep(NamedTuple):
    """One test on a series' way down a pattern tree.

    If the pattern is longer than the series, or its channel has no values, the distance is
    infinite and there are no starts.
    """

    node: int
    feature: int
    channel: int
    pattern: Pattern
    distance: float
    starts: tuple[int, ...]
    threshold: float
    found: bool


class MatchPath(NamedTuple):
    """The tests that a series meets, its leaf, and the series as the tree saw it."""

    steps: list[PathStep]
    leaf: int
    series: Floats


@with_parameter_docs
class PatternTreeClassifier(SeriesClassifier):
    """A tree whose tests ask whether a pattern occurs anywhere in a channel.

    Each node cuts one random series of each class into constant segments, and searches for the
    subset of them whose distance best parts the classes.

    {parameters}

    Attributes
    ----------
    tree_ : Tree
        The nodes. A series goes left if its distance to ``patterns_[feature]``, in the channel
        ``pattern_channels_[feature]``, is at most the threshold.
    patterns_ : list of Pattern
    pattern_channels_ : list of int
    n_nodes_ : int
    pruning_ : float or None
        The beta that the tree was pruned at.
    min_length_ : int
        The shortest series that can be predicted.

    Examples
    --------
    >>> from stillwood.datasets import make_two_patterns
    >>> from stillwood.series import PatternTreeClassifier
    >>> tree = PatternTreeClassifier(random_state=0).fit(*make_two_patterns(300, random_state=0))
    >>> tree.score(*make_two_patterns(300, random_state=1)) > 0.9
    True
    """

    _learner = "pattern_tree"

    tree_: Tree
    patterns_: list[Pattern]
    pattern_channels_: list[int]

    def __init__(
        self,
        n_segments: int | str = "auto",
        *,
        max_segments: int = 16,
        criterion: str = "normalized_entropy",
        max_depth: int | None = None,
        min_samples_split: int | float = 2,
        min_samples_leaf: int | float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_leaf_nodes: int | None = None,
        growth_order: str = "gain",
        min_impurity_decrease: float = 0.0,
        significance: float | None = None,
        pruning: float | str | None = None,
        ccp_alpha: float = 0.0,
        threshold: str = "best",
        threshold_strength: float | None = None,
        n_bootstraps: int = 50,
        resample: int | None = None,
        resample_method: str = "interpolate",
        class_weight: ClassWeight = None,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self._store(locals())

    def _fitted_state(self, model: _core.Model, classes: Labels | None) -> dict[str, Any]:
        tests = _core.series.patterns(model) if model.n_nodes > 1 else []
        beta = model.tuned.get("pruning", model.options.get("pruning", "none"))
        return super()._fitted_state(model, classes) | {
            "tree_": Tree(model),
            "patterns_": [Pattern._of_segments(parts) for _, parts in tests],
            "pattern_channels_": [channel for channel, _ in tests],
            "pruning_": None if beta == "none" else float(beta),
        }

    def match_path(self, series: ArrayLike) -> MatchPath:
        """Explain one prediction: where each pattern on the series' path lies, and how near."""
        model, x = self._fitted(), self._read_one(series)
        found, leaf = _core.series.match_path(model, x)
        steps = [
            PathStep(node, f, self.pattern_channels_[f], self.patterns_[f], d, tuple(at), cut, near)
            for node, f, d, at, cut, near in found
        ]
        return MatchPath(steps, leaf, self._as_seen(x))


class ClassDescription(NamedTuple):
    """A series has the pattern if its distance in the channel is at most the threshold.

    ``recall`` is the share of the class that has it, and ``precision`` the class's share of all
    that have it, both among the given series. ``source`` indexes the series that it was cut from,
    and ``example`` is that series as the search saw it.
    """

    pattern: Pattern
    channel: int
    threshold: float
    recall: float
    precision: float
    source: int
    example: Floats


def describe_classes(
    X: SeriesLike, y: ArrayLike, sample_weight: ArrayLike | None = None, **parameters: Any
) -> dict[Any, ClassDescription]:
    """Find for each class the pattern that best tells it from all others.

    Parameters
    ----------
    X, y, sample_weight
        As in `PatternTreeClassifier.fit`.
    **parameters
        Those of `PatternTreeClassifier` that choose a test, such as ``n_segments``, ``criterion``,
        ``resample`` and ``random_state``.

    Returns
    -------
    descriptions : dict of label to ClassDescription
        A class that no pattern sets apart is left out.

    Examples
    --------
    >>> from stillwood.series import describe_classes
    >>> X = [[0, 0, 9, 9, 0, 0], [9, 9, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0]]
    >>> print(describe_classes(X, ["peak", "peak", "flat"], random_state=0)["peak"].pattern)
    9 for 2 samples
    """
    if unknown := parameters.keys() - PatternTreeClassifier._get_param_names():
        raise TypeError(f"describe_classes() got an unexpected keyword argument {min(unknown)!r}")
    tree = PatternTreeClassifier(**parameters)
    training = tree._training(X, y, sample_weight)
    assert training.classes is not None
    labels = training.classes.tolist()
    found = _core.series.describe_classes(tree._core_options(training.classes), training.dataset())
    points, method = tree.resample, tree.resample_method
    descriptions = {}
    for label, parts, channel, threshold, recall, precision, source in found:
        x = training.x[source]
        example = _core.series.resample([x], len(x), points, method)[0]
        descriptions[labels[label]] = ClassDescription(
            Pattern._of_segments(parts), channel, threshold, recall, precision, source, example
        )
    return descriptions
