"""Soft prediction by sampling, for any estimator (Geurts, 2002, equation 8.1)."""

import copy
from collections.abc import Callable
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, RegressorMixin, clone
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted, validate_data

from stillwood._options import draw_seed
from stillwood._table_estimator import TableEstimator
from stillwood._tables import read_columns
from stillwood._targets import read_weights
from stillwood._typing import Floats, Labels, Seed

if TYPE_CHECKING:
    from typing_extensions import Self

_PARAMETERS = """

    Unlike the closed form that ``noise_level`` gives our trees, this works for any estimator on
    numeric features, at the cost of ``n_draws`` predictions per row. All rows get the same draws,
    so a row's prediction does not depend on the others. Missing values stay missing.

    Parameters
    ----------
    estimator : estimator
        It is cloned and fitted. Wrap a fitted one in ``sklearn.frozen.FrozenEstimator``.
    noise_level : float or array-like of shape (n_features,), default=0.2
        The noise's standard deviation, in units of each feature's.
    n_draws : int, default=100
        The noisy copies of each row.
    random_state : int, RandomState, Generator or None, default=None

    Attributes
    ----------
    estimator_ : estimator
    noise_ : ndarray of shape (n_draws, n_features)
    """


def _deviations(x: Floats, sample_weight: Any) -> Floats:
    """Each column's weighted standard deviation over its present values, at any scale."""
    weights = read_weights(sample_weight, len(x))
    if weights is not None:
        x, weights = x[weights > 0], weights[weights > 0] / weights.max()
    values = np.ma.masked_invalid(x)
    unit = np.abs(values).max(axis=0)
    values = values / unit
    values -= np.ma.average(values, axis=0, weights=weights)
    return np.asarray((np.ma.average(values**2, axis=0, weights=weights) ** 0.5 * unit).filled(0))


class _Softened(MetaEstimatorMixin, BaseEstimator):
    estimator_: Any
    noise_: Floats

    def __init__(
        self,
        estimator: Any,
        noise_level: float | ArrayLike = 0.2,
        *,
        n_draws: int = 100,
        random_state: Seed = None,
    ) -> None:
        self.estimator = estimator
        self.noise_level = noise_level
        self.n_draws = n_draws
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags, inner = super().__sklearn_tags__(), get_tags(self.estimator)
        tags.input_tags.allow_nan = inner.input_tags.allow_nan
        tags.target_tags = copy.copy(inner.target_tags)
        return tags

    def _numbers(self, X: ArrayLike, reset: bool) -> Floats:
        x: Floats = validate_data(self, X, reset=reset, dtype=float, ensure_all_finite="allow-nan")
        return x

    def _like(self, X: Any, x: Floats) -> Any:
        """Numbers as the kind of table that X is, for an estimator that selects by name."""
        if not hasattr(self, "feature_names_in_") or not hasattr(X, "columns"):
            return x
        return type(X)(dict(zip(self.feature_names_in_, x.T, strict=True)))

    def fit(self, X: ArrayLike, y: ArrayLike, **fit_parameters: Any) -> "Self":
        """Fit the estimator to the data as it is, and draw the noise."""
        if hasattr(X, "columns"):
            for column in read_columns(X):
                if column.has_category_dtype:
                    raise ValueError(f"{column.label} is categorical, and cannot take noise")
        x = self._numbers(X, reset=True)
        levels = np.asarray(self.noise_level, dtype=np.float64)
        if levels.shape not in ((), x.shape[1:]) or not (np.isfinite(levels) & (levels >= 0)).all():
            raise ValueError(
                "noise_level must be a finite number of at least 0, or one for each of "
                f"{x.shape[1]} features; got {self.noise_level!r}"
            )
        if not isinstance(self.n_draws, Integral) or self.n_draws < 1:
            raise ValueError(f"n_draws must be a count of at least 1; got {self.n_draws!r}")
        self.estimator_ = clone(self.estimator).fit(self._like(X, x), y, **fit_parameters)
        deviations = _deviations(x, fit_parameters.get("sample_weight")) * levels
        if isinstance(self.estimator_, TableEstimator):
            deviations[list(self.estimator_._coder.categories)] = 0
        rng = np.random.default_rng(draw_seed(self.random_state))
        self.noise_ = rng.normal(size=(self.n_draws, x.shape[1])) * deviations
        return self

    def _mean(self, X: ArrayLike, predict: Callable[[Any], Floats]) -> Floats:
        check_is_fitted(self, "noise_")
        x = self._numbers(X, reset=False)
        # As many draws per call as make a table of modest size.
        step = max(1, 2**18 // x.size)
        total: Any = 0
        for noise in np.split(self.noise_, range(step, len(self.noise_), step)):
            values = predict(self._like(X, (x + noise[:, None]).reshape(-1, x.shape[1])))
            total += values.reshape(len(noise), len(x), *values.shape[1:]).sum(axis=0)
        return np.asarray(total / len(self.noise_), np.float64)


class SoftenedClassifier(ClassifierMixin, _Softened):
    __doc__ = "Any classifier, averaged over noisy copies of each row." + _PARAMETERS

    @property
    def classes_(self) -> Labels:
        return np.asarray(self.estimator_.classes_)

    def _probabilities(self, X: Any) -> Floats:
        if hasattr(self.estimator_, "predict_proba"):
            return np.asarray(self.estimator_.predict_proba(X))
        return np.asarray(np.equal.outer(self.estimator_.predict(X), self.classes_), np.float64)

    def predict_proba(self, X: ArrayLike) -> Floats:
        """The mean probabilities, or the shares of the votes if the estimator has none."""
        return self._mean(X, self._probabilities)

    def predict(self, X: ArrayLike) -> Labels:
        """The most probable class of each row."""
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])


class SoftenedRegressor(RegressorMixin, _Softened):
    __doc__ = "Any regressor, averaged over noisy copies of each row." + _PARAMETERS

    def predict(self, X: ArrayLike) -> Floats:
        """The mean prediction."""
        return self._mean(X, lambda noisy: np.asarray(self.estimator_.predict(noisy)))
