"""A study's table, for a terminal, a notebook or pandas."""

import html
import math
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any


def decimals_for(values: Iterable[float]) -> str:
    """A format that shows the largest of some figures to about four digits."""
    largest = max((abs(value) for value in values if math.isfinite(value)), default=0)
    if largest and not 1e-4 <= largest < 1e9:
        return ".3e"
    return f".{max(0, 3 - math.floor(math.log10(largest or 1)))}f"


def number(value: float | None, spec: str) -> str:
    return "" if value is None or math.isnan(value) else format(value, spec)


def with_error(value: float, standard_error: float, spec: str) -> str:
    margin = number(standard_error, spec.lstrip("+"))
    return number(value, spec) + (f" ± {margin}" if margin else "")


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1e3:.1f} ms"


@dataclass(frozen=True)
class Sheet:
    """Cells of text. The first column names the rows."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()

    def text(self) -> str:
        table = [self.header, *self.rows]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = [
            "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip()
            for row in table
        ]
        notes = [textwrap.fill(note, 100) for note in self.notes]
        return "\n".join([self.title, "", *lines, *([""] if notes else []), *notes])

    def html(self) -> str:
        def line(cells: Sequence[str], tag: str) -> str:
            first, *rest = map(html.escape, cells)
            others = "".join(f"<{tag}>{cell}</{tag}>" for cell in rest)
            return f'<tr><th style="text-align: left">{first}</th>{others}</tr>'

        body = "".join(line(row, "td") for row in self.rows)
        return (
            f"<p><b>{html.escape(self.title)}</b></p>"
            f"<table><thead>{line(self.header, 'th')}</thead><tbody>{body}</tbody></table>"
            + "".join(f"<p>{html.escape(note)}</p>" for note in self.notes)
        )


class Report(ABC):
    """A result that prints as tables."""

    @abstractmethod
    def _sheets(self) -> list[Sheet]: ...

    def __repr__(self) -> str:
        return "\n\n".join(sheet.text() for sheet in self._sheets())

    def _repr_html_(self) -> str:
        return "".join(sheet.html() for sheet in self._sheets())


def data_frame(columns: Any, index: Sequence[Any], index_name: str) -> Any:
    try:
        import pandas as pd
    except ImportError:
        raise ImportError("to_frame needs pandas: pip install pandas") from None
    labels = pd.Index(list(index), name=index_name, tupleize_cols=False)
    return pd.DataFrame(columns, index=labels)
