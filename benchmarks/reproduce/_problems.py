"""The thesis' classification problems, in the sizes of its table 5.2."""

import csv
import gzip
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from stillwood.datasets import make_twonorm

from ._frame import Settings

#: By name: the rows of the pool, a learning sample, the validation set and the test set.
SIZES = {
    "two-norm": (7000, 300, 1000, 2000),
    "waveform": (3000, 300, 1000, 1000),
    "satellite": (3435, 500, 1000, 2000),
    "pendigits": (5494, 500, 2000, 3498),
}


@dataclass(frozen=True, eq=False)
class Problem:
    name: str
    n_train: int
    pool: tuple[Any, Any]
    validation: tuple[Any, Any]
    test: tuple[Any, Any]
    settings: Settings

    def sampling(self, n_train: int | None = None) -> dict[str, Any]:
        """The arguments that every study takes."""
        return {
            "n_train": n_train or self.n_train,
            "n_repeats": self.settings.n_repeats,
            "n_jobs": self.settings.n_jobs,
            "random_state": self.settings.seed,
        }

    def protocol(self, n_train: int | None = None) -> dict[str, Any]:
        """Those of a study that predicts, and may tune itself on the validation set."""
        return self.sampling(n_train) | {
            "X_test": self.test[0],
            "y_test": self.test[1],
            "fit_params": {"X_val": self.validation[0], "y_val": self.validation[1]},
        }


def read_table(path: Path) -> tuple[Any, Any]:
    """Numeric features, and the class numbers of the last column."""
    with gzip.open(path, "rt", encoding="utf-8") as file:
        cells = np.array(list(csv.reader(file))[1:])
    return cells[:, :-1].astype(np.float64), np.unique(cells[:, -1], return_inverse=True)[1]


def load(name: str, settings: Settings) -> Problem | None:
    """The last rows are the test set, and the others are shuffled. None if the file is absent."""
    n_pool, n_train, n_validation, n_test = SIZES[name]
    n_rows = n_pool + n_validation + n_test
    if name == "two-norm":
        X, y = make_twonorm(n_rows, random_state=settings.seed)
    elif path := settings.find(f"tabular/{name}.csv.gz"):
        X, y = read_table(path)
        if len(y) != n_rows:
            raise ValueError(f"{path} has {len(y)} rows, but the thesis' {name} has {n_rows}")
    else:
        return None
    order = np.random.default_rng(settings.seed).permutation(n_pool + n_validation)
    parts = (order[:n_pool], order[n_pool:], np.arange(n_rows - n_test, n_rows))
    pool, validation, test = ((X[rows], y[rows]) for rows in parts)
    return Problem(name, n_train, pool, validation, test, settings)
