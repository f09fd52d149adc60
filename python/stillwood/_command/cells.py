"""Numbers and dates, from the text that people and spreadsheets write for them."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from stillwood._command.messages import quoted
from stillwood._typing import Floats

#: Among numbers or dates these are gaps. Among categories they are not: NA is also Namibia.
_GAP = r"(?i)^(n/?a|n\.a\.|-?nan|nat|null|none|<na>|\\n|[-?.–—]+|#(n/a|div/0!|value!|num!|ref!))$"  # noqa: RUF001
_MINUS = "\N{MINUS SIGN}"
_SPACES = " \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}"
_GROUPING = _SPACES + "'\N{RIGHT SINGLE QUOTATION MARK}"


def is_text(cells: pa.Array) -> bool:
    return bool(cells.type in (pa.string(), pa.large_string(), pa.string_view()))


def matching(cells: pa.Array, pattern: str) -> NDArray[np.bool_]:
    found = pc.match_substring_regex(cells, pattern).fill_null(False)
    return np.asarray(found, dtype=bool)


def is_present(cells: pa.Array) -> NDArray[np.bool_]:
    return ~np.asarray(cells.is_null(nan_is_null=True), dtype=bool)


def without_gap_marks(cells: pa.Array) -> pa.Array:
    return pc.if_else(matching(cells, _GAP), None, cells)


@dataclass(frozen=True)
class Numbers:
    """A column read as numbers. A cell that is a gap, or that holds no number, is NaN."""

    values: Floats
    #: The cells that are neither a number nor a gap.
    strays: NDArray[np.bool_]
    #: What stands beside each number, such as "$" or "kg".
    unit: str = ""


def _number_pattern(decimal: str | None) -> str:
    """Digits may be in groups only once the decimal mark is known."""
    groups = _GROUPING + ("," if decimal == "." else ".")
    whole = rf"(?:[1-9]\d{{0,2}}(?:[{groups}]\d{{3}})+|\d+)" if decimal else r"\d+"
    mark = f"[{decimal or '.'}]"
    return (
        rf"^(?P<sign>[-+{_MINUS}]?)(?:(?P<before>\p{{Sc}})[{_SPACES}]?)?"
        rf"(?P<digits>(?:{whole}(?:{mark}\d*)?|{mark}\d+)(?:[eE][-+]?\d+)?)"
        rf"(?P<after>[{_SPACES}]?[%\p{{Sc}}]|[{_SPACES}][\pL°][\pL/²³]*)?$"
    )


def read_numbers(cells: pa.Array, decimal: str | None, unit: str | None = None) -> Numbers:
    """The numbers of one ``unit``: by default, of the commonest."""
    # A bare number is taken to be in a known unit, but 12% could be written 12 or 0.12.
    if decimal != "," and unit != "%":
        with suppress(pa.ArrowInvalid):
            cells[:64].cast(pa.float64())  # To fail on all of a long column is slow.
            values = np.asarray(cells.cast(pa.float64()))
            return Numbers(values, np.zeros(len(cells), bool))
    coded = cells.dictionary_encode(null_encoding="encode")
    texts, rows = without_gap_marks(coded.dictionary), np.asarray(coded.indices)
    # Accountants write -$5 as ($5), and some programs as $-5.
    texts = pc.replace_substring_regex(texts, r"^\((.+)\)$|^(\p{Sc}) ?-", r"-\1\2")
    sign, before, digits, after = pc.extract_regex(texts, _number_pattern(decimal)).flatten()
    units = pc.binary_join_element_wise(before, after, pa.scalar("", texts.type))
    units = pc.utf8_trim(units, _SPACES)
    accepted = [unit] if unit == "%" else [unit, ""]
    if unit is None:
        counts = pc.value_counts(units.drop_null()).to_pylist()
        unit = max(counts, key=lambda one: one["counts"])["values"] if counts else ""
        accepted = [unit]
    if decimal:
        digits = pc.replace_substring_regex(digits, rf"[^-+\deE{decimal}]", "")
        digits = pc.replace_substring(digits, decimal, ".")
    digits = pc.if_else(pc.is_in(units, pa.array(accepted, units.type)), digits, None)
    values = np.asarray(digits.cast(pa.float64())) * np.where(matching(sign, f"[-{_MINUS}]"), -1, 1)
    return Numbers(values[rows], (np.isnan(values) & is_present(texts))[rows], unit)


def read_booleans(cells: pa.Array) -> Floats | None:
    """None unless every cell is true, false or a gap."""
    distinct = without_gap_marks(cells.unique()).drop_null()
    if not matching(distinct, "(?i)^(true|false)$").all():
        return None
    return np.asarray(without_gap_marks(cells).cast(pa.bool_()).cast(pa.float64()))


def _is_time_of_day(form: str) -> bool:
    return bool(re.fullmatch("([^%]|%[HIMSfp])*%[HI]([^%]|%[HIMSfp])*", form))


def _iso_date(text: str, formats: list[str]) -> str:
    readings = set()
    for form in formats:
        with suppress(ValueError):
            read = datetime.strptime(text, form)
            # Without separators, %Y%m%d would also fit a price of 201234.
            if not text.isdigit() or read.strftime(form) == text:
                readings.add((read.time() if _is_time_of_day(form) else read).isoformat())
    if len(readings) > 1:
        raise ValueError(f"the formats of --date-format disagree on {quoted(text)}; give only one")
    return readings.pop() if readings else text


def starts_with_dates(cells: pa.Array, formats: list[str]) -> bool:
    first = without_gap_marks(cells.drop_null()[:1000]).drop_null().to_pylist() if formats else []
    return 2 * sum(_iso_date(text, formats) != text for text in first) > len(first)


def with_iso_dates(cells: pa.Array, formats: list[str]) -> pa.Array:
    """The same cells, with those that fit a format written as the core reads dates."""
    if not formats:
        return cells
    coded = cells.dictionary_encode()
    texts = [_iso_date(text, formats) for text in coded.dictionary.to_pylist()]
    return pa.array(texts, cells.type).take(coded.indices)


def check_date_format(form: str) -> None:
    """Else a mistyped format would only fit no cell, and a year would be taken to be 1900."""
    probe = datetime(2024, 1, 31).astimezone()
    with suppress(ValueError, re.error):
        year = datetime.strptime(probe.strftime(form), form).year
        if year == probe.year or _is_time_of_day(form):
            return
    raise ValueError(
        f"--date-format {quoted(form)} is no format of times, or of dates with a year; write it as "
        "'%d/%m/%Y' or '%m/%d/%y %H:%M'"
    )


def with_zeros_restored(cells: pa.Array, codes: list[str]) -> pa.Array:
    """A spreadsheet saves 007 as 7. Where all codes are so many digits, that is no new code."""
    width = len(codes[0])
    if not any(code.startswith("0") for code in codes):
        return cells
    if not all(len(code) == width and code.isdigit() for code in codes):
        return cells
    return pc.if_else(matching(cells, r"^\d+$"), pc.utf8_lpad(cells, width, "0"), cells)


def with_one_spelling(cells: pa.Array) -> pa.Array:
    """Each cell as the first that differs from it only in case."""
    lower = pc.utf8_lower(cells)
    return cells.take(pc.index_in(lower, lower))
