"""The method ``explain`` of the estimators of tables."""

import math
from collections.abc import Callable
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stillwood import _core
from stillwood._estimator import Estimator
from stillwood._explanation import Explanation
from stillwood._options import draw_seed
from stillwood._progress import progress_bar
from stillwood._sparse import dense
from stillwood._tables import TableCoder
from stillwood._typing import Matrix, Seed, TableLike

_GAP = "missing"


def _display_data(coder: TableCoder, X: TableLike, x: Matrix, owner: str) -> NDArray[Any]:
    """A coded table with its categories and times as text."""
    if coder.is_numeric:
        return np.array(x, dtype=np.float64)
    cells = x.astype(object)
    for j, kind in coder.times.items():
        seconds, places = np.unique(x[:, j], return_inverse=True)
        texts = [_GAP if math.isnan(s) else _core.time_text(kind, s) for s in seconds.tolist()]
        cells[:, j] = np.array(texts, dtype=object)[places]
    frame = None
    for j, names in (coder.categories | coder.ordered).items():
        if not names and j not in coder.text_columns:
            continue
        gaps = np.isnan(x[:, j]) | (not names)
        cells[~gaps, j] = np.array(names, dtype=object)[x[~gaps, j].astype(np.intp)]
        if gaps.any():  # Text, or a category that the model never met, is shown as it was given.
            frame = frame or coder.read(X, owner, "X")
            given, indices = frame.column(j).names()
            texts = [_GAP if name is None else name for name in given]
            cells[gaps, j] = np.array(texts, dtype=object)[indices[gaps]]
    return cells


def _whole(value: Any, name: str, wanted: str) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not 0 <= int(value) < 2**64:
        raise ValueError(f"{name} must be {wanted}; got {value!r}")
    return int(value)


class Explains(Estimator):
    _coder: TableCoder
    _code: Callable[..., Matrix]

    def explain(
        self, X: TableLike, *, n_permutations: int = 32, random_state: Seed = 0
    ) -> Explanation:
        """Split each prediction into a base value and one SHAP value for each feature.

        The values are exact for most models. Otherwise they are estimated from random orders of
        the features, and come with standard errors. Either way they add up to the model's output,
        and a row's values do not depend on the other rows.

        Parameters
        ----------
        X : array-like, data frame, dict or list of dicts, of shape (n_samples, n_features)
        n_permutations : int, default=32
            The number of orders for an estimate. Four times as many halve its standard error.
        random_state : int, RandomState, Generator or None, default=0
            The seed of those orders.

        Returns
        -------
        explanation : Explanation
        """
        x, model, owner = dense(self._code(X)), self._model, type(self).__name__
        count = _whole(n_permutations, "n_permutations", "a whole number of at least 4")
        seed = _whole(
            draw_seed(random_state),
            "random_state",
            "a whole number from 0 to 2**64 - 1, a RandomState, a Generator or None",
        )
        with progress_bar(self.verbose if len(x) > 1 else 0, owner, "row") as report:
            found = model.explain(x, count, seed, self._threads(), report)
        width, errors = len(found["base_values"]), found["standard_errors"]
        outputs = (width,) if width > 1 or found["scale"] == "probability" else ()
        shape = (len(x), model.n_columns, *outputs)
        output_names: list[Any]
        if model.output_classes:
            output_names = [
                (k, label) for k, classes in enumerate(self.classes_) for label in classes.tolist()
            ]
        elif self._task == "classification":
            output_names = self.classes_[-width:].tolist()
        else:
            output_names = list(range(width)) if outputs else []
        coder, x = self._coder, x[:, : model.n_columns]
        return Explanation(
            values=found["values"].reshape(shape),
            base_values=np.tile(found["base_values"], len(x)).reshape(len(x), *outputs),
            output=found["output"].reshape(len(x), *outputs),
            scale=found["scale"],
            exact=errors is None,
            standard_errors=np.zeros(shape) if errors is None else errors.reshape(shape),
            feature_names=list(coder.names or coder.labels)
            or [f"x{j}" for j in range(model.n_columns)],
            output_names=output_names,
            data=X,
            coded_data=np.array(x, dtype=np.float64),
            display_data=_display_data(coder, X, x, owner),
        )
