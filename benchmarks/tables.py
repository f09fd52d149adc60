"""Boosted trees and the auto forest beside CatBoost, LightGBM and XGBoost, on real tables.

The data folder needs real/INDEX.csv and real/NAME.csv.gz; the part "numeric" reads tabular/.
"""

import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from accuracy import NUMERIC
from common import (
    error,
    geometric_mean,
    least_times,
    parse_arguments,
    print_header,
    print_row,
    read_table,
    seconds,
    split,
)
from memory import in_new_process, resident
from real_tables import RealTable, make, suite
from sklearn.metrics import mean_poisson_deviance
from threadpoolctl import threadpool_limits

import stillwood as sw

SAME_TREES = {
    "BoostedTrees": {
        "n_estimators": 100,
        "max_leaf_nodes": 31,
        "min_samples_leaf": 20,
        "learning_rate": 0.1,
        "max_features": None,
        "max_samples": None,
    },
    "LightGBM": {"n_estimators": 100, "num_leaves": 31},
}


def measure(name: str, table: RealTable, train: Any, test: Any, **parameters: Any) -> np.ndarray:
    """The loss, and the seconds to fit and to predict."""
    model, X = make(name, table, **parameters), table.as_taken_by(name)
    X_train, X_test = X.iloc[train], X.iloc[test]
    fit = seconds(lambda: model.fit(X_train, table.y[train]))
    predict = partial(model.predict_proba if table.classifies else model.predict, X_test)
    return np.array([table.loss(model, predict(), test), fit, seconds(predict, 2)])


def print_table(title: str, columns: list[str], rows: Iterator[tuple[str, list[float]]]) -> Any:
    print_header(title, ["set", *columns])
    figures = []
    for name, row in rows:
        figures.append(row)
        print_row([name, *row])
    print_row(["geometric mean", *map(geometric_mean, zip(*figures, strict=True))])
    return np.array(figures)


def accuracy(data: Path) -> None:
    others = ["AutoForest", "BoostedTrees", "LightGBM", "XGBoost", "RandomForest"]

    def rows() -> Iterator[tuple[str, list[float]]]:
        for table in suite(data):
            found = {name: measure(name, table, *table.split()) for name in ["CatBoost", *others]}
            loss, fit, _ = found["CatBoost"]
            auto = found["AutoForest"]
            times = [auto[1] / fit, auto[2] / found["RandomForest"][2]]
            yield table.name, [*(found[name][0] / loss for name in others), *times]

    figures = print_table(
        "Loss over CatBoost's, all at their defaults.",
        [
            "auto forest",
            "boosted trees",
            "LightGBM",
            "XGBoost",
            "random forest",
            "fit time over CatBoost's",
            "prediction time over the random forest's",
        ],
        rows(),
    )
    print(f"\nThe auto forest beats CatBoost on {(figures[:, 0] < 1).sum()} of {len(figures)}.")


def speed(data: Path) -> None:
    def rows() -> Iterator[tuple[str, list[float]]]:
        for table in [RealTable(data, "flights"), RealTable(data, "covertype_50k"), *suite(data)]:
            parts = table.split(None)
            ours, theirs = (measure(n, table, *parts, **same) for n, same in SAME_TREES.items())
            yield table.name, [ours[0] / theirs[0], *(theirs / ours)[1:]]

    print_table(
        "100 trees of 31 leaves on 80% of the rows, beside LightGBM's.",
        ["loss ratio", "fit speed", "prediction speed"],
        rows(),
    )


def added_memory(data: Path, table_name: str, name: str) -> int:
    table = RealTable(data, table_name)
    model, X = make(name, table, **SAME_TREES[name]), table.as_taken_by(name)
    before = resident()
    Path("/proc/self/clear_refs").write_text("5")  # Forgets the peak so far.
    model.fit(X, table.y)
    return resident("VmHWM") - before


def memory(data: Path) -> None:
    print_header(
        "The peak that a fit of those trees adds to the process.", ["set", "over LightGBM's"]
    )
    for table in ("flights", "covertype_50k"):
        ours, theirs = (in_new_process(added_memory, data, table, name) for name in SAME_TREES)
        print_row([table, ours / theirs])


def threads(data: Path) -> None:
    table = RealTable(data, "flights")
    X = table.as_taken_by("BoostedTrees")
    models = (make("BoostedTrees", table, **SAME_TREES["BoostedTrees"], n_jobs=n) for n in (1, 2))
    one, two = least_times([partial(m.fit, X, table.y) for m in models], 8, time.perf_counter)
    print(f"\nA second thread makes those trees {one / two:.2f} times as fast on flights.")


def large(data: Path) -> None:
    table = RealTable(data, "flights")
    ours, theirs = (measure(n, table, *table.split(None)) for n in ("AutoForest", "LightGBM"))
    loss, fit, _ = ours / theirs
    print(f"\nFlights: the auto forest has {loss:.3f} of LightGBM's loss at {fit:.1f}x its time.")


def counts(data: Path) -> None:
    table = RealTable(data, "claims_belgium")
    exposure = table.X.pop("expo").to_numpy()
    rates, (train, test) = table.y / exposure, table.split(None)
    poisson = {"loss": "poisson"}
    print_header("Claims per year, weighted by exposure.", ["model", "Poisson deviance"])
    for name, loss in {
        "AutoForest": poisson,
        "BoostedTrees": poisson,
        "LightGBM": {"objective": "poisson"},
    }.items():
        X = table.as_taken_by(name)
        model = make(name, table, **loss).fit(X.iloc[train], rates[train], exposure[train])
        predicted = model.predict(X.iloc[test])
        deviance = mean_poisson_deviance(rates[test], predicted, sample_weight=exposure[test])
        print_row([name, f"{deviance:.5f}"])


def numeric(data: Path) -> None:
    def error_of(kind: Any, X: pd.DataFrame, y: Any, seed: int) -> float:
        X_train, y_train, X_test, y_test = split(X, y, seed, 2000)
        return error(kind(random_state=seed).fit(X_train, y_train).predict(X_test), y_test)

    def rows() -> Iterator[tuple[str, list[float]]]:
        for name in NUMERIC:
            X, y = read_table(data, name)
            seeds = range(6 if len(y) < 1500 else 2)
            auto, soft = (
                np.mean([error_of(kind, X, y, s) for s in seeds])
                for kind in (sw.AutoForestClassifier, sw.SoftForestClassifier)
            )
            yield name, [auto / soft]

    print_table(
        "Numeric sets, at most 2,000 training rows.", ["error over the soft forest's"], rows()
    )


PARTS: dict[str, Callable[[Path], None]] = {
    part.__name__: part for part in (accuracy, speed, memory, threads, large, counts, numeric)
}

if __name__ == "__main__":
    arguments = parse_arguments(__doc__, PARTS)
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        for part in arguments.parts:
            PARTS[part](arguments.data)
