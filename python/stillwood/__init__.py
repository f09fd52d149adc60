"""Stillwood: decision trees with the variance taken out."""

from importlib import import_module
from types import ModuleType

from stillwood import datasets, series
from stillwood._boosting import AdaBoostM1Classifier
from stillwood._core import simd_level
from stillwood._core import version as __version__
from stillwood._estimator import load
from stillwood._forests import (
    ExtraTreesClassifier,
    ExtraTreesRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from stillwood._soft_forest import SoftForestClassifier, SoftForestRegressor
from stillwood._softened import SoftenedClassifier, SoftenedRegressor
from stillwood._text import export_text
from stillwood._trees import DecisionTreeClassifier, DecisionTreeRegressor
from stillwood.studies import *  # noqa: F403

__all__ = [
    "AdaBoostM1Classifier",
    "DecisionTreeClassifier",
    "DecisionTreeRegressor",
    "ExtraTreesClassifier",
    "ExtraTreesRegressor",
    "RandomForestClassifier",
    "RandomForestRegressor",
    "SoftForestClassifier",
    "SoftForestRegressor",
    "SoftenedClassifier",
    "SoftenedRegressor",
    "__version__",
    "datasets",
    "export_text",
    "load",
    "series",
    "simd_level",
]


def __getattr__(name: str) -> ModuleType:
    """Import the parts that need optional packages only when they are used."""
    if name in ("plot", "export", "distributed"):
        return import_module(f"stillwood.{name}")
    raise AttributeError(f"module 'stillwood' has no attribute {name!r}")
