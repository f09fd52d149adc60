"""A log, as its runs: recordings that each go on without a break."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

from stillwood._typing import Integers, Labels, Matrix
from stillwood.series._collections import read_recording
from stillwood.series._frames import (
    Recording,
    as_frame,
    find_clock,
    index_of,
    rows_by_case,
    with_levels,
)
from stillwood.series._grid import check_grid, on_grid, sampled_at, timed, usual_step
from stillwood.series._labels_along import without_labels
from stillwood.series._long_tables import read_ids
from stillwood.series._named import Sampling
from stillwood.series._pairing import paired


class Run(NamedTuple):
    """Equally spaced samples of shape (channels, time)."""

    values: Matrix
    #: For each instant, the latest of the log's rows.
    rows: Integers


class Log(NamedTuple):
    recording: Recording
    #: The rows of each run.
    runs: list[Integers]
    #: By row, or None if the log is one run.
    subjects: Labels | None


def _is_names(by: Any, log: Any) -> bool:
    """A list is of columns, unless it is as long as a log that lacks the first of them."""
    frame = as_frame(log, "the recording")
    if not isinstance(by, list | tuple) or frame is None:
        return False
    return len(by) != len(frame) or by[0] in frame.columns


def read_log(log: Any, labels: Any, by: Any, time: Hashable | None) -> Log:
    """``by`` is None, the names of columns, or an id for each instant. Neither those nor the
    ``labels`` are channels."""
    names, keys = [], {}
    if isinstance(by, str | int) or _is_names(by, log):
        names = list(by) if isinstance(by, list | tuple) else [by]
    elif by is not None:
        by = paired(index_of(log), by, "by")
        log, keys = without_labels(log, by), {"by": np.asarray(by)}
    if getattr(labels, "name", None) not in names:
        log = without_labels(log, labels)
    named = names if time is None else [*names, time]
    frame: Any = as_frame(with_levels(log, named), "the recording")
    for name in named:
        if frame is None or name not in frame.columns:
            has = "it is no data frame" if frame is None else f"it has {frame.columns}"
            raise ValueError(f"the recording has no column {name!r}; {has}")
    keys |= {name: frame.get_column(name).to_numpy() for name in names}
    if keys and time is None and frame is not None:
        time = find_clock(frame.drop(names), np.concatenate(_rows_of_runs(keys, len(frame))))
    stamps = None if time is None else frame.get_column(time).to_numpy()
    if dropped := names if time is None else [*names, time]:
        log = frame.drop(dropped).to_native()
    recording = read_recording(log, "the recording")
    if time is not None:
        recording = recording._replace(stamps=stamps, name=f"the recording, timed by {time!r},")
    return Log(
        recording,
        _rows_of_runs(keys, recording.values.shape[1]),
        next(iter(keys.values()), None),
    )


def _rows_of_runs(keys: dict[Any, Labels], n_rows: int) -> list[Integers]:
    """The runs come in the order of their first rows."""
    codes = np.zeros(n_rows, np.int64)
    for name, key in keys.items():
        if key.shape != (n_rows,):
            raise ValueError(
                f"by must name columns, or hold an id for each of the recording's {n_rows} "
                f"instants; got the shape {key.shape}"
            )
        ids, own = read_ids(key, name)
        codes = np.unique(codes * len(ids) + own, return_inverse=True)[1]
    return sorted(rows_by_case(codes), key=lambda rows: rows[:1].tolist())


def equally_spaced_runs(log: Log) -> tuple[list[Run], Sampling]:
    """All at the spacing that their time stamps, if any, usually have."""
    values, sampling, stamps, name = log.recording
    if stamps is None:
        return [Run(values[:, rows], rows) for rows in log.runs], sampling
    cases = [
        timed(
            values[:, rows],
            stamps[rows],
            name if log.subjects is None else f"the run from row {rows[:1].sum()} of {name}",
        )
        for rows in log.runs
    ]
    step, runs = usual_step(cases), []
    check_grid(cases, step)
    for case, rows in zip(cases, log.runs, strict=True):
        spaced, places = on_grid(case, step)
        latest = np.searchsorted(places, np.arange(spaced.shape[1]) + 0.5) - 1
        runs.append(Run(spaced, rows[case.rows][latest]))
    return runs, sampled_at(cases, step, sampling.names)
