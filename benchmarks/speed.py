"""Fit and prediction times beside scikit-learn's, in one run, with the test error of each.

oneDAL (scikit-learn-intelex) and YDF are timed too if they are installed. Each figure is
scikit-learn's time over the library's, so higher is faster.
"""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from common import (
    error,
    geometric_mean,
    least_times,
    parse_arguments,
    print_header,
    print_row,
    seconds,
)
from peers import LIBRARIES, make_model
from threadpoolctl import threadpool_limits
from workloads import MAIN, OTHERS, REGRESSION, Workload, load

import stillwood as sw


@cache
def measure(library: str, learner: str, workload: Workload) -> tuple[float, float, float] | None:
    """Seconds to fit, seconds to predict, and the test error. None if the library cannot run it."""
    model = make_model(library, learner, workload)
    if model is None:
        return None
    fit = partial(model.fit, workload.X, workload.y)
    fit_time = seconds(fit)
    if fit_time < 3:
        fit_time = min(fit_time, seconds(fit, 2))
    predict = partial(model.predict, workload.X_test)
    return fit_time, seconds(predict, 5), error(predict(), workload.y_test)


def compare(title: str, learner: str, names: list[str], data: Path) -> None:
    workloads = [load(data, name) for name in names]
    libraries = [name for name in LIBRARIES if measure(name, learner, workloads[0])]
    columns = [f"{name} {what}" for name in libraries for what in ("fit", "predict", "error")]
    print_header(title, ["workload", "scikit-learn fit (s)", "predict (s)", "error", *columns])
    ratios: dict[str, list[Any]] = {name: [] for name in libraries}
    for workload in workloads:
        base = measure("scikit-learn", learner, workload)
        assert base is not None
        cells: list[Any] = [workload.name, *base]
        for name in libraries:
            if found := measure(name, learner, workload):
                ratios[name].append([base[0] / found[0], base[1] / found[1]])
            cells += [*ratios[name][-1], found[2]] if found else ["", "", ""]
        print_row(cells)
    if names is not OTHERS:
        means = ([*map(geometric_mean, zip(*rows, strict=True)), ""] for rows in ratios.values())
        print_row(["geometric mean", "", "", "", *(cell for mean in means for cell in mean)])


def one_row(data: Path) -> None:
    print_header(
        "One row through 100 trees, from Python.",
        ["workload", "scikit-learn (us)", "Stillwood (us)", "ratio"],
    )
    for workload in (load(data, name) for name in MAIN[:5]):
        times = []
        for library, n_rows in (("scikit-learn", 50), ("Stillwood", 1000)):
            model = make_model(library, "RandomForest", workload).fit(workload.X, workload.y)
            rows = workload.X_test[:n_rows, None]
            times.append(seconds(partial(predict_each, model, rows), 3) / n_rows * 1e6)
        print_row([workload.name, round(times[0]), times[1], times[0] / times[1]])


def predict_each(model: Any, rows: Any) -> None:
    for row in rows:
        model.predict(row)


def two_threads(data: Path) -> None:
    print_header(
        "Speed-up of a fit on two threads, by the clock.",
        ["workload", "extra-trees", "random forest"],
    )
    rows = []
    for workload in (load(data, name) for name in MAIN):
        rows.append([])
        for learner in ("ExtraTrees", "RandomForest"):
            model = make_model("Stillwood", learner, workload)
            fit = partial(model.fit, workload.X, workload.y)
            one = seconds(fit, 5, time.perf_counter)
            model.set_params(n_jobs=2)
            rows[-1].append(one / seconds(fit, 5, time.perf_counter))
        print_row([workload.name, *rows[-1]])
    print_row(["geometric mean", *map(geometric_mean, zip(*rows, strict=True))])


def one_large_tree(data: Path) -> None:
    print_header(
        "One tree on generated waveform rows.",
        ["rows", "fit (s)", "time over n log n", "speed-up on two threads, by the clock"],
    )
    unit = 0.0
    for n_rows, repeats in ((200_000, 5), (2_000_000, 3)):
        X, y = sw.datasets.make_waveform(n_rows, random_state=0)
        X = X.astype(np.float32)
        fits = [partial(sw.DecisionTreeClassifier(n_jobs=n).fit, X, y) for n in (1, 2)]
        one, two = least_times(fits, repeats, time.perf_counter)
        unit = unit or one / (n_rows * np.log(n_rows))
        print_row([n_rows, one, one / (n_rows * np.log(n_rows)) / unit, one / two])


def shallow_forests(data: Path) -> None:
    print_header(
        "Prediction by 100 trees of depth 6: XGBoost's time over Stillwood's.",
        ["workload", "ratio"],
    )
    ratios = []
    for workload in (load(data, name) for name in ("twonorm", "magic", "spambase")):  # Two classes.
        models = (
            sw.RandomForestClassifier(max_depth=6, random_state=0),
            import_module("xgboost").XGBClassifier(n_estimators=100, max_depth=6, n_jobs=1),
        )
        ours, theirs = (
            seconds(partial(model.fit(workload.X, workload.y).predict_proba, workload.X_test), 9)
            for model in models
        )
        ratios.append(theirs / ours)
        print_row([workload.name, ratios[-1]])
    print_row(["geometric mean", geometric_mean(ratios)])


def fit_times(data: Path) -> list[float]:
    """The geometric mean over the main workloads, for extra-trees and for random forests."""
    results = (
        [measure("Stillwood", learner, load(data, name)) for name in MAIN]
        for learner in ("ExtraTrees", "RandomForest")
    )
    return [geometric_mean(found[0] for found in row if found) for row in results]


def vector_paths(data: Path) -> None:
    print_header(
        f"The time of a fit on each vector path, over that with {sw.simd_level()}.",
        ["path", "extra-trees", "random forest"],
    )
    base = np.array(fit_times(data))
    levels = ["portable", "avx2", "avx512"]
    for level in levels[: levels.index(sw.simd_level())]:
        # The path is chosen when the library starts, so each needs a process of its own.
        script = "from speed import *; print(*fit_times(Path(sys.argv[1])))"
        printed = subprocess.check_output(
            [sys.executable, "-c", script, data.resolve()],
            cwd=Path(__file__).parent,
            env=os.environ | {"STILLWOOD_SIMD": level},
        )
        print_row([level, *(np.array(printed.split(), dtype=float) / base)])


def both_forests(title: str, names: list[str], data: Path) -> None:
    compare(f"{title}: extra-trees.", "ExtraTrees", names, data)
    compare(f"{title}: random forest.", "RandomForest", names, data)


PARTS: dict[str, Callable[[Path], None]] = {
    "forests": partial(both_forests, "Classification", MAIN),
    "tree": partial(compare, "A single tree.", "DecisionTree", MAIN),
    "regression": partial(both_forests, "Regression", REGRESSION),
    "others": partial(both_forests, "Other shapes", OTHERS),
    "one-row": one_row,
    "paths": vector_paths,
    "threads": two_threads,
    "large-tree": one_large_tree,
    "shallow": shallow_forests,
}

if __name__ == "__main__":
    arguments = parse_arguments(__doc__, PARTS)
    with threadpool_limits(1):
        for part in arguments.parts:
            PARTS[part](arguments.data)
