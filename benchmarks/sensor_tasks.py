"""Generated tasks of the kinds that a plant has. Each is at 12 kHz, with a fault in class 1."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.signal import lfilter

Floats = NDArray[np.float64]
RATE = 12_000


def sine(rng: Generator, length: int, hertz: float) -> Floats:
    return np.sin(2 * np.pi * hertz * np.arange(length) / RATE + rng.uniform(0, 2 * np.pi))


def rumble(rng: Generator, length: int) -> Floats:
    """Noise that is far stronger at low frequencies."""
    return lfilter([1], [1, -0.9], rng.normal(size=length))


def weak_tone(rng: Generator, faulty: bool) -> Floats:
    return rng.normal(size=16384) + faulty * 0.1 * sine(rng, 16384, 1234)


def weaker_tone(rng: Generator, faulty: bool) -> Floats:
    return rng.normal(size=16384) + faulty * 0.06 * sine(rng, 16384, 4321)


def wandering_tone(rng: Generator, faulty: bool) -> Floats:
    return rng.normal(size=8192) + faulty * 0.2 * sine(rng, 8192, rng.uniform(200, 5800))


def tone_in_rumble(rng: Generator, faulty: bool) -> Floats:
    x = rumble(rng, 5000) + faulty * 0.2 * sine(rng, 5000, rng.uniform(2000, 3000))
    return x * rng.uniform(0.5, 2)


def hidden_tone(rng: Generator, faulty: bool) -> Floats:
    weak = faulty * 10 ** (-50 / 20) * sine(rng, 2048, 1120)
    return sine(rng, 2048, 1000) + weak + 0.003 * rng.normal(size=2048)


def sideband(rng: Generator, faulty: bool) -> Floats:
    hertz = rng.uniform(2900, 3100)
    weak = faulty * 10 ** (-50 / 20) * sine(rng, 3000, hertz + 120)
    return sine(rng, 3000, hertz) + weak + 0.003 * rng.normal(size=3000)


def click(rng: Generator, faulty: bool) -> Floats:
    x = rng.normal(size=16384)
    x[rng.integers(len(x))] += faulty * rng.choice([-8, 8])
    return x


def click_in_rumble(rng: Generator, faulty: bool) -> Floats:
    x = rumble(rng, 4096) + 5 * sine(rng, 4096, 50)
    x[rng.integers(len(x))] += faulty * rng.choice([-8, 8])
    return x


def knocks(rng: Generator, faulty: bool) -> Floats:
    """Both classes strike a resonance with the same power, at different rates."""
    period = RATE / (107 if faulty else 90)
    times = (np.arange(100) + rng.uniform()) * period + rng.normal(0, 0.02 * period, 100)
    strikes = np.zeros(8192)
    strikes[times[(times >= 0) & (times < 8192)].astype(int)] = 1
    strikes *= rng.normal(1, 0.2, 8192) * rng.choice([-1, 1], 8192) * period**0.5
    return 0.2 * lfilter([1], [1, -0.3, 0.81], strikes) + rng.normal(size=8192)


def drift(rng: Generator, faulty: bool) -> Floats:
    return rng.normal(rng.normal(), 1, 4096) + faulty * np.linspace(-0.2, 0.2, 4096)


TASKS: dict[str, Callable[[Generator, bool], Floats]] = {
    "a tone of 0.1 deviations in 16,384 samples": weak_tone,
    "a tone of 0.06 deviations": weaker_tone,
    "a tone of 0.2 deviations at any frequency": wandering_tone,
    "a tone in rumble of any loudness": tone_in_rumble,
    "a tone 50 dB below another, 120 Hz from it": hidden_tone,
    "the same, where both wander": sideband,
    "a click of 8 deviations in 16,384 samples": click,
    "a click in rumble and hum": click_in_rumble,
    "knocks at 107 Hz against 90 Hz": knocks,
    "a drift of 0.4 deviations": drift,
}


def draw(
    task: Callable[[Generator, bool], Floats], size: int, seed: int
) -> tuple[Floats, NDArray[np.int64]]:
    rng, y = np.random.default_rng(seed), np.arange(size) % 2
    return np.array([task(rng, bool(faulty)) for faulty in y]), y
