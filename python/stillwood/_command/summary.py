"""What ``stillwood fit`` prints: how it read the table, and how good the model is."""

import shutil
import textwrap
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from stillwood._command.messages import counted, reworded
from stillwood._report.quality import held_out_quality

_MOST_NAMED = 12
_INDENT = 14


def _printable(name: Any) -> str:
    return str(name) if str(name).isprintable() else repr(name)


def _some(names: list[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")


def _kinds(model: Any) -> dict[str, list[str]]:
    coder = model._coder
    kinds: dict[str, Any] = {
        "Groups": coder.unused,
        "Free text": coder.text_columns,
        "Times": coder.times,
        "Categories": coder.categories | coder.ordered,
        "Numbers": range(coder.n_features),
    }
    names: dict[str, list[str]] = {kind: [] for kind in reversed(kinds)}
    for j, name in enumerate(coder.names):
        names[next(kind for kind in kinds if j in kinds[kind])].append(_printable(name))
    return {kind: own for kind, own in names.items() if own}


def _task(model: Any, y: NDArray[Any], is_told: bool) -> str:
    if not hasattr(model, "classes_"):
        return f"a number from {y.min():.6g} to {y.max():.6g} (regression)"
    labels, counts = np.unique(y, return_counts=True)
    shares = [
        f"{_printable(labels[k])} ({counts[k]:,})" for k in np.argsort(-counts, kind="stable")
    ]
    hint = len(labels) > 2 and y.dtype.kind in "iu" and not is_told
    return f"one of {len(labels):,} classes: {_some(shares)}" + (
        ". If it is a quantity, pass --task regression." if hint else ""
    )


def summary(model: Any, X: pa.Table, y: NDArray[Any], target: str, is_task_told: bool) -> str:
    facts = {
        "Table": f"{counted(len(X), 'row')}, {counted(X.num_columns, 'column')} to learn from",
        "Target": f"{_printable(target)}, {_task(model, y, is_task_told)}",
        **{kind: _some(names) for kind, names in _kinds(model).items()},
        "Validation": _printable(reworded(model.validation_["reason"])),
    }
    width = min(max(shutil.get_terminal_size().columns, 60), 100)
    lines = [
        textwrap.fill(
            fact,
            width,
            initial_indent=label.ljust(_INDENT),
            subsequent_indent=" " * _INDENT,
            break_on_hyphens=False,
        )
        for label, fact in facts.items()
    ]
    if (quality := held_out_quality(model, X, y)) is None:
        return "\n".join([*lines, "", "There are too few rows to measure the model's quality."])
    table = [("Held-out quality", "model", "constant")]
    table += [(s.name, s.text(s.value), s.text(s.constant)) for s in quality.scores]
    first, other = max(len(row[0]) for row in table), 2 + max(len(c) for r in table for c in r[1:])
    scores = [f"{name:<{first}}{own:>{other}}{plain:>{other}}" for name, own, plain in table]
    return "\n".join([*lines, "", *scores, textwrap.fill(quality.basis, width)])
