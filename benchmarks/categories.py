"""Random forests on categories and gaps, beside scikit-learn's behind a one-hot encoder."""

from pathlib import Path
from typing import Any

import numpy as np
from common import (
    REGRESSION,
    behind_one_hot,
    error,
    parse_arguments,
    print_header,
    print_row,
    read_table,
    split,
)
from sklearn import ensemble

import stillwood as sw

ADULT_TRAINING_ROWS = 32_561


def adult(data: Path) -> None:
    X, y = read_table(data, "adult")
    n = ADULT_TRAINING_ROWS
    noise = np.random.default_rng(0).integers(2000, size=len(y)).astype(str)

    def accuracy(table: Any, **parameters: Any) -> str:
        forests = (sw.RandomForestClassifier(random_state=s, **parameters) for s in range(5))
        return f"{np.mean([f.fit(table[:n], y[:n]).score(table[n:], y[n:]) for f in forests]):.4f}"

    print_header("Accuracy on adult's own split, over five seeds.", ["random forest", "accuracy"])
    print_row(["`min_samples_leaf=5`", accuracy(X, min_samples_leaf=5)])
    print_row(["defaults", accuracy(X)])
    print_row(["defaults, with a column of unique IDs", accuracy(X.assign(id=X.index.astype(str)))])
    print_row(["defaults, with 2,000 random categories", accuracy(X.assign(noise=noise))])


def against_one_hot(data: Path) -> None:
    print_header(
        "Test error of default random forests, over shuffled 70/30 splits.",
        ["set", "splits", "Stillwood", "scikit-learn", "ratio", "its standard error"],
    )
    for name, repeats in [
        ("soybean", 40),
        ("house_votes", 40),
        ("abalone", 10),
        ("california_housing", 3),
    ]:
        X, y = read_table(data, name)
        kind = "RandomForestRegressor" if name in REGRESSION else "RandomForestClassifier"
        errors = []
        for seed in range(repeats):
            X_train, y_train, X_test, y_test = split(X, y, seed)
            models = (
                getattr(sw, kind)(random_state=seed),
                behind_one_hot(getattr(ensemble, kind)(random_state=seed)),
            )
            errors.append([error(m.fit(X_train, y_train).predict(X_test), y_test) for m in models])
        ours, theirs = np.mean(errors, axis=0)
        spread = np.diff(errors).std(ddof=1) / np.sqrt(repeats)
        print_row([name, repeats, ours, theirs, f"{ours / theirs:.3f}", f"{spread / theirs:.3f}"])


PARTS = {"adult": adult, "one-hot": against_one_hot}

if __name__ == "__main__":
    arguments = parse_arguments(__doc__, PARTS)
    for part in arguments.parts:
        PARTS[part](arguments.data)
