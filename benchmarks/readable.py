"""The recommended single tree beside scikit-learn's, pruned by cross-validation, on real tables.

The data folder needs real/INDEX.csv and real/NAME.csv.gz.
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
from common import geometric_mean, parse_arguments, print_header, print_row
from real_tables import RealTable, make, suite
from sklearn import tree
from sklearn.model_selection import GridSearchCV

RECOMMENDED = {"threshold": "aggregated", "threshold_strength": "auto", "pruning": "auto"}
MOST_LEAVES = 25


def scikit_learns(table: RealTable, X: Any, train: Any) -> Any:
    """The best of twelve subtrees in five-fold cross-validation, by the suite's own loss."""
    kind = tree.DecisionTreeClassifier if table.classifies else tree.DecisionTreeRegressor
    model = kind(random_state=0)
    alphas = model.cost_complexity_pruning_path(X.iloc[train], table.y[train]).ccp_alphas[::-1]
    steps = np.unique(np.geomspace(1, min(len(alphas) - 1, 400), 12).round().astype(int))
    search = GridSearchCV(
        model,
        {"ccp_alpha": alphas[steps].clip(0)},
        scoring=lambda fitted, held_out, _: -loss_of(fitted, table, held_out),
    )
    return search.fit(X.iloc[train], table.y[train]).best_estimator_


def loss_of(model: Any, table: RealTable, X: Any) -> float:
    """On some rows of the table, which their index names."""
    predicted = model.predict_proba(X) if table.classifies else model.predict(X)
    return table.loss(model, predicted, X.index)


def trees(data: Path) -> bool:
    """Whether the goals are met."""
    columns = ["set", "leaves", "scikit-learn's", "loss", "scikit-learn's", "ratio"]
    print_header("The recommended tree", columns)
    sizes, ratios = [], []
    for table in suite(data):
        train, test = table.split()
        X, codes = table.X, table.as_taken_by("RandomForest")
        ours = make("DecisionTree", table, **RECOMMENDED).fit(X.iloc[train], table.y[train])
        theirs = scikit_learns(table, codes, train)
        losses = loss_of(ours, table, X.iloc[test]), loss_of(theirs, table, codes.iloc[test])
        sizes.append((ours.get_n_leaves(), int(theirs.get_n_leaves())))
        ratios.append(losses[0] / losses[1])
        print_row([table.name, *sizes[-1], *losses, ratios[-1]])
    medians, ratio = np.median(sizes, axis=0), geometric_mean(ratios)
    print_row(["median; geometric mean", *medians, "", "", ratio])
    print(f"\nThe loss is the lower on {np.less(ratios, 1).sum()} sets of {len(ratios)}.")
    return bool(medians[0] <= MOST_LEAVES and ratio < 1)


if __name__ == "__main__":
    sys.exit(0 if trees(parse_arguments(__doc__, ["trees"]).data) else 1)
