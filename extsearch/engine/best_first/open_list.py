"""The open list: a sorted map of layers, each with a pile of states for every key range."""

from collections.abc import Iterator

import numpy as np
from sortedcontainers import SortedDict

from extsearch_storage.piles import Piece, Pile, Piles, count_of


class OpenList:
    """It may hold a state twice, or one that is closed: a visit to its range finds that out."""

    def __init__(self, piles: Piles, ranges: int) -> None:
        self._piles = piles
        self._layers: SortedDict = SortedDict()
        self.bound = -1  # layers up to this are due
        self.due = np.zeros(ranges, np.int64)  # states, for each range
        self.count = 0

    @property
    def head(self) -> int | None:
        return self._layers.peekitem(0)[0] if self._layers else None

    def buckets(self) -> Iterator[tuple[int, int, Pile]]:
        """Layer, range and pile, best first."""
        for layer, piles in self._layers.items():
            for number, pile in piles.items():
                yield layer, number, pile

    def add_range(self) -> None:
        self.due = np.append(self.due, 0)

    def advance(self, bound: int) -> None:
        low, high = sorted((self.bound, bound))
        for layer in self._layers.irange(low + 1, high):
            for number, pile in self._layers[layer].items():
                self.due[number] += pile.count if bound > self.bound else -pile.count
        self.bound = bound

    def restore(self, layer: int, number: int, pile: Pile) -> None:
        self._layers.setdefault(layer, {})[number] = pile
        self._counted(layer, number, pile.count)

    def add(self, layer: int, number: int, pieces: list[Piece]) -> None:
        piles = self._layers.setdefault(layer, {})
        if number not in piles:
            piles[number] = self._piles.new()
        self._piles.add(piles[number], pieces)
        self._counted(layer, number, sum(map(count_of, pieces)))

    def take(self, number: int, limit: int, bound: int) -> list[Piece]:
        """Remove about `limit` of a range's best states, and at most half as many again."""
        taken: list[Piece] = []
        enough = limit // 4  # short of the limit, rather than cut a block for a few more
        for layer in list(self._layers.irange(maximum=bound)):
            piles = self._layers[layer]
            if limit > enough and (pile := piles.get(number)):
                before = pile.count
                taken += self._piles.take(pile, limit)
                limit -= before - pile.count
                self._counted(layer, number, pile.count - before)
                if not pile.count:
                    del piles[number]
                if not piles:
                    del self._layers[layer]
        return taken

    def _counted(self, layer: int, number: int, change: int) -> None:
        self.count += change
        if layer <= self.bound:
            self.due[number] += change
