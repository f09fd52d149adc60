"""The section that explains the predictions of a few rows."""

from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from stillwood._explanation import Explanation
from stillwood._report.blocks import Card, Cards, Section
from stillwood._report.columns import LEAST_NAMED, cell_text
from stillwood._report.effects import class_in_focus, prediction_name
from stillwood._report.rows import Given, Rows, by_output, classes_of, column_names
from stillwood._report.svg import picture
from stillwood._report.wording import figure_text, share_text
from stillwood._sparse import dense
from stillwood._targets import class_names
from stillwood._typing import Floats
from stillwood.plot._explanations import explanation

#: The columns of a row that are shown.
_N_SHOWN = 6


def rows_section(model: Any, given: Given, sample: Rows, n_rows: int) -> Section | None:
    if not n_rows:
        return None
    candidates = sample.sample(200)
    predicted = by_output(model, model._model.predict(candidates.x, model._threads()))[0]
    focus, classes = class_in_focus(model, sample), classes_of(model)
    key = predicted if not classes else predicted.max(1) if focus is None else predicted[:, focus]
    # Not the very extremes, which are the rows that are the easiest to recognise.
    levels = np.linspace(0.97, 0.03, n_rows) if n_rows > 1 else np.array([0.5])
    ranks = dict.fromkeys((levels * (len(key) - 1)).round().astype(int).tolist())
    chosen = np.argsort(key, kind="stable")[list(ranks)]
    rows = candidates[chosen]
    found = model._model.explain(dense(rows.x), 16, 0, model._threads(), None)
    cards = []
    for i, own in enumerate(predicted[chosen]):
        k = 0 if not classes else int(own.argmax()) if focus is None else focus
        one = _explanation(model, given, sample, rows[[i]], found, i, k)
        if classes:
            title = f"{share_text(own[k])} “{class_names(classes[0])[k]}”"
        else:
            title = f"A {prediction_name(model)} of {figure_text(own)}"
        caption = f"Row {rows.positions[i]:,}, counting from 0."
        drawn = picture(partial(_waterfall, one), (3.3, 3.2), 1.4)
        cards.append(Card(title, drawn, caption))
    spread = "a sure prediction to an unsure one" if classes and focus is None else "high to low"
    lead = (
        f"Some rows, from {spread}. Each starts at the dotted line, which is the model's answer "
        "when it knows nothing. From the bottom up, each bar adds a column's SHAP value."
    )
    lead += "" if found["standard_errors"] is None else " Whiskers show how far off it may be."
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
    for j in np.argsort(-np.abs(values[0]), kind="stable")[:_N_SHOWN].tolist():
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


def _waterfall(one: Explanation, ax: Axes) -> None:
    explanation(one, max_features=_N_SHOWN, ax=ax)
    order = np.argsort(-np.abs(one.values[0]), kind="stable")[:_N_SHOWN]
    labels = [f"{_cut(one.feature_names[j])}\n{_cut('= ' + one.display_data[0, j])}" for j in order]
    rest = [label.get_text() for label in ax.get_yticklabels()[len(labels) :]]
    ax.set_yticklabels(labels + rest, fontsize=8.5, color="#333b45", linespacing=1.05)
    ax.tick_params("y", length=0)
    ax.margins(x=0.08)
    low, high = ax.get_xlim()
    ax.set_xlim(low, high + 0.38 * (high - low))
    ax.spines["left"].set_visible(False)


def _cut(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= 22 else f"{text[:12]}…{text[-9:]}"
