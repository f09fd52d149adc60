"""Gradient-boosted trees."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from stillwood import _core, _hooks, _targets
from stillwood._booster import Booster, BoosterClassifier, BoosterRegressor, shifted
from stillwood._ensemble import Ensemble
from stillwood._foreign import naming_ours
from stillwood._names import warn
from stillwood._parameter_docs import with_parameter_docs
from stillwood._progress import has_stderr, round_bar
from stillwood._several_labels import by_label, labels_of
from stillwood._table_estimator import Training
from stillwood._tables import TableCoder
from stillwood._typing import (
    CategoricalFeatures,
    ClassWeight,
    ColumnName,
    Cv,
    Directions,
    Floats,
    Interactions,
    Loss,
    Matrix,
    MaxTime,
    RoundCallback,
    Scoring,
    Seed,
    TableLike,
    TextFeatures,
)


class BoostedTrees(Booster, Ensemble):
    _learner = "boosted_trees"
    #: The core's name for what `score` measures, where that is not scikit-learn's.
    _own_scoring: ClassVar[str | None] = None

    scoring: Scoring
    warm_start: bool
    n_estimators_: int
    validation_score_: Floats

    def _earlier(self) -> _core.Model | None:
        if self.warm_start not in (False, True):
            raise ValueError(f"warm_start must be True or False; got {self.warm_start!r}")
        return getattr(self, "_model", None) if self.warm_start else None

    def _learn_coder(self, X: TableLike) -> tuple[TableCoder, Matrix]:
        """Kept trees need the codes that they know. New categories get further ones."""
        if self._earlier() is None:
            return super()._learn_coder(X)
        coder, owner = self._coder, type(self).__name__
        if coder.model:  # It keeps no names of texts or groups.
            own = super()._learn_coder(X)[0]
            names = {j: own.categories.get(j, []) for j in coder.text_columns + coder.unused}
            free_text = {j: own.free_text[j] for j in own.free_text.keys() & names}
            coder = coder.replaced(
                model=None, categories=coder.categories | names, free_text=free_text
            )
        coder = coder.extended(X, owner)
        return coder, coder.code(X, owner)

    def _options_and_extras(
        self, training: Training, X: Any, y: Any, weights: Any
    ) -> tuple[_core.Options, dict[str, Any]]:
        extras: dict[str, Any] = {"warm_start": self._earlier()}
        changes = {}
        if extras["warm_start"] is not None and self.n_estimators == self.n_estimators_:
            warn("With warm_start, no tree is fitted unless n_estimators grows.")
        if callable(loss := getattr(self, "loss", None)):
            changes["loss"] = "custom"
            extras["loss"] = _hooks.checked_loss(loss, training.classes is not None)
        if self.scoring is None and self._own_scoring:
            changes["scoring"] = self._own_scoring
        elif not isinstance(self.scoring, str) or self.scoring not in _hooks.CORE_SCORINGS:
            changes["scoring"] = "custom"
            weights = None if weights is None else _targets.read_weights(weights, len(y))
            extras["scorer"] = _hooks.HeldOutScorer(self.scoring, X, y, weights, training.classes)
        return self._core_options(training.classes, **changes), extras

    @contextmanager
    def _watchers(self, callback: RoundCallback | None) -> Iterator[dict[str, Any]]:
        stops = None if callback is None else _hooks.checked_callback(callback)
        if not (self.verbose and has_stderr()):
            yield {"callback": stops}
            return
        most = None if isinstance(self.n_estimators, str) else self.n_estimators
        first = self.n_estimators_ if self._earlier() else 0
        with round_bar(type(self).__name__, most, first) as show:

            def watch(number: int, score: float) -> bool:
                show(number, score)
                return stops is not None and stops(number, score)

            yield {"callback": watch}

    def _fitted_state(self, model: _core.Model, classes: Any) -> dict[str, Any]:
        state = super()._fitted_state(model, classes)
        return state | {"validation_score_": np.array(state.get("validation_score_", []), float)}

    def _stages(
        self, X: TableLike, offset: ArrayLike | None, as_scores: bool = False
    ) -> Iterator[Floats]:
        x, _ = self._table(shifted(X, offset))
        stages = _core.Stages(self._model, x)
        return (stages.next(as_scores) for _ in range(stages.n_rounds))

    def _as_prediction(self, values: Floats) -> Any:
        return values.ravel() if values.shape[1] == 1 else values

    def staged_predict(self, X: TableLike, *, offset: ArrayLike | None = None) -> Iterator[Any]:
        """What `predict` gives after each round in turn."""
        return map(self._as_prediction, self._stages(X, offset))


@naming_ours
@with_parameter_docs
class BoostedTreesClassifier(BoostedTrees, BoosterClassifier):
    """Gradient-boosted trees for classification, which find their own number of rounds.

    {parameters}

    Attributes
    ----------
    estimators_ : sequence of DecisionTreeRegressor
        The trees. A round has one for each class, or just one with two classes or vector leaves.
    multi_strategy_ : str
        The strategy that was used.
    n_estimators_ : int
        The number of rounds.
    learning_rate_ : float
        The learning rate that was used.
    validation_score_ : ndarray
        The held-out score before the first round, and after each. Higher is better.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from stillwood import BoostedTreesClassifier
    >>> X, y = load_wine(return_X_y=True)
    >>> model = BoostedTreesClassifier(random_state=0).fit(X[::2], y[::2])
    >>> model.score(X[1::2], y[1::2]) > 0.9
    True
    """

    def __init__(
        self,
        n_estimators: int | str = "auto",
        *,
        loss: Loss = "log_loss",
        learning_rate: float | str = "auto",
        max_leaf_nodes: int | None = 31,
        max_depth: int | None = None,
        min_samples_leaf: int | float | str = "auto",
        l2_regularization: float = 3.0,
        max_features: int | float | str | None = 0.5,
        max_samples: int | float | None = 0.8,
        max_bins: int = 255,
        splitter: str = "best",
        multi_strategy: str = "auto",
        scoring: Scoring = "loss",
        n_iter_no_change: int | str | None = "auto",
        max_time: MaxTime = None,
        warm_start: bool = False,
        class_weight: ClassWeight = None,
        uncertainty: bool = False,
        categorical_features: CategoricalFeatures = "from_dtype",
        text_features: TextFeatures = "auto",
        cv: Cv = "auto",
        time_column: ColumnName = "auto",
        group_column: ColumnName = None,
        monotonic_cst: Directions = None,
        interaction_cst: Interactions = None,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self._store(locals())

    def _labels(self, y: ArrayLike) -> tuple[Any, dict[str, Any]]:
        """The new rows of a warm start may lack some of the classes."""
        classes, coded = super()._labels(y)
        if self._earlier() is None or self._has_several() or isinstance(classes, list):
            return classes, coded
        codes = _targets.codes_among(self.classes_, classes)
        if (codes < 0).any():
            unknown = classes[codes < 0].tolist()
            raise ValueError(f"with warm_start, y holds {unknown}, which the earlier model lacks")
        return self.classes_, {"labels": codes[coded["labels"]], "classes": self._model.classes}

    def _as_decisions(self, scores: Floats) -> Any:
        each = by_label(scores, self.classes_) if self._has_several() else [scores]
        each = [own[:, 1] - own[:, 0] if own.shape[1] == 2 else own for own in each]
        if not self._has_several():
            return each[0]
        return np.column_stack(each) if all(own.ndim == 1 for own in each) else each

    def decision_function(self, X: TableLike, *, offset: ArrayLike | None = None) -> Any:
        """Raw scores: the log-odds of the second of two classes, or else one for each class."""
        return self._as_decisions(self._run("predict_scores", shifted(X, offset)))

    def staged_decision_function(
        self, X: TableLike, *, offset: ArrayLike | None = None
    ) -> Iterator[Any]:
        """What `decision_function` gives after each round in turn."""
        return map(self._as_decisions, self._stages(X, offset, as_scores=True))

    def staged_predict_proba(
        self, X: TableLike, *, offset: ArrayLike | None = None
    ) -> Iterator[Any]:
        """What `predict_proba` gives after each round in turn."""
        stages = self._stages(X, offset)
        return (by_label(one, self.classes_) for one in stages) if self._has_several() else stages

    def _as_prediction(self, values: Floats) -> Any:
        if not self._has_several():
            return self.classes_.take(values.argmax(axis=1))
        codes = [own.argmax(axis=1) for own in by_label(values, self.classes_)]
        return labels_of(np.column_stack(codes), self.classes_)


@naming_ours
@with_parameter_docs
class BoostedTreesRegressor(BoostedTrees, BoosterRegressor):
    """Gradient-boosted trees for regression, which find their own number of rounds.

    {parameters}

    Attributes
    ----------
    estimators_ : sequence of DecisionTreeRegressor
        The trees.
    n_estimators_ : int
        The number of rounds.
    learning_rate_ : float
        The learning rate that was used.
    validation_score_ : ndarray
        The held-out score before the first round, and after each. Higher is better.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from stillwood import BoostedTreesRegressor
    >>> X, y = load_diabetes(return_X_y=True)
    >>> model = BoostedTreesRegressor(random_state=0).fit(X[::2], y[::2])
    >>> model.score(X[1::2], y[1::2]) > 0.25
    True
    """

    def __init__(
        self,
        n_estimators: int | str = "auto",
        *,
        loss: Loss = "squared_error",
        quantile: float | None = None,
        tweedie_power: float = 1.5,
        huber_delta: float | str = "auto",
        learning_rate: float | str = "auto",
        max_leaf_nodes: int | None = 31,
        max_depth: int | None = None,
        min_samples_leaf: int | float | str = "auto",
        l2_regularization: float = 3.0,
        max_features: int | float | str | None = 0.5,
        max_samples: int | float | None = 0.8,
        max_bins: int = 255,
        splitter: str = "best",
        scoring: Scoring = "loss",
        n_iter_no_change: int | str | None = "auto",
        max_time: MaxTime = None,
        warm_start: bool = False,
        uncertainty: bool = False,
        categorical_features: CategoricalFeatures = "from_dtype",
        text_features: TextFeatures = "auto",
        cv: Cv = "auto",
        time_column: ColumnName = "auto",
        group_column: ColumnName = None,
        monotonic_cst: Directions = None,
        interaction_cst: Interactions = None,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self._store(locals())
