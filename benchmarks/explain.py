"""The time of `explain` beside shap and LightGBM, and that of one row of an auto forest."""

from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import shap
from common import (
    REGRESSION,
    geometric_mean,
    parse_arguments,
    print_header,
    print_row,
    read_table,
    seconds,
    split,
)

import stillwood as sw
from stillwood import export

NUMERIC = ["spambase", "magic", "satellite", "wine_quality_white"]
MOST_TRAIN = 5000


def kind_for(name: str, learner: str, library: Any = sw) -> Any:
    return getattr(library, learner + ("Regressor" if name in REGRESSION else "Classifier"))


def milliseconds(call: Any, rows: Any, repeats: int = 1) -> float:
    """For each row."""
    return 1e3 * seconds(lambda: call(rows), repeats) / len(rows)


def forests(data: Path) -> None:
    print_header(
        "Random forests of 100 fully grown trees, the same for both: ms a row",
        ["table", "nodes", "Stillwood", "shap", "times as fast", "largest difference"],
    )
    ratios = []
    for name in NUMERIC:
        X, y, rows, _ = (np.asarray(part) for part in split(*read_table(data, name), 0, MOST_TRAIN))
        forest = kind_for(name, "RandomForest")(random_state=0).fit(X, y)
        explainer = shap.TreeExplainer(export.to_shap(forest))
        ours = milliseconds(forest.explain, rows[:256])
        theirs = milliseconds(explainer.shap_values, rows[:16])
        gap = np.abs(forest.explain(rows[:2]).values - explainer.shap_values(rows[:2])).max()
        ratios.append(theirs / ours)
        print_row([name, f"{forest.n_nodes_:,}", ours, theirs, ratios[-1], float(gap)])
    print_row(["geometric mean", "", "", "", geometric_mean(ratios), ""])


def boosting(data: Path) -> None:
    print_header(
        "100 rounds of boosted trees with 31 leaves, each library's own: ms a row",
        ["table", "nodes", "Stillwood", "LightGBM's nodes", "LightGBM", "times as fast"],
    )
    ratios = []
    for name in NUMERIC:
        X, y, rows, _ = (np.asarray(part) for part in split(*read_table(data, name), 0, MOST_TRAIN))
        model = kind_for(name, "BoostedTrees")(100, learning_rate=0.1, random_state=0).fit(X, y)
        peer = kind_for(name, "LGBM", lightgbm)(n_jobs=1, verbose=-1).fit(X, y).booster_
        n_nodes = sum(2 * tree["num_leaves"] - 1 for tree in peer.dump_model()["tree_info"])
        ours = milliseconds(model.explain, rows[:1024], 3)
        theirs = milliseconds(
            lambda x, peer=peer: peer.predict(x, pred_contrib=True, num_threads=1), rows[:128], 2
        )
        ratios.append(theirs / ours)
        print_row([name, f"{model.n_nodes_:,}", ours, f"{n_nodes:,}", theirs, ratios[-1]])
    print_row(["geometric mean", "", "", "", "", geometric_mean(ratios)])


def auto(data: Path) -> None:
    print_header(
        "The default auto forest: ms a row, and the largest standard error over the largest value",
        ["table", "nodes", "one row alone", "among 32", "exact", "standard error"],
    )
    for name in [*NUMERIC, "adult", "california_housing"]:
        X, y, rows, _ = split(*read_table(data, name), 0, MOST_TRAIN)
        model = kind_for(name, "AutoForest")(random_state=0).fit(X, y)
        alone = float(np.median([milliseconds(model.explain, rows[i : i + 1]) for i in range(9)]))
        found = model.explain(rows[:32])
        errors, values = (
            np.abs(array).reshape(32, -1).max(axis=1)
            for array in (found.standard_errors, found.values)
        )
        together = milliseconds(model.explain, rows[:32])
        share = f"{np.median(errors / values):.1%}"
        print_row([name, f"{model.n_nodes_:,}", alone, together, found.exact, share])


if __name__ == "__main__":
    parts = {"forests": forests, "boosting": boosting, "auto": auto}
    arguments = parse_arguments(__doc__, parts)
    for part in arguments.parts:
        parts[part](arguments.data)
