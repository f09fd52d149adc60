"""How good a model is on rows that it did not learn from, as plain data. Needs no matplotlib."""

import math
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

import narwhals as nw
import numpy as np
from numpy.typing import ArrayLike

from stillwood import _core
from stillwood._report.fingerprint import is_training_table
from stillwood._report.held_out import Predicted, held_out
from stillwood._report.overlap import overlaps
from stillwood._report.routes import Routes, trace
from stillwood._report.rows import Given, Rows, by_output, check_model, classes_of, plan_of, read
from stillwood._report.scores import (
    LOSS_NAMES,
    Measure,
    Score,
    constant,
    loss_of,
    loss_score,
    measures,
    truth_of,
    weights_of,
)
from stillwood._report.wording import counted
from stillwood._typing import TableLike

MOST_PREDICTED = 20_000
MOST_OUTPUTS = 20
_N_BATCHES = 10
_SCORINGS = {"accuracy": "accuracy", "roc_auc": "ROC AUC", "concordance": "concordance"}
#: The final model learns from more rows than those of its folds, and may be this much better.
_TOO_GOOD = 0.1


class Origin(Enum):
    """What the given rows are to the model."""

    TRAINING = auto()
    #: Not that table as it was, but there are clear signs of its rows.
    OVERLAP = auto()
    #: They are predicted much better than held-out rows were, which may mean the same.
    TOO_GOOD = auto()
    #: A converted or a merged model has no record of its training data.
    UNKNOWN = auto()
    NEW = auto()


@dataclass(frozen=True)
class Quality:
    """Some scores, of which the first is the chief one, and a sentence on where they come from."""

    scores: list[Score]
    basis: str


@dataclass(frozen=True)
class Assessment:
    """All that is known of a model's quality."""

    origin: Origin | None
    #: What the fit itself recorded.
    recorded: Quality | None
    #: Of `predicted`. It is held out only if the rows are the training table, or new.
    measured: Quality | None = None
    predicted: Predicted | None = None
    routes: Routes | None = None
    #: The measure that `recorded` has, on the given rows.
    counterpart: Score | None = None
    #: By what share its error is above the recorded one; 0 if that may be chance.
    change: float = 0

    @property
    def held_out(self) -> Quality | None:
        is_fair = self.origin in (Origin.TRAINING, Origin.NEW)
        return self.measured if is_fair and self.measured else self.recorded


def held_out_quality(
    model: Any,
    X: TableLike = None,
    y: ArrayLike | None = None,
    *,
    sample_weight: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    offset: ArrayLike | None = None,
) -> Quality | None:
    """A model's quality on rows that it did not learn from, beside the best constant's.

    The arguments are those of `stillwood.report`. The result is None if it cannot be known.
    """
    check_model(model)
    given = None if X is None else read(model, X, y, sample_weight, groups, offset)
    return assess(model, given).held_out


def assess(model: Any, given: Given | None) -> Assessment:
    recorded = _recorded(model)
    if given is None:
        return Assessment(None, recorded)
    if is_training_table(model, given, own := model._model.fingerprint):
        if (predicted := held_out(model, given)) is None:
            return Assessment(Origin.TRAINING, _with_constant(model, given, recorded))
        predicted = _scorable(model, predicted)
        return Assessment(Origin.TRAINING, recorded, _quality(model, given, predicted), predicted)
    return _of_other_rows(model, given, recorded, has_record=own != 0)


def _of_other_rows(
    model: Any, given: Given, recorded: Quality | None, has_record: bool
) -> Assessment:
    is_ranker = model._learner == "boosted_ranker"
    rows = (given.rows.sample_of_groups if is_ranker else given.rows.sample)(MOST_PREDICTED)
    values = model._model.predict(rows.table, model._threads())
    what = "" if len(rows) == len(given.rows) else f", drawn from {len(given.rows):,}"
    predicted = Predicted(rows, values, what)
    measured = None
    if rows.y is not None:
        measured = _quality(model, given, predicted := _scorable(model, predicted))
    if not has_record:
        return Assessment(Origin.UNKNOWN, recorded, measured, predicted)
    routes, counterpart, change = trace(model, given.rows), None, 0.0
    if recorded and measured and getattr(model, "class_weight", None) is None:
        then = recorded.scores[0]
        if counterpart := next((s for s in measured.scores if s.name == then.name), None):
            change = _change(model, predicted, then, counterpart, routes.n_training)
    origin = Origin.NEW
    if overlaps(model, given.rows, routes):
        origin = Origin.OVERLAP
    elif change < -_TOO_GOOD and not _come_later(model, rows):
        origin = Origin.TOO_GOOD
    return Assessment(origin, recorded, measured, predicted, routes, counterpart, change)


def _change(model: Any, predicted: Predicted, then: Score, now: Score, n_training: int) -> float:
    before, after, n_rows = then.error(then.value), now.error(now.value), len(predicted.rows)
    # Where few mistakes are expected, it is no wonder if there are none.
    if not before > 0 or (after < before and classes_of(model) and before * n_rows < 20):
        return 0
    # Boosted trees hold out about a thousand rows, and the other learners nearly all.
    n_held_out = min(n_training, 1000) if hasattr(model, "validation_score_") else n_training
    error = _standard_error(model, predicted, now.name) * math.sqrt(1 + n_rows / n_held_out)
    # Errors scatter in proportion to their size.
    error *= math.sqrt(before / after) if 0 < after < before else 1
    return after / before - 1 if abs(after - before) > 3 * error else 0


def _come_later(model: Any, rows: Rows) -> bool:
    """Whether nearly all rows are past the end of training, in some column of dates."""
    core = model._model
    for j, kind in core.times.items():
        # Evenly spread dates end 1.73 standard deviations after their mean.
        end = core.centres[j] + 1.4 * core.scales[j]
        if kind is _core.TimeKind.instant and np.mean(rows.column(j) > end) > 0.95:
            return True
    return False


def _scorable(model: Any, predicted: Predicted) -> Predicted:
    """Without the rows that have no weight, or a class that the model does not know."""
    rows = predicted.rows
    kept = weights_of(rows) > 0
    if classes_of(model):
        kept &= (rows.y >= 0).all(axis=1)
    if not kept.any():
        raise ValueError("no row has both a weight and a class that the model knows")
    return predicted if kept.all() else predicted[kept]


def _output_names(model: Any, y: Any) -> list[str | None]:
    """What the outputs are called, as far as a report shows them. A lone one needs no name."""
    if model.n_outputs_ == 1:
        return [None]
    frame = nw.from_native(y, eager_only=True, pass_through=True)
    names = frame.columns if isinstance(frame, nw.DataFrame) else range(model.n_outputs_)
    return [name if isinstance(name, str) else f"output {name}" for name in names[:MOST_OUTPUTS]]


def _score(model: Any, predicted: Predicted, output: int, measure: Measure, values: Any) -> float:
    rows = predicted.rows
    with np.errstate(all="ignore"):
        return measure.metric(truth_of(model, rows, output), values, weights_of(rows))


def _quality(model: Any, given: Given, predicted: Predicted) -> Quality:
    scores, rows, outputs = [], predicted.rows, by_output(model, predicted.values)
    for k, name in enumerate(_output_names(model, given.y)):
        for one in measures(model, rows, k):
            own, plain = (
                _score(model, predicted, k, one, values)
                for values in (outputs[k], constant(model, rows, k, one.level))
            )
            scores.append(Score(one.name, own, plain, one.higher_is_better, name))
    return Quality(scores, f"Measured on {counted(len(rows), 'row')}{predicted.what}.")


def _standard_error(model: Any, predicted: Predicted, name: str) -> float:
    """From the scatter of the score among batches of rows."""
    rows = predicted.rows
    units = np.arange(len(rows)) if rows.groups is None else rows.groups
    batches = np.random.default_rng(0).permutation(units.max() + 1)[units] % _N_BATCHES
    if len(np.unique(batches)) < _N_BATCHES or len(rows) < 3 * _N_BATCHES:
        return math.nan
    found = []
    for part in (predicted[batches == b] for b in range(_N_BATCHES)):
        [measure] = (one for one in measures(model, part.rows, 0) if one.name == name)
        found.append(_score(model, part, 0, measure, by_output(model, part.values)[0]))
    return float(np.std(found, ddof=1) / math.sqrt(_N_BATCHES))


def _recorded(model: Any) -> Quality | None:
    """The one held-out figure that a model's file has, if it has any."""
    if model.n_outputs_ > 1:
        return None
    curve, basis = getattr(model, "validation_score_", []), "Recorded by the fit, on held-out rows."
    loss = loss_of(model)
    if hasattr(model, "oob_score_") and not callable(model.oob_score):
        name = "accuracy" if classes_of(model) else "R²"
        score = Score(name, model.oob_score_, None, True)
        basis = "Recorded by the fit, with each row predicted by the trees that did not draw it."
    elif isinstance(getattr(model, "held_out_loss_", None), float | int):
        score = loss_score(loss, model.held_out_loss_)
    elif np.isnan(curve).all() or not isinstance(model.scoring, str):
        return None
    elif model._learner == "boosted_ranker" and model.scoring == "loss":
        score = Score(f"NDCG@{model.ndcg_at}", np.nanmax(curve), curve[0], True)
    elif model.scoring == "loss" and loss in LOSS_NAMES:
        score = loss_score(loss, -np.nanmax(curve), -curve[0])
    elif model.scoring in _SCORINGS:
        score = Score(_SCORINGS[model.scoring], np.nanmax(curve), curve[0], True)
    else:
        return None
    return Quality([score], basis) if math.isfinite(score.value) else None


def _with_constant(model: Any, given: Given, recorded: Quality | None) -> Quality | None:
    """The recorded figure, beside what a constant gets on the training table."""
    is_of_other_rows = plan_of(model)["cv"] == "validation set"
    if recorded is None or recorded.scores[0].constant is not None or is_of_other_rows:
        return recorded
    own, rows = recorded.scores[0], given.rows[weights_of(given.rows) > 0]
    for one in measures(model, rows, 0):
        if one.name == own.name:
            values = constant(model, rows, 0, one.level)
            plain = _score(model, Predicted(rows, values, ""), 0, one, values)
            return Quality(
                [Score(own.name, own.value, plain, own.higher_is_better)], recorded.basis
            )
    return recorded
