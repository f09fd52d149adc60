"""A labelled log, cut into cases."""

import warnings
import zlib
from collections.abc import Hashable
from typing import Any, Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from stillwood._typing import Integers, Labels, Matrix
from stillwood.series._collections import read_count
from stillwood.series._frames import as_frame, index_of
from stillwood.series._labels_along import (
    as_numbers,
    check_no_label_channel,
    is_quantity,
    label_codes,
)
from stillwood.series._named import described
from stillwood.series._pairing import paired
from stillwood.series._runs import equally_spaced_runs, read_log

#: The groups that a class is spread over if it has the windows, so that five folds all have it.
_GROUPS_PER_CLASS = 5


def _groups(starts: Integers, codes: Integers, length: int, step: int) -> list[Integers]:
    """Sets of windows, of which no two share a sample."""
    overlap = (length - 1) // step  # The later windows that one reaches into.
    totals = np.bincount(codes[starts])
    groups = []
    for run in np.split(starts, np.flatnonzero(np.diff(starts) >= max(length, step + 1)) + 1):
        for part in np.split(run, np.flatnonzero(np.diff(codes[run])) + 1):
            wanted = -(-_GROUPS_PER_CLASS * len(part) // totals[codes[part[0]]])
            affordable = max(1, len(part) // (2 * overlap + 1))  # Most windows are kept.
            first, *others = np.array_split(part, min(wanted, affordable))
            groups += [first, *(other[overlap:] for other in others)]
    return groups


def _read_labels(recording: Any, labels: Any) -> Any:
    if not isinstance(labels, str):
        return paired(index_of(recording), labels)
    frame = as_frame(recording, "the recording")
    if frame is None or labels not in frame.columns:
        raise ValueError(f"labels is {labels!r}, but the recording has no such column")
    return frame.get_column(labels)


def _targets(labels: Labels, order: Integers, task: str, length: int) -> Labels | None:
    """The labels as numbers, unless they are classes. ``order`` puts them in order of time."""
    if task not in ("auto", "classification", "regression"):
        raise ValueError(f"task must be 'auto', 'classification' or 'regression'; got {task!r}")
    numbers = None if task == "classification" else as_numbers(labels)
    if task == "regression" and numbers is None:
        raise ValueError("with task='regression', the labels must be numbers")
    if numbers is None or task == "regression":
        return numbers
    return numbers if is_quantity(numbers[order], length) else None


def _window_starts(sizes: list[int], length: int, step: int) -> Integers:
    """Among the instants of runs of these sizes, which lie end to end."""
    if length > max(sizes):
        whose = "the recording" if len(sizes) == 1 else "the longest run"
        raise ValueError(f"length is {length}, but {whose} has only {max(sizes)} samples")
    if n_short := sum(size < length for size in sizes):
        warnings.warn(
            f"{n_short} of the {len(sizes)} runs have fewer than {length} samples, and so give no "
            "window",
            stacklevel=3,
        )
    ends = np.cumsum(sizes)
    return np.concatenate(
        [
            np.arange(end - size, end - length + 1, step)
            for size, end in zip(sizes, ends, strict=True)
        ]
    )


def windows(
    recording: Any,
    labels: Any,
    length: int,
    step: int,
    *,
    by: Any = None,
    time: Hashable | None = None,
    task: Literal["auto", "classification", "regression"] = "auto",
) -> tuple[Matrix, Labels, Integers | Labels]:
    """Cut a log, with a class or a numeric target at each instant, into cases.

    A window has a class if that holds throughout. A numeric target, such as the remaining life, is
    taken at the window's end. Windows with no label, or with samples at under half of their
    instants, are left out.

    Windows of different groups share no sample, so with `GroupKFold` no window is judged by a model
    that has seen part of it. With ``by``, the groups are the subjects. Without it, the recording is
    cut into several groups, and the windows across those cuts are left out.

    Parameters
    ----------
    recording : array-like of shape (time,) or (channels, time), or data frame
        A frame has a row for each instant. Its time stamps, if any, are honoured.
    labels : array-like of shape (time,), or the name of a column
        If they are a column of the frame, or a capped or scaled copy of one, that is not a channel.
    length, step : int
        The samples in a window, and from the start of one to that of the next.
    by : column name, list of column names, or array-like of shape (time,), default=None
        What tells the runs apart, such as ``["subject", "run"]``. Each run is cut by itself. The
        first column names the subjects.
    time : column name, default=None
        The time stamps. None takes a column of dates or times, or the index. With ``by``, it also
        takes a column of rising numbers that is named as a clock is, such as "seconds".
    task : {"auto", "classification", "regression"}, default="auto"
        "auto" takes numbers for a target if they change too often to be classes: at most
        instants, or among more than 16 values and more than once a window.

    Returns
    -------
    X : ndarray of shape (cases, channels, length)
        Run by run, in order of time. It keeps the channels' names and any sample rate, and the
        groups, which a model then uses for its own folds.
    y, groups : ndarray of shape (cases,)

    Examples
    --------
    >>> from stillwood.series import windows
    >>> X, y, groups = windows(range(9), ["sit"] * 4 + ["run"] * 5, length=3, step=1)
    >>> X[:, 0, 0].tolist(), y.tolist(), groups.tolist()
    ([0.0, 1.0, 4.0, 5.0, 6.0], ['sit', 'sit', 'run', 'run', 'run'], [0, 0, 1, 1, 1])
    >>> X, y, groups = windows(range(7), [3, 2, 1, 0, 2, 1, 0], 3, 1, by=list("aaaabbb"))
    >>> X[:, 0, 0].tolist(), y.tolist(), groups.tolist()
    ([0.0, 1.0, 4.0], [1, 0, 0], ['a', 'a', 'b'])
    """
    length, step = read_count(length, "length"), read_count(step, "step")
    labels = _read_labels(recording, labels)
    log = read_log(recording, labels, by, time)
    # In a list, numpy would turn a NaN among texts into one more text.
    given = np.asarray(labels, object if isinstance(labels, list | tuple) else None)
    if given.shape != (shape := log.recording.values.shape[1:]):
        raise ValueError(
            f"labels must have one label for each of the recording's {shape[0]} instants; "
            f"got the shape {given.shape}. An array's shape is (channels, time)"
        )
    runs, sampling = equally_spaced_runs(log)
    values = np.concatenate([run.values for run in runs], axis=1)
    rows = np.concatenate([run.rows for run in runs])
    step = min(step, max(len(rows), 1))
    starts = _window_starts([len(run.rows) for run in runs], length, step)
    in_order = rows[np.diff(rows, prepend=-1) != 0]
    targets = _targets(given, in_order, task, length)
    at = given if targets is None else targets
    check_no_label_channel(
        log.recording.values[:, in_order], at[in_order], sampling, targets is not None
    )

    at = at[rows]
    codes = label_codes(at) if targets is None else np.zeros(len(at), int)
    changes = np.concatenate([[0], np.cumsum(np.diff(codes) != 0)])
    filled = np.concatenate([[0], np.cumsum(~np.isnan(values).all(axis=0))])
    known = codes >= 0 if targets is None else ~np.isnan(at)
    labelled = (changes[starts] == changes[starts + length - 1]) & known[starts + length - 1]
    starts = starts[labelled & (2 * (filled[starts + length] - filled[starts]) >= length)]
    if len(starts) == 0:
        has = "one label throughout" if targets is None else "a target at its end"
        raise ValueError(
            f"no window of {length} samples has {has}, and samples at half of its instants; "
            "choose a smaller length or step"
        )
    if log.subjects is None:
        parts = _groups(starts, codes, length, step)
        starts = np.concatenate(parts)
        groups = np.repeat(np.arange(len(parts)), list(map(len, parts)))
        # Those of other recordings get other numbers, so that collections can be concatenated.
        numbers = (zlib.crc32(values.tobytes()) << 31) + groups.astype(np.int64)
    else:
        # A subject has the same number in every log, for the same reason.
        groups = log.subjects[rows[starts]]
        names, places = np.unique(groups, return_inverse=True)
        numbers = np.array([zlib.crc32(ascii(name).encode()) for name in names.tolist()])[places]
    if lost := sorted(set(codes[codes >= 0].tolist()) - set(codes[starts].tolist())):
        classes = at[[np.argmax(codes == code) for code in lost]].tolist()
        warnings.warn(
            f"no window holds the classes {classes} throughout, so y lacks them; "
            "choose a smaller length or step",
            stacklevel=2,
        )
    X = sliding_window_view(values, length, axis=1).transpose(1, 0, 2)[starts]
    y = at[starts + length - 1]
    return described(X, sampling, numbers), np.array(y.tolist()) if y.dtype == object else y, groups
