"""Logs of many subjects and runs, and numeric targets."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

from stillwood.series import PatternForestClassifier, windows


def fleet(seed=0):
    """Each row's ``x`` is its number, so that a window tells which rows it holds."""
    rng = np.random.default_rng(seed)
    runs = [
        pd.DataFrame({"subject": subject, "run": run, "seconds": np.arange(size) / 50})
        for subject in "bac"
        for run in (1, 2)
        for size in [rng.integers(30, 60)]
    ]
    log = pd.concat(runs, ignore_index=True)
    life = log.groupby(["subject", "run"]).cumcount(ascending=False)
    return log.assign(x=np.arange(len(log)), y=rng.normal(size=len(log)), life=life)


def by_a_loop(log, length, step):
    return np.array(
        [
            run["x"].to_numpy()[start : start + length]
            for _, run in log.groupby(["subject", "run"], sort=False)
            for start in range(0, len(run) - length + 1, step)
        ]
    )


@pytest.mark.parametrize(
    "form",
    [
        lambda log: log,
        lambda log: pl.from_dict(log.to_dict("list")),
        lambda log: log.set_index(["subject", "run", "seconds"]),
        lambda log: log.sort_values("seconds", kind="stable"),
    ],
)
@pytest.mark.parametrize(("length", "step"), [(10, 1), (30, 7)])
def test_each_run_is_cut_by_itself_and_its_target_is_taken_at_the_end(form, length, step):
    log = fleet()
    X, y, groups = windows(form(log), "life", length, step, by=["subject", "run"])
    rows = by_a_loop(log, length, step)
    assert X.channel_names == ["x", "y"]
    np.testing.assert_array_equal(X[:, 0], rows)
    np.testing.assert_array_equal(y, log["life"].to_numpy()[rows[:, -1]])
    np.testing.assert_array_equal(groups, log["subject"].to_numpy()[rows[:, 0]])


def test_a_named_clock_sorts_the_rows_and_shows_the_gaps():
    log = fleet().rename(columns={"seconds": "cycle"})
    mixed = log.drop(index=5).sample(frac=1, random_state=0)
    X, y, _ = windows(mixed, log["life"].drop(index=5), 10, 10, by=["subject", "run"], time="cycle")
    first = np.argmin(X[:, 0, 0])
    np.testing.assert_array_equal(X[first, 0], [0, 1, 2, 3, 4, np.nan, 6, 7, 8, 9])
    assert y[first] == log["life"][9]


def test_a_capped_target_is_no_channel():
    log, by = fleet(), ["subject", "run"]
    X, y, _ = windows(log, log["life"].clip(upper=20), 10, 1, by=by)
    assert X.channel_names == ["x", "y"]
    assert set(y) == set(range(21))
    assert windows(log, log["life"].clip(upper=20) / 3, 10, 1, by=by)[0].channel_names == ["x", "y"]
    with pytest.raises(ValueError, match="'life' of the recording gives the labels away"):
        windows(log, np.minimum(log["life"].to_numpy(), 20), 10, 1, by=by)
    X, y, _ = windows(log, log["y"].shift(-1), 10, 1, by=by)  # A forecast.
    assert "y" in X.channel_names
    assert not np.isnan(y).any()


def test_numbers_that_last_are_classes_unless_the_task_says_otherwise():
    x, stage = np.arange(100.0), np.arange(100) // 25
    X, y, _ = windows(x, stage, 10, 5, by=np.zeros(100))
    assert (stage[X[:, 0, 0].astype(int)] == y).all()
    assert len(y) == 16
    X, y, _ = windows(x, stage, 10, 5, by=np.zeros(100), task="regression")
    np.testing.assert_array_equal(y, stage[9::5])
    with pytest.raises(ValueError, match="no window of 10 samples has one label throughout"):
        windows(x, x, 10, 5, task="classification")


def test_classes_that_chatter_are_still_classes():
    labels = np.repeat([0, 1, 0, 1, 2, 1, 2], [1000, 1, 1, 1000, 1, 1, 1000])
    X, y, _ = windows(np.arange(len(labels)), labels, 100, 50)
    assert (labels[np.asarray(X[:, 0], int)] == y[:, None]).all()


def test_ids_may_come_beside_the_log_in_any_order():
    log = fleet()[["x", "y", "life"]].assign(unit=fleet().groupby(["subject", "run"]).ngroup())
    for recording, by in [
        (log, log["unit"]),
        (log.drop(columns="unit"), log["unit"].tolist()),
        (
            log.set_axis("row " + log.index.astype(str)),
            log["unit"].set_axis("row " + log.index.astype(str))[::-1],
        ),
    ]:
        X, _, groups = windows(recording, "life", 10, 10, by=by)
        assert X.channel_names == ["x", "y"]
        np.testing.assert_array_equal(groups, log["unit"].to_numpy()[np.asarray(X[:, 0, 0], int)])


def test_the_windows_of_one_long_run_are_in_groups_that_share_no_sample():
    X, y, groups = windows(np.arange(1000), np.arange(1000)[::-1] / 7, 20, 4)
    np.testing.assert_array_equal(y, (999 - X[:, 0, -1]) / 7)
    samples = [set(X[groups == group].ravel()) for group in np.unique(groups)]
    assert len(samples) == 5
    assert sum(map(len, samples)) == len(set().union(*samples))


def test_the_held_out_score_is_that_of_new_subjects():
    rng = np.random.default_rng(0)
    subjects = np.repeat(np.arange(24), 200)
    log = pd.DataFrame({"who": subjects, "x": rng.normal(rng.normal(0, 9, 24)[subjects], 0.1)})
    X, y, _ = windows(log, subjects % 2 == 0, 20, 20, by="who")
    forest = PatternForestClassifier(
        40, n_patterns=0, n_intervals=100, max_features=None, oob_score=True, random_state=0
    )
    assert forest.fit(X, y).oob_score_ < 0.75 < 0.9 < forest.fit(np.asarray(X), y).oob_score_


def test_a_log_that_cannot_be_cut_says_why():
    log, by = fleet(), ["subject", "run"]
    with pytest.warns(UserWarning, match=r"\d of the 6 runs have fewer than 45 samples"):
        windows(log, "life", 45, 1, by=by)
    for change, message in [
        ({"length": 90}, "the longest run has only"),
        ({"by": "unit"}, "no column 'unit'; it has"),
        ({"by": "subject"}, "different values at the one time stamp"),
        ({"by": np.zeros(3)}, "an id for each of the recording's"),
        ({"labels": "wear"}, "no such column"),
        ({"task": "number"}, "task must be"),
        ({"labels": log["subject"], "task": "regression"}, "must be numbers"),
        ({"recording": log.assign(run=log["run"].where(log.index != 3))}, "no value at row 3"),
    ]:
        given = {"recording": log, "labels": "life", "length": 10, "step": 1, "by": by}
        with pytest.raises(ValueError, match=message):
            windows(**given | change)
