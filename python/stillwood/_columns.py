"""One column of a table, as numbers or as category codes."""

import math
from collections import defaultdict
from decimal import Decimal, InvalidOperation
from functools import cached_property
from numbers import Real
from typing import Any

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from stillwood._typing import Floats, Matrix

_NUMBERS = (Real, Decimal, np.bool_)


def is_missing(value: Any) -> bool:
    """None, NaN, NaT or pandas' NA."""
    if isinstance(value, str):
        return False
    return value is None or type(value).__name__ == "NAType" or bool(np.all(value != value))


def text_of(value: Any) -> str:
    """As str(), but a kind of text, such as a member of a string enum, gives the text itself."""
    return str.__str__(value) if isinstance(value, str) else str(value)


def category_name(value: Any) -> str:
    """A category is known by its text. 3 and 3.0 are one, as a gap turns integers into floats."""
    if isinstance(value, float | np.floating):
        return str(int(value)) if float(value).is_integer() else repr(float(value))
    return text_of(value)


def _number_in(name: str) -> Decimal | None:
    try:
        number = Decimal({"True": "1", "False": "0"}.get(name, name))
    except InvalidOperation:
        return None
    return number if number.is_finite() else None


class Categories:
    """The codes of one feature's categories."""

    def __init__(self, names: list[str]) -> None:
        self._codes = {name: code for code, name in enumerate(names)}

    @cached_property
    def _by_number(self) -> dict[Decimal, list[str]]:
        names = defaultdict(list)
        for name in self._codes:
            if (number := _number_in(name)) is not None:
                names[number].append(name)
        return names

    def code_of(self, value: Any, label: str) -> int | None:
        name = category_name(value)
        if name in self._codes or not isinstance(value, _NUMBERS):
            return self._codes.get(name)
        # Reading a file can turn the text "007" into 7, and a gap turns True into 1.0.
        number = _number_in(name)
        alike = self._by_number.get(number, []) if number is not None else []
        if len(alike) > 1:
            raise ValueError(
                f"{label} holds the number {value}, which could be any of the categories {alike}. "
                "Read the column as text."
            )
        if not self._by_number and any(self._codes):
            raise ValueError(
                f"{label} holds the number {value}, but its categories are text, such as "
                f"{max(self._codes)!r}. Pass the categories themselves, not codes."
            )
        return self._codes[alike[0]] if alike else None


class Column:
    """A column of a data frame or of an array. ``label`` is what errors call it."""

    def __init__(self, source: "nw.Series[Any] | NDArray[Any]", label: str) -> None:
        self.label = label
        self.has_category_dtype = False
        self._source = source
        if isinstance(source, np.ndarray):
            self.values = source
            return
        dtype, native = source.dtype, source.to_native()
        if dtype == nw.Object or str(getattr(native, "dtype", "")) == "object":
            # narwhals guesses the type of such a column from its first rows alone.
            self.values = np.asarray(native)
            self.has_category_dtype = any(issubclass(t, str) for t in set(map(type, self.values)))
            if self.has_category_dtype:
                self._refuse_all_but(str, "both text and other values")
            return
        self.has_category_dtype = dtype in (nw.String, nw.Categorical, nw.Enum)
        if dtype.is_temporal():
            raise self._unusable(f"dates or times ({dtype})")
        if dtype.is_nested() or dtype in (nw.Binary, nw.Unknown):
            name = str(getattr(native, "dtype", dtype))
            if name.lower() != "null":
                raise self._unusable(f"values of type {name}")
        if (dtype == nw.Boolean and source.null_count()) or dtype in (nw.Int128, nw.UInt128):
            source = source.cast(nw.Float64)
        self.values = source.to_numpy()

    def _unusable(self, what: str) -> TypeError:
        if "Sparse" in what:
            advice = "Make it dense first, with .sparse.to_dense()"
        elif "date" in what.lower() or "time" in what.lower():
            advice = "Turn it into numbers, such as days since a start or the month, or drop it"
        else:
            advice = "Convert it to numbers or to text, or drop it"
        return TypeError(f"{self.label} holds {what}, which a tree cannot use. {advice}.")

    def _refuse_all_but(self, types: Any, what: str | None = None) -> None:
        for row, value in enumerate(self.values):
            if not isinstance(value, types) and not is_missing(value):
                if isinstance(value, str):
                    raise ValueError(
                        f"{self.label} holds the text {value!r} at row {row}, but is a numeric "
                        "feature. Convert it, or name it in categorical_features when fitting."
                    )
                found = what or f"values of type {type(value).__name__}"
                raise self._unusable(f"{found} ({value!r} at row {row})")

    def numbers(self) -> Matrix:
        if self.values.dtype.kind in "biuf":
            return self.values
        self._refuse_all_but(_NUMBERS)
        return np.array([math.nan if is_missing(value) else float(value) for value in self.values])

    @cached_property
    def _objects(self) -> list[Any]:
        """The values as they are. An array would round large integers to make room for a gap."""
        exact = self.values if self.values.dtype == object else self._source
        return list(exact.tolist() if isinstance(exact, np.ndarray) else exact.to_list())

    @cached_property
    def _distinct(self) -> list[Any]:
        return [value for value in set(self._objects) if not is_missing(value)]

    def categories(self) -> list[str]:
        """The names of the values that occur: numbers in their order, text in its own."""
        numeric = all(isinstance(value, _NUMBERS) for value in self._distinct)
        ordered = sorted(self._distinct, key=None if numeric else category_name)
        return list(dict.fromkeys(map(category_name, ordered)))

    def codes(self, known: Categories) -> Floats:
        """Each value's code; NaN if it is missing or unknown."""
        lookup = {value: known.code_of(value, self.label) for value in self._distinct}
        return np.array(list(map(lookup.get, self._objects)), dtype=np.float64)
