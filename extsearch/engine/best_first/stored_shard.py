"""A shard's open and closed states as a checkpoint has them, for reading."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from extsearch.domain.kernels import States, expand_all
from extsearch.domain.shape import Shape
from extsearch.engine.best_first.directory import Directory
from extsearch.engine.best_first.problem import Problem
from extsearch.engine.best_first.tracing import trace_across, trace_back
from extsearch.engine.records import Layout
from extsearch_storage.errors import Damaged
from extsearch_storage.piles import Pile, PileReader, even_parts, unpack
from extsearch_storage.store import Source

_EXPANDED_AT_ONCE = 4096


class StoredShard:
    def __init__(self, source: Source, prefix: bytes, saved: dict[str, Any], shape: Shape) -> None:
        self.layout, directory = Layout.of(shape), Directory.from_json(saved)
        self.reader = PileReader(source, prefix, self.layout.width)
        self.ranges, self.share = directory.ranges, directory.share
        self.is_sorted = directory.is_sorted
        self.closed = directory.closed  # by range number
        self.open = [(bucket, pile) for bucket, _, pile in directory.open]

    def load(self, number: int) -> States:
        pile = self.closed[number]
        return unpack(
            self.reader.pieces(pile), np.empty((pile.count, self.reader.width), np.uint64)
        )

    def matches(self, pile: Pile, keys: set[tuple[int, ...]]) -> Iterator[list[int]]:
        """A pile's records whose state is one of `keys`."""
        columns = np.array(list(keys), np.uint64).T
        for records in self.reader.records(pile):
            for word, wanted in enumerate(columns):
                records = records[np.isin(records[:, word], wanted)]
            yield from (row for row in records.tolist() if tuple(row[: len(columns)]) in keys)


def ranges_of(
    shards: list[StoredShard], keys: set[tuple[int, ...]]
) -> set[tuple[StoredShard, int]]:
    """Each shard and range number that would hold one of these states."""
    owners = ((shards[shards[0].share.owner(key[0])], key) for key in keys)
    return {(shard, shard.ranges.numbers.item(shard.ranges.locate(key))) for shard, key in owners}


def ancestry(problem: Problem, shards: list[StoredShard], record: list[int]) -> list[list[int]]:
    """The record and its ancestors, back to the start."""
    path = [record]
    if any(shard.is_sorted for shard in shards):
        while problem.layout.costs(path[-1])[0]:
            path.append(_parent_by_depth(problem, shards, path[-1]))
        return path
    tracers = [partial(trace_back, problem, shard.ranges, shard.load) for shard in shards]
    path += trace_across(tracers, record)
    if not problem.layout.is_start(path[-1]):
        raise Damaged("the path to that state breaks off")
    return path


def _parent_by_depth(problem: Problem, shards: list[StoredShard], record: list[int]) -> list[int]:
    """For a count that sorted, and so kept no hints: expand the layer before.

    The state's own successors come first, since most moves can be undone.
    """
    layout, expand = (
        problem.layout,
        partial(expand_all, problem.expand, branching=problem.branching),
    )
    depth, state = layout.costs(record)[0], np.array([record[:1]], np.uint64)
    successors: set[tuple[int, ...]] = {(key,) for key in expand(state)[0][:, 0].tolist()}
    likely = (
        np.array([row], np.uint64)
        for shard, number in ranges_of(shards, successors)
        for row in shard.matches(shard.closed[number], successors)
    )
    others = (
        each for shard in shards for pile in shard.closed for each in shard.reader.records(pile)
    )
    for records in chain(likely, others):
        for some in even_parts(records[layout.costs(records)[0] == depth - 1], _EXPANDED_AT_ONCE):
            children, parents, _ = expand(some[:, :1])
            if len(found := parents[children[:, 0] == state[0, 0]]):
                return some[found[0]].tolist()
    raise Damaged("a state has no parent in the layer before")
