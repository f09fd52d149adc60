"""What the columns of a file hold: in a fit by their cells, and after it as the model knows them.

This decides only which text is numbers. The core decides what all other text is.
"""

import json
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from stillwood._command import cells as text
from stillwood._command.messages import in_our_terms, progress
from stillwood._command.table_file import Rows, TableFile
from stillwood._table_estimator import TableEstimator
from stillwood._tables import TableCoder
from stillwood._typing import Floats

_NOTE = "command.reading"
#: With a leading zero, or with more digits than a double keeps.
_CODE = r"^(0\d+|\d{17,}|9\d{15})$"
#: Up to so many different values may be grades, such as 1 to 20 and ">20".
_MOST_GRADES = 32


@dataclass
class Reading:
    """How a training file's cells were read. The model file keeps it, for later files."""

    target: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    date_formats: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    units: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, model: Any) -> "Reading":
        try:
            kept = json.loads(model._model.notes.get(_NOTE, "{}"))
            return cls(**{name: kept[name] for name in asdict(cls()) if name in kept})
        except (ValueError, TypeError):
            raise ValueError("not a valid model: its notes cannot be read") from None

    def notes(self) -> dict[str, str]:
        return {_NOTE: json.dumps(asdict(self))}


class ColumnReader:
    """Reads the columns of one file, by the options given and else as ``fitted`` ones were."""

    def __init__(self, file: TableFile, options: Namespace, fitted: Reading | None = None) -> None:
        known = fitted or Reading()
        if options.decimal == "," and not (file.delimiter or file.is_typed):
            raise ValueError("--decimal , cannot apply to JSON, whose numbers have a point")
        for form in options.date_format:
            text.check_date_format(form)
        # A file with another delimiter comes from elsewhere, and may have another decimal mark.
        is_alike = file.delimiter is not None and file.delimiter == known.delimiter
        self.file = file
        self.reading = Reading(
            known.target,
            file.delimiter,
            options.decimal or (known.decimal if is_alike else None),
            options.date_format or known.date_formats,
            sorted({*options.missing, *known.missing}),
            dict(known.units),
        )
        suggests_commas = file.delimiter == ";" or bool(file.delimiter and known.decimal == ",")
        self._doubts_points = suggests_commas and not (options.decimal or is_alike)

    def all_rows(self) -> Rows:
        batches = []
        with progress(f"Reading {self.file.name}") as show:
            for batch in self.file.batches():
                batches.append(batch)
                show(self.file.share_read())
        if not batches:
            raise ValueError(f"{self.file.name} has a header, but no rows")
        table = pa.concat_tables(batch.table for batch in batches)
        return Rows(table, np.concatenate([batch.starts for batch in batches]), batches[0].unit)

    def cells(self, rows: Rows, name: str) -> pa.Array:
        """One column, without the cells that ``--missing`` names."""
        cells, missing = rows.table[name], self.reading.missing
        cells = (cells.cast(pa.large_string()) if text.is_text(cells) else cells).combine_chunks()
        if missing and text.is_text(cells):
            return pc.if_else(pc.is_in(cells, pa.array(missing, cells.type)), None, cells)
        if missing and (pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type)):
            marks = text.read_numbers(pa.array(missing), None, "").values
            return pc.if_else(np.isin(np.asarray(cells), marks), None, cells)
        return cells

    def check_points(self, rows: Rows, names: Sequence[str]) -> None:
        """Where the comma is the decimal mark, 1.234 is over a thousand. Any 1.5 settles that."""
        doubtful = None
        for name in names if self._doubts_points else ():
            cells = rows.table[name].combine_chunks()
            grouped = text.matching(cells, r"^-?[1-9]\d{0,2}\.\d{3}( ?[^\d,.]+)?$")
            if (text.matching(cells, r"^-?\d*\.\d+$") & ~grouped).any():
                self._doubts_points = False
                return
            if grouped.any() and not doubtful:
                doubtful = rows.cell(name, int(grouped.argmax()))
        if doubtful:
            raise ValueError(
                f"{doubtful}. Pass --decimal . if that point is the decimal mark, or --decimal , "
                "if it groups thousands."
            )

    def learn(self, rows: Rows, name: str, is_category: bool = False) -> pa.Array:
        """A training column, as numbers, declared categories, or text that the core accepts."""
        cells = self.cells(rows, name)
        if is_category:
            return cells if pa.types.is_dictionary(cells.type) else cells.dictionary_encode()
        if not text.is_text(cells):
            return cells
        if (truths := text.read_booleans(cells)) is not None:
            return cells if np.isnan(truths).all() else pa.array(truths)
        if text.starts_with_dates(cells, self.reading.date_formats):
            return self._as_text(rows, name, cells, None)
        numbers = text.read_numbers(cells, self.reading.decimal)
        n_codes = text.matching(cells, _CODE).sum()
        is_whole = not (numbers.values[np.isfinite(numbers.values)] % 1).any()
        has_codes = n_codes > (0 if is_whole else len(cells) / 100)  # As 008 among 250.01.
        if not numbers.strays.any():
            if has_codes or (is_whole and self.file.is_typed and not numbers.unit):
                return cells.dictionary_encode()
            if numbers.unit:
                self.reading.units[name] = numbers.unit
            return pa.array(numbers.values)
        stray = int(numbers.strays.argmax())
        has_slips = _are_slips(cells, numbers.strays) and not has_codes
        marks = self._marks_that_read(cells[stray : stray + 1])
        if has_slips or any(not text.read_numbers(cells, mark).strays.any() for mark in marks):
            self._refuse_number(rows, name, stray, numbers.unit, learning=True)
        return self._as_text(rows, name, cells, stray)

    def learn_numbers(self, rows: Rows, name: str) -> pa.Array:
        """A training column that is known to hold numbers."""
        cells = self.cells(rows, name)
        if text.is_text(cells) and (unit := text.read_numbers(cells, self.reading.decimal).unit):
            self.reading.units[name] = unit
        return self.as_numbers(rows, name, name)

    def _as_text(self, rows: Rows, name: str, cells: pa.Array, stray: int | None) -> pa.Array:
        """Ask the core now, while it is known which cell kept the text from being numbers."""
        gapped = self.as_times(rows, name)
        try:
            with in_our_terms(rows.place):
                coder, _ = TableCoder.learn(pa.table({name: gapped}), "from_dtype")
        except ValueError as error:
            if stray is not None and "numbers as text" in str(error):
                self._refuse_number(rows, name, stray, "", learning=True)
            raise
        return gapped if coder.times else cells

    def _marks_that_read(self, cell: pa.Array) -> dict[str, float]:
        """The decimal marks that would make a number of a cell that is none, and that number."""
        if not text.read_numbers(cell, self.reading.decimal).strays[0]:
            return {}
        readings = {mark: text.read_numbers(cell, mark) for mark in ",."}
        return {mark: read.values[0] for mark, read in readings.items() if not read.strays[0]}

    def _refuse_number(
        self, rows: Rows, name: str, row: int, unit: str, learning: bool = False
    ) -> NoReturn:
        marks = self._marks_that_read(self.cells(rows, name)[row : row + 1])
        if len(set(marks.values())) < len(marks):
            ways = ["Pass the file's decimal mark, as --decimal ',' or --decimal '.'"]
        elif marks:
            passes = (f"--decimal {mark} to read it as {read:.15g}" for mark, read in marks.items())
            ways = [f"Pass {', or '.join(passes)}"]
        else:
            ways = ["Correct it", "pass it to --missing"]
        ways += ["name the column in --category or --ignore"] if learning else []
        raise ValueError(
            f"{rows.cell(name, row)}, {'among' if learning else 'where the model expects'} "
            f"numbers{unit and f' in {unit}'}. {', or '.join(ways)}."
        )

    def as_numbers(self, rows: Rows, name: str, fitted_name: str) -> pa.Array:
        """A column that must be numbers, in the unit that ``fitted_name`` had."""
        cells, unit = self.cells(rows, name), self.reading.units.get(fitted_name, "")
        if not text.is_text(cells):
            if unit != "%":
                return cells
            cells = cells.cast(pa.large_string())
        numbers = text.read_numbers(cells, self.reading.decimal, unit)
        if not numbers.strays.any():
            return pa.array(numbers.values)
        if (truths := text.read_booleans(cells)) is not None:
            return pa.array(truths)
        strays = numbers.strays & ~text.matching(cells, "(?i)^(true|false)$")
        row = int((strays if strays.any() else numbers.strays).argmax())
        self._refuse_number(rows, name, row, unit)

    def as_categories(self, rows: Rows, name: str, known: list[str]) -> pa.Array:
        cells = self.cells(rows, name)
        return text.with_zeros_restored(cells, known) if text.is_text(cells) else cells

    def as_times(self, rows: Rows, name: str) -> pa.Array:
        cells = self.cells(rows, name)
        if not text.is_text(cells):
            return cells
        return text.with_iso_dates(text.without_gap_marks(cells), self.reading.date_formats)

    def check_for_totals(self, rows: Rows, names: Sequence[str]) -> None:
        """A spreadsheet's row of totals would be learned as one more case, and a wild one."""
        for name in names:
            cells = self.cells(rows, name)
            if not text.is_text(cells):
                continue
            last = text.read_numbers(cells[-1:], self.reading.decimal)
            if abs(last.values[0]) > 0 and _ends_in_sum(
                text.read_numbers(cells, self.reading.decimal).values
            ):
                raise ValueError(
                    f"{rows.cell(name, len(rows) - 1)}, which is the sum of the rows above it. "
                    "Delete the row of totals."
                )


def _are_slips(cells: pa.Array, strays: NDArray[np.bool_]) -> bool:
    """Whether the cells that are no numbers are too few to make the column one of categories."""
    n_strays, n_values = len(cells.filter(pa.array(strays)).unique()), len(cells.unique())
    is_rare = strays.sum() <= max(1, len(cells) / 100)
    return 4 * n_strays < n_values and (is_rare or (n_strays <= 5 and n_values > _MOST_GRADES))


def _ends_in_sum(values: Floats) -> bool:
    above = values[:-1][np.isfinite(values[:-1]) & (values[:-1] != 0)]
    # By chance, only a value that stands out from no others is their sum.
    if len(above) < 5 or abs(values[-1]) < 2 * np.abs(above).max():
        return False
    return bool(np.isclose(above.sum(), values[-1], rtol=1e-4, atol=0))


def feature_names(model: Any, path: str) -> list[str]:
    """The columns that a file must have for a model."""
    if not isinstance(model, TableEstimator):
        raise ValueError(f"{path} is a model of time series, and the command reads only tables")
    coder = model._coder
    if not (names := coder.names or coder.labels):
        raise ValueError(
            f"{path} was fitted on an array, so no file's columns can be matched to it. Fit it on "
            "a data frame, or with `stillwood fit`."
        )
    return [name for j, name in enumerate(names) if j not in coder.unused]


def features(model: Any, reader: ColumnReader, rows: Rows, found: Sequence[str]) -> pa.Table:
    """The table that a model takes. ``found`` are the file's names for its `feature_names`."""
    coder, columns = model._coder, {}
    known, names = coder.categories | coder.ordered, iter(found)
    numeric = []
    for j, fitted_name in enumerate(coder.names or coder.labels):
        if j in coder.unused:
            columns[fitted_name] = pa.nulls(len(rows), pa.float64())
            continue
        name = next(names)
        if j in coder.text_columns:
            columns[fitted_name] = reader.cells(rows, name)
        elif j in coder.times:
            columns[fitted_name] = reader.as_times(rows, name)
        elif known.get(j):
            columns[fitted_name] = reader.as_categories(rows, name, known[j])
        else:
            columns[fitted_name] = reader.as_numbers(rows, name, fitted_name)
            numeric.append(name)
    reader.check_points(rows, numeric)
    return pa.table(columns)
