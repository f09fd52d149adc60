"""Why a pattern forest gives one series its prediction."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from stillwood._targets import codes_among, read_labels
from stillwood._typing import Floats, Labels
from stillwood.series._collections import read_count


class Stretch(NamedTuple):
    """The samples of a channel from ``start`` to before ``stop``, and their share in all."""

    channel: str
    start: int
    stop: int
    share: float


class Band(NamedTuple):
    """Frequencies of a channel from ``low`` to ``high``, and their share in all.

    They are in hertz, or in cycles per sample if the rate is not known. With ``of_envelope`` they
    are those at which the signal's power swells, as when a bearing's fault strikes.
    """

    channel: str
    low: float
    high: float
    share: float
    of_envelope: bool


class SpectrumShares(NamedTuple):
    """A spectrum of one series, and the shares of the tests on it by frequency.

    Attributes
    ----------
    frequencies : ndarray of shape (bins,)
        In hertz, or in cycles per sample if the rate is not known.
    amplitudes : ndarray of shape (channels, bins)
    values : ndarray of shape (channels, bins, n_classes)
    """

    frequencies: Floats
    amplitudes: Floats
    values: Floats


def _sums_of_bins(shares: Floats, n_bins: int) -> list[tuple[int, int, int, float]]:
    """For each channel and equal part of its shares: the channel, start, stop and sum."""
    n_bins = min(read_count(n_bins, "n_bins"), shares.shape[1])
    edges = np.arange(n_bins + 1) * shares.shape[1] // n_bins
    sums = np.add.reduceat(shares, edges[:-1], axis=1)
    return [(c, int(edges[b]), int(edges[b + 1]), float(x)) for (c, b), x in np.ndenumerate(sums)]


def _seconds(time: float) -> str:
    return f"{time:.4g} s" if time < 1000 else f"{time:.0f} s"


@dataclass(frozen=True, repr=False)
class SeriesExplanation:
    """Each channel's and instant's share of one prediction.

    The last axis of each array of shares has the classes, or a regression's outputs. Along it,
    ``base_values + values.sum(axis=(0, 1)) + case_shares.sum(axis=0)`` is ``output``.

    Attributes
    ----------
    values : ndarray of shape (channels, time, n_classes)
        In probability, or in the targets' units.
    case_shares : ndarray of shape (case values, n_classes)
    base_values, output : ndarray of shape (n_classes,)
        The prediction before any test is made, and the prediction.
    series : ndarray of shape (channels, time)
        As the model reads it: without gaps, and resampled.
    channel_names, case_value_names : list of str
    classes : ndarray or None
    sample_rate : float or None
        Of ``series``, in hertz.
    spectrum, envelope : SpectrumShares
        The parts of ``values`` that come from tests on the spectrum and on the envelope's
        spectrum, once more by frequency.
    """

    values: Floats
    case_shares: Floats
    base_values: Floats
    output: Floats
    series: Floats
    channel_names: list[str]
    case_value_names: list[str]
    classes: Labels | None
    sample_rate: float | None
    spectrum: SpectrumShares
    envelope: SpectrumShares

    def index_of(self, target: Any = None) -> int:
        """The place on the last axis of a class label, or of the number of an output.

        None is the predicted class, or the first output.
        """
        if self.classes is None:
            index = 0 if target is None else read_count(target, "target", 0)
            if index >= len(self.output):
                raise ValueError(f"target is {index}, but there are {len(self.output)} outputs")
            return index
        if target is None:
            return int(self.output.argmax())
        index = int(codes_among(self.classes, read_labels([target]))[0])
        if index < 0:
            raise ValueError(f"target is {target!r}, but the classes are {self.classes.tolist()}")
        return index

    def stretches(self, n_bins: int = 16, target: Any = None) -> list[Stretch]:
        """Each channel in equal stretches, from the largest share of ``target`` to the least."""
        sums = _sums_of_bins(self.values[..., self.index_of(target)], n_bins)
        found = [Stretch(self.channel_names[c], start, stop, x) for c, start, stop, x in sums]
        return sorted(found, key=lambda stretch: -stretch.share)

    def bands(self, n_bins: int = 128, target: Any = None) -> list[Band]:
        """Each channel's spectra in equal bands, from the largest share of ``target`` down."""
        found = [
            Band(self.channel_names[c], at.item(start), at.item(stop - 1), x, of_envelope)
            for of_envelope, (at, _, shares) in ((False, self.spectrum), (True, self.envelope))
            for c, start, stop, x in _sums_of_bins(shares[..., self.index_of(target)], n_bins)
        ]
        return sorted(found, key=lambda band: -band.share)

    def summary(self, target: Any = None) -> str:
        """Such as "class bell: 0.97, from a base of 0.33"."""
        k = self.index_of(target)
        name = f"output {k}" if self.classes is None else f"class {self.classes[k]}"
        return f"{name}: {self.output[k]:.3g}, from a base of {self.base_values[k]:.3g}"

    def __repr__(self) -> str:
        channel, start, stop, share = max(self.stretches(), key=lambda found: abs(found.share))
        own = self.case_shares[:, self.index_of()]
        if len(own) and abs(own[j := np.abs(own).argmax()]) > abs(share):
            return f"<{self.summary()}; most from {self.case_value_names[j]}: {own[j]:+.2g}>"
        rate = self.sample_rate
        band = max(self.bands(), key=lambda found: abs(found.share))
        if abs(band.share) > abs(share):
            where = f"{band.low:.4g} to {band.high:.4g} {'Hz' if rate else 'cycles per sample'}"
            where += " of its envelope" if band.of_envelope else ""
            return f"<{self.summary()}; most from {band.channel}, {where}: {band.share:+.2g}>"
        when = (
            f"{_seconds(start / rate)} to {_seconds(stop / rate)}" if rate else f"{start} to {stop}"
        )
        return f"<{self.summary()}; most from {channel}, {when}: {share:+.2g}>"
