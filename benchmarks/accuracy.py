"""The soft forest beside scikit-learn's ensembles, all at their defaults and on one thread."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from common import (
    REGRESSION,
    behind_one_hot,
    error,
    geometric_mean,
    parse_arguments,
    print_header,
    print_row,
    read_table,
    seconds,
    split,
)
from sklearn import ensemble
from threadpoolctl import threadpool_limits

import stillwood as sw

NUMERIC = [
    *("sonar", "ionosphere", "vehicle", "vowel", "segment", "phoneme", "spambase", "optdigits"),
    *("satellite", "pendigits", "letter", "magic", "waveform", "twonorm"),
]
MIXED = ["adult", "soybean", "house_votes"]
PEERS = ["RandomForest", "ExtraTrees", "HistGradientBoosting"]


def make(model: str, name: str, has_text: bool, seed: int) -> Any:
    task = "Regressor" if name in REGRESSION else "Classifier"
    if model == "SoftForest":
        return getattr(sw, model + task)(random_state=seed)
    peer = getattr(ensemble, model + task)(random_state=seed)
    return behind_one_hot(peer) if has_text else peer


def measure(model: Any, X: Any, y: Any, X_test: Any, y_test: Any) -> list[float]:
    """Error, Brier score (or squared error again), and the seconds to fit and to predict."""
    fit = seconds(lambda: model.fit(X, y))
    predict = seconds(lambda: model.predict(X_test))
    loss = brier = error(model.predict(X_test), y_test)
    if y.dtype.kind != "f":
        truth = y_test[:, None] == model.classes_
        unseen = ~truth.any(axis=1)
        brier = (((model.predict_proba(X_test) - truth) ** 2).sum(axis=1) + unseen).mean()
    return [loss, brier, fit, predict]


def table(title: str, names: list[str], most_train: int | None, data: Path) -> None:
    losses = ["error"] if names is REGRESSION else ["error", "Brier"]
    print_header(
        f"{title}. Ratios are to scikit-learn's random forest.",
        [
            "set",
            "forest's error",
            "extra-trees",
            "boosting",
            *(f"soft forest's {loss}" for loss in losses),
            "its fit time",
            "its prediction time",
        ],
    )
    rows = []
    for name in names:
        X, y = read_table(data, name)
        has_text = X.shape[1] != X.select_dtypes("number").shape[1]
        # Small sets are noisy and cheap, so they get more splits.
        repeats = 10 if len(y) < 1500 else 4 if most_train else 1
        splits = [
            split(X if has_text else X.to_numpy(float), y, s, most_train) for s in range(repeats)
        ]
        forest, extra, boosting, soft = (
            np.mean(
                [measure(make(model, name, has_text, s), *parts) for s, parts in enumerate(splits)],
                axis=0,
            )
            for model in [*PEERS, "SoftForest"]
        )
        ratios = soft / forest
        rows.append(
            [extra[0] / forest[0], boosting[0] / forest[0], *ratios[: len(losses)], *ratios[2:]]
        )
        print_row([name, forest[0], *rows[-1]])
    print_row(["geometric mean", "", *map(geometric_mean, zip(*rows, strict=True))])


def tuning_share(data: Path) -> None:
    print_header(
        "What tuning adds to the soft forest's fit, on generated waveform rows.",
        ["rows", "share of the fit"],
    )
    for n_rows in (500, 2000, 8000, 32_000, 128_000):
        X, y = sw.datasets.make_waveform(n_rows, random_state=0)
        tuned = sw.SoftForestClassifier(random_state=0)
        whole = seconds(partial(tuned.fit, X, y))
        fixed = sw.SoftForestClassifier(
            **{
                name: getattr(tuned, f"{name}_")
                for name in ("oblique", "noise_level", "min_samples_leaf")
            }
        )
        print_row([n_rows, 1 - seconds(partial(fixed.fit, X, y)) / whole])


PARTS: dict[str, Callable[[Path], None]] = {
    "classification": partial(table, "Classification, at most 2,000 training rows", NUMERIC, 2000),
    "regression": partial(table, "Regression, at most 2,000 training rows", REGRESSION, 2000),
    "full": partial(table, "Classification, 70% of the larger sets", NUMERIC[5:], None),
    "full-regression": partial(table, "Regression, 70% of each set", REGRESSION, None),
    "mixed": partial(table, "Categories and gaps, 70% of each set", MIXED, None),
    "tuning": tuning_share,
}

if __name__ == "__main__":
    arguments = parse_arguments(__doc__, PARTS)
    with threadpool_limits(1):
        for part in arguments.parts:
            PARTS[part](arguments.data)
