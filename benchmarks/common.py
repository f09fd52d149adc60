"""What the tabular benchmarks share: data, splits, timing and tables."""

import argparse
import platform
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import sklearn
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import stillwood as sw

REGRESSION = ["abalone", "wine_quality_white", "concrete", "energy", "california_housing"]


def parse_arguments(description: str | None, parts: Iterable[str]) -> argparse.Namespace:
    """A data folder, and the parts of the benchmark to run: all of them by default."""
    known = list(parts)
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="a folder with tabular/NAME.csv.gz")
    parser.add_argument("--parts", nargs="+", choices=known, default=known)
    arguments = parser.parse_args()
    if not (arguments.data / "tabular").is_dir():
        parser.error(f"{arguments.data} has no folder 'tabular'")
    print(
        f"Stillwood {sw.__version__} ({sw.simd_level()}), scikit-learn {sklearn.__version__}, "
        f"Python {platform.python_version()}, {platform.machine()}"
    )
    return arguments


def read_table(data: Path, name: str) -> tuple[pd.DataFrame, Any]:
    frame = pd.read_csv(data / "tabular" / f"{name}.csv.gz", keep_default_na=False, na_values=[""])
    target = frame.pop("target")
    return frame, target.to_numpy(float) if name in REGRESSION else pd.factorize(target)[0]


def split(X: Any, y: Any, seed: int, most_train: int | None = None) -> tuple[Any, Any, Any, Any]:
    """A shuffled 70/30 split: X and y to train on, then X and y to test on."""
    order = np.random.default_rng(seed).permutation(len(y))
    train, test = np.split(order, [min(int(0.7 * len(y)), most_train or len(y))])
    rows = X.iloc if isinstance(X, pd.DataFrame) else X
    return rows[train], y[train], rows[test], y[test]


def behind_one_hot(estimator: Any) -> Any:
    encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    text = make_column_selector(dtype_exclude="number")
    return make_pipeline(
        make_column_transformer((encoder, text), remainder="passthrough"), estimator
    )


def error(predicted: Any, truth: Any) -> float:
    """The mean squared error for real targets, else the error rate."""
    return float(
        np.mean((predicted - truth) ** 2 if truth.dtype.kind == "f" else predicted != truth)
    )


def seconds(
    call: Callable[[], Any], repeats: int = 1, clock: Callable[[], float] = time.process_time
) -> float:
    """The least time of several calls. Processor time, which other programs disturb the least."""
    times = []
    for _ in range(repeats):
        start = clock()
        call()
        times.append(clock() - start)
    return min(times)


def least_times(
    calls: list[Callable[[], Any]], repeats: int, clock: Callable[[], float] = time.process_time
) -> list[float]:
    """The calls take turns, so that a busy spell of the machine falls on all alike."""
    rounds = [[seconds(call, 1, clock) for call in calls] for _ in range(repeats)]
    return [min(times) for times in zip(*rounds, strict=True)]


def geometric_mean(values: Iterable[float]) -> float:
    return float(np.exp(np.mean(np.log(list(values)))))


def print_header(title: str, columns: Sequence[str]) -> None:
    """Start a Markdown table."""
    print(f"\n{title}\n")
    print_row(columns)
    print("|---" * len(columns) + "|")


def print_row(cells: Iterable[Any]) -> None:
    texts = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("| " + " | ".join(texts) + " |", flush=True)


def print_summary(rows: Sequence[Sequence[float]], blanks: int = 0) -> None:
    """End a table of ratios. One far ratio can move their mean, so the median stands beside it."""
    for name, average in (("geometric mean", geometric_mean), ("median", np.median)):
        print_row([name, *[""] * blanks, *map(average, zip(*rows, strict=True))])
