"""What the two pattern forests share: their fit, and their accounts of themselves."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from stillwood import _core
from stillwood._out_of_bag import OOB_SCORE, out_of_bag_state
from stillwood._typing import Floats
from stillwood.series._collections import read_count
from stillwood.series._estimator import Training
from stillwood.series._explanation import SeriesExplanation, SpectrumShares
from stillwood.series._motifs import Motif, MotifMatch
from stillwood.series._pooled import PooledEstimator

if TYPE_CHECKING:
    from typing_extensions import Self


class BasePatternForest(PooledEstimator):
    _learner = "pattern_forest"
    _python_parameters = frozenset({"verbose", "oob_score"})

    # A pickle need not hold these.
    ridge: bool = True
    calibrate: bool | str = "auto"
    oob_score: bool | Callable[..., float] = False
    oob_score_: float

    def _learn(self, training: Training, **changes: Any) -> "Self":
        if not callable(self.oob_score) and self.oob_score not in (False, True):
            raise ValueError(f"oob_score must be True or False; got {self.oob_score!r}")
        if not self.oob_score:
            return super()._learn(training, **changes)
        classes, outcomes = training.classes, training.outcomes
        width = outcomes["targets"].shape[1] if classes is None else len(classes)
        values = np.empty((len(training.x), width))
        model = self._fit_model(training, values, **changes)
        judged = out_of_bag_state(values, self.oob_score, classes, outcomes)
        model = model.with_notes({OOB_SCORE: str(judged["oob_score_"])})
        return self._adopt(model, classes, **judged)

    def _fitted_state(self, model: _core.Model, classes: Any) -> dict[str, Any]:
        state = {"ridge_weight_": 0.0}
        if OOB_SCORE in model.notes:
            state["oob_score_"] = float(model.notes[OOB_SCORE])
        return state | super()._fitted_state(model, classes)

    def explain(self, series: Any) -> SeriesExplanation:
        """Each channel's and instant's share of the prediction for one series.

        A test's share goes to the stretches that its value depends on in this series, which are
        found by bridging each in turn. That of a test on a spectrum is also given by frequency.
        `stillwood.plot.series_explanation` draws the result.

        Parameters
        ----------
        series : array-like of shape (time,) or (channels, time), data frame, or one of `Cases`
        """
        model, x = self._fitted(), self._read_one(series)
        case_values = self._apart(series, self._case_coder, "the series")[1]
        values, of_case, base, output, *spectra = _core.series.explain(model, x, case_values)
        rate = self._layout.get("rate_as_seen")
        spectrum, envelope = (
            SpectrumShares(
                np.arange(len(amplitudes) // self.n_channels_) * step * (rate or 1),
                amplitudes.reshape(self.n_channels_, -1),
                shares.reshape(self.n_channels_, -1, model.width),
            )
            for step, amplitudes, shares in spectra
        )
        return SeriesExplanation(
            values.reshape(self.n_channels_, -1, model.width),
            of_case.reshape(-1, model.width),
            base,
            output,
            self._as_seen(x),
            self.channel_names_,
            self.case_value_names_,
            getattr(self, "classes_", None),
            rate,
            spectrum,
            envelope,
        )

    def top_patterns(self, n_patterns: int | None = 6) -> list[Motif]:
        """The most important patterns, or with None all that the model uses, best first."""
        count = None if n_patterns is None else read_count(n_patterns, "n_patterns")
        motifs = [Motif(*fields) for fields in _core.series.motifs(self._fitted())]
        return sorted(motifs, key=lambda motif: -motif.importance)[:count]

    def match_pattern(self, number: int, series: ArrayLike) -> MotifMatch:
        """Find one of the forest's patterns in one series."""
        number = read_count(number, "number", 0)
        return MotifMatch(*_core.series.match_motif(self._fitted(), number, self._read_one(series)))

    def time_importances(self, n_bins: int = 32) -> Floats:
        """The share of the model's importance for each channel and stretch of time.

        A test's share is spread over its interval, or over the stretch that its pattern was cut
        from. That of a test on the spectrum is spread over the whole series.

        Returns
        -------
        shares : ndarray of shape (channels, n_bins)
            The bins divide a series of any length equally. With `case_value_importances_`, the
            shares sum to 1.
        """
        n_bins = read_count(n_bins, "n_bins")
        return _core.series.time_importances(self._fitted(), n_bins).reshape(-1, n_bins)

    @property
    def channel_importances_(self) -> Floats:
        """Each channel's share of the model's importance."""
        return np.ravel(self.time_importances(1))

    @property
    def case_value_importances_(self) -> Floats:
        """The share of each of `case_value_names_`."""
        return _core.series.case_value_importances(self._fitted())

    @property
    def feature_importances_(self) -> Floats:
        """The share of each of `feature_descriptions`.

        It is of the fall in impurity in the trees, and in squared error in the ridge, each counted
        by its weight in the blend.
        """
        return self._fitted().feature_importances()
