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
from stillwood._typing import Floats, Labels, Matrix
from stillwood.series._collections import Sampling, SeriesLike, read_collection, read_series

if TYPE_CHECKING:
    from typing_extensions import Self

_TIME_STEP = "python.time_step"


@dataclass
class Training:
    """Series and their outcomes, coded for the core."""

    x: Matrix | list[Matrix]
    classes: Labels | None
    outcomes: dict[str, Any]
    sampling: Sampling
    validation: _core.series.Dataset | None = None

    def dataset(self) -> _core.series.Dataset:
        return _core.series.Dataset(self.x, channel_names=self.sampling.names, **self.outcomes)


class SeriesEstimator(Estimator):
    n_channels_: int
    channel_names_: list[str]
    _layout: dict[str, Any]
    _time_step: float | None = None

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
        X : array of shape (cases, time) or (cases, channels, time), list of series, or frame
            A frame is indexed by (case, time); in a list, it has a row for each instant. NaN at
            the end of a series is padding. Any other NaN is bridged by a straight line.
        y : array-like of shape (cases,), or (cases, n_outputs) for regression
            Class labels or targets.
        sample_weight : array-like of shape (cases,), default=None
            Only the ratios matter. A series of weight 0 is dropped.
        groups : array-like of shape (cases,), default=None
            When a parameter is ``"auto"``, series of one group never judge each other.
        X_val, y_val : array-like, default=None
            Judge each ``"auto"`` parameter in place of internal folds. No tree learns from them.
        channel_names : iterable of str, default=None
            By default, those that X has. They are saved with the model, and checked whenever a
            later X has names.

        Returns
        -------
        self : object
            If the fit fails or is interrupted, an earlier fitted model stays as it was.
        """
        training = self._training(X, y, sample_weight, groups, channel_names)
        if (X_val is None) != (y_val is None):
            raise ValueError("X_val and y_val must be given together")
        if y_val is not None:
            x_val = read_collection(X_val, "X_val", training.sampling).series
            outcomes = self._validation_outcomes(y_val, training.classes)
            training.validation = _core.series.Dataset(x_val, **outcomes)
        return self._learn(training)

    def _training(
        self,
        X: SeriesLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        channel_names: Iterable[str] | None = None,
    ) -> Training:
        names = [] if channel_names is None else [str(name) for name in channel_names]
        x, sampling = read_collection(X, "X", Sampling(names))
        return Training(x, *self._outcomes(y, len(x), sample_weight, groups), sampling)

    def _learn(self, training: Training, **changes: Any) -> "Self":
        options = self._core_options(training.classes, **changes)
        with progress_bar(self.verbose, type(self).__name__, "step") as report:
            model = _core.series.fit(options, training.dataset(), training.validation, report)
        if training.sampling.step is not None:
            model = model.with_notes({_TIME_STEP: repr(training.sampling.step)})
        return self._adopt(model, training.classes)

    def _fitted_state(self, model: _core.Model, classes: Labels | None) -> dict[str, Any]:
        step = float(model.notes[_TIME_STEP]) if _TIME_STEP in model.notes else None
        if step is not None and not 0 < step < np.inf:
            raise ValueError(f"not a valid model: its time step is {step}")
        layout = _core.series.layout(model)
        return super()._fitted_state(model, classes) | self._layout_state(layout, step)

    @staticmethod
    def _layout_state(layout: dict[str, Any], time_step: float | None) -> dict[str, Any]:
        numbered = [f"channel {c}" for c in range(layout["n_channels"])]
        return {
            "_layout": layout,
            "_time_step": time_step,
            "n_channels_": layout["n_channels"],
            "channel_names_": layout["channel_names"] or numbered,
            "min_length_": layout["min_length"],
        }

    def _sampling(self) -> Sampling:
        return Sampling(self._layout["channel_names"], self._time_step)

    def _read(self, X: SeriesLike) -> Matrix | list[Matrix]:
        """A collection, checked against the training series."""
        return read_collection(X, "X", self._sampling()).series

    def _read_one(self, series: Any) -> Matrix:
        return read_series(series, self._sampling())

    def _as_seen(self, series: Matrix) -> Floats:
        """One series as the model reads it: without gaps, and resampled."""
        layout = [self._layout[key] for key in ("n_channels", "points", "method", "min_length")]
        return _core.series.resample([series], *layout)[0]

    def _predict(self, X: SeriesLike) -> Floats:
        model = self._fitted()
        x = self._read(X)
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
