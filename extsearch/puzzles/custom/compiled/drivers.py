"""The engine's two kernels, for every compiled definition.

They unpack each state, call the definition's routines, and check and pack the children. All that
differs between definitions is in the kernel's data, so these are compiled only once.
"""

import threading
from array import array
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

import numpy as np

from extsearch.domain.kernels import DEAD_END, EVALUATE, EXPAND, FAILED, GOAL, Kernel
from extsearch.jit import Pointer, c_function, call, i64, inline, offset, scratch, view
from extsearch.jit.generated import (
    LANES,
    PLAN_ROW,
    address_of,
    exceeds,
    exchange,
    fill_blocks,
    free,
    load,
    malloc,
    pack_word,
    unpack_word,
)
from extsearch.puzzles.custom.compiled.layout import Layout
from extsearch.puzzles.custom.compiled.translation import Routine
from extsearch.puzzles.custom.compiled.writer import BAD_CHILD, OUT_OF_SCRATCH
from extsearch.puzzles.custom.form import MAX_SCORE

Explain = Callable[[int, list[int]], BaseException]  # takes a routine's status, and the state

MAX_SCRATCH = 64 << 20  # bytes
_STACK_WORDS = 8192  # scratch memory starts on the stack, and moves to the heap if it must grow
_GROWTH = 32

# A kernel's data. Each routine has two words: its address, or 0 if there is none, and its data.
_SIZE, _WORDS, _BRANCHING, _LIMITS, _PLAN_STARTS, _ADD_CHILD, _UNPACKS = range(7)
_SUCCESSORS, _CANONICAL_FORM, _IS_GOAL, _HEURISTIC, _GREEDY_SCORE = range(7, 17, 2)
_HAS_FAILED, _STATUS, _FAILED_STATE = range(17, 20)
_ROUTINES = {
    "successors": _SUCCESSORS,
    "canonical_form": _CANONICAL_FORM,
    "is_goal": _IS_GOAL,
    "heuristic": _HEURISTIC,
    "greedy_score": _GREEDY_SCORE,
}

# The context of one call of a kernel. Routines know only that it starts with `_add_child`.
_CALLBACK, _DATA, _START, _END, _HEAP, _CHILDREN, _COSTS, _COUNT, _MOST, _CONTEXT_WORDS = range(10)


@inline
def _open(context: Pointer, data: Pointer, stack: Pointer) -> None:
    context[_CALLBACK], context[_DATA], context[_HEAP] = data[_ADD_CHILD], address_of(data), 0
    _use_memory(context, address_of(stack), 8 * _STACK_WORDS)


@inline
def _use_memory(context: Pointer, address: int, size: int) -> None:
    """Aligned to a block, with one to spare at the end."""
    context[_START] = (address + 8 * LANES - 1) & -(8 * LANES)
    context[_END] = address + size - 8 * LANES


@inline
def _grow(context: Pointer) -> bool:
    size = _GROWTH * (context[_END] - context[_START])
    if size > MAX_SCRATCH:
        return False
    free(context[_HEAP])
    context[_HEAP] = malloc(size)
    _use_memory(context, context[_HEAP], size)
    return context[_HEAP] != 0


@inline
def _unpack(context: Pointer, data: Pointer, words: Pointer) -> int:
    """To the start of scratch memory. Returns where that is free, or OUT_OF_SCRATCH."""
    top = context[_START] + 8 * ((data[_SIZE] + LANES - 1) & -LANES)
    if top > context[_END]:
        return OUT_OF_SCRATCH
    if data[_UNPACKS]:
        fill_blocks(context[_START], 0, data[_SIZE])
        for word in range(data[_WORDS]):
            plan, next_plan = load(data[_PLAN_STARTS], word), load(data[_PLAN_STARTS], word + 1)
            unpack_word(words[word], context[_START], plan, (next_plan - plan) >> 3)
    return top


@inline
def _run(context: Pointer, data: Pointer, routine: int, state: int, top: int) -> int:
    arguments = data[routine + 1], state, data[_SIZE], top, context[_END], address_of(context)
    return call(data[routine], arguments)


@inline
def _record_failure(data: Pointer, status: int, words: Pointer) -> None:
    """The first one, among all threads."""
    if not exchange(address_of(data), _HAS_FAILED, 1):
        for word in range(data[_WORDS]):
            data[_FAILED_STATE + word] = words[word]
        exchange(address_of(data), _STATUS, status)


def _add_child(context_address: int, child: int, cost: int, top: int) -> int:
    context = view(context_address, i64)
    data = view(context[_DATA], i64)
    if context[_COUNT] == context[_MOST] or exceeds(child, data[_LIMITS], data[_SIZE]):
        return BAD_CHILD
    if data[_CANONICAL_FORM]:
        child = _run(context, data, _CANONICAL_FORM, child, top)
        if child < 0:
            return child
        if exceeds(child, data[_LIMITS], data[_SIZE]):
            return BAD_CHILD
    count, words, starts = context[_COUNT], data[_WORDS], data[_PLAN_STARTS]
    packed = offset(view(context[_CHILDREN], i64), count * words)
    for word in range(words):
        plan, next_plan = load(starts, word), load(starts, word + 1)
        packed[word] = pack_word(child, plan, (next_plan - plan) >> 3)
    view(context[_COSTS], i64)[count] = cost
    context[_COUNT] = count + 1
    return 0


def _expand(
    shared: Pointer,
    states: Pointer,
    count: int,
    children: Pointer,
    parents: Pointer,
    costs: Pointer,
) -> int:
    data, context = view(shared, i64), scratch(i64, _CONTEXT_WORDS)
    _open(context, data, scratch(i64, _STACK_WORDS))
    context[_CHILDREN], context[_COSTS] = address_of(children), address_of(costs)
    row = total = 0
    while row < count:
        words = offset(view(states, i64), row * data[_WORDS])
        context[_COUNT], context[_MOST] = total, total + data[_BRANCHING]
        status = top = _unpack(context, data, words)
        if top >= 0:
            status = _run(context, data, _SUCCESSORS, context[_START], top)
        if status >= 0:
            while total < context[_COUNT]:
                parents[total] = row
                total += 1
            row += 1
        elif status != OUT_OF_SCRATCH or not _grow(context):
            _record_failure(data, status, words)
            total = FAILED
            break
    free(context[_HEAP])
    return total


@inline
def _estimate(context: Pointer, data: Pointer, top: int) -> int:
    """What `evaluate` writes, or a status below all of that."""
    state = context[_START]
    is_goal = _run(context, data, _IS_GOAL, state, top)
    if is_goal != 0:
        return GOAL if is_goal > 0 else is_goal
    bound = _run(context, data, _HEURISTIC, state, top) if data[_HEURISTIC] else 0
    if bound < 0 or not data[_GREEDY_SCORE]:
        return bound
    score = _run(context, data, _GREEDY_SCORE, state, top)
    return MAX_SCORE if score == DEAD_END else min(score, MAX_SCORE)


def _evaluate(shared: Pointer, states: Pointer, count: int, estimates: Pointer) -> int:
    data, context = view(shared, i64), scratch(i64, _CONTEXT_WORDS)
    _open(context, data, scratch(i64, _STACK_WORDS))
    row = 0
    while row < count:
        words = offset(view(states, i64), row * data[_WORDS])
        status = top = _unpack(context, data, words)
        if top >= 0:
            status = _estimate(context, data, top)
        if status > OUT_OF_SCRATCH:
            estimates[row] = status
            row += 1
        elif status != OUT_OF_SCRATCH or not _grow(context):
            _record_failure(data, status, words)
            row = FAILED
            break
    free(context[_HEAP])
    return row


_compiled = cache(c_function)


def kernel(
    routines: dict[str, Routine],
    layout: Layout,
    branching: int,
    explain: Explain,
) -> Kernel:
    """`expand` if the routines include `successors`, and otherwise `evaluate`."""
    data = np.zeros(_FAILED_STATE + layout.words, np.int64)
    limits, plan_starts, _ = plan = _plan(layout)
    data[:_ADD_CHILD] = len(layout.fields), layout.words, branching, _at(limits), _at(plan_starts)
    data[_UNPACKS] = any(routine.translation.reads_state for routine in routines.values())
    for role, routine in routines.items():
        data[_ROUTINES[role] :][:2] = routine.address, _at(routine.data)
    if "successors" in routines:
        data[_ADD_CHILD] = _compiled(_add_child, i64(i64, i64, i64, i64)).address
        function = _compiled(_expand, EXPAND)
    else:
        function = _compiled(_evaluate, EVALUATE)

    return Kernel(function.address, data, (routines, plan), failure=_Failure(data, layout, explain))


class _Failure:
    """The latest failure of a kernel. Each of the threads that have failed asks for it."""

    def __init__(self, data: Any, layout: Layout, explain: Explain) -> None:
        self._data, self._layout, self._explain = data, layout, explain
        self._lock = threading.Lock()
        self._error: BaseException | None = None

    def __call__(self) -> BaseException | None:
        data = self._data
        with self._lock:
            while data[_HAS_FAILED] and not data[_STATUS]:
                pass  # another thread has a few words left to write
            if status := int(data[_STATUS]):
                state = self._layout.unpack(data[_FAILED_STATE:].view(np.uint64).tolist())
                self._error = self._explain(status, state)
                data[_STATUS] = 0
                data[_HAS_FAILED] = 0
            return self._error


def _at(words: Any) -> int:
    return words.buffer_info()[0] if isinstance(words, array) else words.ctypes.data


@lru_cache(maxsize=256)
def _plan(layout: Layout) -> tuple[Any, Any, Any]:
    """Each field's greatest value, where each word's rows start and the last end, and the rows."""
    limits = array("q", [size - 1 for size in layout.fields] + [-1] * LANES)
    rows: list[dict[int, list[int]]] = [{} for _ in range(layout.words)]
    for field, (shift, width) in enumerate(zip(layout.bits_after, layout.widths, strict=True)):
        lane, rotation = field % LANES, shift % 64
        word, bits = layout.words - 1 - shift // 64, ((1 << width) - 1) << rotation
        while bits:
            row = rows[word].setdefault(field - lane, [field - lane] + [0] * (PLAN_ROW - 1))
            row[LANES + lane], row[2 * LANES + lane] = rotation, bits % 2**64
            word, bits = word - 1, bits >> 64
    rows = [word or {0: [0] * PLAN_ROW} for word in rows]
    flat = [entry for word in rows for row in word.values() for entry in row]
    memory = np.zeros(len(flat) + LANES, np.uint64)
    aligned = memory[-_at(memory) // 8 % LANES :][: len(flat)]
    aligned[:] = flat
    starts = _at(aligned) + np.cumsum([0] + [8 * PLAN_ROW * len(word) for word in rows])
    return limits, starts, aligned
