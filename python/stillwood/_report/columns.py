"""How each column was read, and what it holds."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from stillwood import _core
from stillwood._report.rows import Given, Rows, column_names
from stillwood._report.wording import figure_text, share_text
from stillwood._times import span_text
from stillwood._typing import Floats

#: A category of fewer rows may be a person's name or number, and the page does not name it.
LEAST_NAMED = 5
_TIMES = {"instant": "date", "duration": "duration", "time_of_day": "time of day"}
#: By the kind of an extracted feature, as docs/file-format.md numbers them.
_PARTS = ["words", "length", "first number", "hour", "weekday", "day", "month", "day of the year"]


def common_categories(column: Floats) -> tuple[Floats, Any]:
    """The codes that may be named, commonest first, and their counts."""
    codes, counts = np.unique(column[column >= 0], return_counts=True)
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= LEAST_NAMED)]
    return codes[order], counts[order]


def cell_text(model: Any, j: int, value: float) -> str:
    """A coded value as people write it."""
    coder = model._coder
    if math.isnan(value):
        return "missing"
    if names := coder._named.get(j):
        return str(names[int(value)]) if 0 <= value < len(names) else "missing"
    if coder.times.get(j) is _core.TimeKind.duration:
        return span_text(value, ".3g")
    if j in coder.times:
        return _core.time_text(coder.times[j], value, 0)
    if value == round(value) and abs(value) < 1e15:
        return f"{value:,.0f}" if abs(value) >= 1e4 else f"{value + 0:.0f}"
    text = figure_text(value)
    return text.rstrip("0").rstrip(".") if "." in text and "e" not in text else text


@dataclass(frozen=True)
class Description:
    name: str
    kind: str
    #: What else the model makes of the column.
    remark: str
    holds: str
    missing: str


def describe(model: Any, given: Given | None, sample: Rows | None, j: int) -> Description:
    coder, names = model._coder, column_names(model)
    kind, remarks = "number", []
    if j in coder.unused:
        kind, remarks = "group", ["not a feature"]
    elif j in coder.text_columns:
        kind = "text"
    elif j in coder.times:
        kind = _TIMES[coder.times[j].name]
    elif j in coder.categories or j in coder.ordered:
        kind = "category" if j in coder.categories else "ordered category"
        remarks = [f"{len(coder._named[j]):,} known"] if j in coder._named else []
    parts = [
        _PARTS[part] if part < len(_PARTS) else f"time since {names[other]}"
        for _, part, column, other in model._model.extracted
        if column == j
    ]
    if parts:
        remarks.append(
            f"{'by' if kind == 'text' else 'with'} its {', '.join(dict.fromkeys(parts))}"
        )
    if given is None or sample is None:
        return Description(names[j], kind, "; ".join(remarks), "", "")

    column = given.unnamed[j][sample.positions] if j in given.unnamed else sample.column(j)
    gaps = np.isnan(column)
    missing = gaps & ~given.unknown[j][sample.positions] if j in given.unknown else gaps
    if gaps.all():
        holds = ""
    elif j in given.unnamed:
        holds = f"{len(np.unique(column[~gaps])):,} different values"
    elif j in coder._named or j in coder.categories or np.isin(column[~gaps], (0, 1)).all():
        codes, counts = common_categories(column)
        shown = zip(codes[:3], counts / len(column), strict=False)
        listed = [f"{cell_text(model, j, code)} ({share_text(share)})" for code, share in shown]
        holds = ", ".join(listed) or "only rare values"
    else:
        ends = np.quantile(column[~gaps], [0.01, 0.5, 0.99], method="nearest")
        low, middle, high = (cell_text(model, j, end) for end in ends)
        holds = low if low == high else f"{low} to {high}"
        holds += f", median {middle}" if low != high and j not in coder.times else ""
    share = share_text(missing.mean()) if missing.any() else ""
    return Description(names[j], kind, "; ".join(remarks), holds, share)
