"""The data of the speed and memory benchmarks: float32 arrays, unless a name says otherwise."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import read_table, split

import stillwood as sw

MAIN = ["twonorm", "satellite", "letter", "magic", "spambase", "waveform 200,000"]
REGRESSION = ["california_housing", "Friedman 100,000"]
OTHERS = ["magic float64", "wide 200 x 10,000", "adult"]
MIXED = [
    "telco_churn",
    "house_sales",
    "hr_job_change",
    "online_shoppers",
    "coupon",
    "connect_4",
    "flights",
]
BINARY = ["hiva_agnostic", "covertype_50k"]


@dataclass(eq=False)
class Workload:
    name: str
    n_trees: int
    X: Any
    y: Any
    X_test: Any
    y_test: Any


@cache
def load(data: Path, name: str) -> Workload:
    X: Any
    if name.startswith("waveform"):
        X, y = sw.datasets.make_waveform(200_000, random_state=0)
    elif name.startswith("Friedman"):
        X, y = sw.datasets.make_friedman(100_000, random_state=0)
    elif name.startswith("wide"):
        rng = np.random.default_rng(0)
        y = rng.integers(2, size=286)  # 70% of which are 200.
        X = rng.normal(size=(286, 10_000)) + y[:, None] * (np.arange(10_000) < 100)
    else:
        X, y = read_table(data, name.split()[0])
    if name == "california_housing":  # Its numeric columns and complete rows, which all can take.
        complete = X.notna().all(axis=1)
        X, y = X[complete].select_dtypes("number"), y[complete]
    if name != "adult":
        X = np.ascontiguousarray(X, dtype=np.float64 if "float64" in name else np.float32)
    return Workload(name, 10 if len(y) >= 100_000 else 100, *split(X, y, seed=0))


def ordinal_codes(frame: pd.DataFrame) -> Any:
    def numbers(column: Any) -> Any:
        if pd.api.types.is_numeric_dtype(column):
            return column
        codes = pd.factorize(column, sort=True)[0]
        return np.where(codes < 0, np.nan, codes)

    return np.column_stack([numbers(frame[name]) for name in frame]).astype(np.float32)


@cache
def load_frame(data: Path, name: str) -> tuple[Workload, Workload]:
    """A real table as a frame, and the same rows as ordinal codes."""
    frame = pd.read_csv(data / "real" / f"{name}.csv.gz", keep_default_na=False, na_values=[""])
    target = frame.pop("target")
    task = pd.read_csv(data / "real" / "INDEX.csv", index_col="name").loc[name, "task"]
    y = target.to_numpy(float) if task == "regression" else pd.factorize(target)[0]
    n_train, n_trees = (200_000, 10) if len(y) > 200_000 else (10_000, 100)
    given = Workload(name, n_trees, *split(frame, y, 0, n_train))
    X, _, X_test, _ = split(ordinal_codes(frame), y, 0, n_train)
    return given, replace(given, X=X, X_test=X_test)
