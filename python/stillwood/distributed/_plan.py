"""One forest, as batches of trees that can grow anywhere."""

# mypy: allow-untyped-calls

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from distributed import Client, Future, as_completed

from stillwood import _core
from stillwood._ensemble import Forest
from stillwood._progress import progress_bar
from stillwood._table_estimator import Training
from stillwood._threads import thread_count
from stillwood._typing import Labels
from stillwood.distributed._shard import Shard

#: They matter only once all the trees are there, and tuning them per batch would be wasted.
_FINISHING = ("noise_level", "calibrate", "soft_cutoff", "uncertainty")


@dataclass(frozen=True)
class Plan:
    """A forest's checked options, with the seed decided, in a form that can be sent to workers."""

    learner: str
    task: str
    texts: dict[str, str]
    #: As it was given, since -1 counts the cores of the machine that does the work.
    n_jobs: int | None

    @classmethod
    def of(cls, forest: Forest, classes: Labels | None, **changes: Any) -> "Plan":
        texts = forest._core_options(classes, **changes).texts
        return cls(forest._learner, forest._task, texts, forest.n_jobs)

    @property
    def seed(self) -> int:
        return int(self.texts["random_state"])

    def grow(self, shard: Shard, trees: range) -> _core.Model:
        """Some of the trees, on one thread: a worker already runs a task per core."""
        texts = {name: text for name, text in self.texts.items() if name not in _FINISHING}
        texts |= {"n_estimators": str(len(trees)), "n_jobs": "1"}
        options = _core.Options(self.learner, self.task, texts)
        return _core.fit(options, shard.training.dataset(), first_tree=trees.start)

    def join(
        self, batches: Sequence[_core.Model], training: Training, validation: _core.Dataset | None
    ) -> _core.Model:
        """The whole forest, with what is to be tuned chosen on some training rows."""
        texts = self.texts | {"n_jobs": str(thread_count(self.n_jobs))}
        options = _core.Options(self.learner, self.task, texts)
        return _core.tune(_core.merge(batches), options, training.dataset(), validation)


def share_out(trees: range, n_batches: int) -> list[range]:
    """Ranges of nearly equal size, none of them empty."""
    edges = {trees.start + len(trees) * batch // n_batches for batch in range(n_batches + 1)}
    return [range(start, stop) for start, stop in pairwise(sorted(edges))]


def finished(
    client: Client, batches: "dict[Future[Any], range]", forest: Forest
) -> "Iterator[Future[Any]]":
    """Each batch as it ends, well or not, under the forest's progress bar."""
    done, total = 0, sum(map(len, batches.values()))
    with progress_bar(forest.verbose, type(forest).__name__) as report:
        for future in as_completed(list(batches), loop=client.loop):
            done += len(batches[future])
            if report is not None:
                report(done, total)
            yield future
