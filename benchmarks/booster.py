"""Boosted trees on claims, queries and censored times, under a time limit, and converted.

The data folder needs structured/INDEX.csv and structured/NAME.csv.gz.
"""

import time
import warnings
from functools import partial
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
import xgboost
from common import least_times, parse_arguments, print_header, print_row, seconds
from sklearn.base import clone
from sklearn.metrics import mean_tweedie_deviance, ndcg_score
from sksurv.ensemble import RandomSurvivalForest
from sksurv.nonparametric import kaplan_meier_estimator
from sksurv.util import Surv
from threadpoolctl import threadpool_limits

import stillwood as sw

QUIET = {"n_jobs": 1, "verbose": -1}
#: The trees that LightGBM grows at its defaults.
SAME_TREES = {
    "n_estimators": 100,
    "splitter": "best",
    "max_features": None,
    "max_samples": None,
    "min_samples_leaf": 20,
    "l2_regularization": 0.0,
    "random_state": 0,
}


def read(data: Path, name: str) -> tuple[pd.DataFrame, Any]:
    path = data / "structured" / f"{name}.csv.gz"
    X = pd.read_csv(path, keep_default_na=False, na_values=[""])
    y = X.pop("target").to_numpy(float)
    return X.astype(dict.fromkeys(X.select_dtypes(exclude="number"), "category")), y


def claims(data: Path) -> None:
    """LightGBM stops early on a tenth of the training rows, or takes its defaults."""
    X, y = read(data, "claims_amount_belgium")
    offset, fold = (
        np.log(X.pop("expo").to_numpy()),
        np.random.default_rng(0).permutation(len(y)) % 30,
    )
    names = ["LightGBM", "LightGBM, stopped", "boosted trees", "auto forest"]
    predicted, times = np.empty((len(names), len(y))), np.zeros(len(names))
    for test in (fold // 10 == k for k in range(3)):
        start = offset + np.log(y[~test].sum() / np.exp(offset[~test]).sum())
        learn, judge = ~test & (fold % 10 > 0), ~test & (fold % 10 == 0)
        plain = lightgbm.LGBMRegressor(objective="tweedie", **QUIET)
        stopped = clone(plain).set_params(
            n_estimators=2000, learning_rate=0.05, early_stopping_rounds=50
        )
        judged = {"eval_set": [(X[judge], y[judge])], "eval_init_score": [start[judge]]}
        for k, (model, rows, more) in enumerate([(plain, ~test, {}), (stopped, learn, judged)]):
            times[k] += seconds(
                partial(model.fit, X[rows], y[rows], init_score=start[rows], **more)
            )
            predicted[k, test] = np.exp(model.predict(X[test], raw_score=True) + start[test])
        for k, kind in enumerate([sw.BoostedTreesRegressor, sw.AutoForestRegressor], 2):
            ours = kind(loss="tweedie", random_state=0)
            times[k] += seconds(partial(ours.fit, X[~test], y[~test], offset=offset[~test]))
            predicted[k, test] = ours.predict(X[test], offset=offset[test])
    columns = [
        "model",
        "deviance over LightGBM's",
        "predicted total over the true",
        "fit time over LightGBM's",
    ]
    print_header("claims_amount_belgium, in three folds.", columns)
    deviances = [mean_tweedie_deviance(y, own, power=1.5) for own in predicted]
    for name, deviance, own, spent in zip(names, deviances, predicted, times, strict=True):
        print_row([name, f"{deviance / deviances[0]:.4f}", own.sum() / y.sum(), spent / times[0]])


def ndcg(y: Any, scores: Any, query: Any) -> float:
    each = [
        rows for rows in (query == q for q in np.unique(query)) if y[rows].any() and rows.sum() > 1
    ]
    return float(np.mean([ndcg_score([2 ** y[rows] - 1], [scores[rows]], k=10) for rows in each]))


def searches(n_queries: int) -> tuple[Any, Any, Any]:
    random = np.random.default_rng(0)
    query = np.repeat(np.arange(n_queries), random.integers(20, 200, n_queries))
    X = random.normal(size=(len(query), 50))
    merit = X[:, 0] + X[:, 1] * X[:, 2] + np.sin(2 * X[:, 3]) + random.normal(size=len(query))
    return X, np.digitize(merit, np.quantile(merit, [0.5, 0.8, 0.93, 0.98])), query


def ranking(data: Path) -> None:
    columns = [
        "set",
        "rows",
        "NDCG@10",
        "LightGBM's",
        "with its trees, LightGBM's fit time over ours",
    ]
    print_header("Both at their defaults, in five folds of queries.", columns)
    tables = {"generated": searches(1000)}
    for name in ("lightgbm_rank", "mq2008_rank"):
        X, y = read(data, name)
        query = X.pop("query").to_numpy()
        tables[name] = X.to_numpy(), y, query
    for name, (X, y, query) in tables.items():
        shuffled, scores = (
            np.random.default_rng(0).permutation(np.unique(query)),
            np.empty((2, len(y))),
        )
        ours, theirs = sw.BoostedTreesRanker(random_state=0), lightgbm.LGBMRanker(**QUIET)
        for test in (np.isin(query, shuffled[k::5]) for k in range(5)):
            train, sizes = (X[~test], y[~test]), np.unique(query[~test], return_counts=True)[1]
            scores[0, test] = ours.fit(*train, groups=query[~test]).predict(X[test])
            scores[1, test] = theirs.fit(*train, group=sizes).predict(X[test])
        fits = [
            partial(sw.BoostedTreesRanker(**SAME_TREES).fit, *train, groups=query[~test]),
            partial(theirs.fit, *train, group=sizes),
        ]
        own, other = least_times(fits, 3)
        print_row([name, len(y), *(f"{ndcg(y, one, query):.4f}" for one in scores), other / own])


def calibration_error(curves: Any, times: Any, y: Any) -> float:
    """The mean distance from Kaplan and Meier's estimate, in quarters of the rows by prediction."""
    gaps = []
    for at, predicted in zip(times, curves.T, strict=True):
        for rows in np.array_split(np.argsort(predicted), 4):
            steps, alive = kaplan_meier_estimator(y["event"][rows], y["time"][rows])
            gaps.append(abs(predicted[rows].mean() - alive[steps <= at].min(initial=1)))
    return float(np.mean(gaps))


def survival(data: Path) -> None:
    columns = [
        "set",
        "concordance",
        "the forest's",
        "calibration error",
        "the forest's",
        "its fit time over ours",
    ]
    print_header("Beside scikit-survival's forest, with 15 rows a leaf.", columns)
    figures = []
    for name in ("support2", "flchain", "rotterdam", "dialysis"):
        X, event = read(data, name)
        y = Surv.from_arrays(event > 0, X.pop("duration"))
        order, size = np.random.default_rng(0).permutation(len(y)), min(2 * len(y) // 3, 3000)
        train, test, plain = (
            order[:size],
            order[size : size + 3000],
            pd.get_dummies(X).to_numpy(float),
        )
        ours, theirs = (
            sw.BoostedTreesSurvival(random_state=0),
            RandomSurvivalForest(min_samples_leaf=15, random_state=0),
        )
        ratio = seconds(partial(theirs.fit, plain[train], y[train])) / seconds(
            partial(ours.fit, X.iloc[train], y[train])
        )
        times = np.quantile(y["time"][y["event"]], [0.25, 0.5, 0.75])
        steps = theirs.predict_survival_function(plain[test], return_array=True)
        curves = [
            ours.predict_survival(X.iloc[test], times),
            steps[:, np.searchsorted(theirs.unique_times_, times, "right") - 1],
        ]
        scores = [ours.score(X.iloc[test], y[test]), theirs.score(plain[test], y[test])]
        figures.append(
            [*scores, *(calibration_error(own, times, y[test]) for own in curves), ratio]
        )
        print_row([name, *figures[-1]])
    print_row(["mean", *np.mean(figures, axis=0)])


def time_limit(data: Path) -> None:
    limits = [0.5, 2, 8]
    columns = [f"{limit} s: time taken over it; loss" for limit in limits]
    print_header(
        "Losses are over that of a fit with no limit.",
        ["set", "model", "seconds with no limit", *columns],
    )
    for name in ("sgemm_runtime", "nls_wages", "used_cars"):
        X, y = read(data, name)
        test = np.random.default_rng(0).random(len(y)) < 0.2

        def measure(model: Any, X: Any = X, y: Any = y, test: Any = test) -> tuple[float, float]:
            spent = seconds(partial(model.fit, X[~test], y[~test]), clock=time.monotonic)
            return spent, np.mean((model.predict(X[test]) - y[test]) ** 2)

        for kind in (sw.BoostedTreesRegressor, sw.AutoForestRegressor):
            free, least = measure(kind(random_state=0))
            found = {limit: measure(kind(max_time=limit, random_state=0)) for limit in limits}
            cells = [
                f"{spent / limit:.2f}; {loss / least:.3f}" for limit, (spent, loss) in found.items()
            ]
            print_row([name, kind.__name__, free, *cells])


def converted(data: Path) -> None:
    print_header(
        "300 trees on claims_amount_belgium: the original's prediction time over ours.",
        ["model", "all rows", "one row"],
    )
    frame, y = read(data, "claims_amount_belgium")
    X = pd.get_dummies(frame).to_numpy(np.float32)
    for theirs in (
        lightgbm.LGBMClassifier(n_estimators=300, **QUIET),
        xgboost.XGBClassifier(n_estimators=300, n_jobs=1),
    ):
        models, ratios = [sw.convert(theirs.fit(X, y > 0)), theirs], []
        for rows, repeats in [(X, 3), (X[:1], 200)]:
            own, other = least_times([partial(one.predict_proba, rows) for one in models], repeats)
            ratios.append(other / own)
        print_row([type(theirs).__name__, *ratios])


PARTS = {part.__name__: part for part in (claims, ranking, survival, time_limit, converted)}

if __name__ == "__main__":
    arguments = parse_arguments(__doc__, PARTS)
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        for part in arguments.parts:
            PARTS[part](arguments.data)
