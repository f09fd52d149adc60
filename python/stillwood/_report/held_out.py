"""Predictions for the training rows by trees that did not learn from them."""

from dataclasses import dataclass
from typing import Any

import narwhals as nw
import numpy as np
from scipy import sparse
from sklearn.base import clone

from stillwood import _core
from stillwood._booster import shifted
from stillwood._options import from_text
from stillwood._report.fingerprint import dataset, stump_options
from stillwood._report.rows import Given, Rows, classes_of, column_names, plan_of, some_of
from stillwood._typing import Floats, Integers

_N_FOLDS = 5
#: Further folds are fitted until so many rows have been held out.
_ENOUGH_ROWS = 400
#: That are scored, or that a copy of the model learns from.
_MOST_ROWS = 100_000
_FOLDS = {
    "shuffled": "shuffled folds",
    "time": "folds in time order",
    "runs": "runs of neighbours",
    "groups": "folds of whole groups",
}


@dataclass(frozen=True)
class Predicted:
    """Some rows, and the core's predictions for them."""

    rows: Rows
    values: Floats
    #: Completes "Measured on 100 rows...".
    what: str

    def __getitem__(self, chosen: Any) -> "Predicted":
        return Predicted(self.rows[chosen], self.values[chosen], self.what)

    def sample(self, most: int) -> "Predicted":
        return self if len(self.rows) <= most else self[some_of(len(self.rows), most)]


def held_out(model: Any, given: Given) -> Predicted | None:
    """``given`` is the training table. None if there are none, and they cost too much to make."""
    values, what = getattr(model, "_held_out", None), " that the fit held out"
    if values is None or plan_of(model)["cv"] == "validation set" or not len(values):
        # Another fit of an auto forest would take longer than a report may.
        if model._learner == "auto_forest" or len(given.rows) < 2 * _N_FOLDS:
            return None
        try:
            values, what = _made_anew(model, given)
        except ValueError:  # Such as for a fold of one class, or a loss that no file holds.
            return None
    judged = np.flatnonzero(~np.isnan(values).any(axis=1))
    if model._learner != "boosted_ranker":  # Its queries stay whole.
        judged = judged[some_of(len(judged), _MOST_ROWS)]
    return Predicted(given.rows, values, what)[judged] if len(judged) else None


def _made_anew(model: Any, given: Given) -> tuple[Floats, str]:
    data, core = dataset(model, given), model._model
    if getattr(model, "guide", None) is not None or "weights_are_counts" in core.tuned:
        raise ValueError("no row can be held out")
    plan = plan_of(model)
    if given.rows.groups is not None:
        plan = {"cv": "groups"}
    elif plan["cv"] not in _FOLDS:
        plan = from_text(_core.fit(stump_options(model, pruning="auto"), data).tuned["validation"])
    units = given.rows.groups
    if units is None and plan["cv"] == "groups":
        raise ValueError("the groups are not known")
    if units is None:
        units = _core.find_copies(stump_options(model), data)
    are_apart = plan["cv"] == "shuffled" and np.array_equal(units, given.rows.positions)
    if are_apart and core.options.get("bootstrap") == "true" and not _has_one_structure(core):
        values = _core.out_of_bag_predict(core, data, model._threads())
        return values, ", each predicted by the trees that did not draw it"
    values = _refit(model, given, _folds(model, given.rows, plan, units))
    of_sample = f" of a sample of about {_MOST_ROWS:,}" if len(values) > _MOST_ROWS else ""
    how = f"in {_FOLDS[plan['cv']]}{of_sample}"
    return values, f" that copies of the model were fitted without, {how}"


def _has_one_structure(core: _core.Model) -> bool:
    return core.options.get("fixed_structure") == "true"


def _folds(model: Any, rows: Rows, plan: dict[str, Any], units: Integers) -> Integers:
    """Each row's fold. The rows of a unit, which is a group or a row's copies, share one."""
    _, firsts, unit = np.unique(units, return_index=True, return_inverse=True)
    key: Any
    if plan["cv"] == "time":
        key = rows.column(column_names(model).index(plan["column"]))[firsts]
    else:
        key = firsts if plan["cv"] == "runs" else np.random.default_rng(0).random(len(firsts))
    by_class = classes_of(model) and plan["cv"] in ("shuffled", "runs")
    strata = rows.y[firsts, 0] if by_class else np.zeros(len(firsts), np.int64)
    order, sizes = np.lexsort((key, strata)), np.bincount(strata)
    ranks = np.empty(len(order))
    ranks[order] = np.arange(len(order)) - (np.cumsum(sizes) - sizes)[strata[order]]
    return np.asarray((ranks + 0.5) / sizes[strata] * _N_FOLDS, np.int64)[unit]


def _refit(model: Any, given: Given, folds: Integers) -> Floats:
    values = np.full((len(folds), model._model.width), np.nan)
    quick = {"verbose": 0, "uncertainty": False, "oob_score": False, "cv": "auto"}
    quick = {name: value for name, value in quick.items() if name in model.get_params()}
    rows = given.rows.sample_of_groups(_MOST_ROWS)
    own = folds[rows.positions]
    for fold in np.unique(own)[::-1]:
        learning, judged = rows[own != fold], rows[own == fold]
        named = {
            "groups": None if model._coder.unused else learning.groups,
            "offset": learning.offsets,
        }
        copy = clone(model).set_params(**quick, random_state=model._model.seed)
        copy.fit(
            _take(given.X, learning.positions),
            _take(given.y, learning.positions),
            learning.weights,
            **{name: value for name, value in named.items() if value is not None},
        )
        predicted = copy._run("predict", shifted(_take(given.X, judged.positions), judged.offsets))
        values[judged.positions] = 0
        values[np.ix_(judged.positions, _places(model, copy))] = predicted
        if np.count_nonzero(own >= fold) >= _ENOUGH_ROWS:
            break
    return values


def _places(model: Any, copy: Any) -> Integers:
    """Where a copy's predictions stand among the model's. It may have met fewer classes."""
    pairs = list(zip(classes_of(model), classes_of(copy), strict=True))
    if not pairs:
        return np.arange(model._model.width)
    return np.flatnonzero(np.concatenate([np.isin(own, met) for own, met in pairs]))


def _take(table: Any, rows: Integers) -> Any:
    """Some rows of X or y, in the same kind of container."""
    if isinstance(table, list | tuple):
        return [table[i] for i in rows]
    if sparse.issparse(table):
        return table.tocsr()[rows]
    frame: Any = nw.from_native(table, eager_only=True, pass_through=True, allow_series=True)
    if isinstance(frame, nw.DataFrame | nw.Series):
        return frame[rows].to_native()
    if not hasattr(table, "__array__"):
        raise ValueError("a stream cannot be read again")
    return np.asanyarray(table)[rows]
