"""CSV and TSV files. Python's reader splits them, as it is strict about quotes and counts lines.

A reader that guesses more also loses rows: it takes them for comments, for a title, or for the
inside of a quote. Here the header is the line that names the columns which the command needs.
"""

import csv
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import IO, Any

import numpy as np
import pyarrow as pa

from stillwood._command.messages import counted, note, quoted
from stillwood._command.table_file import Rows, TableFile, batch_size, folded, trimmed

_LINES_TO_HEADER = 100
_SNIFFED = 4096
_LONGEST_CELL = 2**24


def _unquoted(lines: list[str]) -> str:
    """The first row without its quoted cells, since the sniffer trusts what is next to a quote."""
    start = "".join(line[:_SNIFFED] for line in lines)
    return "".join(start.split('"')[::2]).replace("'", "").partition("\n")[0]


class DelimitedFile(TableFile):
    def __init__(
        self, name: str, file: IO[bytes], text: IO[str], options: Namespace, wanted: Sequence[str]
    ) -> None:
        super().__init__(name, file)
        csv.field_size_limit(_LONGEST_CELL)
        head = list(islice(text, _LINES_TO_HEADER))
        self._dialect = {"quoting": csv.QUOTE_NONE} if options.no_quotes else {}
        self._above, self.delimiter = self._find_header(head, options.delimiter, wanted)
        self._records = self._parse(chain(head[self._above :], text))
        self._header = next(self._records, (0, []))[1]
        self._named = {j: cell.strip() for j, cell in enumerate(self._header) if cell.strip()}
        self.names = list(self._named.values())
        if self.names and not any(map(self.has, wanted)):
            try:
                self.find(wanted)
            except ValueError as error:
                raise ValueError(
                    f"{error} A row must name the columns, and an unusual delimiter needs "
                    "--delimiter."
                ) from None
        self._set_names(self.names)
        above = [line for line in head[: self._above] if line.strip(f"{self.delimiter} \t\n")]
        if above:
            titles = counted(len(above), "line")
            note(f"left out {titles} above the header, on line {self._above + 1}")

    def _reader(self, lines: Iterable[str], delimiter: str | None, strict: bool) -> Any:
        settings: Any = self._dialect | {"delimiter": delimiter, "strict": strict}
        return csv.reader(lines, skipinitialspace=True, **settings)

    def _find_header(
        self, head: list[str], delimiter: str | None, wanted: Sequence[str]
    ) -> tuple[int, str]:
        """The first full line that names most of the wanted columns, and its delimiter."""
        sniffer, sought = csv.Sniffer(), set(map(folded, wanted))
        sniffer.preferred = ["\t", ";", ",", "|"]  # A name is likelier to hold a comma than a tab.
        lines = []
        for number in range(len(head)):
            own, onward = delimiter or ",", head[number:]
            with suppress(csv.Error):  # A line of one cell has no delimiter.
                own = delimiter or sniffer.sniff(_unquoted(onward), "\t;,|").delimiter
            cells = list(map(folded, next(self._reader(onward, own, strict=False), [])))
            lines.append((len(sought.intersection(cells)), sum(map(bool, cells)), number, own))
        most = max((n_wanted for n_wanted, *_ in lines), default=0)
        naming = [line[1:] for line in lines if line[0] == most]
        widest = max((width for width, *_ in naming), default=0)
        # A title may be the name of a column too, but it leaves most of its row empty.
        return next(
            ((number, own) for width, number, own in naming if 2 * width > widest), (0, ",")
        )

    def _parse(self, lines: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
        reader, start = self._reader(lines, self.delimiter, strict=True), self._above + 1
        try:
            for cells in reader:
                yield start, cells
                start = self._above + reader.line_num + 1
        except csv.Error as error:
            raise ValueError(
                f"a quote on line {start} of {self.name} does not enclose a whole cell ({error}). "
                "Correct it, or pass --no-quotes if quotes are part of the text."
            ) from None

    def _data(self) -> Iterator[tuple[int, list[str]]]:
        """Every row, as wide as the header. Empty rows and repeats of the header are no data."""
        header, width = self._header, len(self._header)
        pattern, n_cells = "the header", None
        for start, cells in self._records:
            if not any(map(str.strip, cells)) or cells == header:
                continue
            if n_cells is None:
                # Rows may end in more or fewer delimiters than the header, if all of them do.
                n_cells = width
                if width != len(cells) > max(self._named) and not "".join(cells[width:]).strip():
                    pattern, n_cells = f"line {start}", len(cells)
            if len(cells) != n_cells:
                raise ValueError(
                    f"line {start} of {self.name} has {counted(len(cells), 'cell')}, but {pattern} "
                    f"has {n_cells}: {quoted(str(self.delimiter).join(cells))}. Correct or delete "
                    f"it; a cell that holds {self.delimiter!r} needs quotes."
                )
            yield start, cells if n_cells == width else (cells + [""] * width)[:width]

    def batches(self) -> Iterator[Rows]:
        data, width = self._data(), len(self._header)
        unnamed = set(range(width)) - self._named.keys()
        while True:
            starts, flat = [], []  # Kept as rows, they would keep the garbage collector busy.
            for start, row in islice(data, batch_size(width)):
                starts.append(start)
                flat += row
            if not starts:
                return
            cells = trimmed(pa.array(flat, pa.large_string()))
            columns = [cells.take(np.arange(j, len(cells), width)) for j in range(width)]
            for j in sorted(j for j in unnamed if columns[j].null_count < len(starts)):
                note(f"left out column {j + 1}, which has no name in the header")
                unnamed.remove(j)
            table = pa.table({name: columns[j] for j, name in self._named.items()})
            yield Rows(table, np.array(starts), "line")
