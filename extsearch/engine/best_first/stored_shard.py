"""A shard's open and closed states as a checkpoint has them, for reading."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from extsearch.domain.kernels import States
from extsearch.domain.shape import Shape
from extsearch.engine.best_first.ownership import Share
from extsearch.engine.best_first.ranges import Ranges
from extsearch_storage.piles import Pile, PileReader, unpack
from extsearch_storage.store import Source


class StoredShard:
    def __init__(self, source: Source, prefix: bytes, saved: dict[str, Any], shape: Shape) -> None:
        self.reader = PileReader(source, prefix, shape.words + 1)
        self.ranges, self.share = Ranges.from_json(saved["ranges"]), Share(*saved["share"])
        self.closed = [Pile(*row) for row in saved["closed"]]  # by range number
        self.open = [(layer, Pile(*row)) for layer, _, *row in saved["open"]]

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
            yield from (record for record in records.tolist() if tuple(record[:-1]) in keys)
