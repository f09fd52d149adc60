"""Weka's ARFF, as the archives use it: an attribute for each instant, and then the label.

A case of several channels has one relational attribute, with a row for each.
"""

import csv
import io
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured
from scipy.io import arff

from stillwood._typing import Labels, Matrix
from stillwood.datasets._series_text import Broken, Contents, Lines, on_line, read_labels, unpadded


class _Source(io.TextIOBase):
    """Lines for SciPy, whose errors do not say where it was."""

    def __init__(self, lines: Lines) -> None:
        self._lines: Iterator[tuple[int, str]] = iter(lines)
        self.number = lines[0][0]

    def __next__(self) -> str:  # type: ignore[override]
        self.number, line = next(self._lines)
        return line.strip() + "\n"


def _parse(lines: Lines) -> Any:
    source = _Source(lines)
    try:
        return arff.loadarff(source)
    except IndexError:
        reason = "the case has fewer values than there are attributes"
    except StopIteration:
        reason = "the file ends here, with no series"
    except UnicodeError:
        reason = "ARFF is read only with labels in ASCII; rename them, or use the .ts format"
    except (arff.ArffError, ValueError, NotImplementedError, csv.Error, re.error) as error:
        reason = f"it cannot be read as ARFF: {error}"
    raise Broken(reason, source.number)


def _label_attribute(names: list[str], kinds: list[str], line: int) -> str | None:
    """The nominal attribute, or else a last one that is not named as the one before it is."""
    label = names[kinds.index("nominal")] if kinds.count("nominal") == 1 else None
    stems = [re.sub(r"[\d.]+", "", name) for name in names if name != label]
    if label is None and len(set(stems[-2:])) == 2 and kinds[-1] == "numeric":
        label, stems = names[-1], stems[:-1]
    if len(stems) > 2 and stems[0] != stems[1] == stems[2] and names[0] != label:
        if label is None and stems[0].lower() in ("target", "class", "label", "y"):
            return names[0]
        raise Broken(f"the attribute {names[0]!r} is not named as the samples are; remove it", line)
    return label


def _outcomes(column: Labels, numbers: list[int]) -> Labels | None:
    nominal = column.dtype.kind == "S"
    missing = column == b"?" if nominal else ~np.isfinite(column)
    if missing.all():
        return None
    if missing.any():
        raise Broken("the case lacks its label", numbers[missing.argmax()])
    return read_labels(column.astype(str).tolist()) if nominal else column.copy()


def read_arff(lines: Lines) -> Contents:
    data, header = _parse(lines)
    if len(data) == 0:
        raise Broken("the file ends here, with no series", lines[-1][0])
    label = _label_attribute(header.names(), header.types(), lines[0][0])
    samples = [name for name in header.names() if name != label]
    if not samples:
        raise Broken("it has no attribute besides the label", lines[0][0])
    nested = [header[name][0] for name in samples] == ["relational"]
    cases = data[samples[0]] if nested else data[samples][:, None]
    if {field[0] for field in (cases[0].dtype.fields or {}).values()} != {np.dtype(float)}:
        reason = "the attributes must be numeric ones, or one relation of such, and a label"
        raise Broken(reason, lines[0][0])
    lines = lines[-len(data) :]
    labels = [] if label is None else data[label].astype(str).tolist()
    series: list[Matrix] = []
    for i, (number, line) in enumerate(lines):
        with on_line(number):
            values = structured_to_unstructured(cases[i], dtype=np.float64, copy=True)
            # SciPy drops surplus values without a word.
            n_commas = values.size - len(values) + (labels[i].count(",") + 1 if labels else 0)
            if line.rstrip(", \t").count(",") > n_commas:
                raise ValueError("the case has more values than there are attributes")
            if np.isinf(values).any():
                raise ValueError("the case holds infinity")
            if series and len(values) != len(series[0]):
                raise ValueError(f"the case has {len(values)} channels, not {len(series[0])}")
            series.append(unpadded(values))
    numbers = [number for number, _ in lines]
    return Contents(series, None if label is None else _outcomes(data[label], numbers))
