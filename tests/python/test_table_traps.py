"""Tables and validation sets on which a learner would go wrong without a word."""

import numpy as np
import pandas as pd
import pytest

import stillwood as sw
from stillwood.series import PatternForestClassifier

RNG = np.random.default_rng(0)
X, X_TEST = RNG.normal(size=(2, 1500, 5))
NOISE = 0.1 * RNG.normal(size=1500)


def weak(x):
    return x[:, 1] + np.sin(2 * x[:, 2])


@pytest.mark.parametrize(
    "model",
    [sw.BoostedTreesRegressor(random_state=0), sw.AutoForestRegressor(soft=False, random_state=0)],
)
@pytest.mark.parametrize("size", [30, 10_000])
def test_a_dominant_column_hides_no_weaker_one(model, size):
    plans, test_plans = (np.c_[x[:, 0] > 0, x[:, 1:]] for x in (X, X_TEST))
    model.fit(plans, size * plans[:, 0] + weak(X) + NOISE)
    errors = model.predict(test_plans) - size * test_plans[:, 0] - weak(X_TEST)
    assert errors.std() < 0.2


@pytest.mark.parametrize("kind", [sw.BoostedTreesRegressor, sw.AutoForestRegressor])
def test_a_wild_target_does_not_stop_a_robust_loss_early(kind):
    def error(y):
        model = kind(loss="absolute_error", random_state=0).fit(X, y)
        return np.abs(model.predict(X_TEST) - weak(X_TEST)).mean()

    y = weak(X) + NOISE
    assert error(np.where(np.arange(1500) == 7, 999_999, y)) < 1.2 * error(y)


@pytest.mark.parametrize(
    "model",
    [
        sw.AutoForestRegressor(random_state=0),
        sw.RandomForestRegressor(uncertainty=True, random_state=0),
        sw.ExtraTreesRegressor(uncertainty=True, random_state=0),
    ],
)
def test_intervals_cover_a_price_list(model):
    plans = RNG.integers(0, 4, 2000)
    table = pd.DataFrame({"plan": np.array(list("ABCD"))[plans], "x": RNG.normal(size=2000)})
    prices = np.array([9.99, 19.99, 29.99, 49.99])[plans]
    low, high = model.fit(table[:1000], prices[:1000]).predict_interval(table[1000:]).T
    assert ((low <= prices[1000:]) & (prices[1000:] <= high)).mean() > 0.87


@pytest.mark.parametrize(
    "kind", [sw.AutoForestClassifier, sw.SoftForestClassifier, PatternForestClassifier]
)
def test_a_validation_set_that_lacks_a_class_calibrates_nothing(kind):
    y = np.where(X[:200, 0] > 0, "yes", "no")
    with (
        pytest.warns(UserWarning, match="labels that y does not, such as 'Yes'"),
        pytest.raises(ValueError, match="y_val lacks the class 'yes'"),
    ):
        kind().fit(X[:100], y[:100], X_val=X[100:200], y_val=np.char.replace(y[100:], "y", "Y"))


def test_validation_rows_have_weights():
    def fit(x_val, y_val, **more):
        model = sw.BoostedTreesRegressor(random_state=0)
        return model.fit(X[:300], weak(X[:300]), X_val=x_val, y_val=y_val, **more).n_estimators_

    spoilt = weak(X_TEST) * (np.arange(1500) < 500)
    weighted = fit(X_TEST, spoilt, sample_weight_val=spoilt != 0)
    assert weighted == fit(X_TEST[:500], spoilt[:500]) != fit(X_TEST, spoilt)


COUNTS = list(range(5, 1300, 7))


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        (["<5", *map(str, COUNTS)], "numbers as text"),
        ([*map(str, COUNTS), "1300+"], "numbers as text"),
        ([f"${count}" for count in COUNTS], "numbers as text"),
        ([f"{count}%" for count in COUNTS], "numbers as text"),
        ([f"{count:,}" for count in COUNTS], "numbers as text"),
        (list(map(str, pd.to_timedelta(COUNTS, unit="h"))), "durations as text"),
    ],
)
def test_quantities_as_text_do_not_become_categories(texts, cause):
    with pytest.raises(ValueError, match=cause):
        sw.DecisionTreeRegressor().fit(pd.DataFrame({"x": texts}), np.arange(len(texts)))


def test_iso_durations_are_times_and_a_few_bands_are_categories():
    bands = np.resize(["<5", "5", "6", "7+"], len(COUNTS))
    table = pd.DataFrame({"wait": [f"PT{count}H" for count in COUNTS], "band": bands})
    tree = sw.DecisionTreeRegressor().fit(table[::2], COUNTS[::2])
    assert tree.is_categorical_.tolist() == [False, True]


def test_names_that_are_not_text_serve_records_and_categorical_features():
    records = [{"shop": i % 3, 2020: float(i)} for i in range(12)]
    tree = sw.DecisionTreeRegressor(categorical_features=["shop"]).fit(records, range(12))
    assert tree.predict(records).tolist() == list(range(12))
