"""The size of models, and time and memory as the rows grow. Needs Linux and glibc."""

import ctypes
import multiprocessing
import pickle
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from common import geometric_mean, parse_arguments, print_header, print_row, seconds
from peers import make_model
from workloads import MAIN, REGRESSION, load

import stillwood as sw

LEARNERS = ["ExtraTrees", "RandomForest"]


def resident(field: str = "VmRSS") -> int:
    """The bytes that this process holds now, or ("VmHWM") has held at most."""
    ctypes.CDLL(None).malloc_trim(0)
    status = Path("/proc/self/status").read_text()
    return int(status.split(f"{field}:")[1].split()[0]) * 1024


def forget_peak() -> int:
    """Start the peak anew, and give the bytes that it starts from."""
    held = resident()
    Path("/proc/self/clear_refs").write_text("5")
    return held


def in_new_process(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def loaded_size(path: Path) -> int:
    sw.load(path)  # Pages in the code, which is no part of the model.
    before = resident()
    model = sw.load(path)
    return resident() - before if model else 0


def model_sizes(data: Path) -> None:
    columns = [
        f"{learner} {what}"
        for learner in ("extra-trees", "random forest")
        for what in ("file", "in memory")
    ]
    print_header("Size, as a share of scikit-learn's pickle.", ["workload", *columns])
    rows = []
    for workload in (load(data, name) for name in MAIN + REGRESSION):
        rows.append([])
        for learner in LEARNERS:
            ours, theirs = (
                make_model(library, learner, workload).fit(workload.X, workload.y)
                for library in ("Stillwood", "scikit-learn")
            )
            with tempfile.TemporaryDirectory() as folder:
                ours.save(path := Path(folder, "model"))
                sizes = [path.stat().st_size, in_new_process(loaded_size, path)]
            rows[-1] += list(np.divide(sizes, len(pickle.dumps(theirs))))
        print_row([workload.name, *rows[-1]])
    print_row(["geometric mean", *map(geometric_mean, zip(*rows, strict=True))])


def fit_cost(learner: str, n_rows: int) -> tuple[float, float, float, float]:
    """A fit's seconds; and the bytes of its input, of its model, and that it adds at its peak."""
    X, y = sw.datasets.make_waveform(n_rows, random_state=0)
    X = X.astype(np.float32)
    model = getattr(sw, f"{learner}Classifier")(10, random_state=0)
    before = forget_peak()
    time = seconds(lambda: model.fit(X, y))
    return time, X.nbytes + y.nbytes, resident() - before, resident("VmHWM") - before


def scaling(data: Path) -> None:
    print_header(
        "Ten trees on generated waveform rows. The peak is what the fit adds to the process.",
        [
            "learner",
            "rows",
            "time over n log n",
            "input (MB)",
            "model (MB)",
            "peak (MB)",
            "(peak - model) / input",
        ],
    )
    for learner in LEARNERS:
        unit = 0.0
        for n_rows in (200_000, 2_000_000):
            time, given, model, peak = in_new_process(fit_cost, learner, n_rows)
            unit = unit or time / (n_rows * np.log(n_rows))
            megabytes = (round(size / 1e6) for size in (given, model, peak))
            print_row(
                [
                    learner,
                    n_rows,
                    time / (n_rows * np.log(n_rows)) / unit,
                    *megabytes,
                    (peak - model) / given,
                ]
            )


PARTS = {"models": model_sizes, "scaling": scaling}

if __name__ == "__main__":
    arguments = parse_arguments(__doc__, PARTS)
    for part in arguments.parts:
        PARTS[part](arguments.data)
