from collections.abc import Callable, Iterable, Sequence
from typing import Any, final

import numpy as np
from numpy.typing import NDArray

from stillwood._core import Model, Options

_Matrix = NDArray[np.floating[Any]]
_Floats = NDArray[np.float64]
_Integers = NDArray[np.int64]
_Report = Callable[[int, int], None] | None
_Parts = list[list[tuple[int, float]]]
_Windows = tuple[_Integers, _Integers, _Floats]

def resample(
    x: Iterable[_Matrix], n_channels: int, points: int | None, method: str
) -> list[_Floats]: ...
def piecewise_constant(
    series: _Matrix, n_segments: int | None, max_segments: int
) -> list[tuple[int, float]]: ...
def segments_of(samples: Sequence[Sequence[float]]) -> _Parts: ...
def describe(parts: _Parts) -> str: ...
def match(parts: _Parts, series: _Matrix) -> tuple[float, list[int]]: ...
def predict(model: Model, x: Iterable[_Matrix], n_jobs: int, report: _Report) -> _Floats: ...
def match_path(
    model: Model, series: _Matrix
) -> tuple[list[tuple[int, int, float, list[int], float, bool]], int]: ...
def layout(model: Model) -> dict[str, Any]: ...
def patterns(model: Model) -> list[tuple[int, _Parts]]: ...
def motifs(model: Model) -> list[tuple[int, float, int, str, str, _Floats, int, str]]: ...
def match_motif(
    model: Model, index: int, series: _Matrix
) -> tuple[float, int, int, _Floats, _Floats]: ...
def time_importances(model: Model, n_bins: int) -> _Floats: ...
def feature_values(model: Model, x: Iterable[_Matrix], n_jobs: int) -> _Floats: ...
def feature_names(model: Model) -> list[str]: ...

@final
class Stream:
    def __init__(self, model: Model, memory: int | None) -> None: ...
    def update(self, samples: _Matrix) -> _Floats: ...

@final
class Dataset:
    def __init__(
        self,
        x: Iterable[_Matrix],
        *,
        labels: NDArray[np.integer[Any]] | None = None,
        targets: _Matrix | None = None,
        weights: _Floats | None = None,
        groups: NDArray[np.integer[Any]] | None = None,
        classes: Sequence[str] = ...,
        channel_names: Sequence[str] = ...,
    ) -> None: ...

def fit(options: Options, data: Dataset, validation: Dataset | None, report: _Report) -> Model: ...
def plan_windows(
    options: Options,
    data: Dataset,
    validation: Dataset | None,
    trial: Callable[[int, _Windows, list[int]], _Floats],
    report: _Report,
) -> tuple[int, _Windows]: ...
def describe_classes(
    options: Options, data: Dataset
) -> list[tuple[int, _Parts, int, float, float, float, int]]: ...
def prototypes(
    model: Model, data: Dataset, count: int, tree: int
) -> list[tuple[int, _Floats, _Floats, int, int, int]]: ...
