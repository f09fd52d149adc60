"""Several estimators, or several settings of one, on the same samples."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from numpy.typing import ArrayLike
from sklearn.base import clone

from stillwood.studies._laboratory import Entry, Laboratory, check_options
from stillwood.studies._report import (
    Report,
    Sheet,
    data_frame,
    decimals_for,
    duration,
    number,
    with_error,
)
from stillwood.studies._results import BiasVariance
from stillwood.studies._scores import Scoring


class Comparison(Report, Mapping[str, BiasVariance]):
    """The result of `compare`: a mapping from each name to its `BiasVariance`.

    Attributes
    ----------
    best : str
        The name with the lowest error; with ``scoring``, with the best score.
    baseline : str
        The name that the others are measured against.
    differences : dict of str to (float, float)
        Each error, or score, less the baseline's, and the paired standard error of that.
    scores : dict of str to (float, float)
        With ``scoring``: each mean score, and its standard error.
    """

    _row_name = "estimator"

    def __init__(
        self,
        laboratory: Laboratory,
        entries: Sequence[Entry],
        baseline: str | None = None,
        scoring: Scoring | None = None,
    ) -> None:
        tallies = {t.entry.name: t for t in laboratory.run(entries, "comparing", scoring)}
        self._results = {name: laboratory.result(tally) for name, tally in tallies.items()}
        self._scoring = scoring
        scored = {name: t.scores for name, t in tallies.items() if t.scores is not None}
        self.scores = {name: scores.figure() for name, scores in scored.items()}
        self.best = min(self, key=self._loss)
        self.baseline = self.best if baseline is None else baseline
        against = tallies[self.baseline]
        self.differences = {
            name: scored[name].figure(against.scores)
            if scored
            else tally.study.difference(against.study, laboratory.decomposition)[:2]
            for name, tally in tallies.items()
        }

    def _loss(self, name: str) -> float:
        if self._scoring is None:
            return self[name].error
        return self.scores[name][0] * (-1 if self._scoring.higher_is_better else 1)

    def __getitem__(self, name: str) -> BiasVariance:
        return self._results[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._results)

    def __len__(self) -> int:
        return len(self._results)

    def to_frame(self) -> Any:
        """The table as a pandas data frame. Times are in seconds."""
        rows = []
        for name, result in self.items():
            chosen = result.decomposition()
            row = {}
            for term in chosen._terms:
                row[term] = getattr(chosen, term)
                row[f"{term}_se"] = getattr(chosen.standard_errors, term)
            if self.scores:
                row["score"], row["score_se"] = self.scores[name]
            row["difference"], row["difference_se"] = self.differences[name]
            rows.append(
                row | {m: getattr(result, m) for m in ("n_nodes", "fit_time", "predict_time")}
            )
        return data_frame(rows, self._labels(), self._row_name)

    def _labels(self) -> list[Any]:
        return list(self)

    def _protocol(self) -> str:
        return self[self.best]._protocol()

    def _sheets(self) -> list[Sheet]:
        spec = decimals_for(result.error for result in self.values())
        gap_spec = decimals_for(mean for mean, _ in self.scores.values()) if self.scores else spec
        first = self[self.best].decomposition()
        parts = first._terms[1:]
        rows = [
            [
                name,
                result.decomposition()._cell("error", spec),
                *([with_error(*self.scores[name], gap_spec)] if self.scores else []),
                ""
                if name == self.baseline
                else with_error(*self.differences[name], "+" + gap_spec),
                *(number(getattr(result.decomposition(), term), spec) for term in parts),
                number(result.n_nodes, ",.0f"),
                duration(result.fit_time),
                duration(result.predict_time),
            ]
            for name, result in self.items()
        ]
        notes = [
            self._protocol(),
            f"± is one standard error; differences are paired, from {self.baseline}."
            + (" Bias includes the noise." if first.noise is None else ""),
        ]
        score = [] if self._scoring is None else [self._scoring.title]
        header = [self._row_name, "error", *score, "difference", *parts, "nodes", "fit", "predict"]
        return [Sheet(first.title[0].upper() + first.title[1:], header, rows, notes)]


class Curve(Comparison):
    """The result of `bias_variance_curve`: a `Comparison` of one parameter's values.

    Attributes
    ----------
    param_name : str
    param_range : list
    best_value : object
        The value with the lowest error.
    error, bias, variance : list of float
        For each value. The bias includes any noise.
    """

    def __init__(
        self, laboratory: Laboratory, entries: Sequence[Entry], name: str, values: list[Any]
    ) -> None:
        super().__init__(laboratory, entries)
        self.param_name = self._row_name = name
        self.param_range = values
        self.best_value = values[list(self).index(self.best)]
        self.error = [result.error for result in self.values()]
        self.bias = [result.bias for result in self.values()]
        self.variance = [result.variance for result in self.values()]

    def _labels(self) -> list[Any]:
        return self.param_range

    def _protocol(self) -> str:
        return self[self.best]._protocol("each size" if self.param_name == "n_train" else None)


def compare(
    estimators: Mapping[str, Any] | Iterable[Any],
    X: Any,
    y: ArrayLike,
    *,
    baseline: str | None = None,
    scoring: str | None = None,
    **options: Any,
) -> Comparison:
    """Study several estimators on the same samples and the same test rows.

    Parameters
    ----------
    estimators : dict of str to estimator, or list of estimators
    X, y
        As in `bias_variance`.
    baseline : str, default=None
        The estimator that differences are taken from. None is the best one.
    scoring : "roc_auc", "log_loss" or None, default=None
        A score of the classifiers' probabilities, which then decides the best and the differences.
        Where a class is rare, it tells models apart that the error rate cannot. With more than two
        classes, the AUC is the mean of each against the rest.
    **options
        Any other argument of `bias_variance`.

    Examples
    --------
    >>> from stillwood import DecisionTreeClassifier, ExtraTreesClassifier, compare
    >>> from stillwood.datasets import make_twonorm
    >>> X, y = make_twonorm(1000, random_state=0)
    >>> models = {"tree": DecisionTreeClassifier(), "forest": ExtraTreesClassifier(25)}
    >>> compare(models, X, y, n_repeats=10, n_jobs=1).best
    'forest'
    """
    check_options("compare", options)
    if isinstance(estimators, Mapping):
        named = [(str(name), estimator) for name, estimator in estimators.items()]
    elif hasattr(estimators, "fit"):
        raise TypeError("compare takes a dict or a list of estimators; for one, see bias_variance")
    else:
        named = [(" ".join(repr(estimator).split()), estimator) for estimator in estimators]
    names = _check_names([name for name, _ in named], "estimators")
    if baseline is not None and baseline not in names:
        raise ValueError(f"baseline must be one of {names}; got {baseline!r}")
    chosen = None if scoring is None else Scoring.named(scoring)
    laboratory = Laboratory([estimator for _, estimator in named], X, y, **options)
    for name, estimator in named:
        if (
            chosen
            and laboratory.problem.classes is not None
            and not hasattr(estimator, "predict_proba")
        ):
            raise ValueError(f"scoring needs probabilities, and {name} has no predict_proba")
    return Comparison(laboratory, [laboratory.entry(*pair) for pair in named], baseline, chosen)


def bias_variance_curve(
    estimator: Any,
    X: Any,
    y: ArrayLike,
    param_name: str,
    param_range: Iterable[Any],
    **options: Any,
) -> Curve:
    """Follow bias and variance over one parameter, or over the size of the learning sample.

    Parameters
    ----------
    estimator, X, y
        As in `bias_variance`.
    param_name : str
        A parameter of the estimator, or ``"n_train"`` for the sample size.
    param_range : iterable
        Its values.
    **options
        Any other argument of `bias_variance`.

    Examples
    --------
    >>> from stillwood import DecisionTreeRegressor, bias_variance_curve
    >>> from stillwood.datasets import make_friedman
    >>> X, y = make_friedman(1000, random_state=0)
    >>> curve = bias_variance_curve(DecisionTreeRegressor(), X, y, "max_depth", [1, 8], n_jobs=1)
    >>> curve.bias[0] > curve.bias[1] and curve.variance[0] < curve.variance[1]
    True
    """
    check_options("bias_variance_curve", options)
    values = [value.item() if hasattr(value, "item") else value for value in param_range]
    names = _check_names([str(value) for value in values], "param_range")
    if param_name == "n_train" and options.get("n_train") is not None:
        raise ValueError("n_train cannot be given when the curve varies it")
    if param_name.endswith("random_state"):
        raise ValueError("every fit gets new seeds; to measure their effect, see n_seeds")
    laboratory = Laboratory([estimator], X, y, **options)
    entries = [
        laboratory.entry(name, estimator, value)
        if param_name == "n_train"
        else laboratory.entry(name, clone(estimator).set_params(**{param_name: value}))
        for name, value in zip(names, values, strict=True)
    ]
    return Curve(laboratory, entries, param_name, values)


def _check_names(names: list[str], argument: str) -> list[str]:
    if not names:
        raise ValueError(f"{argument} is empty")
    if len(set(names)) < len(names):
        raise ValueError(f"{argument} holds {max(names, key=names.count)} twice")
    return names
