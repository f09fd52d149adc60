"""Boosted trees on two Dask workers on loopback, beside LightGBM's own Dask fit.

It reads no data: the tables are generated.
"""

import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import dask.array as da
import dask.dataframe as dd
import lightgbm
import numpy as np
import pandas as pd
from common import parse_arguments, print_header, print_row, seconds
from distributed import Client, LocalCluster, wait
from large import Case, generated, same_trees
from memory import forget_peak, resident

import stillwood as sw
from stillwood.distributed._hosts import Hosts


@contextmanager
def cluster_of(n_workers: int, direct: bool = False) -> Iterator[Client]:
    places = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 40}
    with (
        LocalCluster(n_workers=n_workers, threads_per_worker=1, **places) as cluster,  # type: ignore[no-untyped-call]
        Client(cluster, direct_to_workers=direct) as client,  # type: ignore[no-untyped-call]
    ):
        yield client


def on_workers(client: Client, whole: Any) -> Any:
    parts = np.split(whole, 16)
    futures = client.scatter(parts)  # type: ignore[no-untyped-call]
    blocks = [da.from_delayed(one, parts[0].shape, whole.dtype) for one in futures]
    return da.concatenate(blocks).persist()


def race(case: Case, direct: bool) -> list[float]:
    sizes: list[tuple[int, int]] = []
    ask = Hosts.ask

    def counted(hosts: Hosts, requests: list[bytes]) -> list[bytes]:
        replies = ask(hosts, requests)
        sizes.append((len(requests[0]), len(replies[0])))
        return replies

    with cluster_of(2, direct) as client, patch.object(Hosts, "ask", counted):
        X, y = on_workers(client, case.X), on_workers(client, case.y)
        wait([X, y])
        ours = same_trees("Stillwood", case, 31)
        theirs = lightgbm.DaskLGBMClassifier(n_estimators=100, n_jobs=1, verbose=-1)
        fits = [partial(sw.distributed.fit, ours, X, y), partial(theirs.fit, X, y)]
        own, other = (seconds(fit, clock=time.perf_counter) for fit in fits)
    first = int(np.argmax(np.array(sizes)[:, 0])) + 2  # The longest request has the targets.
    traffic = [len(sizes[first:]) / 100, np.sum(sizes[first:]) / 1e8, np.sum(sizes[:first]) / 1e6]
    return [other / own, case.loss(ours) / case.loss(theirs.to_local()), *traffic]


def speed(_: Path) -> None:
    case = generated(2_000_000, 28)
    rows = [[direct, *race(case, direct)] for direct in (False, True)]
    print_header(
        "100 trees of 31 leaves on 2,000,000 by 28, over LightGBM's. The traffic is one worker's.",
        ["direct_to_workers", "speed", "loss", "round trips a tree", "MB a tree", "MB before"],
    )
    for row in rows:
        print_row(row)


def memory(_: Path) -> None:
    n_files, n_rows, n_columns = 80, 50_000, 100
    with tempfile.TemporaryDirectory() as folder, cluster_of(1) as client:
        for seed in range(n_files):
            values = np.random.default_rng(seed).normal(size=(n_rows, n_columns))
            frame = pd.DataFrame(values).add_prefix("x")
            frame.assign(y=values[:, :5].sum(axis=1) > 0).to_parquet(f"{folder}/{seed:03}.parquet")
        table = dd.read_parquet(folder)
        before = [forget_peak(), *client.run(forget_peak).values()]
        model = sw.BoostedTreesClassifier(20, n_iter_no_change=10, random_state=0)
        sw.distributed.fit(model, table.drop(columns="y"), table.y)
        peaks = [resident("VmHWM"), *client.run(resident, "VmHWM").values()]
    print_header(
        "Peak memory over the size of a Parquet table of 4,000,000 by 100 as doubles.",
        ["process", "added by the fit", "in all"],
    )
    size = 8 * n_files * n_rows * n_columns
    for name, start, peak in zip(["client", "worker"], before, peaks, strict=True):
        print_row([name, (peak - start) / size, peak / size])


PARTS: dict[str, Callable[[Path], Any]] = {part.__name__: part for part in (speed, memory)}

if __name__ == "__main__":
    arguments = parse_arguments(__doc__, PARTS)
    warnings.simplefilter("ignore")
    for part in arguments.parts:
        PARTS[part](arguments.data)
