"""A board as six words: a byte for each card, holding its cell as `16 * row + column`.

The top rank moves least, so its cards take the high bytes of the first word, and the other ranks
follow downwards. The ranks that a narrow board lacks are put on a cell off the board.
"""

import struct
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from operator import itemgetter

from extsearch.puzzles.gaps.rules import GAP, RANKS, ROWS, SUITS, Board, width_of

WORDS = 6
_LAYOUT = struct.Struct(f"<{WORDS}Q")
_OFF_BOARD = 63
CELL, ASLEEP, FLOATING = 63, 64, 128  # the bits of a card's byte; reduction.py sets the marks


def slot(column: int, suit: int, width: int) -> int:
    """The byte of the card that belongs in `column`."""
    return (4 * (width - 2 - column) + suit) ^ 4


@cache
def _slots(width: int) -> dict[str, int]:
    return {
        rank + letter: slot(column, suit, width)
        for column, rank in enumerate(RANKS[: width - 1])
        for suit, letter in enumerate(SUITS)
    }


def columns(width: int) -> tuple[int, ...]:
    """Words in which each card's byte holds the column where it belongs."""
    cells = bytearray(_LAYOUT.size)
    for card, at in _slots(width).items():
        cells[at] = RANKS.index(card[0])
    return _LAYOUT.unpack(cells)


def pack(board: Board, marks: Mapping[str, int] | None = None) -> tuple[int, ...]:
    width = width_of(board)
    slots, cells = _slots(width), bytearray([_OFF_BOARD] * _LAYOUT.size)
    for place, card in enumerate(board):
        if card != GAP:
            cells[slots[card]] = 16 * (place // width) + place % width
    for card, mark in (marks or {}).items():
        cells[slots[card]] |= mark
    return _LAYOUT.unpack(cells)


@cache
def _unpacking(width: int) -> tuple[list[str], Callable[[list[str]], Board]]:
    """The card of each byte, and what picks a board out of all 64 cells."""
    cards = {at: card for card, at in _slots(width).items()}
    cells = [16 * row + column for row in range(ROWS) for column in range(width)]
    return [cards.get(at, GAP) for at in range(_LAYOUT.size)], itemgetter(*cells)


def unpack(words: Sequence[int], width: int) -> Board:
    (cards, pick), cells = _unpacking(width), [GAP] * 64
    for card, cell in zip(cards, _LAYOUT.pack(*words), strict=True):
        cells[cell & CELL] = card
    return pick(cells)
