"""One column of a table, in either of two forms that every frame library is brought to."""

from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from numbers import Real
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from stillwood import _core
from stillwood._times import is_period, time_of

#: Doubles hold every whole number below this.
EXACT_BELOW = 2**53

_PLAIN_NUMBERS = {float, int, np.float64, np.int64, type(None)}


def is_missing(value: Any) -> bool:
    """None, NaN, NaT or pandas' NA."""
    if value is None or type(value).__name__ == "NAType":
        return True
    unequal = value != value
    return unequal is True or unequal is np.True_


def is_number(value: Any) -> bool:
    return isinstance(value, Real | Decimal | np.bool_) and not isinstance(value, np.timedelta64)


def text_of(value: Any) -> str:
    """As str(), but a kind of text, such as a member of a string enum, gives the text itself."""
    return str.__str__(value) if isinstance(value, str) else str(value)


def category_name(value: Any) -> str:
    """What a model calls a category. 3 and 3.0 are one, as a gap turns integers into floats."""
    if isinstance(value, str | int) or is_period(value):
        return text_of(value)
    if isinstance(value, float | np.floating):
        return str(int(value)) if float(value).is_integer() else repr(float(value))
    time = time_of(value)
    return str(value) if time is None else _core.time_text(*time)


class Categories:
    """The codes of one feature's categories. The core finds what is not spelt as their names."""

    def __init__(self, names: list[str]) -> None:
        self.names = names
        self.codes = {name: code for code, name in enumerate(names)}

    @cached_property
    def index(self) -> _core.CategoryIndex:
        return _core.CategoryIndex(self.names)

    def candidates(self, value: Any) -> list[int]:
        """The codes that a value could have. Only a number can have several."""
        name = category_name(value)
        if name in self.codes:
            return [self.codes[name]]
        if is_number(value):
            return self.index.codes_of_number(name)
        code = self.index.code_of(name.encode(errors="surrogatepass"))
        return [] if code is None else [code]


@dataclass
class Dictionary:
    """A column as the values that occur in it, and each row's index among them, or -1 for a gap.

    Whatever is done to a value is thus done once, and not for each of its cells.
    """

    entries: list[Any]
    indices: NDArray[np.integer[Any]]
    #: What the column's dtype says of it.
    dtype: Literal["object", "text", "category"] = "object"
    #: Of ordered categories, all that the dtype lists, from the lowest up.
    levels: list[Any] | None = None

    @classmethod
    def of_categories(cls, listed: list[Any], indices: NDArray[Any], ordered: bool) -> "Dictionary":
        """From a categorical dtype, which may list values that do not occur."""
        indices = indices.astype(np.intp, copy=False)
        occurs = np.zeros(len(listed) + 1, dtype=bool)
        occurs[indices] = True
        entries = listed
        if not occurs[:-1].all():
            entries = [listed[k] for k in np.flatnonzero(occurs[:-1]).tolist()]
            indices = np.append(np.cumsum(occurs[:-1]) - 1, -1)[indices]
        return cls(entries, indices, "category", listed if ordered else None)

    def dictionary(self) -> "Dictionary":
        return self

    def present(self) -> list[Any]:
        return [entry for entry in self.entries if type(entry) is str or not is_missing(entry)]

    def row_of(self, entry: Any) -> int:
        """The first row that holds one of the entries."""
        index = next(k for k, known in enumerate(self.entries) if known is entry)
        return int(np.argmax(self.indices == index))


@dataclass
class Typed:
    """A column as an array of numbers, booleans, datetime64 or timedelta64."""

    values: NDArray[Any]
    #: Marks the gaps among integers and booleans, which a change to floats could round.
    gaps: NDArray[np.bool_] | None = None

    def dictionary(self) -> Dictionary:
        present = slice(None) if self.gaps is None else ~self.gaps
        indices = np.full(len(self.values), -1)
        distinct, indices[present] = np.unique(self.values[present], return_inverse=True)
        return Dictionary(cells_of(distinct), indices)


Column: TypeAlias = Typed | Dictionary


def cells_of(values: NDArray[Any]) -> list[Any]:
    """As tolist(), which would turn nanoseconds into integers."""
    return list(values) if values.dtype.kind in "mM" else values.tolist()


def column_of_array(values: NDArray[Any]) -> Column:
    return Typed(values) if values.dtype.kind in "biufmM" else column_of_cells(values.tolist())


def column_of_cells(cells: list[Any]) -> Column:
    """From Python objects of any types."""
    if type(cells[0]) in _PLAIN_NUMBERS and set(map(type, cells)) <= _PLAIN_NUMBERS:
        with suppress(OverflowError):
            values = np.array(cells, dtype=np.float64)
            if not (np.abs(values) >= EXACT_BELOW).any():
                return Typed(values)
    return dictionary_of_cells(cells)


def dictionary_of_cells(
    cells: list[Any], dtype: Literal["object", "text"] = "object"
) -> Dictionary:
    try:
        return Dictionary(*_core.factorize(cells), dtype)
    except TypeError:  # Such as lists. Whoever reads them refuses them by name.
        return Dictionary(cells, np.arange(len(cells)))
