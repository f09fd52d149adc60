"""The tables of the root's threshold: C.6 and C.9."""

from collections.abc import Sequence

import stillwood

from . import _methods, _published
from ._frame import Table, beside
from ._problems import Problem

TITLES = {"C.6": "the threshold under each score", "C.9": "the threshold under each stabiliser"}


def threshold_table(table: str, problems: Sequence[Problem]) -> Table:
    rows, references = [], []
    for problem in problems:
        X, y = problem.pool
        column = X[:, _methods.tree(max_depth=1).fit(X, y).tree_.feature[:1]]
        reference = _methods.tree(max_depth=1).fit(column, y)
        threshold = reference.tree_.threshold[0]
        references.append(f"{problem.name} {threshold:.3g} and {column.std():.3g}")
        by_method = _published.thresholds(table, problem.name)
        for place, (method, sizes) in enumerate(by_method.items()):
            strengths = "/".join(f"{s['strength']:g}" for s in sizes if s["strength"] is not None)
            rows.append(["" if place else problem.name, method + (strengths and f", {strengths}")])
            for published in sizes:
                stump = (
                    _methods.with_score(method, max_depth=1)
                    if table == "C.6"
                    else _methods.with_threshold(method, published["strength"], max_depth=1)
                )
                sampling = problem.sampling(int(published["n_train"]))
                nodes = stillwood.split_stability(
                    stump, column, y, reference=reference, **sampling
                ).nodes
                rows[-1].append(beside(nodes.threshold_std[0], published["std"], ".2f"))
                rows[-1].append(beside(nodes.threshold_bias[0], published["bias"], ".2f"))
    header = [f"{figure}, {size['n_train']:.0f}" for size in sizes for figure in ("sd", "bias")]
    note = (
        "The standard deviation and bias of the threshold, by sample size, on the feature that "
        "scores best on the pool. The pool's threshold, and the feature's standard deviation: "
        f"{'; '.join(references)}."
    )
    return Table(
        f"Table {table}: {TITLES[table]}", ["problem", "method", *header], rows, note, n_labels=2
    )
