"""Fitting and predicting on series, for every learner."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin

from stillwood import _core
from stillwood._estimator import Estimator
from stillwood._progress import progress_bar
from stillwood._typing import Floats, Labels
from stillwood.series._collections import Collection, SeriesLike, read_collection, read_series

if TYPE_CHECKING:
    from typing_extensions import Self


@dataclass
class Training:
    """Series and their outcomes, coded for the core."""

    x: Collection
    classes: Labels | None
    outcomes: dict[str, Any]
    channel_names: list[str]
    x_val: Collection | None = None
    validation: _core.series.Dataset | None = None

    def dataset(self) -> _core.series.Dataset:
        return _core.series.Dataset(self.x, channel_names=self.channel_names, **self.outcomes)


class SeriesEstimator(Estimator):
    n_channels_: int
    channel_names_: list[str]
    _layout: dict[str, Any]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.three_d_array = True
        return tags

    def fit(
        self,
        X: SeriesLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
        X_val: SeriesLike | None = None,
        y_val: ArrayLike | None = None,
        channel_names: Iterable[str] | None = None,
    ) -> "Self":
        """Learn from series.

        Parameters
        ----------
        X : array of shape (cases, time) or (cases, channels, time), or list of series
            NaN at the end of a series is padding. Any other NaN is bridged by a straight line.
        y : array-like of shape (cases,), or (cases, n_outputs) for regression
            Class labels or targets.
        sample_weight : array-like of shape (cases,), default=None
            Only the ratios matter. A series of weight 0 is dropped.
        groups : array-like of shape (cases,), default=None
            When a parameter is ``"auto"``, series of one group never judge each other.
        X_val, y_val : array-like, default=None
            Judge each ``"auto"`` parameter in place of internal folds. No tree learns from them.
        channel_names : iterable of str, default=None
            For text and plots. They are saved with the model.

        Returns
        -------
        self : object
            If the fit fails or is interrupted, an earlier fitted model stays as it was.
        """
        training = self._training(X, y, sample_weight, groups, channel_names)
        if (X_val is None) != (y_val is None):
            raise ValueError("X_val and y_val must be given together")
        if y_val is not None:
            training.x_val = read_collection(X_val, "X_val")
            outcomes = self._validation_outcomes(y_val, training.classes)
            training.validation = _core.series.Dataset(training.x_val, **outcomes)
        return self._learn(training)

    def _training(
        self,
        X: SeriesLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        channel_names: Iterable[str] | None = None,
    ) -> Training:
        x = read_collection(X)
        names = [] if channel_names is None else [str(name) for name in channel_names]
        return Training(x, *self._outcomes(y, len(x), sample_weight, groups), names)

    def _learn(self, training: Training, **changes: Any) -> "Self":
        options = self._core_options(training.classes, **changes)
        with progress_bar(self.verbose, type(self).__name__, "step") as report:
            model = _core.series.fit(options, training.dataset(), training.validation, report)
        return self._adopt(model, training.classes)

    def _fitted_state(self, model: _core.Model, classes: Labels | None) -> dict[str, Any]:
        return super()._fitted_state(model, classes) | self._layout_state(
            _core.series.layout(model)
        )

    @staticmethod
    def _layout_state(layout: dict[str, Any]) -> dict[str, Any]:
        numbered = [f"channel {c}" for c in range(layout["n_channels"])]
        return {
            "_layout": layout,
            "n_channels_": layout["n_channels"],
            "channel_names_": layout["channel_names"] or numbered,
            "min_length_": layout["min_length"],
        }

    def _as_seen(self, series: ArrayLike) -> Floats:
        """One series as the model reads it: without gaps, and resampled."""
        layout = self._layout
        x = [read_series(series)]
        return _core.series.resample(x, self.n_channels_, layout["points"], layout["method"])[0]

    def _predict(self, X: SeriesLike) -> Floats:
        model = self._fitted()
        x = read_collection(X)
        with progress_bar(self.verbose, type(self).__name__, "series") as report:
            return _core.series.predict(model, x, self._threads(), report)


class SeriesClassifier(ClassifierMixin, SeriesEstimator):
    _task = "classification"

    def predict(self, X: SeriesLike) -> Labels:
        """The most probable class of each series; the first of ``classes_`` in a tie."""
        codes = self._predict(X).argmax(axis=1)
        return self.classes_.take(codes)  # type: ignore[no-any-return]

    def predict_proba(self, X: SeriesLike) -> Floats:
        """Class probabilities, one column for each of ``classes_``."""
        return self._predict(X)

    def predict_log_proba(self, X: SeriesLike) -> Floats:
        """The logarithms of the class probabilities."""
        with np.errstate(divide="ignore"):
            return np.log(self._predict(X))
