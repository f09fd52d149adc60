"""A Dask table's partitions, and the classes and categories that they hold between them."""

# mypy: allow-untyped-calls

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import dask.array as da
import numpy as np
from dask.base import is_dask_collection
from dask.delayed import delayed
from distributed import Client

from stillwood import _targets
from stillwood._ensemble import Forest
from stillwood._tables import TableCoder
from stillwood._typing import Integers, Labels


@dataclass(frozen=True)
class Partition:
    """Some consecutive rows. The first three fields are lazy, or None."""

    X: Any
    y: Any
    weights: Any
    n_rows: int


def partitions_of(client: Client, X: Any, y: Any, sample_weight: Any) -> list[Partition]:
    """Those that have rows, with y and the weights cut at the same places as X."""
    if y is None:
        raise ValueError("distributed.fit requires y to be passed, but the target y is None")
    if getattr(X, "ndim", None) != 2:
        raise ValueError("a lazy X must be a Dask frame, or a Dask array of two dimensions")
    tables = _blocks(X)
    sizes = _sizes(client, X)
    if sum(sizes) == 0:
        raise ValueError("X has no rows")
    ys, weights = (
        [None] * len(sizes) if values is None else _cut(client, values, sizes, name)
        for values, name in ((y, "y"), (sample_weight, "sample_weight"))
    )
    return [Partition(*part) for part in zip(tables, ys, weights, sizes, strict=True) if part[3]]


def _blocks(collection: Any) -> list[Any]:
    """Blocks of whole rows."""
    if not isinstance(collection, da.Array):
        return list(collection.to_delayed())
    if collection.ndim == 2 and collection.numblocks[1] > 1:
        collection = collection.rechunk({1: -1})
    return list(collection.to_delayed().ravel())


def _sizes(client: Client, collection: Any) -> list[int]:
    if isinstance(collection, da.Array) and not np.isnan(collection.chunks[0]).any():
        return list(collection.chunks[0])
    return list(client.compute(list(map(delayed(len), _blocks(collection))), sync=True))


def _cut(client: Client, values: Any, sizes: list[int], name: str) -> list[Any]:
    is_lazy = is_dask_collection(values)
    if not is_lazy and np.ndim(values) == 0:
        raise ValueError(f"{name} must have a value for each row of X; got {values!r}")
    own_sizes = _sizes(client, values) if is_lazy else [len(values)]
    if sum(own_sizes) != sum(sizes):
        raise ValueError(f"X has {sum(sizes):,} rows, but {name} has {sum(own_sizes):,}")
    if not is_lazy:
        return np.split(np.asarray(values), np.cumsum(sizes)[:-1])
    blocks = _blocks(values)
    if own_sizes == sizes:
        return blocks
    ends, own_ends = np.cumsum(sizes), np.cumsum(own_sizes)
    own_starts = own_ends - own_sizes
    pieces = []
    for start, end in zip(ends - sizes, ends, strict=True):
        covering = np.flatnonzero((own_ends > start) & (own_starts < end))
        skipped = start - own_starts[covering[0]] if len(covering) else 0
        rows = slice(skipped, skipped + end - start)
        pieces.append(delayed(_joined)([blocks[b] for b in covering], rows))
    return pieces


def _joined(blocks: Sequence[Any], rows: slice) -> Any:
    return np.concatenate([np.asarray(block) for block in blocks if len(block)])[rows]


@dataclass(frozen=True)
class Contents:
    """What one partition holds."""

    coder: TableCoder
    classes: Labels | None
    #: The rows of each class; in regression, all the rows.
    counts: Integers

    @classmethod
    def of(cls, forest: Forest, X: Any, y: Any) -> "Contents":
        training = forest._training(X, y)
        coder = training.coder
        # A column of gaps alone was given a stand-in category, which the whole table may not need.
        found = {
            j: [] if np.isnan(training.x[:, j]).all() else names
            for j, names in coder.categories.items()
        }
        labels = training.outcomes.get("labels", np.zeros(len(training.x), dtype=np.int64))
        return cls(
            TableCoder(coder.n_features, coder.names, found), training.classes, np.bincount(labels)
        )


def common_coder(contents: Sequence[Contents]) -> TableCoder:
    found: dict[int, set[str]] = {}
    for part in contents:
        for feature, names in part.coder.categories.items():
            found.setdefault(feature, set()).update(names)
    categories = {feature: _in_order(found[feature]) or [""] for feature in sorted(found)}
    return TableCoder(contents[0].coder.n_features, contents[0].coder.names, categories)


def _in_order(names: set[str]) -> list[str]:
    try:
        return sorted(sorted(names), key=float)
    except ValueError:
        return sorted(names)


def common_classes(contents: Sequence[Contents]) -> tuple[Labels | None, Integers]:
    """All the classes, and how many rows of each class each partition has."""
    found = [part.classes for part in contents if part.classes is not None]
    if not found:
        return None, np.array([part.counts for part in contents])
    classes = _targets.encode(_targets.read_labels(np.concatenate(found)))[0]
    counts = np.zeros((len(contents), len(classes)), dtype=np.int64)
    for row, own, part in zip(counts, found, contents, strict=True):
        row[_targets.codes_among(classes, own)] = part.counts
    return classes, counts
