"""A detector of signals unlike the normal ones that it has learned from."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import OutlierMixin

from stillwood import _core, _targets
from stillwood._parameter_docs import with_parameter_docs
from stillwood._typing import Floats, Integers, Labels, Seed
from stillwood.series._collections import SeriesLike
from stillwood.series._pooled import PooledEstimator

if TYPE_CHECKING:
    from typing_extensions import Self


@with_parameter_docs
class NoveltyDetector(OutlierMixin, PooledEstimator):
    """Learns from normal series alone, and flags those that are unlike them.

    It watches the levels, extremes, shapes and spectra of a pattern forest's pool, in each regime
    that the training series fall into. `unusual_tests` says why a series is flagged, and a `stream`
    follows the decision function along a recording.

    {parameters}

    Attributes
    ----------
    offset_ : float
        ``decision_function`` is ``score_samples`` less this.
    n_features_used_ : int
        The tests that it watches.
    sample_rate_ : float or None
    min_length_ : int
        The shortest series that can be judged.

    Examples
    --------
    >>> import numpy as np
    >>> from stillwood.series import NoveltyDetector
    >>> normal = np.random.default_rng(0).normal(size=(101, 512))
    >>> detector = NoveltyDetector(random_state=0).fit(normal[:100])
    >>> detector.predict([normal[100], normal[100] + np.sin(np.arange(512))]).tolist()
    [1, -1]
    """

    _learner = "novelty_detector"
    _task = "regression"

    offset_: float

    def __init__(
        self,
        contamination: float = 0.01,
        *,
        n_patterns: int = 128,
        n_intervals: int = 5120,
        resample: int | None = None,
        resample_method: str = "interpolate",
        cv: str = "auto",
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self._store(locals())

    def fit(  # type: ignore[override]
        self,
        X: SeriesLike,
        y: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
        channel_names: Iterable[str] | None = None,
        sample_rate: float | None = None,
    ) -> "Self":
        """Learn what is normal.

        Parameters
        ----------
        X : array of shape (cases, time) or (cases, channels, time), list of series, or frame
            Normal series alone.
        y : None
            Ignored, as by scikit-learn's detectors.
        groups : array-like of shape (cases,), default=None
            The machine or subject of each series. ``contamination`` then holds for new ones. None
            is the groups of `windows`, if X is from there.
        channel_names, sample_rate : default=None
            As for a pattern forest.

        Returns
        -------
        self : object
        """
        return self._learn(self._training(X, (), None, groups, channel_names, sample_rate))

    def _outcomes(
        self, y: ArrayLike, n_rows: int, sample_weight: Any = None, groups: ArrayLike | None = None
    ) -> tuple[Labels | None, dict[str, Any]]:
        return None, {"groups": _targets.read_groups(groups, n_rows)}

    def _fitted_state(self, model: _core.Model, classes: Any) -> dict[str, Any]:
        state = {"offset_": -_core.series.novelty_limit(model)}
        return state | super()._fitted_state(model, classes)

    def decision_function(self, X: SeriesLike) -> Floats:
        """Negative for a series that is flagged, and the lower the more unusual it is."""
        return self._predict(X).ravel()

    def score_samples(self, X: SeriesLike) -> Floats:
        """The opposite of each series' distance from the normal ones: lower is more unusual."""
        return self.decision_function(X) + self.offset_

    def predict(self, X: SeriesLike) -> Integers:
        """1 for a normal series, and -1 for one that is flagged."""
        return np.where(self.decision_function(X) < 0, -1, 1)
