"""The open list: a sorted map of buckets, each with a pile of states for every key range."""

from collections.abc import Iterable, Iterator

import numpy as np
from sortedcontainers import SortedDict

from extsearch_storage.piles import Piece, Pile, Piles, count_of


class OpenList:
    """It may hold a state twice, or one that is closed: a visit to its range finds that out."""

    def __init__(self, piles: Piles, ranges: int, stored: Iterable[tuple[int, int, Pile]]) -> None:
        self._piles = piles
        self._buckets: SortedDict = SortedDict()
        self.last_due = -1  # a bucket
        self.due = np.zeros(ranges, np.int64)  # states, for each range
        self.count = 0
        for bucket, number, pile in stored:
            self._buckets.setdefault(bucket, {})[number] = pile
            self.count += pile.count

    @property
    def head(self) -> int | None:
        return self._buckets.peekitem(0)[0] if self._buckets else None

    def piles(self) -> Iterator[tuple[int, int, Pile]]:
        """Bucket, range and pile, best first."""
        for bucket, piles in self._buckets.items():
            for number, pile in piles.items():
                yield bucket, number, pile

    def add_range(self) -> None:
        self.due = np.append(self.due, 0)

    def set_last_due(self, last: int) -> None:
        low, high = sorted((self.last_due, last))
        for bucket in self._buckets.irange(low + 1, high):
            for number, pile in self._buckets[bucket].items():
                self.due[number] += pile.count if last > self.last_due else -pile.count
        self.last_due = last

    def add(self, bucket: int, number: int, pieces: list[Piece]) -> None:
        piles = self._buckets.setdefault(bucket, {})
        if number not in piles:
            piles[number] = self._piles.new()
        self._piles.add(piles[number], pieces)
        self._counted(bucket, number, sum(map(count_of, pieces)))

    def take(self, number: int, limit: int, last: int) -> list[Piece]:
        """Remove about `limit` of a range's best states, and at most half as many again."""
        taken: list[Piece] = []
        enough = limit // 4  # short of the limit, rather than cut a block for a few more
        for bucket in list(self._buckets.irange(maximum=last)):
            piles = self._buckets[bucket]
            if limit > enough and (pile := piles.get(number)):
                before = pile.count
                taken += self._piles.take(pile, limit)
                limit -= before - pile.count
                self._counted(bucket, number, pile.count - before)
                if not pile.count:
                    del piles[number]
                if not piles:
                    del self._buckets[bucket]
        return taken

    def _counted(self, bucket: int, number: int, change: int) -> None:
        self.count += change
        if bucket <= self.last_due:
            self.due[number] += change
