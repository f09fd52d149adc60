"""The bias/variance laboratory: studies of any scikit-learn-compatible estimator."""

from stillwood.studies._ambiguity import ambiguity
from stillwood.studies._bias_variance import bias_variance
from stillwood.studies._comparison import Comparison, Curve, bias_variance_curve, compare
from stillwood.studies._results import BiasVariance, Decomposition, Terms
from stillwood.studies._sources import VarianceSources, variance_sources
from stillwood.studies._stability import split_stability
from stillwood.studies._stability_result import SplitStability

__all__ = [
    "BiasVariance",
    "Comparison",
    "Curve",
    "Decomposition",
    "SplitStability",
    "Terms",
    "VarianceSources",
    "ambiguity",
    "bias_variance",
    "bias_variance_curve",
    "compare",
    "split_stability",
    "variance_sources",
]
