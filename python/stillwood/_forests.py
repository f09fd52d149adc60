"""Random forests and extra-trees."""

from collections.abc import Callable

from stillwood._ensemble import Forest, RegressionForest
from stillwood._parameter_docs import with_parameter_docs
from stillwood._several_labels import SeveralLabels
from stillwood._typing import (
    CategoricalFeatures,
    ClassWeight,
    ColumnName,
    Cv,
    Directions,
    NoiseLevel,
    Seed,
)


@with_parameter_docs
class RandomForestClassifier(Forest, SeveralLabels):
    """A random forest for classification: deep trees, each grown on a sample of the rows.

    ``max_features=None`` is plain bagging.

    {parameters}

    Attributes
    ----------
    estimators_ : sequence of DecisionTreeClassifier
    n_nodes_ : int
        The number of nodes in all trees together.
    oob_score_ : float
        With `oob_score`, the score of the out-of-bag predictions.
    oob_decision_function_ : ndarray
        With `oob_score`, those predictions. A row that every tree drew is NaN, and is not scored.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from stillwood import RandomForestClassifier
    >>> X, y = load_wine(return_X_y=True)
    >>> RandomForestClassifier(oob_score=True, random_state=0).fit(X, y).oob_score_ > 0.95
    True
    """

    _learner = "random_forest"

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        criterion: str = "gini",
        max_depth: int | None = None,
        min_samples_split: int | float = 2,
        min_samples_leaf: int | float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: int | float | str | None = "sqrt",
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        ccp_alpha: float = 0.0,
        monotonic_cst: Directions = None,
        bootstrap: bool = True,
        max_samples: int | float | None = None,
        oob_score: bool | Callable[..., float] = False,
        warm_start: bool = False,
        replace: bool = True,
        perturbation: str | None = None,
        perturbation_strength: float | None = None,
        fixed_structure: bool = False,
        voting: str = "soft",
        noise_level: NoiseLevel = 0.0,
        calibrate: bool | str = "auto",
        soft_cutoff: float | str = "auto",
        class_weight: ClassWeight = None,
        uncertainty: bool = False,
        categorical_features: CategoricalFeatures = "from_dtype",
        cv: Cv = "auto",
        time_column: ColumnName = "auto",
        group_column: ColumnName = None,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self._store(locals())


@with_parameter_docs
class RandomForestRegressor(RegressionForest):
    """A random forest for regression: deep trees, each grown on a sample of the rows.

    ``max_features=None`` is plain bagging.

    {parameters}

    Attributes
    ----------
    estimators_ : sequence of DecisionTreeRegressor
    n_nodes_ : int
        The number of nodes in all trees together.
    oob_score_ : float
        With `oob_score`, the score of the out-of-bag predictions.
    oob_prediction_ : ndarray
        With `oob_score`, those predictions. A row that every tree drew is NaN, and is not scored.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from stillwood import RandomForestRegressor
    >>> X, y = load_diabetes(return_X_y=True)
    >>> RandomForestRegressor(oob_score=True, random_state=0).fit(X, y).oob_score_ > 0.35
    True
    """

    _learner = "random_forest"

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        criterion: str = "squared_error",
        max_depth: int | None = None,
        min_samples_split: int | float = 2,
        min_samples_leaf: int | float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: int | float | str | None = 1.0,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        ccp_alpha: float = 0.0,
        monotonic_cst: Directions = None,
        bootstrap: bool = True,
        max_samples: int | float | None = None,
        oob_score: bool | Callable[..., float] = False,
        warm_start: bool = False,
        replace: bool = True,
        perturbation: str | None = None,
        perturbation_strength: float | None = None,
        fixed_structure: bool = False,
        noise_level: NoiseLevel = 0.0,
        soft_cutoff: float | str = "auto",
        uncertainty: bool = False,
        categorical_features: CategoricalFeatures = "from_dtype",
        cv: Cv = "auto",
        time_column: ColumnName = "auto",
        group_column: ColumnName = None,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self._store(locals())


@with_parameter_docs
class ExtraTreesClassifier(Forest, SeveralLabels):
    """Extremely randomised trees for classification, whose thresholds are drawn at random.

    {parameters}

    Attributes
    ----------
    estimators_ : sequence of DecisionTreeClassifier
    n_nodes_ : int
        The number of nodes in all trees together.
    oob_score_ : float
        With `oob_score`, the score of the out-of-bag predictions.
    oob_decision_function_ : ndarray
        With `oob_score`, those predictions. A row that every tree drew is NaN, and is not scored.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from stillwood import ExtraTreesClassifier
    >>> X, y = load_wine(return_X_y=True)
    >>> len(ExtraTreesClassifier(25, splitter="gaussian").fit(X, y).estimators_)
    25
    """

    _learner = "extra_trees"

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        criterion: str = "gini",
        splitter: str = "uniform",
        min_score: float = 0.1,
        max_depth: int | None = None,
        min_samples_split: int | float = 2,
        min_samples_leaf: int | float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: int | float | str | None = "sqrt",
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        ccp_alpha: float = 0.0,
        monotonic_cst: Directions = None,
        bootstrap: bool = False,
        max_samples: int | float | None = None,
        oob_score: bool | Callable[..., float] = False,
        warm_start: bool = False,
        noise_level: NoiseLevel = 0.0,
        calibrate: bool | str = "auto",
        soft_cutoff: float | str = "auto",
        class_weight: ClassWeight = None,
        uncertainty: bool = False,
        categorical_features: CategoricalFeatures = "from_dtype",
        cv: Cv = "auto",
        time_column: ColumnName = "auto",
        group_column: ColumnName = None,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self._store(locals())


@with_parameter_docs
class ExtraTreesRegressor(RegressionForest):
    """Extremely randomised trees for regression, whose thresholds are drawn at random.

    {parameters}

    Attributes
    ----------
    estimators_ : sequence of DecisionTreeRegressor
    n_nodes_ : int
        The number of nodes in all trees together.
    oob_score_ : float
        With `oob_score`, the score of the out-of-bag predictions.
    oob_prediction_ : ndarray
        With `oob_score`, those predictions. A row that every tree drew is NaN, and is not scored.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from stillwood import ExtraTreesRegressor
    >>> X, y = load_diabetes(return_X_y=True)
    >>> len(ExtraTreesRegressor(25, splitter="gaussian").fit(X, y).estimators_)
    25
    """

    _learner = "extra_trees"

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        criterion: str = "squared_error",
        splitter: str = "uniform",
        min_score: float = 0.1,
        max_depth: int | None = None,
        min_samples_split: int | float = 2,
        min_samples_leaf: int | float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: int | float | str | None = 1.0,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        ccp_alpha: float = 0.0,
        monotonic_cst: Directions = None,
        bootstrap: bool = False,
        max_samples: int | float | None = None,
        oob_score: bool | Callable[..., float] = False,
        warm_start: bool = False,
        noise_level: NoiseLevel = 0.0,
        soft_cutoff: float | str = "auto",
        uncertainty: bool = False,
        categorical_features: CategoricalFeatures = "from_dtype",
        cv: Cv = "auto",
        time_column: ColumnName = "auto",
        group_column: ColumnName = None,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self._store(locals())
