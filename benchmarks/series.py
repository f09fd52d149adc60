"""The series benchmarks: python -m benchmarks.series --data FOLDER --aeon PYTHON [PART ...]

Everything runs on one thread, and times are CPU seconds. FOLDER holds published_29_ucr.csv
and series/NAME/NAME_TRAIN.ts and _TEST.ts.
"""

import argparse
import csv
import os
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from stillwood.datasets import load_series, make_cbf_translated
from stillwood.series import PatternForestClassifier, PatternForestRegressor, PatternTreeClassifier

from .reproduce._frame import Table

OTHERS = """JapaneseVowels AtrialFibrillation Auslan10 BasicMotions Epilepsy ERing GesturePebbleZ1
    PickupGestureWiimoteZ PLAID DodgerLoopDay Handwriting Libras NATOPS"""
PUBLISHED = ["MiniROCKET", "MR-Hydra", "QUANT", "HC2"]

Split = tuple[Any, Any, Any, Any]
Run = Callable[[Split, int], tuple[float, float]]


def load(data: Path, name: str) -> Split:
    folder = data / "series" / name
    return *load_series(folder / f"{name}_TRAIN.ts"), *load_series(folder / f"{name}_TEST.ts")


def published_accuracies(data: Path) -> dict[str, dict[str, str]]:
    with (data / "published_29_ucr.csv").open() as file:
        return {row["dataset"]: row for row in csv.DictReader(file)}


def reshuffle(split: Split, seed: int) -> Split:
    """Another split with the same number of training series in each class."""
    X, y = np.concatenate(split[::2]), np.concatenate(split[1::2])
    rng, train = np.random.default_rng(seed), np.zeros(len(y), dtype=bool)
    for label, count in zip(*np.unique(split[1], return_counts=True), strict=True):
        train[rng.permutation(np.flatnonzero(y == label))[:count]] = True
    return X[train], y[train], X[~train], y[~train]


def run_forest(split: Split, seed: int) -> tuple[float, float, float]:
    """The accuracy, the mean confidence and the time."""
    start = time.process_time()
    forest = PatternForestClassifier(random_state=seed).fit(*split[:2])
    probabilities = forest.predict_proba(split[2])
    seconds = time.process_time() - start
    right = forest.classes_[probabilities.argmax(axis=1)] == split[3]
    return right.mean(), probabilities.max(axis=1).mean(), seconds


@contextmanager
def minirocket(python: Path) -> Iterator[Run]:
    threads = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")}
    command = [python, Path(__file__).with_name("series_minirocket.py")]
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, env=os.environ | threads, **pipes) as peer,
    ):

        def run(split: Split, seed: int) -> tuple[float, float]:
            np.savez(f"{folder}/split.npz", *split)
            print(seed, f"{folder}/split.npz", file=peer.stdin, flush=True)
            accuracy, seconds = map(float, peer.stdout.readline().split())
            return accuracy, seconds

        yield run


def race(options: argparse.Namespace, change: Callable[[Split, int], Split]) -> np.ndarray:
    """For each set: what run_forest gives, and MiniRocket's accuracy and time. They take turns."""
    with minirocket(options.aeon) as run_peer:
        results = []
        for name in published_accuracies(options.data):
            given = load(options.data, name)
            if not results:
                run_peer(given, 0)  # Compiles its kernels.
            splits = [change(given, seed) for seed in range(options.seeds)]
            results.append([[*run_forest(s, i), *run_peer(s, i)] for i, s in enumerate(splits)])
    return np.array(results)


def accuracy(options: argparse.Namespace) -> Table:
    published = published_accuracies(options.data)
    runs = race(options, lambda split, _: split)
    ours, confidence, our_time, peer, peer_time = runs.mean(axis=1).T
    cited = np.array([[row[key] for key in PUBLISHED] for row in published.values()], float)
    scores, times = np.c_[ours, confidence, peer, cited], np.c_[our_time, peer_time]
    rows = [
        [name, *(f"{score:.3f}" for score in row), *(f"{t:.2f}" for t in seconds)]
        for name, row, seconds in zip(
            [*published, "mean, total"],
            [*scores, scores.mean(axis=0)],
            [*times, times.sum(axis=0)],
            strict=True,
        )
    ]
    header = [
        "set",
        "forest",
        "confidence",
        "MiniRocket",
        *(f"{key}*" for key in PUBLISHED),
        "forest, s",
        "MiniRocket, s",
    ]
    by_seed = runs[:, :, 0].mean(axis=0)
    note = (
        f"Means over {options.seeds} seeds. The forest's mean is {by_seed.mean():.4f}, "
        f"from {by_seed.min():.4f} to {by_seed.max():.4f}. On a set, its mean confidence is "
        f"{np.abs(confidence - ours).mean():.3f} from its accuracy on average. "
        "* As published, one run each."
    )
    return Table("Accuracy and time on the sets' own splits", header, rows, note)


def reshuffled(options: argparse.Namespace) -> Table:
    means = race(options, reshuffle).mean(axis=(0, 1))
    rows = [["forest", f"{means[0]:.4f}"], ["MiniRocket", f"{means[3]:.4f}"]]
    return Table(
        f"The same sets on {options.seeds} reshuffled splits", ["model", "mean accuracy"], rows
    )


def others(options: argparse.Namespace) -> Table:
    rows = []
    for name in OTHERS.split():
        split = load(options.data, name)
        series = [*split[0], *split[2]]
        lengths = sorted({x.shape[1] for x in series})
        score, _, seconds = np.mean(
            [run_forest(split, seed) for seed in range(options.seeds)], axis=0
        )
        shape = [len(series[0]), "-".join(map(str, sorted({lengths[0], lengths[-1]})))]
        n_gaps = sum(np.isnan(x).sum() for x in series)
        rows.append(
            [name, *map(str, [*shape, n_gaps]), f"{100 * (1 - score):.1f}", f"{seconds:.2f}"]
        )
    header = ["set", "channels", "length", "gaps", "error, %", "time, s"]
    return Table("Several channels, unequal lengths and gaps", header, rows)


def regression(options: argparse.Namespace) -> Table:
    X, y, X_test, y_test = load(options.data, "FloodModeling1")
    rows = []
    for name, ridge in (("pattern forest", True), ("its trees alone", False)):
        forests = [
            PatternForestRegressor(ridge=ridge, random_state=s) for s in range(options.seeds)
        ]
        errors = [np.mean((f.fit(X, y).predict(X_test) - y_test) ** 2) ** 0.5 for f in forests]
        rows.append([name, f"{np.mean(errors):.4f}"])
    return Table("Regression on FloodModeling1", ["model", "root mean squared error"], rows)


def measure_size(n_series: int, stretch: int) -> tuple[float, float, float]:
    """Fit and predict times, and the rise in peak memory in MB. It needs a fresh process."""
    X, y = make_cbf_translated(n_series, random_state=0)
    X, rng = np.repeat(X, stretch, axis=1), np.random.default_rng(0)
    for x in X:
        x += rng.normal(size=len(x))
    before, start = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
    forest = PatternForestClassifier(random_state=0).fit(X, y)
    fitted = time.process_time()
    forest.predict(X)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return fitted - start, time.process_time() - fitted, (peak - before) / 1024


def scaling(options: argparse.Namespace) -> Table:
    rows, base = [], None
    for n_series, stretch in ((500, 1), (5000, 1), (50000, 1), (500, 10)):
        with ProcessPoolExecutor(1, get_context("forkserver")) as fresh:
            figures = fresh.submit(measure_size, n_series, stretch).result()
        base = base or figures
        cells = [f"{x:.2f} ({x / first:.1f}x)" for x, first in zip(figures, base, strict=True)]
        rows.append([f"{n_series:,} of length {128 * stretch:,}", *cells])
    return Table(
        "More series, and longer ones",
        ["series", "fit, s", "predict, s", "memory, MB"],
        rows,
    )


def tree(options: argparse.Namespace) -> Table:
    kinds = {
        "pattern tree": PatternTreeClassifier,
        "scikit-learn's random forest": RandomForestClassifier,
    }
    seconds = dict.fromkeys(kinds, 0.0)
    for seed in range(options.seeds):
        X, y = make_cbf_translated(500, random_state=seed)
        for name, kind in kinds.items():
            start = time.process_time()
            kind(random_state=seed).fit(X, y)
            seconds[name] += (time.process_time() - start) / options.seeds
    rows = [[name, f"{taken:.3f}"] for name, taken in seconds.items()]
    return Table("Fitting 500 translated CBF series", ["model", "fit, s"], rows)


def main() -> None:
    parts = {
        part.__name__: part for part in (accuracy, reshuffled, others, regression, scaling, tree)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(parts)}")
    parser.add_argument("--data", type=Path, default=Path("data"), help="the data folder")
    parser.add_argument("--aeon", type=Path, default=Path("build/aeon/bin/python"))
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"no part is named {min(unknown)}; there are {', '.join(parts)}")
    for name in options.parts or parts:
        print(parts[name](options).markdown(), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
