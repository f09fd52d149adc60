"""Crisp tabular models for other libraries. What they cannot represent exactly is refused."""

from stillwood.export._encode import encode
from stillwood.export._shap import to_shap
from stillwood.export._treelite import to_treelite

__all__ = ["encode", "to_shap", "to_treelite"]
