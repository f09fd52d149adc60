"""The auto forest, which blends boosted trees and a soft forest."""

from typing import Any

from stillwood._booster import Booster, BoosterClassifier, BoosterRegressor
from stillwood._foreign import naming_ours
from stillwood._parameter_docs import with_parameter_docs
from stillwood._typing import (
    CategoricalFeatures,
    ClassWeight,
    ColumnName,
    Cv,
    Directions,
    Interactions,
    MaxTime,
    Seed,
    TextFeatures,
)


class AutoForest(Booster):
    _learner = "auto_forest"

    members_: list[dict[str, Any]]
    held_out_loss_: float


@naming_ours
@with_parameter_docs
class AutoForestClassifier(AutoForest, BoosterClassifier):
    """The recommended classifier for tables, with nothing to tune.

    It cross-validates several kinds of boosted trees and a soft forest on the same folds, and
    blends them into one calibrated model.

    {parameters}

    Attributes
    ----------
    members_ : list of dict
        One for each candidate that was tried, with its name (``recipe``), its number of trees
        (``size``), its ``weight`` in the blend and its own ``held_out_loss``.
    validation_ : dict
        How rows were held out, and why.
    held_out_loss_ : float
        The blend's log loss on the held-out rows.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from stillwood import AutoForestClassifier
    >>> X, y = load_wine(return_X_y=True)
    >>> model = AutoForestClassifier(random_state=0).fit(X[::2], y[::2])
    >>> model.score(X[1::2], y[1::2]) > 0.9
    True
    """

    def __init__(
        self,
        *,
        soft: bool = True,
        max_time: MaxTime = None,
        class_weight: ClassWeight = None,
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


@naming_ours
@with_parameter_docs
class AutoForestRegressor(AutoForest, BoosterRegressor):
    """The recommended regressor for tables, with nothing to tune.

    It cross-validates several kinds of boosted trees and a soft forest on the same folds, and
    blends them into one model.

    {parameters}

    Attributes
    ----------
    members_ : list of dict
        One for each candidate that was tried, with its name (``recipe``), its number of trees
        (``size``), its ``weight`` in the blend and its own ``held_out_loss``.
    validation_ : dict
        How rows were held out, and why.
    held_out_loss_ : float
        The blend's mean loss on the held-out rows.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from stillwood import AutoForestRegressor
    >>> X, y = load_diabetes(return_X_y=True)
    >>> model = AutoForestRegressor(random_state=0).fit(X[::2], y[::2])
    >>> model.score(X[1::2], y[1::2]) > 0.35
    True
    """

    def __init__(
        self,
        *,
        loss: str = "squared_error",
        quantile: float | None = None,
        tweedie_power: float = 1.5,
        huber_delta: float | str = "auto",
        soft: bool = True,
        max_time: MaxTime = None,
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
