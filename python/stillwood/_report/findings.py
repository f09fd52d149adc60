"""What a reader should know first, and the section on what has changed since training."""

from typing import Any

from stillwood._report.blocks import Bar, Finding, Section, Table
from stillwood._report.drift import LEAST_SHIFT, Shift
from stillwood._report.leaks import Leak
from stillwood._report.quality import Assessment, Origin
from stillwood._report.rows import Given, classes_of, column_names
from stillwood._report.scores import Score
from stillwood._report.wording import counted, share_text

#: A smaller rise in the error is worth no warning.
_LEAST_RISE = 0.1
_LEAST_GAIN = 0.002
_ORIGINS = {
    Origin.OVERLAP: Finding(
        "The model has probably seen some of these rows.",
        "They are not the training table as it was, but they fit the model more closely than new "
        "rows would. The quality on them is not held out. Pass only new rows, or the training "
        "table in its own order, with the weights that it had.",
    ),
    Origin.TOO_GOOD: Finding(
        "These rows are predicted better than held-out ones were.",
        "The final model may just be better than those of its folds. But it would look the same if "
        "some of these rows were training rows, so the quality on them is not called held out.",
        False,
    ),
    Origin.UNKNOWN: Finding(
        "The model may have seen these rows.",
        "It has no record of its training data, as is so for a converted model. The quality on "
        "these rows is fair only if none of them was among those, and nothing can be said of how "
        "the columns have moved.",
        False,
    ),
}


def findings(
    model: Any, given: Given | None, assessment: Assessment, leaks: list[Leak], moved: list[Shift]
) -> list[Finding]:
    names = column_names(model)
    found = [
        Finding(
            f"“{names[leak.column]}” may be a leak.",
            f"Alone it explains {share_text(leak.alone)} of the variation in the target, and the "
            f"other columns together {share_text(leak.others)}. If it is not known at the time of "
            "a prediction, drop it and fit again.",
        )
        for leak in leaks
    ]
    if assessment.origin in _ORIGINS and given and given.rows.y is not None:
        found.append(_ORIGINS[assessment.origin])
    if (quality := assessment.held_out) and model.n_outputs_ == 1:
        found += _weakness(quality.scores)
    if assessment.change > _LEAST_RISE:
        found.append(Finding("The quality has fallen.", _comparison(assessment)))
    if unexpected := [f"“{names[one.column]}”" for one in moved if not one.is_expected]:
        more = f", and {len(unexpected) - 5} more" if len(unexpected) > 5 else ""
        verb, which = ("has", "It is") if len(unexpected) == 1 else ("have", "They are")
        title = f"{counted(len(unexpected), 'column')} {verb} moved since training."
        found.append(Finding(title, f"{which} {', '.join(unexpected[:5])}{more}."))
    if given and given.rows.y is not None and classes_of(model):
        n_unknown = int((given.rows.y < 0).any(axis=1).sum())
        if n_unknown:
            text = f"The scores leave out {counted(n_unknown, 'row')}, which it cannot get right."
            found.append(Finding("Some rows have a class that the model does not know.", text))
    return found


def _weakness(scores: list[Score]) -> list[Finding]:
    chief, gains = scores[0], [score.gain for score in scores if score.gain is not None]
    if chief.gain is None or chief.gain >= _LEAST_GAIN:
        return []
    if chief.name == "log loss" and chief.gain < 0 and max(gains) > 0.1:
        text = f"It is too sure of itself: {chief}. Its classes may still be of use."
        return [Finding("The model's probabilities are worse than a constant's.", text)]
    return [Finding("The model does no better than a constant.", f"Its score is {chief}.")]


def _comparison(assessment: Assessment) -> str:
    now = assessment.counterpart
    if now is None or assessment.recorded is None:
        return "The model has no held-out figure that the quality here can be set beside."
    then, change = assessment.recorded.scores[0], assessment.change
    verdict = "That may be chance."
    if change:
        verdict = f"The error is {abs(change):.0%} {'higher' if change > 0 else 'lower'}."
    return (
        f"The {now.name} was {then.text(then.value)} on the rows that the fit held out, and is "
        f"{now.text(now.value)} on these. {verdict}"
    )


def change_section(model: Any, assessment: Assessment, moved: list[Shift]) -> Section | None:
    if assessment.routes is None:
        return None
    section = Section("Change since training")
    if assessment.measured:
        section.blocks.append(_comparison(assessment))
    if not moved:
        section.blocks.append(
            "No column was found to have moved by more than chance would have it."
        )
        return section
    names = column_names(model)
    rows: list[list[str | Bar]] = [
        [names[one.column], one.remark, Bar(f"{one.amount:.0%}", one.amount)] for one in moved
    ]
    section.blocks.append(
        "A column's shift is about the share of the rows that would have to change for it to look "
        f"as it did in training. These columns have a shift of {LEAST_SHIFT:.0%} or more."
    )
    section.blocks.append(Table(["Column", "How", "Shift"], rows))
    return section
