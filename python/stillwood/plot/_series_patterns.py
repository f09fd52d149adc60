"""Patterns: alone, in a tree, and where they match."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from stillwood._text import named_model
from stillwood._typing import Floats
from stillwood.plot._boxes import Box
from stillwood.plot._canvas import BLUE, GREEN, GREY, PINK, RED, axes
from stillwood.plot._series_panels import expect_model, in_channel, panels, title
from stillwood.plot._trees import draw_model, wrap
from stillwood.series import ClassDescription, Pattern, PatternTreeClassifier
from stillwood.series._collections import read_series

_PART_COLOURS = (RED, BLUE, GREEN, PINK)


def _draw_parts(ax: Axes, pattern: Pattern, starts: Sequence[float], shaded: bool) -> None:
    for k, (part, start) in enumerate(zip(pattern.segments, starts, strict=True)):
        colour = _PART_COLOURS[k % len(_PART_COLOURS)]
        edges = start - 0.5 + np.concatenate([[0], np.cumsum(part.lengths)])
        ax.plot(np.repeat(edges, 2)[1:-1], np.repeat(part.levels, 2), color=colour, linewidth=2)
        if shaded:
            ax.axvspan(edges[0], edges[-1], color=colour, alpha=0.12, linewidth=0)


def _draw_alone(ax: Axes, pattern: Pattern, least_width: float = 0) -> None:
    """The parts in a row, with a dotted line for the gap of any length between two."""
    parts = pattern.segments
    gap = 0.12 * max(len(pattern), least_width)
    ends = np.cumsum([part.lengths.sum() + gap for part in parts])
    _draw_parts(ax, pattern, [0, *ends[:-1]], shaded=False)
    for end, one, other in zip(ends, parts, parts[1:], strict=False):
        ax.plot(
            [end - gap - 0.5, end - 0.5],
            [one.levels[-1], other.levels[0]],
            ":",
            color=GREY,
            linewidth=1,
        )
    middle, width = (ends[-1] - gap - 1) / 2, 1.1 * max(ends[-1] - gap, least_width)
    ax.set_xlim(middle - width / 2, middle + width / 2)


def _draw_match(ax: Axes, values: Floats, pattern: Pattern, starts: Sequence[int]) -> None:
    ax.plot(values, color=GREY, linewidth=1)
    if starts:
        _draw_parts(ax, pattern, starts, shaded=True)
    ax.margins(x=0.01)


def pattern(pattern: Pattern, series: ArrayLike | None = None, *, ax: Axes | None = None) -> Axes:
    """Draw a pattern with a colour for each part: alone, or where it best fits one channel."""
    ax = axes(ax, (6.4, 2.6))
    if series is None:
        _draw_alone(ax, pattern)
        ax.set_xticks([])
        title(ax, *wrap(str(pattern), 80))
        return ax
    match = pattern.match(series)
    _draw_match(ax, read_series(series)[0].astype(np.float64), pattern, match.starts)
    title(ax, f"distance {match.distance:.4g}")
    ax.set_xlabel("time")
    return ax


def _rate_as_seen(model: PatternTreeClassifier) -> float | None:
    """Resampled series have none."""
    rate: float | None = None if model._layout["points"] else model.sample_rate_
    return rate


def pattern_tree(
    model: PatternTreeClassifier,
    *,
    class_names: Iterable[str] | None = None,
    max_depth: int | None = None,
    max_nodes: int | None = 31,
    precision: int | None = 3,
    ax: Axes | None = None,
) -> Axes:
    """Draw a pattern tree with its pattern in each test. All patterns share one scale.

    A dotted line joins two parts: anything may lie between them. The parameters are as in `tree`.
    """
    expect_model(model, PatternTreeClassifier)
    core = named_model(model, None, class_names)
    levels: dict[int, list[float]] = {}
    for channel, found in zip(model.pattern_channels_, model.patterns_, strict=True):
        levels.setdefault(channel, []).extend(np.concatenate([p.levels for p in found.segments]))
    longest = max(map(len, model.patterns_), default=0)
    rate = _rate_as_seen(model)

    def decorate(node: int, box: Box) -> Box:
        feature = int(model.tree_.feature[node])
        found, channel = model.patterns_[feature], model.pattern_channels_[feature]
        low, high = min(levels[channel]), max(levels[channel])
        room = (high - low) or abs(high) or 1.0

        def picture(inset: Axes) -> None:
            inset.axhline(0, color="#dddddd", linewidth=0.8)
            _draw_alone(inset, found, 0.6 * longest)
            inset.set_ylim(low - 0.12 * room, high + 0.12 * room)

        own = np.concatenate([part.levels for part in found.segments])
        span = f"{own.min():.3g}" + (f" to {own.max():.3g}" if len(set(own)) > 1 else "")
        test = core.conditions(precision)[node][0].replace(f" to pattern {feature}", "")
        return replace(
            box,
            heading=wrap(f"pattern {feature}{in_channel(model, channel)}"),
            picture=picture,
            details=[
                f"{span}, {len(found) / rate:.3g} s long" if rate else f"{span}, {len(found)} long",
                f"{test}?",
                f"{model.tree_.n_node_samples[node]:,} series",
            ],
        )

    return draw_model(
        core, decorate, max_depth=max_depth, max_nodes=max_nodes, precision=precision, ax=ax
    )


def match_path(model: PatternTreeClassifier, series: ArrayLike, *, ax: Axes | None = None) -> Axes:
    """Draw a series once for each test on its path, with the parts where they fit best."""
    expect_model(model, PatternTreeClassifier)
    path = model.match_path(series)
    ax, made = panels(ax, max(1, len(path.steps)), 1, (6.8, 1.75))
    verdict = f"so the class is {model.classes_[model.tree_.value[path.leaf].argmax()]}"
    if not path.steps:
        made[0].plot(path.series.T, color=GREY, linewidth=1)
        title(made[0], f"the tree has no test, {verdict}")
    for panel, step in zip(made, path.steps, strict=False):
        _draw_match(panel, path.series[step.channel], step.pattern, step.starts)
        answer = "is found" if step.found else "is not found"
        reason = f"distance {step.distance:.4g} {'<=' if step.found else '>'} {step.threshold:.4g}"
        if not step.starts:
            empty = np.isnan(path.series[step.channel, 0])
            reason = "the channel has no values" if empty else "it is longer than the series"
        text = f"pattern {step.feature} {answer}{in_channel(model, step.channel)}: {reason}"
        title(panel, f"{text}, {verdict}" if step is path.steps[-1] else text)
        for line in panel.lines[1:]:
            line.set(linestyle="-" if step.found else (0, (2, 1)))
    if rate := _rate_as_seen(model):
        ticks = np.asarray(MaxNLocator(6).tick_values(0, path.series.shape[1] / rate))
        seconds = ticks[(ticks >= 0) & (ticks * rate < path.series.shape[1])]
        for panel in made:
            panel.set_xticks(seconds * rate, [f"{time:.8g} s" for time in seconds])
    return ax


def class_descriptions(
    descriptions: Mapping[Any, ClassDescription],
    *,
    channel_names: Sequence[str] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the result of `describe_classes`: each class's pattern on the series it was cut from."""
    if not descriptions:
        raise ValueError("there are no descriptions to draw")
    ax, made = panels(ax, len(descriptions), 3 if len(descriptions) != 4 else 2, (3.5, 2.3))
    for panel, (label, found) in zip(made, descriptions.items(), strict=True):
        values = found.example[found.channel]
        _draw_match(panel, values, found.pattern, found.pattern.match(values).starts)
        where = f" (channel {found.channel})" if len(found.example) > 1 else ""
        if channel_names is not None:
            where = f" ({channel_names[found.channel]})"
        title(
            panel,
            f"class {label}{where}",
            f"recall {found.recall:.0%}, precision {found.precision:.0%}",
        )
    return ax
