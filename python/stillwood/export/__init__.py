"""Models for other libraries and devices. What those cannot represent exactly is refused."""

from stillwood.export._c import to_c
from stillwood.export._encode import encode
from stillwood.export._onnx import to_onnx
from stillwood.export._shap import to_shap
from stillwood.export._treelite import to_treelite

__all__ = ["encode", "to_c", "to_onnx", "to_shap", "to_treelite"]
