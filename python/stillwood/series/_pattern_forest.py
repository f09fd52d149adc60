"""The recommended model for series: extra-trees and a ridge over random temporal tests."""

from collections.abc import Callable
from typing import Any

from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin

from stillwood._parameter_docs import with_parameter_docs
from stillwood._typing import ClassWeight, Floats, Memory, Seed
from stillwood._uncertainty import Intervals, Sets
from stillwood.series._base_forest import BasePatternForest
from stillwood.series._cases import by_case
from stillwood.series._collections import SeriesLike
from stillwood.series._estimator import SeriesClassifier


@with_parameter_docs
class PatternForestClassifier(BasePatternForest, SeriesClassifier, Sets):
    """Extra-trees and a ridge over random patterns and intervals. The recommended model for series.

    {parameters}

    Attributes
    ----------
    channel_importances_ : ndarray of shape (channels,)
    n_features_used_ : int
        The tests that prediction computes.
    n_estimators_ : int
    ridge_weight_ : float
        The ridge's share of the blend.
    oob_score_ : float
    oob_decision_function_ : ndarray of shape (cases, n_classes)
        With ``oob_score``: from the members that did not learn from each series' fold.
    sample_rate_ : float or None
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
        n_estimators: int | str = "auto",
        *,
        n_patterns: int = 2048,
        n_intervals: int = 5120,
        max_tests: int | None = None,
        ridge: bool = True,
        criterion: str = "gini",
        max_features: int | float | str | None = "auto",
        max_depth: int | None = None,
        min_samples_leaf: int | float = 1,
        resample: int | None = None,
        resample_method: str = "interpolate",
        calibrate: bool | str = "auto",
        oob_score: bool | Callable[..., float] = False,
        uncertainty: bool = False,
        cv: str = "auto",
        class_weight: ClassWeight = None,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self._store(locals())

    def predict_proba_along(
        self,
        series: Any,
        memory: Memory = "auto",
        *,
        step: int = 1,
        window: int | None = None,
    ) -> Floats:
        """The class probabilities at each instant of one recording, of shape (time, n_classes).

        They are NaN until one window is full. See `stream` for the parameters.
        """
        return self._along(series, memory, step, window)


@with_parameter_docs
class PatternForestRegressor(RegressorMixin, BasePatternForest, Intervals):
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
        n_estimators: int | str = "auto",
        *,
        n_patterns: int = 2048,
        n_intervals: int = 5120,
        max_tests: int | None = None,
        ridge: bool = True,
        criterion: str = "squared_error",
        max_features: int | float | str | None = "auto",
        max_depth: int | None = None,
        min_samples_leaf: int | float = 1,
        resample: int | None = None,
        resample_method: str = "interpolate",
        oob_score: bool | Callable[..., float] = False,
        uncertainty: bool = False,
        cv: str = "auto",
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

    def score(self, X: SeriesLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The coefficient of determination of the predictions."""
        return float(super().score(X, by_case(X, y), by_case(X, sample_weight)))

    def predict_along(
        self,
        series: Any,
        memory: Memory = "auto",
        *,
        step: int = 1,
        window: int | None = None,
    ) -> Floats:
        """The prediction at each instant of one recording, of shape (time,) or (time, n_outputs).

        It is NaN until one window is full. See `stream` for the parameters.
        """
        values = self._along(series, memory, step, window)
        return values.ravel() if values.shape[1] == 1 else values
