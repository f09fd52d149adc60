"""The section on the model's quality."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from stillwood._report.blocks import Bar, Card, Cards, Section, Table
from stillwood._report.held_out import Predicted
from stillwood._report.quality import MOST_OUTPUTS, Assessment, Origin, Quality
from stillwood._report.rows import by_output, classes_of
from stillwood._report.scores import rarer_class, truth_of, weights_of
from stillwood._report.svg import picture
from stillwood._report.wording import share_text
from stillwood._targets import class_names
from stillwood.plot import _quality as plots

_MOST_DRAWN_OUTPUTS = 3
MOST_CLASSES = 100
_HEADINGS = {
    Origin.OVERLAP: "Quality on these rows, which is not held out",
    Origin.TOO_GOOD: "Quality on these rows, which may not be held out",
    Origin.UNKNOWN: "Quality on these rows, which may not be held out",
    Origin.NEW: "Quality on the new rows",
}


def _card(title: str, caption: str, draw: Callable[..., Any], *arrays: Any) -> Card:
    return Card(title, picture(lambda ax: draw(ax, *arrays)), caption)


def _gain_text(gain: float) -> str:
    return share_text(gain) if gain >= 0 else "worse"


def _scores_table(quality: Quality) -> Table:
    rows = []
    for score in quality.scores:
        gain = "" if score.gain is None else Bar(_gain_text(score.gain), max(0, score.gain))
        cells = [score.name, score.text(score.value), score.text(score.constant), gain]
        rows.append([score.output, *cells] if score.output else cells)
    headings = ["Measure", ">Model", ">Constant", "Share of the constant's error removed"]
    return Table(["Output", *headings] if quality.scores[0].output else headings, rows)


def _why_unmeasured(model: Any, assessment: Assessment) -> str:
    if assessment.origin is None:
        return "More can be measured if the report is given rows and their targets."
    if assessment.origin is not Origin.TRAINING:
        return "The rows came without their targets, so the quality on them cannot be measured."
    return (
        "These are the training rows, on which any model looks better than it is, and this model "
        "has no held-out predictions for them. A model loses those when it is saved or pickled. "
        "For more, make the report straight after the fit, or give it new rows."
    )


def quality_section(model: Any, assessment: Assessment) -> Section:
    predicted, quality = assessment.predicted, assessment.measured
    if predicted is None or quality is None:
        section = Section("Held-out quality", [_why_unmeasured(model, assessment)])
        if assessment.recorded:
            section.blocks[:0] = [assessment.recorded.basis, _scores_table(assessment.recorded)]
        return section
    lead = f"{quality.basis} The constant is the best prediction for them that reads no column."
    if model.n_outputs_ > MOST_OUTPUTS:
        lead += f" These are the first {MOST_OUTPUTS} of {model.n_outputs_:,} outputs."
    title = _HEADINGS.get(assessment.origin or Origin.TRAINING, "Held-out quality")
    section = Section(title, [lead, _scores_table(quality)])
    names = list(dict.fromkeys(score.output for score in quality.scores))
    for k, name in enumerate(names[:_MOST_DRAWN_OUTPUTS]):
        cards = _cards(model, predicted, k)
        section.blocks.append(
            Cards([Card(f"{c.title}, {name}", c.body, c.caption) if name else c for c in cards])
        )
    if len(classes_of(model)) == 1:
        section.blocks.append(_classes_table(model, predicted))
    return section


def _cards(model: Any, predicted: Predicted, output: int) -> list[Card]:
    rows, values = predicted.rows, by_output(model, predicted.values)[output]
    y, weights = truth_of(model, rows, output), weights_of(rows)
    if model._learner == "boosted_survival":
        caption = "What came of the rows in each third of the predicted risk."
        return [_card("Survival by risk", caption, plots.survival_by_risk, values, y, weights)]
    if model._learner == "boosted_ranker":
        caption = "A good order has its most relevant rows in the first places."
        return [
            _card("Relevance by place", caption, plots.relevance_by_rank, values, y, rows.groups)
        ]
    if not classes_of(model):
        arrays = values, y, weights
        on_line = "On the dashed line, the predictions are right on average."
        flat = "Where the mean leaves zero, the predictions are too low or too high."
        if getattr(model, "loss", None) == "quantile":
            on_line = f"{np.average(y <= values, weights=weights):.1%} are at most the prediction."
            flat = "A quantile is not meant to have errors with a mean of zero."
        return [
            _card("Outcomes by prediction", on_line, plots.outcomes_by_prediction, *arrays),
            _card("Residuals", flat, plots.residuals, *arrays),
        ]
    on_line = "On the dashed line, a probability means what it says. Bars span 95%."
    names = class_names(classes_of(model)[output])
    if len(names) != 2:
        arrays = values.max(axis=1), values.argmax(axis=1) == y, weights
        cards = [_card("Calibration of the predicted class", on_line, plots.calibration, *arrays)]
        return cards + _mistakes(names, y, values.argmax(axis=1), weights)
    k = rarer_class(y)
    arrays = values[:, k], y == k, weights
    cards = [_card(f"Calibration of “{names[k]}”", on_line, plots.calibration, *arrays)]
    if (y == k).any():
        caption = "A lower threshold finds more of the class, and flags more rows wrongly."
        cards.append(_card(f"Finding “{names[k]}”", caption, plots.precision_and_recall, *arrays))
    return cards


def _mistakes(names: list[str], y: Any, guessed: Any, weights: Any) -> list[Card]:
    wrong = y != guessed
    if not wrong.any():
        return []
    pairs, pair = np.unique(y[wrong] * len(names) + guessed[wrong], return_inverse=True)
    shares = np.bincount(pair, weights[wrong]) / weights[wrong].sum()
    rows: list[list[str | Bar]] = []
    for i in np.argsort(-shares, kind="stable")[:8]:
        own, other = divmod(pairs[i], len(names))
        rows.append(
            [names[own], names[other], Bar(share_text(shares[i]), shares[i] / shares.max())]
        )
    return [
        Card("The commonest mistakes", Table(["Class", "Taken for", "Share of mistakes"], rows))
    ]


def _classes_table(model: Any, predicted: Predicted) -> Table:
    names, y = class_names(model.classes_), predicted.rows.y[:, 0]
    guessed, weights = predicted.values.argmax(axis=1), weights_of(predicted.rows)
    total = partial(np.bincount, minlength=len(names))
    counts, right = total(y), total(y, weights * (y == guessed))

    def share(part: float, whole: float) -> str | Bar:
        return Bar(share_text(part / whole), part / whole) if whole else "n/a"

    actual, said = total(y, weights), total(guessed, weights)
    rows = [
        [names[k], f"{counts[k]:,}", share(right[k], actual[k]), share(right[k], said[k])]
        for k in np.argsort(-counts, kind="stable")[:MOST_CLASSES]
    ]
    return Table(["Class", ">Rows", "Recall: its rows found", "Precision: right if named"], rows, 8)
