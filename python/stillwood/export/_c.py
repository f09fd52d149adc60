"""Export to one self-contained C99 file."""

import re
import textwrap
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from stillwood import _core
from stillwood.export._c_inputs import (
    describe_linear,
    describe_names,
    describe_row,
    describe_series,
)
from stillwood.export._c_needs import Needs, needs_of
from stillwood.export._c_pool import describe_stream
from stillwood.export._c_program import Program
from stillwood.export._c_tables import table
from stillwood.export._c_text import render
from stillwood.export._c_trees import describe_trees
from stillwood.export._floats import float_type
from stillwood.export._parts import Parts, parts_of
from stillwood.export._source import Source, source_of
from stillwood.series._collections import read_count

#: So that the indices of exported code fit in 32 bits, with room to spare.
_MOST_IN_STREAM = 2**24


def to_c(
    model: Any,
    name: str = "model",
    dtype: DTypeLike = np.float64,
    *,
    window: int | None = None,
    step: int | None = None,
    memory: int | None = None,
) -> str:
    """The text of one C99 file that predicts as the model does, on a microcontroller or anywhere.

    It defines ``void NAME_predict(const double* row, double* out)``, which reads a row of `encode`
    and writes the class probabilities or the outputs. It is constant arrays and a few loops, with
    no heap and no recursion, and its first lines state the flash and the stack that it needs.

    Parameters
    ----------
    model : fitted model of tables, pattern tree, or pattern forest with ``max_tests``
        A model of series takes one channel after another as its row. It also gets
        ``NAME_predict_series``, for other lengths. A pattern forest gets ``NAME_stream_update``,
        which takes one instant at a time, and ``NAME_novelty``.
    name : str, default="model"
        The prefix of every identifier in the file.
    dtype : float64 or float32, default=float64
        With float32, ``row`` and ``out`` are floats. Every row of floats reaches the leaves that
        it reaches in Stillwood.
    window, step, memory : int, default=None
        Those of a pattern forest's ``stream``. By default the window is the median length of the
        training series, the step is half of it, and the memory is the window divided by the step.
        No longer series than the window can be predicted.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from stillwood import RandomForestClassifier, export
    >>> forest = RandomForestClassifier(10, max_depth=8).fit(*load_wine(return_X_y=True))
    >>> "void wine_predict(const double* row, double* out)" in export.to_c(forest, "wine")
    True
    """
    source, chosen = source_of(model, patterns=True), float_type(dtype)
    if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name):
        raise ValueError(
            f"name must be an ASCII letter and then letters, digits or underscores; got {name!r}"
        )
    parts = parts_of(source).centred()
    stream = _stream_shape(source, parts, window, step, memory)
    program = Program(chosen, parts.working_type(chosen))
    program.switch(doubles=program.work == np.float64, computed_routes=parts.computes_routes)
    describe_trees(program, parts)
    describe_linear(program, parts)
    if source.is_series:
        describe_series(program, parts, stream and stream[0])
    else:
        describe_row(program, parts)
    if stream:
        describe_stream(program, parts.core, stream)
    describe_names(program, source, name)

    tables, array_bytes = [], []
    for label, (about, values) in program.tables.items():
        text, arrays = table(name, label, values)
        tables.append(f"{_comment(about)}\n{text}")
        array_bytes += [array.items.nbytes for array in arrays]
        program.switch(packing=any(array.width for array in arrays))
    needs = needs_of(program, array_bytes)
    fields = program.fields | {
        "summary": _summary(parts, program, needs, name.upper()),
        "tables": "\n\n".join(tables),
        "n_outputs": parts.core.width,
        "outputs": "class probabilities" if parts.core.classes else "values",
        "table_bytes": needs.tables,
        "flash_bytes": needs.flash,
        "stack_bytes": needs.stack,
    }
    return render(_templates(program.has), name, program.has, fields)


def _stream_shape(
    source: Source, parts: Parts, window: int | None, step: int | None, memory: int | None
) -> tuple[int, int, int] | None:
    if not source.has_pool:
        if (window, step, memory) != (None, None, None):
            raise ValueError("window, step and memory apply only to a pattern forest")
        return None
    length = read_count((parts.usual_length or 0) if window is None else window, "window")
    step = read_count(max(length // 2, 1) if step is None else step, "step")
    source.model.stream(step=step, window=length)  # It refuses what the library would.
    memory = read_count(
        max((length + step // 2) // step, 1) if memory is None else memory, "memory"
    )
    if max(length * source.model.n_channels_, memory * parts.core.width) > _MOST_IN_STREAM:
        raise ValueError(
            f"a stream with a window of {length:,} and a memory of {memory:,} is too large to "
            f"export; it may hold {_MOST_IN_STREAM:,} samples, and as many predicted values"
        )
    return length, step, memory


def _templates(has: set[str]) -> list[str]:
    """The names of the files in c/, in order. Each needs a switch, or None to be always there."""
    switches = {
        "head": None,
        "samples" if "series" in has else "row": None,
        "patterns": "patterns",
        "views": "pool",
        "spectra": "spectra",
        "pool": "pool",
        "crisp": None,
        "soft": "soft",
        "predict": None,
        "novelty": "novelty",
        "stream": "pool",
        "tail": None,
    }
    return [name for name, switch in switches.items() if switch is None or switch in has]


def _comment(text: str) -> str:
    return textwrap.fill(
        text, 100, break_on_hyphens=False, initial_indent="// ", subsequent_indent="// "
    )


def _summary(parts: Parts, program: Program, needs: Needs, macro: str) -> str:
    """The comment that opens the file. It quotes nothing that a user or a model file has named."""
    n_trees = parts.core.n_trees
    paragraphs = [
        f"A model of {n_trees:,} tree{'s' * (n_trees > 1)}, exported by Stillwood {_core.version}. "
        f"It computes in {program.fields['work']}s, and keeps no state of its own.",
        f"Its tables take {needs.tables:,} bytes. On a Cortex-M4, with GCC at -Os and all that it "
        f"calls in newlib-nano, it needs at most {needs.flash:,} bytes of flash and "
        f"{needs.stack:,} bytes of stack.",
        f"Compile this file as C99, and link with -lm. To use it as a header in other files, "
        f"define {macro}_DECLARATIONS_ONLY before including it.",
    ]
    if "pool" in program.has:
        paragraphs[1] += f" Each stream takes {program.fields['stream_bytes']:,} bytes more."
    if "names" in program.has:
        paragraphs[-1] += f" Names take more flash, and are left out without {macro}_WITH_NAMES."
    return "\n//\n".join(map(_comment, paragraphs))
