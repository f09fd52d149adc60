"""What a pattern forest has learned."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from stillwood._targets import encode, read_labels
from stillwood.plot._canvas import BLUE, GREY, INK, PLAIN, RED, axes
from stillwood.plot._series_panels import expect_model, in_channel, panels, title
from stillwood.series._base_forest import BasePatternForest
from stillwood.series._collections import SeriesLike
from stillwood.series._motifs import MotifMatch

#: The most series that are searched for an example.
_MOST_EXAMPLES = 300
#: A pattern whose range is less than this share of the series' is drawn to a scale of its own.
_LEAST_RELIEF = 0.2
#: A short pattern is drawn among this many samples, not all, so that its shape can be seen.
_LEAST_SHOWN = 64


def _is_swamped(match: MotifMatch) -> bool:
    """Whether the series varies so much more than the pattern that this would look flat on it."""
    return bool(np.ptp(match.levels) < _LEAST_RELIEF * np.ptp(match.view))


def _draw_match(panel: Axes, match: MotifMatch, rate: float | None) -> None:
    """The series, the running means that the pattern is compared with, and the pattern."""
    width, step = max(match.span // len(match.levels), 1), 1 / (rate or 1)
    times = np.arange(len(match.view)) * step
    edges = (match.start - 0.5 + np.linspace(0, match.span, len(match.levels) + 1)) * step
    panel.plot(times, match.view, color=GREY, linewidth=0.8, alpha=0.6)
    panel.axvspan(edges[0], edges[-1], color=RED, alpha=0.1, linewidth=0)
    means = sliding_window_view(match.view, width).mean(axis=1)
    panel.plot(times[: len(means)] + (width - 1) / 2 * step, means, color=INK, linewidth=1)
    panel.plot(np.repeat(edges, 2)[1:-1], np.repeat(match.levels, 2), color=RED, linewidth=2)
    panel.margins(x=0.01)
    shown_span = max(4 * match.span, _LEAST_SHOWN)
    if shown_span < len(times):
        first = np.clip(match.start + (match.span - shown_span) // 2, 0, len(times) - shown_span)
        panel.set_xlim((first - 0.5) * step, (first + shown_span - 0.5) * step)
    if rate:
        panel.xaxis.set_major_locator(MaxNLocator(5))
        panel.xaxis.set_major_formatter("{x:g} s")
    if match.span and _is_swamped(match):
        shown = np.r_[match.levels, means[match.start : match.start + match.span - width + 1]]
        margin = max(np.ptp(shown) / 2, 1e-6 * np.ptp(match.view))
        panel.set_ylim(shown.min() - margin, shown.max() + margin)


def top_patterns(
    model: BasePatternForest,
    X: SeriesLike,
    y: ArrayLike | None = None,
    n_patterns: int = 6,
    *,
    ax: Axes | None = None,
) -> Axes:
    """Draw a forest's most important patterns, each on the series of ``X`` that it fits best.

    The series is grey, and the means over the pattern's segments, which it is compared with, are
    black. With class labels ``y``, each title names the class whose series lie nearest on average.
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
    ax, made = panels(ax, len(motifs), 3 if len(motifs) != 4 else 2, (3.8, 2.6), 3)
    for panel, motif in zip(made, motifs, strict=True):
        matches = [model.match_pattern(motif.number, collection[i]) for i in cases]
        distances = np.array([match.distance for match in matches])
        seen = np.isfinite(distances)  # The others have no values in the channel.
        counts = np.bincount(codes, seen)
        sums = np.bincount(codes, np.where(seen, distances, 0))
        nearest = np.where(counts > 0, sums / np.maximum(counts, 1), np.inf).argmin()
        match = matches[np.where(codes == nearest, distances, np.inf).argmin()]
        _draw_match(panel, match, model._layout.get("rate_as_seen"))
        owner = "" if classes is None else f", nearest to class {classes[nearest]}"
        notes = [] if motif.invariance == "none" else [f"at any {motif.invariance}"]
        notes += ["magnified"] if _is_swamped(match) else []
        title(
            panel,
            f"pattern {motif.number} ({motif.importance:.1%}){owner}",
            f"{motif.view}{in_channel(model, motif.channel)}",
            ", ".join(notes),
        )
    return ax


def time_importances(model: BasePatternForest, n_bins: int = 48, *, ax: Axes | None = None) -> Axes:
    """Draw a forest's importance along time: a curve for one channel, a row for each of several."""
    expect_model(model, BasePatternForest)
    shares = model.time_importances(n_bins)
    relative, label = shares * shares.size, "importance (1 is average)"
    ax = axes(ax, (7.0, max(2.6, 1.0 + 0.3 * len(shares))))
    duration = model._layout.get("duration")
    end = duration or 100
    ax.set_xlabel("time, in seconds" if duration else "time, in % of the series")
    if len(shares) == 1:
        ax.stairs(relative[0], np.linspace(0, end, n_bins + 1), fill=True, color=BLUE)
        ax.set(xlim=(0, end), ylabel=label)
        return ax
    extent = (0, end, len(shares) - 0.5, -0.5)
    image = ax.imshow(
        relative, aspect="auto", cmap="Blues", vmin=0, extent=extent, interpolation="nearest"
    )
    totals = zip(model.channel_names_, shares.sum(axis=1), strict=True)
    ax.set_yticks(range(len(shares)), [f"{name} ({total:.0%})" for name, total in totals], **PLAIN)
    ax.figure.colorbar(image, ax=ax, label=label)
    return ax
