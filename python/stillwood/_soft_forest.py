"""The soft forest, which tunes itself."""

from typing import Any

from stillwood import _core
from stillwood._ensemble import Ensemble
from stillwood._parameter_docs import with_parameter_docs
from stillwood._table_estimator import TableClassifier, TableRegressor
from stillwood._typing import (
    CategoricalFeatures,
    ClassWeight,
    ColumnName,
    Cv,
    Labels,
    NoiseLevel,
    Seed,
)


class SoftForest(Ensemble):
    _learner = "soft_forest"

    def _fitted_state(self, model: _core.Model, classes: Labels | None) -> dict[str, Any]:
        return {"oblique_": model.is_oblique} | super()._fitted_state(model, classes)


@with_parameter_docs
class SoftForestClassifier(SoftForest, TableClassifier):
    """Self-tuning extra-trees for classification, with oblique splits and soft prediction.

    `fit` cross-validates small forests to choose the leaf size, the noise level, and whether splits
    may combine several features. It also calibrates the probabilities.

    {parameters}

    Attributes
    ----------
    estimators_ : sequence of DecisionTreeClassifier
    oblique_ : bool
        Whether the trees have oblique splits.
    min_samples_leaf_ : int
        The leaf size that was used.
    noise_level_ : float
        The noise level that was used.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from stillwood import SoftForestClassifier
    >>> X, y = load_wine(return_X_y=True)
    >>> forest = SoftForestClassifier(random_state=0).fit(X[::2], y[::2])
    >>> forest.score(X[1::2], y[1::2]) > 0.9
    True
    """

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        oblique: bool | str = "auto",
        max_features: int | float | str | None = "sqrt",
        max_depth: int | None = None,
        min_samples_leaf: int | float | str = "auto",
        noise_level: NoiseLevel = "auto",
        calibrate: bool | str = "auto",
        soft_cutoff: float | str = 0.1,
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
class SoftForestRegressor(SoftForest, TableRegressor):
    """Self-tuning extra-trees for regression, with oblique splits and soft prediction.

    `fit` cross-validates small forests to choose the leaf size, the noise level, and whether splits
    may combine several features.

    {parameters}

    Attributes
    ----------
    estimators_ : sequence of DecisionTreeRegressor
    oblique_ : bool
        Whether the trees have oblique splits.
    min_samples_leaf_ : int
        The leaf size that was used.
    noise_level_ : float
        The noise level that was used.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from stillwood import SoftForestRegressor
    >>> X, y = load_diabetes(return_X_y=True)
    >>> forest = SoftForestRegressor(random_state=0).fit(X[::2], y[::2])
    >>> forest.score(X[1::2], y[1::2]) > 0.35
    True
    """

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        oblique: bool | str = "auto",
        max_features: int | float | str | None = 1.0,
        max_depth: int | None = None,
        min_samples_leaf: int | float | str = "auto",
        noise_level: NoiseLevel = "auto",
        soft_cutoff: float | str = 0.1,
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
