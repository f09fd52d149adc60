"""How far each column of new rows has moved from the training table."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from stillwood import _core
from stillwood._report.columns import cell_text
from stillwood._report.routes import Routes
from stillwood._report.rows import Given, Rows
from stillwood._report.scores import weights_of
from stillwood._report.wording import share_text

#: A column has moved if about this share of the rows now falls on the other side of a cut.
LEAST_SHIFT = 0.1
#: And if that is so many standard errors. Wide tables give chance many tries.
_LEAST_ERRORS = 4


@dataclass(frozen=True)
class Shift:
    column: int
    #: From 0 to 1. See `LEAST_SHIFT`.
    amount: float
    remark: str
    #: Dates move on as a matter of course.
    is_expected: bool = False


def shifts(
    model: Any, given: Given, sample: Rows, routes: Routes, columns: list[int]
) -> list[Shift]:
    """Those of ``columns`` that have moved, the farthest first."""
    found = (_shift(model, given, sample, routes, j) for j in columns)
    moved = [one for one in found if one.amount >= LEAST_SHIFT]
    return sorted(moved, key=lambda one: (one.is_expected, -one.amount))


def _at_tests(routes: Routes, j: int, gaps: float) -> float:
    """The shift that the column's tests show, if it is beyond chance. ``gaps`` is a share."""
    reach = np.where(routes.column == j, routes.reach, 0)
    # Deep in a tree, a column also seems to move when one that is tested above it does.
    if reach.max(initial=0) < 0.5:
        return 0
    top = reach >= 0.75 * reach.max()
    seen, chance = np.abs(routes.difference[top]).mean(), np.sqrt(routes.variance[top]).mean()
    moved = math.sqrt(seen**2 - chance**2) if seen > _LEAST_ERRORS * chance else 0
    # A value that goes missing changes sides only if it was on the other one. Few columns have
    # many gaps, and the direction is known, so less evidence will do.
    toward = routes.difference[top].mean()
    lost = toward / (1 - routes.share[top]).mean() if toward > _LEAST_ERRORS / 2 * chance else 0
    return max(moved, min(gaps, float(lost)))


def _shift(model: Any, given: Given, sample: Rows, routes: Routes, j: int) -> Shift:
    coder, core = model._coder, model._model
    if j in given.unnamed:
        return Shift(j, _at_tests(routes, j, 0), "texts of other kinds or lengths")
    column, remarks = sample.column(j), []
    gaps = np.isnan(column)
    unknown = given.unknown[j][sample.positions].mean() if j in given.unknown else 0
    amount = _at_tests(routes, j, gaps.mean() - unknown)
    if j in coder.categories:
        # Where categories are many, new rows always bring some that training lacked.
        usual = min(1, 2 * len(coder.categories[j]) / routes.n_training)
        amount = max(amount, unknown if unknown * len(column) >= 5 else 0) - min(usual, unknown)
    elif (weights := weights_of(sample)[~gaps]).any() and core.scales[j] > 0:
        centre, scale = core.centres[j], core.scales[j]
        # The model's own centre may be a robust one, so wild values must not count for much.
        moved = np.average(((column[~gaps] - centre) / scale).clip(-4, 4), weights=weights)
        chance = math.sqrt(1 / len(weights) + 1 / (routes.n_training * (1 - gaps.mean())))
        # What share of a normal column would cross its median.
        crossing = math.erf(abs(moved) / 2**1.5) if abs(moved) > _LEAST_ERRORS * chance else 0
        if crossing >= LEAST_SHIFT:
            if coder.times.get(j) is _core.TimeKind.instant:
                return Shift(
                    j, crossing, "later dates" if moved > 0 else "earlier dates", moved > 0
                )
            amount = max(amount, crossing)
            remarks.append("higher" if moved > 0 else "lower")
            if j not in coder.ordered:
                mean = np.average(column[~gaps], weights=weights)
                then, now = cell_text(model, j, centre), cell_text(model, j, mean)
                remarks[0] += f": the mean was about {then}, and is {now}"
    if unknown >= LEAST_SHIFT / 2:
        remarks.append(f"{share_text(unknown)} of the rows have a category that is new")
    if gaps.mean() - unknown >= LEAST_SHIFT / 2:
        remarks.append(f"{share_text(gaps.mean() - unknown)} of the rows are missing")
    usual_remark = "another mix of categories" if j in coder.categories else "spread differently"
    return Shift(j, amount, "; ".join(remarks) or usual_remark)
