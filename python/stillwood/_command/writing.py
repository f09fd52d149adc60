"""Where the command may write, and its tables in each format."""

import csv
import gzip
import io
import json
import math
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from stillwood._command import cells as text
from stillwood._command.files import format_of
from stillwood._whole_file import whole_file

#: What a spreadsheet would run, though it is no number.
_FORMULA = r"^(\s*[-=+@＝＋－＠]|\t)"  # noqa: RUF001
_HARMLESS = r"^[-+]\p{Sc}?[\d.,' \x{a0}\x{202f}]*([eE][-+]?\d+)?[%\p{Sc}]?$"
_ROW_GROUP_BYTES = 2**24


def check_outputs(outputs: list[str | None], inputs: list[str | None]) -> None:
    """Refuse, before any work is done, what could not or must not be written."""
    taken = [Path(path) for path in inputs if path and path != "-"]
    for path in (Path(given) for given in outputs if given is not None):
        place = path.resolve()
        for other in taken:
            if place == other.resolve() or (
                path.exists() and other.exists() and path.samefile(other)
            ):
                raise ValueError(f"cannot write {path}: that would overwrite {other}")
        if "-" in inputs and path.is_file() and os.path.samestat(path.stat(), os.fstat(0)):
            raise ValueError(f"cannot write {path}: that would overwrite standard input")
        if path.is_dir():
            raise ValueError(f"cannot write {path}: it is a folder")
        if not path.exists() and not place.parent.is_dir():
            raise ValueError(f"cannot write {path}: there is no folder {place.parent}")
        if not os.access(path if path.exists() else place.parent, os.W_OK):
            raise ValueError(f"cannot write {path}: permission denied")
        taken.append(path)


def _as_text(cells: pa.Array) -> pa.Array:
    if pa.types.is_nested(cells.type) or any(k in str(cells.type) for k in ("binary", "duration")):
        return pa.array([None if v is None else str(v) for v in cells.to_pylist()], pa.string())
    return cells.cast(pa.large_string())


def _inert(cells: pa.Array) -> list[str | None]:
    """Text, with an apostrophe before what a spreadsheet would take for a formula."""
    if text.matching(cells, "\r").any():  # The writer may not quote it, and it would start a row.
        cells = pc.replace_substring_regex(cells, "\r\n?", "\n")
    risky = text.matching(cells, _FORMULA)
    texts: list[Any] = cells.to_pylist()
    if risky.any():
        for row in (risky & ~text.matching(cells, _HARMLESS)).nonzero()[0].tolist():
            texts[row] = "'" + texts[row]
    return texts


def _write_delimited(table: pa.Table, file: IO[bytes], delimiter: str, is_first: bool) -> None:
    lines = io.StringIO()
    writer = csv.writer(lines, delimiter=delimiter, lineterminator="\n")
    if is_first:
        writer.writerow(_inert(pa.array(table.column_names)))
    columns = [
        cells.cast(pa.string()).to_pylist()
        if pa.types.is_floating(cells.type) or pa.types.is_integer(cells.type)
        else _inert(_as_text(cells))
        for cells in (column.combine_chunks() for column in table.columns)
    ]
    writer.writerows(zip(*columns, strict=True))
    file.write(lines.getvalue().encode())


def _write_json_lines(table: pa.Table, file: IO[bytes]) -> None:
    encode = json.JSONEncoder(ensure_ascii=False, default=str).encode
    for record in table.to_pylist():
        finite = {  # JSON has no infinity, which an interval may end in.
            name: None if isinstance(value, float) and not math.isfinite(value) else value
            for name, value in record.items()
        }
        file.write(f"{encode(finite)}\n".encode())


@contextmanager
def _parquet_writer(file: IO[bytes]) -> Iterator[Callable[[pa.Table], None]]:
    """Batches are gathered, as the writer keeps a record of every row group until it closes."""
    waiting: list[pa.Table] = []
    writer = None

    def flush() -> None:
        if writer and waiting:
            writer.write_table(pa.concat_tables(waiting))
            waiting.clear()

    def write(table: pa.Table) -> None:
        nonlocal writer
        writer = writer or stack.enter_context(pq.ParquetWriter(file, table.schema))
        waiting.append(table)
        if sum(part.nbytes for part in waiting) > _ROW_GROUP_BYTES:
            flush()

    with ExitStack() as stack:
        yield write
        flush()


@contextmanager
def table_writer(path: str | None) -> Iterator[Callable[[pa.Table], None]]:
    """Yield ``write(table)``, for the batches of a whole file in the format of its extension."""
    form, is_first = format_of(path or ""), True
    if form in ("workbook", "archive"):
        raise ValueError(f"cannot write {path}: name a .csv, .tsv, .parquet or .jsonl file")

    def write(table: pa.Table) -> None:
        nonlocal is_first
        if form == "jsonl":
            _write_json_lines(table, file)
        else:
            _write_delimited(table, file, "\t" if form == "tsv" else ",", is_first)
        is_first = False

    with ExitStack() as stack:
        file: Any = stack.enter_context(whole_file(path))
        if form == "parquet":
            yield stack.enter_context(_parquet_writer(file))
            return
        if path and path.lower().endswith(".gz"):
            file = stack.enter_context(gzip.GzipFile("", "wb", 6, file, mtime=0))
        yield write
