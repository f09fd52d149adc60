"""Classifiers that can give each row several labels, as scikit-learn's trees and forests do.

With several, ``classes_`` is a list of arrays, and the core's model holds the probabilities of all
their classes side by side.
"""

import json
from collections.abc import Sequence, Sized
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from stillwood import _core, _targets
from stillwood._table_estimator import TableClassifier
from stillwood._typing import Floats, Labels, TableLike

if TYPE_CHECKING:
    from typing_extensions import Self

_LABEL_DTYPES = "python.label_dtypes"


def by_label(values: Floats, classes: Sequence[Sized]) -> list[Floats]:
    """The columns of each label's classes."""
    return np.split(values, np.cumsum([len(own) for own in classes])[:-1], axis=-1)


def _side_by_side(columns: list[Labels]) -> Labels:
    """Labels of different kinds stay as they are."""
    alike = len({column.dtype.kind for column in columns}) == 1
    return np.column_stack([own if alike else own.astype(object) for own in columns])


def labels_of(codes: Any, classes: list[Labels]) -> Labels:
    return _side_by_side([own.take(codes[:, k]) for k, own in enumerate(classes)])


def codes_of(y: ArrayLike, classes: list[Labels], name: str = "y") -> Any:
    """For each row and label, the index of its class, or -1."""
    columns = _targets.read_label_columns(y, name)
    if len(columns) != len(classes):
        raise ValueError(f"{name} has {len(columns)} labels per row; the model has {len(classes)}")
    return np.column_stack(list(map(_targets.codes_among, classes, columns)))


def _weights_by_class(class_weight: Any, classes: list[Labels]) -> Any:
    if class_weight is None or isinstance(class_weight, str):
        return class_weight
    is_list = isinstance(class_weight, list | tuple) and len(class_weight) == len(classes)
    if not is_list or not all(hasattr(own, "items") for own in class_weight):
        raise ValueError(
            f"y has {len(classes)} outputs, so class_weight must be a list of {len(classes)} "
            f"dicts, or the name of a rule; got {class_weight!r}"
        )
    return [w for own in map(_targets.weights_by_class, class_weight, classes) for w in own]


class SeveralLabels(TableClassifier):
    classes_: Any
    class_weight: Any

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = tags.classifier_tags.multi_label = True
        return tags

    def _has_several(self) -> bool:
        return isinstance(getattr(self, "classes_", None), list)

    def _labels(self, y: ArrayLike) -> tuple[Any, dict[str, Any]]:
        columns = _targets.read_label_columns(y)
        if len(columns) == 1:
            return super()._labels(columns[0])
        classes, codes = zip(*map(_targets.encode, columns), strict=True)
        names = list(map(_targets.class_names, classes))
        return list(classes), {"labels": np.column_stack(codes), "output_classes": names}

    def _validation_outcomes(self, y_val: ArrayLike, classes: Any) -> dict[str, Any]:
        if not isinstance(classes, list):
            return super()._validation_outcomes(y_val, classes)
        codes = codes_of(y_val, classes, "y_val")
        return {"labels": np.maximum(codes, 0), "weights": (codes >= 0).all(axis=1) * 1.0}

    def _core_options(self, classes: Any, **changes: Any) -> _core.Options:
        if isinstance(classes, list):
            changes["class_weight"] = _weights_by_class(self.class_weight, classes)
        return super()._core_options(classes, **changes)

    def _fitted_state(self, model: _core.Model, classes: Any) -> dict[str, Any]:
        state = super()._fitted_state(model, classes)
        if isinstance(classes, list):
            state |= {"n_classes_": list(map(len, classes)), "n_outputs_": len(classes)}
        return state

    def _label_notes(self) -> dict[str, str]:
        if not self._has_several():
            return super()._label_notes()
        return {_LABEL_DTYPES: json.dumps(list(map(_targets.dtype_to_save, self.classes_)))}

    @classmethod
    def _restore(cls, model: _core.Model) -> "Self":
        estimator = super()._restore(model)
        if estimator._has_several() and isinstance(estimator.class_weight, list):
            weights = by_label(np.array(estimator.class_weight), estimator.classes_)
            estimator.class_weight = [
                dict(zip(classes.tolist(), own.tolist(), strict=True))
                for classes, own in zip(estimator.classes_, weights, strict=True)
            ]
        return estimator

    @classmethod
    def _restore_classes(cls, model: _core.Model) -> Any:
        if not (names := model.output_classes):
            return super()._restore_classes(model)
        dtypes = json.loads(model.notes.get(_LABEL_DTYPES, "null")) or [None] * len(names)
        return [_targets.restore_classes(*pair) for pair in zip(names, dtypes, strict=True)]

    def predict(self, X: TableLike) -> Labels:
        """The most probable class of each row, or of each of its outputs; the first in a tie."""
        if not self._has_several():
            return super().predict(X)
        return labels_of(self._run("predict_classes", X), self.classes_)

    def predict_proba(self, X: TableLike) -> Any:
        """Class probabilities, one column for each of ``classes_``; a list for several outputs."""
        values = super().predict_proba(X)
        return by_label(values, self.classes_) if self._has_several() else values

    def predict_log_proba(self, X: TableLike) -> Any:
        """The logarithms of the class probabilities."""
        with np.errstate(divide="ignore"):
            values = np.log(super().predict_proba(X))
        return by_label(values, self.classes_) if self._has_several() else values

    def score(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The accuracy: the weighted share of the rows whose labels are all predicted correctly."""
        if not self._has_several():
            return super().score(X, y, sample_weight)
        codes, predicted = codes_of(y, self.classes_), self._run("predict_classes", X)
        if len(codes) != len(predicted):
            raise ValueError(f"y has {len(codes)} rows, but X has {len(predicted)}")
        weights = _targets.read_weights(sample_weight, len(codes))
        return float(np.average((codes == predicted).all(axis=1), weights=weights))
