"""Rebuilding a path from closed records, with no help from the puzzle but its successors."""

from collections.abc import Callable, Sequence
from itertools import cycle
from typing import Any

import numpy as np

from extsearch.domain.kernels import FAILED, States, call_expand
from extsearch.engine.best_first.order import OWN_COST
from extsearch.engine.best_first.problem import Problem
from extsearch.engine.best_first.ranges import Ranges
from extsearch.engine.records import (
    Label,
    Layout,
    hint_between,
    label_at,
    layout_in,
    read_label,
    record_at,
)
from extsearch.engine.table import copy_words, same_state
from extsearch.jit import Pointer, inline, kernel, offset, pointer

_STEPS_A_CALL = 256


def trace_back(
    problem: Problem, ranges: Ranges, closed: Callable[[int], States], record: list[int]
) -> list[list[int]]:
    """A record's ancestors, nearest first, as far as `closed` has them."""
    path, layout = [record], problem.layout
    while not layout.is_start(path[-1]):
        least, likeliest, greatest = layout.parents_first_word(path[-1])
        guess = ranges.locate([likeliest, *path[-1][1 : layout.words]])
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
        if idle == len(shards):
            break
        ancestors = trace(path[-1])
        path, idle = path + ancestors, 1 if ancestors else idle + 1
    return path[1:]


def ancestors_among(problem: Problem, records: States, record: list[int]) -> list[list[int]]:
    layout, room = problem.layout, problem.branching + 1
    path = np.empty((_STEPS_A_CALL, layout.width), np.uint64)
    path[0] = record
    buffers = np.empty((room, layout.words), np.uint64), *np.empty((2, room), np.int64)
    moves = problem.expand.handle, problem.order.move_cost, *buffers
    length = problem.expand.check(_trace(layout.template(unrolled=False), moves, records, path))
    return path[1:length].tolist()


@inline
def _may_precede(parent: Label, cost: int, child: Label) -> bool:
    """The parent may have been reached more cheaply since. A step back never leads in a circle."""
    if parent.g + cost != child.g:
        return parent.g + cost < child.g
    return cost > 0 or parent.free_moves < child.free_moves


@inline
def _leads_to(layout: Layout, moves: Any, parent: Pointer, child: Pointer) -> int:
    """1, 0 or FAILED."""
    expand, move_cost, children, rows, costs = moves
    before = read_label(layout, offset(parent, layout.words))
    after = read_label(layout, offset(child, layout.words))
    count = call_expand(expand, parent, 1, pointer(children), pointer(rows), pointer(costs))
    for row in range(count):
        cost = costs[row] if move_cost == OWN_COST else move_cost
        reaches = same_state(offset(pointer(children), row * layout.words), child, layout.words)
        if reaches and _may_precede(before, cost, after):
            return 1
    return min(count, 0)


@kernel
def _trace(template: Any, moves: Any, closed: Any, path: Any) -> int:
    """Extend `path` from its first record. Returns its length."""
    layout, records, length, number = layout_in(template), pointer(closed), 1, 0
    unit_cost = True  # most moves cost 1, which leaves far fewer candidates to expand
    while length < len(path):
        child = record_at(layout, pointer(path), length - 1)
        after, found, cost = read_label(layout, offset(child, layout.words)), 0, 0
        for _ in range(len(closed) if after.g or after.free_moves else 0):
            number = (number if number else len(closed)) - 1  # a parent is usually just before
            parent = record_at(layout, records, number)
            before = read_label(layout, label_at(layout, records, number))
            cost = after.g - before.g
            fits = cost == 1 if unit_cost else _may_precede(before, 0, after)
            if fits and hint_between(parent[0], child[0]) == after.hint:
                found = _leads_to(layout, moves, parent, child)
                if found:
                    copy_words(offset(child, layout.width), parent, layout.width)
                    break
        if found == FAILED:
            return FAILED
        if not found and not unit_cost:
            break
        length, unit_cost = length + found, found > 0 and cost == 1
    return length
