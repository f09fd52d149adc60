"""The same forest from each library: fully grown, on one thread."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np
from common import behind_one_hot
from sklearn import ensemble, tree
from workloads import Workload

import stillwood as sw

LIBRARIES = ["Stillwood", "oneDAL", "YDF"]


class YdfForest:
    """YDF's random forest, behind fit and predict."""

    def __init__(self, n_trees: int, regression: bool) -> None:
        ydf = import_module("ydf")
        ydf.verbose(0)
        self.regression = regression
        self.learner = ydf.RandomForestLearner(
            label="target",
            task=ydf.Task.REGRESSION if regression else ydf.Task.CLASSIFICATION,
            num_trees=n_trees,
            max_depth=-1,
            min_examples=1,
            num_candidate_attributes=-1 if regression else 0,
            compute_oob_performances=False,
            num_threads=1,
        )

    @staticmethod
    def _columns(X: Any) -> Any:
        return {"x": X} if isinstance(X, np.ndarray) else X.copy()

    def fit(self, X: Any, y: Any) -> "YdfForest":
        columns = self._columns(X)
        columns["target"] = y
        self.model = self.learner.train(columns)
        return self

    def predict(self, X: Any) -> Any:
        values = self.model.predict(self._columns(X), num_threads=1)
        if self.regression:
            return values
        classes = np.array(self.model.label_classes(), dtype=int)
        return classes[(values > 0.5).astype(int) if values.ndim == 1 else values.argmax(axis=1)]


def make_model(library: str, learner: str, workload: Workload) -> Any:
    """None if the library is not installed, or lacks the learner."""
    regression = workload.y.dtype.kind == "f"
    name = learner + ("Regressor" if regression else "Classifier")
    size = {} if learner == "DecisionTree" else {"n_estimators": workload.n_trees, "n_jobs": 1}
    if library == "Stillwood":
        return getattr(sw, name)(random_state=0, **size)
    if library == "YDF":
        usable = learner == "RandomForest" and find_spec("ydf")
        return YdfForest(workload.n_trees, regression) if usable else None
    if library == "oneDAL" and not (size and find_spec("sklearnex")):
        return None
    module = (
        import_module("sklearnex.ensemble") if library == "oneDAL" else ensemble if size else tree
    )
    model = getattr(module, name)(random_state=0, **size)
    return model if isinstance(workload.X, np.ndarray) else behind_one_hot(model)
