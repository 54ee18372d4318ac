"""The search loop: expand everything that is due in one key range.

The range's closed table is only read. Every state met on the way goes into a second table, `fresh`,
whether it is expanded now, waits for a later layer, or belongs to another range.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from extsearch.domain.kernels import DEAD_END, FAILED, GOAL, call_evaluate, call_expand
from extsearch.engine.best_first.order import PRIORITIES, Order, layer_of, priority_of
from extsearch.engine.best_first.ownership import Share, owner_of
from extsearch.engine.labels import MAX_COST, g_of, h_of, hint_between, hint_of, make_label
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
from extsearch.jit import Pointer, i64, inline, kernel, offset, pointer, prefetch, u64

# What became of a fresh record. Up to FOREIGN, it is still open.
WAITING, QUEUED, FOREIGN, EXPANDED, DROPPED, DEAD = range(6)

# Why `expand_range` returned.
FINISHED, PAUSED, FOUND_GOAL, KERNEL_FAILED, TOO_COSTLY = range(5)

# Places in Work.tally.
ADMITTED, QUEUE_SIZE, LOWEST, BEST, EXPANSIONS, GENERATED, EVALUATED, H_SUM = range(8)

_LOOKAHEAD = 16  # candidates whose slots are being fetched


class Work(NamedTuple):
    """One thread's scratch space."""

    status: NDArray[np.uint8]  # of each fresh record
    links: NDArray[np.int32]  # the next record of the same priority
    heads: NDArray[np.int32]  # first in, first out: that keeps siblings together, and packs best
    tails: NDArray[np.int32]
    states: NDArray[np.uint64]  # a batch of parents, then their children
    integers: NDArray[np.int64]  # rows of one batch's values
    goal: NDArray[np.uint64]  # the record of the best goal
    tally: NDArray[np.int64]

    @classmethod
    def empty(cls, capacity: int, words: int, batch: int, branching: int) -> "Work":
        children = batch * branching + 1
        return cls(
            np.empty(capacity, np.uint8),
            np.empty(capacity, np.int32),
            np.empty(PRIORITIES, np.int32),
            np.empty(PRIORITIES, np.int32),
            np.empty((batch + children, words), np.uint64),
            np.empty((5, children), np.int64),
            np.empty(words + 1, np.uint64),
            np.zeros(8, np.int64),
        )

    def reset(self, best: int) -> None:
        self.heads.fill(-1)
        self.tally.fill(0)
        self.tally[BEST] = best


class Task(NamedTuple):
    expand: tuple[int, int]
    evaluate: tuple[int, int]
    branching: int
    batch: int
    bound: int  # the last layer that is due
    share: Share
    span: NDArray[np.uint64]  # the range's first key and, unless it is the last, the next range's


@inline
def in_span(span: Any, state: Pointer, words: int) -> bool:
    keys = pointer(span)
    return not precedes(state, keys, words) and (
        len(span) == 1 or precedes(state, offset(keys, words), words)
    )


@inline
def _pop(words: int, fresh: Table, work: Work, limit: int, labels: Pointer) -> int:
    """Move the best queued states into the batch of parents."""
    records, parents, tally = pointer(fresh.records), pointer(work.states), pointer(work.tally)
    heads, links, status = pointer(work.heads), pointer(work.links), pointer(work.status)
    count, priority, queued = 0, tally[LOWEST], tally[QUEUE_SIZE]
    while count < limit and queued:
        number = i64(heads[priority])
        if number < 0:
            priority += 1
            continue
        heads[priority] = links[number]
        queued -= 1
        if status[number] == QUEUED:
            status[number] = EXPANDED
            record = offset(records, number * (words + 1))
            copy_words(offset(parents, count * words), record, words)
            labels[count] = i64(record[words])
            count += 1
    tally[LOWEST], tally[QUEUE_SIZE] = priority, queued
    return count


@inline
def _label_children(words: int, work: Work, order: Order, children: Pointer, count: int) -> bool:
    """Returns whether every g fits."""
    parent_labels, labels = pointer(work.integers[1]), pointer(work.integers[2])
    rows, costs = pointer(work.integers[3]), pointer(work.integers[4])
    parents = pointer(work.states)
    if order.unit_cost == 0:
        for child in range(count):
            labels[child] = 0
        return True
    for child in range(count):
        cost = costs[child] if order.unit_cost < 0 else order.unit_cost
        g = g_of(parent_labels[rows[child]]) + cost
        if g > MAX_COST:
            return False
        hint = hint_between(parents[rows[child] * words], children[child * words])
        inherited = max(h_of(parent_labels[rows[child]]) - cost, 0)
        labels[child] = i64(make_label(g, inherited, hint))
    return True


@inline
def _add_new(
    words: int,
    closed: Table,
    fresh: Table,
    work: Work,
    task: Task,
    reopen: bool,
    states: Pointer,
    step: int,
    labels: Pointer,
    count: int,
) -> None:
    """Append to `fresh` each candidate that is new, or cheaper than before."""
    records, slots, mask = pointer(fresh.records), pointer(fresh.slots), fresh.counts[MASK]
    old, old_slots, old_mask = pointer(closed.records), pointer(closed.slots), closed.counts[MASK]
    codes, status, size = pointer(work.integers[0]), pointer(work.status), fresh.counts[SIZE]
    for ahead in range(count + _LOOKAHEAD):
        if ahead < count:
            code = codes[ahead] = hash_state(offset(states, ahead * step), words)
            prefetch(offset(slots, code & mask))
            prefetch(offset(old_slots, code & old_mask))
        row = ahead - _LOOKAHEAD
        if row < 0:
            continue
        state, code, g = offset(states, row * step), codes[row], g_of(labels[row])
        at, twin = find(records, slots, mask, state, code, words)
        if twin >= 0:
            if not reopen or g_of(records[twin * (words + 1) + words]) <= g or status[twin] == DEAD:
                continue
            if status[twin] != EXPANDED:  # an expanded record stays: its children lead back to it
                status[twin] = DROPPED
        else:
            _, twin = find(old, old_slots, old_mask, state, code, words)
            if twin >= 0 and (not reopen or g_of(old[twin * (words + 1) + words]) <= g):
                continue
        record = offset(records, size * (words + 1))
        copy_words(record, state, words)
        record[words] = u64(labels[row])
        here = (
            in_span(task.span, state, words) and owner_of(task.share, state[0]) == task.share.shard
        )
        status[size] = WAITING if here else FOREIGN
        slots[at] = slot_for(code, size)
        size += 1
    fresh.counts[SIZE] = fresh.counts[INDEXED] = size


@inline
def _evaluate(words: int, fresh: Table, work: Work, task: Task, first: int) -> int:
    """Give the records from `first` on their h, and take goals and dead ends out."""
    records, count = offset(pointer(fresh.records), first * (words + 1)), fresh.counts[SIZE] - first
    states, estimates = pointer(work.states), pointer(work.integers[0])
    status, tally = offset(pointer(work.status), first), pointer(work.tally)
    for row in range(count):
        copy_words(offset(states, row * words), offset(records, row * (words + 1)), words)
        estimates[row] = h_of(records[row * (words + 1) + words])
    if count and call_evaluate(task.evaluate, states, count, estimates) == FAILED:
        return KERNEL_FAILED
    outcome, dead, h_sum = PAUSED, 0, 0
    for row in range(count):
        record, h = offset(records, row * (words + 1)), estimates[row]
        if h == DEAD_END:
            status[row] = DEAD
            dead += 1
        elif h == GOAL:
            status[row] = DROPPED
            if g_of(record[words]) < tally[BEST]:
                tally[BEST], outcome = g_of(record[words]), FOUND_GOAL
                copy_words(pointer(work.goal), record, words + 1)
        else:
            record[words] = make_label(g_of(record[words]), h, hint_of(record[words]))
            h_sum += h
    tally[EVALUATED] += count - dead
    tally[H_SUM] += h_sum
    return outcome


@inline
def _enqueue(words: int, fresh: Table, work: Work, order: Order, bound: int, first: int) -> None:
    """Queue the records from `first` on that are due here and now."""
    records, tally = pointer(fresh.records), pointer(work.tally)
    heads, links, status = pointer(work.heads), pointer(work.links), pointer(work.status)
    tails = pointer(work.tails)
    lowest, queued, best = tally[LOWEST], tally[QUEUE_SIZE], tally[BEST]
    for number in range(first, fresh.counts[SIZE]):
        label = records[number * (words + 1) + words]
        g, h = g_of(label), h_of(label)
        if g + h >= best and status[number] != DEAD:
            status[number] = DROPPED
        elif status[number] == WAITING and layer_of(order, g, h) <= bound:
            priority = priority_of(order, g, h)
            status[number], links[number] = QUEUED, -1
            if heads[priority] < 0:
                heads[priority] = number
            else:
                links[tails[priority]] = number
            tails[priority] = number
            lowest, queued = min(lowest, priority), queued + 1
    tally[LOWEST], tally[QUEUE_SIZE] = lowest, queued


@kernel
def expand_range(
    shape: Any,
    closed: Table,
    fresh: Table,
    work: Work,
    order: Order,
    task: Task,
    seeds: Any,
    until: int,
) -> int:
    """Admit the seeds, then expand until the tally reaches `until` or `fresh` needs more room."""
    words, tally, parents = len(shape), pointer(work.tally), pointer(work.states)
    children = offset(parents, task.batch * words)
    parent_labels, labels = pointer(work.integers[1]), pointer(work.integers[2])
    parent_rows, costs = pointer(work.integers[3]), pointer(work.integers[4])
    burst = task.batch * task.branching
    outcome = PAUSED
    while outcome == PAUSED:
        first = fresh.counts[SIZE]
        if first + burst > min((fresh.counts[MASK] + 1) * 2 // 3, len(fresh.records)):
            break
        seeding = tally[ADMITTED] < len(seeds)
        if seeding:
            states, step = offset(pointer(seeds), tally[ADMITTED] * (words + 1)), words + 1
            count = min(burst, 512, len(seeds) - tally[ADMITTED])
            for row in range(count):
                labels[row] = i64(states[row * step + words])
            tally[ADMITTED] += count
        else:
            if tally[EXPANSIONS] >= until:
                break
            if not tally[QUEUE_SIZE]:
                return FINISHED
            count = _pop(
                words, fresh, work, min(task.batch, until - tally[EXPANSIONS]), parent_labels
            )
            tally[EXPANSIONS] += count
            count = call_expand(task.expand, parents, count, children, parent_rows, costs)
            if count == FAILED:
                return KERNEL_FAILED
            tally[GENERATED] += count
            states, step = children, words
            if not _label_children(words, work, order, children, count):
                return TOO_COSTLY
        _add_new(words, closed, fresh, work, task, order.reopen, states, step, labels, count)
        if order.informed and not seeding:
            outcome = _evaluate(words, fresh, work, task, first)
        _enqueue(words, fresh, work, order, task.bound, first)
    return outcome
