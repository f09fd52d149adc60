"""Stillwood: decision trees with the variance taken out."""

import sys
from importlib import import_module
from types import ModuleType

from stillwood import datasets, series
from stillwood._auto_forest import AutoForestClassifier, AutoForestRegressor
from stillwood._boosted_trees import BoostedTreesClassifier, BoostedTreesRegressor
from stillwood._boosting import AdaBoostM1Classifier
from stillwood._convert import convert
from stillwood._core import simd_level
from stillwood._core import version as __version__
from stillwood._estimator import load
from stillwood._explanation import Explanation
from stillwood._forests import (
    ExtraTreesClassifier,
    ExtraTreesRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from stillwood._naming import name_methods
from stillwood._ranker import BoostedTreesRanker
from stillwood._report import Report, report
from stillwood._snapshots import read_from_snapshots
from stillwood._soft_forest import SoftForestClassifier, SoftForestRegressor
from stillwood._softened import SoftenedClassifier, SoftenedRegressor
from stillwood._survival import BoostedTreesSurvival
from stillwood._text import export_rules, export_text
from stillwood._trees import DecisionTreeClassifier, DecisionTreeRegressor
from stillwood.studies import (
    BiasVariance,
    Comparison,
    Curve,
    Decomposition,
    SplitStability,
    Terms,
    VarianceSources,
    ambiguity,
    bias_variance,
    bias_variance_curve,
    compare,
    split_stability,
    variance_sources,
)

__all__ = [
    "AdaBoostM1Classifier",
    "AutoForestClassifier",
    "AutoForestRegressor",
    "BiasVariance",
    "BoostedTreesClassifier",
    "BoostedTreesRanker",
    "BoostedTreesRegressor",
    "BoostedTreesSurvival",
    "Comparison",
    "Curve",
    "DecisionTreeClassifier",
    "DecisionTreeRegressor",
    "Decomposition",
    "Explanation",
    "ExtraTreesClassifier",
    "ExtraTreesRegressor",
    "RandomForestClassifier",
    "RandomForestRegressor",
    "Report",
    "SoftForestClassifier",
    "SoftForestRegressor",
    "SoftenedClassifier",
    "SoftenedRegressor",
    "SplitStability",
    "Terms",
    "VarianceSources",
    "__version__",
    "ambiguity",
    "bias_variance",
    "bias_variance_curve",
    "compare",
    "convert",
    "datasets",
    "export_rules",
    "export_text",
    "load",
    "report",
    "series",
    "simd_level",
    "split_stability",
    "variance_sources",
]

name_methods(sys.modules[__name__])
name_methods(series)
read_from_snapshots(sys.modules[__name__])
read_from_snapshots(series)


def __getattr__(name: str) -> ModuleType:
    """Import the parts that need optional packages only when they are used."""
    extra = {"plot": "plot", "export": "export", "distributed": "dask"}.get(name)
    if extra is not None:
        try:
            return import_module(f"stillwood.{name}")
        except ModuleNotFoundError as error:
            raise ImportError(
                f"stillwood.{name} needs {error.name}; install Stillwood with its [{extra}] extra"
            ) from error
    raise AttributeError(f"module 'stillwood' has no attribute {name!r}")
