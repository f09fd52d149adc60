"""The class, or the numeric target, at each instant of a recording."""

from typing import Any

import numpy as np

from stillwood._columns import is_missing
from stillwood._typing import Integers, Labels, Matrix
from stillwood.series._frames import as_frame
from stillwood.series._named import Sampling

#: A code for the label changes at most this many times as often as the label does.
_LEVELS_PER_LABEL = 10
#: Numbers with more distinct values than this are hardly codes for classes.
_MOST_CLASSES = 16


def label_codes(labels: Labels) -> Integers:
    """Equal labels get equal numbers, and a missing one -1."""
    codes: dict[Any, int] = {}
    numbers = np.array([codes.setdefault(label, len(codes)) for label in labels.tolist()], int)
    missing = np.array(list(map(is_missing, codes)), bool)
    return np.where(missing[numbers], -1, numbers)


def as_numbers(labels: Labels) -> Labels | None:
    """With NaN where one is missing; None unless all others are numbers."""
    if labels.dtype == object:
        labels = np.array([np.nan if is_missing(label) else label for label in labels.tolist()])
    return labels if labels.dtype.kind in "iuf" and labels.ndim == 1 else None


def is_quantity(numbers: Labels, length: int) -> bool:
    """Whether they change too often to be classes that last for windows of this length."""
    known = numbers[~np.isnan(numbers)]
    n_values, n_stretches = len(np.unique(known)), 1 + np.count_nonzero(known[1:] != known[:-1])
    if 2 * n_stretches > len(known):
        return n_values > 2
    return bool(n_values > _MOST_CLASSES and length * n_stretches > len(known))


def _is_capped_copy(channel: Labels, targets: Labels) -> bool:
    known = ~np.isnan(targets)
    if len(np.unique(targets[known])) <= 2:
        return False
    capped = np.clip(channel[known], targets[known].min(), targets[known].max())
    return np.array_equal(capped, targets[known])


def _follows_from(column: Labels, targets: Labels) -> bool:
    """Whether they are the column, capped, or on another scale with many values."""
    known = ~np.isnan(targets)
    order = np.argsort(column[known], kind="stable")
    rises, steps = np.diff(column[known][order]), np.diff(targets[known][order].astype(float))
    is_monotone = ((steps >= 0).all() or (steps <= 0).all()) and (rises[steps != 0] > 0).all()
    return bool(is_monotone and np.count_nonzero(steps) >= _MOST_CLASSES) or _is_capped_copy(
        column, targets
    )


def without_labels(recording: Any, labels: Any) -> Any:
    """The recording, less the column that its labels are, or are a capped or scaled copy of."""
    frame, name = as_frame(recording, "the recording"), getattr(labels, "name", None)
    if frame is None or name not in frame.columns or len(frame.columns) == 1:
        return recording
    own, given = frame.get_column(name).to_numpy(), np.asarray(labels)
    is_same = np.array_equal(label_codes(own), label_codes(given))
    if not is_same and own.shape == given.shape:
        column, targets = as_numbers(own), as_numbers(given)
        is_same = column is not None and targets is not None and _follows_from(column, targets)
    return frame.drop([name]).to_native() if is_same else recording


def _is_code_for(channel: Labels, codes: Integers) -> bool:
    """Whether it stands still for long, and tells the label or follows from it."""
    known = (codes >= 0) & ~np.isnan(channel)
    levels, classes = channel[known], codes[known]
    most = min(_LEVELS_PER_LABEL * int(np.count_nonzero(np.diff(classes))), len(levels) // 2)
    if not 0 < np.count_nonzero(np.diff(levels)) <= most:
        return False
    n_pairs = np.unique([levels, classes], axis=1).shape[1]
    return n_pairs in (len(np.unique(levels)), len(np.unique(classes)))


def check_no_label_channel(
    values: Matrix, labels: Labels, sampling: Sampling, are_targets: bool
) -> None:
    """Refuse a channel that gives the classes, or the numeric targets, away."""
    outcomes, tells = (
        (labels, _is_capped_copy) if are_targets else (label_codes(labels), _is_code_for)
    )
    for c, channel in enumerate(values if len(values) > 1 else ()):
        if tells(channel, outcomes):
            like = "a copy of them" if are_targets else "a code for them or for a subject"
            raise ValueError(
                f"the channel {sampling.names[c] if sampling.names else c!r} of the recording "
                f"gives the labels away, as {like} would; drop it"
            )
