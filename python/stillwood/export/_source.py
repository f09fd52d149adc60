"""What an estimator that is to be exported predicts with."""

from dataclasses import dataclass
from typing import Any

from sklearn.frozen import FrozenEstimator
from sklearn.utils.validation import check_is_fitted

from stillwood import _core
from stillwood._estimator import Estimator
from stillwood._softened import _like, _numbers, _Softened
from stillwood._sparse import dense
from stillwood._table_estimator import TableEstimator
from stillwood._typing import Floats, Matrix, TableLike
from stillwood.series import PatternTreeClassifier
from stillwood.series._base_forest import BasePatternForest


@dataclass(frozen=True)
class Source:
    #: As it was given.
    model: Any
    #: The one that holds the trees, which a softened model wraps.
    estimator: Estimator
    #: Of a softened model: the prediction is the mean over a row plus each row of this.
    noise: Floats | None = None

    @property
    def core(self) -> _core.Model:
        return self.estimator._fitted()

    @property
    def is_series(self) -> bool:
        return not isinstance(self.estimator, TableEstimator)

    @property
    def has_pool(self) -> bool:
        return isinstance(self.estimator, BasePatternForest)

    @property
    def feature_names(self) -> list[str]:
        """Of the columns of `encode`, if the table's had names."""
        names = self.core.feature_names
        return names and names + [name for name, *_ in self.core.extracted]

    @property
    def categories(self) -> dict[int, list[str]]:
        """By feature, the name of each code."""
        named = self.core.categorical | self.core.ordered
        return {feature: named[feature] for feature in sorted(named) if named[feature]}

    def code(self, X: TableLike) -> Matrix:
        """A table as the trees read it."""
        assert isinstance(self.estimator, TableEstimator)
        if self.noise is not None:
            coder = self.model._coder
            X = _like(X, coder.names, _numbers(coder.code(X, type(self.model).__name__)))
        return dense(self.estimator._code(X))


def source_of(model: Any, *, patterns: bool = False) -> Source:
    """Refuses all but a fitted model of tables or, with ``patterns``, a pattern tree or forest."""
    if isinstance(model, _Softened):
        return _softened(model)
    if not isinstance(model, Estimator):
        raise TypeError(f"expected a Stillwood model of tables; got {type(model).__name__}")
    if not isinstance(model, TableEstimator) and not (
        patterns and isinstance(model, PatternTreeClassifier | BasePatternForest)
    ):
        raise ValueError(
            f"a model of series cannot be exported so; got {type(model).__name__}. Only a "
            "PatternTreeClassifier, or a pattern forest with max_tests, can be, by to_c. To run "
            "any other from C or C++, save it."
        )
    model._fitted()
    if isinstance(model, BasePatternForest):
        _check_fits_a_device(model)
    return Source(model, model)


def _check_fits_a_device(forest: BasePatternForest) -> None:
    if forest._fitted().options.get("max_tests", "none") == "none":
        raise ValueError(
            f"a model of series with {forest.n_features_used_:,} tests cannot be exported; got "
            f"{type(forest).__name__}. Fit it with max_tests, such as 64; or save it, and run it "
            "from C or C++"
        )
    if forest.case_value_names_:
        raise ValueError(
            "a pattern forest with case values cannot be exported. Give them as constant channels; "
            "or save it, and run it from C or C++"
        )


def _softened(model: _Softened) -> Source:
    check_is_fitted(model, "noise_")
    inner = model.estimator_
    inner = inner.estimator if isinstance(inner, FrozenEstimator) else inner
    if not isinstance(inner, TableEstimator):
        raise TypeError(
            f"a {type(model).__name__} can be exported only around a Stillwood tree or ensemble; "
            f"got {type(inner).__name__}"
        )
    if inner._fitted().extracted:
        raise ValueError(
            f"a {type(model).__name__} around a model that extracts features from dates or text "
            "cannot be exported"
        )
    if model.noise_[:, list(inner.categories_)].any():
        raise ValueError(
            f"a {type(model).__name__} that adds noise to categories cannot be exported; give "
            "those features a noise_level of 0"
        )
    return Source(model, inner, model.noise_)
