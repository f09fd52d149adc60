"""Pictures of bias and variance."""

from collections.abc import Mapping
from numbers import Real

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter

from stillwood._typing import Floats
from stillwood.plot._canvas import BLUE, GREY, INK, ORANGE, PLAIN, axes, expect, legend, tint
from stillwood.studies import BiasVariance, Comparison, Curve, Decomposition, VarianceSources
from stillwood.studies._report import decimals_for

_COLOURS = {"error": INK, "noise": tint(GREY, 0.6), "bias": BLUE, "variance": ORANGE}
_ABOVE = {"loc": "lower left", "bbox_to_anchor": (0, 1), "ncols": 4, "borderaxespad": 0.2}


def bias_variance(
    result: BiasVariance, *, decomposition: str | None = None, ax: Axes | None = None
) -> Axes:
    """Draw the error of a `stillwood.bias_variance` study and its parts, with standard errors."""
    expect(result, BiasVariance, "bias_variance")
    chosen = result.decomposition(decomposition)
    terms = chosen._terms
    ax = axes(ax, (6.4, 1.3 + 0.4 * len(terms)))
    values = np.array([getattr(chosen, term) for term in terms])
    margins = np.array([getattr(chosen.standard_errors, term) for term in terms])
    # The parts stand end to end beneath the error that they add up to.
    starts = np.concatenate([[0, 0], np.cumsum(values[1:-1])])
    colours = [tint(INK, 0.65), *(_COLOURS[term] for term in terms[1:])]
    ax.barh(range(len(terms)), values, 0.65, starts, color=colours)
    _finish_bars(ax, [chosen._label(term) for term in terms], starts + values, margins)
    _label_bars(ax, np.maximum(starts, starts + values), margins, values)
    ax.set_xlabel(chosen.title)
    ax.set_title(result.name, loc="left", **PLAIN)
    return ax


def comparison(
    result: Comparison, *, decomposition: str | None = None, ax: Axes | None = None
) -> Axes:
    """Draw each estimator of a `stillwood.compare` study as a bar of bias and variance.

    The whisker is the error, with its standard error. A negative part runs backwards, and is
    drawn thinner.
    """
    expect(result, Comparison, "compare")
    chosen = [one.decomposition(decomposition) for one in result.values()]
    ax = axes(ax, (7.2, 1.2 + 0.38 * len(chosen)))
    parts = chosen[0]._terms[1:]
    ends, reach = np.zeros((2, len(chosen)))
    bars = []
    for part in parts:
        values = np.array([getattr(one, part) for one in chosen])
        heights = np.where(values < 0, 0.3, 0.65)
        bars.append(ax.barh(range(len(chosen)), values, heights, ends, color=_COLOURS[part]))
        ends = ends + values
        reach = np.maximum(reach, ends)
    margins = np.array([one.standard_errors.error for one in chosen])
    _finish_bars(ax, list(result), ends, margins)
    _label_bars(ax, reach, margins, ends)
    legend(ax, [bar[0] for bar in bars], [chosen[0]._label(part) for part in parts], **_ABOVE)
    ax.set_xlabel(chosen[0].title)
    return ax


def _finish_bars(ax: Axes, names: list[str], ends: Floats, margins: Floats | None) -> None:
    if margins is not None:
        ax.errorbar(ends, range(len(names)), xerr=margins, fmt="none", ecolor=INK, lw=1, capsize=3)
    ax.set_yticks(range(len(names)), names, **PLAIN)
    ax.tick_params(axis="y", length=0)
    ax.set_ylim(len(names) - 0.45, -0.55)
    # Room for the figures at the ends of the bars.
    low, high = min(0.0, ax.dataLim.x0), ax.dataLim.x1
    ax.set_xlim(low, high + 0.14 * (high - low or 1))


def _label_bars(
    ax: Axes, ends: Floats, margins: Floats, values: Floats, spec: str | None = None
) -> None:
    for row, (end, value) in enumerate(zip(ends + np.nan_to_num(margins), values, strict=True)):
        label = format(value, spec or decimals_for(values))
        ax.annotate(label, (end, row), (5, 0), textcoords="offset points", va="center", size=9)


def bias_variance_curve(
    result: Curve, *, decomposition: str | None = None, ax: Axes | None = None
) -> Axes:
    """Draw a `stillwood.bias_variance_curve` study, with bands of one standard error."""
    expect(result, Curve, "bias_variance_curve")
    chosen = [one.decomposition(decomposition) for one in result.values()]
    ax = axes(ax)
    places = _place_values(ax, dict(zip(result, result.param_range, strict=True)))
    order = np.argsort(places)
    lines = [_draw_term(ax, places[order], [chosen[i] for i in order], t) for t in chosen[0]._terms]
    legend(ax, lines, [chosen[0]._label(term) for term in chosen[0]._terms], **_ABOVE)
    ax.set_ylim(bottom=min(0.0, ax.dataLim.y0))
    sizes = result.param_name == "n_train"
    ax.set_xlabel("learning sample size" if sizes else result.param_name, **PLAIN)
    ax.set_ylabel(chosen[0].title.replace(", by", ",\nby"))
    return ax


def _place_values(ax: Axes, values: Mapping[str, object]) -> Floats:
    """Numbers on a scale of their own, and anything else evenly spaced under its name."""
    if not all(
        isinstance(value, Real) and not isinstance(value, bool) for value in values.values()
    ):
        ax.set_xticks(range(len(values)), list(values), **PLAIN)
        return np.arange(len(values), dtype=np.float64)
    numbers = np.array(list(values.values()), dtype=np.float64)
    if numbers.min() > 0 and numbers.max() >= 16 * numbers.min():
        ax.set_xscale("log")
        if len(numbers) <= 10:
            ax.set_xticks(numbers, [f"{number:g}" for number in numbers])
            ax.minorticks_off()
    return numbers


def _draw_term(ax: Axes, places: Floats, chosen: list[Decomposition], term: str) -> Line2D:
    values = np.array([getattr(one, term) for one in chosen])
    margins = np.array([getattr(one.standard_errors, term) for one in chosen])
    colour = _COLOURS[term]
    ax.fill_between(places, values - margins, values + margins, color=colour, alpha=0.18, lw=0)
    return ax.plot(places, values, "o-", color=colour, markersize=4)[0]


def variance_sources(
    result: VarianceSources, *, decomposition: str | None = None, ax: Axes | None = None
) -> Axes:
    """Draw the shares of a tree's variance that `stillwood.variance_sources` found."""
    expect(result, VarianceSources, "variance_sources")
    shares = result.shares(decomposition)
    values = np.nan_to_num(list(shares.values()))
    ax = axes(ax, (6.4, 2.2))
    ax.barh(range(len(values)), values, 0.65, color=ORANGE)
    _finish_bars(ax, list(shares), values, None)
    _label_bars(ax, np.maximum(values, 0), np.zeros(len(values)), values, ".0%")
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.set_xlabel(
        f"share of the variance in the\n{result['free'].decomposition(decomposition).title}"
    )
    return ax
