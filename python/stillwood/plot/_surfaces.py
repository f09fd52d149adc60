"""What a model predicts over the plane of two features."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from numpy.typing import ArrayLike

from stillwood import _targets
from stillwood._sparse import dense
from stillwood._table_estimator import TableEstimator
from stillwood._tables import TableCoder
from stillwood._typing import Floats, Matrix, TableLike
from stillwood.plot._axes import mark
from stillwood.plot._canvas import INK, PLAIN, axes, class_colours, feature_name, legend

_MOST_POINTS = 2000
_CELLS_AT_ONCE = 2**22
_DOTS: dict[str, Any] = {"s": 18, "edgecolors": INK, "linewidths": 0.3, "zorder": 3}


@dataclass(frozen=True)
class _Table:
    """A table as a model reads it."""

    x: Matrix
    coder: TableCoder
    predict: Callable[[Matrix], Any]

    @classmethod
    def read(cls, model: Any, X: TableLike) -> "_Table":
        if isinstance(model, TableEstimator):
            return cls(dense(model._code(X)), model._coder, model._fitted().predict)
        names = list(getattr(model, "feature_names_in_", []))
        method = model.predict_proba if hasattr(model, "classes_") else model.predict

        def predict(grid: Matrix) -> Any:
            return method(type(X)(dict(zip(names, grid.T, strict=True))) if names else grid)

        x = np.asarray(X, dtype=np.float64)
        return cls(x, TableCoder(x.shape[1], names, {}), predict)

    @property
    def names(self) -> list[str]:
        return self.coder.names

    def column(self, feature: int | str) -> int:
        if feature not in (self.names if isinstance(feature, str) else range(self.x.shape[1])):
            raise ValueError(f"feature {feature!r} is not a column of X")
        index = self.names.index(feature) if isinstance(feature, str) else feature
        if index in self.coder.categories or np.isnan(self.x[:, index]).all():
            raise ValueError(f"feature {feature!r} holds no numbers, so it cannot be an axis")
        return index

    def typical(self, index: int) -> float:
        values = self.x[~np.isnan(self.x[:, index]), index]
        if not len(values):
            return np.nan
        is_category = index in self.coder.categories
        return float(np.bincount(values.astype(int)).argmax() if is_category else np.median(values))

    def predict_over(self, pair: list[int], plane: Floats) -> Floats:
        """At each point of a plane of two features, with the others at typical values."""
        row = [self.typical(index) for index in range(self.x.shape[1])]
        predictions = []
        for points in np.array_split(plane, 1 + len(plane) * len(row) // _CELLS_AT_ONCE):
            grid = np.tile(row, (len(points), 1))
            grid[:, pair] = points
            # An ordered category fills the band around its code.
            grid[:, list(self.coder.ordered)] = grid[:, list(self.coder.ordered)].round()
            predictions.append(self.predict(grid))
        return np.concatenate(predictions, dtype=np.float64)

    def span(self, index: int, resolution: int) -> Floats:
        low, high = np.nanmin(self.x[:, index]), np.nanmax(self.x[:, index])
        margin = 0.05 * (high - low or 1)
        margin = 0.49 if index in self.coder.ordered else margin
        return np.linspace(low - margin, high + margin, resolution, dtype=np.float64)


def decision_surface(
    model: Any,
    X: TableLike,
    y: ArrayLike | None = None,
    *,
    features: Sequence[int | str] = (0, 1),
    resolution: int = 250,
    ax: Axes | None = None,
) -> Axes:
    """Draw a fitted model's predictions over two features.

    For a classifier, the colour is that of the likeliest class, paler where it is less sure, and
    lines mark the boundaries.

    Parameters
    ----------
    model : fitted regressor of one output, or classifier with ``predict_proba``
    X : table
        Gives the range of the two features. The others are held at their median, or their
        commonest category.
    y : array-like, default=None
        If given, the rows are drawn too, up to 2,000 of them.
    features : two indices or names, default=(0, 1)
    resolution : int, default=250
        Points along each axis.
    """
    table = _Table.read(model, X)
    if len(features) != 2 or table.column(features[0]) == table.column(features[1]):
        raise ValueError(f"features must name two different columns; got {features!r}")
    if resolution < 2:
        raise ValueError(f"resolution must be at least 2; got {resolution}")
    pair = [table.column(feature) for feature in features]
    across, up = (table.span(index, resolution) for index in pair)
    plane = np.stack(np.meshgrid(across, up), axis=-1).reshape(-1, 2)
    values = table.predict_over(pair, plane).reshape(resolution, resolution, -1)

    ax = axes(ax, (5.6, 4.4))
    rows = np.arange(0, len(table.x), -(-len(table.x) // _MOST_POINTS))
    points = None if y is None else (table.x[rows][:, pair].T, np.asarray(y).ravel()[rows])
    if hasattr(model, "classes_"):
        _draw_classes(ax, across, up, values, model.classes_, points)
    else:
        _draw_values(ax, across, up, values, points)
    ax.set_xlabel(feature_name(table.names, pair[0]), **PLAIN)
    ax.set_ylabel(feature_name(table.names, pair[1]), **PLAIN)
    mark(ax.xaxis, table.coder, pair[0])
    mark(ax.yaxis, table.coder, pair[1])
    return ax


def _image(ax: Axes, across: Floats, up: Floats, pixels: Any) -> Any:
    extent = (across[0], across[-1], up[0], up[-1])
    return ax.imshow(pixels, extent=extent, origin="lower", aspect="auto", interpolation="nearest")


def _draw_classes(
    ax: Axes, across: Floats, up: Floats, probabilities: Floats, classes: Any, points: Any
) -> None:
    colours = class_colours(len(classes))
    likeliest = probabilities.argmax(axis=2)
    ranked = np.sort(probabilities, axis=2)
    lead = ranked[..., -1] - (ranked[..., -2] if len(classes) > 1 else 0)
    _image(ax, across, up, 1 - 0.35 * lead[..., None] * (1 - to_rgba_array(colours)[likeliest, :3]))
    for code in np.unique(likeliest)[:-1]:
        others = np.delete(probabilities, code, axis=2).max(axis=2)
        ax.contour(across, up, probabilities[..., code] - others, [0], colors=INK, linewidths=0.9)
    (xs, ys), labels = points or (np.empty((2, 0)), np.empty(0))
    codes = _targets.codes_among(classes, labels)
    dots = [
        ax.scatter(xs[codes == code], ys[codes == code], c=colour, **_DOTS)
        for code, colour in enumerate(colours)
    ]
    legend(ax, dots, _targets.class_names(classes), frameon=True, fontsize=9, loc="upper left")


def _draw_values(ax: Axes, across: Floats, up: Floats, values: Floats, points: Any) -> None:
    if values.shape[2] != 1:
        raise ValueError(f"a surface shows one output, but the model has {values.shape[2]}")
    image = _image(ax, across, up, values[..., 0])
    if points is not None:
        (xs, ys), targets = points
        ax.scatter(xs, ys, c=targets, norm=image.norm, **_DOTS)
    ax.figure.colorbar(image, ax=ax, label="prediction")


def crisp_and_soft(
    model: TableEstimator,
    X: TableLike,
    y: ArrayLike | None = None,
    *,
    features: Sequence[int | str] = (0, 1),
    resolution: int = 250,
    ax: Sequence[Axes] | None = None,
) -> Sequence[Axes]:
    """Draw the `decision_surface` of a soft model beside that of the same trees without noise.

    ``ax`` is a pair of axes, and a pair is returned.
    """
    if not isinstance(model, TableEstimator):
        raise TypeError(f"expected a Stillwood model of tables; got {type(model).__name__}")
    levels = model._fitted().noise_levels
    if not any(levels):
        raise ValueError("the model is crisp; fit it with a noise_level, or use with_noise_level")
    if ax is None:
        import matplotlib.pyplot as plt

        ax = list(plt.subplots(1, 2, figsize=(9.6, 4.4), sharey=True, layout="constrained")[1])
    soft_title = f"soft, noise level {levels[0]:.2g}" if len(levels) == 1 else "soft"
    panels = {"crisp": model.with_noise_level(0), soft_title: model}
    for panel, (title, shown) in zip(ax, panels.items(), strict=True):
        decision_surface(shown, X, y, features=features, resolution=resolution, ax=panel)
        panel.set_title(title)
    ax[1].set_ylabel("")
    return ax
