"""How many threads ``n_jobs`` stands for."""

from typing import Any

import numpy as np
from joblib import cpu_count
from joblib.parallel import (
    LokyBackend,
    MultiprocessingBackend,
    SequentialBackend,
    ThreadingBackend,
    get_active_backend,
)

_ON_THIS_MACHINE = (LokyBackend, MultiprocessingBackend, ThreadingBackend)


def thread_count(n_jobs: Any) -> Any:
    """The count by joblib's rules. What is no count is left for the core to refuse.

    `joblib.effective_n_jobs` would count a backend's workers: a whole cluster's, or only one in a
    process that may start threads but no processes.
    """
    backend, configured = get_active_backend()
    if n_jobs is None:
        n_jobs = configured if configured and isinstance(backend, _ON_THIS_MACHINE) else 1
    if not isinstance(n_jobs, int | np.integer) or isinstance(n_jobs, bool) or n_jobs == 0:
        return n_jobs
    if isinstance(backend, SequentialBackend):
        return 1
    return n_jobs if n_jobs > 0 else max(1, cpu_count() + 1 + int(n_jobs))
