"""The page, put together from its sections."""

from functools import cache
from typing import Any

import jinja2

from stillwood import _core
from stillwood._report import blocks
from stillwood._report.coverage_section import coverage_section
from stillwood._report.drift import shifts
from stillwood._report.effects import gains, importances
from stillwood._report.feature_section import features_section
from stillwood._report.findings import change_section, findings
from stillwood._report.leaks import likely_leaks
from stillwood._report.model_section import columns_section, fit_section, listed_columns
from stillwood._report.quality import MOST_PREDICTED, Assessment, Origin
from stillwood._report.quality_section import quality_section
from stillwood._report.rows import Given, classes_of
from stillwood._report.rows_section import rows_section
from stillwood._report.svg import own_style
from stillwood._report.wording import counted

_LEARNERS = {
    "adaboost_m1": "AdaBoost",
    "boosted_survival": "Boosted survival model",
    "extra_trees": "Extra-trees",
}
_TASKS = {"boosted_ranker": "Ranks the rows of each query", "boosted_survival": "Predicts a risk"}


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("stillwood._report", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.tests["a"] = lambda value, kind: isinstance(value, getattr(blocks, kind))
    return environment.get_template("page.html")


def render(
    model: Any, given: Given | None, assessment: Assessment, n_explained: int
) -> tuple[str, list[str]]:
    """The page, and its findings as text."""
    sample, leaks, moved = given.rows.sample(MOST_PREDICTED) if given else None, [], []
    ranked = importances(model, sample) if sample else gains(model)
    columns = listed_columns(model, ranked)
    if given and given.rows.y is not None:
        leaks = likely_leaks(model, given.rows, list(ranked))
    if given and sample and assessment.routes:
        moved = shifts(model, given, sample, assessment.routes, columns)
    found = findings(model, given, assessment, leaks, moved)
    with own_style():
        sections = [
            quality_section(model, assessment),
            coverage_section(model, assessment),
            change_section(model, assessment, moved),
            features_section(model, sample, ranked),
            rows_section(model, given, sample, n_explained) if given and sample else None,
            columns_section(model, given, sample, columns),
            fit_section(model),
        ]
    quality = assessment.held_out
    page = _template().render(
        title=_title(model, given),
        summary=_summary(model, given, assessment.origin),
        tiles=quality.scores if quality and model.n_outputs_ == 1 else [],
        basis=quality.basis if quality else "",
        findings=found,
        sections=[section for section in sections if section],
        version=_core.version,
    )
    return page, [f"{one.title} {one.text}" for one in found]


def _title(model: Any, given: Given | None) -> str:
    learner = _LEARNERS.get(model._learner, model._learner.replace("_", " ").capitalize())
    target = getattr(given.y, "name", None) if given else None
    return f"{learner} for “{target}”" if isinstance(target, str) and target else str(learner)


def _summary(model: Any, given: Given | None, origin: Origin | None) -> str:
    classes, n_outputs = classes_of(model), model.n_outputs_
    if n_outputs > 1:
        task = f"Predicts {n_outputs:,} {'labels' if classes else 'numbers'}"
    elif classes:
        task = f"Predicts one of {counted(len(classes[0]), 'class')}"
    else:
        task = _TASKS.get(model._learner, "Predicts a number")
    summary = f"{task} from {counted(model.n_features_in_, 'column')}."
    if given is None:
        return f"{summary} This report is from the model alone."
    rows = counted(len(given.rows), "row")
    if origin is Origin.TRAINING:
        return f"{summary} This report is on its training table, of {rows}."
    if origin is Origin.NEW and given.rows.y is not None:
        return f"{summary} This report is on {rows} that seem to be new to it."
    return f"{summary} This report is on {rows}."
