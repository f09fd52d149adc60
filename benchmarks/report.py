"""What a report costs beside the fit, and how often its findings are right."""

import time
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import REGRESSION, parse_arguments, print_header, print_row, seconds

import stillwood as sw

MOST_ROWS = 3000
SIZES = {"under 1,000": 1000, "1,000 or more": np.inf}


def read(path: Path) -> tuple[pd.DataFrame, pd.Series]:
    """With the rows shuffled, so that any part of them is like any other."""
    frame = pd.read_csv(path, keep_default_na=False, na_values=[""], low_memory=False)
    frame = frame.sample(frac=1, random_state=0, ignore_index=True).copy()
    return frame, frame.pop("target")


def tables(data: Path) -> Iterator[tuple[Any, ...]]:
    """The task, then X and y to train on, then other rows of X and y."""
    tasks = pd.read_csv(data / "real" / "INDEX.csv", index_col="name").task
    for path in sorted([*data.glob("tabular/*.csv.gz"), *data.glob("real/*.csv.gz")]):
        name, (X, y) = path.name.removesuffix(".csv.gz"), read(path)
        is_regression = name in REGRESSION or tasks.get(name) == "regression"
        n = min(MOST_ROWS, 2 * len(y) // 3)
        yield (
            "Regressor" if is_regression else "Classifier",
            X[:n],
            y[:n],
            X[n : 2 * n],
            y[n : 2 * n],
        )


def fit(task: str, X: Any, y: Any) -> Any:
    return getattr(sw, f"AutoForest{task}")(random_state=0).fit(X, y)


def times(task: str, X: Any, y: Any, X_new: Any, y_new: Any) -> list[float]:
    """Of the fit, of a report on the training table, and of one on new rows."""
    start = time.process_time()
    model = fit(task, X, y)
    spent = time.process_time() - start
    return [
        spent,
        *(seconds(partial(sw.report, model, *rows)) for rows in ((X, y), (X_new, y_new))),
    ]


def speed(data: Path) -> None:
    found = [(len(table[1]), *times(*table)) for table in tables(data)]
    print_header(
        "Processor seconds of the default auto forest, and of its reports",
        ["training rows", "tables", "median fit", "median report"]
        + [f"{rows}: {of}" for rows in ("training", "new") for of in ("over the fit", "at most")],
    )
    least = 0.0
    for size, most in SIZES.items():
        _, fits, own, new = np.array([row for row in found if least <= row[0] < most]).T
        ratios = [f(reports / fits) for reports in (own, new) for f in (np.median, np.max)]
        print_row([size, len(fits), np.median(fits), np.median(own), *ratios])
        least = most


def large(data: Path) -> None:
    X, y = read(data / "real" / "flights.csv.gz")
    print_header("The same on flights", ["rows", "fit", "training: report", "new: report"])
    for n in (10_000, 40_000, 160_000):
        print_row([f"{n:,}", *times("Classifier", X[:n], y[:n], X[n : 2 * n], y[n : 2 * n])])


def says(model: Any, X: Any, y: Any, *words: str) -> list[bool]:
    findings = " ".join(sw.report(model, X, y, n_explained=0).findings)
    return [word in findings for word in words]


def leaky(task: str, y: pd.Series, rng: np.random.Generator) -> Any:
    """The target in disguise. Of its classes 2% are shuffled, and its numbers are a little off."""
    if task == "Regressor":
        return 3 * y + rng.normal(0, 0.15 * y.std(), len(y))
    codes = pd.factorize(y)[0]
    return np.where(rng.random(len(y)) < 0.02, rng.permutation(codes), codes).astype(str)


def changed(column: pd.Series, rng: np.random.Generator) -> dict[str, pd.Series]:
    some = rng.random(len(column)) < 0.5
    if pd.api.types.is_numeric_dtype(column):
        moved = column + column.std()
    else:
        moved = column.mask(some, "a new category")
    return {"moved": moved, "half missing": column.mask(some)}


def findings(data: Path) -> None:
    hits, n_tables, rng = Counter[str](), 0, np.random.default_rng(0)
    alarms = ["a leak", "moved", "quality has fallen", "probably seen", "better than held-out"]
    for task, X, y, X_new, y_new in tables(data):
        model = fit(task, X, y)
        raised = zip(alarms, says(model, X_new, y_new, *alarms), strict=True)
        own = {f"new rows as they are: {alarm}": hit for alarm, hit in raised}
        with_leak = X.assign(planted=leaky(task, y, rng))
        [own["a planted leak"]] = says(fit(task, with_leak, y), with_leak, y, "“planted” may")
        top = X.columns[model.feature_importances_.argmax()]
        for how, column in changed(X_new[top], rng).items():
            [own[f"the chief column {how}"]] = says(
                model, X_new.assign(**{top: column}), None, f"“{top}”"
            )
        both = [pd.concat([a, b[: len(a) // 4]]) for a, b in ((X, X_new), (y, y_new))]
        own["the training rows with new ones"] = any(says(model, *both, *alarms[3:]))
        hits.update({name: int(hit) for name, hit in own.items()})
        n_tables += 1
    print_header(f"The auto forest's findings on {n_tables} tables", ["given", "tables"])
    for row in hits.items():
        print_row(row)


PARTS = {"speed": speed, "large": large, "findings": findings}

if __name__ == "__main__":
    arguments = parse_arguments(__doc__, PARTS)
    sw.report(sw.DecisionTreeRegressor().fit([[0]], [0]))  # It imports matplotlib.
    for part in arguments.parts:
        PARTS[part](arguments.data)
