"""Tables 11.1 to 11.4, 11.7, 11.8, 12.6 and 12.7: time series, at the thesis' printed settings."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.model_selection import StratifiedKFold, cross_validate
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

import stillwood
from stillwood import datasets
from stillwood.series import PatternTreeClassifier, Resampler, SegmentAndCombineClassifier

from ._frame import Settings, Table, beside

PAGE = "series-results.md"

SCORE = "normalized_entropy"
LEARNERS = {
    "tree": stillwood.DecisionTreeClassifier(criterion=SCORE, random_state=0),
    "extra-trees": stillwood.ExtraTreesClassifier(
        25, splitter="gaussian", criterion=SCORE, random_state=0
    ),
    "boosting": stillwood.AdaBoostM1Classifier(n_estimators=25, random_state=0),
    "1-NN": KNeighborsClassifier(1),
}
CBF, TWO = "translated CBF", "two patterns"
GENERATORS = {CBF: datasets.make_cbf_translated, TWO: datasets.make_two_patterns}
FILES = {"control charts": "SyntheticControlRaw", "vowels": "JapaneseVowels", "signs*": "Auslan10"}
METHODS = {"sampling": "interpolate", "segments": "mean"}
#: The points by which an error may pass the thesis', and the most nodes in a mean pattern tree.
SLACK, MOST_NODES = 1.5, 25


@dataclass(frozen=True)
class Model:
    """A learner of tables on `size` points, segments or window samples; or a pattern tree."""

    kind: str
    size: int | str
    learner: str = "tree"

    def build(self) -> Any:
        if self.kind in METHODS:
            return make_pipeline(Resampler(self.size, METHODS[self.kind]), LEARNERS[self.learner])
        if self.kind == "window":
            return SegmentAndCombineClassifier(
                LEARNERS[self.learner], self.size, 5000, random_state=0
            )
        pruning = "least_error" if self.kind == "pruned pattern" else None
        return PatternTreeClassifier(self.size, pruning=pruning, random_state=0)

    def __str__(self) -> str:
        if "pattern" in self.kind:
            return f"{self.kind} tree, {self.size} segments"
        return f"{self.learner}, {self.kind} {self.size}"


#: By table: the problem, the model, and the thesis' error, bias and variance in %, and nodes.
STUDIES = {
    "11.1: sampling and segment means, with one tree": [
        (CBF, Model("sampling", 64), 25.75, 7.3, 18.45, 62),
        (CBF, Model("segments", 16), 20.23, 5.4, 14.83, 71),
        (TWO, Model("sampling", 16), 47.44, 27.7, 19.74, 139),
        (TWO, Model("segments", 8), 35.12, 10.9, 24.22, 128),
    ],
    "11.2: segment means, with ensembles": [
        (CBF, Model("segments", 32, "extra-trees"), 6.66, 3.9, 2.76, 5766),
        (CBF, Model("segments", 32, "boosting"), 8.63, 4.1, 4.53, 857),
        (TWO, Model("segments", 8, "extra-trees"), 23.57, 8.1, 15.47, 8833),
        (TWO, Model("segments", 8, "boosting"), 26.21, 10.7, 15.51, 953),
    ],
    "11.3: segment means, with the nearest neighbour": [
        (CBF, Model("segments", 32, "1-NN"), 4.29, 1.7, 2.59, None),
        (TWO, Model("segments", 8, "1-NN"), 22.22, 7.8, 14.42, None),
    ],
    "11.7: segment and combine": [
        (CBF, Model("window", 96), 2.72, 1.8, 0.92, 622),
        (TWO, Model("window", 96), 4.99, 1.0, 3.99, 1015),
    ],
    "12.6: pattern trees": [
        (CBF, Model("pattern", 7), 3.96, 0.4, 3.56, 15),
        (CBF, Model("pattern", "auto"), 3.27, 0.6, 2.67, 14),
        (CBF, Model("pruned pattern", "auto"), 3.22, 0.6, 2.62, 11),
        (TWO, Model("pattern", 7), 4.84, 0.0, 4.84, 19),
        (TWO, Model("pattern", "auto"), 4.72, 0.0, 4.72, 19),
        (TWO, Model("pruned pattern", "auto"), 4.45, 0.0, 4.45, 15),
    ],
}

#: For each of LEARNERS: the size, and the thesis' error in %.
TABLE_11_4 = {
    ("control charts", "sampling"): [(60, 6.83), (30, 1.67), (60, 1.50), (60, 1.83)],
    ("control charts", "segments"): [(10, 3.50), (10, 1.17), (10, 1.50), (10, 0.50)],
    ("CBF", "sampling"): [(64, 7.33), (32, 2.25), (64, 2.17), (128, 1.16)],
    ("CBF", "segments"): [(16, 2.67), (32, 0.88), (16, 0.67), (16, 0.50)],
    ("vowels", "sampling"): [(3, 14.59), (2, 2.97), (3, 5.14), (2, 3.24)],
    ("vowels", "segments"): [(3, 12.97), (2, 4.05), (5, 6.22), (2, 3.51)],
    ("signs*", "sampling"): [(8, 16.0), (16, 6.5), (10, 7.5), (16, 11.0)],
    ("signs*", "segments"): [(4, 21.5), (8, 5.5), (4, 8.5), (4, 8.0)],
}
TABLE_11_8 = {
    ("control charts", "window"): [(30, 0.33), (45, 0.66)],
    ("CBF", "window"): [(96, 1.50), (96, 1.25)],
    ("vowels", "window"): [(5, 7.84), (2, 2.16)],
    ("signs*", "window"): [(16, 3.0), (24, 1.0)],
}
#: The segments, and the thesis' error in % and nodes.
TABLE_12_7 = {
    "control charts": [(6, 2.67, 22), ("auto", 3.33, 24)],
    "CBF": [(6, 1.0, 15), ("auto", 1.25, 13)],
    "vowels": [(6, 19.19, 45), ("auto", 21.62, 49)],
    "signs*": [(4, 15.5, 32), ("auto", 17.5, 29)],
}


def study_table(title: str, settings: Settings) -> Table:
    rows, misses = [], []
    for problem, model, *printed, printed_nodes in STUDIES[title]:
        X, y = GENERATORS[problem](10000, random_state=settings.seed)
        pruned = model.kind == "pruned pattern"
        result = stillwood.bias_variance(
            model.build(),
            X[:4000],
            y[:4000],
            n_train=300,
            n_repeats=settings.n_repeats,
            X_test=X[5000:],
            y_test=y[5000:],
            fit_params={"X_val": X[4000:5000], "y_val": y[4000:5000]} if pruned else None,
            random_state=settings.seed,
            n_jobs=settings.n_jobs,
        )
        figures = [100 * result.error, 100 * result.bias, 100 * result.variance]
        nodes = "" if printed_nodes is None else beside(result.n_nodes, printed_nodes, ",.0f")
        rows.append([problem, str(model), *map(beside, figures, printed), nodes])
        if figures[0] > printed[0] + SLACK:
            misses.append(f"{problem}, {model}: the error is {figures[0]:.1f}%.")
        if "pattern" in model.kind and result.n_nodes > MOST_NODES:
            misses.append(f"{problem}, {model}: the trees have {result.n_nodes:.0f} nodes.")
    header = ["problem", "model", "error", "bias", "variance", "nodes"]
    return Table(f"Table {title}", header, rows, misses=misses, n_labels=2)


class SmallProblems:
    """Ten-fold cross-validation, or for the vowels the donors' own test set."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.data = {"CBF": (*datasets.make_cbf(798, random_state=settings.seed), 0)}
        for problem, name in FILES.items():
            paths = [settings.find(f"series/{name}/{name}_{part}.ts") for part in ("TRAIN", "TEST")]
            if all(paths):
                (X, y), (X_test, y_test) = map(datasets.load_series, paths)
                self.data[problem] = ([*X, *X_test], np.concatenate([y, y_test]), len(y))

    def measure(self, problem: str, model: Model) -> tuple[float, list[Any]]:
        X, y, n_train = self.data[problem]
        folds: Any = StratifiedKFold(10, shuffle=True, random_state=self.settings.seed)
        if problem == "vowels":
            folds = [(np.arange(n_train), np.arange(n_train, len(y)))]
        found = cross_validate(
            model.build(),
            X,
            y,
            cv=folds,
            n_jobs=self.settings.n_jobs,
            return_estimator=True,
            error_score="raise",
        )
        return 100 * (1 - found["test_score"].mean()), found["estimator"]

    def by_learner(self, title: str, printed: dict[tuple[str, str], Any]) -> Table:
        names = list(LEARNERS)[: len(next(iter(printed.values())))]
        rows = [
            [problem, kind]
            + [
                f"{beside(self.measure(problem, Model(kind, size, name))[0], error)} at {size}"
                for name, (size, error) in zip(names, cells, strict=True)
            ]
            for (problem, kind), cells in printed.items()
            if problem in self.data
        ]
        return Table(title, ["problem", "input", *names], rows, n_labels=2)

    def pattern_trees(self) -> Table:
        rows = []
        for problem in filter(self.data.__contains__, TABLE_12_7):
            for size, printed_error, printed_nodes in TABLE_12_7[problem]:
                error, trees = self.measure(problem, Model("pattern", size))
                nodes = beside(np.mean([tree.n_nodes_ for tree in trees]), printed_nodes, ".0f")
                rows.append([problem, str(size), beside(error, printed_error), nodes])
        header = ["problem", "segments", "error", "nodes"]
        return Table("Table 12.7: pattern trees on the small problems", header, rows, n_labels=2)


def tables(settings: Settings) -> Iterator[Table]:
    small = SmallProblems(settings)
    *sampled, windows, patterns = STUDIES
    for title in sampled:
        yield study_table(title, settings)
    yield small.by_learner(
        "Table 11.4: sampling and segment means on the small problems", TABLE_11_4
    )
    yield study_table(windows, settings)
    yield small.by_learner("Table 11.8: segment and combine on the small problems", TABLE_11_8)
    yield study_table(patterns, settings)
    yield small.pattern_trees()
