"""What the estimators that boost share: their fit, and rows with offsets."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from stillwood import _core, _targets
from stillwood._options import interactions_text
from stillwood._progress import progress_bar
from stillwood._several_labels import SeveralLabels, by_label
from stillwood._table_estimator import TableEstimator, TableRegressor, Training
from stillwood._typing import Floats, Interactions, Labels, RoundCallback, TableLike

if TYPE_CHECKING:
    from typing_extensions import Self


class WithOffset(NamedTuple):
    X: TableLike
    offset: ArrayLike


def shifted(X: TableLike, offset: ArrayLike | None) -> Any:
    """What `Booster._table` takes for a table and its offsets."""
    return X if offset is None else WithOffset(X, offset)


class Booster(TableEstimator):
    """Boosted trees of any kind, or an auto forest."""

    interaction_cst: Interactions

    def fit(
        self,
        X: TableLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
        offset: ArrayLike | None = None,
        X_val: TableLike | None = None,
        y_val: ArrayLike | None = None,
        sample_weight_val: ArrayLike | None = None,
        groups_val: ArrayLike | None = None,
        offset_val: ArrayLike | None = None,
        callback: RoundCallback | None = None,
    ) -> "Self":
        """Fit the model to a table.

        Parameters
        ----------
        X : array-like, sparse matrix, data frame or list of dicts
            Numbers, categories, times, text and missing values, of shape (n_samples, n_features).
        y : array-like of shape (n_samples,) or (n_samples, n_outputs)
            Class labels or targets.
        sample_weight : array-like of shape (n_samples,), default=None
            Only the ratios matter. A row of weight 0 is dropped.
        groups : array-like of shape (n_samples,), default=None
            Labels for rows that belong together. Internal cross-validation keeps each group in one
            fold. For a ranker, the groups are the queries.
        offset : array-like of shape (n_samples,), default=None
            A known amount that is added to each row's raw score, such as the log of its exposure.
            With several outputs, or more than two classes, it has a column for each.
        X_val, y_val : array-like, default=None
            A validation set to use instead of internal folds. No tree learns from it.
        sample_weight_val, groups_val, offset_val : array-like, default=None
            The weights, groups and offsets of the validation set.
        callback : callable, default=None
            Boosted trees call ``callback(round, score)`` after each round, with its validation
            score, or None if no row is held out. If it returns True, boosting stops.

        Returns
        -------
        self : object
            If the fit fails or is interrupted, an earlier fitted model stays as it was.
        """
        start = time.monotonic()
        training = self._training(X, y, sample_weight, groups)
        training.offsets = _targets.read_offsets(offset, training.x.shape[0])
        validation = self._validation(
            training, X_val, y_val, sample_weight_val, groups_val, offset_val
        )
        judged = (X, y, sample_weight) if validation is None else (X_val, y_val, sample_weight_val)
        spent = time.monotonic() - start
        return self._boost(training, validation, judged, callback, seconds_spent=spent)

    def _boost(
        self,
        training: Training,
        validation: _core.Dataset | None,
        judged: tuple[Any, Any, Any],
        callback: RoundCallback | None,
        **more: Any,
    ) -> "Self":
        """``judged`` are X, y and the weights of the table that the held-out rows are from."""
        options, extras = self._options_and_extras(training, *judged)
        with self._watchers(callback) as watchers:
            model, held_out = _core.boost(
                options, training.dataset(), validation=validation, **extras, **watchers, **more
            )
        return self._adopt(model, training.classes, _held_out=held_out.reshape(-1, model.width))

    def _options_and_extras(
        self, training: Training, X: Any, y: Any, weights: Any
    ) -> tuple[_core.Options, dict[str, Any]]:
        if callable(getattr(self, "loss", None)):
            raise ValueError(f"a function as loss needs boosted trees, not {type(self).__name__}")
        return self._core_options(training.classes), {}

    def _core_options(self, classes: Any, **changes: Any) -> _core.Options:
        allowed = interactions_text(self.interaction_cst)
        return super()._core_options(classes, interaction_cst=allowed, **changes)

    @contextmanager
    def _watchers(self, callback: RoundCallback | None) -> Iterator[dict[str, Any]]:
        with progress_bar(self.verbose, type(self).__name__, "%") as report:
            yield {"report": report, "callback": callback}

    def _fitted_state(self, model: _core.Model, classes: Any) -> dict[str, Any]:
        return super()._fitted_state(model, classes) | {"_held_out": None}

    def __getstate__(self) -> dict[str, Any]:
        """A pickle, like a model file, holds nothing for each training row."""
        return {
            name: value for name, value in super().__getstate__().items() if name != "_held_out"
        }

    @property
    def held_out_predictions_(self) -> Any:
        """The out-of-fold prediction, or class probabilities, for each training row.

        A large table uses only some of its folds, and the other rows are NaN. To get them all, set
        ``cv`` to a number or a splitter. With ``X_val``, the predictions are for its rows.
        """
        model, values = self._fitted(), getattr(self, "_held_out", None)
        if values is None:
            raise AttributeError("held_out_predictions_ is not saved or pickled; read it after fit")
        if not len(values):
            raise AttributeError(
                "held_out_predictions_ needs held-out rows that no tree has learned from; fit "
                "with cv=5, or with X_val and y_val"
            )
        if model.output_classes:
            return by_label(values, model.output_classes)
        return values.ravel() if self._task == "regression" and model.width == 1 else values

    def _table(self, X: Any) -> tuple[Any, int]:
        if not isinstance(X, WithOffset):
            return super()._table(X)
        x, n_rows = super()._table(X.X)
        return (x, _targets.read_offsets(X.offset, n_rows)), n_rows


class BoosterClassifier(Booster, SeveralLabels):
    def predict(self, X: TableLike, *, offset: ArrayLike | None = None) -> Labels:
        """The most probable class of each row, or of each of its outputs; the first in a tie."""
        return super().predict(shifted(X, offset))

    def predict_proba(self, X: TableLike, *, offset: ArrayLike | None = None) -> Any:
        """Class probabilities, one column for each of ``classes_``; a list for several outputs."""
        return super().predict_proba(shifted(X, offset))

    def predict_set(
        self, X: TableLike, coverage: float = 0.9, *, offset: ArrayLike | None = None
    ) -> NDArray[np.bool_]:
        return super().predict_set(shifted(X, offset), coverage)

    def score(
        self,
        X: TableLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        offset: ArrayLike | None = None,
    ) -> float:
        """The accuracy: the weighted share of the rows whose classes are predicted correctly."""
        return super().score(shifted(X, offset), y, sample_weight)


class BoosterRegressor(Booster, TableRegressor):
    loss: str | Callable[..., Any]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.positive_only = self.loss in ("poisson", "gamma", "tweedie")
        return tags

    def predict(self, X: TableLike, *, offset: ArrayLike | None = None) -> Floats:
        """Predictions of shape (n_samples,), or (n_samples, n_outputs) for several outputs.

        ``offset`` is as in `fit`. Without it, every row has the offset 0: an exposure of 1.
        """
        return super().predict(shifted(X, offset))

    def predict_quantiles(
        self, X: TableLike, quantiles: ArrayLike, *, offset: ArrayLike | None = None
    ) -> Floats:
        return super().predict_quantiles(shifted(X, offset), quantiles)

    def predict_interval(
        self, X: TableLike, coverage: float = 0.9, *, offset: ArrayLike | None = None
    ) -> Floats:
        return super().predict_interval(shifted(X, offset), coverage)

    def score(
        self,
        X: TableLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        offset: ArrayLike | None = None,
    ) -> float:
        """The coefficient of determination, R²."""
        return float(super().score(shifted(X, offset), y, sample_weight))


# They take an offset as well, and are otherwise as described there.
BoosterClassifier.predict_set.__doc__ = SeveralLabels.predict_set.__doc__
BoosterRegressor.predict_quantiles.__doc__ = TableRegressor.predict_quantiles.__doc__
BoosterRegressor.predict_interval.__doc__ = TableRegressor.predict_interval.__doc__
