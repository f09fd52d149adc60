"""``stillwood predict``, a batch of rows at a time."""

from argparse import Namespace
from typing import Any

import numpy as np
import pyarrow as pa

from stillwood._command.columns import ColumnReader, Reading, feature_names, features
from stillwood._command.files import open_table
from stillwood._command.messages import in_our_terms, listed, progress
from stillwood._command.writing import check_outputs, table_writer
from stillwood._estimator import load

#: An explanation has a value for each column and class, so it takes this many cells at a time.
_EXPLAINED_CELLS = 2**18


def _predictions(model: Any, X: pa.Table) -> dict[str, Any]:
    classes = getattr(model, "classes_", None)
    if not isinstance(classes, np.ndarray):
        values = model.predict(X)
        if values.ndim == 1:
            return {"prediction": values}
        return {f"prediction_{k}": column.tolist() for k, column in enumerate(values.T)}
    probabilities = model.predict_proba(X)
    return {"prediction": classes[probabilities.argmax(axis=1)]} | {
        f"probability_{label}": column
        for label, column in zip(classes.tolist(), probabilities.T, strict=True)
    }


def _bounds(model: Any, X: pa.Table, coverage: float) -> dict[str, Any]:
    if hasattr(model, "predict_set"):
        sets = model.predict_set(X, coverage).T
        return {f"possible_{c}": s for c, s in zip(model.classes_.tolist(), sets, strict=True)}
    if not hasattr(model, "predict_interval"):
        raise ValueError(f"--coverage cannot apply to a {type(model).__name__}")
    return dict(zip(("lower", "upper"), model.predict_interval(X, coverage).T, strict=True))


def _explanations(model: Any, X: pa.Table) -> dict[str, Any]:
    """Of several classes, each row's likeliest is explained."""
    if model.n_outputs_ > 1:
        raise ValueError("--explain needs a model of one target")
    step = max(1, _EXPLAINED_CELLS // (X.num_columns * getattr(model, "n_classes_", 1)))
    subjects, parts = [], []
    for start in range(0, len(X), step):
        found = model.explain(X.slice(start, step))
        n_rows = len(found.values)
        rows, chosen = np.arange(n_rows), found.output.reshape(n_rows, -1).argmax(axis=1)
        base = found.base_values.reshape(n_rows, -1)[rows, chosen]
        values = found.values.reshape(n_rows, X.num_columns, -1)[rows, :, chosen]
        parts.append(np.column_stack([base, values]))
        names = [f"{found.scale} of {name}" for name in found.output_names] or [found.scale]
        subjects += [names[k] for k in chosen.tolist()]
    base, *effects = np.concatenate(parts).T
    return {"explained": subjects, "base_value": base} | {
        f"effect_{name}": effect for name, effect in zip(X.column_names, effects, strict=True)
    }


def run(options: Namespace) -> None:
    output = None if options.output == "-" else options.output
    check_outputs([output], [options.model, options.data])
    model = load(options.model)
    wanted = feature_names(model, options.model)
    model.set_params(**{"n_jobs": options.jobs} if hasattr(model, "n_jobs") else {}, verbose=0)
    with open_table(options, wanted) as file, table_writer(output) as write:
        reader, found = ColumnReader(file, options, Reading.of(model)), file.find(wanted)
        kept = file.names if options.keep is None else file.find(options.keep)
        with progress("Predicting") as show:
            is_empty = True
            for rows in file.batches():
                X, is_empty = features(model, reader, rows, found), False
                with in_our_terms(rows.place):
                    added = _predictions(model, X)
                    added |= _bounds(model, X, options.coverage) if options.coverage else {}
                    added |= _explanations(model, X) if options.explain else {}
                if taken := [name for name in kept if name in added]:
                    raise ValueError(
                        f"{file.name} already has {listed(taken)}. Name the columns to copy with "
                        "--keep."
                    )
                write(pa.table({name: rows.table[name] for name in kept} | added))
                show(file.share_read())
        if is_empty:
            raise ValueError(f"{file.name} has a header, but no rows")
