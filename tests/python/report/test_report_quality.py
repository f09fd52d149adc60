"""A report's figures, against scikit-learn's, and never those of rows that the model has seen."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn import ensemble, metrics

import stillwood as sw
from stillwood._report.coverage import intervals, sets
from stillwood._report.quality import Origin, assess, held_out_quality
from stillwood._report.rows import read

rng = np.random.default_rng(0)
X = rng.normal(size=(900, 4))
z = X[:, 0] + rng.normal(size=900)  # No model can explain more than half of its variance.
labels = np.where(z > 0.8, "rare", "usual")
old, new = slice(500), slice(500, None)


def scores(model, *data, **more):
    return {s.name: (s.value, s.constant) for s in held_out_quality(model, *data, **more).scores}


def origin(model, *data, **more):
    return assess(model, read(model, *data, **more)).origin


@pytest.fixture(scope="module")
def auto():
    return sw.AutoForestClassifier(soft=False, random_state=0).fit(X[old], labels[old])


@pytest.mark.parametrize("rows", [old, new], ids=["training", "new"])
def test_scores_of_classes_are_scikit_learns(auto, rows):
    p = (auto.held_out_predictions_ if rows is old else auto.predict_proba(X[new]))[:, 0]
    rare = labels[rows] == "rare"
    share = np.full(len(p), rare.mean())
    expected = {
        "log loss": metrics.log_loss,
        "accuracy": lambda y, p: metrics.accuracy_score(y, p >= 0.5),
        "ROC AUC": metrics.roc_auc_score,
        "average precision": metrics.average_precision_score,
    }
    found = scores(auto, X[rows], labels[rows])
    assert list(found) == list(expected)
    for name, metric in expected.items():
        assert found[name] == pytest.approx((metric(rare, p), metric(rare, share)))


def test_scores_of_numbers_follow_weights_and_offsets():
    w, exposure = rng.uniform(0.5, 2, 900), rng.uniform(1, 9, 900)
    y, offset = rng.poisson(exposure * np.exp(X[:, 0] / 2)), np.log(exposure)
    model = sw.BoostedTreesRegressor(20, loss="poisson", random_state=0)
    model.fit(X[old], y[old], offset=offset[old])
    y, w, exposure, p = y[new], w[new], exposure[new], model.predict(X[new], offset=offset[new])
    found = scores(model, X[new], y, sample_weight=w, offset=offset[new])
    rate = exposure * (w @ y) / (w @ exposure)
    for name, metric in {
        "Poisson deviance": metrics.mean_poisson_deviance,
        "root mean squared error": metrics.root_mean_squared_error,
        "mean absolute error": metrics.mean_absolute_error,
        "R²": metrics.r2_score,
    }.items():
        assert found[name] == pytest.approx([metric(y, own, sample_weight=w) for own in (p, rate)])


def test_a_quantile_is_judged_by_its_own_loss_beside_the_targets_quantile():
    model = sw.BoostedTreesRegressor(10, loss="quantile", quantile=0.9).fit(X[old], z[old])
    predictions = model.predict(X[new]), np.full(400, np.quantile(z[new], 0.9))
    expected = [metrics.mean_pinball_loss(z[new], own, alpha=0.9) for own in predictions]
    assert scores(model, X[new], z[new]) == {"pinball loss": pytest.approx(expected)}


def test_a_ranker_and_a_survival_model_have_their_own_measures():
    relevance, query = np.digitize(z, [0, 1]), np.arange(900) // 10
    ranker = sw.BoostedTreesRanker(10).fit(X[old], relevance[old], groups=query[old])
    found = scores(ranker, X[new], relevance[new], groups=query[new])["NDCG@10"]
    assert found[0] == ranker.score(X[new], relevance[new], groups=query[new]) > found[1]
    with pytest.raises(ValueError, match="each row's query"):
        held_out_quality(ranker, X[new], relevance[new])

    y = np.column_stack([z > -1, np.exp(-np.maximum(z, -1))])
    model = sw.BoostedTreesSurvival(10).fit(X[old], y[old])
    assert scores(model, X[new], y[new]) == {"concordance": (model.score(X[new], y[new]), 0.5)}
    assert origin(model, X[old], y[old]) is Origin.TRAINING


@pytest.mark.parametrize(
    "model",
    [
        sw.DecisionTreeRegressor(),
        sw.RandomForestRegressor(30),
        sw.ExtraTreesRegressor(20),
        sw.SoftForestRegressor(10, oblique=False, min_samples_leaf=1, noise_level=0),
        sw.BoostedTreesRegressor(40, learning_rate=0.5, min_samples_leaf=2),
    ],
    ids=lambda model: type(model).__name__,
)
def test_a_model_that_knows_its_rows_by_heart_is_not_flattered(model, tmp_path):
    model.set_params(random_state=0).fit(X[old], z[old]).save(tmp_path / "model")
    model = sw.load(tmp_path / "model")
    assert model.score(X[old], z[old]) > 0.9
    assert scores(model, X[old], z[old])["R²"][0] == pytest.approx(
        model.score(X[new], z[new]), abs=0.2
    )
    assert origin(model, X[new], z[new]) is Origin.NEW
    for rows in (rng.permutation(500), np.arange(650), np.arange(250)):
        assert origin(model, X[rows], z[rows]) is Origin.OVERLAP
        assert held_out_quality(model, X[rows], z[rows]) is None


def test_neighbours_copies_and_groups_do_not_vouch_for_each_other():
    customer = np.arange(100).repeat(5)
    x, y = X[customer] + rng.normal(0, 0.05, (500, 4)), rng.normal(size=100)[customer]
    mixed = rng.permutation(500)
    for table, target, more in [
        (x, y, {}),
        (X[customer][mixed], y[mixed], {}),
        (x[mixed], y[mixed], {"groups": customer[mixed]}),
    ]:
        forest = sw.RandomForestRegressor(30, oob_score=True, random_state=0).fit(table, target)
        assert forest.oob_score_ > 0.7
        assert scores(forest, table, target, **more)["R²"][0] < 0.15


def test_a_loaded_auto_forest_gives_what_it_recorded(auto, tmp_path):
    auto.save(tmp_path / "model")
    loaded = sw.load(tmp_path / "model")
    assert scores(loaded) == {"log loss": (auto.held_out_loss_, None)}
    constant = scores(auto, X[old], labels[old])["log loss"][1]
    assert scores(loaded, X[old], labels[old]) == {"log loss": (auto.held_out_loss_, constant)}
    assert scores(auto, X[:600], labels[:600]) == scores(loaded)


def test_a_table_of_the_same_size_and_labels_is_not_taken_for_the_training_table():
    order = np.argsort(labels, kind="stable")
    x, y = X[order], labels[order]
    model = sw.BoostedTreesClassifier(random_state=0).fit(x[::2], y[::2])
    assert origin(model, x[1::2], y[::2]) is Origin.NEW


def test_the_training_table_is_known_with_weights_text_and_any_library():
    words = rng.choice(["the", "pump", "seal", "is", "dry", "old"], (200, 7))
    frame = pd.DataFrame({"a": X[:200, 0], "note": [" ".join(row) for row in words]})
    frame["shop"], y, w = np.arange(200) // 4, labels[:200], rng.random(200)
    model = sw.AutoForestClassifier(soft=False, group_column="shop", class_weight="balanced")
    model.fit(frame, y, w)
    for table in (frame, pl.from_pandas(frame), pa.table(frame).to_reader()):
        assert origin(model, table, y, sample_weight=w) is Origin.TRAINING
    tree = sw.DecisionTreeClassifier(random_state=0).fit(X, labels)
    expected = scores(tree, X, labels)
    assert scores(tree, sparse.coo_array(X), pa.array(labels)) == expected
    assert scores(tree, X.tolist(), labels.tolist()) == expected


def test_a_converted_model_claims_nothing():
    theirs = ensemble.RandomForestRegressor(3, random_state=0).fit(X[old], z[old])
    page = sw.report(sw.convert(theirs), X[old], z[old], n_explained=0)
    assert page.quality is None
    assert "which may not be held out" in page.html


def test_coverage_from_the_training_table_is_near_that_of_new_rows(auto):
    forest = sw.RandomForestRegressor(60, uncertainty=True, random_state=0).fit(X[old], z[old])
    tried, ends = intervals(forest, assess(forest, read(forest, X[old], z[old])).predicted, True)
    inside = (ends[:, :1] <= tried.rows.y) & (tried.rows.y <= ends[:, 1:])
    assert inside.mean() == pytest.approx(0.9, abs=0.05)
    assert np.diff(ends).mean() == pytest.approx(
        np.diff(forest.predict_interval(X[new])).mean(), 0.15
    )

    found = sets(auto, assess(auto, read(auto, X[old], labels[old])).predicted, True)
    assert found[labels[old] == "rare", 0].mean() == pytest.approx(0.9, abs=0.04)
    assert found.mean() == pytest.approx(auto.predict_set(X[new]).mean(), abs=0.06)


def test_many_new_rows_fill_the_leaves_of_a_tiny_model_and_are_still_new():
    model = sw.BoostedTreesRegressor(50, random_state=0).fit(X[:8], z[:8])
    assert origin(model, X[8:], z[8:]) is Origin.NEW
