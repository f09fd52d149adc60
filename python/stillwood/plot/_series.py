"""The pictures of series and their models."""

from stillwood.plot._series_forest import time_importances, top_patterns
from stillwood.plot._series_patterns import class_descriptions, match_path, pattern, pattern_tree
from stillwood.plot._series_windows import proba_along, prototypes

__all__ = [
    "class_descriptions",
    "match_path",
    "pattern",
    "pattern_tree",
    "proba_along",
    "prototypes",
    "time_importances",
    "top_patterns",
]
