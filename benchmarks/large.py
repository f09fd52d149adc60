"""Boosted trees beside LightGBM and XGBoost, from small tables to many rows, columns or classes.

The data folder needs real/, structured/sgemm_runtime.csv.gz and structured/australia_rain.csv.gz.
"""

import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
import xgboost
from common import (
    least_times,
    parse_arguments,
    print_header,
    print_row,
    print_summary,
    read_table,
    seconds,
    split,
)
from memory import forget_peak, in_new_process, resident
from real_tables import RealTable, make, suite
from sklearn.datasets import make_classification
from sklearn.metrics import log_loss, mean_squared_error
from threadpoolctl import threadpool_limits

import stillwood as sw

LIBRARIES = ["Stillwood", "LightGBM", "XGBoost"]
SAME_TREES = [
    ("1,000,000 by 28", 31),
    ("1,000,000 by 28", 255),
    ("flights", 31),
    ("sgemm_runtime", 255),
    ("australia_rain", 255),
    ("20,000 by 1,000", 31),
    ("20,000 by 50, 20 classes", 31),
]


@dataclass
class Case:
    X: Any
    y: Any
    X_test: Any
    y_test: Any

    @property
    def classifies(self) -> bool:
        return bool(self.y.dtype.kind != "f")

    def predictor(self, model: Any) -> Callable[[], Any]:
        return partial(model.predict_proba if self.classifies else model.predict, self.X_test)

    def loss(self, model: Any) -> float:
        measure = log_loss if self.classifies else mean_squared_error
        return float(measure(self.y_test, self.predictor(model)()))


def generated(n_rows: int, n_columns: int, n_classes: int = 2, seed: int = 0) -> Case:
    X, y = make_classification(
        n_rows + min(n_rows, 200_000),
        n_columns,
        n_informative=20,
        n_classes=n_classes,
        n_clusters_per_class=8 if n_classes == 2 else 2,
        flip_y=0.05,
        random_state=seed,
    )
    X = X.astype(np.float32)
    return Case(X[:n_rows], y[:n_rows], X[n_rows:], y[n_rows:])


@cache
def load(data: Path, name: str) -> Case:
    if " by " in name:
        return generated(*(int(word) for word in name.replace(",", "").split() if word.isdigit()))
    if (data / "tabular" / f"{name}.csv.gz").exists():
        return Case(*split(*read_table(data, name), seed=0))
    folder = "real" if (data / "real" / f"{name}.csv.gz").exists() else "structured"
    frame = pd.read_csv(data / folder / f"{name}.csv.gz").drop(columns="Date", errors="ignore")
    y = frame.pop("target")
    for column in frame.select_dtypes(exclude="number"):
        frame[column] = frame[column].astype("category")
    return Case(*split(frame, y.to_numpy(float) if y.nunique() > 100 else pd.factorize(y)[0], 0))


def same_trees(library: str, case: Case, leaves: int, n_jobs: int = 1) -> Any:
    task = "Classifier" if case.classifies else "Regressor"
    shared = {"n_estimators": 100, "learning_rate": 0.1, "n_jobs": n_jobs, "random_state": 0}
    if library == "LightGBM":
        return getattr(lightgbm, "LGBM" + task)(num_leaves=leaves, verbose=-1, **shared)
    if library == "XGBoost":
        growth = {"max_leaves": leaves, "max_depth": 0, "grow_policy": "lossguide"}
        return getattr(xgboost, "XGB" + task)(enable_categorical=True, **growth, **shared)
    every = {"max_features": None, "max_samples": None, "min_samples_leaf": 20}
    return getattr(sw, "BoostedTrees" + task)(max_leaf_nodes=leaves, **every, **shared)


def race(title: str, cases: Iterable[tuple[str, int, Case]]) -> None:
    """The same 100 rounds on one thread: their time over ours, and our loss over LightGBM's."""
    peers = [*LIBRARIES[1:], "the faster"]
    speeds = [f"{step}: {peer}" for step in ("fit", "predict") for peer in peers]
    print_header(title, ["table", "rows", "leaves", *speeds, "loss"])
    rows = []
    for name, leaves, case in cases:
        models = [same_trees(library, case, leaves) for library in LIBRARIES]
        fits = least_times([partial(model.fit, case.X, case.y) for model in models], 2)
        predictions = least_times([case.predictor(model) for model in models], 2)
        ratios = [
            their / ours
            for ours, *theirs in (fits, predictions)
            for their in (*theirs, min(theirs))
        ]
        rows.append([*ratios, case.loss(models[0]) / case.loss(models[1])])
        print_row([name, f"{len(case.y):,}", leaves, *rows[-1]])
    print_summary(rows, blanks=2)


def speed(data: Path) -> None:
    race("Large tables.", ((name, leaves, load(data, name)) for name, leaves in SAME_TREES))


def small(data: Path) -> None:
    def case_of(table: RealTable) -> Case:
        X, (train, test) = table.as_taken_by("BoostedTrees"), table.split()
        return Case(X.iloc[train], table.y[train], X.iloc[test], table.y[test])

    race("Small tables.", ((table.name, 31, case_of(table)) for table in suite(data)))


def added_memory(data: Path, name: str, leaves: int, library: str) -> int:
    case = load(data, name)
    model = same_trees(library, case, leaves).set_params(n_estimators=10)
    before = forget_peak()
    model.fit(case.X, case.y)
    return resident("VmHWM") - before


def memory(data: Path) -> None:
    print_header("The peak that a fit adds to the process.", ["table", "leaves", "over LightGBM's"])
    for name, leaves in SAME_TREES:
        ours, theirs = (in_new_process(added_memory, data, name, leaves, n) for n in LIBRARIES[:2])
        print_row([name, leaves, ours / theirs])


def threads(data: Path) -> None:
    print_header("The gain from a second thread, in wall time.", ["table", "leaves", "gain"])
    for name, leaves in SAME_TREES:
        case = load(data, name)
        models = (same_trees("Stillwood", case, leaves, n_jobs) for n_jobs in (1, 2))
        fits = [partial(model.fit, case.X, case.y) for model in models]
        one, two = least_times(fits, 1, time.perf_counter)
        print_row([name, leaves, one / two])


def classes(data: Path) -> None:
    print_header("Many classes, at the defaults, over LightGBM's.", ["table", "fit speed", "loss"])
    generated_tables = [
        "2,000 by 50, 10 classes",
        "20,000 by 50, 20 classes",
        "20,000 by 50, 100 classes",
    ]
    for name in [*generated_tables, "mfeat_factors", "letter"]:
        case = load(data, name)
        models = [
            sw.BoostedTreesClassifier(random_state=0, n_jobs=1),
            lightgbm.LGBMClassifier(n_jobs=1, verbose=-1),
        ]
        ours, theirs = (seconds(partial(model.fit, case.X, case.y)) for model in models)
        print_row([name, theirs / ours, case.loss(models[0]) / case.loss(models[1])])


def latency(data: Path) -> None:
    sizes = [1, 2, 8, 32, 256, 2048]

    def microseconds(name: str) -> Iterator[float]:
        table = RealTable(data, name)
        train, _ = table.split(None)
        X = table.as_taken_by("AutoForest")
        model = make("AutoForest", table).fit(X.iloc[train], table.y[train])
        records = X.to_dict("records")
        for size in sizes:
            batches = [records[i : i + size] for i in range(0, min(200 * size, 2048), size)]
            calls = [partial(model.predict, batch) for batch in batches]
            yield 1e6 * float(np.median(least_times(calls, 2))) / size

    print_header(
        "The auto forest's microseconds a row, by the records in a call.",
        ["table", *map(str, sizes)],
    )
    for name in ("house_sales", "ames"):
        print_row([name, *microseconds(name)])


def growth(_: Path) -> None:
    def kinds(n_rows: int) -> Iterator[tuple[str, Any, Any, Any, dict[str, Any]]]:
        rng = np.random.default_rng(0)
        X = pd.DataFrame(rng.normal(size=(n_rows, 20))).add_prefix("x")
        y = X.x0.to_numpy() + np.sin(X.x1 * X.x2).to_numpy() + rng.normal(size=n_rows)
        days = pd.date_range("2020-01-01", periods=n_rows, freq="17min")
        words = rng.zipf(1.3, (n_rows, 12)) % 20_000
        text = [" ".join(f"w{word}" for word in row) + "." for row in words]
        rounds = {"n_estimators": 100, "random_state": 0}
        regressor = partial(sw.BoostedTreesRegressor, **rounds)
        yield "plain", regressor(), X, y, {}
        yield "with folds", regressor(n_iter_no_change=100), X, y, {}
        yield "dates, with folds", regressor(n_iter_no_change=100), X.assign(day=days), y, {}
        yield "text", regressor(), X.assign(text=text), y + (words == 3).sum(axis=1), {}
        yield "scoring, with folds", regressor(scoring="r2"), X, y, {}
        yield "Huber", regressor(loss="huber"), X, y, {}
        yield "Tweedie and offsets", regressor(loss="tweedie"), X, y.clip(0), {"offset": X.x3 / 9}
        yield "own loss", regressor(loss=lambda y, raw: (raw - y, np.ones(len(y)))), X, y, {}
        yield "interactions", regressor(interaction_cst="pairwise"), X, y, {}
        yield "two outputs", regressor(), X, np.c_[y, -y], {}
        queries = {"groups": np.arange(n_rows) // 50}
        yield "ranking", sw.BoostedTreesRanker(**rounds), X, y.round().clip(0, 4), queries
        yield "survival", sw.BoostedTreesSurvival(**rounds), X, np.c_[y < 1, np.exp(y)], {}

    def speeds(n_rows: int) -> dict[str, float]:
        cases = list(kinds(n_rows))
        peer = seconds(partial(lightgbm.LGBMRegressor(n_jobs=1, verbose=-1).fit, *cases[0][2:4]))
        return {name: seconds(partial(m.fit, X, y, **more)) / peer for name, m, X, y, more in cases}

    sizes = [2000, 20_000, 200_000]
    print_header(
        "The time of 100 rounds, over that of LightGBM's on the same 20 numbers.",
        ["fit", *(f"{size:,} rows" for size in sizes)],
    )
    found = [speeds(size) for size in sizes]
    for name in found[0]:
        print_row([name, *(one[name] for one in found)])


PARTS: dict[str, Callable[[Path], None]] = {
    part.__name__: part for part in (speed, small, memory, threads, classes, latency, growth)
}

if __name__ == "__main__":
    arguments = parse_arguments(__doc__, PARTS)
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        for part in arguments.parts:
            PARTS[part](arguments.data)
