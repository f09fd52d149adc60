"""The tables of a pattern forest's tests, its novelty and its stream, for the C templates."""

import math
from enum import IntEnum
from typing import Any

import numpy as np

from stillwood import _core
from stillwood.export._c_program import Program, starts
from stillwood.export._c_text import number


class View(IntEnum):
    """Numbered as in docs/series-file-format.md. Those from ENVELOPE on are envelopes' spectra."""

    SPECTRUM = 5
    TAPERED = 6
    ENVELOPE = 7


def describe_pool(program: Program, core: _core.Model, length: int) -> None:
    """``length`` is that of the longest series, as the tests see it."""
    pool = _core.series.pool(core)
    motifs, intervals = pool["motifs"], pool["interval_tests"]
    tests = [(*motifs[m][:2], statistic) for m, statistic in pool["motif_tests"]]
    views, channels, statistics = zip(*tests, *(test[:3] for test in intervals), strict=True)
    program.counts("test_view", "By feature, the view that it reads.", views)
    program.counts("test_channel", "Its channel, or past the last its mixture.", channels)
    program.counts("test_statistic", "What it reads off the view.", statistics)
    program.fields |= {"n_tests": len(views), "n_motif_tests": len(tests)}
    has_quantiles = any(statistic == 0 for _, _, statistic, *_ in intervals)
    program.switch(
        pool=True,
        motifs=tests,
        intervals=intervals,
        quantiles=has_quantiles,
        running_sums=tests or has_quantiles,
        mixtures=any(channel >= _core.series.layout(core)["n_channels"] for channel in channels),
    )
    if tests:
        _motifs(program, pool)
    if intervals:
        *_, centred, begins, ends, quantiles = zip(*intervals, strict=True)
        about = "By test on an interval, its two ends as shares of the view."
        program.reals("interval_end", about, np.c_[begins, ends])
        program.counts("interval_centred", "Whether the interval's mean is subtracted.", centred)
        if has_quantiles:
            program.reals("interval_quantile", "Its quantile, if it is one.", quantiles)
    if "mixtures" in program.has:
        mixed, weights = zip(*(term for terms in pool["mixtures"] for term in terms), strict=True)
        program.counts("mixture_start", "By mixture, its first term.", starts(pool["mixtures"]))
        program.counts("mixture_channel", "By term, its channel.", mixed)
        program.reals("mixture_weight", "By term, its weight.", weights)
    view_size, scratch_size = _spectra(program, pool["carriers"], set(views), length)
    program.fields |= {"view_size": view_size, "scratch_size": scratch_size}
    program.local_bytes += 8 * (view_size + scratch_size + len(views))
    if account := _core.series.novelty_account(core):
        _novelty(program, account)


def _motifs(program: Program, pool: dict[str, Any]) -> None:
    *_, widths, strides, invariances, centres, units, levels = zip(*pool["motifs"], strict=True)
    program.counts("test_motif", "By test on a motif, which.", [m for m, _ in pool["motif_tests"]])
    program.counts("motif_start", "By motif, the first of its numbers.", starts(levels))
    about = "For each: the squared distance of a match, and then its levels."
    program.reals("motif_level", about, np.concatenate(levels))
    program.counts("motif_width", "By motif, the values that each level is the mean of.", widths)
    program.counts("motif_stride", "From one of its windows to the next.", strides)
    about = "What it disregards: 0 for nothing, 1 for the level, and 2 for the scale too."
    program.counts("motif_invariance", about, invariances)
    program.reals("motif_centre", "What is taken from a window whose level counts.", centres)
    program.reals("motif_unit", "What a window is then multiplied by.", units)
    program.fields["most_points"] = most_points = max(map(len, levels)) - 1
    program.local_bytes += 8 * most_points


def _spectra(program: Program, carriers: Any, views: set[int], length: int) -> tuple[int, int]:
    """Returns the doubles that a view takes, and the scratch space beside it."""
    last = max(views)
    program.switch(
        spectra=last >= View.SPECTRUM,
        plain_spectrum=View.SPECTRUM in views,
        tapered=last >= View.TAPERED,
        envelope=last >= View.ENVELOPE,
    )
    if last < View.SPECTRUM:
        return length, length + 1
    bits = (max(length, 32) - 1).bit_length()
    turns = [(0.0, 1.0)]
    while len(turns) < bits - 1:
        cosine = math.sqrt((1 + turns[-1][0]) / 2)
        turns.append((cosine, turns[-1][1] / (2 * cosine)))
    program.reals("turn", "The cosine and sine of a quarter turn, an eighth, and so on.", turns)
    if last >= View.ENVELOPE:
        about = "By envelope, in 32nds of the sample rate: its band's ends, and its own rate."
        program.counts("carrier", about, carriers)
    return max(length, 2 ** (bits - 1) + 1), (3 if last >= View.ENVELOPE else 2) * 2**bits


def _novelty(program: Program, account: dict[str, Any]) -> None:
    features, centres, units, gaps, never_zero = zip(*account["tests"], strict=True)
    usual, per_below, per_above = zip(*account["regimes"], strict=True)
    program.counts("watched_test", "The features that novelty is judged by.", features)
    program.reals("watched_centre", "What is taken from each.", centres)
    program.reals("watched_unit", "What it is then multiplied by.", units)
    program.counts("watched_gaps", "Whether it was ever missing in training.", gaps)
    program.counts("watched_never_zero", "Whether 0 is far out, as of a dead sensor.", never_zero)
    program.reals("usual", "By regime and watched feature, its usual value.", usual)
    program.reals("per_below", "1 over its reach below that.", per_below)
    program.reals("per_above", "1 over its reach above that.", per_above)
    program.reals("held_out", "The scores of held-out series, ascending.", account["held_out"])
    program.switch(novelty=True)
    program.fields |= {
        "n_watched": len(features),
        "n_regimes": len(usual),
        "n_held_out": len(account["held_out"]),
    }
    for name in ("no_reach", "change", "most_excess"):
        program.fields[name] = number(account[name], np.dtype(np.float32))


def describe_stream(program: Program, core: _core.Model, shape: tuple[int, int, int]) -> None:
    """``shape`` is the stream's window, step and memory."""
    window, step, memory = shape
    n_channels = _core.series.layout(core)["n_channels"]
    doubles = n_channels * window + (memory + 1) * core.width + 1
    program.fields |= {
        "step": step,
        "memory": memory,
        "stream_bytes": 8 * (doubles + (n_channels + 6) // 2),
    }
