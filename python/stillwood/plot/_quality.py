"""Pictures of predictions against what came true. Each takes the axes and arrays by row."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator
from scipy.stats import rankdata
from sklearn.metrics import precision_recall_curve

from stillwood._typing import Floats, Integers
from stillwood.plot._canvas import BLUE, GREEN, GREY, ORANGE, RED, legend, tint

_GUIDE: dict[str, Any] = {"color": GREY, "linewidth": 0.9, "linestyle": "--", "zorder": 1}
_MOST_DOTS = 500


def _bins(values: Floats, most: int, least_rows: int) -> Integers:
    """Each value's bin, numbered from 0 without a gap. Equal values share one."""
    n_bins = int(np.clip(len(values) // least_rows, 2, most))
    edges = np.quantile(values, np.linspace(0, 1, n_bins + 1)[1:-1])
    return np.unique(np.searchsorted(edges, values), return_inverse=True)[1]


def _means(bins: Integers, values: Any, weights: Floats) -> Floats:
    return np.asarray(np.bincount(bins, weights * values) / np.bincount(bins, weights))


def _in_percent(*axes: Any) -> None:
    for axis in axes:
        axis.set_major_formatter(FuncFormatter(lambda share, _: f"{100 * share:g}%"))


def calibration(ax: Axes, chances: Floats, happened: Any, weights: Floats) -> None:
    """How often an outcome came, among rows of like probabilities, with 95% Wilson intervals."""
    # The bins are between even in rows and even in range, so that rare values show too.
    spread = rankdata(chances) / len(chances) + chances / (chances.max() or 1)
    n_bins = np.clip(len(chances) // 40, 2, 10)
    bins = np.unique((spread * n_bins / 2.001).astype(int), return_inverse=True)[1]
    said, seen = _means(bins, chances, weights), _means(bins, happened, weights)
    n = np.bincount(bins, weights) ** 2 / np.bincount(bins, weights**2)
    shown = n >= min(5, n.max())
    said, seen, n = said[shown], seen[shown], n[shown]
    middle = (n * seen + 2) / (n + 4)
    reach = 2 * np.sqrt(n * seen * (1 - seen).clip(0) + 1) / (n + 4)
    top = min(1.0, 1.1 * max(said.max(), (middle + reach).max()))
    ax.plot([0, top], [0, top], **_GUIDE)
    ax.vlines(said, middle - reach, middle + reach, color=tint(BLUE, 0.4), linewidth=2)
    ax.plot(said, seen, "o-", color=BLUE, markersize=4.5, linewidth=1.4)
    ax.set(xlabel="predicted probability", ylabel="how often it came true")
    _in_percent(ax.xaxis, ax.yaxis)


def precision_and_recall(ax: Axes, chances: Floats, happened: Any, weights: Floats) -> None:
    """For each share of a class that is found, the share of the flagged rows that are right."""
    precision, recall, _ = precision_recall_curve(happened, chances, sample_weight=weights)
    steps = np.linspace(0.01, 1, 100)
    reached = np.searchsorted(recall[::-1], steps).clip(max=len(recall) - 1)
    curve = precision[::-1][reached]
    [model] = ax.plot(steps, curve, color=BLUE, linewidth=1.6)
    chance = ax.axhline(np.average(happened, weights=weights), **_GUIDE)
    legend(
        ax,
        [model, chance],
        ["model", "constant"],
        loc="upper right" if curve[70] < 0.75 else "center left",
    )
    ax.set(xlabel="recall: share of the class found", ylabel="precision", ylim=(0, 1.04))
    _in_percent(ax.xaxis, ax.yaxis)


def residuals(ax: Axes, predicted: Floats, outcomes: Floats, weights: Floats) -> None:
    """The errors by prediction: some of them as dots, and their mean among like predictions."""
    errors, bins = outcomes - predicted, _bins(predicted, 12, 30)
    some = slice(None, None, 1 + len(errors) // _MOST_DOTS)
    ax.axhline(0, **_GUIDE)
    [dots] = ax.plot(predicted[some], errors[some], ".", color=tint(BLUE, 0.45), markersize=3.5)
    means = _means(bins, errors, weights)
    [line] = ax.plot(_means(bins, predicted, weights), means, color=RED, linewidth=1.6)
    low, high = np.quantile(errors, [0.002, 0.998])  # One wild error must not flatten the rest.
    if low < high:
        low, high = min(low, means.min(), 0), max(high, means.max(), 0)
        ax.set_ylim(low - 0.08 * (high - low), high + 0.2 * (high - low))
    legend(ax, [dots, line], ["a row", "mean"], ncols=2, loc="upper left")
    ax.set(xlabel="prediction", ylabel="outcome less prediction")


def outcomes_by_prediction(ax: Axes, predicted: Floats, outcomes: Floats, weights: Floats) -> None:
    """Among rows of like predictions, the mean outcome and the range of most outcomes."""
    bins = _bins(predicted, 15, 30)
    said = _means(bins, predicted, weights)
    ends = np.array([np.quantile(outcomes[bins == b], [0.1, 0.9]) for b in range(len(said))])
    band = ax.fill_between(said, ends[:, 0], ends[:, 1], color=tint(BLUE, 0.18), linewidth=0)
    ax.plot(said[[0, -1]], said[[0, -1]], **_GUIDE)
    [line] = ax.plot(said, _means(bins, outcomes, weights), "o-", color=BLUE, markersize=4)
    legend(ax, [line, band], ["mean outcome", "80% of the outcomes"], loc="upper left")
    ax.set(xlabel="prediction", ylabel="outcome")


def survival_by_risk(ax: Axes, risks: Floats, outcomes: Floats, weights: Floats) -> None:
    """Kaplan and Meier's curves for the thirds of the rows by risk. Outcomes are (event, time)."""
    bins = _bins(risks, 3, 1)
    grid = np.linspace(0, np.quantile(outcomes[:, 1], 0.98), 120)
    n_bins = bins.max() + 1
    names = {1: ["all rows"], 2: ["low risk", "high risk"]}.get(
        n_bins, ["low risk", "medium risk", "high risk"]
    )
    lines = []
    for b, colour in zip(range(n_bins), (GREEN, ORANGE, RED), strict=False):
        (events, times), own = outcomes[bins == b].T, weights[bins == b]
        distinct, at = np.unique(times, return_inverse=True)
        at_risk = np.cumsum(np.bincount(at, own)[::-1])[::-1]
        curve = np.r_[1, np.cumprod(1 - np.bincount(at, own * events) / at_risk)]
        known = grid[grid <= distinct[-1]]
        lines += ax.step(known, curve[np.searchsorted(distinct, known, "right")], c=colour)
    legend(ax, lines, names)
    ax.set(xlabel="time", ylabel="share without the event", ylim=(0, 1.04))
    _in_percent(ax.yaxis)


def relevance_by_rank(ax: Axes, scores: Floats, relevance: Floats, queries: Integers) -> None:
    """The mean relevance at each of the first places of a query, beside that of a random order."""
    order = np.lexsort((np.random.default_rng(0).random(len(scores)), -scores, queries))
    queries, relevance = np.unique(queries[order], return_inverse=True)[1], relevance[order]
    ranks = np.arange(len(order)) - np.searchsorted(queries, queries)
    first, ones = ranks < 20, np.ones(len(order))
    by_chance = _means(queries, relevance, ones)[queries]
    places = np.arange(1, ranks[first].max() + 2)
    own, plain = (_means(ranks[first], v[first], ones[first]) for v in (relevance, by_chance))
    lines = ax.plot(places, own, "o-", color=BLUE, markersize=4) + ax.plot(places, plain, **_GUIDE)
    legend(ax, lines, ["model", "random order"])
    ax.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    ax.set(xlabel="place in the query", ylabel="mean relevance")
