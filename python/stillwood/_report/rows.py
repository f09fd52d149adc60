"""The rows that a report is given, as the model reads them."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from stillwood import _core, _targets
from stillwood._estimator import Estimator
from stillwood._several_labels import by_label, codes_of
from stillwood._sparse import dense
from stillwood._survival import BoostedTreesSurvival, _events_and_times
from stillwood._table_estimator import TableEstimator
from stillwood._typing import Floats, Integers, Labels, Matrix, TableLike


def check_model(model: Any) -> None:
    """Refuse all but a fitted model of tables."""
    name = type(model).__name__
    if isinstance(model, TableEstimator):
        model._fitted()
    elif isinstance(model, Estimator):
        raise TypeError(
            f"a report is for a model of tables, and {name} is one of series; see its "
            "explain method and the pictures of stillwood.plot"
        )
    else:
        raise TypeError(
            f"a report needs one of Stillwood's trees or ensembles; got {name}. "
            "stillwood.convert makes one from an ensemble of LightGBM, XGBoost or scikit-learn"
        )


def classes_of(model: Any) -> list[Labels]:
    """The classes of each output. The list is empty if the model predicts numbers."""
    classes = getattr(model, "classes_", [])
    return classes if isinstance(classes, list) else [classes]


def column_names(model: Any) -> list[str]:
    coder = model._coder
    return list(coder.names or coder.labels) or [f"x{j}" for j in range(coder.n_features)]


def plan_of(model: Any) -> dict[str, Any]:
    """``validation_``, or that of the first output if each was fitted by itself."""
    plan: Any = model.validation_
    return dict(plan[0] if isinstance(plan, list) else plan)


def by_output(model: Any, predicted: Floats) -> list[Floats]:
    """The core's predictions as each output's probabilities, or its numbers."""
    classes = classes_of(model)
    return by_label(predicted, classes) if classes else list(predicted.T)


def some_of(n_rows: int, most: int) -> Integers:
    """At most so many positions, in order. They are drawn at random, and always the same."""
    if n_rows <= most:
        return np.arange(n_rows)
    return np.sort(np.random.default_rng(0).choice(n_rows, most, replace=False))


@dataclass(frozen=True)
class Rows:
    """A coded table, with what is known of each row."""

    x: Matrix
    #: Each row's position in the table that was given.
    positions: Integers
    #: A column for each output: its targets, or its class numbers with -1 for an unknown class.
    #: In survival, the events and the times.
    y: Any = None
    weights: Floats | None = None
    groups: Integers | None = None
    offsets: Floats | None = None

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, chosen: Any) -> "Rows":
        parts: list[Any] = [getattr(self, field.name) for field in fields(self)]
        taken: list[Any] = [None if part is None else part[chosen] for part in parts]
        return Rows(*taken)

    def sample(self, most: int) -> "Rows":
        return self if len(self) <= most else self[some_of(len(self), most)]

    def sample_of_groups(self, most: int) -> "Rows":
        """About so many rows, in whole groups."""
        if self.groups is None or len(self) <= most:
            return self.sample(most)
        distinct = np.unique(self.groups)
        kept = distinct[some_of(len(distinct), 1 + len(distinct) * most // len(self))]
        return self[np.isin(self.groups, kept)]

    def column(self, j: int) -> Floats:
        return dense(self.x[:, [j]]).ravel().astype(np.float64)

    @property
    def table(self) -> Any:
        """What the core's predictions take."""
        return self.x if self.offsets is None else (self.x, self.offsets)


@dataclass(frozen=True)
class Given:
    """The arguments of a report, and all their rows."""

    X: TableLike
    y: Any
    rows: Rows
    #: By column, the codes that a fit would give to the texts and groups, of which a model keeps
    #: no names.
    unnamed: dict[int, Floats]
    #: By column of categories, which rows hold a value that the model does not know.
    unknown: dict[int, Any]


def read(
    model: Any,
    X: TableLike,
    y: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    offset: ArrayLike | None = None,
) -> Given:
    """X is read once, as it may be a stream."""
    coder = model._coder
    frame = coder.read(X, type(model).__name__, "X")
    x: Any = coder._code_frame(frame)[0]
    x, n_rows = x if isinstance(x, np.ndarray) else x.tocsr(), frame.n_rows

    unnamed = {}
    if places := sorted(coder.text_columns + coder.unused):
        columns, names = frame.columns(places), column_names(model)
        codes = _core.learn_columns(columns, places, len(names), names, places, True, False)[0]
        unnamed = dict(zip(places, codes.T.astype(np.float64), strict=True))
    unknown = {}
    for j in coder._named.keys() - unnamed.keys():
        if (gaps := np.isnan(dense(x[:, [j]]).ravel())).any():
            texts, indices = frame.column(j).names()
            unknown[j] = gaps & np.array([bool(text and text.strip()) for text in texts])[indices]

    if groups is None and coder.unused and not np.isnan(own := unnamed[coder.unused[0]]).all():
        groups = np.nan_to_num(own, nan=-1)
    rows = Rows(
        x,
        np.arange(n_rows),
        None if y is None else _outcomes(model, y, n_rows),
        _weights(sample_weight, n_rows),
        _targets.read_groups(groups, n_rows),
        _targets.read_offsets(offset, n_rows),
    )
    return Given(X, y, rows, unnamed, unknown)


def _weights(sample_weight: ArrayLike | None, n_rows: int) -> Floats | None:
    weights = _targets.read_weights(sample_weight, n_rows)
    if weights is not None and not (
        np.isfinite(weights).all() and weights.min() >= 0 < weights.max()
    ):
        raise ValueError("sample_weight must be finite, not negative, and not all zero")
    return weights


def _outcomes(model: Any, y: ArrayLike, n_rows: int) -> Any:
    if classes := classes_of(model):
        values = codes_of(y, classes)
        if len(values) and (values < 0).any(axis=1).all():
            raise ValueError(
                f"y holds none of the model's classes, which are such as {classes[0][:1].item()!r}"
            )
    else:
        survives = isinstance(model, BoostedTreesSurvival)
        values = _targets.read_targets(_events_and_times(y) if survives else y)
        width = 2 if survives else model.n_outputs_
        if values.shape[1] != width:
            raise ValueError(f"y has {values.shape[1]} columns; the model takes {width}")
        if not (finite := np.isfinite(values).all(axis=1)).all():
            raise ValueError(f"y is missing or infinite at row {finite.argmin()}")
    if len(values) != n_rows:
        raise ValueError(f"y has {len(values)} rows, but X has {n_rows}")
    return values
