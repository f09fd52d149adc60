"""Tables as people have them, turned into the matrix that the core reads."""

import math
import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from stillwood import _column_kinds as kinds
from stillwood import _core
from stillwood._columns import EXACT_BELOW, Categories, is_missing
from stillwood._frames import Frame, outside
from stillwood._libraries import read_frame
from stillwood._names import check_columns, names_and_labels, warn
from stillwood._readers import CategoryReader, Reader, TimeReader, Unreadable
from stillwood._sparse import Sparse, dense
from stillwood._typing import CategoricalFeatures, Matrix, TableLike

_FLOATS = (np.dtype(np.float64), np.dtype(np.float32))
_NUMBER_READER = Reader()
#: Python remembers each warning's text, so a server's single rows may not raise ever new ones.
_MOST_LONE_UNKNOWNS = 100


def _chosen_columns(chosen: CategoricalFeatures, names: list[str], n_features: int) -> list[int]:
    """The indices that a mask, or a list of indices or names, stands for."""
    given = np.asarray(chosen, dtype=object)
    if given.ndim != 1:
        raise ValueError(
            "categorical_features must be 'from_dtype', None, a mask, or a list of indices or "
            f"names; got {chosen!r}"
        )
    if given.size and all(isinstance(entry, bool | np.bool_) for entry in given):
        if given.size != n_features:
            raise ValueError(
                f"categorical_features is a mask of {given.size} for {n_features} features"
            )
        return list(np.flatnonzero(given).tolist())
    known: dict[Any, int] = {name: j for j, name in enumerate(names)}
    known |= {j: j for j in range(n_features)}
    unknown = [entry for entry in given.tolist() if entry not in known]
    if unknown:
        raise ValueError(f"categorical_features holds {unknown}, which are not columns of X")
    return sorted({known[entry] for entry in given.tolist()})


def _has_narrow_dtype(values: Any) -> bool:
    return bool(np.can_cast(values.dtype, np.float32))


def _fits_float32(values: Any) -> bool:
    """Looks at whole numbers too, which pays in a fit: it then holds half the bytes."""
    if _has_narrow_dtype(values) or values.dtype.kind not in "iu":
        return _has_narrow_dtype(values)
    return int(values.min()) >= -(2**24) and int(values.max()) <= 2**24


def _columns_reaching(frame: Frame, x: Matrix, magnitude: float) -> list[int]:
    if isinstance(frame, Sparse):
        return list(frame.columns_reaching(magnitude).tolist())
    largest = np.fmax(np.fmax.reduce(x), -np.fmin.reduce(x))
    return list(np.flatnonzero(largest >= magnitude).tolist())


class TableCoder:
    """What a table's columns are, and the coding of tables like it.

    Attributes
    ----------
    names, labels : list of str
        What the columns are called: by text, or by something else. Either or both are empty.
    categories, ordered : dict of int to list of str
        By column, the name of each code. A categorical column without names holds bare codes.
    times : dict of int to TimeKind
    """

    def __init__(
        self,
        n_features: int,
        names: Sequence[str],
        categories: Mapping[int, Sequence[str]],
        ordered: Mapping[int, Sequence[str]] | None = None,
        times: Mapping[int, _core.TimeKind] | None = None,
        labels: Sequence[str] = (),
    ) -> None:
        self.n_features = n_features
        self.names = list(names)
        self.categories = {j: list(known) for j, known in categories.items()}
        self.ordered = {j: list(known) for j, known in (ordered or {}).items()}
        self.times = dict(times or {})
        self.labels = list(labels)
        self._named = {j: known for j, known in (self.categories | self.ordered).items() if known}
        #: Whether every feature is a plain number.
        self.is_numeric = not (self._named or self.times)
        self._lone_unknowns: set[str] = set()

    def __getstate__(self) -> dict[str, Any]:
        fields = ("n_features", "names", "categories", "ordered", "times", "labels")
        return {field: getattr(self, field) for field in fields}

    def __setstate__(self, state: dict[str, Any]) -> None:
        TableCoder.__init__(self, **{key: state[key] for key in state if not key.startswith("_")})

    def replaced(self, **changes: Any) -> "TableCoder":
        return TableCoder(**self.__getstate__() | changes)

    @classmethod
    def of(cls, model: _core.Model) -> "TableCoder":
        return cls(
            model.n_features,
            model.feature_names,
            model.categorical,
            model.ordered,
            model.times,
            model.column_labels,
        )

    def description(self) -> dict[str, Any]:
        """The keyword arguments that tell a core dataset what its columns are."""
        return {
            "feature_names": self.names,
            "categorical": self.categories,
            "ordered": self.ordered,
            "times": self.times,
            "column_labels": self.labels,
        }

    @classmethod
    def learn(cls, X: TableLike, chosen: CategoricalFeatures) -> tuple["TableCoder", Matrix]:
        """The coder of a training table, and that table coded."""
        from_dtype = isinstance(chosen, str) and chosen == "from_dtype"
        # In an array of objects, as in a frame, each column has a type of its own.
        one_type = not (isinstance(X, np.ndarray) and X.dtype == object)
        frame = read_frame(X, "X", None, (from_dtype and one_type) or chosen is None)
        names, labels = names_and_labels(frame)
        categorical = set()
        if not from_dtype and chosen is not None:
            categorical.update(_chosen_columns(chosen, names or labels, frame.n_columns))
        ordered, times = {}, {}
        for j in sorted(set(frame.outside_blocks()) - categorical):
            column = frame.column(j)
            kind = kinds.kind_of(column, frame.label(j))
            if isinstance(kind, _core.TimeKind):
                kinds.check_times(column, frame.label(j))
                times[j] = kind
            elif kind == "ordered":
                ordered[j] = kinds.names_of(column.dictionary().levels or [])
            elif kind == "category" and from_dtype:
                categorical.add(j)
        # A column of gaps alone gets a category too, or it would be taken to hold bare codes.
        categories = {
            j: kinds.sorted_names(frame.column(j).dictionary().present()) or [""]
            for j in sorted(categorical)
        }
        coder = cls(frame.n_columns, names, categories, ordered, times, labels)
        x = coder._code_columns(frame, _fits_float32)
        if getattr(getattr(X, "dtype", None), "kind", None) != "f":
            for j in _columns_reaching(frame, x, EXACT_BELOW):
                if j not in times:
                    kinds.check_whole_numbers(frame.column(j), frame.label(j))
        return coder, x

    def extended(self, X: TableLike, owner: str) -> "TableCoder":
        """A coder that also knows the new unordered categories of X, after its own."""
        frame = self._read(X, owner, "X")
        categories = dict(self.categories)
        for j in self._named.keys() & categories:
            known, present = Categories(categories[j]), frame.column(j).dictionary().present()
            new = [value for value in present if not known.candidates(value)]
            categories[j] = known.names + kinds.sorted_names(new)
        return self.replaced(categories=categories)

    def with_kinds_of(self, parts: Sequence["TableCoder"]) -> "TableCoder":
        """A coder with the times and ordered categories that any part of one table showed."""
        times = {j: kind for part in parts for j, kind in part.times.items()}
        ordered = {j: known for part in parts for j, known in part.ordered.items()}
        for j, known in ordered.items():
            if any(part.ordered.get(j, known) != known for part in parts):
                raise ValueError(
                    f"the parts of X list different ordered categories for column {j}; give it "
                    "one dtype"
                )
        # A part in which such a column is all gaps may have taken it for text.
        categories = {
            j: self.categories[j]
            for j in sorted(self.categories.keys() - times.keys() - ordered.keys())
        }
        return self.replaced(categories=categories, ordered=ordered, times=times)

    def takes_as_is(self, X: TableLike) -> bool:
        """Whether X needs no conversion and no check. This is what keeps one-row calls cheap."""
        return (
            type(X) is np.ndarray
            and self.is_numeric
            and not self.names
            and X.ndim == 2
            and X.dtype in _FLOATS
            and X.shape[1] == self.n_features
            and X.size > 0
        )

    def code(self, X: TableLike, owner: str, name: str = "X") -> Matrix:
        """Check a table against the training one, and code it. ``owner`` is named in errors."""
        if type(X) is dict and (row := self._code_record(X)):
            return np.array([row], dtype=np.float64)
        frame = self._read(X, owner, name)
        if frame.n_rows == 1 and (cells := frame.row()) is not None:
            try:
                return self._code_row(frame, cells)
            except Unreadable:
                pass  # Reading by columns gives the error, with its place.
        x = self._code_columns(frame)
        for j in self._named:
            if math.isnan(x[0, j]) and np.isnan(dense(x[:, [j]])).all():
                self._warn_of_unknown(frame, j, frame.column(j).dictionary().entries)
        return x

    def _read(self, X: TableLike, owner: str, name: str) -> Frame:
        frame = read_frame(X, name, self.names or self.labels, self.is_numeric)
        if frame.labels != self.names:
            check_columns(frame, self.n_features, self.names, self.labels, owner)
        return frame

    @cached_property
    def _readers(self) -> list[Reader]:
        readers: dict[int, Reader] = {j: CategoryReader(known) for j, known in self._named.items()}
        readers |= {j: TimeReader(kind) for j, kind in self.times.items()}
        return [readers.get(j, _NUMBER_READER) for j in range(self.n_features)]

    @cached_property
    def _fields(self) -> list[tuple[str, Callable[[Any], float]]]:
        return [(name, self._readers[j].value) for j, name in enumerate(self.names)]

    def _code_record(self, record: dict[str, Any]) -> list[float]:
        """A server's usual request. Empty if it may call for an error or a warning."""
        try:
            row = [read(record[name]) for name, read in self._fields]
        except (KeyError, Unreadable):
            return []
        return [] if [j for j in self._named if row[j] != row[j]] else row

    def _code_row(self, frame: Frame, cells: list[Any]) -> Matrix:
        row = [reader.value(cell) for reader, cell in zip(self._readers, cells, strict=True)]
        for j in self._named:
            if row[j] != row[j]:
                self._warn_of_unknown(frame, j, [cells[j]])
        return np.array([row], dtype=np.float64)

    def _code_columns(
        self, frame: Frame, is_narrow: Callable[[Any], bool] = _has_narrow_dtype
    ) -> Matrix:
        """Plain numbers go a block at a time, and are not copied if one block holds them all."""
        if isinstance(frame, Sparse):
            readers = {j: self._readers[j] for j in sorted({*self._named, *self.times})}
            return frame.coded(
                {j: own.column(frame.column(j), frame.label(j)) for j, own in readers.items()}
            )
        blocks = frame.blocks()
        in_blocks = sum(len(values) for _, values in blocks)
        others = [] if in_blocks == self.n_features else outside(blocks, self.n_features)
        for j in sorted({*others, *self._named, *self.times}):
            values = self._readers[j].column(frame.column(j), frame.label(j))
            blocks.append((slice(j, j + 1), values[None]))
        dtype = np.float32 if all(is_narrow(values) for _, values in blocks) else np.float64
        places, values = blocks[0]
        if len(blocks) == 1 and isinstance(places, slice) and (places.step or 1) > 0:
            return values.T.astype(dtype, copy=False)
        x: Matrix = np.empty((self.n_features, frame.n_rows), dtype)
        for places, values in blocks:
            x[places] = values
        return x.T

    def _warn_of_unknown(self, frame: Frame, j: int, values: Iterable[Any]) -> None:
        """Of a column that was coded as gaps alone."""
        value = next((value for value in values if not is_missing(value)), None)
        if value is None or not any(self._named[j]):
            return
        message = (
            f"{frame.label(j)} holds no category that the model knows, so it counts as missing. It "
            f"holds {reprlib.repr(value)}, and the model knows {reprlib.repr(self._named[j])}."
        )
        if frame.n_rows == 1 and len(self._lone_unknowns) < _MOST_LONE_UNKNOWNS:
            self._lone_unknowns.add(message)
        if frame.n_rows > 1 or message in self._lone_unknowns:
            warn(message)
