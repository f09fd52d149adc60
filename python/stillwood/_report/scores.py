"""Measures of quality, for a model's predictions and for the best constant."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sklearn import metrics

from stillwood import _core
from stillwood._report.rows import Rows, classes_of
from stillwood._report.wording import figure_text
from stillwood._typing import Floats

#: Takes the truth, the predictions and the weights.
Metric = Callable[[Any, Floats, Floats], float]

LOSS_NAMES = {
    "log_loss": "log loss",
    "squared_error": "root mean squared error",
    "absolute_error": "mean absolute error",
    "quantile": "pinball loss",
    "poisson": "Poisson deviance",
    "gamma": "gamma deviance",
    "tweedie": "Tweedie deviance",
    "huber": "Huber loss",
}
_SHARES = ("accuracy", "balanced accuracy")


@dataclass(frozen=True)
class Score:
    """One measure. ``str(score)`` is such as "accuracy 87.2% (a constant: 76.1%)"."""

    name: str
    value: float
    #: What the best constant prediction gets, if that is known.
    constant: float | None
    higher_is_better: bool
    #: Which of several outputs it is for, or None.
    output: str | None = None

    def text(self, value: float | None) -> str:
        """A value of this measure, as it is usually written."""
        if value is None or math.isnan(value):
            return "n/a"
        if self.name in _SHARES:
            return f"{value:.2%}" if 0.99 < value < 1 else f"{value:.1%}"
        bounded = self.higher_is_better and abs(value) <= 1
        return f"{round(value, 3) + 0:.3f}" if bounded else figure_text(value)

    def error(self, value: float) -> float:
        """How far a value is from that of perfect predictions."""
        return 1 - value if self.higher_is_better else value

    @property
    def gain(self) -> float | None:
        """The share of the constant's error that the model is rid of."""
        if self.constant is None or not 0 < self.error(self.constant) < math.inf:
            return None
        gain = 1 - self.error(self.value) / self.error(self.constant)
        return gain if math.isfinite(gain) else None

    def __str__(self) -> str:
        whose = "" if self.output is None else f"{self.output}: "
        beside = "" if self.constant is None else f" (a constant: {self.text(self.constant)})"
        return f"{whose}{self.name} {self.text(self.value)}{beside}"


def loss_of(model: Any) -> Any:
    """A name, a function, or None for a learner that has no such parameter."""
    return getattr(model, "loss", "log_loss" if classes_of(model) else None)


def loss_score(loss: str, value: float, plain: float = math.nan) -> Score:
    """A mean loss as the core records it, in the units that a report uses."""
    value, plain = np.power([value, plain], 0.5 if loss == "squared_error" else 1).tolist()
    return Score(LOSS_NAMES[loss], value, None if math.isnan(plain) else plain, False)


@dataclass(frozen=True)
class Measure:
    name: str
    metric: Metric
    higher_is_better: bool = False
    #: The quantile of the targets that is the best constant; None for their mean.
    level: float | None = None


def _log_loss(y: Any, p: Floats, w: Floats) -> float:
    own = np.maximum(p[np.arange(len(y)), y], np.finfo(float).eps)
    return float(np.average(-np.log(own), weights=w)) + 0.0


def _accuracy(y: Any, p: Floats, w: Floats) -> float:
    return float(np.average(p.argmax(axis=1) == y, weights=w))


def _balanced_accuracy(y: Any, p: Floats, w: Floats) -> float:
    return _accuracy(y, p, w / np.bincount(y, w)[y])


def rarer_class(y: Any) -> int:
    """Of two classes, the one that is looked for."""
    return int(2 * np.count_nonzero(y) <= len(y))


def _of_two(metric: Callable[..., float], y: Any, p: Floats, w: Floats) -> float:
    if y.min() == y.max():
        return math.nan
    return float(metric(y == rarer_class(y), p[:, rarer_class(y)], sample_weight=w))


def _root_mean_square(values: Floats, w: Floats) -> float:
    unit = np.abs(values).max() or 1.0  # Squares of large targets would overflow.
    return float(unit * np.sqrt(np.average((values / unit) ** 2, weights=w)))


def _r2(y: Floats, p: Floats, w: Floats) -> float:
    if y.min() == y.max():
        return math.nan
    ratio = _root_mean_square(y - p, w) / _root_mean_square(y - np.average(y, weights=w), w)
    return 1 - ratio * ratio


def _deviance(power: float, y: Floats, p: Floats, w: Floats) -> float:
    if y.min() < 0 or p.min() <= 0 or (power == 2 and y.min() == 0):
        return math.nan
    return float(metrics.mean_tweedie_deviance(y, p, sample_weight=w, power=power))


def _pinball(level: float, y: Floats, p: Floats, w: Floats) -> float:
    return float(np.average((y - p) * (level - (y < p)), weights=w))


def _regression_measures(model: Any) -> list[Measure]:
    loss = getattr(model, "loss", None)
    usual = [
        Measure(LOSS_NAMES["squared_error"], lambda y, p, w: _root_mean_square(y - p, w)),
        Measure(LOSS_NAMES["absolute_error"], lambda *a: 2 * _pinball(0.5, *a), level=0.5),
        Measure("R²", _r2, True),
    ]
    if loss == "quantile":  # It does not aim at the middle, so the others would mislead.
        level = 0.5 if model.quantile is None else model.quantile
        return [Measure(LOSS_NAMES[loss], partial(_pinball, level), level=level)]
    if loss in ("poisson", "gamma", "tweedie"):
        power = {"poisson": 1, "gamma": 2}.get(loss, model.tweedie_power)
        return [Measure(LOSS_NAMES[loss], partial(_deviance, power)), *usual]
    return [usual[1], usual[0], usual[2]] if loss == "absolute_error" else usual


def measures(model: Any, rows: Rows, output: int) -> list[Measure]:
    """Those that suit a model. The first is the one that it is chiefly judged by."""
    if model._learner == "boosted_survival":
        return [Measure("concordance", _concordance, True)]
    if model._learner == "boosted_ranker":
        return [Measure(f"NDCG@{model.ndcg_at}", partial(_ndcg, rows.groups, model.ndcg_at), True)]
    if not (classes := classes_of(model)):
        return _regression_measures(model)
    chosen = [Measure("log loss", _log_loss), Measure("accuracy", _accuracy, True)]
    if len(classes[output]) != 2:
        return [*chosen, Measure("balanced accuracy", _balanced_accuracy, True)]
    return [
        *chosen,
        Measure("ROC AUC", partial(_of_two, metrics.roc_auc_score), True),
        Measure("average precision", partial(_of_two, metrics.average_precision_score), True),
    ]


def _concordance(y: Floats, p: Floats, w: Floats) -> float:
    return _core.concordance(y, p, w) if y[:, 0].any() else math.nan


def _ndcg(queries: Any, at: int, y: Floats, p: Floats, w: Floats) -> float:
    if queries is None:
        raise ValueError("a ranker's report needs each row's query, as groups or in group_column")
    return _core.ndcg(y, p, queries, at, w) if y.any() else math.nan


def truth_of(model: Any, rows: Rows, output: int) -> Any:
    return rows.y if model._learner == "boosted_survival" else rows.y[:, output]


def weights_of(rows: Rows) -> Floats:
    return np.ones(len(rows)) if rows.weights is None else rows.weights / rows.weights.max()


def constant(model: Any, rows: Rows, output: int, level: float | None) -> Floats:
    """The best prediction for these rows that reads no column. It does follow their offsets."""
    y, w = rows.y[:, output], weights_of(rows)
    if classes := classes_of(model):
        shares = np.bincount(y, w, len(classes[output])) / w.sum()
        return np.broadcast_to(shares, (len(y), len(shares)))
    if model._learner in ("boosted_survival", "boosted_ranker"):
        return np.zeros(len(y))
    offsets = np.zeros(rows.y.shape) if rows.offsets is None else rows.offsets
    offset: Floats = offsets.reshape(rows.y.shape)[:, output]
    if getattr(model, "loss", None) in ("poisson", "gamma", "tweedie"):
        return np.asarray(np.exp(offset) * (w @ y) / (w @ np.exp(offset)))
    if level is None:
        return np.asarray(offset + np.average(y - offset, weights=w))
    order = np.argsort(y - offset)
    middle = order[np.searchsorted(np.cumsum(w[order]), level * w.sum()).clip(max=len(y) - 1)]
    return np.asarray(offset + (y - offset)[middle])
