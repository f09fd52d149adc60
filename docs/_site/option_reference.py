"""The options, from the core's descriptors and the descriptions in the Python package."""

import csv
from collections.abc import Iterable
from pathlib import Path

from markup import table

from stillwood._estimator import Estimator
from stillwood._parameter_docs import PARAMETERS

#: One line of list_options.cpp: an option of one learner, for one task.
Row = dict[str, str]


def _by(rows: Iterable[Row], *fields: str) -> list[list[Row]]:
    """The rows in groups that agree in some fields."""
    groups: dict[tuple[str, ...], list[Row]] = {}
    for row in rows:
        groups.setdefault(tuple(row[field] for field in fields), []).append(row)
    return list(groups.values())


def _learners(rows: list[Row], tasks: dict[str, set[str]]) -> str:
    """The learners of some rows. A task is named where the rows leave out a learner's other one."""
    if len(rows) == sum(map(len, tasks.values())):
        return "all"
    by_learner = _by(rows, "learner")
    names = ", ".join(f"`{some[0]['learner']}`" for some in by_learner)
    if all(len(some) == len(tasks[some[0]["learner"]]) for some in by_learner):
        return names
    return "; ".join(
        f"{some[0]['task']}: " + ", ".join(f"`{row['learner']}`" for row in some)
        for some in _by(rows, "task")
    )


def _option(rows: list[Row], tasks: dict[str, set[str]]) -> str:
    name = rows[0]["name"]
    text = f"\n### {name}\n\n{PARAMETERS[name][1]}\n"
    if condition := rows[0]["condition"]:
        text += f"\nIt applies only with {condition}.\n"
    variants = [
        (_learners(some, tasks), f"`{some[0]['default']}`", some[0]["accepted"])
        for some in _by(rows, "default", "accepted")
    ]
    return text + table(["Learners", "Default", "Accepted values"], variants)


def _learner(rows: list[Row]) -> tuple[str, str, str]:
    learner = rows[0]["learner"]
    kinds = [Estimator._by_kind.get((learner, some[0]["task"])) for some in _by(rows, "task")]
    classes = ", ".join(f"{{py:class}}`.{kind.__name__}`" for kind in kinds if kind)
    options = ", ".join(f"[{name}](#{name})" for name in sorted({row["name"] for row in rows}))
    return f"`{learner}`", classes, options


def generate(listing: Path) -> str:
    with listing.open(newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    by_learner = _by(rows, "learner")
    tasks = {some[0]["learner"]: {row["task"] for row in some} for some in by_learner}
    options = sorted(_by(rows, "name"), key=lambda some: some[0]["name"])
    return (
        "\n## Options\n"
        + "".join(_option(some, tasks) for some in options)
        + "\n## Learners\n"
        + table(["In C and C++", "In Python", "Options"], map(_learner, by_learner))
    )
