"""A picture of a model's intervals against what came true."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from stillwood import _targets
from stillwood._typing import Floats
from stillwood._uncertainty import Intervals
from stillwood.plot._canvas import BLUE, INK, RED, axes, legend, tint

_MOST_ROWS = 300


def intervals(
    model: Any, X: Any, y: ArrayLike, coverage: float = 0.9, *, ax: Axes | None = None
) -> Axes:
    """Draw each row's interval and its outcome, with the rows in order of their predictions.

    ``X`` and ``y`` should be rows that the model has not seen. The title counts all of them, and at
    most 300, evenly spaced in that order, are drawn. An infinite end runs to the edge.
    """
    if not isinstance(model, Intervals):
        raise TypeError(f"expected a Stillwood regressor; got {type(model).__name__}")
    regressor: Any = model
    low, high = model.predict_interval(X, coverage).T
    predicted, outcomes = regressor.predict(X), _targets.read_targets(y).ravel()
    if len(outcomes) != len(predicted) or not len(outcomes):
        raise ValueError(f"y has {len(outcomes)} values for {len(predicted)} rows")
    if not np.isfinite(outcomes).all():
        raise ValueError(f"y is not finite at row {np.flatnonzero(~np.isfinite(outcomes))[0]}")
    return draw_intervals(low, high, predicted, outcomes, coverage, ax)


def draw_intervals(
    low: Floats, high: Floats, predicted: Floats, outcomes: Floats, coverage: float, ax: Axes | None
) -> Axes:
    inside = (low <= outcomes) & (outcomes <= high)
    places = np.linspace(0, len(inside) - 1, min(len(inside), _MOST_ROWS)).round().astype(int)
    rows = np.argsort(predicted, kind="stable")[places]

    ax = axes(ax)
    [line] = ax.plot(places, predicted[rows], color=BLUE, linewidth=1.2)
    marks = [
        ax.scatter(places[some], outcomes[rows][some], s=size, c=colour, marker=marker, zorder=3)
        for some, size, colour, marker in [
            (inside[rows], 5, INK, "o"),
            (~inside[rows], 18, RED, "x"),
        ]
    ]
    ends = np.array([low[rows], high[rows]])
    if not np.isfinite(ends).all():
        ends = ends.clip(*ax.set_ylim(ax.get_ylim()))
    bars = ax.vlines(places, ends[0], ends[1], color=tint(BLUE, 0.35), zorder=1)
    legend(ax, [bars, line, *marks], ["interval", "prediction", "outcome inside", "outside"])
    ax.set(
        xlabel="rows, in order of prediction",
        ylabel="target",
        title=f"{100 * coverage:g}% intervals hold {inside.mean():.1%} of {len(inside):,} outcomes",
    )
    return ax
