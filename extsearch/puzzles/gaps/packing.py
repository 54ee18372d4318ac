"""A board as six words: a byte for each card, holding its cell as `16 * row + column`.

The top rank moves least, so its cards take the high bytes of the first word, and the other ranks
follow downwards. The ranks that a narrow board lacks are put on a cell off the board.
"""

import struct
from collections.abc import Mapping, Sequence
from functools import cache
from operator import itemgetter

from extsearch.puzzles.gaps.rules import GAP, RANKS, ROWS, SUITS, Board, width_of

WORDS = 6
_LAYOUT = struct.Struct(f"<{WORDS}Q")
_OFF_BOARD = 63
CELL, ASLEEP, FLOATING = 63, 64, 128  # the bits of a card's byte; reduction.py sets the marks
_UNMARKED = bytes(byte & CELL for byte in range(256))
_NUMBERS = bytes(range(CELL + 1, CELL + 1 + _LAYOUT.size))  # for the cards, unlike any cell


def slot(column: int, suit: int, width: int) -> int:
    """The byte of the card that belongs in `column`."""
    return (4 * (width - 2 - column) + suit) ^ 4


@cache
def slots(width: int) -> dict[str, int]:
    """The byte of each card."""
    return {
        rank + letter: slot(column, suit, width)
        for column, rank in enumerate(RANKS[: width - 1])
        for suit, letter in enumerate(SUITS)
    }


def columns(width: int) -> tuple[int, ...]:
    """Words in which each card's byte holds the column where it belongs."""
    cells = bytearray(_LAYOUT.size)
    for card, at in slots(width).items():
        cells[at] = RANKS.index(card[0])
    return _LAYOUT.unpack(cells)


def pack(board: Board, marks: Mapping[str, int] | None = None) -> tuple[int, ...]:
    width = width_of(board)
    at, cells = slots(width), bytearray([_OFF_BOARD] * _LAYOUT.size)
    for place, card in enumerate(board):
        if card != GAP:
            cells[at[card]] = 16 * (place // width) + place % width
    for card, mark in (marks or {}).items():
        cells[at[card]] |= mark
    return _LAYOUT.unpack(cells)


@cache
def _unpacking(width: int) -> tuple[bytes, list[str]]:
    """The board's cells in order, and a name for each cell and then for each byte's card."""
    cards = {at: card for card, at in slots(width).items()}
    cells = bytes(16 * row + column for row in range(ROWS) for column in range(width))
    return cells, [cards.get(at - _NUMBERS[0], GAP) for at in range(_NUMBERS[-1] + 1)]


def unpack(words: Sequence[int], width: int) -> Board:
    cells, names = _unpacking(width)
    number_in_cell = bytes.maketrans(_LAYOUT.pack(*words).translate(_UNMARKED), _NUMBERS)
    return itemgetter(*cells.translate(number_in_cell))(names)
