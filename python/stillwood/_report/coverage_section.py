"""The section on a model's intervals, or its sets of classes."""

from typing import Any

import numpy as np

from stillwood._report.blocks import Bar, Card, Cards, Section, Table
from stillwood._report.coverage import COVERAGE, intervals, sets
from stillwood._report.held_out import Predicted
from stillwood._report.quality import Assessment, Origin
from stillwood._report.quality_section import MOST_CLASSES
from stillwood._report.rows import classes_of, plan_of
from stillwood._report.scores import weights_of
from stillwood._report.svg import picture
from stillwood._report.wording import counted, figure_text, share_text
from stillwood._targets import class_names
from stillwood.plot._intervals import draw_intervals


def coverage_section(model: Any, assessment: Assessment) -> Section | None:
    predicted = assessment.predicted
    if (
        predicted is None
        or assessment.measured is not assessment.held_out
        or not assessment.measured
    ):
        return None
    make = _of_sets if classes_of(model) else _of_intervals
    is_training = assessment.origin is Origin.TRAINING
    section = make(model, predicted, is_training)
    if section and is_training:
        remark = (
            "The model's own have learned from these rows. So these were made by its method from "
            "half of the held-out predictions, and tried on the rest. New rows are the real test."
        )
        if plan_of(model)["column"] is not None:
            remark += " Rows beyond the training range get a further allowance for change."
        section.blocks.insert(1, remark)
    return section


def _of_intervals(model: Any, predicted: Predicted, is_training: bool) -> Section | None:
    if (found := intervals(model, predicted, is_training)) is None:
        return None
    predicted, ends = found
    if not np.isfinite(ends).all():
        return Section("Intervals", ["Too few rows were held out for the intervals to have ends."])
    (low, high), values = ends.T, predicted.values[:, 0]
    y, weights = predicted.rows.y[:, 0], weights_of(predicted.rows)
    inside, order = (low <= y) & (y <= high), np.argsort(values, kind="stable")
    rows: list[list[str | Bar]] = []
    for part in np.array_split(order, int(np.clip(len(y) // 40, 1, 5))):
        held = np.average(inside[part], weights=weights[part])
        span = " to ".join(figure_text(end, 3) for end in values[part[[0, -1]]])
        width = figure_text(np.median(high[part] - low[part]), 3)
        rows.append([span, width, Bar(share_text(held), held)])
    drawn = picture(lambda ax: draw_intervals(low, high, values, y, COVERAGE, ax))
    by_part = Table(["Predictions", ">Median width", "Outcomes inside"], rows)
    lead = (
        f"The {COVERAGE:.0%} intervals hold {np.average(inside, weights=weights):.1%} of "
        f"{counted(len(y), 'outcome')}. "
        f"Their median width is {figure_text(np.median(high - low), 3)}."
    )
    cards = [Card("Intervals and outcomes", drawn), Card("From low predictions to high", by_part)]
    return Section("Intervals", [lead, Cards(cards)])


def _of_sets(model: Any, predicted: Predicted, is_training: bool) -> Section | None:
    if (found := sets(model, predicted, is_training)) is None:
        return None
    names, y = class_names(model.classes_), predicted.rows.y[:, 0]
    inside, sizes, weights = (
        found[np.arange(len(y)), y],
        found.sum(axis=1),
        weights_of(predicted.rows),
    )
    counts = np.bincount(y)
    rows: list[list[str | Bar]] = []
    for k in np.argsort(-counts, kind="stable")[: min(MOST_CLASSES, np.count_nonzero(counts))]:
        held, size = (np.average(v[y == k], weights=weights[y == k]) for v in (inside, sizes))
        rows.append([names[k], f"{size:.2f}", Bar(share_text(held), held)])
    lead = (
        f"For each row the model can name a set of classes, which is to hold the true one at least "
        f"{COVERAGE:.0%} of the time. "
        f"The sets hold it for {np.average(inside, weights=weights):.1%}"
        f" of the rows, and {share_text(np.average(sizes == 1, weights=weights))} of them have "
        "just one class."
    )
    table = Table(["Class", ">Classes in a set", "Sets that hold it"], rows, 8)
    return Section("Sets of classes", [lead, table])
