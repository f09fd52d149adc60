"""What every estimator over a core model shares: options, outcomes, saving and loading."""

import inspect
import json
import os
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from stillwood import _core, _options, _targets
from stillwood._names import warn
from stillwood._snapshots import replace_fitted
from stillwood._threads import thread_count
from stillwood._typing import Labels, Seed

if TYPE_CHECKING:
    from typing_extensions import Self

_LABEL_DTYPE = "python.label_dtype"
_PARAMETERS = "python.parameters"


class Estimator(BaseEstimator):
    """An estimator whose fitted state is one core model, and its class labels."""

    #: The core's names for what this class fits.
    _learner: ClassVar[str]
    _task: ClassVar[str]
    #: Parameters that are not options of the core.
    _python_parameters: ClassVar[frozenset[str]] = frozenset({"verbose"})
    _by_kind: ClassVar[dict[tuple[str, str], type["Estimator"]]] = {}
    #: Under metadata routing, groups are for the splitter, unless set_fit_request asks for them.
    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": False}

    random_state: Seed
    verbose: int
    classes_: Labels
    n_nodes_: int
    _model: _core.Model

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if hasattr(cls, "_learner") and hasattr(cls, "_task"):
            cls._by_kind.setdefault((cls._learner, cls._task), cls)

    def _store(self, parameters: dict[str, Any]) -> None:
        """Keep the arguments of ``__init__``, given its ``locals()``."""
        for name, value in parameters.items():
            if name != "self":
                setattr(self, name, value)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A parameter that an earlier release's pickle lacks has its default."""
        parameters = inspect.signature(type(self)).parameters.values()
        defaults = {one.name: one.default for one in parameters if one.default is not one.empty}
        super().__setstate__(defaults | state)

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in self.__dict__

    def __sizeof__(self) -> int:
        """With the trees and the fitted arrays, so that Dask knows when to spill a model."""
        parts = [part for part in vars(self).values() if isinstance(part, _core.Model | np.ndarray)]
        return object.__sizeof__(self) + sum(getattr(p, "nbytes", p.__sizeof__()) for p in parts)

    def _fitted(self) -> _core.Model:
        if "_model" not in self.__dict__:
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet; call fit first.")
        return self._model

    def _threads(self) -> int:
        return int(thread_count(getattr(self, "n_jobs", None)))

    def _core_options(self, classes: Labels | None, **changes: Any) -> _core.Options:
        """The checked options of a fit, with a seed drawn if ``random_state`` is not one."""
        values = {
            name: getattr(self, name)
            for name in self._by_kind[self._learner, self._task]._get_param_names()
            if name not in self._python_parameters
        } | changes
        values["random_state"] = _options.draw_seed(values["random_state"])
        if "n_jobs" in values:
            values["n_jobs"] = thread_count(values["n_jobs"])
        if hasattr(values.get("class_weight"), "items") and classes is not None:
            values["class_weight"] = _targets.weights_by_class(values["class_weight"], classes)
        if hasattr(values.get("monotonic_cst"), "items"):
            values["monotonic_cst"] = _options.by_name(values["monotonic_cst"])
        for name in values.keys() & {"time_column", "group_column", "text_features"}:
            values[name] = _options.columns_text(name, values[name])
        if not isinstance(values.get("cv", ""), str):
            if "time_column" not in values:
                raise ValueError(
                    "for series, cv must be 'auto', 'shuffled' or 'runs'; or pass groups"
                )
            values["cv"] = "auto"  # A splitter's splits come with the data.
        for name, value in values.items():
            if hasattr(value, "items"):
                raise ValueError(f"{name} is read by position, not by name; pass a list")
        texts = {name: _options.to_text(value) for name, value in values.items()}
        return _core.Options(self._learner, self._task, texts)

    def _outcomes(
        self, y: ArrayLike, n_rows: int, sample_weight: Any = None, groups: ArrayLike | None = None
    ) -> tuple[Labels | None, dict[str, Any]]:
        """The classes, if any, and the keyword arguments of a core dataset."""
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        shared = {
            "weights": _targets.read_weights(sample_weight, n_rows),
            "groups": _targets.read_groups(groups, n_rows),
        }
        if self._task == "regression":
            return None, {"targets": _targets.read_targets(y), **shared}
        classes, coded = self._labels(y)
        return classes, coded | shared

    def _labels(self, y: ArrayLike) -> tuple[Labels, dict[str, Any]]:
        classes, labels = _targets.encode(_targets.read_labels(y))
        return classes, {"labels": labels, "classes": _targets.class_names(classes)}

    def _validation_outcomes(self, y_val: ArrayLike, classes: Labels | None) -> dict[str, Any]:
        if classes is None:
            return {"targets": _targets.read_targets(y_val, "y_val")}
        given = _targets.read_labels(y_val, "y_val")
        labels = _targets.codes_among(classes, given)
        if (labels < 0).all():
            raise ValueError("y_val holds none of the classes of y")
        if (labels < 0).any():
            unknown = given[labels < 0][:1].tolist()[0]
            warn(
                f"y_val holds labels that y does not, such as {unknown!r}; those rows are left out"
            )
        # A class that training lacks is missed by every candidate alike, so it gets no weight.
        return {"labels": np.maximum(labels, 0), "weights": (labels >= 0).astype(np.float64)}

    def _adopt(self, model: _core.Model, classes: Labels | None, **more: Any) -> "Self":
        """Become fitted, with ``more`` attributes. Nothing is changed before this, or after it."""
        replace_fitted(self, self._fitted_state(model, classes) | more)
        return self

    def _fitted_state(self, model: _core.Model, classes: Labels | None) -> dict[str, Any]:
        """The attributes that follow from a model. Subclasses add theirs."""
        state: dict[str, Any] = {"_model": model, "n_nodes_": model.n_nodes}
        if classes is not None:
            state |= {"classes_": classes, "n_classes_": len(classes)}
        return state | {f"{name}_": _options.from_text(text) for name, text in model.tuned.items()}

    def _notes(self) -> dict[str, str]:
        """What `load` needs beyond the core's own record."""
        parameters = {}
        recorded = self._model.options.keys() - {"splitter", "scoring"}  # The core has other names.
        for name, value in self.get_params(deep=False).items():
            if name not in recorded:
                value = value.tolist() if hasattr(value, "tolist") else value
                if isinstance(value, list | tuple):
                    parameters[name] = np.asarray(value).tolist()
                elif isinstance(value, str | int | float | None):
                    parameters[name] = value
        notes = {_PARAMETERS: json.dumps(parameters)}
        return notes | self._label_notes() if self._task == "classification" else notes

    def _label_notes(self) -> dict[str, str]:
        return {_LABEL_DTYPE: _targets.dtype_to_save(self.classes_)}

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the fitted model to a file that `stillwood.load`, C and C++ can read.

        An existing file is replaced in one step, so it stays intact if writing fails. Links,
        permissions and the owner are treated as by ``open(path, "wb")``. A file that is empty, or
        that may be written but not replaced (such as another user's), is overwritten in place.
        """
        self._fitted().with_notes(self._notes()).save(_path_bytes(path))

    @classmethod
    def _restore(cls, model: _core.Model) -> "Self":
        """The fitted estimator of a model that was read from a file."""
        notes = model.notes
        classes = cls._restore_classes(model) if cls._task == "classification" else None
        values = {name: _options.from_text(text) for name, text in model.options.items()}
        if isinstance(values.get("class_weight"), list) and isinstance(classes, np.ndarray):
            values["class_weight"] = dict(
                zip(classes.tolist(), values["class_weight"], strict=True)
            )
        values |= json.loads(notes.get(_PARAMETERS, "{}"))
        names = cls._get_param_names()
        estimator = cls(**{name: value for name, value in values.items() if name in names})
        return estimator._adopt(model, classes)

    @classmethod
    def _restore_classes(cls, model: _core.Model) -> Labels:
        return _targets.restore_classes(model.classes, model.notes.get(_LABEL_DTYPE))


def _path_bytes(path: str | os.PathLike[str]) -> bytes:
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise ValueError("the path holds a null byte")
    return encoded


def load(path: str | os.PathLike[str]) -> Any:
    """Read a model file that was saved from Python, C or C++, and return a fitted estimator.

    Loading is safe: the file is checked in full, and nothing in it is run.
    """
    model = _core.Model.load(_path_bytes(path))
    task = "classification" if model.output_classes else model.task
    kind = Estimator._by_kind.get((model.learner, task))
    if kind is None:
        raise ValueError(f"not a valid model: no estimator is a {model.learner!r} for {task}")
    try:
        return kind._restore(model)
    except (TypeError, OverflowError, RecursionError) as error:
        raise ValueError(f"not a valid model: its notes cannot be read ({error})") from None
