"""One column of a table, as numbers or as category codes."""

import math
from collections.abc import Iterable
from decimal import Decimal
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


def category_name(value: Any) -> str:
    """A category is known by its text. 3 and 3.0 are one, as a gap turns integers into floats."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)


def _reads_as_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return text in ("True", "False")
    return True


class Column:
    """A column of a data frame or of an array. ``label`` is what errors call it."""

    def __init__(self, source: "nw.Series[Any] | NDArray[Any]", label: str) -> None:
        self.label = label
        self.has_category_dtype = False
        if isinstance(source, np.ndarray):
            self.values = source
            return
        dtype = source.dtype
        self.has_category_dtype = dtype in (nw.String, nw.Categorical, nw.Enum)
        if dtype.is_temporal():
            raise self._unusable(f"dates or times ({dtype})")
        if dtype.is_nested() or dtype in (nw.Binary, nw.Unknown):
            native = str(source.to_native().dtype)
            if native.lower() != "null":
                raise self._unusable(f"values of type {native}")
        if dtype == nw.Boolean and source.null_count():
            source = source.cast(nw.Float32)
        self.values = source.to_numpy()
        if dtype == nw.Object:
            self.has_category_dtype = any(isinstance(value, str) for value in self.values)
            if self.has_category_dtype:
                self._refuse_all_but(str, "both text and other values")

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

    def _distinct(self) -> Iterable[Any]:
        distinct = set(self.values) if self.values.dtype == object else np.unique(self.values)
        return (value for value in distinct if not is_missing(value))

    def categories(self) -> list[str]:
        """The names of the values that occur: numbers in their order, text in its own."""
        distinct = list(self._distinct())
        numeric = all(isinstance(value, _NUMBERS) for value in distinct)
        ordered = sorted(distinct, key=None if numeric else category_name)
        return list(dict.fromkeys(map(category_name, ordered)))

    def codes(self, known: dict[str, int]) -> Floats:
        """Each value's code; NaN if it is missing or unknown."""
        lookup = {value: known.get(category_name(value)) for value in self._distinct()}
        for value, code in lookup.items():
            if code is None and isinstance(value, _NUMBERS):
                lookup[value] = self._code_of_number(value, known)
        return np.array(list(map(lookup.get, self.values)), dtype=np.float64)

    def _code_of_number(self, value: Any, known: dict[str, int]) -> int | None:
        if value in (0, 1):  # A gap, too, turns booleans into numbers.
            for name in (str(bool(value)), str(int(value))):
                if name in known:
                    return known[name]
        if known and not any(map(_reads_as_number, known)):
            raise ValueError(
                f"{self.label} holds the number {value}, but its categories are text, such as "
                f"{next(iter(known))!r}. Pass the categories themselves, not codes."
            )
        return None
