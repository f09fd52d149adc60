"""The real tables, their splits and losses, and each library's model for them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import catboost
import lightgbm
import numpy as np
import pandas as pd
import xgboost
from sklearn import ensemble
from sklearn.metrics import roc_auc_score

import stillwood as sw


def index(data: Path) -> pd.DataFrame:
    return pd.read_csv(data / "real" / "INDEX.csv", index_col="name")


def read_csv(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, keep_default_na=False, na_values=[""], low_memory=False)


class RealTable:
    def __init__(self, data: Path, name: str) -> None:
        classifies = index(data).task[name] == "classification"
        self.hold(name, read_csv(data / "real" / f"{name}.csv.gz"), classifies)

    def hold(self, name: str, frame: pd.DataFrame, classifies: bool) -> None:
        self.name, self.X, self.classifies = name, frame, classifies
        target = self.X.pop("target")
        self.y = pd.factorize(target, sort=True)[0] if classifies else target.to_numpy(float)
        self.text = list(self.X.select_dtypes(exclude="number"))

    def split(self, most_train: int | None = 5000) -> tuple[Any, Any]:
        """The suite's rows to train and to test on; with None, 80% and the rest."""
        n_rows = len(self.y)
        order = np.random.default_rng(0).permutation(n_rows)
        if most_train is None:
            return order[: n_rows * 4 // 5], order[n_rows * 4 // 5 :]
        n_train = min(most_train, 2 * n_rows // 3)
        return order[:n_train], order[n_train : n_train + 10_000]

    def as_taken_by(self, model: str) -> pd.DataFrame:
        """Text as categories; for CatBoost as text without gaps, and for scikit-learn as codes."""
        X = self.X.copy()
        for column in self.text:
            if model == "CatBoost":
                X[column] = X[column].fillna("").astype(object)
            else:
                X[column] = X[column].astype("category")
            if model == "RandomForest":
                X[column] = X[column].cat.codes
        return X.set_axis([f"x{i}" for i in range(X.shape[1])], axis=1)  # Peers refuse some names.

    def loss(self, model: Any, predicted: Any, rows: Any) -> float:
        """RMSE; for two classes 1 - AUC, plus 0.001 so that ratios stay finite; else log loss."""
        y = self.y[rows]
        if not self.classifies:
            return float(np.sqrt(np.mean((predicted - y) ** 2)))
        if predicted.shape[1] == 2:
            return float(1.001 - roc_auc_score(y, predicted[:, 1]))
        own = (predicted * (y[:, None] == np.asarray(model.classes_))).sum(axis=1)
        return float(-np.log(np.clip(own, 1e-6, 1)).mean())


def suite(data: Path) -> Iterator[RealTable]:
    return (RealTable(data, name) for name in index(data).query("use == 'accuracy'").index)


def make(name: str, table: RealTable, **parameters: Any) -> Any:
    """A model at its defaults, on one thread."""
    task = "Classifier" if table.classifies else "Regressor"
    categorical = [table.X.columns.get_loc(column) for column in table.text]
    library, prefix, usual = {
        "CatBoost": (
            catboost,
            "CatBoost",
            {
                "thread_count": 1,
                "verbose": 0,
                "allow_writing_files": False,
                "cat_features": categorical,
            },
        ),
        "LightGBM": (lightgbm, "LGBM", {"n_jobs": 1, "verbose": -1}),
        "XGBoost": (xgboost, "XGB", {"n_jobs": 1, "enable_categorical": True}),
        "RandomForest": (ensemble, name, {}),
    }.get(name, (sw, name, {}))
    return getattr(library, prefix + task)(random_state=0, **usual | parameters)
