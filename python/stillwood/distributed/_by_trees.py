"""Data in memory: every worker gets all the rows, and grows some of the trees."""

# mypy: allow-untyped-calls

from concurrent.futures import CancelledError
from contextlib import suppress

from distributed import Client

from stillwood import _core
from stillwood._ensemble import Forest
from stillwood._table_estimator import Training
from stillwood.distributed._plan import Plan, finished, share_out
from stillwood.distributed._shard import Shard

#: More batches than threads even out the load, and less is lost with a worker.
_BATCHES_PER_THREAD = 3
_ATTEMPTS = 3
#: The threads to plan for on a cluster that has no worker yet. It scales to the tasks it is given.
_THREADS_TO_COME = 16


def fit_in_batches(
    client: Client, forest: Forest, training: Training, validation: _core.Dataset | None
) -> None:
    earlier = forest._extras()["warm_start"]
    kept, seed = ([], {}) if earlier is None else ([earlier], {"random_state": earlier.seed})
    plan = Plan.of(forest, training.classes, **seed)
    new_trees = range(sum(model.n_trees for model in kept), forest.n_estimators)
    n_threads = sum(client.nthreads().values()) or _THREADS_TO_COME
    batches = share_out(new_trees, _BATCHES_PER_THREAD * n_threads)

    grown: dict[range, _core.Model] = {}
    for _ in range(_ATTEMPTS):
        if wanted := [batch for batch in batches if batch not in grown]:
            grown |= _grow(client, forest, plan, training, wanted)
    if len(grown) < len(batches):
        raise RuntimeError(f"the cluster lost or cancelled the fit {_ATTEMPTS} times")
    model = plan.join([*kept, *(grown[batch] for batch in batches)], training, validation)
    forest._conclude(model, training)


def _grow(
    client: Client, forest: Forest, plan: Plan, training: Training, batches: list[range]
) -> dict[range, _core.Model]:
    """Dask repeats a lost task, but cancels it if the last copy of scattered data is lost too."""
    # Scattering needs a worker. An adaptive cluster starts one for a task, and keeps it as long as
    # the task's result is held.
    summons = [] if client.nthreads() else [client.submit(int, pure=False)]
    client.gather(summons)
    [data] = client.scatter([Shard(training)], broadcast=True, hash=False)
    futures = {client.submit(plan.grow, data, batch, pure=False): batch for batch in batches}
    grown = {}
    try:
        for future in finished(client, futures, forest):
            with suppress(CancelledError):
                grown[futures[future]] = future.result()
    finally:
        client.cancel([*summons, data, *futures])
    return grown
