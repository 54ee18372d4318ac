"""Kernels that send records where they belong: to buckets, and to the halves of a split range."""

from typing import Any

from extsearch.engine.expansion import EXPANDED, FOREIGN, Work
from extsearch.engine.labels import g_of, h_of
from extsearch.engine.order import LAYER_BITS, Order, layer_of
from extsearch.engine.ownership import Share, owner_of
from extsearch.engine.table import MASK, SIZE, Table, copy_words, precedes
from storage.jit import Pointer, folded_product, i64, inline, kernel, offset, pointer, u64


@inline
def locate(bounds: Any, state: Pointer, words: int) -> int:
    """The place of the last bound that is not above the state."""
    place, count = 0, len(bounds)
    while count > 1:
        half = count >> 1
        place += half * (
            not precedes(state, offset(pointer(bounds), (place + half) * words), words)
        )
        count -= half
    return place


@kernel
def settle(
    shape: Any,
    closed: Table,
    fresh: Table,
    work: Work,
    order: Order,
    share: Share,
    bounds: Any,
    home: int,
    mail: Any,
    groups: Any,
) -> int:
    """End a visit: append what was expanded to `closed`, and sort what is open into `mail`.

    Returns the number of groups. Each row of `groups` has a group's address, which is
    `place << LAYER_BITS | layer`, and where the group ends in `mail`. For another shard, the
    place is `~index`.
    """
    words, size = len(shape), fresh.counts[SIZE]
    records, status, group_of = pointer(fresh.records), pointer(work.status), pointer(work.links)
    slots, mask, table = pointer(fresh.slots), fresh.counts[MASK], pointer(groups)
    for at in range(mask + 1):  # the index has done its job, and now finds groups
        slots[at] = 0
    count, closed_size = 0, closed.counts[SIZE]
    for number in range(size):
        record = offset(records, number * (words + 1))
        if status[number] == EXPANDED:
            copy_words(
                offset(pointer(closed.records), closed_size * (words + 1)), record, words + 1
            )
            closed_size += 1
        elif status[number] <= FOREIGN:
            place = home
            if status[number] == FOREIGN:
                owner = owner_of(share, record[0])
                place = locate(bounds, record, words) if owner == share.shard else ~owner
            address = place << LAYER_BITS | layer_of(
                order, g_of(record[words]), h_of(record[words])
            )
            band = address >> order.band_bits
            at = i64(folded_product(u64(band), u64(0x9E3779B97F4A7C15))) & mask
            while slots[at] and table[2 * slots[at] - 2] >> order.band_bits != band:
                at = (at + 1) & mask
            if not slots[at]:
                table[2 * count], table[2 * count + 1] = address, 0
                count += 1
                slots[at] = count
            table[2 * slots[at] - 2] = min(table[2 * slots[at] - 2], address)
            group_of[number] = slots[at] - 1
            table[2 * slots[at] - 1] += 1
    closed.counts[SIZE] = closed_size
    start = 0
    for group in range(count):
        table[2 * group + 1], start = start, start + table[2 * group + 1]
    for number in range(size):
        if status[number] <= FOREIGN:
            end = offset(table, 2 * group_of[number] + 1)
            target = offset(pointer(mail), end[0] * (words + 1))
            copy_words(target, offset(records, number * (words + 1)), words + 1)
            end[0] += 1
    return count


@kernel
def partition(shape: Any, records: Any, bound: Any, upper: Any) -> int:
    """Keep the records below `bound` in order at the front, and move the rest to `upper`."""
    words, kept, moved = len(shape), 0, 0
    for number in range(len(records)):
        record = offset(pointer(records), number * (words + 1))
        if precedes(record, pointer(bound), words):
            copy_words(offset(pointer(records), kept * (words + 1)), record, words + 1)
            kept += 1
        else:
            copy_words(offset(pointer(upper), moved * (words + 1)), record, words + 1)
            moved += 1
    return kept
