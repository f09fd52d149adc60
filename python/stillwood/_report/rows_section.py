"""The section that explains the predictions of a few rows."""

from typing import Any

import numpy as np

from stillwood._report.blocks import Bar, Card, Cards, Section, Table
from stillwood._report.columns import LEAST_NAMED, cell_text
from stillwood._report.effects import class_in_focus, prediction_name
from stillwood._report.rows import Given, Rows, by_output, classes_of, column_names
from stillwood._report.wording import counted, figure_text, share_text
from stillwood._sparse import dense
from stillwood._targets import class_names
from stillwood._typing import Floats
from stillwood.plot._explanations import SCALES, amount_format, largest_steps

#: The columns of a row that are shown.
_N_SHOWN = 6


def rows_section(model: Any, given: Given, sample: Rows, n_rows: int) -> Section | None:
    if not n_rows:
        return None
    core, candidates = model._model, sample.sample(200)
    predicted = by_output(model, core.predict(candidates.x, model._threads()))[0]
    focus, classes = class_in_focus(model, sample), classes_of(model)
    key = predicted if not classes else predicted.max(1) if focus is None else predicted[:, focus]
    # Not the very extremes, which are the rows that are the easiest to recognise.
    levels = np.linspace(0.97, 0.03, n_rows) if n_rows > 1 else np.array([0.5])
    ranks = dict.fromkeys((levels * (len(key) - 1)).round().astype(int).tolist())
    chosen = np.argsort(key, kind="stable")[list(ranks)]
    found = core.explain(dense(candidates[chosen].x), 32, 0, model._threads(), None)
    values = found["values"].reshape(len(chosen), core.n_columns, -1)

    cards = []
    for i, own in enumerate(predicted[chosen]):
        row, k = candidates[chosen[[i]]], 0
        if classes:
            k = int(own.argmax()) if focus is None else focus
            title = f"{share_text(own[k])} “{class_names(classes[0])[k]}”"
        else:
            title = f"A {prediction_name(model)} of {figure_text(own)}"
        # Two classes may have one score, which is that of the second.
        k, sign = (0, 2 * k - 1) if found["scale"] == "log_odds" else (k, 1)
        shown, steps = largest_steps(sign * values[i, :, k], _N_SHOWN)
        labels = [_label(model, given, sample, row, j) for j in shown.tolist()]
        if len(steps) > len(shown):
            labels.append(counted(core.n_columns - len(shown), "other column"))
        scale = prediction_name(model) if found["scale"] == "value" else SCALES[found["scale"]]
        table = _waterfall(sign * found["base_values"][k], steps, labels, scale)
        cards.append(Card(title, table, f"Row {row.positions[0]:,}, counting from 0."))

    spread = "a sure prediction to an unsure one" if classes and focus is None else "high to low"
    lead = (
        f"Some rows, from {spread}. The base value is the model's answer when it knows no column. "
        "Each bar moves it by a column's SHAP value"
    )
    lead += "." if found["standard_errors"] is None else ", which is an estimate."
    lead += " They are for the first output." if model.n_outputs_ > 1 else ""
    lead += " Offsets are left out." if sample.offsets is not None else ""
    return Section("Explained rows", [lead, Cards(cards, True)])


def _waterfall(base: float, steps: Floats, labels: list[str], scale: str) -> Table:
    """The picture of `stillwood.plot.explanation`, as a table in which long names can wrap."""
    ends, spec = base + np.r_[0, np.cumsum(steps)], amount_format(np.abs(steps).max())
    places = (ends - ends.min()) / (np.ptp(ends) or 1)
    rows: list[list[str | Bar]] = [["base value", Bar(f"{base:{spec}}", places[0], places[0])]]
    for i, (label, step) in enumerate(zip(labels, steps, strict=True)):
        low, high = sorted(places[i : i + 2])
        rows.append([label, Bar(f"{step:+{spec}}", high, low, step < 0)])
    rows.append([scale, Bar(f"{ends[-1]:{spec}}", places[-1], places[-1])])
    return Table([], rows, is_sum=True)


def _label(model: Any, given: Given, sample: Rows, row: Rows, j: int) -> str:
    """Free text and rare categories may say who a row is about, and are not shown."""
    [value], [position], name = row.column(j), row.positions, column_names(model)[j]
    if j in given.unnamed:
        return (
            f"{name} = missing" if np.isnan(given.unnamed[j][position]) else f"{name} (not shown)"
        )
    if j in given.unknown and given.unknown[j][position]:
        return f"{name} (a new value)"
    if j in model._coder.categories and 0 < np.sum(sample.column(j) == value) < LEAST_NAMED:
        return f"{name} (a rare value)"
    return f"{name} = {cell_text(model, j, value)}"
