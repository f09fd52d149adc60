"""The recommended model for series: extra-trees over random temporal tests."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin

from stillwood import _core
from stillwood._parameter_docs import with_parameter_docs
from stillwood._typing import ClassWeight, Floats, Seed
from stillwood.series._collections import SeriesLike, read_count
from stillwood.series._estimator import SeriesClassifier, SeriesEstimator


class Motif(NamedTuple):
    """A short pattern of a forest, and its share of the fall in impurity.

    Each of its ``levels`` is compared with the mean of the next ``width`` values of a ``view`` of
    the channel. ``invariance`` is "none", "level" or "level and scale": what the comparison
    disregards. ``number`` names it in `export_text` and `match_pattern`.
    """

    number: int
    importance: float
    channel: int
    view: str
    invariance: str
    levels: Floats
    width: int
    description: str


class MotifMatch(NamedTuple):
    """Where a forest's pattern lies in ``view``, the values of the series that it is sought in.

    ``levels`` are the pattern's at the level and scale of that place. ``distance`` is Euclidean.
    It covers ``span`` values from ``start`` on. In a channel with no values, the distance is
    infinite.
    """

    distance: float
    start: int
    span: int
    levels: Floats
    view: Floats


class BasePatternForest(SeriesEstimator):
    _learner = "pattern_forest"

    def _fitted_state(self, model: _core.Model, classes: Any) -> dict[str, Any]:
        return super()._fitted_state(model, classes) | {"n_features_used_": model.n_features}

    def top_patterns(self, n_patterns: int | None = 6) -> list[Motif]:
        """The most important patterns, or with None all that the trees use, best first."""
        count = None if n_patterns is None else read_count(n_patterns, "n_patterns")
        motifs = [Motif(*fields) for fields in _core.series.motifs(self._fitted())]
        return sorted(motifs, key=lambda motif: -motif.importance)[:count]

    def match_pattern(self, number: int, series: ArrayLike) -> MotifMatch:
        """Find one of the forest's patterns in one series."""
        number = read_count(number, "number", 0)
        return MotifMatch(*_core.series.match_motif(self._fitted(), number, self._read_one(series)))

    def time_importances(self, n_bins: int = 32) -> Floats:
        """The share of the fall in impurity for each channel and stretch of time.

        A test's share is spread over its interval, or over the stretch that its pattern was cut
        from. That of a test on the spectrum is spread over the whole series.

        Returns
        -------
        shares : ndarray of shape (channels, n_bins)
            The bins divide a series of any length equally. The shares sum to 1.
        """
        n_bins = read_count(n_bins, "n_bins")
        return _core.series.time_importances(self._fitted(), n_bins).reshape(-1, n_bins)

    @property
    def channel_importances_(self) -> Floats:
        """Each channel's share of the fall in impurity."""
        return np.ravel(self.time_importances(1))

    @property
    def feature_importances_(self) -> Floats:
        """The share of the fall in impurity of each of `feature_descriptions`."""
        return self._fitted().feature_importances()

    def feature_descriptions(self) -> list[str]:
        """Each derived feature that the trees test, in words."""
        return _core.series.feature_names(self._fitted())

    def feature_values(self, X: SeriesLike) -> Floats:
        """The features that the trees test, of shape (cases, n_features_used_)."""
        return _core.series.feature_values(self._fitted(), self._read(X), self._threads())


@with_parameter_docs
class PatternForestClassifier(BasePatternForest, SeriesClassifier):
    """Extra-trees over random short patterns and intervals. The recommended model for series.

    {parameters}

    Attributes
    ----------
    channel_importances_ : ndarray of shape (channels,)
    n_features_used_ : int
        The tests that the trees use, which are all that prediction computes.
    n_nodes_ : int
    min_length_ : int
        The shortest series that can be predicted.

    Examples
    --------
    >>> from stillwood.datasets import make_cbf_translated
    >>> from stillwood.series import PatternForestClassifier
    >>> X, y = make_cbf_translated(60, random_state=0)
    >>> forest = PatternForestClassifier(random_state=0).fit(X, y)
    >>> forest.score(*make_cbf_translated(100, random_state=1)) > 0.95
    True
    """

    def __init__(
        self,
        n_estimators: int = 300,
        *,
        n_patterns: int = 2048,
        n_intervals: int = 5120,
        criterion: str = "gini",
        max_features: int | float | str | None = "auto",
        max_depth: int | None = None,
        min_samples_leaf: int | float = 1,
        resample: int | None = None,
        resample_method: str = "interpolate",
        calibrate: bool | str = "auto",
        class_weight: ClassWeight = None,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self._store(locals())


@with_parameter_docs
class PatternForestRegressor(RegressorMixin, BasePatternForest):
    """`PatternForestClassifier`'s twin, which predicts one or more numbers for each series.

    {parameters}

    Examples
    --------
    >>> from stillwood.datasets import make_cbf
    >>> from stillwood.series import PatternForestRegressor
    >>> X, _ = make_cbf(200, random_state=0)
    >>> forest = PatternForestRegressor(random_state=0).fit(X[:100], X[:100].max(axis=1))
    >>> forest.score(X[100:], X[100:].max(axis=1)) > 0.7
    True
    """

    _task = "regression"

    def __init__(
        self,
        n_estimators: int = 300,
        *,
        n_patterns: int = 2048,
        n_intervals: int = 5120,
        criterion: str = "squared_error",
        max_features: int | float | str | None = "auto",
        max_depth: int | None = None,
        min_samples_leaf: int | float = 1,
        resample: int | None = None,
        resample_method: str = "interpolate",
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self._store(locals())

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def predict(self, X: SeriesLike) -> Floats:
        """Predictions of shape (cases,), or (cases, n_outputs) for several outputs."""
        values = self._predict(X)
        return values.ravel() if values.shape[1] == 1 else values
