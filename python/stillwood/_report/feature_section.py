"""The section on which columns matter, and how."""

from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from stillwood._report.blocks import Bar, Card, Cards, Curves, Line, Section, Table
from stillwood._report.columns import cell_text
from stillwood._report.effects import MOST_RANKED, Effect, class_in_focus, effects, prediction_name
from stillwood._report.rows import Rows, classes_of, column_names
from stillwood._report.wording import figure_text, share_text, short_text
from stillwood._targets import class_names
from stillwood._typing import Floats
from stillwood.plot._axes import time_ticks
from stillwood.plot._canvas import class_colours
from stillwood.plot._explanations import amount_format

_N_EFFECTS = 6
_MOST_LINES = 4
_WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]


def features_section(model: Any, rows: Rows | None, importances: dict[int, float]) -> Section:
    """Without rows, ``importances`` are the shares of the trees' gain."""
    names, title = column_names(model), "Which columns matter"
    if not importances:
        return Section(title, ["No column changes these predictions."])
    lead, heading = "Each column's share of what the trees' tests gained.", "Share of the gain"
    in_shares = rows is None or bool(classes_of(model))
    if rows is not None:
        heading = "Probability that moves" if in_shares else "Change in the prediction"
        lead = (
            "How far a prediction moves on average when a column is shuffled among the rows. "
            "This describes the model, and not what causes what."
        )
        if model.n_outputs_ > 1 and not in_shares:
            heading += ", in standard deviations"
    if len(importances) == MOST_RANKED < len(names):
        lead += f" These are the {MOST_RANKED} columns that the trees gained most from."
    top = max(importances.values())
    bars: list[list[str | Bar]] = [
        [names[j], Bar(share_text(value) if in_shares else figure_text(value, 3), value / top)]
        for j, value in importances.items()
    ]
    section = Section(title, [lead, Table(["Column", heading], bars, 10)])
    if rows is not None and (found := effects(model, rows, list(importances), _N_EFFECTS)):
        section.blocks.extend(_effects(model, found, class_in_focus(model, rows)))
    return section


def _effects(model: Any, found: list[Effect], focus: int | None) -> list[str | Cards]:
    classes, what, shown = classes_of(model), prediction_name(model), [[0]] * len(found)
    if classes and focus is not None:
        what, shown = f"probability of “{class_names(classes[0])[focus]}”", [[focus]] * len(found)
    elif classes:
        what = "probability of the classes that move most"
        reaches = (np.ptp(one.means[:, : len(classes[0])], axis=0) for one in found)
        shown = [np.argsort(-own, kind="stable")[:_MOST_LINES].tolist() for own in reaches]
    # One scale for all, so that a small effect looks small.
    means = np.concatenate(
        [one.means[:, own].ravel() for one, own in zip(found, shown, strict=True)]
    )
    marks = _marks(means.min(), means.max(), 5)
    cards = [
        _bars(model, one, own[0], means)
        if _is_listed(model, one)
        else _curves(model, one, own, marks)
        for one, own in zip(found, shown, strict=True)
    ]
    lead = f"Below is the mean {what} when all rows get one value in a column, and keep the rest."
    return [
        lead + (" It is for the first output." if model.n_outputs_ > 1 else ""),
        Cards(cards, True),
    ]


def _marks(low: float, high: float, most: int, is_whole: bool = False) -> Floats:
    """Round numbers that reach past both ends."""
    return np.asarray(
        MaxNLocator(most, steps=[1, 2, 5, 10], integer=is_whole).tick_values(low, high)
    )


def _is_listed(model: Any, effect: Effect) -> bool:
    coder = model._coder
    return effect.column in coder.categories | coder.ordered or len(effect.values) <= 2


def _mean_text(model: Any, mean: float) -> str:
    return share_text(mean) if classes_of(model) else figure_text(mean, 3)


def _bars(model: Any, effect: Effect, k: int, all_means: Floats) -> Card:
    j, means, classes = effect.column, effect.means[:, k], classes_of(model)
    order = np.argsort(-means) if j in model._coder.categories else range(len(means))
    pairs = [(cell_text(model, j, effect.values[i]), means[i]) for i in order]
    if effect.if_missing is not None:
        pairs.append(("(missing)", effect.if_missing[k]))
    # A probability is measured from 0, and any other prediction from its mean.
    base = 0 if classes else effect.usual[k]
    reached = np.r_[base, all_means, pairs[-1][1]]
    rows: list[list[str | Bar]] = []
    for name, mean in pairs:
        start, end = (np.sort([base, mean]) - reached.min()) / (np.ptp(reached) or 1)
        text = share_text(mean) if classes else f"{mean - base:+{amount_format(np.ptp(reached))}}"
        rows.append([name, Bar(text, end, start, mean < base)])
    caption = "" if classes else f"Above or below the overall mean of {figure_text(base)}."
    if classes and len(classes[0]) > 2:
        caption = f"For “{class_names(classes[0])[k]}”."
    return Card(column_names(model)[j], Table([], rows), caption)


def _curves(model: Any, effect: Effect, shown: list[int], marks: Floats) -> Card:
    j, classes, (low, high) = effect.column, classes_of(model), effect.values[[0, -1]]
    if effect.part == "weekday":
        x_marks = {float(day): name for day, name in enumerate(_WEEKDAYS)}
    elif j in model._coder.times and not effect.part:
        ticks = [t for t in time_ticks(model._coder.times[j], low, high) if low <= t <= high]
        x_marks = {t: cell_text(model, j, t) for t in ticks[:: 1 + len(ticks) // 2]}
    else:
        x_marks = {t: short_text(t) for t in _marks(low, high, 5, not (effect.values % 1).any())}
    names = class_names(classes[0]) if classes else [""]
    # A class keeps its colour from chart to chart, while there are enough that look different.
    coloured = list(range(len(names))) if 2 < len(names) <= 6 else sorted(shown)
    colours = dict(zip(coloured, class_colours(len(coloured)), strict=True))
    across = ((effect.values - low) / (high - low)).tolist()
    up = (effect.means - marks[0]) / np.ptp(marks)
    chart = Curves(
        [
            Line(names[k], colours[k], list(zip(across, up[:, k].tolist(), strict=True)))
            for k in sorted(shown)
        ],
        [((t - low) / (high - low), text) for t, text in x_marks.items() if low <= t <= high],
        [
            ((t - marks[0]) / np.ptp(marks), f"{100 * t:g}%" if classes else short_text(t))
            for t in marks
        ],
    )
    caption = ""
    if effect.if_missing is not None and len(shown) == 1:
        caption = f"{_mean_text(model, effect.if_missing[shown[0]])} if it is missing."
    return Card(
        column_names(model)[j] + (f", by {effect.part}" if effect.part else ""), chart, caption
    )
