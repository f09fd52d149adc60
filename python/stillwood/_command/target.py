"""The column to predict: which rows have it, and whether it holds classes or quantities."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from stillwood._command import cells as text
from stillwood._command.columns import ColumnReader
from stillwood._command.messages import counted, in_our_terms, listed, note, quoted
from stillwood._command.table_file import Rows
from stillwood._tables import TableCoder

#: Whole numbers are taken for classes if they are so few, and have so many rows each on average.
_MOST_NUMBERED_CLASSES, _ROWS_PER_CLASS = 12, 5
#: Names that programs write for a gap, and that few people would give to a class.
_DOUBTFUL_CLASS = r"(?i)^(#?n/?a|nan|null|<na>|\\n|\?)$"


def _labelled(rows: Rows, name: str, values: pa.Array) -> tuple[Rows, pa.Array]:
    present = text.is_present(values)
    if not present.any():
        raise ValueError(f"column {quoted(name)} has no values")
    if present.all():
        return rows, values
    note(
        f"left out {counted(int((~present).sum()), 'row')} with no {quoted(name)}, the first "
        f"{rows.place(int(present.argmin()))}"
    )
    return rows.where(present), values.filter(pa.array(present))


def _is_numeric(values: pa.Array) -> bool:
    kinds = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal)
    return any(is_kind(values.type) for is_kind in kinds)


def _quantities(rows: Rows, name: str, values: pa.Array) -> NDArray[np.float64]:
    if not (_is_numeric(values) or pa.types.is_boolean(values.type)):
        raise ValueError(f"{rows.cell(name, 0)}, and a regression needs numbers")
    numbers = np.asarray(values.cast(pa.float64(), safe=False))
    if np.isinf(numbers).any():
        raise ValueError(f"{rows.cell(name, int(np.isinf(numbers).argmax()))}, which is infinite")
    return numbers


def _labels(rows: Rows, name: str, values: pa.Array) -> NDArray[Any]:
    if not _is_numeric(values):
        return np.asarray(values if pa.types.is_boolean(values.type) else values.cast(pa.string()))
    if pa.types.is_integer(values.type):
        return np.asarray(values)
    numbers = _quantities(rows, name, values)
    if (numbers % 1).any() or np.abs(numbers).max() >= 2**53:
        return np.array([repr(number) for number in numbers.tolist()], dtype=object)
    return numbers.astype(np.int64)


def _task_of_numbers(numbers: NDArray[np.float64]) -> str:
    distinct = np.unique(numbers)
    is_few = len(distinct) <= min(_MOST_NUMBERED_CLASSES, max(2, len(numbers) // _ROWS_PER_CLASS))
    return "classification" if is_few and not (distinct % 1).any() else "regression"


def _check_classes(rows: Rows, name: str, values: pa.Array) -> None:
    """Text is taken for classes unasked only if that is plainly what it holds."""
    ask = "Pass --task classification if these are classes"
    with in_our_terms(rows.place):
        coder, _ = TableCoder.learn(pa.table({name: values}), "from_dtype")
    if coder.times:
        raise ValueError(f"{rows.cell(name, 0)}. {ask}; else turn the times into numbers.")
    labels = values.cast(pa.large_string())
    if (doubtful := text.matching(labels, _DOUBTFUL_CLASS)).any():
        row = int(doubtful.argmax())
        raise ValueError(
            f"{rows.cell(name, row)}. Pass --missing {quoted(str(labels[row]))} if that is a gap, "
            "or --task classification if it is a class."
        )
    distinct = labels.unique()
    if len(distinct) > max(_MOST_NUMBERED_CLASSES, len(labels) / 3):
        raise ValueError(
            f"column {quoted(name)} has {len(distinct):,} different texts in "
            f"{counted(len(labels), 'row')}, such as {listed(distinct[:2].to_pylist())}. {ask}."
        )


def learn_target(
    reader: ColumnReader, rows: Rows, name: str, task: str | None
) -> tuple[Rows, NDArray[Any], str]:
    """The rows that have a target, their targets, and the task."""
    cells = reader.cells(rows, name)
    if not text.is_text(cells):
        values = cells
    elif task == "regression":
        values = reader.learn_numbers(rows, name)
    elif text.read_booleans(cells) is not None:  # Predictions are to be spelt as the file's are.
        values = text.with_one_spelling(text.without_gap_marks(cells))
    elif task and text.read_numbers(cells, reader.reading.decimal, "").strays.any():
        values = cells
    else:
        values = reader.learn(rows, name)
    rows, values = _labelled(rows, name, values)
    if task is None and _is_numeric(values):
        task = _task_of_numbers(_quantities(rows, name, values))
    elif task is None:
        _check_classes(rows, name, values)
    y = (_quantities if task == "regression" else _labels)(rows, name, values)
    if (y == y[0]).all():
        raise ValueError(f"{rows.cell(name, 0)} and in every other row: there is nothing to learn")
    return rows, y, task or "classification"


def read_target(
    model: Any, reader: ColumnReader, rows: Rows, name: str
) -> tuple[Rows, NDArray[Any]]:
    """The rows that have a target, and their targets in the type that the model was fitted to."""
    classes: Sequence[Any] | None = getattr(model, "classes_", None)
    if classes is None or not isinstance(classes[0], str):
        rows, values = _labelled(
            rows, name, reader.as_numbers(rows, name, reader.reading.target or name)
        )
        numbers = _quantities(rows, name, values)
        return rows, numbers if classes is None else _labels(rows, name, values)
    cells = reader.cells(rows, name).cast(pa.large_string())
    return _known_labels(rows, name, cells, list(classes))


def _known_labels(
    rows: Rows, name: str, cells: pa.Array, classes: list[str]
) -> tuple[Rows, NDArray[Any]]:
    """Labels find their classes as values find their categories."""
    coder = TableCoder(1, [name], {0: classes})
    codes = coder.code(pa.table({name: text.with_zeros_restored(cells, classes)}), "the model")
    known = pa.array(classes, cells.type).take(
        pa.array(codes[:, 0], from_pandas=True).cast("int64")
    )
    rows, labels = _labelled(rows, name, known.fill_null(text.without_gap_marks(cells)))
    return rows, np.asarray(labels)
