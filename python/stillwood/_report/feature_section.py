"""The sections on which columns matter, and on the predictions of single rows."""

import textwrap
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from stillwood._explanation import Explanation
from stillwood._report.blocks import Bar, Card, Cards, Section, Table
from stillwood._report.columns import LEAST_NAMED, cell_text, share_text
from stillwood._report.effects import Effect, effects
from stillwood._report.rows import Given, Rows, by_output, classes_of, column_names
from stillwood._report.scores import figure_text
from stillwood._report.svg import picture
from stillwood._sparse import dense
from stillwood._targets import class_names
from stillwood._typing import Floats
from stillwood.plot._axes import mark
from stillwood.plot._canvas import BLUE, GREEN, GREY, ORANGE, legend
from stillwood.plot._explanations import explanation

_N_EFFECTS = 6
_WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]
_PREDICTIONS = {"boosted_ranker": "score", "boosted_survival": "risk"}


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
    top = max(importances.values())
    bars: list[list[str | Bar]] = [
        [names[j], Bar(share_text(value) if in_shares else figure_text(value, 3), value / top)]
        for j, value in importances.items()
    ]
    section = Section(title, [lead, Table(["Column", heading], bars, 10)])
    if rows is not None and (found := effects(model, rows, list(importances), _N_EFFECTS)):
        whose = " of the first output" if model.n_outputs_ > 1 else ""
        focus = _focus(model, rows)
        section.blocks.append(
            f"Below is the mean prediction{whose} when all rows are given the same value in one "
            "column, and keep the rest."
        )
        section.blocks.append(Cards([_effect_card(model, one, focus) for one in found], True))
    return section


def _focus(model: Any, rows: Rows) -> int | None:
    """Of two classes, the one that the model finds the less likely."""
    if not classes_of(model) or len(classes_of(model)[0]) != 2:
        return None
    return int(model._model.predict(rows.sample(200).x)[:, :2].mean(axis=0).argmin())


def _effect_card(model: Any, effect: Effect, focus: int | None) -> Card:
    j, classes = effect.column, classes_of(model)
    shown, labels = [0], [_PREDICTIONS.get(model._learner, "prediction")]
    if classes:
        names = class_names(classes[0])
        moving = np.argsort(-np.ptp(effect.means[:, : len(names)], axis=0), kind="stable")
        shown = moving[:3].tolist() if focus is None else [focus]
        labels = [names[k] for k in shown]
    title = column_names(model)[j] + (f", by {effect.part}" if effect.part else "")
    caption = f"Probability of “{labels[0]}”" if classes else f"Mean {labels[0]}"
    text = share_text if classes else lambda value: figure_text(value, 3)
    if j in model._coder._named or j in model._coder.categories or len(effect.values) <= 2:
        cells = [cell_text(model, j, value) for value in effect.values]
        means = effect.means[:, shown[0]]
        if effect.if_missing is not None:
            cells, means = [*cells, "(missing)"], np.r_[means, effect.if_missing[shown[0]]]
        low, high = min(0, means.min()), max(0, means.max())
        ends, zero = (means - low) / (high - low or 1), -low / (high - low or 1)
        order = np.argsort(-means) if j in model._coder.categories else range(len(means))
        rows: list[list[str | Bar]] = [
            [cells[i], Bar(text(means[i]), max(ends[i], zero), min(ends[i], zero), means[i] < 0)]
            for i in order
        ]
        return Card(title, Table([], rows), caption + ".")
    if len(shown) > 1:
        caption = "Probabilities of the classes that move most"
    elif effect.if_missing is not None:
        caption += f"; {text(effect.if_missing[shown[0]])} if it is missing"

    def draw(ax: Axes) -> None:
        lines = []
        for k, colour in zip(shown, (BLUE, ORANGE, GREEN), strict=False):
            lines += ax.plot(effect.values, effect.means[:, k], ".-", color=colour, linewidth=1.6)
        if len(lines) > 1:
            legend(ax, lines, [textwrap.shorten(name, 30) or name for name in labels])
        if classes:
            ax.yaxis.set_major_formatter(PercentFormatter(1))
        if effect.part == "weekday":
            ax.set_xticks(range(7), _WEEKDAYS)
        elif effect.part or j not in model._coder.times:
            is_whole = bool((effect.values % 1 == 0).all())
            ax.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10], integer=is_whole))
        else:
            mark(ax.xaxis, model._coder, j)

    is_time = j in model._coder.times and not effect.part
    return Card(title, picture(draw, (3.4, 2.1), 0.62, 0.62 if is_time else 0.28), caption + ".")


def rows_section(model: Any, given: Given, sample: Rows, n_rows: int) -> Section | None:
    if not n_rows:
        return None
    candidates = sample.sample(200)
    predicted = by_output(model, model._model.predict(candidates.x, model._threads()))[0]
    focus, classes = _focus(model, sample), classes_of(model)
    key = predicted if not classes else predicted.max(1) if focus is None else predicted[:, focus]
    # Not the very extremes, which are the rows that are the easiest to recognise.
    levels = np.linspace(0.97, 0.03, n_rows) if n_rows > 1 else np.array([0.5])
    ranks = dict.fromkeys((levels * (len(key) - 1)).round().astype(int).tolist())
    chosen = np.argsort(key, kind="stable")[list(ranks)]
    rows = candidates[chosen]
    found = model._model.explain(dense(rows.x), 32, 0, model._threads(), None)
    cards = []
    for i, own in enumerate(predicted[chosen]):
        k = 0 if not classes else int(own.argmax()) if focus is None else focus
        one = _explanation(model, given, sample, rows[[i]], found, i, k)
        if classes:
            title = f"{share_text(own[k])} “{class_names(classes[0])[k]}”"
        else:
            title = f"A {_PREDICTIONS.get(model._learner, 'prediction')} of {figure_text(own)}"
        start, end = (figure_text(value[0], 3) for value in (one.base_values, one.output))
        caption = f"Row {rows.positions[i]:,}, counted from 0. From {start} to {end}."
        drawn = picture(lambda ax, one=one: _waterfall(ax, one), (3.6, 3.1), 1.55)  # type: ignore[misc]
        cards.append(Card(title, drawn, caption))
    spread = "a sure prediction to an unsure one" if classes and focus is None else "high to low"
    lead = (
        f"Some rows, from {spread}. Each starts at the dotted line, which is the model's answer "
        "when it knows nothing. From the bottom up, each bar adds a column's SHAP value."
    )
    lead += " They are for the first output." if model.n_outputs_ > 1 else ""
    lead += " Offsets are left out." if sample.offsets is not None else ""
    return Section("Explained rows", [lead, Cards(cards, True)])


def _explanation(
    model: Any, given: Given, sample: Rows, row: Rows, found: dict[str, Any], i: int, k: int
) -> Explanation:
    """Of the ``i``th row of what the core found, for class ``k``."""
    width, n_columns, classes = len(found["base_values"]), model.n_features_in_, classes_of(model)
    # Two classes may have one score, which is that of the second.
    place, sign = (0, 2 * k - 1) if classes and found["scale"] == "log_odds" else (k, 1)

    def own(values: Floats) -> Floats:
        return values.reshape(-1, n_columns, width)[[i], :, place]

    values, cells = sign * own(found["values"]), np.full((1, n_columns), "", object)
    for j in np.argsort(-np.abs(values[0]), kind="stable")[:6].tolist():
        cells[0, j] = _discreet_text(model, given, sample, row, j)
    errors = found["standard_errors"]
    return Explanation(
        values=values,
        base_values=sign * np.asarray(found["base_values"])[[place]],
        output=sign * found["output"].reshape(-1, width)[[i], place],
        scale=found["scale"],
        exact=errors is None,
        standard_errors=np.zeros(values.shape) if errors is None else own(errors),
        feature_names=column_names(model),
        output_names=[],
        data=None,
        coded_data=np.asarray(dense(row.x), np.float64)[:, :n_columns],
        display_data=cells,
    )


def _discreet_text(model: Any, given: Given, sample: Rows, row: Rows, j: int) -> str:
    """Free text and rare categories may say who a row is about, and are not shown."""
    if j in given.unnamed:
        return "missing" if np.isnan(given.unnamed[j][row.positions[0]]) else "(not shown)"
    if j in given.unknown and given.unknown[j][row.positions[0]]:
        return "(a new value)"
    [value] = row.column(j)
    is_rare = 0 < np.count_nonzero(sample.column(j) == value) < LEAST_NAMED
    return (
        "(a rare value)" if j in model._coder.categories and is_rare else cell_text(model, j, value)
    )


def _waterfall(ax: Axes, one: Explanation) -> None:
    explanation(one, max_features=6, ax=ax)
    order = np.argsort(-np.abs(one.values[0]), kind="stable")[:6]
    labels = [f"{_cut(one.feature_names[j])}\n{_cut('= ' + one.display_data[0, j])}" for j in order]
    rest = [label.get_text() for label in ax.get_yticklabels()[len(labels) :]]
    ax.set_yticklabels(labels + rest, fontsize=8.5, color="#333b45", linespacing=1.05)
    ax.tick_params("y", length=0)
    ax.margins(x=0.08)
    low, high = ax.get_xlim()
    ax.set_xlim(low, high + 0.3 * (high - low))
    ax.spines["left"].set(color=GREY, visible=False)


def _cut(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= 24 else f"{text[:13]}…{text[-10:]}"
