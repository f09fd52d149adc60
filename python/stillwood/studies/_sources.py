"""Which of a tree's choices its variance comes from (Geurts, 2002, section 5.5)."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from stillwood.studies._comparison import Comparison
from stillwood.studies._fitting import fit_to_pool
from stillwood.studies._guides import check_tree, fully_grown, with_features_of, with_tests_of
from stillwood.studies._laboratory import Laboratory, check_options
from stillwood.studies._report import Sheet, decimals_for, number

_VARIANTS = ("free", "features fixed", "tests fixed")
_SOURCES = ("feature choice", "thresholds", "leaf estimates")


class VarianceSources(Comparison):
    """The result of `variance_sources`.

    It is a `Comparison` of the tree when ``"free"``, with its ``"features fixed"``, and with its
    whole ``"tests fixed"``.
    """

    _row_name = "tree"

    def variances(self, decomposition: str | None = None) -> dict[str, float]:
        """The variance due to ``"feature choice"``, ``"thresholds"`` and ``"leaf estimates"``.

        They add up to the free tree's. The sources interact, so one can come out negative.
        """
        left = [self[variant].decomposition(decomposition).variance for variant in _VARIANTS]
        return dict(zip(_SOURCES, (-np.diff([*left, 0.0])).tolist(), strict=True))

    def shares(self, decomposition: str | None = None) -> dict[str, float]:
        """Those variances as shares of their sum; NaN if it is 0."""
        total = self["free"].decomposition(decomposition).variance or np.nan
        return {source: part / total for source, part in self.variances(decomposition).items()}

    def _sheets(self) -> list[Sheet]:
        variances, shares = self.variances(), self.shares()
        spec = decimals_for(variances.values())
        rows = [[s, number(variances[s], spec), number(shares[s], ".0%")] for s in _SOURCES]
        return [Sheet("Sources of variance", ["", "variance", "share"], rows), *super()._sheets()]


def variance_sources(estimator: Any, X: Any, y: ArrayLike, **options: Any) -> VarianceSources:
    """Share a tree's variance among its choice of features, its thresholds and its leaves.

    One tree is grown in full on the whole pool. The estimator is then studied three times on the
    same samples: as it is, held to that tree's features, and held to its thresholds too. Each step
    removes one source, and the leaves' estimates, with the choice of where to stop, remain.

    Parameters
    ----------
    estimator : DecisionTreeClassifier or DecisionTreeRegressor
    X, y
        As in `bias_variance`.
    **options
        Any other argument of `bias_variance`. Keep ``n_train`` well below the size of the pool, so
        that the guiding tree is the larger.

    Examples
    --------
    >>> from stillwood import DecisionTreeClassifier, variance_sources
    >>> from stillwood.datasets import make_waveform
    >>> X, y = make_waveform(4000, random_state=0)
    >>> sources = variance_sources(DecisionTreeClassifier(), X, y, n_train=300, n_jobs=1)
    >>> shares = sources.shares("squared_error")
    >>> max(shares, key=shares.get)
    'thresholds'
    """
    check_options("variance_sources", options)
    tree = check_tree(estimator, "variance_sources")
    laboratory = Laboratory([tree], X, y, **options)
    free = laboratory.entry(_VARIANTS[0], tree)
    guide = fit_to_pool(fully_grown(tree), laboratory.problem.pool, free.sampling)
    held = zip(
        _VARIANTS[1:], (with_features_of(guide, tree), with_tests_of(guide, tree)), strict=True
    )
    return VarianceSources(laboratory, [free, *(laboratory.entry(*pair) for pair in held)], "free")
