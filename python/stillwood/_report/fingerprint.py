"""Whether a table is the very one that a model was fitted to."""

import io
import struct
from typing import Any

import numpy as np

from stillwood import _core
from stillwood._report.rows import Given, classes_of
from stillwood._trees import DecisionTreeClassifier, DecisionTreeRegressor

#: More rows than any fit has.
_NEVER = 2**31 - 1


def fingerprint(model: _core.Model) -> int:
    """The hash of the training data, from `prov` in docs/file-format.md. It is 0 if unknown."""
    file = io.BytesIO(model.to_bytes())
    file.seek(12)
    while (section := struct.unpack("<4sQ", file.read(12)))[0] != b"prov":
        file.seek(section[1], io.SEEK_CUR)
    file.seek(file.read(1)[0], io.SEEK_CUR)  # The learner's name, which is short.
    return int(struct.unpack("<QQ", file.read(16))[1])


def dataset(model: Any, given: Given) -> _core.Dataset:
    """The table as a fit would hand it to the core, with its texts as categories."""
    rows, x = given.rows, given.rows.x
    description = model._coder.description()
    if given.unnamed:
        x = np.array(x[:, : model.n_features_in_], dtype=np.float64)
        for j, codes in given.unnamed.items():
            x[:, j] = codes
        description["categorical"] = description["categorical"] | dict.fromkeys(given.unnamed, ())
    core = model._model
    if core.output_classes:
        outcomes = {"labels": rows.y, "output_classes": core.output_classes}
    elif core.classes:
        outcomes = {"labels": rows.y[:, 0], "classes": core.classes}
    else:
        outcomes = {"targets": rows.y}
    return _core.Dataset(x, weights=rows.weights, **description, **outcomes)


def stump_options(model: Any, **parameters: Any) -> _core.Options:
    """Those of a tree of one leaf. Its fit records what the core makes of a table."""
    kind = DecisionTreeClassifier if classes_of(model) else DecisionTreeRegressor
    stump = kind(
        splitter="random",
        min_samples_split=_NEVER,
        group_column=next(iter(model._coder.unused), None),
        random_state=0,
        **parameters,
    )
    return stump._core_options(getattr(model, "classes_", None))


def is_training_table(model: Any, given: Given) -> bool:
    """Whether the rows, their order, their targets and their weights are those of the fit."""
    if given.rows.y is None or (classes_of(model) and (given.rows.y < 0).any()):
        return False
    own, data = fingerprint(model._model), dataset(model, given)
    # Some learners put the weights of classes on the rows, and others on the probabilities.
    weighted = getattr(model, "class_weight", None)
    ways = [{}] if weighted is None else [{}, {"class_weight": weighted}]
    return any(fingerprint(_core.fit(stump_options(model, **way), data)) == own for way in ways)
