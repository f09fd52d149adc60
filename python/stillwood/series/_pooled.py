"""What the models over a pool of tests share: their tests, their streams and their novelty."""

from typing import Any, NamedTuple

from stillwood import _core
from stillwood._tables import TableCoder
from stillwood._typing import Floats, Memory
from stillwood.series._cases import Cases
from stillwood.series._collections import SeriesLike, read_count
from stillwood.series._estimator import SeriesEstimator
from stillwood.series._frames import index_of
from stillwood.series._stream import Stream


class UnusualTest(NamedTuple):
    """A test's value on one series, beside what is usual in the training series most like it.

    ``value`` is NaN if the test's channel has no values. ``share`` is the test's part of the
    series' novelty, and ``feature`` its column in ``feature_values``.
    """

    description: str
    value: float
    low: float
    high: float
    share: float
    feature: int

    def __str__(self) -> str:
        return f"{self.description}: {self.value:.3g}, usually {self.low:.3g} to {self.high:.3g}"


class PooledEstimator(SeriesEstimator):
    def _fitted_state(self, model: _core.Model, classes: Any) -> dict[str, Any]:
        columns = _core.series.case_columns(model)
        state = {
            "n_features_used_": model.n_features,
            "_case_coder": None if columns is None else TableCoder(*columns),
        }
        return state | super()._fitted_state(model, classes)

    def novelty(self, X: SeriesLike) -> Floats:
        """For each series, the share of held-out training series that are less unusual.

        On series like those of training it is spread evenly from 0 to 1, so about 1% of them pass
        0.99. A dead sensor, or a kind of signal that the model has never seen, gets 1.
        """
        shares: Floats = self._run("novelty", X)
        return shares.ravel()

    def unusual_tests(self, series: Any, n_tests: int | None = 5) -> list[UnusualTest]:
        """The tests on which one series is most unusual, or with None all that are watched.

        Parameters
        ----------
        series : array-like of shape (time,) or (channels, time), data frame, or one of `Cases`
        n_tests : int or None, default=5
        """
        model, x = self._fitted(), self._read_one(series)
        most = model.n_features if n_tests is None else read_count(n_tests, "n_tests")
        case_values = self._apart(series, self._case_coder, "the series")[1]
        return [
            UnusualTest(*one) for one in _core.series.unusual_tests(model, x, case_values, most)
        ]

    @property
    def case_value_names_(self) -> list[str]:
        """The columns of the case values, if there are any."""
        self._fitted()
        if (coder := self._case_coder) is None:
            return []
        return coder.names or [f"case value {j}" for j in range(coder.n_features)]

    def stream(
        self,
        memory: Memory = "auto",
        *,
        step: int = 1,
        window: int | None = None,
        case_values: Any = None,
    ) -> Stream:
        """Start to follow a growing recording, each window of which is predicted as a series.

        No result depends on later samples, so a gap repeats the last value until it closes. A
        channel with no sample in a whole window is missing.

        Parameters
        ----------
        memory : int, "auto" or None, default="auto"
            The number of latest predictions that are averaged. More are steadier, and slower to
            follow a change. "auto" is the window divided by the step. None is all so far, which
            suits a recording of one class.
        step : int, default=1
            One window in so many is predicted, and the result stands until the next.
        window : int or None, default=None
            Its samples. None is the median length of the training series.
        case_values : dict, or table of one row, default=None
            Those of the recording, if the model takes any.
        """
        self._fitted()
        if (case_values is None) != (self._case_coder is None):
            raise ValueError(f"case_values must hold the model's own: {self.case_value_names_}")
        coded = None
        if self._case_coder is not None:
            is_row = index_of(case_values) is not None and case_values.ndim == 1
            row = case_values.to_dict() if is_row else case_values
            coded = self._case_coder.code(row, type(self).__name__, "case_values")
            if len(coded) != 1:
                raise ValueError(f"case_values must have one row; got {len(coded)}")
        return Stream(
            self,
            memory,
            step,
            window=None if window is None else read_count(window, "window, unless None,"),
            case_values=[] if coded is None else coded[0].tolist(),
        )

    def _along(self, series: Any, memory: Memory, step: int, window: int | None) -> Floats:
        values = None
        if isinstance(series, Cases):
            series, values = self._read_one(series), series.values
        return self.stream(memory, step=step, window=window, case_values=values).update(series)

    def feature_descriptions(self) -> list[str]:
        """Each derived feature that the model uses, in words."""
        return _core.series.feature_names(self._fitted())

    def feature_values(self, X: SeriesLike) -> Floats:
        """The features that the model uses, of shape (cases, n_features_used_)."""
        model, (X, values) = self._fitted(), self._apart(X, self._case_coder)
        return _core.series.feature_values(model, self._read(X), self._threads(), values)
