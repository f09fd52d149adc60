"""The pictures of tabular models and of studies."""

from stillwood.plot._trees import tree

__all__ = ["tree"]
