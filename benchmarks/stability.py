"""What the threshold stabilisers gain and cost, and what pruning by cross-validation does.

python -m benchmarks.stability --data FOLDER
"""

import argparse
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
from benchmarks.reproduce import Settings, Table
from benchmarks.reproduce._methods import tree
from benchmarks.reproduce._problems import Problem, load

import stillwood
from stillwood.datasets import make_twonorm

METHODS = ("best", "smoothed", "aggregated", "averaged", "local_bootstrap", "median")

#: The goals, each against the plain tree.
MOST_SPREAD = {"aggregated": 0.6, "averaged": 0.6}
MOST_COST = {"smoothed": 1.5, "aggregated": 1.5, "averaged": 1.5}
MOST_NODES, MOST_EXTRA_ERROR = 0.65, 0.003


def spread_table() -> Table:
    thresholds: dict[str, list[float]] = {method: [] for method in METHODS}
    for seed in range(200):
        X, y = make_twonorm(500, random_state=seed)
        for method, found in thresholds.items():
            stump = tree(threshold=method, max_depth=1, random_state=seed).fit(X[:, :1], y)
            found.append(stump.tree_.threshold[0])
    spreads = {method: np.std(found, ddof=1) for method, found in thresholds.items()}
    ratios = {method: spread / spreads["best"] for method, spread in spreads.items()}
    return Table(
        "The threshold on one two-norm feature, over 200 samples of 500 rows",
        ["threshold", "standard deviation", "against best"],
        [[method, f"{spreads[method]:.2f}", f"{ratios[method]:.2f}"] for method in METHODS],
        misses=[f"the spread of {m}" for m, most in MOST_SPREAD.items() if ratios[m] > most],
    )


def _costs(X: Any, y: Any, rounds: int) -> dict[str, tuple[float, float]]:
    """Each method's least processor time per test, and per row that a test was searched on.

    A stabilised tree has more small nodes, which flatters the first figure but not the second.
    """
    seconds = dict.fromkeys(METHODS, np.inf)
    work = {}
    for _ in range(rounds):
        for method in METHODS:
            model = tree(threshold=method, random_state=0)
            start = time.process_time()
            model.fit(X, y)
            seconds[method] = min(seconds[method], time.process_time() - start)
            rows = model.tree_.n_node_samples[model.tree_.feature >= 0]
            work[method] = (len(rows), rows.sum())
    return {m: (seconds[m] / work[m][0], seconds[m] / work[m][1]) for m in METHODS}


def cost_table() -> Table:
    header, columns = ["threshold"], []
    for n_rows, rounds in ((500, 30), (10_000, 5)):
        costs = _costs(*make_twonorm(n_rows, random_state=0), rounds)
        for kind, name in enumerate(("per node", "per row searched")):
            header.append(f"{name}, {n_rows:,} rows")
            columns.append(
                {method: costs[method][kind] / costs["best"][kind] for method in METHODS}
            )
    return Table(
        "The time to grow a full tree on two-norm, against best",
        header,
        [[method, *(f"{column[method]:.2f}" for column in columns)] for method in METHODS[1:]],
        misses=[
            f"the cost of {method}"
            for method, most in MOST_COST.items()
            if max(column[method] for column in columns) > most
        ],
    )


def pruning_table(problem: Problem) -> Table:
    trees = {"full": tree(), 'pruning="least_error"': tree(pruning="least_error")}
    X_test, y_test = problem.test
    found = stillwood.compare(
        trees, *problem.pool, X_test=X_test, y_test=y_test, baseline="full", **problem.sampling()
    )
    full, pruned = found.values()
    share = pruned.n_nodes / full.n_nodes
    extra, margin = found.differences[pruned.name]
    goals = {"the pruned size": share <= MOST_NODES, "the pruned error": extra <= MOST_EXTRA_ERROR}
    return Table(
        "Pruning by cross-validation on satellite, over 100 samples of 500 rows",
        ["tree", "nodes", "error, %"],
        [
            *(
                [name, f"{one.n_nodes:.0f}", f"{100 * one.error:.2f}"]
                for name, one in found.items()
            ),
            ["pruned against full", f"x {share:.2f}", f"{100 * extra:+.2f} ± {100 * margin:.2f}"],
        ],
        misses=[goal for goal, is_met in goals.items() if not is_met],
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("data"), help="the data folder")
    settings = Settings(parser.parse_args().data, n_repeats=100, n_jobs=1)
    tables = [spread_table(), cost_table()]
    if satellite := load("satellite", settings):
        tables.append(pruning_table(satellite))
    else:
        print(f"{min(settings.missing)} not found: pruning is not measured", file=sys.stderr)
    print("\n\n".join(table.markdown() for table in tables))
    return 1 if any(table.misses for table in tables) else 0


if __name__ == "__main__":
    sys.exit(main())
