"""Single decision trees."""

from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.utils import Bunch

from stillwood import _core
from stillwood._options import to_text
from stillwood._parameter_docs import with_parameter_docs
from stillwood._several_labels import SeveralLabels
from stillwood._table_estimator import TableEstimator, TableRegressor
from stillwood._tables import TableCoder
from stillwood._tree_structure import Tree
from stillwood._typing import (
    CategoricalFeatures,
    ClassWeight,
    ColumnName,
    Cv,
    Directions,
    Integers,
    Labels,
    Matrix,
    NoiseLevel,
    Seed,
    TableLike,
)

if TYPE_CHECKING:
    from typing_extensions import Self


class BaseTree(TableEstimator):
    _learner = "decision_tree"

    guide: Any
    max_features: int | float | str | None
    pruning: float | str | None
    tree_: Tree

    def __sklearn_clone__(self) -> "Self":
        """As `clone` does it, but the guide stays fitted."""
        other: Self = super().__sklearn_clone__()
        other.guide = self.guide
        return other

    def _guide_model(self) -> _core.Model | None:
        if self.guide is None:
            return None
        tree = self.guide if isinstance(self.guide, Tree) else getattr(self.guide, "tree_", None)
        if not isinstance(tree, Tree):
            raise ValueError(
                f"guide must be a fitted Stillwood tree, or its tree_; got {self.guide!r}"
            )
        return tree._model

    def _learn_coder(self, X: TableLike) -> tuple[TableCoder, Matrix]:
        guide = self._guide_model()
        if guide is None or not (guide.categorical or guide.ordered or guide.times):
            return super()._learn_coder(X)
        # The guide's tests are written in its own category codes.
        coder = TableCoder.of(guide).extended(X, "the guide")
        return coder, coder.code(X, "the guide")

    def _extras(self) -> dict[str, Any]:
        return {"guide": self._guide_model()}

    def _fitted_state(self, model: _core.Model, classes: Labels | None) -> dict[str, Any]:
        most = {"max_features": to_text(self.max_features)}
        options = _core.Options(self._learner, self._task, most)
        beta = model.tuned.get("pruning", model.options.get("pruning", "none"))
        return super()._fitted_state(model, classes) | {
            "tree_": Tree(model),
            "max_features_": options.candidates_per_node(model.n_features),
            "pruning_": None if beta == "none" else float(beta),
        }

    def apply(self, X: TableLike) -> Integers:
        """The number in ``tree_`` of the leaf that each row reaches without noise."""
        return self._run("apply", X).ravel()  # type: ignore[no-any-return]

    def decision_path(self, X: TableLike) -> Any:
        """A sparse matrix of shape (n_samples, n_nodes) that marks the nodes on each row's path."""
        leaves = self.apply(X)
        return self.tree_.paths_to(leaves)

    def get_depth(self) -> int:
        """The depth of the deepest leaf."""
        self._fitted()
        return self.tree_.max_depth

    def get_n_leaves(self) -> int:
        """The number of leaves."""
        self._fitted()
        return self.tree_.n_leaves

    def pruning_path(self) -> Bunch:
        """The nested subtrees that pruning this fitted tree can give, largest first.

        Returns
        -------
        path : Bunch
            ``betas`` holds the least value of `pruning` that gives each subtree, ``n_leaves`` its
            size, and ``impurities`` its leaves' mean entropy or variance.
        """
        betas, n_leaves, impurities = self._fitted().pruning_path()
        return Bunch(betas=betas, n_leaves=n_leaves, impurities=impurities)

    def prune(self, beta: float) -> "Self":
        """A copy that is pruned as by ``pruning=beta``, without being grown again."""
        model = self._fitted().prune(beta)
        return self._with_model(model, pruning=float(model.options["pruning"]), ccp_alpha=0.0)

    def cost_complexity_pruning_path(
        self, X: TableLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Bunch:
        """Grow a tree, and give its subtrees' ``ccp_alphas``, ``impurities`` and ``n_leaves``."""
        tree = clone(self).set_params(ccp_alpha=0.0, pruning=None).fit(X, y, sample_weight)
        alphas, n_leaves, impurities = tree._model.cost_complexity_path()
        return Bunch(ccp_alphas=alphas, impurities=impurities, n_leaves=n_leaves)

    def score_curve(
        self, X: TableLike, y: ArrayLike, feature: int | str, sample_weight: ArrayLike | None = None
    ) -> Bunch:
        """The ``scores`` of all ``thresholds`` on one feature, as the root sees them."""
        training = self._training(X, y, sample_weight)
        names = training.coder.names
        if feature not in (names if isinstance(feature, str) else range(training.x.shape[1])):
            raise ValueError(f"feature {feature!r} is not a column of X")
        index = names.index(feature) if isinstance(feature, str) else feature
        options = self._core_options(training.classes)
        thresholds, scores = _core.score_curve(options, training.dataset(), index)
        return Bunch(thresholds=thresholds, scores=scores)


@with_parameter_docs
class DecisionTreeClassifier(BaseTree, SeveralLabels):
    """A classification tree that can be pruned, stabilised and softened.

    {parameters}

    Attributes
    ----------
    tree_ : Tree
        The nodes, as arrays.
    n_nodes_ : int
        The number of nodes.
    pruning_ : float or None
        The cost of a split at which the tree was pruned.
    threshold_strength_ : float
        What ``threshold_strength="auto"`` chose.
    noise_level_ : float or ndarray
        The noise level in use.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from stillwood import DecisionTreeClassifier
    >>> X, y = load_wine(return_X_y=True)
    >>> tree = DecisionTreeClassifier(threshold="aggregated", pruning="auto", random_state=0)
    >>> tree.fit(X, y).get_n_leaves() < 30
    True
    """

    def __init__(
        self,
        *,
        criterion: str = "gini",
        splitter: str = "best",
        max_depth: int | None = None,
        min_samples_split: int | float = 2,
        min_samples_leaf: int | float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: int | float | str | None = None,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        ccp_alpha: float = 0.0,
        monotonic_cst: Directions = None,
        threshold: str = "best",
        threshold_strength: float | str | None = None,
        feature_choice: str = "best",
        n_bootstraps: int = 50,
        significance: float | None = None,
        pruning: float | str | None = None,
        growth_order: str = "gain",
        guide: Any = None,
        guide_mode: str = "features",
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
class DecisionTreeRegressor(BaseTree, TableRegressor):
    """A regression tree that can be pruned, stabilised and softened.

    {parameters}

    Attributes
    ----------
    tree_ : Tree
        The nodes, as arrays.
    n_nodes_ : int
        The number of nodes.
    pruning_ : float or None
        The cost of a split at which the tree was pruned.
    threshold_strength_ : float
        What ``threshold_strength="auto"`` chose.
    noise_level_ : float or ndarray
        The noise level in use.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from stillwood import DecisionTreeRegressor
    >>> X, y = load_diabetes(return_X_y=True)
    >>> tree = DecisionTreeRegressor(threshold="aggregated", pruning="auto", random_state=0)
    >>> tree.fit(X, y).get_n_leaves() < 30
    True
    """

    def __init__(
        self,
        *,
        criterion: str = "squared_error",
        splitter: str = "best",
        max_depth: int | None = None,
        min_samples_split: int | float = 2,
        min_samples_leaf: int | float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: int | float | str | None = None,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        ccp_alpha: float = 0.0,
        monotonic_cst: Directions = None,
        threshold: str = "best",
        threshold_strength: float | str | None = None,
        feature_choice: str = "best",
        n_bootstraps: int = 50,
        significance: float | None = None,
        pruning: float | str | None = None,
        growth_order: str = "gain",
        guide: Any = None,
        guide_mode: str = "features",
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
