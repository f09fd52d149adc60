"""The sections on how the model read its columns, and on how it was fitted."""

import inspect
from typing import Any

import numpy as np

from stillwood._report.blocks import Bar, Card, Cards, Section, Table, counted
from stillwood._report.columns import describe, share_text
from stillwood._report.rows import Given, Rows
from stillwood._report.scores import figure_text
from stillwood._report.svg import picture
from stillwood.plot._training import training_curve

MOST_COLUMNS = 200
_PLANS = {
    "shuffled": "Rows were held out one by one, in shuffled folds.",
    "time": "The table has a clock, which the folds and the intervals allow for.",
    "runs": "Rows were held out in runs of neighbours.",
    "groups": "Rows were held out a whole group at a time.",
    "splitter": "Rows were held out in the splits that the fit was given.",
    "validation set": "The model was judged on rows that were set apart.",
}


def listed_columns(model: Any, importances: dict[int, float]) -> list[int]:
    """In the table's order. Of a very wide table, those that matter most."""
    if model.n_features_in_ <= MOST_COLUMNS:
        return list(range(model.n_features_in_))
    by_gain = np.argsort(-model.feature_importances_, kind="stable")[:MOST_COLUMNS].tolist()
    return sorted(list(dict.fromkeys([*importances, *by_gain]))[:MOST_COLUMNS])


def columns_section(
    model: Any, given: Given | None, sample: Rows | None, columns: list[int]
) -> Section:
    rows = []
    for j in columns:
        one = describe(model, given, sample, j)
        kind = f"{one.kind}, {one.remark}" if one.remark else one.kind
        rows.append([one.name, kind, one.holds, one.missing] if given else [one.name, kind])
    lead = f"The model reads {counted(model.n_features_in_, 'column')}."
    if len(columns) < model.n_features_in_:
        lead += f" These are the {len(columns)} that matter most."
    if given and sample:
        lead += " A range leaves out the lowest and the highest 1% of the values."
        if len(sample) < len(given.rows):
            lead += f" The figures are from a sample of {len(sample):,} rows."
    headings = ["Column", "Read as", "Holds", ">Missing"][: 4 if given else 2]
    return Section("How the columns were read", [lead, Table(headings, rows, 15)])


def fit_section(model: Any) -> Section:
    plan = model.validation_
    lead = f"{_PLANS[plan['cv']]} {plan['reason']}" if plan["cv"] else "The fit held no row out."
    cards = []
    if not np.isnan(getattr(model, "validation_score_", [])).all():
        caption = "How the held-out rows fared after each round of boosting."
        cards.append(
            Card("Training curve", picture(lambda ax: training_curve(model, ax=ax)), caption)
        )
    if members := getattr(model, "members_", None):
        cards.append(_blend(members if model.n_outputs_ == 1 else members[0], model.n_outputs_))
    cards.append(Card("The model", Table([], _facts(model))))
    return Section("How it was fitted and validated", [lead, Cards(cards)])


def _blend(members: list[dict[str, Any]], n_outputs: int) -> Card:
    rows: list[list[str | Bar]] = [
        [
            one["recipe"],
            f"{one['size']:,}",
            "" if one["held_out_loss"] is None else figure_text(one["held_out_loss"]),
            Bar(share_text(one["weight"]), one["weight"]),
        ]
        for one in members
    ]
    return Card(
        "The blend" if n_outputs == 1 else "The blend of the first output",
        Table(["Recipe", ">Trees", ">Held-out loss", "Weight"], rows),
        "The recipes grew on the same folds, and were weighed by their held-out predictions.",
    )


def _facts(model: Any) -> list[list[str]]:
    """Its class and size, and the parameters that are not at their defaults."""
    facts = [
        ["Class", type(model).__name__],
        ["Size", f"{counted(model._model.n_trees, 'tree')}, {counted(model.n_nodes_, 'node')}"],
    ]
    defaults = inspect.signature(type(model)).parameters
    for name, value in model.get_params(deep=False).items():
        is_plain = isinstance(value, str | int | float | np.number | None)
        if name in ("verbose", "n_jobs") or name not in defaults:
            continue
        if not is_plain or value != defaults[name].default:
            facts.append([name, str(value) if is_plain else f"a {type(value).__name__}"])
    return facts
