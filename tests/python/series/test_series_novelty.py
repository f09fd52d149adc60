import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.base import clone, is_outlier_detector

import stillwood
from stillwood.series import (
    Cases,
    NoveltyDetector,
    PatternForestClassifier,
    PatternForestRegressor,
    PatternTreeClassifier,
    SegmentAndCombineClassifier,
)

SMALL = {"n_patterns": 32, "n_intervals": 800, "random_state": 0}
TIME = np.arange(256)


def machine(size, seed, loads=(1,)):
    """Noise and a shaft's tone, at one of some loads."""
    rng = np.random.default_rng(seed)
    load = np.resize(loads, size)[:, None]
    tone = np.sin(0.5 * TIME + rng.uniform(0, 7, (size, 1)))
    return load * (tone + 0.5 * rng.normal(size=(size, len(TIME)))), load.ravel()


STRANGE = {
    "dead": np.zeros(256),
    "stuck": np.full(256, 0.3),
    "hum": np.sin(0.03 * TIME),
    "new tone": machine(1, 9)[0][0] + np.sin(2.2 * TIME),
    "click": machine(1, 9)[0][0] + 12 * (TIME == 100),
    "between the loads": 3 * machine(1, 9)[0][0],
    "far louder": 1e6 * machine(1, 9)[0][0],
}


@pytest.fixture(scope="module")
def forest():
    return PatternForestClassifier(uncertainty=True, **SMALL).fit(*machine(200, 0, (1, 10)))


@pytest.fixture(scope="module")
def detector():
    return NoveltyDetector(**SMALL).fit(machine(200, 0, (1, 10))[0], sample_rate=1000)


@pytest.mark.parametrize("name", STRANGE)
def test_a_signal_that_was_never_seen_is_flagged(forest, detector, name):
    X = [STRANGE[name]]
    assert forest.novelty(X).tolist() == detector.novelty(X).tolist() == [1]
    assert forest.predict_set(X).all()
    assert detector.predict(X).tolist() == [-1]


def test_the_novelty_of_usual_series_is_uniform_and_leaves_their_sets_alone(forest):
    X = machine(400, 1, (1, 10))[0]
    assert stats.kstest(forest.novelty(X), "uniform").statistic < 0.12
    assert forest.predict_set(X).sum(axis=1).mean() < 1.02


@pytest.mark.parametrize(("contamination", "size"), [(0.1, 100), (0.02, 100), (0.005, 40)])
def test_false_alarms_match_the_contamination(contamination, size):
    def walks(size, seed):
        return np.random.default_rng(seed).standard_t(5, (size, 64)).cumsum(axis=1)

    options = SMALL | {"n_intervals": 200}
    flagged = [
        NoveltyDetector(contamination, **options)
        .fit(walks(size, seed))
        .predict(walks(400, seed + 50))
        for seed in range(20)
    ]
    assert contamination / 2.5 < np.mean(np.array(flagged) < 0) < 1.6 * contamination


def test_with_groups_the_false_alarms_are_those_of_new_machines():
    def fleet(n_machines, seed):
        rng = np.random.default_rng(seed)
        own = np.repeat(rng.normal(size=(n_machines, 64)), 15, axis=0)
        return own + 0.1 * rng.normal(size=own.shape), np.repeat(np.arange(n_machines), 15)

    (X, groups), new = fleet(20, 0), fleet(60, 1)[0]
    detector = NoveltyDetector(0.1, **SMALL)
    assert np.mean(detector.fit(X).predict(new) < 0) > 0.6
    assert np.mean(detector.fit(X, groups=groups).predict(new) < 0) < 0.25


def test_it_says_which_tests_were_unusual(detector):
    tests = detector.unusual_tests(STRANGE["new tone"], None)
    assert sum(test.share for test in tests) == pytest.approx(1)
    first = tests[0]
    assert first.value > first.high > first.low
    assert first.value == detector.feature_values([STRANGE["new tone"]])[0, first.feature]
    low, high = (float(word) for word in first.description.split() if word[0].isdigit())
    assert "spectrum" in str(first)
    assert low <= 2.2 / (2 * np.pi) * 1000 <= high
    assert len(detector.unusual_tests(STRANGE["dead"])) == 5


def test_the_detector_keeps_scikit_learns_conventions(detector, tmp_path):
    X = np.r_[machine(20, 1)[0], list(STRANGE.values())]
    assert is_outlier_detector(detector)
    decisions = detector.decision_function(X)
    np.testing.assert_allclose(decisions, detector.score_samples(X) - detector.offset_)
    np.testing.assert_array_equal(detector.predict(X), np.where(decisions < 0, -1, 1))
    assert set(clone(detector).fit_predict(X[:20])) <= {-1, 1}
    detector.save(tmp_path / "detector.stillwood")
    for again in (
        stillwood.load(tmp_path / "detector.stillwood"),
        pickle.loads(pickle.dumps(detector)),
    ):
        assert again.get_params() == detector.get_params()
        np.testing.assert_array_equal(again.decision_function(X), decisions)
    threads = clone(detector).set_params(n_jobs=3).fit(machine(200, 0, (1, 10))[0])
    np.testing.assert_array_equal(threads.decision_function(X), decisions)


@pytest.mark.parametrize("scale", [2.0**-200, 2.0**200])
def test_units_do_not_matter(detector, scale):
    X = np.r_[machine(5, 1)[0], [STRANGE["hum"]]]
    scaled = NoveltyDetector(**SMALL).fit(scale * machine(200, 0, (1, 10))[0])
    np.testing.assert_allclose(scaled.score_samples(scale * X), detector.score_samples(X), 1e-5)


def test_a_missing_channel_is_novel_unless_training_had_such():
    X = np.random.default_rng(0).normal(size=(81, 2, 50))
    X[0, 1] = np.nan
    assert NoveltyDetector(**SMALL).fit(X[1:]).predict(X[:1]).tolist() == [-1]
    X[1:20, 1] = np.nan
    assert NoveltyDetector(**SMALL).fit(X[1:]).predict(X[:1]).tolist() == [1]


def test_a_stream_gives_the_novelty_of_its_last_window(forest, detector):
    recording = np.r_[machine(2, 3)[0].ravel(), np.zeros(300)]
    ends = np.arange(256, len(recording) + 1, 100)
    for model in (forest, detector):
        stream = model.stream(step=100)
        assert np.isnan(stream.novelty)
        _, early = stream.update(recording[:400], return_novelty=True)
        stream = pickle.loads(pickle.dumps(stream))
        assert stream.novelty == early[-1]
        found = np.r_[early, stream.update(recording[400:], return_novelty=True)[1]]
        expected = model.novelty([recording[end - 256 : end] for end in ends])
        np.testing.assert_array_equal(found[255:], np.repeat(expected, 100)[: len(found) - 255])
        assert np.isnan(found[:255]).all()
        assert found[255] < stream.novelty == 1
        stream.update(np.full(256, np.nan))
        assert np.isnan(stream.novelty)


@pytest.mark.parametrize("options", [{"ridge": False}, {"max_tests": 12}])
def test_a_forest_of_few_tests_still_knows_a_dead_sensor(options):
    X, load = machine(120, 0, (1, 2, 3))
    values = pd.DataFrame({"age": np.arange(120)})
    forest = PatternForestRegressor(**options, **SMALL).fit(Cases(X, values), load)
    new = Cases([X[0] * 1.01, STRANGE["dead"]], pd.DataFrame({"age": [500, 3]}))
    usual, dead = forest.novelty(new)
    assert usual < dead == 1


def test_a_dead_sensor_gets_every_class_from_a_forest_of_few_tests():
    X, load = machine(120, 0, (1, 2, 3))
    forest = PatternForestClassifier(max_tests=8, uncertainty=True, **SMALL).fit(X, load)
    assert forest.n_features_used_ == 8
    assert forest.score(*machine(60, 1, (1, 2, 3))) == 1
    assert forest.predict_set([STRANGE["dead"], X[0]]).sum(axis=1).tolist() == [3, 1]


@pytest.mark.parametrize("length", [128, 1024])
def test_a_normal_series_that_lacks_its_last_sample_is_still_normal(length):
    X = np.random.default_rng(0).normal(size=(200, length))
    assert np.mean(NoveltyDetector(random_state=0).fit(X[:100]).predict(X[100:, :-1]) < 0) < 0.08


def test_a_frozen_channel_is_novel_among_series_of_any_loudness():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(81, 3, 64)) * np.exp(rng.uniform(-6, 0, (81, 3, 1)))
    X[0, 1] = X[0, 1, 0]
    assert NoveltyDetector(**SMALL).fit(X[1:]).predict(X[:1]).tolist() == [-1]
    X[1:20, 1] = 0.5
    assert NoveltyDetector(**SMALL).fit(X[1:]).predict(X[5:6]).tolist() == [1]


def test_a_glitch_in_training_does_not_blind_the_detector():
    X = machine(70, 0)[0]
    X[0, 7], X[30, 9] = -9999, 300
    detector = NoveltyDetector(**SMALL).fit(X)
    assert (detector.predict(list(STRANGE.values())) < 0).all()
    assert np.mean(detector.predict(machine(200, 1)[0]) < 0) < 0.05


def test_what_cannot_be_judged_is_refused_by_name():
    X, y = machine(30, 0, (1, 2))
    with pytest.raises(ValueError, match="at least two different series"):
        NoveltyDetector(**SMALL).fit([X[0]] * 10)
    with pytest.raises(ValueError, match=r"at least 10 normal series.*got 9"):
        NoveltyDetector(**SMALL).fit(X[:9])
    for contamination in (0, 0.6, "auto"):
        with pytest.raises(ValueError, match="contamination"):
            NoveltyDetector(contamination).fit(X)
    with pytest.raises(ValueError, match="no account of usual series"):
        PatternForestClassifier(**SMALL).fit(X[:1], [0]).novelty(X)
    with pytest.raises(ValueError, match="novelty needs a pattern_forest"):
        SegmentAndCombineClassifier(window=8).fit(X, y).stream().update(X[0], return_novelty=True)
    assert not hasattr(PatternTreeClassifier(), "novelty")
