"""Why a series gets its prediction, drawn on the series."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, Normalize
from mpl_toolkits.axes_grid1 import make_axes_locatable

from stillwood._typing import Floats, Integers
from stillwood.plot._canvas import BLUE, INK, PLAIN, RED, expect, tint
from stillwood.series import SeriesExplanation, SpectrumShares
from stillwood.series._collections import read_count

_SHADES = LinearSegmentedColormap.from_list("shares", [tint(BLUE, 0.8), "white", tint(RED, 0.8)])
#: The case values that the title has room for.
_MOST_NAMED = 4
#: A spectrum is drawn if its tests hold this part of all shares.
_LEAST_PART = 0.1
#: The bands that a spectrum is shaded in, so that one bin of thousands still shows.
_BANDS = 128


def series_explanation(
    explanation: SeriesExplanation,
    target: Any = None,
    *,
    max_channels: int = 8,
    spectra: bool | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw a pattern forest's ``explain`` on the signal: red speaks for the class, blue against.

    ``target`` is a class label, by default the predicted one, or the number of an output. Of many
    channels, those with the largest shares are drawn, each scaled to its own range.

    Below the signal come its spectrum and its envelope's spectrum, shaded by frequency: both with
    ``spectra=True``, neither with False, and by default those whose tests hold a tenth of the
    shares.
    """
    expect(explanation, SeriesExplanation, "series.PatternForestClassifier.explain")
    k = explanation.index_of(target)
    shares = explanation.values[..., k]
    largest = np.argsort(-np.abs(shares).max(axis=1), kind="stable")
    shown = np.sort(largest[: read_count(max_channels, "max_channels")])
    step = 1 / (explanation.sample_rate or 1)
    times: Floats = np.arange(shares.shape[1], dtype=np.float64) * step
    drawn = [
        (name, spectrum)
        for name, spectrum in (
            ("spectrum", explanation.spectrum),
            ("envelope", explanation.envelope),
        )
        if spectra or (spectra is None and _matters(spectrum.values[..., k], shares))
    ]
    ax, *below = _stacked(ax, 1 + len(drawn), 1.3 + 0.8 * len(shown))
    for panel, (name, spectrum) in zip(below, drawn, strict=True):
        of_class = spectrum._replace(values=spectrum.values[..., k])
        _draw_spectrum(panel, explanation, name, of_class, shown)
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
        _draw_in_row(ax, times, values, row)
    _name_rows(ax, explanation, shares, shown)
    ax.set_xlabel("time, in seconds" if explanation.sample_rate else "time, in samples")
    unit = "second" if explanation.sample_rate else "sample"
    ax.figure.colorbar(image, cax=ax.inset_axes((1.03, 0, 0.015, 1)), label=f"share per {unit}")
    own = explanation.case_shares[:, k]
    named = [
        f"{explanation.case_value_names[j]} {own[j]:+.2g}"
        for j in np.argsort(-np.abs(own))[:_MOST_NAMED]
    ]
    heading = f"{explanation.summary(target)}\n{', '.join(named)}".strip()
    ax.set_title(heading, loc="left", fontsize=10, **PLAIN)
    return ax


def _stacked(ax: Axes | None, count: int, height: float) -> list[Axes]:
    """Axes one below another: in a new figure, or in the place of the caller's."""
    if ax is not None:
        if count == 1:
            return [ax]
        divider = make_axes_locatable(ax)
        return [ax, *(divider.append_axes("bottom", "100%", 0.6) for _ in range(count - 1))]
    import matplotlib.pyplot as plt

    figure = plt.figure(figsize=(8.0, 0.5 + count * height), layout="constrained")
    made = list(figure.subplots(count, squeeze=False)[:, 0])
    for one in made:
        one.spines[["top", "right"]].set_visible(False)
    return made


def _matters(part: Floats, whole: Floats) -> bool:
    return bool(np.abs(part.sum(axis=1)).sum() > _LEAST_PART * np.abs(whole.sum(axis=1)).sum())


def _draw_spectrum(
    ax: Axes, explanation: SeriesExplanation, name: str, spectrum: SpectrumShares, shown: Integers
) -> None:
    """Its ``values`` are those of one class. The spectrum of a signal is drawn in decibels."""
    frequencies, amplitudes, shares = spectrum
    n_bands = min(_BANDS, len(frequencies))
    edges = np.arange(n_bands + 1) * len(frequencies) // n_bands
    sums = np.add.reduceat(shares[shown], edges[:-1], axis=1)
    limit = np.abs(sums).max() or 1
    mesh = ax.pcolormesh(
        (edges - 0.5) * frequencies[1],
        np.arange(len(shown) + 1) - 0.5,
        sums,
        cmap=_SHADES,
        norm=Normalize(-limit, limit),
    )
    for row, values in enumerate(amplitudes[shown]):
        if name == "spectrum":
            values = np.log10(np.maximum(values, max(np.median(values) / 10, 1e-300)))
        else:  # The first bins hold the envelope's mean.
            values = np.minimum(values, values[min(4, len(values) - 1) :].max())
        _draw_in_row(ax, frequencies, values, row)
    ax.set_ylim(len(shown) - 0.5, -0.5)
    _name_rows(ax, explanation, shares, shown)
    unit = "hertz" if explanation.sample_rate else "cycles per sample"
    ax.set_xlabel(f"frequency{'' if name == 'spectrum' else ' of the envelope'}, in {unit}")
    ax.figure.colorbar(mesh, cax=ax.inset_axes((1.03, 0, 0.015, 1)), label="share per band")


def _draw_in_row(ax: Axes, x: Floats, values: Floats, row: int) -> None:
    middle = values.min() / 2 + values.max() / 2
    width = 0.9 if len(x) <= 1000 else 0.3
    ax.plot(x, row - 0.8 * (values - middle) / (np.ptp(values) or 1), color=INK, lw=width)


def _name_rows(ax: Axes, explanation: SeriesExplanation, shares: Floats, shown: Integers) -> None:
    labels = [f"{explanation.channel_names[c]}\n{shares[c].sum():+.2g}" for c in shown]
    ax.set_yticks(range(len(shown)), labels, **PLAIN)
