"""A shard's open and closed states as a checkpoint has them, for reading."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from extsearch.domain.kernels import States
from extsearch.domain.shape import Shape
from extsearch.engine.best_first.directory import Directory
from extsearch.engine.records import Layout
from extsearch_storage.piles import Pile, PileReader, unpack
from extsearch_storage.store import Source


class StoredShard:
    def __init__(self, source: Source, prefix: bytes, saved: dict[str, Any], shape: Shape) -> None:
        self.layout, directory = Layout.of(shape), Directory.from_json(saved)
        self.reader = PileReader(source, prefix, self.layout.width)
        self.ranges, self.share = directory.ranges, directory.share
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


def open_stored(source: Source, prefix: bytes, saved: dict[str, Any], shape: Shape) -> StoredShard:
    return StoredShard(source, prefix, saved, shape)
