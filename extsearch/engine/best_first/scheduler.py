"""Which key range to visit next.

Thrift says: the one with the most work for the cost of loading it. But a goal is nearest in the
range with the best state, so some visits are dives to that one.
"""

from collections.abc import Collection

import numpy as np

from extsearch.engine.best_first.closed_set import ClosedSet
from extsearch.engine.best_first.open_list import OpenList
from extsearch.engine.best_first.order import LAST_LAYER, Order

_VISIT_OVERHEAD = 4000  # in records re-read, as is all credit
_BAND_SHARE = 4  # a band begins with dives, for this fraction of the closed set
_GREEDY_CREDIT = 30_000_000  # a greedy search only dives at first, then every other visit


class Scheduler:
    def __init__(self, order: Order, open_list: OpenList, closed: ClosedSet) -> None:
        self._order, self._open, self._closed = order, open_list, closed
        self._credit = 0
        self._deepest = 0  # the best layer dived to in this band

    def advance(self, bound: int) -> None:
        if bound > self._open.bound and self._order.informed:
            self._deepest, self._credit = LAST_LAYER, self._closed.count // _BAND_SHARE
            if self._order.greedy:
                self._credit += _GREEDY_CREDIT
        self._open.advance(bound)

    def choose(self, busy: Collection[int]) -> tuple[int, int] | None:
        """An idle range with states that are due, and the last layer to expand in it."""
        bound = self._open.bound
        idle = (bucket for bucket in self._open.buckets() if bucket[1] not in busy)
        layer, number, _ = next(idle, (LAST_LAYER + 1, 0, None))
        if layer > bound:
            return None
        if self._credit > 0 or layer < self._deepest:
            self._credit -= self._cost(number)
            self._deepest = min(self._deepest, layer)
            if self._order.greedy:
                bound = min(self._order.end_of_band(layer), bound)
            return number, bound
        closed = self._closed
        # A range that was left alone for long has heard from most of those that feed it.
        waited = closed.visits + 1 - closed.last_visit
        worth = np.sqrt(self._open.due / (closed.unloaded + _VISIT_OVERHEAD)) * waited
        for number in busy:
            worth[number] = 0
        number = int(worth.argmax())
        if self._order.greedy:
            self._credit += self._cost(number)
        return number, bound

    def _cost(self, number: int) -> int:
        return self._closed.piles[number].count + _VISIT_OVERHEAD
