"""An Atheris target: any file is read, or refused with a ValueError."""

import sys
import tempfile
from pathlib import Path

import atheris
import numpy as np

with atheris.instrument_imports(include=["stillwood.datasets"]):
    from stillwood.datasets import load_series


def read(data):
    for name in ("case.ts", "case.txt"):
        path = Path(folder, name)
        path.write_bytes(data)
        try:
            X, y = load_series(path)
        except ValueError as error:
            message = str(error)
        else:
            assert y is None or len(y) == len(X)
            assert not any(np.isinf(series).any() for series in X)
            continue
        assert name in message


with tempfile.TemporaryDirectory() as folder:
    atheris.Setup(sys.argv, read)
    atheris.Fuzz()
