"""The entry point, which chooses what to share out: trees, recipes or rows."""

# mypy: allow-untyped-calls

from typing import Any, TypeVar

from dask.base import is_dask_collection
from distributed import Client, get_client
from numpy.typing import ArrayLike

from stillwood._auto_forest import AutoForest
from stillwood._boosted_trees import BoostedTrees
from stillwood._ensemble import Forest
from stillwood._typing import TableLike
from stillwood.distributed._boosting import check_options, fit_on_collection, fit_recipes
from stillwood.distributed._by_rows import fit_on_shards
from stillwood.distributed._by_trees import fit_in_batches

AnyEstimator = TypeVar("AnyEstimator", bound=Forest | BoostedTrees | AutoForest)

_LEARNERS = ("random_forest", "extra_trees", "boosted_trees", "auto_forest")


def fit(
    estimator: AnyEstimator,
    X: TableLike,
    y: Any,
    sample_weight: Any = None,
    *,
    client: Client | None = None,
    n_shards: int | None = None,
    groups: ArrayLike | None = None,
    X_val: TableLike | None = None,
    y_val: ArrayLike | None = None,
) -> AnyEstimator:
    """Fit boosted trees, an auto forest, a random forest or extra-trees on a Dask cluster.

    Boosted trees take a Dask array or frame. Each worker keeps its rows as bins, and no process
    holds the whole table. The model is the same one that ``estimator.fit`` gives.

    If X is in memory, the workers grow an auto forest's recipes and folds, or a forest's trees.
    That also gives the model of ``estimator.fit``. On a Dask collection, an auto forest has
    boosted trees as its one recipe, and each tree of a forest learns from one shard of the rows.

    The work of a worker that is lost is done again by the others.

    Parameters
    ----------
    estimator : a classifier or regressor of those four kinds
    X : array, data frame, Dask array or Dask frame
    y, sample_weight : array-like, Dask array or Dask series
        In the order of the rows of X.
    client : distributed.Client, default=None
        None is the current client.
    n_shards : int, default=None
        For a forest on a Dask collection; None is one for each partition that has rows. Trees are
        more accurate on fewer and larger shards, so choose as few as fit in a worker's memory.
    groups : array-like, Dask array or Dask series, default=None
        As in ``fit``. A forest takes them only for data in memory.
    X_val, y_val : array-like, default=None
        As in ``fit``. They must be in memory.

    Returns
    -------
    estimator
        The one that was given, now fitted. If the fit fails, it is left as it was.
    """
    if getattr(estimator, "_learner", None) not in _LEARNERS:
        raise TypeError(
            "distributed.fit takes Stillwood's boosted trees, auto forests, random forests and "
            f"extra-trees; got {type(estimator).__name__}"
        )
    if client is None:
        try:
            client = get_client()
        except ValueError:
            raise ValueError("there is no Dask client; start one, or pass client=") from None

    is_lazy = is_dask_collection(X)
    if n_shards is not None and not (is_lazy and isinstance(estimator, Forest)):
        raise ValueError("n_shards applies only when X is a Dask array or frame, and to a forest")
    if not is_lazy:
        y, sample_weight, groups = (
            client.compute(part, sync=True) if is_dask_collection(part) else part
            for part in (y, sample_weight, groups)
        )
    data, validation = (X, y, sample_weight, groups), (X_val, y_val)
    if isinstance(estimator, Forest):
        _fit_forest(client, estimator, data, n_shards, validation)
        return estimator
    check_options(estimator)
    if is_lazy:
        fit_on_collection(client, estimator, data, validation)
    elif isinstance(estimator, AutoForest):
        fit_recipes(client, estimator, data, validation)
    else:
        raise ValueError(
            "on a cluster, boosted trees take a Dask array or frame; make one of X, or call fit, "
            "which gives the same model"
        )
    return estimator


def _fit_forest(
    client: Client,
    forest: Forest,
    data: tuple[Any, Any, Any, Any],
    n_shards: int | None,
    validation: tuple[Any, Any],
) -> None:
    X, y, sample_weight, groups = data
    if not is_dask_collection(X):
        training = forest._training(*data)
        return fit_in_batches(client, forest, training, forest._validation(training, *validation))
    if groups is not None:
        raise ValueError("groups applies only to data in memory; to tune, give X_val and y_val")
    if not isinstance(forest.cv, str) or forest.cv == "runs":
        raise ValueError("this cv applies only to data in memory, as shards mix their rows")
    return fit_on_shards(client, forest, X, y, sample_weight, n_shards, validation)
