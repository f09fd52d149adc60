"""The values that the thesis prints, read from the two files beside this one."""

import csv
from functools import cache
from pathlib import Path
from typing import Any


@cache
def _rows(name: str) -> list[dict[str, Any]]:
    lines = (Path(__file__).parent / name).read_text(encoding="utf-8").splitlines()
    return [
        {
            column: cell
            if column in ("table", "problem", "method")
            else float(cell)
            if cell
            else None
            for column, cell in row.items()
        }
        for row in csv.DictReader(line for line in lines if not line.startswith("#"))
    ]


def errors(table: str, problem: str) -> dict[str, dict[str, Any]]:
    """A problem's rows in a table of errors, by method."""
    rows = _rows("published_errors.csv")
    return {
        row["method"]: row for row in rows if (row["table"], row["problem"]) == (table, problem)
    }


def thresholds(table: str, problem: str) -> dict[str, list[dict[str, Any]]]:
    """A problem's rows in a table of thresholds, by method: one for each sample size."""
    by_method: dict[str, list[dict[str, Any]]] = {}
    for row in _rows("published_thresholds.csv"):
        if (row["table"], row["problem"]) == (table, problem):
            by_method.setdefault(row["method"], []).append(row)
    return by_method
