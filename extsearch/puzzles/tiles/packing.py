"""A board as a field for each tile, holding its cell, so that a move changes one field.

Tile 1 takes the highest bits of the first word. Up to 16 cells need one word of 4-bit fields, and
more need two words of 5-bit fields. The blank is in the cell that no field names.
"""

from collections.abc import Sequence
from functools import cache

from extsearch.puzzles.tiles.rules import BLANK, Board

FIELD_SPACE = 60  # the high bits of each word, which fields of either length fill exactly


def words_for(cells: int) -> int:
    return 1 if cells <= 16 else 2


def field_bits(words: int) -> int:
    return 3 + words


@cache
def fields(cells: int) -> list[tuple[int, int, int]]:
    """Each tile, the word that holds its field, and the field's lowest bit."""
    bits = field_bits(words_for(cells))
    places = (divmod(number * bits, FIELD_SPACE) for number in range(cells - 1))
    return [(tile, word, 64 - above - bits) for tile, (word, above) in enumerate(places, 1)]


def pack(board: Board) -> list[int]:
    packed = [0] * words_for(len(board))
    for tile, word, shift in fields(len(board)):
        packed[word] |= board.index(tile) << shift
    return packed


def unpack(packed: Sequence[int], cells: int) -> Board:
    board, mask = [BLANK] * cells, (1 << field_bits(len(packed))) - 1
    for tile, word, shift in fields(cells):
        board[int(packed[word]) >> shift & mask] = tile
    return tuple(board)
