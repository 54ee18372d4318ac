"""Rebuilding a path from closed records, with no help from the puzzle but its successors."""

from collections.abc import Callable, Sequence
from itertools import cycle
from typing import Any

import numpy as np

from extsearch.domain.kernels import FAILED, States, call_expand
from extsearch.engine.best_first.problem import Problem
from extsearch.engine.best_first.ranges import Ranges
from extsearch.engine.labels import costs_in, g_of, hint_between, hint_of, parent_words
from extsearch.engine.table import copy_words, same_state
from extsearch.jit import Pointer, inline, kernel, offset, pointer

_STEPS_A_CALL = 256


def trace_back(
    problem: Problem, ranges: Ranges, closed: Callable[[int], States], record: list[int]
) -> list[list[int]]:
    """A record's ancestors, nearest first, as far as `closed` has them."""
    path = [record]
    while costs_in(path[-1][-1])[0] > 0:
        *state, label = path[-1]
        least, likeliest, greatest = parent_words(state[0], label)
        guess = ranges.locate([likeliest, *state[1:]])
        for place in sorted(ranges.with_first_word(least, greatest), key=lambda p: abs(p - guess)):
            if ancestors := ancestors_among(problem, closed(ranges.numbers.item(place)), path[-1]):
                path += ancestors
                break
        else:
            break
    return path[1:]


def trace_across(
    shards: Sequence[Callable[[list[int]], list[list[int]]]], record: list[int]
) -> list[list[int]]:
    """Ask each shard in turn for more ancestors, until none has any."""
    path, idle = [record], 0
    for trace in cycle(shards):
        if idle == len(shards) or not costs_in(path[-1][-1])[0]:
            break
        ancestors = trace(path[-1])
        path, idle = path + ancestors, 1 if ancestors else idle + 1
    return path[1:]


def ancestors_among(problem: Problem, records: States, record: list[int]) -> list[list[int]]:
    path = np.empty((_STEPS_A_CALL, problem.words + 1), np.uint64)
    path[0] = record
    children = np.empty((problem.branching + 1, problem.words), np.uint64)
    integers = np.empty((2, problem.branching + 1), np.int64)
    length = problem.expand.check(_trace(problem.expand.handle, records, path, children, integers))
    return path[1:length].tolist()


@inline
def _leads_to(expand: Any, parent: Pointer, child: Pointer, children: Any, integers: Any) -> int:
    words, costs = children.shape[1], pointer(integers[1])
    count = call_expand(expand, parent, 1, pointer(children), pointer(integers[0]), costs)
    for row in range(count):
        reaches = same_state(offset(pointer(children), row * words), child, words)
        if reaches and g_of(parent[words]) + costs[row] == g_of(child[words]):
            return 1
    return min(count, 0)


@kernel
def _trace(expand: Any, records: Any, path: Any, children: Any, integers: Any) -> int:
    """Extend `path` from its first record. Returns its length."""
    words, length, number = children.shape[1], 1, 0
    any_cost = False  # most moves cost 1, which leaves far fewer candidates to expand
    while length < len(path):
        child = offset(pointer(path), (length - 1) * (words + 1))
        g, found = g_of(child[words]), 0
        for _ in range(len(records) if g else 0):
            number = (number if number else len(records)) - 1  # a parent is usually just before
            parent = offset(pointer(records), number * (words + 1))
            cost = g - g_of(parent[words])
            fits = cost > 1 if any_cost else cost == 1
            if fits and hint_between(parent[0], child[0]) == hint_of(child[words]):
                found = _leads_to(expand, parent, child, children, integers)
                if found:
                    copy_words(offset(child, words + 1), parent, words + 1)
                    break
        if found == FAILED:
            return FAILED
        if not found and any_cost:
            break
        length, any_cost = length + found, not found
    return length
