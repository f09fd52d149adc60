"""Names for the types that recur in signatures."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]
Matrix: TypeAlias = NDArray[np.floating[Any]]
Labels: TypeAlias = NDArray[Any]

#: An array, a nested list, a frame of pandas, polars or pyarrow, a dict, or a list of dicts.
TableLike: TypeAlias = Any

Seed: TypeAlias = int | np.random.RandomState | np.random.Generator | None
NoiseLevel: TypeAlias = float | ArrayLike | str
ClassWeight: TypeAlias = Mapping[Any, float] | str | None
CategoricalFeatures: TypeAlias = Sequence[int] | Sequence[str] | ArrayLike | str | None
Directions: TypeAlias = ArrayLike | Mapping[Any, int] | None
