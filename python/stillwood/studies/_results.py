"""What a bias/variance study finds."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from stillwood._typing import Floats, Integers, Labels
from stillwood.studies._report import Report, Sheet, data_frame, decimals_for, with_error
from stillwood.studies._sampling import Sampling

Figure = TypeVar("Figure", float, Floats)

_TITLES = {
    "tibshirani": "error rate, by Tibshirani's decomposition",
    "kohavi_wolpert": "error rate, by Kohavi and Wolpert's decomposition",
    "breiman_1996": "error rate, by Breiman's decomposition of 1996",
    "breiman_2000": "error rate, by Breiman's decomposition of 2000",
    "kong_dietterich": "disagreement with the Bayes class, by Kong and Dietterich's decomposition",
    "domingos": "error rate, by Domingos' decomposition",
    "heskes": "error rate, by Heskes' decomposition",
    "squared_error": "squared error",
}


@dataclass(frozen=True, eq=False)
class Terms(Generic[Figure]):
    """A figure for each term. ``noise`` is None unless the truth was given."""

    error: Figure
    noise: Figure | None
    bias: Figure
    variance: Figure


@dataclass(frozen=True, eq=False, repr=False)
class Decomposition(Report):
    """One way to split an error: ``error == noise + bias + variance``.

    Attributes
    ----------
    error, bias, variance : float
        Means over the test rows. For the squared error, ``bias`` is the squared bias.
    noise : float or None
        None unless the truth was given. ``bias`` then includes it.
    standard_errors : Terms
        They allow for the luck of both the test rows and the learning samples.
    per_row : Terms
        Arrays, with a value for each test row.
    errors : ndarray
        The test error of each model.
    error_variance : float
        The variance of ``errors``: how much the error itself depends on the sample.
    """

    name: str
    title: str
    error: float
    noise: float | None
    bias: float
    variance: float
    standard_errors: Terms[float]
    per_row: Terms[Floats]
    errors: Floats
    error_variance: float

    @classmethod
    def _from_core(
        cls, name: str, found: dict[str, Any], has_classes: bool, knows_noise: bool
    ) -> "Decomposition":
        def part(which: int) -> dict[str, Any]:
            terms = {term: found[term][which] for term in ("error", "noise", "bias", "variance")}
            return terms if knows_noise else terms | {"noise": None}

        of_what = " of the class probabilities" if has_classes and name == "squared_error" else ""
        return cls(
            name=name,
            title=_TITLES[name] + of_what,
            **part(0),
            standard_errors=Terms(**part(1)),
            per_row=Terms(**part(2)),
            errors=found["errors"],
            error_variance=found["error_variance"],
        )

    @property
    def _terms(self) -> list[str]:
        return ["error", *([] if self.noise is None else ["noise"]), "bias", "variance"]

    def _label(self, term: str) -> str:
        return "bias and noise" if term == "bias" and self.noise is None else term

    def _cell(self, term: str, spec: str) -> str:
        return with_error(getattr(self, term), getattr(self.standard_errors, term), spec)

    def _sheets(self) -> list[Sheet]:
        spec = decimals_for([self.error])
        rows = [
            [
                self._label(term),
                self._cell(term, spec),
                f"{getattr(self, term) / self.error:.0%}" if self.error else "",
            ]
            for term in self._terms
        ]
        return [Sheet(self.title, ["", "mean ± s.e.", "share"], rows)]


@dataclass(frozen=True, eq=False, repr=False)
class BiasVariance(Report):
    """The result of `bias_variance`. Print it, or see `stillwood.plot.bias_variance`.

    Attributes
    ----------
    error, bias, variance : float
        By the study's own decomposition: ``error == bias + variance``. This bias includes any
        noise; `decomposition` gives the two apart.
    noise, standard_errors, per_row, errors, error_variance
        As in `Decomposition`.
    sample_variance, algorithm_variance : float or None
        With ``n_seeds`` of 2 or more, the parts of the squared error's variance that are due to
        the sample and to the estimator's own randomness.
    ambiguity : float or None
        If asked for, the mean of `stillwood.ambiguity` over test rows and models.
    mean_prediction : ndarray
        The mean over the models of each test row's outputs or class probabilities.
    vote_shares : ndarray or None
        For each test row, the share of the models that predict each of ``classes``.
    test_rows : ndarray or None
        The test rows' places in X, unless ``X_test`` was given.
    n_nodes, fit_time, predict_time : float
        Means over the models. Times are in seconds; ``n_nodes`` is NaN for a model without trees.
    """

    name: str
    sampling: Sampling
    n_test: int
    n_seeds: int
    classes: Labels | None
    test_rows: Integers | None
    mean_prediction: Floats
    vote_shares: Floats | None
    sample_variance: float | None
    algorithm_variance: float | None
    ambiguity: float | None
    n_nodes: float
    fit_time: float
    predict_time: float
    _default: str
    _decompositions: dict[str, Decomposition]

    def decomposition(self, name: str | None = None) -> Decomposition:
        """The error split by name; by default, as the study was asked to.

        For the error rate: ``"tibshirani"``, ``"kohavi_wolpert"``, ``"breiman_1996"``,
        ``"breiman_2000"``, ``"kong_dietterich"``, ``"domingos"`` and ``"heskes"``. For outputs or
        class probabilities, as a mean over them: ``"squared_error"``.
        """
        return self._decompositions[
            check_decomposition(name or self._default, self._decompositions)
        ]

    @property
    def error(self) -> float:
        return self.decomposition().error

    @property
    def bias(self) -> float:
        return self.decomposition().bias + (self.noise or 0.0)

    @property
    def variance(self) -> float:
        return self.decomposition().variance

    @property
    def noise(self) -> float | None:
        return self.decomposition().noise

    @property
    def standard_errors(self) -> Terms[float]:
        return self.decomposition().standard_errors

    @property
    def per_row(self) -> Terms[Floats]:
        return self.decomposition().per_row

    @property
    def errors(self) -> Floats:
        return self.decomposition().errors

    @property
    def error_variance(self) -> float:
        return self.decomposition().error_variance

    def to_frame(self, decomposition: str | None = None) -> Any:
        """Each test row's terms, as a pandas data frame."""
        chosen = self.decomposition(decomposition)
        rows = range(self.n_test) if self.test_rows is None else self.test_rows.tolist()
        return data_frame({t: getattr(chosen.per_row, t) for t in chosen._terms}, rows, "row")

    def _protocol(self, size: str | None = None) -> str:
        seeds = f", each fitted with {self.n_seeds} seeds" if self.n_seeds > 1 else ""
        return f"{self.sampling.describe(size)}{seeds}; {self.n_test:,} test rows."

    def _sheets(self) -> list[Sheet]:
        (sheet,) = self.decomposition()._sheets()
        spread = format(np.sqrt(self.error_variance), decimals_for([self.error]))
        notes = [self._protocol(), f"One model's error has a standard deviation of {spread}."]
        squared = self.decomposition("squared_error")
        spec = decimals_for([squared.error])
        if self.sample_variance is not None:
            notes.append(
                f"The variance in the {squared.title} is {self.sample_variance:{spec}} from the "
                f"sample and {self.algorithm_variance:{spec}} from the seed."
            )
        if self.ambiguity is not None:
            notes.append(
                f"Averaging the members takes {self.ambiguity:{spec}} off the {squared.title}."
            )
        return [Sheet(f"{self.name}: {sheet.title}", sheet.header, sheet.rows, notes)]


def check_decomposition(name: str, known: Any) -> str:
    if name not in known:
        raise ValueError(f"decomposition must be one of {list(known)} here; got {name!r}")
    return name
