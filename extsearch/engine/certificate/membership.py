"""Kernels of the closure test. They share the hash table with the search, and none of its logic."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from extsearch.domain.kernels import FAILED, call_expand
from extsearch.engine.best_first.expansion import in_span
from extsearch.engine.best_first.ownership import Share, owner_of
from extsearch.engine.best_first.routing import locate
from extsearch.engine.records import (
    MAX_NARROW,
    Label,
    Layout,
    g_of,
    is_wide,
    label_at,
    layout_in,
    record_at,
    write_label,
)
from extsearch.engine.table import MASK, SIZE, Table, copy_words, find, hash_state, slot_for
from extsearch.jit import Pointer, inline, kernel, offset, pointer, prefetch


class Batch(NamedTuple):
    """Room for some members and their successors."""

    parents: NDArray[np.uint64]
    children: NDArray[np.uint64]
    parent_rows: NDArray[np.int64]
    costs: NDArray[np.int64]
    hashes: NDArray[np.int64]

    @classmethod
    def empty(cls, size: int, words: int, branching: int) -> "Batch":
        parents, children = (np.empty((n, words), np.uint64) for n in (size, size * branching + 1))
        return cls(parents, children, *np.empty((3, len(children)), np.int64))


def count_distinct(table: Table) -> int:
    return int(np.count_nonzero(table.slots[: table.counts[MASK] + 1]))


@inline
def _look_for(
    layout: Layout, members: Table, missing: Table, state: Pointer, code: int, g: int, with_g: bool
) -> None:
    """Note a state in `missing`, with its least g, unless it is a member with no greater g."""
    records, slots = pointer(members.records), pointer(members.slots)
    _, twin = find(layout, records, slots, members.counts[MASK], state, code)
    if twin >= 0 and (not with_g or g_of(layout, label_at(layout, records, twin)) <= g):
        return
    records, slots = pointer(missing.records), pointer(missing.slots)
    at, twin = find(layout, records, slots, missing.counts[MASK], state, code)
    if twin < 0:
        twin = missing.counts[SIZE]
        missing.counts[SIZE] += 1
        slots[at] = slot_for(code, twin)
        copy_words(record_at(layout, records, twin), state, layout.words)
    else:
        g = min(g, g_of(layout, label_at(layout, records, twin)))
    g = g if is_wide(layout) else min(g, MAX_NARROW)  # too low a g only asks for more
    write_label(layout, label_at(layout, records, twin), Label(g, 0, 0, 0))


@kernel
def find_missing(template: Any, members: Table, missing: Table, records: Any, with_g: bool) -> None:
    layout = layout_in(template)
    for number in range(len(records)):
        state = record_at(layout, pointer(records), number)
        code, g = hash_state(state, layout.words), g_of(layout, offset(state, layout.words))
        _look_for(layout, members, missing, state, code, g, with_g)


@kernel
def find_missing_successors(
    template: Any,
    members: Table,
    missing: Table,
    expand: Any,
    batch: Batch,
    done: int,
    with_g: bool,
) -> int:
    """Expand the members after `done`, while `missing` has room. Returns how far, or FAILED."""
    layout, size, records = layout_in(template), members.counts[SIZE], pointer(members.records)
    parents, children, words = pointer(batch.parents), pointer(batch.children), layout.words
    rows, costs, hashes = pointer(batch.parent_rows), pointer(batch.costs), pointer(batch.hashes)
    while done < size and missing.counts[SIZE] + len(batch.children) <= len(missing.records):
        first, done = done, min(done + len(batch.parents), size)
        for row in range(done - first):
            copy_words(offset(parents, row * words), record_at(layout, records, first + row), words)
        count = call_expand(expand, parents, done - first, children, rows, costs)
        if count == FAILED:
            return FAILED
        for row in range(count):
            hashes[row] = hash_state(offset(children, row * words), words)
            prefetch(offset(pointer(members.slots), hashes[row] & members.counts[MASK]))
        for row in range(count):
            g = (g_of(layout, label_at(layout, records, first + rows[row])) + costs[row]) * with_g
            _look_for(
                layout, members, missing, offset(children, row * words), hashes[row], g, with_g
            )
    return done


@kernel
def number_ranges(
    template: Any, records: Any, share: Share, bounds: Any, names: Any, out: Any
) -> None:
    """Write the name of its range, by place, for each record that belongs to this shard."""
    layout, place = layout_in(template), 0
    for number in range(len(records)):
        state = record_at(layout, pointer(records), number)
        if owner_of(share, state[0]) == share.shard:
            if not in_span(bounds[place : place + 2], state, layout.words):  # neighbours agree
                place = locate(bounds, state, layout.words)
            out[number] = names[place]
