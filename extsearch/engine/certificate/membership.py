"""Kernels of the closure test. They share the hash table with the search, and none of its logic."""

from typing import Any

import numpy as np

from extsearch.domain.kernels import FAILED, call_expand
from extsearch.engine.best_first.expansion import in_span
from extsearch.engine.best_first.ownership import Share, owner_of
from extsearch.engine.best_first.routing import locate
from extsearch.engine.labels import MAX_COST, g_of
from extsearch.engine.table import MASK, SIZE, Table, copy_words, find, hash_state, slot_for
from extsearch.jit import Pointer, inline, kernel, offset, pointer, prefetch, u64


def count_distinct(table: Table) -> int:
    return int(np.count_nonzero(table.slots[: table.counts[MASK] + 1]))


@inline
def _sift(
    words: int, members: Table, missing: Table, state: Pointer, code: int, g: int, with_g: bool
) -> None:
    """Note a state in `missing`, with its least g, unless it is a member with no greater g."""
    records, slots = pointer(members.records), pointer(members.slots)
    _, twin = find(records, slots, members.counts[MASK], state, code, words)
    if twin >= 0 and (not with_g or g_of(records[twin * (words + 1) + words]) <= g):
        return
    records, slots = pointer(missing.records), pointer(missing.slots)
    at, twin = find(records, slots, missing.counts[MASK], state, code, words)
    if twin < 0:
        twin = missing.counts[SIZE]
        missing.counts[SIZE] += 1
        slots[at] = slot_for(code, twin)
        copy_words(offset(records, twin * (words + 1)), state, words)
    else:
        g = min(g, g_of(records[twin * (words + 1) + words]))
    records[twin * (words + 1) + words] = u64(g)


@kernel
def sift_records(shape: Any, members: Table, missing: Table, records: Any, with_g: bool) -> None:
    words = len(shape)
    for number in range(len(records)):
        state = offset(pointer(records), number * (words + 1))
        _sift(words, members, missing, state, hash_state(state, words), g_of(state[words]), with_g)


@kernel
def sift_successors(
    shape: Any,
    expand: Any,
    with_g: bool,
    members: Table,
    missing: Table,
    done: int,
    batch: int,
    branching: int,
    states: Any,
    integers: Any,
) -> int:
    """Expand the members after `done`, while `missing` has room. Returns how far."""
    words, size, parents = len(shape), members.counts[SIZE], pointer(states)
    children = offset(parents, batch * words)
    parent_g, rows = pointer(integers[0]), pointer(integers[1])
    costs, codes = pointer(integers[2]), pointer(integers[3])
    while done < size and missing.counts[SIZE] + batch * branching <= len(missing.records):
        count = min(batch, size - done)
        for row in range(count):
            record = offset(pointer(members.records), (done + row) * (words + 1))
            copy_words(offset(parents, row * words), record, words)
            parent_g[row] = g_of(record[words])
        done += count
        count = call_expand(expand, parents, count, children, rows, costs)
        if count == FAILED:
            return FAILED
        for child in range(count):
            codes[child] = hash_state(offset(children, child * words), words)
            prefetch(offset(pointer(members.slots), codes[child] & members.counts[MASK]))
        for child in range(count):
            g = min(parent_g[rows[child]] + costs[child], MAX_COST) * with_g
            _sift(words, members, missing, offset(children, child * words), codes[child], g, with_g)
    return done


@kernel
def address_all(shape: Any, records: Any, share: Share, bounds: Any, base: int, out: Any) -> None:
    """Write `base` plus its range's place for each record that belongs to this shard."""
    words, place = len(shape), 0
    for number in range(len(records)):
        state = offset(pointer(records), number * (words + 1))
        if owner_of(share, state[0]) == share.shard:
            if not in_span(bounds[place : place + 2], state, words):  # neighbours mostly agree
                place = locate(bounds, state, words)
            out[number] = base + place
