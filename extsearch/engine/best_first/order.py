"""The order in which states are expanded, which makes one loop into A*, a greedy search or a count.

The open list is sorted by bucket: f and then h, as one number. A band is the run of buckets that
are due at once. Within a visit to one key range, a priority orders the due states.
"""

from enum import IntEnum
from typing import NamedTuple

from extsearch.engine.records import MAX_COST
from extsearch.jit import i64, inline
from extsearch.options import Method

H_BITS = 8
LAST_BUCKET = (1 << 62) - 1
TOO_COSTLY = LAST_BUCKET + 1  # the bucket, never due, of states whose g is above MAX_COST
PRIORITIES = 4096
OWN_COST = -1
_PRIORITY_BITS = PRIORITIES.bit_length() - 1
_BY_H = -1
_GREED = 8.0  # the weight of h in `--search any`
_GREEDY_FILING_BITS = 5


class Order(NamedTuple):
    informed: bool = True  # evaluate states, and stop at goals
    move_cost: int = OWN_COST  # or what every move counts as
    reopen: bool = True  # expand a state again when it is reached more cheaply
    weight: float = 1.0  # of h
    g_weight: int = 1

    @classmethod
    def of(cls, method: Method) -> "Order":
        if method.count:
            return cls(informed=False, move_cost=int(method.by_depth), reopen=False)
        mode = method.mode
        if not mode.uses_g:
            return cls(reopen=False, g_weight=0)
        if not mode.shortest:
            return cls(reopen=False, weight=_GREED if method.weight == 1 else float(method.weight))
        move_cost = 1 if mode.counts_moves else OWN_COST
        return cls(move_cost=move_cost, weight=float(method.weight) if mode.uses_h else 1.0)

    @property
    def layered(self) -> bool:
        """Whether each band must be finished before the next begins."""
        return self.reopen or not self.informed

    @property
    def greedy(self) -> bool:
        """Whether f can fall along a path."""
        return self.weight > 1 or not self.layered

    def bucket(self, g: int, h: int) -> int:
        if g > MAX_COST:
            return TOO_COSTLY
        return (self.g_weight * g + int(self.weight * h)) << H_BITS | min(h, (1 << H_BITS) - 1)


class Duplicates(IntEnum):
    """How a visit finds them. Only counts use any way but the first."""

    HASH = 0
    SORT_RECENT = 1  # against the two layers before
    SORT_ALL = 2
    PURGE = 3  # expand nothing, and remove the repeats that SORT_RECENT has missed


class Band(NamedTuple):
    last: int  # the last bucket that is due
    filing_bits: int = H_BITS  # a visit files together the buckets that differ only in these
    least_f: int = 0  # has priority 0
    f_shift: int = _BY_H  # from f to a priority; where f is one value, h is the priority
    duplicates: int = Duplicates.HASH.value
    first_recent: int = 0  # the first layer that is not purged

    @classmethod
    def at(cls, order: Order, head: int, width_bits: int) -> "Band":
        """The band of 2^width_bits values of f that holds the head of the open list."""
        last = head | (1 << H_BITS + width_bits) - 1
        if order.greedy:
            shift = max(f_of(last).bit_length() + 1 - _PRIORITY_BITS, 0)
            if not order.layered:
                return cls(LAST_BUCKET, H_BITS + _GREEDY_FILING_BITS + shift, 0, shift)
            return cls(last, H_BITS + width_bits, 0, shift)
        if not width_bits:
            return cls(last)
        return cls(last, H_BITS + width_bits, f_of(head), max(width_bits - _PRIORITY_BITS, 0))

    @property
    def is_wide(self) -> bool:
        """Whether it has several values of f, in a search that must not mix them up."""
        return self.least_f > 0

    def up_to(self, bucket: int) -> "Band":
        return self._replace(last=min(self.last, bucket))


def f_of(bucket: int) -> int:
    return bucket >> H_BITS


bucket_of = inline(Order.bucket)


@inline
def priority_of(order: Order, band: Band, g: int, h: int) -> int:
    if band.f_shift != _BY_H:
        h = max(order.g_weight * g + i64(order.weight * h) - band.least_f, 0) >> band.f_shift
    return min(h, PRIORITIES - 1)
