"""The auto forest beside CatBoost, on tables in time order, in groups, and with free text.

The data folder needs structured/INDEX.csv and structured/NAME.csv.gz, and text/sms_spam.csv.gz.
"""

import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import parse_arguments, print_header, print_row, print_summary, seconds
from real_tables import RealTable, make, read_csv
from threadpoolctl import threadpool_limits

CALENDAR = ["hour", "day_of_week", "day", "month", "day_of_year"]


class StructuredTable(RealTable):
    """Stillwood gets the frame as it is read, with no hint and without its group column."""

    def __init__(self, path: Path, about: pd.Series) -> None:
        self.hold(path.name.removesuffix(".csv.gz"), read_csv(path), about.task != "regression")
        self.about = about
        self.groups = self.X.pop(about.group_column) if about.kind == "grouped" else None
        self.text = []

    def parts(self) -> tuple[Any, Any]:
        """The past and the future; two thirds of the groups and the rest; or else of the rows."""
        random = np.random.default_rng(0)
        if self.about.kind.startswith("time"):
            dates = pd.to_datetime(self.X[self.about.time_column])
            past = (dates < dates.quantile(0.75)).to_numpy()
            train = np.sort(random.permutation(np.flatnonzero(past))[:8000])
            return train, np.sort(random.permutation(np.flatnonzero(~past))[:5000])
        if self.groups is None:
            train, test = self.split()
            return train, test[:5000]
        names = random.permutation(self.groups.unique())
        ranks = pd.Series(np.arange(len(names)), names)[self.groups].to_numpy()
        order = np.argsort(ranks, kind="stable")
        known = ranks[order] < 2 * len(names) // 3
        return order[known][:5000], order[~known][:10_000]

    def for_catboost(self) -> tuple[pd.DataFrame, dict[str, Any]]:
        """With calendar columns made by hand, and with its text columns named."""
        X, parameters = self.X.copy(), {}
        if self.about.kind.startswith("time"):
            dates = pd.to_datetime(X[self.about.time_column])
            X[self.about.time_column] = (dates - dates.min()).dt.total_seconds()
            X = X.assign(**{f"the {part}": getattr(dates.dt, part) for part in CALENDAR})
        words = list(X.select_dtypes(exclude="number"))
        X[words] = X[words].fillna("").astype(object)
        if self.about.kind == "text":
            texts = self.about.special_columns.split(";")[0].removeprefix("text: ").split(", ")
            words = [name for name in words if name not in texts]
            parameters = {"text_features": texts, "iterations": 300}
        return X, parameters | {"cat_features": words}


def measure(table: StructuredTable, model: Any, X: pd.DataFrame) -> tuple[float, float]:
    """The loss, and the seconds to fit."""
    train, test = table.parts()
    fit = seconds(lambda: model.fit(X.iloc[train], table.y[train]))
    predict = model.predict_proba if table.classifies else model.predict
    return table.loss(model, predict(X.iloc[test]), test), fit


def coverage(table: StructuredTable, model: Any) -> float:
    test = table.parts()[1]
    X, y = table.X.iloc[test], table.y[test]
    if table.classifies:
        return float(model.predict_set(X)[np.arange(len(y)), y].mean())
    low, high = model.predict_interval(X).T
    return float(np.mean((low <= y) & (y <= high)))


def compare(kind: str, data: Path) -> None:
    index = pd.read_csv(data / "structured" / "INDEX.csv", index_col="name")
    columns = ["set", "plan", "loss over CatBoost's", "90% coverage", "fit time over CatBoost's"]
    print_header(
        f"The kind {kind!r}.", columns + ["fit time over text_features=None"] * (kind == "text")
    )
    figures = []
    for name, about in index[index.kind.str.startswith(kind)].iterrows():
        table = StructuredTable(data / "structured" / f"{name}.csv.gz", about)
        model, (X, parameters) = make("AutoForest", table), table.for_catboost()
        loss, fit = measure(table, model, table.X)
        their_loss, their_fit = measure(table, make("CatBoost", table, **parameters), X)
        figures.append([loss / their_loss, coverage(table, model), fit / their_fit])
        if kind == "text":
            figures[-1].append(
                fit / measure(table, make("AutoForest", table, text_features=None), table.X)[1]
            )
        print_row([name, model.validation_["cv"], *figures[-1]])
    print_summary(figures, blanks=1)


def spam(data: Path) -> None:
    about = pd.Series({"task": "binary", "kind": "text"})
    table = StructuredTable(data / "text" / "sms_spam.csv.gz", about)
    loss, _ = measure(table, make("AutoForest", table), table.X)
    print(f"\nOn sms_spam the auto forest has an AUC of {1.001 - loss:.3f}.")


PARTS: dict[str, Callable[[Path], None]] = {
    kind: partial(compare, kind) for kind in ("time", "grouped", "text")
} | {"spam": spam}

if __name__ == "__main__":
    arguments = parse_arguments(__doc__, PARTS)
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        for part in arguments.parts:
            PARTS[part](arguments.data)
