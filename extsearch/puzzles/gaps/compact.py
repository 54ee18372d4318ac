"""A board in three words, for counts, which have no heuristic to read it.

A card lies where it was dealt, or one cell to the right of where the card below it once lay; a 2
may also lie at the start of a row. So in all the boards that one deal leads to, a 2 has at most 5
cells, a 3 has 6, and a king 16. Four bits say which. Cards keep the order of packing.py.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numba import uint16

from extsearch.domain.kernels import EXPAND, Kernel, States, compiled
from extsearch.domain.puzzle import Heuristic, Puzzle
from extsearch.domain.shape import Outgrown, Shape
from extsearch.jit import Pointer, i64, offset, scratch, u8, u64, view
from extsearch.options import Resources
from extsearch.puzzles.gaps import packing
from extsearch.puzzles.gaps.kernels import (
    SLOTS,
    list_moves,
    read_move,
)
from extsearch.puzzles.gaps.rules import ROWS, RULES, SUITS, Board

WORDS = packing.WORDS // 2
_CELLS, _NO_CODE = 64, 255
_AT_ONCE = 32  # states
_WIDE_WORDS, _MOST_MOVES = _AT_ONCE * packing.WORDS, _AT_ONCE * 16 + 1
# A word of packing.py becomes half of one here: the first the high half, and so on.
_NIBBLES = np.arange(SLOTS) ^ 8

# Places in the kernel's data, in words, after the width and the rule set.
_CODES = 2
_PAIRS = _CODES + SLOTS * _CELLS // 8


class CompactGaps(Puzzle[Board]):
    """Another packing of a Gaps position."""

    key_bits = 32

    def __init__(self, gaps: Puzzle[Board], width: int, rules: str, shape: Shape) -> None:
        self._gaps, self._width, self._rules = gaps, width, rules
        self.kind, self.heuristics, self.start, self.shape = gaps.kind, (), gaps.start, shape
        dealt = gaps.pack(gaps.start)
        self._cells = np.repeat(
            _as_bytes(np.array([dealt], np.uint64)).T, 16, 1
        )  # by slot and code
        self._codes = np.full((SLOTS, _CELLS), _NO_CODE, np.uint8)  # by slot and cell
        for suit in range(len(SUITS)):
            reachable = [16 * row for row in range(ROWS)]
            for column in range(width - 1):
                card = packing.slot(column, suit, width)
                cells = sorted({*reachable, self._cells.item(card, 0)})
                self._cells[card, : len(cells)] = cells
                reachable = [cell + 1 for cell in cells if cell % 16 + 1 < width]
        for code in reversed(range(16)):
            self._codes[np.arange(SLOTS), self._cells[:, code]] = code

    def pack(self, state: Board) -> Sequence[int]:
        words = self._gaps.pack(state)
        codes = self._codes[np.arange(SLOTS), _as_bytes(np.array([words], np.uint64))[0]]
        if _NO_CODE in codes:  # no play leads to this board
            raise Outgrown(self._gaps.shape)
        nibbles = codes[_NIBBLES]
        return (nibbles[::2] | nibbles[1::2] << 4).view("<u8").tolist()

    def unpack(self, words: Sequence[int]) -> Board:
        return self.unpack_all(np.array([words], np.uint64))[0]

    def unpack_all(self, states: States) -> list[Board]:
        return self._gaps.unpack_all(self._widen(states))

    def write_all(self, states: States) -> list[str]:
        return self._gaps.write_all(self._widen(states))

    def _widen(self, states: States) -> States:
        pairs = _as_bytes(states)
        nibbles = np.stack([pairs & 15, pairs >> 4], -1).reshape(len(states), SLOTS)
        return np.ascontiguousarray(self._cells[np.arange(SLOTS), nibbles[:, _NIBBLES]]).view("<u8")

    def expander(self) -> Kernel:
        # For each two neighbouring slots, both cells by the byte that holds both codes.
        pairs = self._cells[0::2, None, :] | self._cells[1::2, :, None].astype("<u2") << 8
        header = np.array([self._width, RULES.index(self._rules)], np.uint64)
        tables = (table.ravel().view(np.uint64) for table in (self._codes, pairs))
        return compiled(_expand, EXPAND, np.concatenate([header, *tables]))

    def heuristic(self, name: str, resources: Resources) -> Heuristic:
        raise TypeError("a count has no heuristic")

    def successors(self, state: Board) -> Iterable[tuple[str, Board, int]]:
        return self._gaps.successors(state)

    def is_goal(self, state: Board) -> bool:
        return self._gaps.is_goal(state)

    def write(self, state: Board) -> str:
        return self._gaps.write(state)

    def read(self, text: str) -> Board:
        return self._gaps.read(text)

    def spec(self) -> dict[str, Any]:
        return self._gaps.spec()


def _as_bytes(states: States) -> Any:
    return states.astype("<u8", "C").view(np.uint8)


def _expand(
    data: Pointer, states: Pointer, count: int, children: Pointer, parents: Pointer, costs: Pointer
) -> int:
    """Widen a few states, expand them as usual, and change one code for each move."""
    pairs, codes = view(offset(data, _PAIRS), uint16), view(offset(data, _CODES), u8)
    wide, moves, total = scratch(u64, _WIDE_WORDS), scratch(i64, _MOST_MOVES), 0
    for first in range(0, count, _AT_ONCE):
        size = min(_AT_ONCE, count - first)
        for row in range(size):
            source = view(offset(states, (first + row) * WORDS), u8)
            cells = view(offset(wide, row * packing.WORDS), uint16)
            for pair in range(SLOTS // 2):
                cells[pair] = pairs[256 * pair + source[pair ^ 4]]
        for move in range(list_moves(data, wide, size, moves)):
            row, card, cell = read_move(moves[move])
            state, shift = offset(states, (first + row) * WORDS), u64(4 * ((card ^ 8) & 15))
            code = u64(codes[card * _CELLS + cell]) << shift
            for word in range(WORDS):
                moved = state[word] & ~(u64(15) << shift) | code
                children[total * WORDS + word] = moved if word == card >> 4 else state[word]
            parents[total], costs[total] = first + row, 1
            total += 1
    return total
