"""The generated series of Geurts (2002), appendix B.2, and the reader of series files."""

import numpy as np

from stillwood._options import draw_seed
from stillwood._typing import Floats, Labels, Seed
from stillwood.series._collections import read_count


def _begin(
    n_samples: int, random_state: Seed, n_classes: int
) -> tuple[np.random.Generator, Labels]:
    """A generator, and class indices in random order and as even in number as can be."""
    size = read_count(n_samples, "n_samples")
    rng = np.random.default_rng(draw_seed(random_state))
    return rng, rng.permutation(np.resize(rng.permutation(n_classes), size))


def _cbf(
    n_samples: int, random_state: Seed, starts: tuple[int, int], longest: int
) -> tuple[Floats, Labels]:
    rng, kind = _begin(n_samples, random_state, 3)
    column = (n_samples, 1)
    start = rng.integers(*starts, column, endpoint=True)
    progress = (np.arange(128) - start) / rng.integers(32, longest, column, endpoint=True)
    shape = np.choose(kind[:, None], [np.ones_like(progress), progress, 1 - progress])
    event = (6 + rng.normal(size=column)) * shape * ((progress >= 0) & (progress <= 1))
    return event + rng.normal(size=event.shape), np.array(["cylinder", "bell", "funnel"])[kind]


def make_cbf(n_samples: int = 300, *, random_state: Seed = None) -> tuple[Floats, Labels]:
    """Saito's cylinders, bells and funnels: a plateau, a rising ramp or a falling one, in noise.

    Returns ``X`` of shape (n_samples, 128), and the labels "cylinder", "bell" and "funnel".
    """
    return _cbf(n_samples, random_state, (15, 31), 96)


def make_cbf_translated(
    n_samples: int = 300, *, random_state: Seed = None
) -> tuple[Floats, Labels]:
    """As `make_cbf`, but the event starts anywhere from 0 to 64, and lasts 32 to 64 steps."""
    return _cbf(n_samples, random_state, (0, 64), 64)


def make_two_patterns(n_samples: int = 300, *, random_state: Seed = None) -> tuple[Floats, Labels]:
    """Two steps between -5 and 5, each up or down, at random places in noise.

    Returns ``X`` of shape (n_samples, 128), and labels such as "up-down".
    """
    rng, kind = _begin(n_samples, random_state, 4)
    lengths = rng.integers(16, 32, (2, n_samples, 1), endpoint=True)
    # One start and then the other, as in Geurts' own sample, which is TwoPatterns in the UCR
    # archive. The thesis does not say, and placing both at once makes another problem.
    spare = 128 - lengths.sum(axis=0)
    first = rng.integers(spare - 1)
    starts = (first, lengths[0] + rng.integers(first + 1, spare))
    X = rng.normal(size=(n_samples, 128))
    for start, length, down in zip(starts, lengths, (kind // 2, kind % 2), strict=True):
        t = np.arange(128) - start
        step = np.where((t < length / 2) == down[:, None], 5.0, -5.0)
        X = np.where((t >= 0) & (t < length), step, X)
    return X, np.array(["up-up", "up-down", "down-up", "down-down"])[kind]


def make_control_charts(
    n_samples: int = 300, *, random_state: Seed = None
) -> tuple[Floats, Labels]:
    """Alcock and Manolopoulos' control charts: noise about 30, with a cycle, a trend or a shift.

    Returns ``X`` of shape (n_samples, 60), and the labels "normal", "cyclic", "increasing",
    "decreasing", "upward" and "downward".
    """
    rng, kind = _begin(n_samples, random_state, 6)
    t = np.arange(1, 61)

    def draw(low: float, high: float) -> Floats:
        return rng.uniform(low, high, (n_samples, 1))

    cycle = draw(10, 15) * np.sin(2 * np.pi * t / draw(10, 15))
    trend = draw(0.2, 0.5) * t
    shift = draw(7.5, 20) * (t >= draw(20, 40))
    signal = np.choose(kind[:, None], [np.zeros_like(trend), cycle, trend, -trend, shift, -shift])
    names = np.array(["normal", "cyclic", "increasing", "decreasing", "upward", "downward"])
    return 30 + 2 * rng.uniform(-3, 3, signal.shape) + signal, names[kind]
