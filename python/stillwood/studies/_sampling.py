"""Learning samples drawn from a pool (Geurts, 2002, section 3.2.4)."""

from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

from stillwood import _options
from stillwood._typing import Integers, Labels, Seed

# Not from 0: that stream is the one of default_rng(seed), which may have made the data.
_SPLIT, _SAMPLE, _MODEL, _POOL_MODEL = range(1, 5)


def check_count(value: Any, name: str, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number of at least {least}; got {value!r}")
    return int(value)


def rows_of(amount: Any, total: int, name: str) -> int:
    """A number of rows, given as a count or as a fraction of ``total``."""
    if isinstance(amount, Integral) or not isinstance(amount, Real):
        return check_count(amount, name, 1)
    if not 0 < float(amount) <= 1:
        raise ValueError(f"{name} must be a count, or a fraction in (0, 1]; got {amount!r}")
    return max(1, round(float(amount) * total))


def root_seed(random_state: Seed) -> int:
    return check_count(_options.draw_seed(random_state), "random_state", 0)


def split_rows(
    n_rows: int, test_size: float, groups: Integers | None, seed: int
) -> tuple[Integers, Integers]:
    """The rows of the pool and of the test set. No group is in both."""
    n_test = rows_of(test_size, n_rows, "test_size")
    if n_test >= n_rows:
        raise ValueError(f"test_size={test_size} leaves none of the {n_rows} rows to learn from")
    units = np.arange(n_rows) if groups is None else groups
    sizes = np.bincount(units)
    if len(sizes) < 2:
        raise ValueError("groups has one group only, so no test set can be held out")
    order = np.random.default_rng([seed, _SPLIT]).permutation(len(sizes))
    n_units = 1 + np.abs(np.cumsum(sizes[order])[:-1] - n_test).argmin()
    held_out = np.isin(units, order[:n_units])
    return np.flatnonzero(~held_out), np.flatnonzero(held_out)


@dataclass(frozen=True)
class Sampling:
    """How the learning samples of a study are drawn."""

    n_pool: int
    n_train: int
    n_repeats: int
    replace: bool
    by_group: bool
    seed: int

    def describe(self, size: str | None = None) -> str:
        size = size or f"{self.n_train:,} rows"
        how = "with" if self.replace else "without"
        return (
            f"{self.n_repeats} samples of {size}, drawn "
            f"{'by group and ' if self.by_group else ''}{how} replacement "
            f"from a pool of {self.n_pool:,}"
        )

    def rows(self, repeat: int, groups: Integers | None) -> Integers:
        """One sample. It is the start of the sample that a larger ``n_train`` would give."""
        random = np.random.default_rng([self.seed, _SAMPLE, repeat])
        if groups is None:
            return self._draw(random, self.n_pool)
        shuffled = random.permutation(self.n_pool)
        by_group = shuffled[np.argsort(groups[shuffled], kind="stable")]
        _, starts, sizes = np.unique(groups[by_group], return_index=True, return_counts=True)
        drawn = self._draw(random, len(sizes))
        drawn = drawn[: np.searchsorted(np.cumsum(sizes[drawn]), self.n_train) + 1]
        rows = np.concatenate([by_group[starts[g] : starts[g] + sizes[g]] for g in drawn])
        return rows[: self.n_train]

    def _draw(self, random: np.random.Generator, n_units: int) -> Integers:
        if self.replace:
            return random.integers(n_units, size=self.n_train)
        return random.permutation(n_units)[: self.n_train]

    def model_seeds(self, repeat: int, run: int = 0) -> np.random.Generator:
        return np.random.default_rng([self.seed, _MODEL, repeat, run])

    def pool_seeds(self) -> np.random.Generator:
        return np.random.default_rng([self.seed, _POOL_MODEL])


@dataclass(frozen=True)
class Pool:
    """The cases that learning samples are drawn from."""

    X: Any
    y: Labels
    groups: Integers | None

    def sampling(self, n_train: float | None, n_repeats: int, replace: bool, seed: int) -> Sampling:
        n_pool = len(self.y)
        size = rows_of(0.5 if n_train is None else n_train, n_pool, "n_train")
        if not replace and size >= n_pool:
            raise ValueError(
                f"with replace=False, n_train={size} must be less than the pool's {n_pool} rows, "
                "or the samples could not differ"
            )
        n_repeats = check_count(n_repeats, "n_repeats", 2)
        return Sampling(n_pool, size, n_repeats, bool(replace), self.groups is not None, seed)
