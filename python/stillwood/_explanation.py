"""Predictions as a base value plus one SHAP value for each feature."""

from dataclasses import dataclass, replace
from typing import Any

from numpy.typing import NDArray

from stillwood._typing import Floats


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Explanation:
    """The SHAP values that ``model.explain(X)`` returns.

    ``base_values + values.sum(axis=1)`` equals ``output``. The arrays have a last axis of classes
    or outputs if there are several.

    Attributes
    ----------
    values : ndarray of shape (n_samples, n_features) or (n_samples, n_features, n_outputs)
        What each feature adds to each prediction.
    base_values : ndarray of shape (n_samples,) or (n_samples, n_outputs)
        The model's output when no feature is known. It is the same in every row.
    output : ndarray of the same shape
        The model's own output for each row, on ``scale``.
    scale : {"value", "log_value", "probability", "log_odds", "logits"}
        A regression's prediction or its logarithm; the probability of each class; the log-odds of
        the second of two classes; or a score for each class, whose softmax is the probabilities.
    exact : bool
        If False, the values are estimates. They still add up.
    standard_errors : ndarray of the shape of ``values``
        All 0 if the values are exact.
    feature_names : list of str
    output_names : list
        The classes or outputs that are explained. Empty for a regression of one output.
    data : object
        X, as it was given.
    coded_data : ndarray of shape (n_samples, n_features)
        X as the model reads it: numbers, with codes for categories and seconds for times.
    display_data : ndarray of shape (n_samples, n_features)
        X as people read it: numbers, with text for categories and times.
    """

    values: Floats
    base_values: Floats
    output: Floats
    scale: str
    exact: bool
    standard_errors: Floats
    feature_names: list[str]
    output_names: list[Any]
    data: Any
    coded_data: Floats
    display_data: NDArray[Any]

    def __repr__(self) -> str:
        return f"Explanation(shape={self.values.shape}, scale={self.scale!r}, exact={self.exact})"

    def of_output(self, output: Any) -> "Explanation":
        """The explanation of one of ``output_names`` alone: a class, or the index of an output."""
        if output not in self.output_names:
            known = f"one of {self.output_names}" if self.output_names else "left out"
            raise ValueError(f"output must be {known}; got {output!r}")
        if self.values.ndim == 2:
            return self
        k = self.output_names.index(output)
        arrays = ("values", "base_values", "output", "standard_errors")
        chosen = {name: getattr(self, name)[..., k] for name in arrays}
        return replace(self, output_names=[self.output_names[k]], **chosen)

    def to_shap(self, output: Any = None) -> Any:
        """The same as a ``shap.Explanation``, for shap's plots.

        Parameters
        ----------
        output : class label or int, default=None
            The one class or output to keep. By default all are kept, but of two classes only the
            second, as the first is its mirror image.
        """
        import shap

        if output is None and self.scale == "probability" and len(self.output_names) == 2:
            output = self.output_names[1]
        own = self if output is None else self.of_output(output)
        return shap.Explanation(
            own.values.copy(),
            own.base_values.copy(),
            own.coded_data.copy(),
            display_data=own.display_data.copy(),
            feature_names=list(own.feature_names),
            output_names=list(map(str, own.output_names)) if own.values.ndim == 3 else None,
            error_std=None if own.exact else own.standard_errors.copy(),
        )
