"""Fit and prediction times on tables of categories, gaps and binary columns, beside scikit-learn's.

Stillwood takes the pandas frame as read_csv leaves it, so its times include coding the frame.
scikit-learn takes ordinal codes in float32, its fastest form, made beforehand. Each figure is
scikit-learn's time over Stillwood's, so higher is faster.
"""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

from common import (
    error,
    geometric_mean,
    least_times,
    parse_arguments,
    print_header,
    print_row,
)
from peers import make_model
from speed import predict_each
from threadpoolctl import threadpool_limits
from workloads import BINARY, MIXED, load_frame

LEARNERS = ["RandomForest", "ExtraTrees"]


def measure(data: Path, name: str, learner: str) -> tuple[float, float, float]:
    """The speed of fit and of prediction, and Stillwood's test error over scikit-learn's."""
    pairs = [
        (make_model(library, learner, workload), workload)
        for library, workload in zip(
            ("Stillwood", "scikit-learn"), load_frame(data, name), strict=True
        )
    ]
    fit = least_times([partial(model.fit, w.X, w.y) for model, w in pairs], 2)
    predict = least_times([partial(model.predict, w.X_test) for model, w in pairs], 5)
    errors = [error(model.predict(w.X_test), w.y_test) for model, w in pairs]
    return fit[1] / fit[0], predict[1] / predict[0], errors[0] / errors[1]


def compare(title: str, names: list[str], data: Path) -> None:
    columns = [
        f"{learner} {what}"
        for learner in ("forest", "extra-trees")
        for what in ("fit", "predict", "error")
    ]
    print_header(title, ["table", *columns])
    rows = []
    for name in names:
        rows.append([cell for learner in LEARNERS for cell in measure(data, name, learner)])
        print_row([name, *rows[-1]])
    print_row(["geometric mean", *map(geometric_mean, zip(*rows, strict=True))])


def one_row(data: Path) -> None:
    print_header(
        "One row through 100 trees: scikit-learn's time on an array of codes, over Stillwood's.",
        ["table", "columns", "scikit-learn (us)", "as a frame", "as a dict"],
    )
    for name in ("telco_churn", "house_sales"):
        frame, coded = load_frame(data, name)
        ours = make_model("Stillwood", "RandomForest", frame).fit(frame.X, frame.y)
        theirs = make_model("scikit-learn", "RandomForest", coded).fit(coded.X, coded.y)
        few = [coded.X_test[i : i + 1] for i in range(10)]
        many = [frame.X_test[i : i + 1] for i in range(300)]
        records = json.loads(frame.X_test[:300].to_json(orient="records"))
        calls = [(theirs, few), (ours, many), (ours, records)]
        times = least_times([partial(predict_each, *call) for call in calls], 5)
        slow, *fast = (1e6 * time / len(call[1]) for time, call in zip(times, calls, strict=True))
        print_row([name, frame.X.shape[1], round(slow), *(slow / own for own in fast)])


PARTS: dict[str, Callable[[Path], None]] = {
    "mixed": partial(compare, "Mixed tables.", MIXED),
    "binary": partial(compare, "Tables that are mostly zeros and ones.", BINARY),
    "one-row": one_row,
}

if __name__ == "__main__":
    arguments = parse_arguments(__doc__, PARTS)
    with threadpool_limits(1):
        for part in arguments.parts:
            PARTS[part](arguments.data)
