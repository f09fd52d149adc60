"""Why a series gets its prediction, drawn on the series."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, Normalize

from stillwood.plot._canvas import BLUE, INK, PLAIN, RED, axes, expect, tint
from stillwood.series import SeriesExplanation
from stillwood.series._collections import read_count

_SHADES = LinearSegmentedColormap.from_list("shares", [tint(BLUE, 0.8), "white", tint(RED, 0.8)])
#: The case values that the title has room for.
_MOST_NAMED = 4


def series_explanation(
    explanation: SeriesExplanation,
    target: Any = None,
    *,
    max_channels: int = 8,
    ax: Axes | None = None,
) -> Axes:
    """Draw a pattern forest's ``explain`` on the signal: red speaks for the class, blue against.

    ``target`` is a class label, by default the predicted one, or the number of an output. Of many
    channels, those with the largest shares are drawn, each scaled to its own range.
    """
    expect(explanation, SeriesExplanation, "series.PatternForestClassifier.explain")
    k = explanation.index_of(target)
    shares = explanation.values[..., k]
    largest = np.argsort(-np.abs(shares).max(axis=1), kind="stable")
    shown = np.sort(largest[: read_count(max_channels, "max_channels")])
    step = 1 / (explanation.sample_rate or 1)
    times = np.arange(shares.shape[1]) * step
    ax = axes(ax, (8.0, 1.8 + 0.8 * len(shown)))
    limit = np.abs(shares).max() / step or 1
    image = ax.imshow(
        shares[shown] / step,
        _SHADES,
        Normalize(-limit, limit),
        aspect="auto",
        interpolation="nearest",
        extent=(-step / 2, times[-1] + step / 2, len(shown) - 0.5, -0.5),
    )
    for row, values in enumerate(explanation.series[shown]):
        middle = values.min() / 2 + values.max() / 2
        ax.plot(times, row - 0.8 * (values - middle) / (np.ptp(values) or 1), color=INK, lw=0.9)
    labels = [f"{explanation.channel_names[c]}\n{shares[c].sum():+.2g}" for c in shown]
    ax.set_yticks(range(len(shown)), labels, **PLAIN)
    ax.set_xlabel("time, in seconds" if explanation.sample_rate else "time, in samples")
    unit = "second" if explanation.sample_rate else "sample"
    ax.figure.colorbar(image, ax=ax, label=f"share per {unit}")
    own = explanation.case_shares[:, k]
    named = [
        f"{explanation.case_value_names[j]} {own[j]:+.2g}"
        for j in np.argsort(-np.abs(own))[:_MOST_NAMED]
    ]
    heading = f"{explanation.summary(target)}\n{', '.join(named)}".strip()
    ax.set_title(heading, loc="left", fontsize=10, **PLAIN)
    return ax
