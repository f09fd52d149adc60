"""The tests that see tones, clicks, knocks and trends, and their explanations by frequency."""

import numpy as np
import pytest
from matplotlib import pyplot as plt
from scipy import stats

from stillwood import _core, plot
from stillwood.series import PatternForestClassifier, PatternForestRegressor

RATE = 12_000
FEW_PATTERNS = {"n_patterns": 64, "random_state": 0}


@pytest.fixture(autouse=True)
def no_figure_is_left():
    yield
    plt.close("all")


def tapered(x):
    taper = (1 - ((2 * np.arange(len(x)) + 1) / len(x) - 1) ** 2) ** 2
    size = max(32, 1 << (len(x) - 1).bit_length())
    return np.fft.rfft(taper * (x - np.average(x, weights=taper)), size) * 2 / taper.sum()


def envelope(x, low, high, rate):
    bins = tapered(x)
    unit = (len(bins) - 1) // 16
    power = np.abs(np.fft.ifft(bins[low * unit : high * unit], rate * unit)) ** 2
    return np.abs(np.fft.rfft(power)) * 2 / power.sum()


VIEWS = {
    0: lambda x: x,
    1: np.diff,
    3: lambda x: np.diff(x, 2),
    6: lambda x: np.abs(tapered(x)),
    7: lambda x: envelope(x, 1, 16, 16),
    8: lambda x: envelope(x, 8, 16, 8),
    9: lambda x: envelope(x, 4, 8, 4),
    10: lambda x: envelope(x, 1, 4, 4),
}
STATISTICS = {
    1: np.mean,
    2: np.min,
    3: np.max,
    4: lambda x: x.max() / x.mean(),
    5: np.std,
    6: lambda x: np.polyfit(np.arange(len(x)), x, 1)[0],
    7: lambda x: np.abs(x - x.mean()).max() / x.std(),
    8: lambda x: stats.kurtosis(x, fisher=False),
}


@pytest.mark.parametrize("length", [700, 1024])
def test_summary_tests_equal_numpy_and_scipy(length):
    X = np.random.default_rng(0).normal(3, 1, size=(6, 2, length)) + np.sin(np.arange(length))
    forest = PatternForestClassifier(2, **FEW_PATTERNS).fit(X[1:], [0, 1, 0, 1, 0])
    pool = _core.series.pool(forest._model)
    mixed = [sum(weight * X[0, c] for c, weight in terms) for terms in pool["mixtures"]]
    channels = [*X[0], *mixed]
    values = forest.feature_values(X[:1])[0, len(pool["motif_tests"]) :]
    met, views = set(), {}
    for test, value in zip(pool["interval_tests"], values, strict=True):
        view, channel, statistic, centred, begin, end, _ = test
        if statistic > 0:
            if (view, channel) not in views:
                views[view, channel] = VIEWS[view](channels[channel])
            whole = views[view, channel]
            x = whole[int(begin * len(whole)) : int(end * len(whole))]
            expected = STATISTICS[statistic](x) - centred * x.mean()
            assert value == pytest.approx(expected, rel=1e-8, abs=1e-11), test
            met |= {("view", view), ("statistic", statistic)}
    assert len(met) == len(VIEWS) + len(STATISTICS)


def sine(rng, length, hertz):
    return np.sin(2 * np.pi * hertz * np.arange(length) / RATE + rng.uniform(0, 7))


def weak_tone(rng, faulty):
    return rng.normal(size=4096) + faulty * 0.2 * sine(rng, 4096, 1500)


def hidden_tone(rng, faulty):
    weak = faulty * 10 ** (-50 / 20) * sine(rng, 2000, 2120)
    return sine(rng, 2000, 2000) + weak + 0.002 * rng.normal(size=2000)


def click(rng, faulty):
    return (
        rng.normal(size=4096)
        + faulty * rng.choice([-8, 8]) * np.eye(1, 4096, rng.integers(4096))[0]
    )


def swelling(rng, faulty):
    return rng.normal(size=4096) * (1 + 0.3 * sine(rng, 4096, 160 if faulty else 110))


def drawn(task, size, seed):
    rng, y = np.random.default_rng(seed), np.arange(size) % 2
    return np.array([task(rng, faulty) for faulty in y]), y


@pytest.mark.parametrize("task", [weak_tone, hidden_tone, click, swelling])
def test_a_fault_that_few_tests_see_is_found(task):
    forest = PatternForestClassifier(**FEW_PATTERNS).fit(*drawn(task, 60, 0))
    assert forest.score(*drawn(task, 60, 1)) >= 0.95


@pytest.mark.parametrize("max_tests", [None, 20])
def test_tests_that_stand_out_by_chance_do_not_flatter_the_held_out_score(max_tests):
    scores = []
    for seed in range(4):
        X = np.random.default_rng(seed).normal(size=(80, 128))
        forest = PatternForestClassifier(max_tests=max_tests, oob_score=True, **FEW_PATTERNS)
        scores.append(forest.fit(X, np.arange(80) % 2).oob_score_)
    assert np.mean(scores) < 0.6


@pytest.mark.parametrize(
    ("task", "hertz", "of_envelope"), [(weak_tone, 1500, False), (swelling, 160, True)]
)
def test_a_spectral_test_is_attributed_to_its_frequency(task, hertz, of_envelope):
    forest = PatternForestClassifier(**FEW_PATTERNS).fit(*drawn(task, 60, 0), sample_rate=RATE)
    found = forest.explain(drawn(task, 2, 1)[0][1])
    band, second = found.bands()[:2]  # The lack of the other class's line speaks as loudly.
    assert band.of_envelope == of_envelope
    assert any(one.low - 3 <= hertz <= one.high + 3 for one in (band, second)[: 1 + of_envelope])
    assert band.share > 0.15
    assert "Hz" in repr(found)
    np.testing.assert_allclose(found.base_values + found.values.sum(axis=(0, 1)), found.output)
    spectrum = found.envelope if of_envelope else found.spectrum
    assert spectrum.values.sum(axis=(0, 1))[1] > 0.6 * (found.output - found.base_values)[1]

    ax = plot.series_explanation(found)
    ax.figure.canvas.draw()
    panel = next(
        one
        for one in ax.figure.axes
        if ("envelope" in one.get_xlabel()) == of_envelope and "hertz" in one.get_xlabel()
    )
    assert panel.collections[0].get_array().max() == pytest.approx(band.share)
    assert panel.get_tightbbox().y0 >= 0
    assert len(plot.series_explanation(found, spectra=False).figure.axes) == 1
    assert len(plot.series_explanation(found, spectra=True, ax=plt.subplots()[1]).figure.axes) == 3


def worn(size, seed):
    """A level that falls with the life, which is capped; and a second target of any sign."""
    rng = np.random.default_rng(seed)
    life = rng.uniform(0, 150, size)
    return life[:, None] + rng.normal(0, 3, (size, 40)), np.minimum(life, 100)


def test_a_regression_keeps_to_the_evident_range_of_its_targets():
    X, life = worn(300, 0)
    new = np.r_[worn(100, 1)[0], X[:1] - 400, X[:1] + 400]
    options = {"n_intervals": 400, "oob_score": True, **FEW_PATTERNS}
    forest = PatternForestRegressor(**options).fit(X, life)
    for lives in (forest.predict(new), forest.oob_prediction_):
        assert 0 <= lives.min() < 5
        assert lives.max() == 100
    found = forest.explain(new[-1])
    np.testing.assert_allclose(found.base_values + found.values.sum(axis=(0, 1)), found.output)
    both = PatternForestRegressor(**options).fit(X, np.c_[life, life / 2]).predict(new)
    assert (both.min(), both.max()) == (0, 100)
    free = PatternForestRegressor(**options).fit(X, X.mean(axis=1) - 75)
    assert not free._model.parts()["clip"]
