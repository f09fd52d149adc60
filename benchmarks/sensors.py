"""Condition monitoring: python -m benchmarks.sensors --data FOLDER [PART ...]

FOLDER holds sensors/activities.csv.gz, bearings.npz, engines_train.csv.gz and engines_test.csv.gz.
Everything runs on one thread, and times are CPU seconds.
"""

import argparse
import re
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.ensemble import IsolationForest

from stillwood import BoostedTreesClassifier, BoostedTreesRegressor, export, series

from .reproduce._frame import Table
from .sensor_tasks import RATE, TASKS, Floats, draw, sine

Split = tuple[Any, Any, Any, Any]


def spectra_and_extremes(X: Floats) -> Floats:
    """What an engineer would compute by hand."""
    power = np.abs(np.fft.rfft(X * np.hanning(X.shape[1]))) ** 2
    peaks = np.maximum.reduceat(power, np.arange(0, power.shape[1] - 1, 4), axis=1)
    return np.c_[np.log(peaks + 1e-300), power.max(axis=1), np.abs(X).max(axis=1), X.std(axis=1)]


def faults(options: argparse.Namespace) -> Table:
    rows = []
    for name, task in TASKS.items():
        scores = []
        for seed in range(options.seeds):
            (X, y), (X_test, y_test) = draw(task, 100, 2 * seed), draw(task, 200, 2 * seed + 1)
            forest = series.PatternForestClassifier(random_state=seed).fit(X, y)
            boosted = BoostedTreesClassifier(random_state=seed).fit(spectra_and_extremes(X), y)
            by_hand = boosted.score(spectra_and_extremes(X_test), y_test)
            scores.append([forest.score(X_test, y_test), by_hand])
        rows.append([name, *(f"{score:.3f}" for score in np.mean(scores, axis=0))])
    header = ["task", "pattern forest", "boosted trees on spectra and extremes"]
    return Table("Faults in noise", header, rows, f"Accuracy, over {options.seeds} seeds.")


def engine_windows(data: Path) -> Split:
    """All windows of 30 cycles to learn from, and each test engine's last."""
    found = []
    for part in ("train", "test"):
        log = pd.read_csv(data / "sensors" / f"engines_{part}.csv.gz")
        life = log["life"].clip(upper=125)
        X, y, engines = series.windows(log, life, 30, 1, by="unit", time="cycle")
        kept = np.r_[engines[1:] != engines[:-1], True] if part == "test" else slice(None)
        found += [X[kept], y[kept]]
    return found[0], found[1], found[2], found[3]


def trends(X: Floats) -> Floats:
    cycles = np.arange(X.shape[2]) - (X.shape[2] - 1) / 2
    return np.asarray(np.c_[X.mean(axis=2), X @ cycles, X.std(axis=2)])


def engines(options: argparse.Namespace) -> Table:
    X, y, X_test, y_test = engine_windows(options.data)
    models = {
        "pattern forest": (series.PatternForestRegressor(), np.asanyarray),
        "the same with 64 tests": (series.PatternForestRegressor(max_tests=64), np.asanyarray),
        "boosted trees on means, slopes and deviations": (BoostedTreesRegressor(), trends),
    }
    rows = []
    for name, (model, read) in models.items():
        lives = model.set_params(random_state=0).fit(read(X), y).predict(read(X_test))
        error = np.mean((lives - y_test) ** 2) ** 0.5
        rows.append([name, f"{error:.1f}", f"{lives.min():.0f} to {lives.max():.0f}"])
    return Table("The engines' remaining life", ["model", "RMSE, cycles", "predictions"], rows)


def bearing_windows(data: Path) -> dict[str, Floats]:
    with np.load(data / "sensors" / "bearings.npz") as file:
        cut = {name: sliding_window_view(file[name].ravel(), 2048)[::2048] for name in file}
    normal, rng = cut.pop("Normal_0"), np.random.default_rng(0)
    hum = np.array([sine(rng, 2048, 50) + 0.01 * rng.normal(size=2048) for _ in range(20)])
    return {
        "training": normal[:70],
        "later normal windows": normal[70:],
        "faulty bearings": np.concatenate(list(cut.values())),
        "a dead sensor": np.zeros((1, 2048)),
        "mains hum as loud as normal": hum * normal.std() / hum.std(),
    }


def bearings(options: argparse.Namespace) -> Table:
    kinds = bearing_windows(options.data)
    normal = kinds.pop("training")
    detector = series.NoveltyDetector(random_state=0).fit(normal, sample_rate=RATE)
    peer = IsolationForest(contamination=0.01, random_state=0).fit(spectra_and_extremes(normal))
    rows = [
        [
            name,
            str(len(X)),
            f"{np.mean(detector.predict(X) < 0):.3f}",
            f"{np.mean(peer.predict(spectra_and_extremes(X)) < 0):.3f}",
        ]
        for name, X in kinds.items()
    ]
    header = ["signal", "windows", "NoveltyDetector", "isolation forest on spectra and extremes"]
    return Table("The share of windows that are flagged, after 70 normal ones", header, rows)


def false_alarms(options: argparse.Namespace) -> Table:
    shares, rows = (0.01, 0.05), []
    for name, task in TASKS.items():
        rates = []
        for seed in range(options.seeds):
            rng = np.random.default_rng(seed)
            X, faulty = ([task(rng, bool(k)) for _ in range(n)] for k, n in enumerate((600, 50)))
            detectors = [series.NoveltyDetector(s, random_state=seed).fit(X[:200]) for s in shares]
            flagged = [np.mean(detector.predict(X[200:]) < 0) for detector in detectors]
            rates.append([*flagged, np.mean(detectors[0].predict(faulty) < 0)])
        rows.append([name, *(f"{rate:.3f}" for rate in np.mean(rates, axis=0))])
    header = ["task", "false alarms at 0.01", "at 0.05", "faults found at 0.01"]
    return Table("The detector, after 200 generated normal series", header, rows)


def activity_windows(data: Path) -> Split:
    """Subjects 1 to 10 to learn from, and the others to test by."""
    log = pd.read_csv(data / "sensors" / "activities.csv.gz")
    X, y, subjects = series.windows(log, "activity", 128, 64, by=["subject", "run"])
    learns = subjects <= 10
    return X[learns], y[learns], X[~learns], y[~learns]


def device(options: argparse.Namespace) -> Table:
    X, y, X_test, y_test = activity_windows(options.data)
    rows = []
    for max_tests in (16, 32, 64, None):
        runs = []
        for seed in range(options.seeds):
            forest = series.PatternForestClassifier(
                max_tests=max_tests, oob_score=True, random_state=seed
            ).fit(X, y)
            start = time.process_time()
            score = forest.score(X_test, y_test)
            taken = (time.process_time() - start) / len(y_test)
            source = export.to_c(forest, dtype=np.float32) if max_tests else ""
            needs = {k: int(v) / 1000 for k, v in re.findall(r"MODEL_(\w+)_BYTES (\d+)", source)}
            ram = needs.get("STACK", np.nan) + needs.get("STREAM", np.nan)
            runs.append([score, forest.oob_score_, 1e6 * taken, needs.get("FLASH", np.nan), ram])
        (score, held_out, taken, *_), (*_, flash, ram) = np.mean(runs, 0), np.max(runs, 0)
        sizes = [f"{flash:.0f}", f"{ram:.1f}"] if max_tests else ["", ""]
        rows.append([str(max_tests), f"{score:.3f}", f"{held_out:.3f}", f"{taken:.0f}", *sizes])
    header = ["max_tests", "new subjects", "oob_score_", "µs a window", "flash, kB", "RAM, kB"]
    note = f"Means over {options.seeds} seeds; flash and RAM are the most that an export states."
    return Table("Activities on a device", header, rows, note)


def main() -> None:
    parts = {part.__name__: part for part in (faults, engines, bearings, false_alarms, device)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(parts)}")
    parser.add_argument("--data", type=Path, default=Path("data"), help="the data folder")
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"no part is named {min(unknown)}; there are {', '.join(parts)}")
    for name in options.parts or parts:
        print(parts[name](options).markdown(), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
