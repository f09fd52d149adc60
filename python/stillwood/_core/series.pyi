from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar, final

import numpy as np
from numpy.typing import NDArray

from stillwood._core import Dataset as TableDataset
from stillwood._core import Model, Options, TimeKind

_Matrix = NDArray[np.floating[Any]]
_Floats = NDArray[np.float64]
_Report = Callable[[int, int], None] | None
_Parts = list[list[tuple[int, float]]]
_Spectrum = tuple[float, _Floats, _Floats]
_Classify = TypeVar("_Classify", bound=Callable[[_Floats], _Floats])

def resample(
    x: Iterable[_Matrix], n_channels: int, points: int | None, method: str, needed: int = 1
) -> list[_Floats]: ...
def check_channels_to_learn(x: Iterable[_Matrix], names: Sequence[str]) -> None: ...
def check_channel_names(known: Sequence[str], given: Sequence[str], name: str) -> None: ...
def piecewise_constant(
    series: _Matrix, n_segments: int | None, max_segments: int
) -> list[tuple[int, float]]: ...
def segments_of(samples: Sequence[Sequence[float]]) -> _Parts: ...
def describe(parts: _Parts, rate: float | None = None) -> str: ...
def match(parts: _Parts, series: _Matrix) -> tuple[float, list[int]]: ...
def predict(
    model: Model,
    x: Iterable[_Matrix],
    n_jobs: int,
    report: _Report,
    case_values: _Matrix | None = None,
) -> _Floats: ...
def predict_quantiles(
    model: Model,
    x: Iterable[_Matrix],
    request: Sequence[float],
    n_jobs: int,
    report: _Report,
    case_values: _Matrix | None,
) -> _Floats: ...
def predict_interval(
    model: Model,
    x: Iterable[_Matrix],
    request: float,
    n_jobs: int,
    report: _Report,
    case_values: _Matrix | None,
) -> _Floats: ...
def predict_set(
    model: Model,
    x: Iterable[_Matrix],
    request: float,
    n_jobs: int,
    report: _Report,
    case_values: _Matrix | None,
) -> NDArray[np.uint8]: ...
def match_path(
    model: Model, series: _Matrix
) -> tuple[list[tuple[int, int, float, list[int], float, bool]], int]: ...
def layout(model: Model) -> dict[str, Any]: ...
def patterns(model: Model) -> list[tuple[int, _Parts]]: ...
def motifs(model: Model) -> list[tuple[int, float, int, str, str, _Floats, int, str, int]]: ...
def match_motif(
    model: Model, index: int, series: _Matrix
) -> tuple[float, int, int, _Floats, _Floats]: ...
def time_importances(model: Model, n_bins: int) -> _Floats: ...
def feature_values(
    model: Model, x: Iterable[_Matrix], n_jobs: int, case_values: _Matrix | None
) -> _Floats: ...
def case_columns(model: Model) -> tuple[Any, ...] | None: ...
def case_value_importances(model: Model) -> _Floats: ...
def explain(
    model: Model, series: _Matrix, case_values: _Matrix | None
) -> tuple[_Floats, _Floats, _Floats, _Floats, _Spectrum, _Spectrum]: ...
def novelty(
    model: Model, x: Iterable[_Matrix], n_jobs: int, report: _Report, case_values: _Matrix | None
) -> _Floats: ...
def unusual_tests(
    model: Model, series: _Matrix, case_values: _Matrix | None, most: int
) -> list[tuple[str, float, float, float, float, int]]: ...
def novelty_limit(model: Model) -> float: ...
def novelty_account(model: Model) -> dict[str, Any] | None: ...
def pool(model: Model) -> dict[str, Any]: ...
def feature_names(model: Model) -> list[str]: ...
def parse_stamps(kind: TimeKind, texts: Sequence[str]) -> NDArray[np.int64]: ...

DEFAULT_MEMORY: int

@final
class ForeignModel:
    def __init__(
        self, layout: dict[str, Any], width: int, classify: Callable[[_Floats], _Floats]
    ) -> None: ...
    def predict(self, x: Iterable[_Matrix], report: _Report) -> _Floats: ...

@final
class Stream:
    def __init__(
        self,
        model: Model | ForeignModel,
        memory: int | None,
        step: int,
        window: int | None = None,
        case_values: Sequence[float] = ...,
    ) -> None: ...
    def reset(self) -> None: ...
    def state(self) -> bytes: ...
    def restore(self, state: bytes) -> None: ...
    def novelty(self) -> float: ...
    def update(self, samples: _Matrix, novelties: _Floats | None = None) -> _Floats: ...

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
        sample_rate: float | None = None,
        case_values: TableDataset | None = None,
    ) -> None: ...

def fit(
    options: Options,
    data: Dataset,
    validation: Dataset | None,
    report: _Report,
    out_of_bag: _Floats | None = None,
) -> Model: ...
def fit_foreign(
    options: Options,
    data: Dataset,
    validation: Dataset | None,
    learn: Callable[[_Floats, NDArray[np.int32], _Floats], _Classify],
    report: _Report,
) -> tuple[dict[str, Any], _Classify]: ...
def describe_classes(
    options: Options, data: Dataset
) -> list[tuple[int, _Parts, int, float, float, float, int]]: ...
def prototypes(
    model: Model, data: Dataset, count: int, tree: int
) -> list[tuple[int, _Floats, _Floats, int, int, int]]: ...
