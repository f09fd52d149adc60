"""Boosted trees for times to an event, some of which are censored."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from stillwood import _core, _targets
from stillwood._boosted_trees import BoostedTrees
from stillwood._booster import shifted
from stillwood._foreign import naming_ours
from stillwood._parameter_docs import with_parameter_docs
from stillwood._typing import (
    CategoricalFeatures,
    ColumnName,
    Cv,
    Directions,
    Floats,
    Interactions,
    Labels,
    MaxTime,
    Scoring,
    Seed,
    TableLike,
    TextFeatures,
)


def _events_and_times(y: ArrayLike | None) -> Any:
    """A structured array as two columns. The core checks them."""
    fields = getattr(getattr(y, "dtype", None), "names", None)
    return y if fields is None else np.column_stack([np.asarray(y)[name] for name in fields])


@naming_ours
@with_parameter_docs
class BoostedTreesSurvival(BoostedTrees):
    """Boosted Cox regression, with survival curves that are calibrated on held-out rows.

    ``y`` is a structured array, or two columns: whether the event was seen, and the time of the
    event or of censoring.

    {parameters}

    Attributes
    ----------
    n_estimators_ : int
        The number of rounds.
    validation_score_ : ndarray
        The held-out score before the first round, and after each. For "loss", it is the log
        partial likelihood per event.

    Examples
    --------
    >>> import numpy as np
    >>> from stillwood import BoostedTreesSurvival
    >>> random = np.random.default_rng(0)
    >>> X = random.normal(size=(1000, 3))
    >>> life = random.exponential(np.exp(-X[:, 0]))
    >>> y = np.column_stack([life < 2, np.minimum(life, 2)])
    >>> model = BoostedTreesSurvival(random_state=0).fit(X[:700], y[:700])
    >>> model.score(X[700:], y[700:]) > 0.65
    True
    >>> model.predict_survival(X[700:], times=[0.5, 1]).shape
    (300, 2)
    """

    _learner = "boosted_survival"
    _task = "regression"
    _own_scoring = "concordance"

    def __init__(
        self,
        n_estimators: int | str = "auto",
        *,
        learning_rate: float | str = "auto",
        max_leaf_nodes: int | None = 8,
        max_depth: int | None = None,
        min_samples_leaf: int | float | str = "auto",
        l2_regularization: float = 3.0,
        max_features: int | float | str | None = 0.5,
        max_samples: int | float | None = 0.8,
        max_bins: int = 255,
        splitter: str = "random",
        scoring: Scoring = "loss",
        n_iter_no_change: int | str | None = "auto",
        max_time: MaxTime = None,
        warm_start: bool = False,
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

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = tags.target_tags.positive_only = True
        return tags

    def _outcomes(self, y: Any, *others: Any, **named: Any) -> tuple[Labels | None, dict[str, Any]]:
        return super()._outcomes(_events_and_times(y), *others, **named)

    def _validation_outcomes(self, y_val: ArrayLike, classes: Labels | None) -> dict[str, Any]:
        return super()._validation_outcomes(_events_and_times(y_val), classes)

    def predict(self, X: TableLike, *, offset: ArrayLike | None = None) -> Floats:
        """Each row's risk: the logarithm of its relative hazard. Higher means an earlier event."""
        return self._run("predict", shifted(X, offset)).ravel()  # type: ignore[no-any-return]

    def predict_survival(
        self, X: TableLike, times: ArrayLike, *, offset: ArrayLike | None = None
    ) -> Floats:
        """The probability that each row's event comes after each time, of shape (rows, times).

        The times may be in any order. A curve stays level after the last event of training.
        """
        given = _targets.read_targets(np.atleast_1d(times), "times")
        if given.shape[1] != 1:
            raise ValueError(
                f"times must be a number or a list of numbers; got shape {given.shape}"
            )
        curves: Floats = self._run("predict_survival", shifted(X, offset), given.ravel())
        return curves

    def score(
        self,
        X: TableLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        offset: ArrayLike | None = None,
    ) -> float:
        """Harrell's concordance: 0.5 for risks that tell nothing, and 1 for a perfect order."""
        risks = self.predict(X, offset=offset)
        weights = _targets.read_weights(sample_weight, len(risks))
        return float(_core.concordance(_targets.read_targets(_events_and_times(y)), risks, weights))
