"""Fitting and predicting on tables, for every learner."""

import copy
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import RegressorMixin
from sklearn.utils import Bunch

from stillwood import _core, _targets
from stillwood._estimator import Estimator
from stillwood._explaining import Explains
from stillwood._libraries import is_records
from stillwood._options import listed_columns
from stillwood._progress import progress_bar
from stillwood._splits import column_named, splits_of
from stillwood._tables import TableCoder
from stillwood._targets import Classifier
from stillwood._typing import (
    CategoricalFeatures,
    ColumnName,
    Cv,
    Floats,
    Labels,
    Matrix,
    NoiseLevel,
    TableLike,
)
from stillwood._uncertainty import Intervals, Sets

if TYPE_CHECKING:
    from typing_extensions import Self


@dataclass
class Training:
    """A table and its outcomes, coded for the core."""

    coder: TableCoder
    x: Matrix
    classes: Labels | None
    outcomes: dict[str, Any]
    offsets: Floats | None = None

    def dataset(self) -> _core.Dataset:
        x = self.x if self.offsets is None else (self.x, self.offsets)
        return _core.Dataset(x, **self.coder.description(), **self.outcomes)


class TableEstimator(Explains, Estimator):
    _python_parameters: ClassVar[frozenset[str]] = frozenset(
        {"verbose", "categorical_features", "guide", "oob_score", "warm_start"}
    )

    categorical_features: CategoricalFeatures
    cv: Cv
    time_column: ColumnName
    group_column: ColumnName
    noise_level: NoiseLevel
    n_features_in_: int
    _coder: TableCoder

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = self._learner != "soft_forest"
        return tags

    def fit(
        self,
        X: TableLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
        X_val: TableLike | None = None,
        y_val: ArrayLike | None = None,
        sample_weight_val: ArrayLike | None = None,
    ) -> "Self":
        """Fit the model to a table.

        Parameters
        ----------
        X : array-like, sparse matrix, data frame or list of dicts
            Numbers, categories, times, text and missing values, of shape (n_samples, n_features).
        y : array-like of shape (n_samples,) or (n_samples, n_outputs)
            Class labels or targets. Trees and forests take several outputs.
        sample_weight : array-like of shape (n_samples,), default=None
            Only the ratios matter. A row of weight 0 is dropped.
        groups : array-like of shape (n_samples,), default=None
            Labels for rows that belong together. Internal cross-validation keeps each group in one
            fold.
        X_val, y_val : array-like, default=None
            A validation set to use instead of internal folds. No tree learns from it.
        sample_weight_val : array-like, default=None
            The weights of the rows of X_val, such as their exposure.

        Returns
        -------
        self : object
            If the fit fails or is interrupted, an earlier fitted model stays as it was.
        """
        training = self._training(X, y, sample_weight, groups)
        validation = self._validation(training, X_val, y_val, sample_weight_val)
        options = self._core_options(training.classes)
        with progress_bar(self.verbose, type(self).__name__) as report:
            model = _core.fit(
                options, training.dataset(), validation=validation, report=report, **self._extras()
            )
        return self._conclude(model, training)

    def _training(
        self, X: TableLike, y: ArrayLike, sample_weight: Any = None, groups: ArrayLike | None = None
    ) -> Training:
        coder, x = self._learn_coder(X)
        training = Training(coder, x, *self._outcomes(y, x.shape[0], sample_weight, groups))
        if not isinstance(self.cv, str):
            if groups is None and self.group_column is not None:
                groups = column_named(coder, x, self.group_column)
            training.outcomes["splits"] = splits_of(self.cv, X, x, y, groups, self._task)
        return training

    def _learn_coder(self, X: TableLike) -> tuple[TableCoder, Matrix]:
        codes = listed_columns(getattr(self, "text_features", None))
        if self.group_column is not None and not sparse.issparse(X):
            codes.append(self.group_column)
        return TableCoder.learn(X, self.categorical_features, codes)

    def _validation(
        self,
        training: Training,
        X_val: TableLike | None,
        y_val: ArrayLike | None,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        offset: ArrayLike | None = None,
    ) -> _core.Dataset | None:
        if all(part is None for part in (X_val, y_val, sample_weight, groups, offset)):
            return None
        if X_val is None or y_val is None:
            raise ValueError("X_val and y_val must be given together")
        coder, owner = training.coder, type(self).__name__
        # The new texts of X_val are read too, and its new groups are no surprise.
        all_new = self.group_column is not None or listed_columns(
            getattr(self, "text_features", None)
        )
        if places := list(coder.categories if all_new else coder.free_text):
            coder = coder.extended(X_val, owner, "X_val", places)
        x = coder.code(X_val, owner, "X_val")
        outcomes = self._validation_outcomes(y_val, training.classes)
        if (weights := _targets.read_weights(sample_weight, x.shape[0])) is not None:
            outcomes["weights"] = weights * outcomes.get("weights", 1.0)
        outcomes["groups"] = _targets.read_groups(groups, x.shape[0])
        offsets = _targets.read_offsets(offset, x.shape[0], "offset_val")
        names = {j: coder.categories[j] for j in places}
        return _core.Dataset(x if offsets is None else (x, offsets), categorical=names, **outcomes)

    def _extras(self) -> dict[str, Any]:
        """Further arguments of the core's fit."""
        return {}

    def _conclude(self, model: _core.Model, training: Training) -> "Self":
        return self._adopt(model, training.classes)

    def _fitted_state(self, model: _core.Model, classes: Labels | None) -> dict[str, Any]:
        coder = TableCoder.of(model)
        categories = dict(sorted((coder.categories | coder.ordered).items()))
        categories = {j: known for j, known in categories.items() if j not in coder.text_columns}
        categorical = np.isin(np.arange(model.n_columns), list(categories))
        levels = model.noise_levels[: model.n_columns] or [0.0]
        state = super()._fitted_state(model, classes) | {
            "_coder": coder,
            "n_features_in_": model.n_columns,
            "extracted_features_": [name for name, *_ in model.extracted],
            "n_outputs_": model.width if classes is None else 1,
            "categories_": categories,
            "is_categorical_": categorical if categorical.any() else None,
            "noise_level_": levels[0] if len(levels) == 1 else np.array(levels),
        }
        state.setdefault(
            "validation_", {"cv": None, "column": None, "reason": "No row was held out."}
        )
        if coder.names:
            state["feature_names_in_"] = np.array(coder.names, dtype=object)
        if classes is not None:
            state["calibration_"] = model.exponent
        return state

    def _code(self, X: TableLike) -> Matrix:
        model = self._fitted()
        # A block of a Dask collection may have no rows, and the one it probes with no columns.
        if getattr(X, "shape", None) in ((0, self.n_features_in_), (0, 0)):
            return np.empty((0, model.n_inputs))
        if self._coder.takes_as_is(X):
            return X  # type: ignore[no-any-return]
        return self._coder.code(X, type(self).__name__)

    def _table(self, X: Any) -> tuple[Any, int]:
        """What the core takes for X, and the number of its rows."""
        x = self._code(X)
        return x, x.shape[0]

    def _run(self, method: str, X: TableLike, *arguments: Any) -> Any:
        """Call a method of the core model on a table."""
        x, n_rows = self._table(X)
        run = getattr(self._model, method)
        if n_rows == 1:
            return run(x, *arguments)
        if not self.verbose:
            return run(x, *arguments, self._threads())
        with progress_bar(self.verbose, type(self).__name__, "row") as report:
            return run(x, *arguments, self._threads(), report)

    def _with_model(self, model: _core.Model, **parameters: Any) -> "Self":
        """A copy that holds another model over the same features and classes."""
        other: Self = copy.copy(self).set_params(**parameters)
        return other._adopt(model, getattr(self, "classes_", None))

    @property
    def feature_importances_(self) -> Floats:
        """Each feature's share of the fall in impurity. The shares sum to 1."""
        return self._fitted().feature_importances()

    def with_noise_level(self, noise_level: float | ArrayLike) -> "Self":
        """A fitted copy that shares the trees, and predicts at another noise level.

        This is for trees and forests. The copy is not calibrated, because a calibration holds for
        only one noise level.
        """
        if isinstance(noise_level, str):
            raise ValueError("with_noise_level takes numbers; to tune the level, fit again")
        levels = np.atleast_1d(np.asarray(noise_level, dtype=np.float64))
        if levels.ndim != 1:
            raise ValueError(f"noise_level must be a number or a list; got shape {levels.shape}")
        uncalibrated = {"calibrate": "auto"} if self._task == "classification" else {}
        model = self._fitted().with_noise_level(levels.tolist())
        return self._with_model(model, noise_level=noise_level, **uncalibrated)

    def leaf_weights(self, row: TableLike) -> Bunch:
        """The leaves behind one prediction of a tree or a forest, heaviest first.

        Parameters
        ----------
        row : array-like of shape (n_features,), dict, or a table of one row

        Returns
        -------
        leaves : Bunch
            ``tree`` and ``node`` number the leaves, and ``value`` holds what each predicts. The
            ``weight`` of all sums to 1, and ``weight @ value`` is the prediction before
            calibration and a soft forest's class weights.
        """
        if sparse.issparse(row) and row.ndim == 1:
            row = row.reshape(1, -1)
        if not is_records(row) and np.ndim(row) == 1:
            # A row of a pandas frame carries the columns' names.
            row = row.to_frame().T if hasattr(row, "iloc") else [list(row)]
        x = self._code(row)
        trees, nodes, weights = self._model.leaf_weights(x)
        values = np.empty((len(trees), self._model.width))
        for tree in np.unique(trees).tolist():
            values[trees == tree] = self._model.tree_model(tree).nodes()["value"][
                nodes[trees == tree]
            ]
        if self._model.hard_voting:
            values = np.eye(self._model.width)[values.argmax(axis=1)]
        return Bunch(tree=trees, node=nodes, weight=weights, value=values)


class TableClassifier(Classifier, TableEstimator, Sets):
    _task = "classification"

    def predict(self, X: TableLike) -> Labels:
        """The most probable class of each row; the first of ``classes_`` in a tie."""
        codes = self._run("predict_classes", X)
        return self.classes_.take(codes.ravel())  # type: ignore[no-any-return]

    def predict_proba(self, X: TableLike) -> Floats:
        """Class probabilities, one column for each of ``classes_``."""
        return self._run("predict", X)  # type: ignore[no-any-return]

    def predict_log_proba(self, X: TableLike) -> Floats:
        """The logarithms of the class probabilities."""
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))


class TableRegressor(RegressorMixin, TableEstimator, Intervals):
    _task = "regression"

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def predict(self, X: TableLike) -> Floats:
        """Predictions of shape (n_samples,), or (n_samples, n_outputs) for several outputs."""
        values: Floats = self._run("predict", X)
        return values.ravel() if values.shape[1] == 1 else values
