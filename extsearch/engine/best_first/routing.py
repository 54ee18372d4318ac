"""Kernels that send records where they belong: to buckets, and to the parts of a split range."""

from typing import Any

from extsearch.engine.best_first.expansion import EXPANDED, FOREIGN, Work, in_span
from extsearch.engine.best_first.order import LAYER_BITS, Order, layer_of
from extsearch.engine.best_first.ownership import Share, owner_of
from extsearch.engine.labels import g_of, h_of
from extsearch.engine.table import MASK, SIZE, Table, precedes
from extsearch.jit import Pointer, folded_product, i64, inline, kernel, offset, pointer, u64


@inline
def locate(bounds: Any, state: Pointer, words: int) -> int:
    """The place of the last bound that is not above the state."""
    keys, place, count = pointer(bounds), 0, len(bounds)
    while count > 1:  # by the first word alone, which needs no branch
        half = count >> 1
        place += half * (keys[(place + half) * words] < state[0])
        count -= half
    count = 1
    while place + count < len(bounds) and keys[(place + count) * words] == state[0]:
        count *= 2
    count = min(count, len(bounds) - place)
    while count > 1:
        half = count >> 1
        place += half * (not precedes(state, offset(keys, (place + half) * words), words))
        count -= half
    return place


@inline
def _sort_by_group(group_of: Any, size: int, groups: Any, count: int, rows: Any) -> None:
    """A stable counting sort. It turns each group's size into where it ends in `rows`."""
    sizes, start = offset(pointer(groups), 1), 0
    for group in range(count):
        sizes[2 * group], start = start, start + sizes[2 * group]
    for number in range(size):
        end = offset(sizes, 2 * pointer(group_of)[number])
        pointer(rows)[end[0]] = number
        end[0] += 1


@kernel
def settle(
    shape: Any,
    fresh: Table,
    work: Work,
    order: Order,
    share: Share,
    bounds: Any,
    home: int,
    rows: Any,
    groups: Any,
) -> int:
    """End a visit: sort the numbers of the fresh records into groups, and return how many.

    Each row of `groups` has a group's address and where it ends in `rows`. The first group is the
    records that were expanded, and the second those that were dropped. The address of any other is
    `place << LAYER_BITS | layer`, where the place of another shard is `~index`.
    """
    words, size, table = len(shape), fresh.counts[SIZE], pointer(groups)
    records, status, group_of = pointer(fresh.records), pointer(work.status), pointer(work.links)
    slots, mask = pointer(fresh.slots), fresh.counts[MASK]
    for at in range(mask + 1):  # the index has done its job, and now finds groups
        slots[at] = 0
    table[1], table[3], count = 0, 0, 2
    for number in range(size):
        record, group = offset(records, number * (words + 1)), i64(status[number] != EXPANDED)
        if status[number] <= FOREIGN:
            place = home
            if status[number] == FOREIGN:
                owner = owner_of(share, record[0])
                place = locate(bounds, record, words) if owner == share.shard else ~owner
            layer = layer_of(order, g_of(record[words]), h_of(record[words]))
            address = place << LAYER_BITS | layer
            band = address >> order.band_bits
            at = i64(folded_product(u64(band), u64(0x9E3779B97F4A7C15))) & mask
            while slots[at] and table[2 * slots[at]] >> order.band_bits != band:
                at = (at + 1) & mask
            if not slots[at]:
                slots[at], table[2 * count], table[2 * count + 1] = count, address, 0
                count += 1
            group = i64(slots[at])
            if address < table[2 * group]:
                table[2 * group] = address
        group_of[number] = group
        table[2 * group + 1] += 1
    _sort_by_group(work.links, size, groups, count, rows)
    return count


@kernel
def partition(shape: Any, records: Any, bounds: Any, group_of: Any, rows: Any, groups: Any) -> None:
    """Sort the records' numbers into a group for each bound, as `settle` does."""
    words, place = len(shape), 0
    for group in range(len(bounds)):
        groups[group, 1] = 0
    for number in range(len(records)):
        record = offset(pointer(records), number * (words + 1))
        if not in_span(bounds[place : place + 2], record, words):  # neighbours mostly agree
            place = locate(bounds, record, words)
        pointer(group_of)[number] = place
        pointer(groups)[2 * place + 1] += 1
    _sort_by_group(group_of, len(records), groups, len(bounds), rows)
