"""``stillwood fit``."""

import os
import sys
import time
from argparse import Namespace
from contextlib import suppress
from typing import Any

import pyarrow as pa
from tqdm import tqdm

from stillwood._auto_forest import AutoForestClassifier, AutoForestRegressor
from stillwood._command.columns import ColumnReader
from stillwood._command.files import open_table
from stillwood._command.messages import in_our_terms, quoted
from stillwood._command.report import write_report
from stillwood._command.summary import summary
from stillwood._command.table_file import TableFile
from stillwood._command.target import learn_target
from stillwood._command.writing import check_outputs
from stillwood._options import from_text, listed_columns
from stillwood._whole_file import is_stream

_ESTIMATORS: dict[str, Any] = {
    "classification": AutoForestClassifier,
    "regression": AutoForestRegressor,
}
#: Parameters that have an option of their own.
_OPTIONS = {"categorical_features": "--category", "random_state": "--seed"}
_PYTHON_WORDS = {"True": True, "False": False, "None": None}


def _parameters(options: Namespace) -> tuple[dict[str, Any], str | None]:
    """Those that ``--set`` gives, and the task if it is given or follows from them."""
    given = {name: _PYTHON_WORDS.get(text, from_text(text)) for name, text in options.set}
    tasks = [options.task] if options.task else list(_ESTIMATORS)
    for name in given:
        if name in _OPTIONS:
            raise ValueError(f"--set cannot take {name}; pass {_OPTIONS[name]}")
        known = {task: _ESTIMATORS[task]().get_params().keys() - _OPTIONS.keys() for task in tasks}
        tasks = [task for task in tasks if name in known[task]]
        if not tasks:
            kind = (
                f"an auto forest for {next(iter(known))}" if len(known) == 1 else "an auto forest"
            )
            names = ", ".join(sorted(set().union(*known.values())))
            raise ValueError(f"{kind} has no parameter {quoted(name)}. It has {names}.")
    return given, tasks[0] if len(tasks) == 1 else None


def _with_files_names(given: dict[str, Any], options: Namespace, file: TableFile) -> dict[str, Any]:
    """Columns are given by name, since ``--ignore`` and the target would shift their numbers."""
    named = {}
    for name, text in options.set:
        if name in ("time_column", "group_column", "text_features"):
            value = given[name]
            if value not in (None, "auto"):
                found = file.find(list(map(str, value)) if isinstance(value, list) else [text])
                named[name] = found if name == "text_features" else found[0]
    return given | named


def run(options: Namespace) -> None:
    check_outputs([options.output, options.report], [options.data])
    if options.output == "-" or is_stream(options.output):
        raise ValueError(f"cannot write {options.output}: a model needs a file of its own")
    given, task = _parameters(options)
    with open_table(options, [options.target]) as file:
        reader = ColumnReader(file, options)
        (target,), categories = file.find([options.target]), file.find(options.category)
        numbers = file.find(options.number)
        given, left_out = _with_files_names(given, options, file), {*file.find(options.ignore)}
        if not (names := [name for name in file.names if name not in {target, *left_out}]):
            raise ValueError(f"{file.name} has no column to learn from beside {quoted(target)}")
        rows = reader.all_rows()

    measured = [name for name in (*names, target) if name not in categories]
    reader.check_points(rows, measured)
    reader.check_for_totals(rows, measured)
    reader.reading.target = target
    by_kind = dict.fromkeys(categories, "classification") | dict.fromkeys(numbers, "regression")
    told = task or by_kind.get(target)
    rows, y, task = learn_target(reader, rows, target, told)
    categories += listed_columns(given.get("group_column"))
    categories += listed_columns(given.get("text_features"))
    X = pa.table(
        {
            name: reader.learn_numbers(rows, name)
            if name in numbers
            else reader.learn(rows, name, name in categories)
            for name in names
        }
    )

    settings = {"random_state": options.seed, "n_jobs": -1, "verbose": int(sys.stderr.isatty())}
    model, start = _ESTIMATORS[task](**settings | given), time.monotonic()
    if isinstance(weights := given.get("class_weight"), dict):  # JSON's keys are text.
        labels = {str(label): label for label in set(y.tolist())}
        model.class_weight = {labels.get(key, key): weight for key, weight in weights.items()}
    with in_our_terms(rows.place):
        model.fit(X, y)
    seconds = time.monotonic() - start
    model.verbose = 0
    model._model = model._model.with_notes(reader.reading.notes())
    model.save(options.output)

    size = tqdm.format_sizeof(os.path.getsize(options.output), "B")
    wrote = f"Wrote the model to {options.output} ({size}), after a fit of {seconds:.1f} s."
    with suppress(BrokenPipeError):  # The report is wanted even if no one reads on.
        print(summary(model, X, y, target, is_task_told=bool(told)), wrote, sep="\n\n")
    if options.report:
        write_report(model, X, y, target, options.report)
