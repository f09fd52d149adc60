"""An open file of any format: its columns' names, and batches of rows that know their place."""

import difflib
import os
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc

from stillwood._command.messages import listed, quoted
from stillwood._typing import Integers

#: A batch has about so many cells, but enough rows to repay the calls for each column.
_BATCH_CELLS, _BATCH_ROWS = 200_000, range(512, 10_000)


@dataclass(frozen=True)
class Rows:
    """Some rows of a file, and where each starts in it, counted from 1 in lines or rows."""

    table: pa.Table
    starts: Integers
    unit: str

    def __len__(self) -> int:
        return len(self.starts)

    def place(self, row: int) -> str:
        return f"on {self.unit} {self.starts[row]}"

    def cell(self, name: str, row: int) -> str:
        """The start of a complaint."""
        value = quoted(str(self.table[name][row]))
        return f"column {quoted(name)} holds {value} {self.place(row)}"

    def where(self, kept: Any) -> "Rows":
        return Rows(self.table.filter(pa.array(kept)), self.starts[kept], self.unit)


def folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def batch_size(n_columns: int) -> int:
    return min(max(_BATCH_CELLS // max(n_columns, 1), _BATCH_ROWS.start), _BATCH_ROWS.stop)


def trimmed(cells: pa.Array) -> pa.Array:
    cells = pc.utf8_trim_whitespace(cells)
    return pc.if_else(pc.equal(cells, ""), None, cells)


class TableFile:
    """Its columns are known once it is open, and its rows can then be read once."""

    names: list[str]
    #: Only in CSV, whose cells alone are written as some locale has them.
    delimiter: str | None = None
    is_typed = False

    def __init__(self, name: str, file: IO[bytes]) -> None:
        self.name, self._file = name, file

    def batches(self) -> Iterator[Rows]:
        raise NotImplementedError

    def share_read(self) -> float:
        return self._file.tell() / max(os.fstat(self._file.fileno()).st_size, 1)

    def has(self, name: str) -> bool:
        return folded(name) in map(folded, self.names)

    def find(self, wanted: Sequence[str]) -> list[str]:
        """The file's names for some columns, which may differ in case and in spaces."""
        alike: dict[str, list[str]] = {}
        for name in self.names:
            alike.setdefault(folded(name), []).append(name)
        if lacking := [name for name in wanted if folded(name) not in alike]:
            near = difflib.get_close_matches(lacking[0], self.names, 1)
            hint = f"Did you mean {quoted(near[0])}?" if near else f"It has {listed(self.names)}."
            raise ValueError(f"{self.name} has no column {listed(lacking)}. {hint}")
        found = []
        for name in wanted:
            fitting = [name] if name in alike[folded(name)] else alike[folded(name)]
            if len(fitting) > 1:
                raise ValueError(f"in {self.name}, {quoted(name)} could be {listed(fitting)}")
            found += fitting
        if len(set(found)) < len(set(wanted)):
            shared = Counter(found).most_common(1)[0][0]
            raise ValueError(f"{self.name} has one column for several named like {quoted(shared)}")
        return found

    def _set_names(self, names: list[str]) -> None:
        if not names:
            raise ValueError(f"{self.name} is empty")
        name, count = Counter(names).most_common(1)[0]
        if count > 1:
            raise ValueError(f"{self.name} has {count} columns named {quoted(name)}; rename them")
        self.names = names
