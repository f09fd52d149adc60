"""An Atheris target: any file is read, or refused with a ValueError."""

import inspect
import sys
import tempfile
from pathlib import Path

import atheris
import numpy as np

from stillwood.datasets import _series_reader, load_series

# An editable install's loader bypasses Atheris' import hook, so functions are instrumented in turn.
classes = [value for value in vars(_series_reader).values() if inspect.isclass(value)]
for owner in (_series_reader, *classes):
    for function in vars(owner).values():
        if (
            inspect.isfunction(function)
            and function.__code__.co_filename == _series_reader.__file__
        ):
            atheris.instrument_func(function)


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
