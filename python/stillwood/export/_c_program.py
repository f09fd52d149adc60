"""A model as the tables, constants and switches that the C templates read."""

from collections.abc import Iterable, Sized
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from stillwood.export._c_text import number, type_name


@dataclass
class Program:
    #: The types of its arguments, and of its arithmetic.
    real: np.dtype[Any]
    work: np.dtype[Any]
    #: Each ``#if HAS_X`` that holds, as "x".
    has: set[str] = field(default_factory=set)
    fields: dict[str, object] = field(default_factory=dict)
    #: By name: a comment, and the values.
    tables: dict[str, tuple[str, NDArray[Any]]] = field(default_factory=dict)
    #: The bytes of the local arrays, whose sizes depend on the model.
    local_bytes: int = 0

    def __post_init__(self) -> None:
        self.fields |= {
            "real": type_name(self.real),
            "work": type_name(self.work),
            "cell": type_name(self.real),
            "f": "f" if self.work == np.float32 else "",
            "largest": number(np.finfo(self.work).max, self.work),
        }

    def switch(self, **switches: object) -> None:
        self.has |= {name for name, holds in switches.items() if holds}

    def counts(self, name: str, about: str, values: ArrayLike) -> None:
        self.tables[name] = (about, np.asarray(values, np.int64).ravel())

    def reals(self, name: str, about: str, values: ArrayLike) -> None:
        self.tables[name] = (about, np.asarray(values, self.work).ravel())


class Lists:
    """Lists that are stored end to end, each only once."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[Any, ...], int] = {}

    def __len__(self) -> int:
        return len(self._numbers)

    def number_of(self, items: Iterable[Any]) -> int:
        return self._numbers.setdefault(tuple(items), len(self._numbers))

    @property
    def lists(self) -> list[tuple[Any, ...]]:
        return list(self._numbers)

    @property
    def items(self) -> list[Any]:
        return [item for items in self._numbers for item in items]


def starts(lists: Iterable[Sized]) -> list[int]:
    """Where each list begins if they lie end to end, and where the last one ends."""
    return [0, *np.cumsum([len(items) for items in lists]).tolist()]
