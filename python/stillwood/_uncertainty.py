"""Quantiles, intervals and sets, for any estimator that can run a method of its core model."""

from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from stillwood._typing import Floats


def read_quantiles(quantiles: ArrayLike) -> list[float]:
    levels = np.atleast_1d(np.asarray(quantiles))
    if levels.ndim != 1 or levels.dtype.kind not in "iuf":
        raise ValueError(f"quantiles must be a number or a list of numbers; got {quantiles!r}")
    return [float(level) for level in levels]


def _read_coverage(coverage: object) -> float:
    if not isinstance(coverage, Real):
        raise ValueError(f"coverage must be one number between 0 and 1; got {coverage!r}")
    return float(coverage)


class Uncertain:
    #: For an estimator that was pickled without this parameter.
    uncertainty: bool = False
    _run: Callable[..., Any]


class Intervals(Uncertain):
    def predict_quantiles(self, X: Any, quantiles: ArrayLike) -> Floats:
        """Quantiles of each row's target. Needs an auto forest, or ``uncertainty=True``.

        A random forest or extra-trees answer as a quantile regression forest. Any other model adds
        the quantiles of its held-out errors, scaled to the row, to its prediction.

        Parameters
        ----------
        X : as in ``predict``
        quantiles : float or array-like of shape (n_quantiles,)
            Levels from 0 to 1, in any order.

        Returns
        -------
        values : ndarray of shape (n_samples, n_quantiles)
            Finite, and never lower at a higher level.
        """
        values: Floats = self._run("predict_quantiles", X, read_quantiles(quantiles))
        return values

    def predict_interval(self, X: Any, coverage: float = 0.9) -> Floats:
        """Each row's conformal interval. Needs an auto forest, or ``uncertainty=True``.

        Parameters
        ----------
        X : as in ``predict``
        coverage : float, default=0.9
            The share of new rows whose targets should lie inside their intervals.

        Returns
        -------
        ends : ndarray of shape (n_samples, 2)
            The lower and the upper end, both included. They are infinite if too few rows were held
            out for the coverage. A coverage of 0.9 needs nine.
        """
        ends: Floats = self._run("predict_interval", X, _read_coverage(coverage))
        return ends


class Sets(Uncertain):
    def predict_set(self, X: Any, coverage: float = 0.9) -> NDArray[np.bool_]:
        """The plausible classes for each row. Needs an auto forest, or ``uncertainty=True``.

        Parameters
        ----------
        X : as in ``predict``
        coverage : float, default=0.9
            For every class, however rare, the share of its new rows whose sets should contain it.

        Returns
        -------
        sets : ndarray of bool, of shape (n_samples, n_classes)
            One column for each of ``classes_``. A set always holds the predicted class.
        """
        sets: NDArray[np.uint8] = self._run("predict_set", X, _read_coverage(coverage))
        return sets.view(np.bool_)
