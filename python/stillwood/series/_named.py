"""Arrays of series that remember their channels' names, their spacing, and which cases overlap."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from stillwood._typing import Integers, Matrix


class Sampling(NamedTuple):
    """What series say of themselves besides their values. A model holds later ones to it."""

    names: Sequence[str] = ()
    #: The time between samples, if their stamps were bare numbers, whose unit is not known.
    step: float | None = None
    #: In hertz.
    rate: float | None = None

    def step_for(self, in_seconds: bool) -> float | None:
        """The spacing that stamps of one kind should have."""
        return 1 / self.rate if in_seconds and self.rate else self.step


UNKNOWN = Sampling()


class NamedSeries(np.ndarray[Any, np.dtype[Any]]):
    """An array of shape (channels, time) or (cases, channels, time), that knows where it is from.

    ``channel_names``, and ``sample_rate`` in hertz or None, follow indexing, arithmetic, copies,
    pickles and `numpy.concatenate` of cases.
    """

    _sampling: Sampling
    #: By case. Windows that share samples are in one group.
    _groups: Integers | None

    @property
    def channel_names(self) -> list[str]:
        return list(self._sampling.names)

    @property
    def sample_rate(self) -> float | None:
        return self._sampling.rate

    def __array_finalize__(self, source: Any) -> None:
        names, step, rate = sampling_of(source)
        shape = getattr(source, "shape", ())
        if self.ndim < 2 or self.shape[-1:] != shape[-1:]:
            step = rate = None
        self._sampling = Sampling(names if self.shape[-2:-1] == (len(names),) else (), step, rate)
        same_cases = self.ndim >= 2 and self.shape[:1] == shape[:1]
        self._groups = groups_of(source) if same_cases else None

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if array.ndim == 0 else super().__array_wrap__(array, context)

    def __array_function__(self, function: Any, types: Any, arguments: Any, keywords: Any) -> Any:
        if function is np.roll and arguments and arguments[0] is self:
            return np.roll(np.asarray(self), *arguments[1:], **keywords)
        result = super().__array_function__(function, types, arguments, keywords)
        return _joined(np.asarray(result), arguments[0]) if function is np.concatenate else result

    def take(self, indices: Any, axis: Any = None, out: Any = None, mode: Any = "raise") -> Any:
        if axis is None or out is not None:
            return np.asarray(self).take(indices, axis, out, mode)
        places = np.arange(self.shape[axis]).take(indices, mode=mode)
        return self[(slice(None),) * (axis % self.ndim) + (places,)]

    def __getitem__(self, key: Any) -> Any:
        part = super().__getitem__(key)
        if not isinstance(part, NamedSeries) or min(part.ndim, self.ndim) < 2 or part.size == 0:
            return part
        names, step, rate = self._sampling
        channels = self._places(key, -2) if names else None
        names = () if channels is None else [names[c] for c in channels]
        instants = self._places(key, -1) if step or rate else None
        strides = [] if instants is None else np.unique(np.diff(instants)).tolist() or [1]
        stride = strides[0] if len(strides) == 1 and strides[0] > 0 else None
        part._sampling = Sampling(
            names, stride and step and step * stride, stride and rate and rate / stride
        )
        cases = None if self._groups is None else self._places(key, 0)
        part._groups = None if cases is None or self._groups is None else self._groups[cases]
        return part

    def _places(self, key: Any, axis: int) -> Integers | None:
        """The places along an axis that a key picks, or None if they do not lie along it."""
        shape = [1] * self.ndim
        shape[axis] = -1
        places = np.arange(self.shape[axis], dtype=np.int32).reshape(shape)
        picked = np.moveaxis(np.broadcast_to(places, self.shape)[key], axis, -1)
        line = picked[(0,) * (picked.ndim - 1)]
        repeated = axis != 0 and len(np.unique(line)) < len(line)
        return None if repeated or (picked != line).any() else line

    def __reduce__(self) -> Any:
        return described, (np.asarray(self), self._sampling, self._groups)


def _joined(whole: Matrix, parts: Sequence[Any]) -> Matrix:
    """What collections that were put one after another still say."""
    if whole.ndim != 3 or any(np.shape(part)[1:] != whole.shape[1:] for part in parts):
        return whole
    samplings, groups = list(map(sampling_of, parts)), list(map(groups_of, parts))
    shared = (
        field[0] if all(value == field[0] for value in field) else unknown
        for field, unknown in zip(zip(*samplings, strict=True), UNKNOWN, strict=True)
    )
    known = [own for own in groups if own is not None]
    all_groups = np.concatenate(known) if len(known) == len(groups) else None
    return described(whole, Sampling._make(shared), all_groups)


def described(array: Matrix, sampling: Sampling, groups: Integers | None = None) -> Matrix:
    if not any(sampling) and groups is None:
        return array
    named = array.view(NamedSeries)
    named._sampling, named._groups = sampling._replace(names=list(sampling.names)), groups
    return named


def sampling_of(array: Any) -> Sampling:
    return array._sampling if isinstance(array, NamedSeries) else UNKNOWN


def groups_of(array: Any) -> Integers | None:
    return array._groups if isinstance(array, NamedSeries) else None


def stacked(series: list[Matrix], sampling: Sampling) -> Matrix | list[Matrix]:
    """One array if the series are equally long, or else a list."""
    if len({x.shape for x in series}) == 1:
        return described(np.stack(series), sampling)
    return [described(x, sampling) for x in series]
