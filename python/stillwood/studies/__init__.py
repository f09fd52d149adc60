"""The bias/variance laboratory: studies of any scikit-learn-compatible estimator."""

from stillwood.studies._ambiguity import ambiguity
from stillwood.studies._bias_variance import bias_variance
from stillwood.studies._comparison import Comparison, Curve, bias_variance_curve, compare
from stillwood.studies._results import BiasVariance, Decomposition, Terms

__all__ = [
    "BiasVariance",
    "Comparison",
    "Curve",
    "Decomposition",
    "Terms",
    "ambiguity",
    "bias_variance",
    "bias_variance_curve",
    "compare",
]
