"""A board as a field for each tile, holding its cell, so that a move changes one field.

Tile 1 takes the highest bits of the first word. Up to 16 cells need one word of 4-bit fields, and
more need two words of 5-bit fields. The blank is in the cell that no field names.
"""

from collections.abc import Sequence

from extsearch.puzzles.tiles.rules import BLANK, Board

FIELD_SPACE = 60  # the high bits of each word, which fields of either length fill exactly


def words_for(cells: int) -> int:
    return 1 if cells <= 16 else 2


def field_bits(words: int) -> int:
    return 3 + words


def field_of(tile: int, words: int) -> tuple[int, int]:
    """The word that holds a tile's field, and the field's lowest bit."""
    word, above = divmod((tile - 1) * field_bits(words), FIELD_SPACE)
    return word, 64 - above - field_bits(words)


def pack(board: Board) -> list[int]:
    packed = [0] * words_for(len(board))
    for cell, tile in enumerate(board):
        if tile != BLANK:
            word, shift = field_of(tile, len(packed))
            packed[word] |= cell << shift
    return packed


def unpack(packed: Sequence[int], cells: int) -> Board:
    board, mask = [BLANK] * cells, (1 << field_bits(len(packed))) - 1
    for tile in range(1, cells):
        word, shift = field_of(tile, len(packed))
        board[int(packed[word]) >> shift & mask] = tile
    return tuple(board)
