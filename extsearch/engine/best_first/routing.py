"""Kernels that sort records into parcels: one for each pile that they go to."""

from typing import Any

from extsearch.engine.best_first.expansion import EXPANDED, FOREIGN, Scope, Scratch, in_span
from extsearch.engine.best_first.order import bucket_of
from extsearch.engine.best_first.ownership import owner_of
from extsearch.engine.records import layout_in, read_label, record_at
from extsearch.engine.table import MASK, SIZE, Table, precedes
from extsearch.jit import Pointer, folded_product, i64, inline, kernel, offset, pointer, u64

# A parcel: where its records' numbers end in `rows`, its range's place, and its best bucket.
_END, _PLACE, _BUCKET, PARCEL_FIELDS = range(4)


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
def _parcel(parcels: Any, number: int) -> Pointer:
    return offset(pointer(parcels), PARCEL_FIELDS * number)


@inline
def _takes(parcel: Pointer, place: int, bucket: int, filing_bits: int) -> bool:
    return parcel[_PLACE] == place and parcel[_BUCKET] >> filing_bits == bucket >> filing_bits


@inline
def _sort_by_parcel(parcel_of: Any, size: int, parcels: Any, count: int, rows: Any) -> None:
    """A stable counting sort. Each parcel's _END holds its size at first."""
    start = 0
    for number in range(count):
        parcel = _parcel(parcels, number)
        parcel[_END], start = start, start + parcel[_END]
    for number in range(size):
        parcel = _parcel(parcels, pointer(parcel_of)[number])
        pointer(rows)[parcel[_END]] = number
        parcel[_END] += 1


@kernel
def settle(
    template: Any, fresh: Table, scratch: Scratch, scope: Scope, home: int, rows: Any, parcels: Any
) -> int:
    """End a visit: sort the numbers of the fresh records into parcels, and return how many.

    The first parcel has the records that were expanded, and the second those that were dropped.
    The scope's span is the bounds of all ranges. The place of another shard is `~index`.
    """
    layout, size, count = layout_in(template), fresh.counts[SIZE], 2
    status, parcel_of = pointer(scratch.status), pointer(scratch.links)
    slots, mask, bits = pointer(fresh.slots), fresh.counts[MASK], scope.band.filing_bits
    for at in range(mask + 1):  # the index has done its job, and now finds parcels
        slots[at] = 0
    parcels[0, _END] = parcels[1, _END] = 0
    for number in range(size):
        record = record_at(layout, pointer(fresh.records), number)
        chosen = i64(status[number] != EXPANDED)
        if status[number] <= FOREIGN:
            place = home
            if status[number] == FOREIGN:
                owner = owner_of(scope.share, record[0])
                is_ours = owner == scope.share.shard
                place = locate(scope.span, record, layout.words) if is_ours else ~owner
            g, h, _, _ = read_label(layout, offset(record, layout.words))
            bucket = bucket_of(scope.order, g, h)
            code = folded_product(u64(place << 40 ^ bucket >> bits), u64(0x9E3779B97F4A7C15))
            at = i64(code) & mask
            while slots[at] and not _takes(_parcel(parcels, slots[at]), place, bucket, bits):
                at = (at + 1) & mask
            if not slots[at]:
                slots[at], parcel = count, _parcel(parcels, count)
                parcel[_END], parcel[_PLACE], parcel[_BUCKET] = 0, place, bucket
                count += 1
            chosen = i64(slots[at])
            parcel = _parcel(parcels, chosen)
            parcel[_BUCKET] = min(parcel[_BUCKET], bucket)
        parcel_of[number] = chosen
        _parcel(parcels, chosen)[_END] += 1
    _sort_by_parcel(scratch.links, size, parcels, count, rows)
    return count


@kernel
def partition(
    template: Any, records: Any, bounds: Any, places: Any, rows: Any, parcels: Any
) -> None:
    """Sort the records' numbers into a parcel for each bound."""
    layout, place = layout_in(template), 0
    for number in range(len(bounds)):
        parcels[number, _END] = 0
    for number in range(len(records)):
        record = record_at(layout, pointer(records), number)
        if not in_span(bounds[place : place + 2], record, layout.words):  # neighbours mostly agree
            place = locate(bounds, record, layout.words)
        pointer(places)[number] = place
        _parcel(parcels, place)[_END] += 1
    _sort_by_parcel(places, len(records), parcels, len(bounds), rows)
