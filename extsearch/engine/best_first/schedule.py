"""Which key range to visit next.

The cheapest choice is the range with the most work for the cost of loading it. But a goal is
nearest in the range with the best state, so some visits are dives to that one. Dives are paid for
from a budget, which is counted in closed records that they load.
"""

from collections.abc import Collection

import numpy as np

from extsearch.engine.best_first.closed_set import ClosedSet
from extsearch.engine.best_first.open_list import OpenList
from extsearch.engine.best_first.order import LAST_BUCKET, Band, Order

_VISIT_OVERHEAD = 4000  # records that could be loaded in the time that Python spends on a visit
_DIVES_SHARE = 4  # a band begins with dives, for this fraction of the closed set
_GREEDY_BUDGET = 30_000_000  # a greedy search only dives at first, then every other visit


class Schedule:
    def __init__(self, order: Order, open_list: OpenList, closed: ClosedSet) -> None:
        self._order, self._open, self._closed = order, open_list, closed
        self._band, self._dive_budget = Band(0), 0
        self._best_dive = 0  # the best bucket dived to in this band

    def begin(self, band: Band) -> None:
        if band.last > self._open.last_due and self._order.informed:
            self._best_dive, self._dive_budget = LAST_BUCKET, self._closed.count // _DIVES_SHARE
            self._dive_budget += _GREEDY_BUDGET * self._order.greedy
        self._band = band
        self._open.set_last_due(band.last)

    def choose(self, busy: Collection[int]) -> tuple[int, Band] | None:
        """An idle range with states that are due, and the part of the band to expand in it."""
        idle = ((bucket, number) for bucket, number, _ in self._open.piles() if number not in busy)
        bucket, number = next(idle, (LAST_BUCKET + 1, 0))
        if bucket > self._band.last:
            return None
        if self._dive_budget > 0 or bucket < self._best_dive:
            return number, self._dive(bucket, number)
        number = self._most_worthwhile(busy)
        self._dive_budget += self._cost(number) * self._order.greedy
        return number, self._band

    def _dive(self, bucket: int, number: int) -> Band:
        self._dive_budget -= self._cost(number)
        self._best_dive = min(self._best_dive, bucket)
        if self._order.greedy:
            return self._band.up_to(bucket | (1 << self._band.filing_bits) - 1)
        return self._band

    def _most_worthwhile(self, busy: Collection[int]) -> int:
        closed = self._closed
        # A range that was left alone for long has heard from most of those that feed it.
        waited = closed.visits + 1 - closed.last_visit
        worth = np.sqrt(self._open.due / (closed.unloaded + _VISIT_OVERHEAD)) * waited
        for number in busy:
            worth[number] = 0
        return int(worth.argmax())

    def _cost(self, number: int) -> int:
        return self._closed.piles[number].count + _VISIT_OVERHEAD
