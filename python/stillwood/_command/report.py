"""``stillwood report``."""

from argparse import Namespace
from pathlib import Path
from typing import Any

import numpy as np

import stillwood
from stillwood._command.columns import ColumnReader, Reading, feature_names, features
from stillwood._command.files import open_table
from stillwood._command.messages import in_our_terms, note, quoted
from stillwood._command.target import read_target
from stillwood._command.writing import check_outputs


class _Named(np.ndarray[Any, Any]):
    """The report calls the target by its ``name``, as a pandas Series has one."""

    name: str | None = None


def write_report(model: Any, X: Any, y: Any, target: str | None, path: str) -> None:
    if y is not None:
        y = y.view(_Named)
        y.name = target
    stillwood.report(model, X, y).save(path)
    print(f"Wrote the report to {path}.")


def run(options: Namespace) -> None:
    output = options.output or str(Path(options.model).with_suffix(".html"))
    check_outputs([output], [options.model, options.data])
    model = stillwood.load(options.model)
    model.set_params(**{"n_jobs": -1} if hasattr(model, "n_jobs") else {})
    if options.data is None:
        return write_report(model, None, None, None, output)

    wanted, fitted = feature_names(model, options.model), Reading.of(model)
    with open_table(options, wanted) as file:
        reader, found = ColumnReader(file, options, fitted), file.find(wanted)
        target = options.target or fitted.target
        own = file.find([target])[0] if target and (options.target or file.has(target)) else None
        rows = reader.all_rows()
    reader.check_for_totals(rows, found)
    y = None
    if own and (options.target or rows.table[own].null_count < len(rows)):
        rows, y = read_target(model, reader, rows, own)
    else:
        cause = f"no row has {quoted(target)}" if target else "no --target is given"
        note(f"{cause}, so the report cannot say how good the predictions are")
    X = features(model, reader, rows, found)
    with in_our_terms(rows.place):
        write_report(model, X, y, target, output)
