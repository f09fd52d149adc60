"""The tables of error, bias and variance: 9.1, 3.1, and most of appendix C."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import stillwood
from stillwood.datasets import friedman_function, make_friedman

from . import _methods, _published
from ._frame import Settings, Table, beside
from ._problems import Problem

TITLES = {
    "C.1": "fully grown trees",
    "C.2": "the size of the learning sample",
    "C.3": "the size of the tree",
    "C.4": "sources of variance",
    "C.7": "scores",
    "C.8": "pruning",
    "C.13": "stabilised thresholds, in pruned trees",
    "C.15": "stabilised feature choice",
    "C.16": "ensembles",
    "C.17": "soft trees",
}

#: Table 9.1 repeats rows of the appendix.
SUMMARY = {
    "full tree": ("C.15", "best"),
    "pruned tree": ("C.13", "best"),
    "pruned, aggregated thresholds": ("C.13", "aggregated"),
    "soft tree": ("C.17", "soft tree"),
    "bagging": ("C.16", "bagging"),
    "boosting": ("C.16", "boosting"),
    "extra-trees": ("C.16", "extra-trees"),
    "soft bagging": ("C.17", "soft bagging"),
}
#: How far above the thesis an error of table 9.1 may lie.
TOLERANCE = 0.015

_SAMPLE_FACTORS = {"2N": 2, "4N": 4}
_COLUMNS = {
    "error": "error",
    "nodes": "nodes",
    "bias": "bias",
    "variance": "variance",
    "kohavi_wolpert": "KW variance",
    "p_error": "P error",
    "p_bias": "P bias",
    "p_variance": "P variance",
}


class Measurements:
    """One problem's studies. Many rows share an estimator, which is studied once."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self._results: dict[tuple[str, int], stillwood.BiasVariance] = {}
        self._sources = cache(
            lambda: stillwood.variance_sources(_methods.tree(), *problem.pool, **problem.protocol())
        )

    def published(self, table: str) -> dict[str, dict[str, Any]]:
        return _published.errors(table, self.problem.name)

    def study(self, table: str, method: str) -> stillwood.BiasVariance:
        if table == "C.4" and method != "full tree":
            return self._sources()[method]
        estimator = _methods.estimator_of(table, self.published(table)[method])
        n_train = self.problem.n_train * _SAMPLE_FACTORS.get(method, 1)
        key = (f"{type(estimator).__name__}{estimator.get_params()}", n_train)
        if key not in self._results:
            protocol = self.problem.protocol(n_train)
            self._results[key] = stillwood.bias_variance(estimator, *self.problem.pool, **protocol)
        return self._results[key]


def _figures(result: stillwood.BiasVariance) -> dict[str, float]:
    squared = result.decomposition("squared_error")
    return {
        "error": result.error,
        "nodes": result.n_nodes,
        "bias": result.bias,
        "variance": result.variance,
        "kohavi_wolpert": result.decomposition("kohavi_wolpert").variance,
        "p_error": squared.error,
        "p_bias": squared.bias,
        "p_variance": squared.variance,
    }


def _cell(column: str, measured: float, published: float) -> str:
    if column == "nodes":
        return beside(measured, published, ".0f")
    return beside(100 * measured, 100 * published)


def appendix_table(table: str, problems: Sequence[Measurements]) -> Table:
    first = next(iter(problems[0].published(table).values()))
    columns = [column for column in _COLUMNS if first[column] is not None]
    rows = []
    for measurements in problems:
        for place, (method, published) in enumerate(measurements.published(table).items()):
            figures = _figures(measurements.study(table, method))
            strength = "" if published["strength"] is None else f", {published['strength']:g}"
            cells = [_cell(column, figures[column], published[column]) for column in columns]
            rows.append(["" if place else measurements.problem.name, method + strength, *cells])
    header = ["problem", "method", *(_COLUMNS[column] for column in columns)]
    return Table(f"Table {table}: {TITLES[table]}", header, rows, n_labels=2)


def summary_table(problems: Sequence[Measurements]) -> Table:
    rows, misses = [], []
    for name, (table, method) in SUMMARY.items():
        rows.append([name])
        for measurements in problems:
            error = measurements.study(table, method).error
            published = measurements.published(table)[method]["error"]
            rows[-1].append(_cell("error", error, published))
            if error > published + TOLERANCE:
                misses.append(f"{name} on {measurements.problem.name}, {rows[-1][-1]}")
    header = ["error, %", *(measurements.problem.name for measurements in problems)]
    return Table("Table 9.1: the methods compared", header, rows, misses=misses)


def regression_table(settings: Settings) -> Table:
    X, y = make_friedman(10_000, random_state=settings.seed)
    found = stillwood.bias_variance(
        stillwood.DecisionTreeRegressor(),
        X,
        y,
        n_train=500,
        test_size=2000,
        truth=friedman_function,
        n_repeats=settings.n_repeats,
        n_jobs=settings.n_jobs,
        random_state=settings.seed,
    ).decomposition()
    published = {"error": 10.2, "noise": 1.0, "bias": 2.5, "variance": 6.7}
    return Table(
        "Table 3.1: a regression tree on Friedman's problem",
        ["", "squared error", "noise", "squared bias", "variance"],
        [
            [
                "full tree",
                *(beside(getattr(found, term), value) for term, value in published.items()),
            ]
        ],
    )
