"""Intervals and quantiles on real tables, against the package quantile-forest.

python benchmarks/intervals.py DATA, where DATA has real/NAME.csv.gz. All runs use one thread.
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import quantile_forest
from common import geometric_mean, print_header, print_row, seconds

import stillwood as sw

TABLES = ["ames", "house_sales", "cpu_act", "miami_housing", "hotel_rates", "house_16H"]
COVERAGE = 0.9
LEVELS = np.array([0.05, 0.25, 0.5, 0.75, 0.95])
FOREST = {"n_estimators": 100, "min_samples_leaf": 5, "random_state": 0}
MODELS = {
    "auto forest": sw.AutoForestRegressor(random_state=0),
    "boosted trees": sw.BoostedTreesRegressor(uncertainty=True, random_state=0),
    "soft forest": sw.SoftForestRegressor(uncertainty=True, random_state=0),
    "random forest": sw.RandomForestRegressor(uncertainty=True, random_state=0),
}


def judge(ends: Any, y: Any) -> tuple[float, float]:
    """The coverage, and the interval score (Gneiting and Raftery, 2007): width plus misses."""
    low, high = ends.T
    miss = np.maximum(low - y, 0) + np.maximum(y - high, 0)
    return float(np.mean(miss == 0)), float(np.mean(high - low + 2 / (1 - COVERAGE) * miss))


def pinball(quantiles: Any, y: Any) -> float:
    miss = y[:, None] - quantiles
    return float(np.mean(np.maximum(LEVELS * miss, (LEVELS - 1) * miss)))


def run_forest(fit: Any, predict: Any) -> tuple[float, float, Any]:
    found = []
    return seconds(fit), seconds(lambda: found.append(predict())), found[0]


def measure(path: Path, seed: int) -> tuple[list[float], list[tuple[float, float]]]:
    """The two quantile forests side by side, and each model's coverage and relative score."""
    frame = pd.read_csv(path, keep_default_na=False, na_values=[""])
    y = frame.pop("target").to_numpy(float)
    order = np.random.default_rng(seed).permutation(len(y))
    train, test = np.split(order, [min(5000, 2 * len(y) // 3)])
    test = test[:10000]
    text = frame.select_dtypes(exclude="number")
    codes = frame.assign(**{c: pd.factorize(text[c], sort=True)[0] for c in text}).to_numpy(float)

    theirs = quantile_forest.RandomForestQuantileRegressor(**FOREST)
    ours = sw.RandomForestRegressor(uncertainty=True, **FOREST)
    *their_times, their_quantiles = run_forest(
        lambda: theirs.fit(codes[train], y[train]),
        lambda: theirs.predict(codes[test], LEVELS.tolist()),
    )
    *our_times, our_quantiles = run_forest(
        lambda: ours.fit(codes[train], y[train]),
        lambda: ours.predict_quantiles(codes[test], LEVELS),
    )
    speed = [*our_times, *their_times, *np.divide(their_times, our_times)]
    speed.append(sum(their_times) / sum(our_times))
    speed.append(pinball(our_quantiles, y[test]) / pinball(their_quantiles, y[test]))
    judged = [judge(their_quantiles[:, [0, -1]], y[test])]
    for model in MODELS.values():
        model.fit(frame.iloc[train], y[train])
        judged.append(judge(model.predict_interval(frame.iloc[test], COVERAGE), y[test]))
    return speed, [(covered, score / judged[0][1]) for covered, score in judged]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with real/NAME.csv.gz")
    parser.add_argument("--seed", type=int, default=0, help="of the split")
    arguments = parser.parse_args()
    print(
        f"Stillwood {sw.__version__} ({sw.simd_level()}), "
        f"quantile-forest {quantile_forest.__version__}"
    )
    print_header("90% intervals: coverage, interval score", ["table", "quantile-forest", *MODELS])
    speeds, intervals = {}, []
    for name in TABLES:
        speeds[name], judged = measure(arguments.data / "real" / f"{name}.csv.gz", arguments.seed)
        intervals.append(judged)
        print_row([name, *(f"{covered:.1%}, {score:.2f}" for covered, score in judged)])
    summary = [
        f"{np.median(covered):.1%}, {geometric_mean(scores):.2f}"
        for covered, scores in np.transpose(intervals, (1, 2, 0))
    ]
    print_row(["median, geometric mean", *summary])

    times = ["our fit", "our prediction", "their fit", "their prediction"]
    ratios = ["fit, speed-up", "prediction, speed-up", "both, speed-up", "pinball loss over theirs"]
    print_header("Quantile forests, in seconds", ["table", *times, *ratios])
    for name, speed in speeds.items():
        print_row([name, *speed])
    print_row(["geometric mean", *map(geometric_mean, zip(*speeds.values(), strict=True))])


if __name__ == "__main__":
    main()
