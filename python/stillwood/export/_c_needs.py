"""The flash and the stack that an exported C file needs.

The tables and the local arrays are counted. For the code, each switch of the templates has an
allowance, which covers the routines that it brings in from newlib and libgcc. The allowances are
for a Cortex-M4 and GCC at -Os, and `make embedded` holds them to what that compiler makes.
"""

from typing import NamedTuple

import numpy as np

from stillwood.export._c_program import Program


class Needs(NamedTuple):
    tables: int
    flash: int
    stack: int


#: Bytes of code and of stack.
_ALWAYS = (250, 72)
_ALLOWANCES = {
    "doubles": (2650, 88),
    "packing": (150, 32),
    "counts": (80, 16),
    "sums": (150, 8),
    "means": (200, 16),
    "classes": (200, 16),
    "sets": (120, 8),
    "ordered": (60, 8),
    "derived": (350, 16),
    "dates": (1400, 112),
    "linear": (450, 40),
    "pairs": (350, 32),
    "oblique": (450, 24),
    "soft": (1650, 128),
    "noise": (250, 32),
    "patterns": (1350, 112),
    "pool": (1800, 56),
    "mixtures": (200, 16),
    "motifs": (1400, 100),
    "intervals": (1100, 60),
    "quantiles": (400, 20),
    "spectra": (600, 80),
    "plain_spectrum": (400, 20),
    "tapered": (500, 20),
    "envelope": (300, 20),
    "novelty": (700, 0),
    "interpolation": (1000, 64),
    "segment_means": (1000, 72),
}
#: The same for the exponential and the logarithm, by the bytes of their argument.
_EXP = {4: (950, 32), 8: (1500, 64)}
_LOG = {4: (600, 8), 8: (1550, 16)}
#: For each array: its address, the code that reads it, and its alignment.
_PER_ARRAY = 16


def needs_of(program: Program, array_bytes: list[int]) -> Needs:
    has, size = program.has, program.work.itemsize
    allowances = [_ALWAYS, *(_ALLOWANCES[name] for name in has & _ALLOWANCES.keys())]
    allowances += [_EXP[size]] if has & {"exp", "softmax"} else []
    allowances += [_LOG[size]] if "log" in has else []
    code, frames = np.sum(allowances, axis=0).tolist()
    tables = sum(array_bytes)
    return Needs(
        tables, tables + _PER_ARRAY * len(array_bytes) + code, program.local_bytes + frames
    )
