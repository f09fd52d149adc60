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
        length = self.series.shape[1]
        n_bins = min(read_count(n_bins, "n_bins"), length)
        edges = np.arange(n_bins + 1) * length // n_bins
        sums = np.add.reduceat(self.values[..., self.index_of(target)], edges[:-1], axis=1)
        found = [
            Stretch(self.channel_names[c], int(edges[b]), int(edges[b + 1]), float(share))
            for (c, b), share in np.ndenumerate(sums)
        ]
        return sorted(found, key=lambda stretch: -stretch.share)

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
        when = (
            f"{_seconds(start / rate)} to {_seconds(stop / rate)}" if rate else f"{start} to {stop}"
        )
        return f"<{self.summary()}; most from {channel}, {when}: {share:+.2g}>"
