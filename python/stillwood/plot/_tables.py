"""The pictures of tabular models and of studies."""

from stillwood.plot._choices import pruning_path, score_curve
from stillwood.plot._stability import most_frequent_structure, split_stability, stability_tree
from stillwood.plot._studies import bias_variance, bias_variance_curve, comparison, variance_sources
from stillwood.plot._surfaces import crisp_and_soft, decision_surface
from stillwood.plot._trees import tree

__all__ = [
    "bias_variance",
    "bias_variance_curve",
    "comparison",
    "crisp_and_soft",
    "decision_surface",
    "most_frequent_structure",
    "pruning_path",
    "score_curve",
    "split_stability",
    "stability_tree",
    "tree",
    "variance_sources",
]
