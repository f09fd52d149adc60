"""Reading the .ts format and the text formats of the UCR archive."""

import os
import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from stillwood._typing import Floats, Labels

_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?", re.IGNORECASE | re.ASCII)
_GAPS = frozenset({"?", "nan", "na", "n/a", "#n/a", "null", ""})
_PAIR = r"\(([^(),]*),([^(),]*)\)"
_STAMPED_CHANNEL = re.compile(rf"\s*{_PAIR}(\s*,\s*{_PAIR})*\s*")
_FLAGS = ("timestamps", "missing", "univariate", "equallength", "classlabel", "targetlabel")


class _Case(NamedTuple):
    line: int
    series: Floats
    label: str | None


class _Broken(Exception):
    """What is wrong, and on which line, once that is known."""

    def __init__(self, reason: str, line: int | None = None) -> None:
        self.reason, self.line = reason, line


def _values(texts: list[str]) -> Floats:
    values = np.full(len(texts), np.nan)
    for i, text in enumerate(map(str.strip, texts)):
        if _NUMBER.fullmatch(text):
            values[i] = float(text)
        elif text.lower() not in _GAPS:
            raise _Broken(f"{text[:40]!r} is not a number, or ? or NaN for a gap")
    if np.isinf(values).any():
        raise _Broken(f"{texts[np.isinf(values).argmax()]!r} is too large a number")
    return values


def _unpadded(series: Floats) -> Floats:
    present = np.flatnonzero(~np.isnan(series).all(axis=0))
    if len(present) == 0:
        raise _Broken("the series has no values")
    return series[:, : present[-1] + 1]


def _instant(text: str) -> Any:
    text = text.strip()
    if _NUMBER.fullmatch(text):
        return float(text)
    for date in ("", "2000-01-01T"):  # A clock time may stand alone.
        try:
            return datetime.fromisoformat(date + text.replace("Z", "+00:00"))
        except ValueError:
            continue
    raise _Broken(f"the time stamp {text!r} is neither a number nor an ISO 8601 date or time")


def _stamped_series(channels: list[str]) -> Floats:
    """The values at all of a case's instants, with a gap where a channel lacks one."""
    stamped = []
    try:
        for channel in channels:
            if not _STAMPED_CHANNEL.fullmatch(channel):
                raise _Broken("with @timeStamps true, a channel is (time,value),(time,value),...")
            times, texts = zip(*re.findall(_PAIR, channel), strict=True)
            instants = list(map(_instant, times))
            if not all(a < b for a, b in pairwise(instants)):
                raise _Broken("the time stamps of a channel must increase")
            stamped.append(dict(zip(instants, _values(list(texts)), strict=True)))
        instants = sorted(set().union(*stamped))
    except TypeError:
        raise _Broken("the time stamps are of different kinds") from None
    return np.array([[channel.get(t, np.nan) for t in instants] for channel in stamped])


@dataclass
class _TsReader:
    """The header of a .ts file, and what it demands of each case."""

    flags: dict[str, bool] = field(default_factory=dict)
    counts: dict[str, int] = field(default_factory=dict)
    classes: list[str] = field(default_factory=list)
    in_data: bool = False

    def read_tag(self, line: str) -> None:
        written, *words = line.split()
        tag = written[1:].lower()
        if self.in_data:
            raise _Broken(f"{written} comes after @data")
        if tag in self.flags or tag in self.counts:
            raise _Broken(f"{written} is given twice")
        if tag in _FLAGS:
            if not words or words[0].lower() not in ("true", "false"):
                raise _Broken(f"{written} must be followed by true or false")
            self.flags[tag] = words[0].lower() == "true"
            self.classes = words[1:] if tag == "classlabel" else self.classes
        elif tag in ("dimensions", "dimension", "serieslength"):
            if len(words) != 1 or not re.fullmatch("[0-9]{1,18}", words[0]):
                raise _Broken(f"{written} must be followed by a count")
            self.counts["dimensions" if tag == "dimension" else tag] = int(words[0])
        elif tag == "data":
            if words:
                raise _Broken("the first case must start on the line after @data")
            if self.flags.get("classlabel") and self.flags.get("targetlabel"):
                raise _Broken("@classLabel and @targetLabel are both true")
            if "classlabel" not in self.flags and "targetlabel" not in self.flags:
                raise _Broken("no @classLabel or @targetLabel says whether cases end in a label")
            self.in_data = True
        elif tag != "problemname":
            raise _Broken(f"{written} is not a tag of the .ts format")

    def read_case(self, line: str) -> tuple[Floats, str | None]:
        if not self.in_data:
            raise _Broken("a line before @data must be a tag, or a comment after # or %")
        stamped = self.flags.get("timestamps", False)
        fields = re.split(r"(?<=\))\s*:", line) if stamped else line.split(":")
        label = None
        if self.flags.get("classlabel") or self.flags.get("targetlabel"):
            label = fields.pop().strip()
            self._check_label(label if fields else "")
        if stamped:
            series = _stamped_series(fields)
        else:
            texts = [channel.split(",") for channel in fields]
            if not all(text.strip() for channel in texts for text in channel):
                raise _Broken("a value is empty; write ? for a gap")
            if len(set(map(len, texts))) > 1:
                raise _Broken("its channels differ in length; write ? for a gap")
            series = np.array([_values(channel) for channel in texts])
        return self._checked(series), label

    def _check_label(self, label: str) -> None:
        if not label:
            raise _Broken("the case does not end in a colon and its label")
        if self.flags.get("targetlabel") and not np.isfinite(_values([label])[0]):
            raise _Broken(f"the target {label!r} is not a number")
        if self.classes and label not in self.classes:
            raise _Broken(f"the label {label[:40]!r} is not among those of @classLabel")

    def _checked(self, series: Floats) -> Floats:
        n_channels, length = series.shape
        first = 1 if self.flags.get("univariate") else n_channels
        if n_channels != (expected := self.counts.setdefault("dimensions", first)):
            raise _Broken(f"the case has {n_channels} channels, not {expected}")
        if self.flags.get("equallength", "serieslength" in self.counts):
            if length != (expected := self.counts.setdefault("serieslength", length)):
                raise _Broken(f"the case has {length} samples, but all must have {expected}")
            return series
        return _unpadded(series)


class _UcrReader:
    """One case a line, with its label first."""

    def __init__(self, first_line: str) -> None:
        self.separator = next((mark for mark in "\t;," if mark in first_line.strip()), None)
        self.widths: dict[int, int] = {}

    def read_case(self, number: int, line: str) -> tuple[Floats, str]:
        label, *texts = (text.strip().strip('"') for text in line.split(self.separator))
        if label.lower() in _GAPS:
            raise _Broken("the case does not start with its label")
        if not texts:
            raise _Broken("a case is a label and its values, parted as on the first line")
        self.widths[number] = len(texts)
        return _unpadded(_values(texts)[None]), label

    def check(self, cases: list[_Case]) -> None:
        """A line of another width is more likely cut short than a shorter series."""
        width = Counter(self.widths.values()).most_common(1)[0][0]
        for number, found in self.widths.items():
            if found != width:
                reason = f"it has {found} values, and others {width}; pad short series with NaN"
                raise _Broken(reason, number)
        first = cases[0].series[0]
        if len(first) > 3 and first[0] in (0, 1) and (np.diff(first) == 1).all():
            raise _Broken("it looks like a row of column numbers; remove it", cases[0].line)
        words = [case for case in cases if not _NUMBER.fullmatch(case.label or "")]
        if len(words) == 1 and len(cases) > 2:
            reason = f"its label {words[0].label!r} is the only one that is not a number"
            raise _Broken(reason, words[0].line)


def _labels(texts: list[str], ucr: bool) -> Labels:
    """Integers if that merges no classes. The UCR formats write them as 1.0000000e+00, too."""
    if not all(map(_NUMBER.fullmatch, texts)):
        return np.array(texts)
    numbers = np.array(texts, dtype=np.float64)
    if not (np.abs(numbers) < 2**53).all():
        return np.array(texts)
    whole = bool((numbers == np.floor(numbers)).all())
    if not ucr and not (whole and len(set(numbers)) == len(set(texts))):
        return np.array(texts)
    return numbers.astype(np.int64) if whole else numbers


def _read(lines: list[tuple[int, str]]) -> tuple[list[Floats], Labels | None]:
    ts = _TsReader() if any(line.lstrip().startswith("@") for _, line in lines) else None
    ucr = _UcrReader(lines[0][1])
    cases = []
    for number, line in lines:
        try:
            if ts is None:
                cases.append(_Case(number, *ucr.read_case(number, line)))
            elif line.lstrip().startswith("@"):
                ts.read_tag(line)
            else:
                cases.append(_Case(number, *ts.read_case(line)))
        except _Broken as broken:
            raise _Broken(broken.reason, number) from None
    if not cases:
        raise _Broken("the file ends here, with no series", lines[-1][0])
    if ts is None:
        ucr.check(cases)
    series = [case.series for case in cases]
    texts = [case.label for case in cases if case.label is not None]
    if ts is not None and ts.flags.get("targetlabel"):
        return series, np.array(texts, dtype=np.float64)
    return series, _labels(texts, ts is None) if texts else None


def load_series(path: str | os.PathLike[str]) -> tuple[Floats | list[Floats], Labels | None]:
    """Read a ``.ts`` file, or a UCR text file with one labelled series a line.

    The format is told from the contents. A file that is broken or ambiguous is refused with the
    number of the line.

    Returns
    -------
    X : ndarray of shape (cases, channels, time), or list of ndarray of shape (channels, time)
        A list if the lengths differ. A gap is NaN, and padding is dropped. Time stamps must
        increase; they align a case's channels, and are then dropped.
    y : ndarray of shape (cases,), or None if the file has no labels
        Integers if all labels are whole numbers, else text as written. Targets are floats.
    """
    # Comments come in any encoding. Bytes that are not UTF-8 are refused anywhere else.
    text = Path(path).read_text(encoding="utf-8-sig", errors="surrogateescape")
    lines = [
        (number, line)
        for number, line in enumerate(text.split("\n"), start=1)
        if re.search(r"[^\s,;]", line) and not line.lstrip().startswith(("#", "%"))
    ]
    try:
        for number, line in lines:
            if re.search("[\0\udc80-\udcff]", line):
                raise _Broken("it is not UTF-8 text; save the file as UTF-8", number)
        if not lines:
            raise _Broken("the file holds no series", 1)
        series, y = _read(lines)
    except _Broken as broken:
        raise ValueError(f"{os.fspath(path)}, line {broken.line}: {broken.reason}") from None
    return np.stack(series) if len({x.shape for x in series}) == 1 else series, y
