"""From a position's rows to its board, or to the reason why they are none."""

import math
from typing import TypeAlias

from extsearch.errors import InputError
from extsearch.puzzles.notation import grid
from extsearch.puzzles.notation.grid import Row
from extsearch.puzzles.notation.text import counted
from extsearch.puzzles.notation.words import EMPTY
from extsearch.puzzles.tiles.reading.spelling import BLANK, NUMBERS, WORDS, without_letters
from extsearch.puzzles.tiles.rules import MAX_CELLS, Board, check_size

Size: TypeAlias = tuple[int, int]  # width and height
SizedBoard: TypeAlias = tuple[Board, Size]

LONGEST_SIDE = MAX_CELLS // 2

_CELLS_OF = {
    (width, height): {str(tile) for tile in range(width * height)}
    for width in range(2, LONGEST_SIDE + 1)
    for height in range(2, MAX_CELLS // width + 1)
}
# A data frame numbers its columns from 0, and a table from 1, perhaps after an empty corner.
_HEADINGS = {
    (*corner, *map(str, range(first, first + columns))): columns
    for columns in (3, 4, 5)
    for corner, first in [((), 0), ((EMPTY,), 0), ((BLANK,), 0), ((EMPTY,), 1)]
}


def board_of(rows: list[Row], size: Size | None) -> SizedBoard:
    if board := _if_perfect(rows, size):
        return board
    try:
        return _bare_board(rows, size)
    except InputError:
        inner = without_headings(rows)
        has_corner = rows[0].cells[0] == EMPTY
        if inner == rows or not (has_corner or is_board(inner, size)):
            raise
    return _bare_board(inner, size)


def is_board(rows: list[Row], size: Size | None) -> bool:
    try:
        return bool(board_of(rows, size))
    except InputError:
        return False


def numbered_columns(row: Row) -> int:
    """How many columns the row could be the headings of, or 0."""
    return _HEADINGS.get(tuple(_without_last_delimiter(row)), 0)


def without_headings(rows: list[Row]) -> list[Row]:
    """The rows without the numbers that a table has above them and on their left."""
    if len(rows) > 2 and (columns := numbered_columns(rows[0])):
        rows = rows[1:]
        if len(_without_last_delimiter(rows[0])) <= columns:
            return rows
    return grid.without_row_numbers(rows, BLANK)


def _without_last_delimiter(row: Row) -> list[str]:
    return row.cells[:-1] if row.cells[-1:] == [EMPTY] else row.cells


def _if_perfect(rows: list[Row], size: Size | None) -> SizedBoard | None:
    """A short cut for most boards."""
    cells = grid.cells_of(rows)
    side = math.isqrt(len(cells))
    width, height = size or ((len(rows[0].cells), len(rows)) if rows[1:] else (side, side))
    if len(cells) != width * height or set(cells) != _CELLS_OF.get((width, height)):
        return None
    if rows[1:] and any(len(row.cells) != width for row in rows):
        return None
    return tuple(map(NUMBERS.__getitem__, cells)), (width, height)


def _bare_board(rows: list[Row], size: Size | None) -> SizedBoard:
    if not WORDS.issuperset(cells := grid.cells_of(rows)):
        spelt = iter(without_letters(cells))
        rows = [row.holding([next(spelt) for _ in row.cells]) for row in rows]
        grid.check_words(rows, WORDS, "a tile or the blank")
    rows = _folded(rows[0], size) if len(rows) == 1 else grid.with_blanks(rows, BLANK, 1)
    width, height = size or (grid.usual_width(rows), len(rows))
    hint = "" if BLANK in grid.cells_of(rows) or size else " (write the blank as 0 or _)"
    grid.check_width(rows, width, hint)
    if len(rows) != height:
        raise grid.error_at(rows[0], f"this position has {len(rows)} rows, not {height}")
    try:
        check_size(width, height)
    except InputError as error:
        raise grid.error_at(rows[0], str(error)) from None
    if board := _if_perfect(rows, (width, height)):
        return board
    raise grid.wrong_pieces(rows, map(str, range(width * height)), BLANK, "blank")


def _folded(row: Row, size: Size | None) -> list[Row]:
    cells = [cell for cell in row.cells if cell] if BLANK in row.cells else row.cells
    side = math.isqrt(len(cells))
    width, height = size or (side, side)
    if len(cells) != width * height or not cells:
        due = f"{width}x{height} board" if size else "square: add rows, or give --size WxH"
        raise grid.error_at(row, f"one line of {counted(len(cells), 'cell')} makes no {due}")
    return grid.folded(row.holding([cell or BLANK for cell in cells]), width)
