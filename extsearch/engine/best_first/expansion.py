"""The innermost loop: expand everything that is due in one key range.

The range's closed table is only read. Every state met on the way goes into a second table, `fresh`,
whether it is expanded now, waits for a later band, or belongs to another range.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from extsearch.domain.kernels import DEAD_END, FAILED, GOAL, call_evaluate, call_expand
from extsearch.engine.best_first.order import (
    OWN_COST,
    PRIORITIES,
    Band,
    Order,
    bucket_of,
    priority_of,
)
from extsearch.engine.best_first.ownership import Share, owner_of
from extsearch.engine.records import (
    MAX_COST,
    Label,
    Layout,
    g_of,
    hint_between,
    is_wide,
    label_at,
    layout_in,
    read_label,
    record_at,
    write_label,
)
from extsearch.engine.table import (
    INDEXED,
    MASK,
    SIZE,
    Table,
    copy_words,
    find,
    hash_state,
    precedes,
    slot_for,
)
from extsearch.jit import Pointer, i64, inline, kernel, offset, pointer, prefetch

# What became of a fresh record. Up to FOREIGN, it is still open.
WAITING, QUEUED, FOREIGN, EXPANDED, DROPPED, DEAD = range(6)

# Why `expand_range` returned.
FINISHED, PAUSED, FOUND_GOAL, KERNEL_FAILED, LABEL_TOO_NARROW = range(5)

# Places in Scratch.counters. Those from EXPANSIONS on are the fields of a Tally.
ADMITTED, QUEUE_SIZE, LOWEST, BEST = range(4)
EXPANSIONS, GENERATED, EVALUATED, H_SUM, REOPENED, VARIED_COSTS, FREE_MOVES = range(4, 11)

_PREFETCH_DISTANCE = 16
_SEEDS_AT_ONCE = 512


class Scratch(NamedTuple):
    """One thread's working memory, apart from its fresh table."""

    status: NDArray[np.uint8]  # of each fresh record
    links: NDArray[np.int32]  # the next queued record of the same priority
    heads: NDArray[np.int32]  # first in, first out: that keeps siblings together, and packs best
    tails: NDArray[np.int32]
    parents: NDArray[np.uint64]  # one batch of states
    parent_numbers: NDArray[np.int64]  # of their records
    children: NDArray[np.uint64]
    parent_rows: NDArray[np.int64]  # this and the next four have an entry for each child
    costs: NDArray[np.int64]
    labels: NDArray[np.uint64]
    hashes: NDArray[np.int64]
    estimates: NDArray[np.int64]
    goal: NDArray[np.uint64]  # the record of the best goal
    counters: NDArray[np.int64]

    @classmethod
    def empty(cls, capacity: int, layout: Layout, batch: int, branching: int) -> "Scratch":
        children = batch * branching + 1
        return cls(
            status=np.empty(capacity, np.uint8),
            links=np.empty(capacity, np.int32),
            heads=np.empty(PRIORITIES, np.int32),
            tails=np.empty(PRIORITIES, np.int32),
            parents=np.empty((batch, layout.words), np.uint64),
            parent_numbers=np.empty(batch, np.int64),
            children=np.empty((children, layout.words), np.uint64),
            parent_rows=np.empty(children, np.int64),
            costs=np.empty(children, np.int64),
            labels=np.zeros((children, layout.width - layout.words), np.uint64),
            hashes=np.empty(children, np.int64),
            estimates=np.empty(children, np.int64),
            goal=np.empty(layout.width, np.uint64),
            counters=np.zeros(FREE_MOVES + 1, np.int64),
        )

    def reset(self, best: int) -> None:
        self.heads.fill(-1)
        self.counters.fill(0)
        self.counters[BEST] = best


class Scope(NamedTuple):
    """What one visit expands, and with which kernels."""

    order: Order
    band: Band
    share: Share
    span: NDArray[np.uint64]  # the range's first key and, unless it is the last, the next range's
    expand: tuple[int, int]
    evaluate: tuple[int, int]
    branching: int
    batch: int  # parents


class Candidates(NamedTuple):
    """Children or seeds, with the distance in words from each state or label to the next."""

    states: Pointer
    state_step: int
    labels: Pointer
    label_step: int
    total: int


@kernel
def expand_range(
    template: Any,
    closed: Table,
    fresh: Table,
    scratch: Scratch,
    scope: Scope,
    seeds: Any,
    until: int,
) -> int:
    """Admit the seeds, then expand until the count reaches `until` or `fresh` needs more room."""
    layout, counters = layout_in(template), pointer(scratch.counters)
    words, label_words = layout.words, layout.width - layout.words
    parents, children = pointer(scratch.parents), pointer(scratch.children)
    burst = scope.batch * scope.branching
    outcome = PAUSED
    while outcome == PAUSED:
        first = fresh.counts[SIZE]
        if first + burst > min((fresh.counts[MASK] + 1) * 2 // 3, len(fresh.records)):
            break
        seeding = counters[ADMITTED] < len(seeds)
        if seeding:
            records = record_at(layout, pointer(seeds), counters[ADMITTED])
            count = min(burst, _SEEDS_AT_ONCE, len(seeds) - counters[ADMITTED])
            counters[ADMITTED] += count
            labels = offset(records, words)
            candidates = Candidates(records, layout.width, labels, layout.width, count)
        else:
            if counters[EXPANSIONS] >= until:
                break
            if not counters[QUEUE_SIZE]:
                return FINISHED
            count = _pop(layout, fresh, scratch, min(scope.batch, until - counters[EXPANSIONS]))
            counters[EXPANSIONS] += count
            rows, costs = pointer(scratch.parent_rows), pointer(scratch.costs)
            count = call_expand(scope.expand, parents, count, children, rows, costs)
            if count == FAILED:
                return KERNEL_FAILED
            counters[GENERATED] += count
            if scope.order.move_cost and not _label(layout, fresh, scratch, scope.order, count):
                return LABEL_TOO_NARROW
            candidates = Candidates(children, words, pointer(scratch.labels), label_words, count)
        _add_new(layout, closed, fresh, scratch, scope, candidates)
        if scope.order.informed and not seeding:
            outcome = _evaluate(layout, fresh, scratch, scope, first)
        if outcome != LABEL_TOO_NARROW:
            _enqueue(layout, fresh, scratch, scope, first)
    return outcome


@inline
def _pop(layout: Layout, fresh: Table, scratch: Scratch, limit: int) -> int:
    """Move the best queued states into the batch of parents."""
    records, parents = pointer(fresh.records), pointer(scratch.parents)
    heads, links, status = pointer(scratch.heads), pointer(scratch.links), pointer(scratch.status)
    counters, words = pointer(scratch.counters), layout.words
    count, priority, queued = 0, counters[LOWEST], counters[QUEUE_SIZE]
    while count < limit and queued:
        number = i64(heads[priority])
        if number < 0:
            priority += 1
            continue
        heads[priority] = links[number]
        queued -= 1
        if status[number] == QUEUED:
            status[number] = EXPANDED
            copy_words(offset(parents, count * words), record_at(layout, records, number), words)
            pointer(scratch.parent_numbers)[count] = number
            count += 1
    counters[LOWEST], counters[QUEUE_SIZE] = priority if queued else PRIORITIES, queued
    return count


@inline
def _label(layout: Layout, fresh: Table, scratch: Scratch, order: Order, count: int) -> bool:
    """Label the children, with their parent's h less the move's cost. Returns whether all fit."""
    rows, costs = pointer(scratch.parent_rows), pointer(scratch.costs)
    fits, varied, free = True, False, False
    for child in range(count):
        number = pointer(scratch.parent_numbers)[rows[child]]
        parent = record_at(layout, pointer(fresh.records), number)
        g, h, _, free_moves = read_label(layout, offset(parent, layout.words))
        cost = costs[child] if order.move_cost == OWN_COST else order.move_cost
        hint = hint_between(parent[0], pointer(scratch.children)[child * layout.words])
        label = Label(g + cost, max(h - cost, 0), hint, 0 if cost else free_moves + 1)
        target = offset(pointer(scratch.labels), child * (layout.width - layout.words))
        fits &= write_label(layout, target, label)
        varied, free = varied | (cost != 1), free | (costs[child] == 0)
    pointer(scratch.counters)[VARIED_COSTS] += varied
    pointer(scratch.counters)[FREE_MOVES] += free
    return fits


@inline
def _add_new(
    layout: Layout, closed: Table, fresh: Table, scratch: Scratch, scope: Scope, new: Candidates
) -> None:
    """Append to `fresh` each candidate that is new, or cheaper than before."""
    records, slots, mask = pointer(fresh.records), pointer(fresh.slots), fresh.counts[MASK]
    old, old_slots, old_mask = pointer(closed.records), pointer(closed.slots), closed.counts[MASK]
    hashes, status, size = pointer(scratch.hashes), pointer(scratch.status), fresh.counts[SIZE]
    words, reopen, reopened = layout.words, scope.order.reopen, 0
    for ahead in range(new.total + _PREFETCH_DISTANCE):
        if ahead < new.total:
            code = hashes[ahead] = hash_state(offset(new.states, ahead * new.state_step), words)
            prefetch(offset(slots, code & mask))
            prefetch(offset(old_slots, code & old_mask))
        row = ahead - _PREFETCH_DISTANCE
        if row < 0:
            continue
        state, code = offset(new.states, row * new.state_step), hashes[row]
        label = offset(new.labels, row * new.label_step)
        g = g_of(layout, label)
        at, twin = find(layout, records, slots, mask, state, code)
        if twin >= 0:
            known = g_of(layout, label_at(layout, records, twin))
            # Even a search that never re-opens must not be stuck with a g past the limit.
            may_improve = reopen or (is_wide(layout) and known > MAX_COST)
            if not may_improve or known <= g or status[twin] == DEAD:
                continue
            if status[twin] == EXPANDED:  # it stays, since its children lead back to it
                reopened += 1
            else:
                status[twin] = DROPPED
        else:
            _, twin = find(layout, old, old_slots, old_mask, state, code)
            if twin >= 0:
                if not reopen or g_of(layout, label_at(layout, old, twin)) <= g:
                    continue
                reopened += 1
        copy_words(record_at(layout, records, size), state, words)
        copy_words(label_at(layout, records, size), label, layout.width - words)
        ours = owner_of(scope.share, state[0]) == scope.share.shard
        status[size] = WAITING if ours and in_span(scope.span, state, words) else FOREIGN
        slots[at] = slot_for(code, size)
        size += 1
    fresh.counts[SIZE] = fresh.counts[INDEXED] = size
    pointer(scratch.counters)[REOPENED] += reopened


@inline
def _evaluate(layout: Layout, fresh: Table, scratch: Scratch, scope: Scope, first: int) -> int:
    """Give the records from `first` on their h, and take goals and dead ends out."""
    records, count = record_at(layout, pointer(fresh.records), first), fresh.counts[SIZE] - first
    states, estimates, words = pointer(scratch.children), pointer(scratch.estimates), layout.words
    status, counters = offset(pointer(scratch.status), first), pointer(scratch.counters)
    for row in range(count):
        copy_words(offset(states, row * words), record_at(layout, records, row), words)
        estimates[row] = read_label(layout, label_at(layout, records, row)).h
    if count and call_evaluate(scope.evaluate, states, count, estimates) == FAILED:
        return KERNEL_FAILED
    outcome, dead, h_sum = PAUSED, 0, 0
    for row in range(count):
        label, h = label_at(layout, records, row), estimates[row]
        g, _, hint, free_moves = read_label(layout, label)
        if h == DEAD_END:
            status[row] = DEAD
            dead += 1
        elif h == GOAL and g <= MAX_COST:
            status[row] = DROPPED
            if g < counters[BEST]:
                counters[BEST], outcome = g, FOUND_GOAL
                copy_words(pointer(scratch.goal), record_at(layout, records, row), layout.width)
        elif write_label(layout, label, Label(g, max(h, 0), hint, free_moves)):
            h_sum += h
        else:
            return LABEL_TOO_NARROW
    counters[EVALUATED] += count - dead
    counters[H_SUM] += h_sum
    return outcome


@inline
def _enqueue(layout: Layout, fresh: Table, scratch: Scratch, scope: Scope, first: int) -> None:
    """Queue the records from `first` on that are due here and now."""
    records, counters = pointer(fresh.records), pointer(scratch.counters)
    heads, tails = pointer(scratch.heads), pointer(scratch.tails)
    links, status = pointer(scratch.links), pointer(scratch.status)
    lowest, queued, best = counters[LOWEST], counters[QUEUE_SIZE], counters[BEST]
    for number in range(first, fresh.counts[SIZE]):
        g, h, _, _ = read_label(layout, label_at(layout, records, number))
        if g + h >= best and status[number] != DEAD:
            status[number] = DROPPED
        elif status[number] == WAITING and bucket_of(scope.order, g, h) <= scope.band.last:
            priority = priority_of(scope.order, scope.band, g, h)
            status[number], links[number] = QUEUED, -1
            if heads[priority] < 0:
                heads[priority] = number
            else:
                links[tails[priority]] = number
            tails[priority] = number
            lowest, queued = min(lowest, priority), queued + 1
    counters[LOWEST], counters[QUEUE_SIZE] = lowest, queued


@inline
def in_span(span: Any, state: Pointer, words: int) -> bool:
    keys = pointer(span)
    return not precedes(state, keys, words) and (
        len(span) == 1 or precedes(state, offset(keys, words), words)
    )
