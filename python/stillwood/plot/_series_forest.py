"""What a pattern forest has learned."""

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from stillwood._targets import encode, read_labels
from stillwood.plot._canvas import BLUE, GREY, PLAIN, RED, axes
from stillwood.plot._series_panels import expect_model, in_channel, panels, title
from stillwood.series._collections import SeriesLike
from stillwood.series._pattern_forest import BasePatternForest

#: The most series that are searched for an example.
_MOST_EXAMPLES = 300


def top_patterns(
    model: BasePatternForest,
    X: SeriesLike,
    y: ArrayLike | None = None,
    n_patterns: int = 6,
    *,
    ax: Axes | None = None,
) -> Axes:
    """Draw a forest's most important patterns, each on the series of ``X`` that it fits best.

    With class labels ``y``, each title names the class whose series lie nearest on average.
    """
    expect_model(model, BasePatternForest)
    motifs, collection = model.top_patterns(n_patterns), model._read(X)
    if not motifs:
        raise ValueError("the forest's trees use no pattern")
    cases = np.random.default_rng(0).permutation(len(collection))[:_MOST_EXAMPLES]
    classes, codes = None, np.zeros(len(cases), dtype=np.int64)
    if y is not None and model._task == "classification":
        labels = read_labels(y)
        if len(labels) != len(collection):
            raise ValueError(f"y has {len(labels)} labels for {len(collection)} series")
        classes, codes = encode(labels[cases])
    ax, made = panels(ax, len(motifs), 3 if len(motifs) != 4 else 2, (3.8, 2.4))
    for panel, motif in zip(made, motifs, strict=True):
        matches = [model.match_pattern(motif.number, collection[i]) for i in cases]
        distances = np.array([match.distance for match in matches])
        seen = np.isfinite(distances)  # The others have no values in the channel.
        counts = np.bincount(codes, seen)
        sums = np.bincount(codes, np.where(seen, distances, 0))
        nearest = np.where(counts > 0, sums / np.maximum(counts, 1), np.inf).argmin()
        match = matches[np.where(codes == nearest, distances, np.inf).argmin()]
        edges = match.start - 0.5 + np.linspace(0, match.span, len(match.levels) + 1)
        panel.plot(match.view, color=GREY, linewidth=1)
        panel.axvspan(edges[0], edges[-1], color=RED, alpha=0.1, linewidth=0)
        panel.plot(np.repeat(edges, 2)[1:-1], np.repeat(match.levels, 2), color=RED, linewidth=2)
        panel.margins(x=0.01)
        owner = "" if classes is None else f", nearest to class {classes[nearest]}"
        freedom = "" if motif.invariance == "none" else f", at any {motif.invariance}"
        title(
            panel,
            f"pattern {motif.number} ({motif.importance:.1%}){owner}",
            f"{motif.view}{in_channel(model, motif.channel)}{freedom}",
        )
    return ax


def time_importances(model: BasePatternForest, n_bins: int = 48, *, ax: Axes | None = None) -> Axes:
    """Draw a forest's importance along time: a curve for one channel, a row for each of several."""
    expect_model(model, BasePatternForest)
    shares = model.time_importances(n_bins)
    relative, label = shares * shares.size, "importance (1 is average)"
    ax = axes(ax, (7.0, max(2.6, 1.0 + 0.3 * len(shares))))
    ax.set_xlabel("time, in % of the series")
    if len(shares) == 1:
        ax.stairs(relative[0], np.linspace(0, 100, n_bins + 1), fill=True, color=BLUE)
        ax.set(xlim=(0, 100), ylabel=label)
        return ax
    extent = (0, 100, len(shares) - 0.5, -0.5)
    image = ax.imshow(
        relative, aspect="auto", cmap="Blues", vmin=0, extent=extent, interpolation="nearest"
    )
    totals = zip(model.channel_names_, shares.sum(axis=1), strict=True)
    ax.set_yticks(range(len(shares)), [f"{name} ({total:.0%})" for name, total in totals], **PLAIN)
    ax.figure.colorbar(image, ax=ax, label=label)
    return ax
