"""Opening a file of any format.

The cells of CSV and JSON Lines stay text, so that no reader guesses a type from the first rows or
turns 007 into 7.
"""

import codecs
import csv
import gzip
import io
import json
import shutil
import sys
import tempfile
import zlib
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from stillwood._command.delimited import DelimitedFile
from stillwood._command.messages import quoted
from stillwood._command.table_file import Rows, TableFile, batch_size, trimmed

_FORMATS = {
    **dict.fromkeys([".parquet", ".pq"], "parquet"),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "jsonl"),
    **dict.fromkeys([".tsv", ".tab"], "tsv"),
    **dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods", ".numbers"], "workbook"),
    **dict.fromkeys([".zip", ".7z", ".bz2", ".xz", ".zst", ".tar"], "archive"),
}
#: Keys that are really values, such as ids, would make a table of rows times rows.
_MOST_KEYS = 10_000


class _JsonLines(TableFile):
    def __init__(self, name: str, file: IO[bytes], text: IO[str]) -> None:
        super().__init__(name, file)
        self._text = text
        # A key may be missing from any number of the first records.
        keys: dict[str, Any] = {}
        for number, record in self._records():
            keys |= record
            if len(keys) > _MOST_KEYS:
                raise ValueError(
                    f"{name} has over {_MOST_KEYS:,} different keys by line {number}. Each key "
                    "must name a column."
                )
        self._set_names(list(keys))

    def _records(self) -> Iterator[tuple[int, dict[str, Any]]]:
        self._text.seek(0)
        for number, line in enumerate(self._text, 1):
            if line.isspace():
                continue
            try:
                record = json.loads(line)
                cause = None if isinstance(record, dict) else "another kind of value"
            except (ValueError, RecursionError) as error:
                cause = getattr(error, "msg", str(error))
            if cause:
                raise ValueError(
                    f"line {number} of {self.name} is not one JSON object ({cause}): "
                    f"{quoted(line.strip())}. JSON Lines has a whole object on each line."
                )
            yield number, record

    @staticmethod
    def _text_of(value: Any) -> str | None:
        if value is None or isinstance(value, str):
            return value
        return repr(value) if type(value) in (int, float) else json.dumps(value, ensure_ascii=False)

    def batches(self) -> Iterator[Rows]:
        records = self._records()
        while batch := list(islice(records, batch_size(len(self.names)))):
            columns = {
                name: [self._text_of(record.get(name)) for _, record in batch]
                for name in self.names
            }
            cells = {name: trimmed(pa.array(c, pa.large_string())) for name, c in columns.items()}
            yield Rows(pa.table(cells), np.array([number for number, _ in batch]), "line")


class _Parquet(TableFile):
    is_typed = True

    def __init__(self, name: str, file: IO[bytes]) -> None:
        super().__init__(name, file)
        # Without a buffer it reads a whole row group at a time, which may be the whole file.
        self._parquet = pq.ParquetFile(file, buffer_size=2**16, pre_buffer=False)
        names = self._parquet.schema_arrow.names
        self._set_names([name for name in names if not name.startswith("__index_level_")])
        self._n_read = 0

    def share_read(self) -> float:
        return self._n_read / max(int(self._parquet.metadata.num_rows), 1)

    def batches(self) -> Iterator[Rows]:
        for batch in self._parquet.iter_batches(batch_size(len(self.names)), use_threads=False):
            starts = self._n_read + 1 + np.arange(len(batch))
            self._n_read += len(batch)
            yield Rows(pa.Table.from_batches([batch]).select(self.names), starts, "row")


def format_of(path: str) -> str:
    return _FORMATS.get(Path(path.lower().removesuffix(".gz")).suffix, "csv")


@contextmanager
def open_table(options: Namespace, wanted: Sequence[str]) -> Iterator[TableFile]:
    """Open ``options.data``. The header of a CSV file is known by the ``wanted`` columns."""
    path, form = options.data, options.format or format_of(options.data)
    name = "standard input" if path == "-" else path
    if form in ("workbook", "archive"):
        remedy = "Save the sheet as CSV" if form == "workbook" else "Unpack it"
        raise ValueError(f"{name} is not CSV, TSV, Parquet or JSON Lines. {remedy} first.")
    try:
        "".encode(options.encoding)  # Some codecs, such as hex, are not for text.
        encoding = codecs.lookup(options.encoding).name
    except LookupError:
        raise ValueError(
            f"--encoding {options.encoding} is unknown; try cp1252 or utf-16"
        ) from None
    with ExitStack() as stack:
        file: IO[bytes] = sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))
        if not file.seekable():
            pipe, file = file, stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(pipe, file)
            file.seek(0)
        try:
            if form == "parquet":
                yield _Parquet(name, file)
                return
            unpacked: Any = gzip.open(file) if path.lower().endswith(".gz") else file  # noqa: SIM115
            text = io.TextIOWrapper(unpacked, "utf-8-sig" if encoding == "utf-8" else encoding)
            stack.enter_context(text)
            if form == "jsonl":
                yield _JsonLines(name, file, text)
            else:
                yield DelimitedFile(name, file, text, options, wanted)
        except UnicodeError as error:
            raise ValueError(
                f"{name} is not {encoding} text ({getattr(error, 'reason', error)}). Pass "
                "--encoding: Excel's CSV is cp1252 in western Europe and the Americas, and its "
                "Unicode text is utf-16."
            ) from None
        except (pa.ArrowException, gzip.BadGzipFile, EOFError, zlib.error, csv.Error) as error:
            raise ValueError(f"cannot read {name}: {error}") from error
