"""A look ahead from a layer's states of least h, with no closed set and no ranges.

Where each layer is several times all those before it, most of the time goes unless the last one
ends early. A goal is usually a short dive from one of these states, but across many ranges. The
lookahead changes nothing: all that it keeps is a goal and the way to it.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise, takewhile
from typing import Any

import numpy as np

from extsearch.domain.kernels import States
from extsearch.engine.best_first.hash_visit import HashVisitor
from extsearch.engine.best_first.order import Band
from extsearch.engine.best_first.visit import Tally
from extsearch.engine.records import Layout
from extsearch_storage.piles import even_parts

_GROWTH = 4  # expansions that a seed is expected to lead to
_TIERS = (1 / 12, 1 / 3, 1)  # of the budget. Each is one more pass over the layer, and no sort
_MOST_H = 1023


def _h(layout: Layout, records: States) -> Any:
    return np.minimum(layout.costs(records)[1], _MOST_H)


def _batches(
    layout: Layout, chunks: Iterable[States], above: int, most: int, size: int
) -> Iterator[States]:
    """The records whose h is in an interval, at most `size` at a time."""
    kept: list[States] = []
    for records in chunks:
        h = _h(layout, records)
        kept.append(records.compress((above < h) & (h <= most), axis=0))
        if sum(map(len, kept)) > size // 2:
            yield from even_parts(np.concatenate(kept), size)
            kept = []
    yield from even_parts(np.concatenate(kept), size) if kept else ()


def look_ahead(
    visitor: HashVisitor,
    layer: Callable[[], Iterable[States]],
    budget: int,
    band: Band,
    best: int,
    stop: Callable[[], bool],
) -> Tally:
    """Stops at a goal, or after about `budget` expansions."""
    layout = visitor.problem.layout
    tally, sizes = Tally(), np.zeros(_MOST_H + 1, np.int64)

    def chunks() -> Iterable[States]:
        return takewhile(lambda _: not stop(), layer())

    for records in chunks():
        sizes += np.bincount(_h(layout, records), minlength=len(sizes))
    limits = np.searchsorted(sizes.cumsum(), np.multiply(_TIERS, budget / _GROWTH)).tolist()
    for above, most in pairwise([-1, *sorted(set(limits))]):
        for seeds in _batches(layout, chunks(), above, most, visitor.capacity // (2 * _GROWTH)):
            tally.add(visitor.look_ahead(seeds, band, best, stop))
            if tally.goal or tally.expanded > 2 * budget:
                return tally
    return tally
