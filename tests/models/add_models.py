"""Save one small model of each kind that has none yet, with its inputs and predictions.

Every later release must open these files and predict the same, so they are never rewritten.
"""

from pathlib import Path

import numpy as np
import pandas as pd

import stillwood as sw
from stillwood import series

rng = np.random.default_rng(0)
numbers = rng.normal(size=(60, 3))
colours = rng.choice(["red", "green", "blue"], 60)
amounts = numbers[:, 0] + numbers[:, 1] + 2 * (colours == "green")
grades = np.array(["low", "middle", "high"])[np.digitize(amounts, [0, 1.5])]
numbers[rng.random(numbers.shape) < 0.1] = np.nan
table = pd.DataFrame(numbers, columns=["a", "b", "c"]).assign(colour=colours)
dated = pd.DataFrame(
    {
        2025: pd.to_datetime(np.round(1e7 * numbers[:, 0]), unit="s"),
        2026: pd.Categorical(colours, ["red", "blue", "green"], ordered=True),
    }
)
signals = np.cumsum(rng.normal(size=(24, 2, 30)), axis=2)
rises = signals[:, 0, -1]
trends = np.where(rises > 0, "up", "down")

few = {"n_estimators": 3, "max_depth": 4}
pool = {"n_patterns": 16, "n_intervals": 16, **few}
MODELS = {
    "tree_classifier": (
        sw.DecisionTreeClassifier(pruning="auto", noise_level=0.2, calibrate=True),
        table,
        grades,
    ),
    "tree_regressor": (sw.DecisionTreeRegressor(max_depth=4), table, np.c_[amounts, amounts**2]),
    "random_forest_classifier": (sw.RandomForestClassifier(voting="hard", **few), table, grades),
    "random_forest_regressor": (
        sw.RandomForestRegressor(perturbation="wagging", **few),
        table,
        amounts,
    ),
    "extra_trees_classifier": (sw.ExtraTreesClassifier(**few), table, amounts > 1),
    "extra_trees_regressor": (
        sw.ExtraTreesRegressor(noise_level=[0.1, 0.2, 0.3, 0], **few),
        table,
        amounts,
    ),
    "tree_of_medians": (
        sw.DecisionTreeRegressor(criterion="absolute_error", max_depth=3),
        table,
        amounts,
    ),
    "tree_of_dates": (sw.DecisionTreeRegressor(max_depth=4), dated, amounts),
    "forest_of_two_labels": (
        sw.RandomForestClassifier(**few),
        table,
        np.c_[grades, np.where(amounts > 1, "yes", "no")],
    ),
    "adaboost_m1": (sw.AdaBoostM1Classifier(**few), table, grades),
    "soft_forest_classifier": (
        sw.SoftForestClassifier(oblique=True, noise_level=0.3, calibrate=True, **few),
        table,
        grades,
    ),
    "soft_forest_regressor": (sw.SoftForestRegressor(oblique=True, **few), table, amounts),
    "boosted_vector_leaves": (
        sw.BoostedTreesClassifier(multi_strategy="multi_output_tree", **few),
        table,
        grades,
    ),
    "boosted_trees_classifier": (sw.BoostedTreesClassifier(**few), table, grades),
    "boosted_trees_regressor": (
        sw.BoostedTreesRegressor(loss="gamma", uncertainty=True, **few),
        table,
        np.exp(amounts),
    ),
    "auto_forest_classifier": (
        sw.AutoForestClassifier(),
        table,
        rng.random(60) < 0.4 + 0.1 * amounts,
    ),
    "auto_forest_regressor": (
        sw.AutoForestRegressor(soft=False),
        table,
        amounts + rng.normal(0, 2, 60),
    ),
    "segment_and_combine": (
        series.SegmentAndCombineClassifier(sw.ExtraTreesClassifier(**few), 8, resample=20),
        signals,
        trends,
    ),
    "pattern_tree": (series.PatternTreeClassifier(), signals, trends),
    "pattern_forest_classifier": (series.PatternForestClassifier(**pool), signals, trends),
    "pattern_forest_blend": (
        series.PatternForestClassifier(resample=300, **pool | {"n_patterns": 48}),
        signals,
        trends,
    ),
    "pattern_forest_regressor": (series.PatternForestRegressor(**pool), signals, rises),
}
MODELS["boosted_ranker"] = (
    sw.BoostedTreesRanker(group_column="colour", **few),
    table,
    abs(amounts),
)
MODELS["boosted_survival"] = (
    sw.BoostedTreesSurvival(**few),
    table,
    np.column_stack([np.arange(60) % 4 > 0, np.exp(amounts)]),
)
MODELS["boosted_two_outputs"] = (
    sw.BoostedTreesRegressor(loss="huber", **few),
    table,
    np.column_stack([amounts, amounts**2]),
)
# Between them, these have every kind of member, and the medians.
for name in ("auto_forest_classifier", "pattern_forest_blend", "tree_of_medians"):
    MODELS[f"version_2_{name}"] = MODELS[name]

# The parts of dates in a named zone, text, a group column and a frontier.
words = ["good", "BAD", "crème", "дом", "好", "£5", "0123", "no"]
log = {
    "when": pd.date_range("2024-03-01", periods=60, freq="171h", tz="UTC").tz_localize(None),
    "note": [" ".join(np.random.default_rng(i // 2).choice(words, 9)) for i in range(60)],
    "who": np.arange(60) % 12,
}
logged = pd.DataFrame(log).assign(when=log["when"].tz_localize("UTC").tz_convert("Europe/Brussels"))
MODELS["log"] = (
    sw.BoostedTreesRegressor(
        8, uncertainty=True, time_column="when", group_column="who", text_features=["note"]
    ),
    logged,
    np.arange(60) / 9 + 6 * logged["note"].str.count("good") + rng.normal(size=60),
)

# Tests on every spectrum, a range, and novelty.
long = {"resample": 512, "n_patterns": 16, "n_intervals": 400}
MODELS["pattern_forest_spectra"] = (series.PatternForestRegressor(3, **long), signals, abs(rises))
MODELS["novelty_detector"] = (series.NoveltyDetector(0.3, **long), signals, None)

for name, (model, X, y) in MODELS.items():
    path = Path(__file__).with_name(f"{name}.stillwood")
    if path.exists():
        continue
    model.set_params(random_state=0).fit(X, y).save(path)
    inputs = (
        {"series": X[:6]} if X is signals else {"numbers": numbers[:20], "colours": colours[:20]}
    )
    if X is dated:
        inputs = {"dates": X[2025][:20].to_numpy(), "colours": colours[:20]}
    if X is logged:
        later = log["when"][:20] + pd.Timedelta(days=400)
        X = X[:20].assign(when=later.tz_localize("UTC"))
        inputs = {"when": later.to_numpy(), "note": np.array(log["note"][:20])}
        inputs["intervals"] = model.predict_interval(X)
    X = X[:6] if X is signals else X[:20]
    if hasattr(model, "novelty"):
        inputs["unusual"] = [test.share for test in model.unusual_tests(2 * X[0], 20)]
    if hasattr(model, "predict_survival"):
        inputs["curves"] = model.predict_survival(X, [0.5, 1, 2])
    probabilities = {"probabilities": model.predict_proba(X)} if hasattr(model, "classes_") else {}
    if isinstance(probabilities.get("probabilities"), list):
        probabilities["probabilities"] = np.hstack(probabilities["probabilities"])
    np.savez_compressed(
        path.with_suffix(".npz"), predicted=model.predict(X), **inputs, **probabilities
    )
