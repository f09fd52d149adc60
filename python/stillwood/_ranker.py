"""Boosted trees that put the rows of each query in order."""

from typing import Any, ClassVar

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
    MaxTime,
    Scoring,
    Seed,
    TableLike,
    TextFeatures,
)


@naming_ours
@with_parameter_docs
class BoostedTreesRanker(BoostedTrees):
    """LambdaMART: boosted trees that put the most relevant rows of each query first.

    Call ``fit(X, relevance, groups=query)``. A query's rows need not lie together, and stay in one
    fold. The predictions are scores, of which only the order within a query has a meaning.

    {parameters}

    Attributes
    ----------
    n_estimators_ : int
        The number of rounds.
    validation_score_ : ndarray
        The held-out NDCG before the first round, and after each.

    Examples
    --------
    >>> import numpy as np
    >>> from stillwood import BoostedTreesRanker
    >>> X = np.random.default_rng(0).random((1000, 3))
    >>> relevance, query = (4 * X[:, 0]).astype(int), np.arange(1000) // 20
    >>> model = BoostedTreesRanker(random_state=0).fit(X[:800], relevance[:800], groups=query[:800])
    >>> model.score(X[800:], relevance[800:], groups=query[800:]) > 0.95
    True
    """

    _learner = "boosted_ranker"
    _task = "regression"
    _own_scoring = "loss"
    #: A ranker needs its queries, under metadata routing too.
    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": True}
    __metadata_request__score: ClassVar[dict[str, bool]] = {"groups": True}

    ndcg_at: int

    def __init__(
        self,
        n_estimators: int | str = "auto",
        *,
        ndcg_at: int = 10,
        learning_rate: float | str = "auto",
        max_leaf_nodes: int | None = 31,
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

    def predict(self, X: TableLike, *, offset: ArrayLike | None = None) -> Floats:
        """Each row's score. Within a query, a higher one comes first."""
        return self._run("predict", shifted(X, offset)).ravel()  # type: ignore[no-any-return]

    def score(
        self,
        X: TableLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
        offset: ArrayLike | None = None,
    ) -> float:
        """The mean NDCG at rank ``ndcg_at``, over the queries that have a relevant row.

        The queries are ``groups``, or else the ``group_column`` of X.
        """
        scores = self.predict(X, offset=offset)
        if groups is None and self._coder.unused:
            frame = self._coder.read(X, type(self).__name__, "X")
            names, groups = frame.column(self._coder.unused[0]).names()
            groups = groups if any(name is not None for name in names) else None
        if groups is None:
            raise ValueError("score needs each row's query, as groups or in the group_column")
        queries = _targets.read_groups(groups, len(scores))
        weights = _targets.read_weights(sample_weight, len(scores))
        relevance = _targets.read_targets(y).ravel()
        return float(_core.ndcg(relevance, scores, queries, self.ndcg_at, weights))
