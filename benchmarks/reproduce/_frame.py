"""What the table modules share: their settings, their tables, and their places in the docs."""

import importlib
import pkgutil
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType

FULL_REPEATS = 50


@dataclass(frozen=True)
class Settings:
    data: Path
    n_repeats: int = FULL_REPEATS
    n_jobs: int = -1
    seed: int = 0
    #: The files that `find` was asked for in vain.
    missing: set[Path] = field(default_factory=set, compare=False)

    def find(self, name: str) -> Path | None:
        """A file of the data folder, such as "tabular/satellite.csv.gz"; None if it is absent."""
        path = self.data / name
        if path.exists():
            return path
        self.missing.add(path)
        return None


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    #: A sentence for each figure that is further from the thesis than it may be.
    misses: Sequence[str] = ()
    #: How many columns, from the left, hold names rather than figures.
    n_labels: int = 1

    def markdown(self) -> str:
        widths = [max(3, *map(len, column)) for column in zip(self.header, *self.rows, strict=True)]
        is_label = [column < self.n_labels for column in range(len(widths))]

        def line(cells: Sequence[str]) -> str:
            padded = (
                cell.ljust(width) if label else cell.rjust(width)
                for cell, width, label in zip(cells, widths, is_label, strict=True)
            )
            return f"| {' | '.join(padded)} |"

        rule = [
            "-" * (w - 1) + ("-" if label else ":")
            for w, label in zip(widths, is_label, strict=True)
        ]
        grid = "\n".join(map(line, [self.header, rule, *self.rows]))
        misses = "\n".join(f"- Missed: {miss}" for miss in self.misses)
        return "\n\n".join(filter(None, [f"### {self.title}", self.note, grid, misses]))


def beside(measured: float, published: float | None, spec: str = ".1f") -> str:
    """A measured figure, with the published one in brackets."""
    return f"{measured:{spec}}" + ("" if published is None else f" ({published:{spec}})")


def table_modules() -> dict[str, ModuleType]:
    names = sorted(found.name for found in pkgutil.iter_modules([str(Path(__file__).parent)]))
    modules = {n: importlib.import_module(f".{n}", __package__) for n in names if n[0] != "_"}
    return {name: module for name, module in modules.items() if hasattr(module, "tables")}


def write_block(page: Path, name: str, text: str) -> None:
    """Replace a module's block in a page. A page without the block gets it at its end."""
    opening, closing = f"<!-- reproduce: {name} -->", "<!-- end -->"
    block = f"{opening}\n\n{text}\n\n{closing}"
    old = page.read_text(encoding="utf-8") if page.exists() else ""
    pattern = f"{re.escape(opening)}.*?{closing}"
    new, found = re.subn(pattern, lambda _: block, old, flags=re.DOTALL)
    page.write_text(new if found else f"{old}\n{block}\n".lstrip(), encoding="utf-8")
