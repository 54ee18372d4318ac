"""The engine's two kernels, for every compiled definition.

They unpack each state, call the definition's routines, and check and pack the children. All that
differs between definitions is in the kernel's data, so these are compiled only once.
"""

from typing import Any

from extsearch.domain.kernels import DEAD_END, FAILED, GOAL
from extsearch.jit import Pointer, call, i64, inline, offset, scratch, u64, view
from extsearch.jit.generated import (
    LANES,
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
from extsearch.puzzles.custom.compiled.writer import BAD_CHILD, FIRST_FAULT, OUT_OF_SCRATCH
from extsearch.puzzles.custom.form import MAX_SCORE

MAX_SCRATCH = 64 << 20  # bytes
_STACK_WORDS = 8192  # scratch memory starts on the stack, and moves to the heap if it must grow
_GROWTH = 32

# The words of a kernel's data
SIZE, WORDS, BRANCHING = range(3)  # a state's fields and packed words, and its most successors
LIMITS, PLAN_STARTS, FACTORS = range(3, 6)  # the addresses of the arrays of a `Packing`
UNPACKS, ADD_CHILD = range(6, 8)  # whether a routine reads the state, and that function's address
# For each routine its address, or 0 if there is none, and then the address of its data
SUCCESSORS, CANONICAL_FORM, IS_GOAL, HEURISTIC, GREEDY_SCORE = range(8, 18, 2)
INTERPRETER = 18  # the address of the same kernel in the interpreter, and then that of its data
OVERFLOW, HAS_FAILED, STATUS, FAILED_STATE = range(20, 24)  # the first is the latest one's status

# The words of the context of one call of a kernel. Routines know only the first.
_ADD_CHILD, _DATA = range(2)
_START, _END, _HEAP = range(2, 5)  # of scratch memory
_CHILDREN, _COSTS, _COUNT, _MOST = range(5, 9)  # where children go, how many have, how many may
_CONTEXT_WORDS = 9


@inline
def _use_memory(context: Pointer, address: int, size: int) -> None:
    """Aligned to a block, with one to spare at the end."""
    context[_START] = (address + 8 * LANES - 1) & -(8 * LANES)
    context[_END] = address + size - 8 * LANES


@inline
def _open(context: Pointer, data: Pointer, stack: Pointer) -> None:
    context[_ADD_CHILD], context[_DATA], context[_HEAP] = data[ADD_CHILD], address_of(data), 0
    _use_memory(context, address_of(stack), 8 * _STACK_WORDS)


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
def _plan_of(data: Pointer, word: int) -> tuple[int, int]:
    """The address of a packed word's rows, and their length in words."""
    start = load(data[PLAN_STARTS], word)
    return start, (load(data[PLAN_STARTS], word + 1) - start) >> 3


@inline
def _unpack(context: Pointer, data: Pointer, words: Pointer) -> int:
    """To the start of scratch memory. Returns where that is free, or OUT_OF_SCRATCH."""
    top = context[_START] + 8 * ((data[SIZE] + LANES - 1) & -LANES)
    if top > context[_END]:
        return OUT_OF_SCRATCH
    if data[UNPACKS]:
        fill_blocks(context[_START], 0, data[SIZE])
        for word in range(data[WORDS]):
            plan, plan_words = _plan_of(data, word)
            unpack_word(words[word], context[_START], plan, plan_words)
    return top


@inline
def _pack(data: Pointer, child: int, packed: Pointer) -> bool:
    """Whether every value is within its field."""
    if data[FACTORS]:
        return _pack_few(child, data[SIZE], data[LIMITS], data[FACTORS], packed)
    for word in range(data[WORDS]):
        plan, plan_words = _plan_of(data, word)
        packed[word] = pack_word(child, plan, plan_words)
    return exceeds(child, data[LIMITS], data[SIZE]) == 0


@inline
def _pack_few(child: int, size: int, limits: int, factors: int, packed: Pointer) -> bool:
    """Field by field, since a processor is slow to read a block that was just written in parts."""
    word = first = 0
    while first < size:
        for step in range(4):
            value = load(child, first + step)
            if u64(value) > u64(load(limits, first + step)):
                return False
            word += value * load(factors, first + step)
        first += 4
    packed[0] = word
    return True


@inline
def _run(context: Pointer, data: Pointer, routine: int, state: int, top: int) -> int:
    arguments = data[routine + 1], state, data[SIZE], top, context[_END], address_of(context)
    return call(data[routine], arguments)


@inline
def _give_up(data: Pointer, status: int, words: Pointer, arguments: Any) -> int:
    """After an overflow the interpreter does the whole call. Of other faults, the first is kept."""
    if status < FIRST_FAULT and status & 1:
        data[OVERFLOW] = status
        return call(data[INTERPRETER], (data[INTERPRETER + 1],) + arguments)  # noqa: RUF005
    if not exchange(address_of(data), HAS_FAILED, 1):
        for word in range(data[WORDS]):
            data[FAILED_STATE + word] = words[word]
        exchange(address_of(data), STATUS, status)
    return FAILED


def add_child(context_address: int, child: int, cost: int, top: int) -> int:
    """What `yield` calls. Returns 0, or a status that ends the routine."""
    context = view(context_address, i64)
    data, count = view(context[_DATA], i64), context[_COUNT]
    if count == context[_MOST]:
        return BAD_CHILD
    if data[CANONICAL_FORM]:
        if exceeds(child, data[LIMITS], data[SIZE]):
            return BAD_CHILD
        child = _run(context, data, CANONICAL_FORM, child, top)
        if child < 0:
            return child
    if not _pack(data, child, offset(view(context[_CHILDREN], i64), count * data[WORDS])):
        return BAD_CHILD
    view(context[_COSTS], i64)[count] = cost
    context[_COUNT] = count + 1
    return 0


def expand(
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
        words = offset(view(states, i64), row * data[WORDS])
        context[_COUNT], context[_MOST] = total, total + data[BRANCHING]
        status = top = _unpack(context, data, words)
        if top >= 0:
            status = _run(context, data, SUCCESSORS, context[_START], top)
        if status >= 0:
            while total < context[_COUNT]:
                parents[total] = row
                total += 1
            row += 1
        elif status != OUT_OF_SCRATCH or not _grow(context):
            total = _give_up(data, status, words, (states, count, children, parents, costs))
            break
    free(context[_HEAP])
    return total


@inline
def _estimate(context: Pointer, data: Pointer, top: int) -> int:
    """What `evaluate` writes, or a status below all of that."""
    state = context[_START]
    is_goal = _run(context, data, IS_GOAL, state, top)
    if is_goal != 0:
        return GOAL if is_goal > 0 else is_goal
    bound = _run(context, data, HEURISTIC, state, top) if data[HEURISTIC] else 0
    if bound < 0 or not data[GREEDY_SCORE]:
        return bound
    score = _run(context, data, GREEDY_SCORE, state, top)
    return MAX_SCORE if score == DEAD_END else min(score, MAX_SCORE)


def evaluate(shared: Pointer, states: Pointer, count: int, estimates: Pointer) -> int:
    data, context = view(shared, i64), scratch(i64, _CONTEXT_WORDS)
    _open(context, data, scratch(i64, _STACK_WORDS))
    row = 0
    while row < count:
        words = offset(view(states, i64), row * data[WORDS])
        status = top = _unpack(context, data, words)
        if top >= 0:
            status = _estimate(context, data, top)
        if status > OUT_OF_SCRATCH:
            estimates[row] = status
            row += 1
        elif status != OUT_OF_SCRATCH or not _grow(context):
            row = _give_up(data, status, words, (states, count, estimates))
            break
    free(context[_HEAP])
    return row
