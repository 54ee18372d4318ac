"""The depth-first step for any puzzle: its batch kernels, and a transposition table.

The table keeps the least g at which each state was met, and the last iteration that let it in. A
state is skipped if it was met more cheaply, or let in at this g in this iteration. No state on a
cheapest path is met more cheaply, so a bounded search misses no solution within its bound.

The table grows by linear hashing, one bucket at a time, so it never pauses to rehash. Once it is
full, new states are compared with the stack alone, which still ends every cycle.
"""

from typing import Any

import numpy as np

from extsearch.domain.descent import (
    DESCEND,
    FOUND,
    GENERATED,
    MAX_H,
    STATE,
    WORK,
    Descent,
    admit,
    depth_of,
    place,
)
from extsearch.domain.kernels import (
    DEAD_END,
    FAILED,
    GOAL,
    Kernel,
    States,
    call_evaluate,
    call_expand,
    compiled,
)
from extsearch.domain.shape import Shape
from extsearch.engine.records import MAX_COST
from extsearch.engine.table import copy_words, hash_state, same_state
from extsearch.jit import (
    Pointer,
    i64,
    inline,
    kernel,
    leading_zeros,
    offset,
    pointer,
    u32,
    u64,
    view,
)

# Places in the step's data: handles of two words each, addresses, settings and counts.
_EXPAND, _EVALUATE = 0, 2
_RECORDS, _BUCKETS, _CHILDREN, _COSTS, _NUMBERS, _ESTIMATES = range(4, 10)
_WORDS, _CAPACITY, _PER_COST, _PER_MOVE = range(10, 14)
_SIZE, _DEAD, _LET_IN, _ITERATION, _INCOMPLETE, _FREE_MOVE, _END = range(14, 21)

# A record is a state, its g, and two half words. Records are numbered from 1.
_NEXT, _LET_IN_BY = 2, 3
_DEAD_G = -1  # cheaper than any path
_NOTES = 2


class Transpositions:
    """A move adds `per_cost` times its cost and `per_move` to g. Notes are g and the true cost."""

    def __init__(
        self,
        expand: Kernel,
        evaluate: Kernel,
        shape: Shape,
        memory: int,
        *,
        per_cost: int,
        per_move: int,
    ) -> None:
        words, branching = shape.words, shape.branching
        capacity = min(memory // (8 * (words + 2) + 4), 2**32 - 2)
        records = np.empty((capacity + 1, words + 2), np.uint64)
        buckets = np.empty(capacity + 1, np.uint32)
        buckets[0] = 0
        children = np.empty((branching + 1, words), np.uint64)
        arrays: list[np.ndarray] = [
            records,
            buckets,
            children,
            *np.empty((3, branching + 1), np.int64),
        ]
        self._data = np.zeros(_END, np.int64)
        self._data[:_RECORDS] = *expand.handle, *evaluate.handle
        self._data[_RECORDS:_WORDS] = [array.ctypes.data for array in arrays]
        self._data[_WORDS:_SIZE] = words, capacity, per_cost, per_move
        owner = arrays, expand, evaluate
        self.descent = Descent(compiled(_descend, DESCEND, self._data, owner), _NOTES)
        self._states, self._shown = records[1:, :words], 0

    def begin_iteration(self, resumed: bool) -> None:
        self._data[_ITERATION] += 1
        self._data[_LET_IN], self._data[_INCOMPLETE] = 0, resumed

    @property
    def is_exhausted(self) -> bool:
        """Whether the iteration just ended expanded every state that was ever met."""
        data = self._data
        return not data[_INCOMPLETE] and data[_LET_IN] + data[_DEAD] == data[_SIZE]

    @property
    def met_free_move(self) -> bool:
        return bool(self._data[_FREE_MOVE])

    def newly_met(self) -> States:
        """The states that were added since the last call."""
        first, self._shown = self._shown, int(self._data[_SIZE])
        return self._states[first : self._shown]

    def restore(self, stack: States, met_free_move: bool) -> None:
        """Let in the nodes of a resumed stack, or the search could circle back to them."""
        self._data[_FREE_MOVE] = met_free_move
        _let_in_all(self._data, stack)


@inline
def _record(data: Pointer, number: int) -> Pointer:
    return offset(view(data[_RECORDS], u64), number * (data[_WORDS] + 2))


@inline
def _label(data: Pointer, number: int) -> Pointer:
    return view(offset(_record(data, number), data[_WORDS]), i64)


@inline
def _bucket(data: Pointer, state: Pointer) -> Pointer:
    """There is one more bucket than there are records."""
    mask = (1 << 64 - leading_zeros(u64(data[_SIZE] | 1))) - 1
    at = hash_state(state, data[_WORDS]) & mask
    return offset(view(data[_BUCKETS], u32), at if at <= data[_SIZE] else at & mask >> 1)


@inline
def _find_or_add(data: Pointer, state: Pointer, g: int) -> int:
    """The number of the state's record, or 0 if there is no room for it."""
    number = i64(_bucket(data, state)[0])
    while number and not same_state(_record(data, number), state, data[_WORDS]):
        number = i64(view(_label(data, number), u32)[_NEXT])
    if number or data[_SIZE] == data[_CAPACITY]:
        return number
    added = data[_SIZE] = data[_SIZE] + 1
    copy_words(_record(data, added), state, data[_WORDS])
    buckets, divided = view(data[_BUCKETS], u32), added ^ 1 << 63 - leading_zeros(u64(added))
    _label(data, added)[0], _label(data, added)[1] = g, buckets[divided]
    buckets[divided] = buckets[added] = 0
    number = added  # it heads the divided bucket's chain, all of which is now filed anew
    while number:
        bucket, halves = _bucket(data, _record(data, number)), view(_label(data, number), u32)
        following = i64(halves[_NEXT])
        halves[_NEXT], bucket[0] = bucket[0], number
        number = following
    return added


@inline
def _is_on_stack(node: Pointer, state: Pointer, g: int, words: int, tally: Pointer) -> bool:
    tally[WORK] += depth_of(node) >> 4
    while not (same_state(offset(node, STATE), state, words) and i64(node[STATE + words]) <= g):
        if depth_of(node) == 0:
            return False
        node = offset(node, -(STATE + words + _NOTES))
    return True


@inline
def _let_in(data: Pointer, number: int) -> None:
    halves = view(_label(data, number), u32)
    data[_LET_IN] += halves[_LET_IN_BY] != data[_ITERATION]
    halves[_LET_IN_BY] = data[_ITERATION]


@kernel
def _let_in_all(table: Any, nodes: Any) -> None:
    data = pointer(table)
    for node in nodes:
        g = i64(node[STATE + data[_WORDS]])
        number = _find_or_add(data, offset(pointer(node), STATE), g)
        if number:
            _label(data, number)[0] = min(_label(data, number)[0], g)
            _let_in(data, number)


@inline
def _g_after(data: Pointer, node: Pointer, cost: int) -> int:
    return i64(node[STATE + data[_WORDS]]) + cost * data[_PER_COST] + data[_PER_MOVE]


def _descend(untyped: Pointer, node: Pointer, children: Pointer, tally: Pointer) -> int:
    data = view(untyped, i64)
    words, states = data[_WORDS], view(data[_CHILDREN], u64)
    costs, numbers = view(data[_COSTS], i64), view(data[_NUMBERS], i64)
    estimates, size = view(data[_ESTIMATES], i64), STATE + words + _NOTES
    if depth_of(node) == 0:
        _let_in(data, _find_or_add(data, offset(node, STATE), i64(0)))
    count = call_expand(offset(data, _EXPAND), offset(node, STATE), 1, states, numbers, costs)
    if count == FAILED:
        return FAILED
    tally[GENERATED] += count

    new = 0
    for row in range(count):
        state = offset(states, row * words)
        g = _g_after(data, node, costs[row])
        data[_FREE_MOVE] |= costs[row] == 0
        number = _find_or_add(data, state, g)
        if number:
            label = _label(data, number)
            if label[0] < g + (view(label, u32)[_LET_IN_BY] == data[_ITERATION]):
                continue
            label[0] = g
        else:
            data[_INCOMPLETE] = 1
            if _is_on_stack(node, state, g, words, tally):
                continue
        copy_words(offset(states, new * words), state, words)
        costs[new], estimates[new] = costs[row], 0
        numbers[new] = number << 31 | count - row  # the first move goes on top
        new += 1
    if new and call_evaluate(offset(data, _EVALUATE), states, new, estimates) == FAILED:
        return FAILED

    kept = 0
    for row in range(new - 1, -1, -1):
        number, ordinal = divmod(numbers[row], 1 << 31)
        g = _g_after(data, node, costs[row])
        if estimates[row] == DEAD_END:
            if number:
                data[_DEAD] += _label(data, number)[0] != _DEAD_G
                _label(data, number)[0] = _DEAD_G
        elif admit(tally, g, min(max(estimates[row], 0), MAX_H)):
            if number:
                _let_in(data, number)
            child = offset(children, kept * size)
            child[0], child[STATE + words] = place(depth_of(node) + 1, ordinal), g
            child[size - 1] = min(i64(node[size - 1]) + costs[row], MAX_COST + 1)
            copy_words(offset(child, STATE), offset(states, row * words), words)
            kept += 1
            if estimates[row] == GOAL:
                tally[FOUND] = 1
                break
    return kept
