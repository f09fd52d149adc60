"""The sections on how the model read its columns, and on how it was fitted."""

import inspect
from typing import Any

import numpy as np

from stillwood._report.blocks import Bar, Card, Cards, Section, Table
from stillwood._report.columns import describe
from stillwood._report.rows import Given, Rows, plan_of
from stillwood._report.scores import LOSS_NAMES, loss_of, loss_score
from stillwood._report.svg import picture
from stillwood._report.wording import counted, figure_text, share_text
from stillwood.plot._training import training_curve

MOST_COLUMNS = 200
_PLANS = {
    "shuffled": "Rows were held out one by one, in shuffled folds.",
    "time": "The table has a clock. Where rows come in its order, whole periods are held out.",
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
        rows.append([one.name, kind, one.holds, one.missing])
    lead = f"The model reads {counted(model.n_features_in_, 'column')}."
    if len(columns) < model.n_features_in_:
        lead += f" These are the {len(columns)} that matter most."
    if given and sample:
        lead += " A range leaves out the lowest and the highest 1% of the values."
        if len(sample) < len(given.rows):
            lead += f" The figures are from a sample of {len(sample):,} rows."
    width = 4 if any(row[3] for row in rows) else 3 if given else 2
    headings, rows = ["Column", "Read as", "Holds", ">Missing"][:width], [r[:width] for r in rows]
    return Section("How the columns were read", [lead, Table(headings, rows, 15)])


def fit_section(model: Any) -> Section:
    plan = plan_of(model)
    lead = f"{_PLANS[plan['cv']]} {plan['reason']}" if plan["cv"] else "The fit held no row out."
    cards = []
    if not np.isnan(getattr(model, "validation_score_", [])).all():
        caption = "How the held-out rows fared after each round of boosting."
        cards.append(
            Card("Training curve", picture(lambda ax: training_curve(model, ax=ax)), caption)
        )
    if hasattr(model, "members_") and model.n_outputs_ == 1:
        cards.append(_blend(model))
    cards.append(Card("The model", Table([], _facts(model))))
    return Section("How it was fitted and validated", [lead, Cards(cards)])


def _blend(model: Any) -> Card:
    loss, rows = loss_of(model), []
    for one in sorted(model.members_, key=lambda one: -one["weight"]):
        own = one["held_out_loss"]
        text = "" if own is None else figure_text(loss_score(loss, own).value)
        rows.append([one["recipe"], text, Bar(share_text(one["weight"]), one["weight"])])
    return Card(
        "The blend",
        Table(["Recipe", ">Held-out loss", "Weight"], rows, 6),
        f"Each recipe was weighed by its held-out predictions. The loss is the {LOSS_NAMES[loss]}.",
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
