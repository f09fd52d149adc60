"""Pattern forests as C, on this computer. `make embedded` runs the same on a Cortex-M4."""

from functools import cache

import numpy as np
import pytest
from test_export_c import CHECKED, STRICT, compiled, in_an_empty_folder  # noqa: F401
from test_export_models import assert_close, outputs

from stillwood import _core, export
from stillwood.series import Cases, PatternForestClassifier, PatternForestRegressor

pytestmark = pytest.mark.slow

#: Of each: the channels, the length, and the options. A pool that is kept whole has every view.
FORESTS = {
    "forest of 24 tests": (3, 64, {"max_tests": 24}),
    "whole pool": (2, 600, {"max_tests": 2000, "n_patterns": 112, "n_intervals": 1000}),
    "trees alone": (1, 40, {"max_tests": 10, "ridge": False, "calibrate": False}),
    "motifs alone": (1, 40, {"max_tests": 10, "n_intervals": 0}),
    "resampled": (2, 50, {"max_tests": 20, "resample": 32, "resample_method": "mean"}),
    "regression": (2, 30, {"max_tests": 16}),
}


def signals(name, size, seed):
    """In steps of an eighth, so that values tie and float32 holds them."""
    n_channels, length, _ = FORESTS[name]
    rng, y = np.random.default_rng(seed), np.arange(size) % 3
    tones = np.sin(np.arange(length) * (0.3 + y[:, None, None]) + rng.uniform(0, 7, (size, 1, 1)))
    return np.round(8 * rng.normal(0.4 * tones + 50, 1, (size, n_channels, length))) / 8, y


@cache
def pattern_forest(name):
    options = {"n_patterns": 64, "n_intervals": 400, "random_state": 0} | FORESTS[name][2]
    X, y = signals(name, 45, 0)
    if name == "regression":
        return PatternForestRegressor(8, **options).fit(X, np.c_[y, X[:, 0].std(axis=1)])
    return PatternForestClassifier(8, **options).fit(X, y)


def recording(name):
    """With gaps, a dead stretch, a channel that is lost, and a pause of all."""
    length = FORESTS[name][1]
    x = np.concatenate(signals(name, 8, 2)[0], axis=1)
    x[np.random.default_rng(0).random(x.shape) < 0.03] = np.nan
    x[0, :3] = x[0, length - 4 : length + 9] = np.nan
    x[:, 2 * length : 3 * length] = 50
    x[-1, 3 * length : 4 * length + length // 2] = np.nan
    x[:, 5 * length : 6 * length + 2] = np.nan
    return x


def streamed(forest, x):
    """As the export's default stream: a row for each instant, which ends with the novelty."""
    stream = forest.stream(step=forest._model.parts()["usual_length"] // 2)
    return np.column_stack(stream.update(x, return_novelty=True))


def assert_same_stream(found, expected, dtype):
    np.testing.assert_array_equal(np.isnan(found), np.isnan(expected))
    assert_close(np.nan_to_num(found), np.nan_to_num(expected), dtype)


@pytest.mark.parametrize("name", FORESTS)
def test_a_series_and_a_stream_get_the_librarys_predictions_and_novelty(name):
    forest, X = pattern_forest(name), signals(name, 30, 1)[0]
    assert forest.n_features_used_ <= FORESTS[name][2]["max_tests"]
    X[::2, :, 5:8], X[1, -1, :], X[3] = np.nan, np.nan if X.shape[1] > 1 else 0, 7
    assert_close(compiled(forest, np.float64)(X), outputs(forest, X), np.float64)
    x = recording(name)
    found = compiled(forest, np.float32, [*STRICT, *CHECKED, "-DSTREAM"])(x.T)
    assert_same_stream(found, streamed(forest, x), np.float32)


def test_the_whole_pool_has_every_view_and_statistic():
    pool = _core.series.pool(pattern_forest("whole pool")._model)
    assert {test[0] for test in pool["interval_tests"] + pool["motifs"]} == set(range(11))
    assert {test[2] for test in pool["interval_tests"]} == set(range(9))


def test_series_of_unequal_lengths_are_predicted_up_to_the_window():
    X, y = signals("forest of 24 tests", 45, 0)
    cut = [x[:, : 4 + 7 * i % 60] for i, x in enumerate(X)]
    forest = PatternForestClassifier(
        8, max_tests=300, n_patterns=64, n_intervals=100, random_state=0
    )
    run, window = compiled(forest.fit(cut, y)), forest._model.parts()["usual_length"]
    for length in (1, 2, 3, 11, window):
        short = X[:8, :, :length]
        assert_close(run(short, str(length)), forest.predict_proba(short), np.float64)
    assert np.isnan(run(X[:2], "64")).all()
    assert "MODEL_LENGTH 64" in export.to_c(forest, window=64)


def test_what_a_device_cannot_run_is_refused_by_name():
    X, y = signals("trees alone", 20, 0)
    small = {"n_patterns": 16, "n_intervals": 40}
    with pytest.raises(ValueError, match="Fit it with max_tests"):
        export.to_c(PatternForestClassifier(**small).fit(X, y))
    with pytest.raises(ValueError, match="case values cannot be exported"):
        export.to_c(PatternForestClassifier(max_tests=5, **small).fit(Cases(X, y), y))
    for options in ({"window": 2}, {"step": 0}, {"memory": 0}, {"window": 10**8}):
        with pytest.raises(ValueError, match=next(iter(options))):
            export.to_c(pattern_forest("motifs alone"), **options)
