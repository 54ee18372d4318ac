"""Successors that leave out what only the order of moves, or of the 2s, would tell apart.

A card that lets a later move go first is *asleep* until a neighbour in its suit moves. The 2s in
the first column *float* while no move has depended on which is where: they are then sorted into
their *pool* of cells. The arguments are in docs/gaps-heuristics.md.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from extsearch.domain.kernels import EXPAND, Kernel, compiled
from extsearch.jit import (
    Pointer,
    Word,
    i64,
    inline,
    leading_zeros,
    offset,
    popcount,
    scratch,
    trailing_zeros,
    u8,
    u64,
    view,
)
from extsearch.puzzles.gaps.kernels import (
    FIRST_COLUMN,
    SLOTS,
    TOP_RANK,
    cards_at,
    gaps_of,
    may_enter,
    next_rank,
    slot,
    write_child,
)
from extsearch.puzzles.gaps.packing import ASLEEP, CELL, FLOATING, WORDS
from extsearch.puzzles.gaps.rules import RULES

_CELLS = CELL * 0x0101_0101_0101_0101
_TWO_STATES, _FOUR_STATES = 2 * WORDS, 4 * WORDS


def reduced_expander(width: int, rules: str, reductions: Collection[str]) -> Kernel:
    switches = [ASLEEP * ("sleep" in reductions), "floating" in reductions]
    return compiled(_expand, EXPAND, np.array([width, RULES.index(rules), *switches], np.uint64))


class _Parent(NamedTuple):
    marked: Pointer  # its words, which take a mark for each card that falls asleep
    cells: Pointer  # its bytes without marks
    twos: int  # the byte of the first 2
    gaps: Word
    floaters: int  # a bit for each suit whose 2 floats
    pool: Word  # the cells where those may be; empty without the `floating` rule


def _expand(
    data: Pointer, states: Pointer, count: int, children: Pointer, parents: Pointer, costs: Pointer
) -> int:
    width, rules, asleep, floats = i64(data[0]), i64(data[1]), i64(data[2]), data[3] != 0
    space, total = scratch(u64, _TWO_STATES), 0
    for row in range(count):
        parent, first = _read(offset(states, row * WORDS), width, floats, space), total
        total += _plain_moves(parent, asleep, floats, offset(children, total * WORDS))
        if floats:
            total += _moves_of_the_pool(parent, offset(children, total * WORDS))
        else:
            total += _moves_of_twos(parent, rules, offset(children, total * WORDS))
        for child in range(first, total):
            parents[child], costs[child] = row, 1
    return total


@inline
def play_forced_moves(state: Pointer, width: int, last: Pointer) -> int:
    """Play on to `last` while there is just one move, and not a 2's. Gives the number of moves."""
    space, children, played = scratch(u64, _TWO_STATES), scratch(u64, _FOUR_STATES), 0
    while True:
        for word in range(WORDS):
            last[word] = state[word]
        parent = _read(last, width, False, space)
        if parent.gaps & u64(FIRST_COLUMN) or _plain_moves(parent, 0, False, children) != 1:
            return played
        state, played = children, played + 1


@inline
def _read(state: Pointer, width: int, floats: bool, space: Pointer) -> _Parent:
    marked, bare = space, offset(space, WORDS)
    for word in range(WORDS):
        marked[word], bare[word] = state[word], state[word] & u64(_CELLS)
    cells, twos = view(bare, u8), slot(0, 0, width)
    gaps, floaters, pool = gaps_of(cells, width), 0, u64(0)
    if floats:
        pool = vacant = gaps & u64(FIRST_COLUMN)
        for suit in range(4):  # beside a gap, they float without a mark
            two = view(state, u8)[twos + suit]
            is_floating = (two & FLOATING != 0) | (vacant != 0) & (two & 15 == 0)
            floaters |= i64(is_floating) << suit
            pool |= u64(is_floating) << u64(two & CELL)
    return _Parent(marked, cells, twos, gaps, floaters, pool)


@inline
def _plain_moves(parent: _Parent, asleep: int, floats: bool, children: Pointer) -> int:
    """The moves behind a card that stands still. Each is asleep in the children after its own."""
    cells, marks = parent.cells, view(parent.marked, u8)
    leaders, rest = u64(0), parent.gaps & ~(parent.pool << u64(1))
    for _ in range(4):
        leaders |= cards_at(cells, u8(trailing_zeros(rest) - 1)) & -u64(rest != 0)
        rest &= rest - u64(1)
    leaders &= ~u64(TOP_RANK)
    count = 0
    while leaders:
        leader = 63 - leading_zeros(leaders)  # low ranks first, so that marks seldom alter a prefix
        leaders ^= u64(1) << u64(leader)
        card, child = next_rank(leader), offset(children, count * WORDS)
        if not marks[card] & ASLEEP:
            _move(parent, card, cells[leader] + 1, child)
            if floats and cells[card] & 15 == 0:
                _loosen_twos(parent, parent.pool | u64(1) << u64(cells[card]), child)
            marks[card] |= asleep
            count += 1
    return count


@inline
def _moves_of_twos(parent: _Parent, rules: int, children: Pointer) -> int:
    count, vacant = 0, parent.gaps & u64(FIRST_COLUMN)
    while vacant:
        gap = trailing_zeros(vacant)
        vacant &= vacant - u64(1)
        for suit in range(4):
            if may_enter(rules, suit, parent.cells[parent.twos + suit], gap):
                _move(parent, parent.twos + suit, gap, offset(children, count * WORDS))
                count += 1
    return count


@inline
def _moves_of_the_pool(parent: _Parent, children: Pointer) -> int:
    """A 2 joins the pool, or a 3 moves behind a cell of it."""
    cells, pool = parent.cells, parent.pool
    count, vacant, behind = 0, parent.gaps & pool, parent.gaps & pool << u64(1)
    for suit in range(4 if vacant | behind else 0):
        two = parent.twos + suit
        three, is_floating = next_rank(two), parent.floaters >> suit & 1
        if vacant and not is_floating:
            child = offset(children, count * WORDS)
            _move(parent, two, trailing_zeros(vacant), child)
            _loosen_twos(parent, pool, child)
            count += 1
        gaps = behind if is_floating else u64(0)
        while gaps:
            gap, child = trailing_zeros(gaps), offset(children, count * WORDS)
            gaps &= gaps - u64(1)
            _move(parent, three, gap, child)
            freed = u64(1) << u64(cells[three]) & u64(FIRST_COLUMN)
            if vacant | freed:
                _loosen_twos(parent, pool | freed, child)
            else:  # no 2 can move, so this one must be here
                view(child, u8)[two] = gap - 1
                others = parent.floaters ^ 1 << suit
                _sort_twos(parent, others, pool ^ u64(1) << u64(gap - 1), child)
            count += 1
    return count


@inline
def _move(parent: _Parent, card: int, cell: int, child: Pointer) -> None:
    """Write the child, with the card's neighbours in its suit awake."""
    write_child(child, parent.marked, card, cell)
    place, suit = card ^ 4, card & 3  # in order of falling rank
    for neighbour in (max(place - 4, suit), min(place + 4, SLOTS - 4 + suit)):
        view(child, u8)[neighbour ^ 4] &= ~ASLEEP


@inline
def _loosen_twos(parent: _Parent, pool: Word, child: Pointer) -> None:
    """Let every 2 in the first column float, in `pool` and in the cells that they have."""
    suits = 0
    for suit in range(4):
        two = view(child, u8)[parent.twos + suit]
        suits |= i64(two & 15 == 0) << suit
        pool |= u64(two & 15 == 0) << u64(two & CELL)
    _sort_twos(parent, suits, pool, child)


@inline
def _sort_twos(parent: _Parent, suits: int, pool: Word, child: Pointer) -> None:
    """Put the suits' 2s in the first cells of their pool, and wake their 3s."""
    cells, mark = view(child, u8), FLOATING if 1 < popcount(u64(suits)) == popcount(pool) else 0
    for suit in range(4):
        if suits >> suit & 1:
            cells[parent.twos + suit] = trailing_zeros(pool) | mark
            cells[next_rank(parent.twos + suit)] &= ~ASLEEP
            pool &= pool - u64(1)
