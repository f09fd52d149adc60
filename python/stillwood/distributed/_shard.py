"""The rows that a worker holds."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stillwood._table_estimator import Training


@dataclass(frozen=True)
class Shard:
    """What some trees learn from: all of a table in memory, or a part of a Dask collection."""

    training: Training
    #: The rows of rare classes that are here beyond the shard's fair share.
    surplus: NDArray[np.bool_] | None = None

    def __sizeof__(self) -> int:
        """Dask spills to disk by this figure."""
        x: Any = self.training.x
        held = (x,) if isinstance(x, np.ndarray) else (x.data, x.indices, x.indptr)
        parts = (*held, self.surplus, *self.training.outcomes.values())
        return sum(getattr(part, "nbytes", 0) for part in parts)
