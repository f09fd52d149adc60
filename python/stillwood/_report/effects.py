"""Which columns matter and how, found by changing a column and predicting again."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from stillwood import _core
from stillwood._report.columns import common_categories
from stillwood._report.rows import Rows, classes_of
from stillwood._sparse import dense, with_columns
from stillwood._typing import Floats

#: Those that the trees gain most from are shuffled.
MOST_RANKED = 24
_N_STEPS = 12
_MOST_CATEGORIES = 6
_WEEK = 7 * 86400
#: By the kind of an extracted feature: its name, the seconds of a step, and its values.
_CYCLES = {3: ("hour", 3600, range(0, 24, 2)), 4: ("weekday", 86400, range(7))}


def prediction_name(model: Any) -> str:
    return {"boosted_ranker": "score", "boosted_survival": "risk"}.get(model._learner, "prediction")


def class_in_focus(model: Any, rows: Rows) -> int | None:
    """Of two classes, the one that the model finds the less likely."""
    if not classes_of(model) or len(classes_of(model)[0]) != 2:
        return None
    return int(model._model.predict(rows.sample(200).x)[:, :2].mean(axis=0).argmin())


def _predict(model: Any, tables: list[Any]) -> Floats:
    """By table, row and output."""
    is_small = isinstance(tables[0], np.ndarray) and tables[0].size < 100_000
    joined = [np.concatenate(tables)] if is_small else tables  # Large batches are faster.
    values = np.concatenate([model._model.predict(x, model._threads()) for x in joined])
    return values.reshape(len(tables), tables[0].shape[0], -1)


def _replaced(x: Any, places: list[int], values: Any) -> Any:
    values = np.broadcast_to(values, (x.shape[0], len(places)))
    if sparse.issparse(x):
        return with_columns(x, places, values)
    x = x.astype(np.float64)
    x[:, places] = values
    return x


def gains(model: Any) -> dict[int, float]:
    """By column, largest first: its share of what the trees' tests gained."""
    shares = model.feature_importances_
    ranked = np.argsort(-shares, kind="stable")[:MOST_RANKED].tolist()
    return {j: float(shares[j]) for j in ranked if shares[j] > 0}


def importances(model: Any, rows: Rows) -> dict[int, float]:
    """By column, largest first: how far a prediction moves on average when it is shuffled.

    For classes that is the probability that goes to other classes. Several outputs of numbers
    count in units of their standard deviations.
    """
    core = model._model
    x = rows.sample(int(np.clip(len(rows) // 12, 100, 1000))).x
    order = np.random.default_rng(0).permutation(x.shape[0])
    [before] = _predict(model, [x])
    unit: Any = 2 if classes_of(model) else 1
    if model.n_outputs_ > 1 and not classes_of(model):
        unit = np.where(before.std(axis=0) > 0, before.std(axis=0), 1)
    found = {}
    for j in gains(model):
        # What is measured of a text comes with the table, in further columns.
        extras = enumerate(core.extracted[: core.n_inputs - core.n_columns], core.n_columns)
        places = [j, *(place for place, (_, _, column, _) in extras if column == j)]
        [after] = _predict(model, [_replaced(x, places, dense(x[:, places])[order])])
        found[j] = float((np.abs(after - before) / unit).mean(axis=0).sum() / model.n_outputs_)
    return {j: found[j] for j in sorted(found, key=lambda j: -found[j]) if found[j] > 0}


@dataclass(frozen=True)
class Effect:
    """Partial dependence: the mean prediction when all rows are given one value of a column."""

    column: int
    #: "hour" or "weekday" for that part of a date, and else empty.
    part: str
    values: Floats
    #: By value, and by class or output.
    means: Floats
    #: The same with the column as it is.
    usual: Floats
    #: The same with the column missing, if it often is.
    if_missing: Floats | None = None

    @property
    def reach(self) -> float:
        means = self.means if self.if_missing is None else np.vstack([self.means, self.if_missing])
        return float(np.ptp(means, axis=0).max())


def effects(model: Any, rows: Rows, columns: list[int], most: int) -> list[Effect]:
    """For the first of ``columns`` that can be drawn, and whose effect would show."""
    background = rows.sample(int(np.clip(len(rows) // 60, 30, 200)))
    found: list[Effect] = []
    for j in columns:
        if len(found) < most and j not in model._coder.text_columns:
            own = _of_column(model, rows, background, j)
            found += [one for one in own if one.reach >= own[0].reach / 4]
    least = max((one.reach for one in found), default=0) / 25
    return [one for one in found[:most] if one.reach > least]


def _of_column(model: Any, rows: Rows, background: Rows, j: int) -> list[Effect]:
    def means(settings: list[Any]) -> Floats:
        tables = [_replaced(background.x, [j], np.reshape(one, (-1, 1))) for one in settings]
        return np.asarray(_predict(model, tables).mean(axis=1))

    column, own, coder = rows.column(j), background.column(j), model._coder
    present = column[~np.isnan(column)]
    if j in coder.categories:
        values = common_categories(column)[0][:_MOST_CATEGORIES]
    elif len(values := np.unique(present)) > _N_STEPS:
        values = np.quantile(present, np.linspace(0.02, 0.98, _N_STEPS), method="nearest")
        values = np.unique(values)
        if len(values) == 1:  # Nearly all rows have one value.
            values = np.unique([*values, np.median(present[present != values[0]])])
    has_gaps = len(present) < 0.98 * len(column)
    if not len(values) or len(values) + has_gaps < 2:
        return []
    settings, usual, found = list(values), means([own])[0], []
    if coder.times.get(j) is _core.TimeKind.instant:
        if np.ptp(values) > _N_STEPS * _WEEK:  # Each row keeps its hour and weekday.
            settings = [value + np.nan_to_num((own - value) % _WEEK) for value in values]
        wide = model._model.with_extracted(background.x)
        for place, (_, kind, source, _) in enumerate(model._model.extracted, coder.n_features):
            if source == j and kind in _CYCLES:
                name, seconds, steps = _CYCLES[kind]
                moved = [own + (step - wide[:, place]) * seconds for step in steps]
                found.append(Effect(j, name, np.array(steps, float), means(moved), usual))
    if_missing = means([np.nan])[0] if has_gaps else None
    found.append(Effect(j, "", values, means(settings), usual, if_missing))
    return sorted(found, key=lambda one: -one.reach)
