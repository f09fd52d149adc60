"""How each kind of feature turns a value into the number that the core reads.

A reader's `value` is the rule. A record goes through it field by field, and a column entry by
entry of its dictionary, so a row is read alike alone and in any batch.
"""

import math
import reprlib
from collections.abc import Hashable
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from stillwood import _core
from stillwood._columns import Categories, Column, Dictionary, Typed, is_missing, is_number
from stillwood._times import KINDS, WORDS, seconds_of, time_of


class Unreadable(Exception):
    """A value that a feature cannot take. Whoever knows its column and row makes it an error."""

    def __init__(self, value: Any, what: str, why: str, kind: type[Exception] = ValueError) -> None:
        super().__init__(value, what, why, kind)
        self.value, self.what, self.why, self.kind = value, what, why, kind

    def error(self, label: str, column: Dictionary) -> Exception:
        row = column.row_of(self.value)
        return self.kind(f"{label} holds {self.what} at row {row}, {self.why}.")


def _misfit(value: Any, why: str) -> Unreadable:
    """Of a value that is not what its feature holds."""
    if isinstance(value, str):
        return Unreadable(value, f"the text {reprlib.repr(value)}", why)
    if is_number(value):
        return Unreadable(value, f"the number {value}", why)
    if time := time_of(value):
        return Unreadable(value, f"{WORDS[time[0]][0]}, such as {value}", why, TypeError)
    return Unreadable(
        value,
        f"values of type {type(value).__name__}, such as {reprlib.repr(value)}",
        "which a tree cannot use: each argument must be a string, a number or a time. Convert the "
        "column, or drop it",
        TypeError,
    )


class Reader:
    """Reads a numeric feature."""

    dtype: ClassVar[type[np.floating[Any]]] = np.float64

    def value(self, value: Any) -> float:
        if type(value) is float or type(value) is int:
            return value
        if is_missing(value):
            return math.nan
        if is_number(value):
            return float(value)
        why = (
            "but is a numeric feature. Convert it, or name it in categorical_features when fitting"
        )
        raise _misfit(value, why)

    def entries(self, entries: list[Any]) -> list[float]:
        return list(map(self.value, entries))

    def typed(self, column: Typed) -> NDArray[Any] | None:
        """All of an array at once, if this kind of feature can take it so."""
        if column.values.dtype.kind in KINDS:
            return None
        return (
            column.values if column.gaps is None else np.where(column.gaps, np.nan, column.values)
        )

    def column(self, column: Column, label: str) -> NDArray[Any]:
        """``label`` is what errors call the column."""
        if isinstance(column, Typed) and (values := self.typed(column)) is not None:
            return values
        dictionary = column.dictionary()
        try:
            numbers = self.entries(dictionary.entries)
        except Unreadable as unreadable:
            raise unreadable.error(label, dictionary) from None
        return np.array([*numbers, math.nan], self.dtype).take(dictionary.indices)


class TimeReader(Reader):
    def __init__(self, kind: _core.TimeKind) -> None:
        self.kind = kind

    def value(self, value: Any) -> float:
        if isinstance(value, str):
            if not math.isnan(seconds := _core.read_times(self.kind, [value])[0]):
                return seconds
        elif is_missing(value):
            return math.nan
        elif (time := time_of(value)) and time[0] is self.kind:
            return time[1]
        name, spelling = WORDS[self.kind]
        raise _misfit(value, f"but is a feature of {name}. Pass {name}, or text such as {spelling}")

    def entries(self, entries: list[Any]) -> list[float]:
        texts = [entry if isinstance(entry, str) else "" for entry in entries]
        pairs = zip(entries, _core.read_times(self.kind, texts), strict=True)
        return [self.value(entry) if math.isnan(seconds) else seconds for entry, seconds in pairs]

    def typed(self, column: Typed) -> NDArray[Any] | None:
        fits = KINDS.get(column.values.dtype.kind) is self.kind
        return seconds_of(column.values) if fits else None


class CategoryReader(Reader):
    """Gives NaN for a category that it does not know."""

    dtype = np.float32  # It holds every code exactly.

    def __init__(self, names: list[str]) -> None:
        self._known = Categories(names)
        self._codes = self._known.codes

    def value(self, value: Any) -> float:
        if type(value) is str and value in self._codes:
            return self._codes[value]
        if is_missing(value):
            return math.nan
        if not isinstance(value, Hashable):
            raise _misfit(value, "")
        codes, names = self._known.candidates(value), self._known.names
        if len(codes) > 1:
            alike = [names[code] for code in codes]
            why = f"which could be any of the categories {alike}. Read the column as text"
            raise _misfit(value, why)
        if not codes and is_number(value) and not self._known.index.has_numbers and any(names):
            raise _misfit(
                value,
                f"but its categories are text, such as {max(names)!r}. Pass the categories "
                "themselves, not codes",
            )
        return codes[0] if codes else math.nan

    def typed(self, column: Typed) -> None:
        return None
