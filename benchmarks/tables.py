"""Boosted trees and the auto forest beside CatBoost, LightGBM and XGBoost, on real tables.

The data folder needs real/INDEX.csv and real/NAME.csv.gz; the part "numeric" reads tabular/.
"""

import warnings
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from accuracy import NUMERIC
from common import (
    error,
    parse_arguments,
    print_header,
    print_row,
    print_summary,
    read_table,
    seconds,
    split,
)
from other_tables import other_tables
from real_tables import RealTable, make, suite
from sklearn.metrics import mean_poisson_deviance
from threadpoolctl import threadpool_limits

import stillwood as sw

MODELS = {
    "AutoForest": "auto forest",
    "BoostedTrees": "boosted trees",
    "LightGBM": "LightGBM",
    "XGBoost": "XGBoost",
    "RandomForest": "random forest",
}


class Result(NamedTuple):
    """The loss, and the seconds to fit and to predict."""

    loss: float
    fit: float
    predict: float


def measure(name: str, table: RealTable, train: Any, test: Any) -> Result:
    model, X = make(name, table), table.as_taken_by(name)
    X_train, X_test = X.iloc[train], X.iloc[test]
    fit = seconds(lambda: model.fit(X_train, table.y[train]))
    predict = partial(model.predict_proba if table.classifies else model.predict, X_test)
    return Result(table.loss(model, predict(), test), fit, seconds(predict, 2))


def compare(title: str, tables: Iterable[RealTable]) -> None:
    """Each model's loss over CatBoost's, and the auto forest's times over its peers'."""
    times = ["fit / CatBoost", "fit / LightGBM", "predict / random forest"]
    print_header(title, ["table", "rows", "fit (s)", *MODELS.values(), *times])
    rows = []
    for table in tables:
        train, test = table.split()
        found = {name: measure(name, table, train, test) for name in ["CatBoost", *MODELS]}
        auto = found["AutoForest"]
        rows.append(
            [
                *(found[name].loss / found["CatBoost"].loss for name in MODELS),
                *(auto.fit / found[name].fit for name in ("CatBoost", "LightGBM")),
                auto.predict / found["RandomForest"].predict,
            ]
        )
        print_row([table.name, f"{len(train):,}", auto.fit, *rows[-1]])
    print_summary(rows, blanks=2)
    print(f"\nThe auto forest beats CatBoost on {sum(row[0] < 1 for row in rows)} of {len(rows)}.")


def others(_: Path) -> None:
    compare("Tables that took no part in the choice of the recipes.", other_tables())


def development(data: Path) -> None:
    compare("The tables on which the recipes were chosen.", suite(data))


def large(data: Path) -> None:
    print_header(
        "The auto forest over default LightGBM, on 80% of a large table.",
        ["table", "rows", "fit (s)", "loss", "fit time", "prediction time"],
    )
    for name in ("covertype_50k", "give_me_some_credit", "flights"):
        table = RealTable(data, name)
        train, test = table.split(None)
        ours, theirs = (measure(model, table, train, test) for model in ("AutoForest", "LightGBM"))
        print_row([name, f"{len(train):,}", ours.fit, *np.divide(ours, theirs)])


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

    print_header(
        "Numeric sets, at most 2,000 training rows.", ["set", "error over the soft forest's"]
    )
    rows = []
    for name in NUMERIC:
        X, y = read_table(data, name)
        seeds = range(6 if len(y) < 1500 else 2)
        auto, soft = (
            np.mean([error_of(kind, X, y, s) for s in seeds])
            for kind in (sw.AutoForestClassifier, sw.SoftForestClassifier)
        )
        rows.append([auto / soft])
        print_row([name, *rows[-1]])
    print_summary(rows)


PARTS: dict[str, Callable[[Path], None]] = {
    part.__name__: part for part in (others, development, large, counts, numeric)
}

if __name__ == "__main__":
    arguments = parse_arguments(__doc__, PARTS)
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        for part in arguments.parts:
            PARTS[part](arguments.data)
