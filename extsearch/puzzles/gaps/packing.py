"""A board as six words: a byte for each card, holding its cell as `16 * row + column`.

The top rank moves least, so its cards take the high bytes of the first word, and the other ranks
follow downwards. The ranks that a narrow board lacks are put on a cell off the board.
"""

import struct
from collections.abc import Sequence
from functools import cache

from extsearch.puzzles.gaps.rules import GAP, RANKS, ROWS, SUITS, Board, width_of

WORDS = 6
_LAYOUT = struct.Struct(f"<{WORDS}Q")
_OFF_BOARD = 63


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


def pack(board: Board) -> tuple[int, ...]:
    width = width_of(board)
    slots, cells = _slots(width), bytearray([_OFF_BOARD] * _LAYOUT.size)
    for place, card in enumerate(board):
        if card != GAP:
            cells[slots[card]] = 16 * (place // width) + place % width
    return _LAYOUT.unpack(cells)


def unpack(words: Sequence[int], width: int) -> Board:
    cells, board = _LAYOUT.pack(*words), [GAP] * (ROWS * width)
    for card, at in _slots(width).items():
        board[cells[at] // 16 * width + cells[at] % 16] = card
    return tuple(board)
