"""Numbers on the line above a board, which could pass for a row: an index, a size, headings."""

from extsearch.puzzles.notation import grid
from extsearch.puzzles.notation.grid import Row
from extsearch.puzzles.tiles.reading import boards
from extsearch.puzzles.tiles.reading.boards import LONGEST_SIDE, Size, is_board
from extsearch.puzzles.tiles.reading.spelling import BLANK, NUMBERS
from extsearch.puzzles.tiles.rules import MAX_CELLS

_NO_CAPTION, _BY_ITSELF = 0, 1


def is_number(row: Row) -> bool:
    """Whether the line is one number, too short to be a board of nine."""
    if len(row.cells) == 1:
        return row.cells[0] in NUMBERS
    return len(row.cells) < 8 and row.text.strip(" ").isdigit()


def sides_in(row: Row) -> Size | None:
    """What the row says if it is a size: `4`, `4 4` or `4x4`."""
    cells = row.cells
    has_cross = len(cells) == 3 and cells[1] == BLANK and BLANK not in row.text
    if len(cells) > 2 and not has_cross:
        return None
    sides = NUMBERS.get(cells[0], 0), NUMBERS.get(cells[-1], 0)
    return sides if min(sides) >= 2 and max(sides) <= LONGEST_SIDE else None


def height(rows: list[Row], size: Size | None, closed: bool) -> int:
    """How many of two or more rows go together if the first is a caption, and else 0.

    It is more than there are, where only further rows can tell.
    """
    first, second = rows[:2]
    if len(first.cells) == len(second.cells) == 1:  # numbers, or a board with a tile a line
        run = next((at for at, row in enumerate(rows) if len(row.cells) > 1), len(rows))
        return run + (run == len(rows) <= MAX_CELLS and not closed)
    if is_number(first) and not _may_be_row(rows, size):
        return _BY_ITSELF
    if sides := sides_in(first):
        return _height_with_size(rows, sides, size, closed)
    if columns := boards.numbered_columns(first):
        return _height_with_headings(rows, columns, size, closed)
    return _NO_CAPTION


def _may_be_row(rows: list[Row], size: Size | None) -> bool:
    """A number is a row beside an unmarked blank, or above more digits that are run together."""
    first, second = rows[:2]
    if len(first.cells) > 1:
        return len(second.text.strip(" \t,;\"'[]")) == len(second.cells) == len(first.cells)
    is_two_wide = all(len(row.cells) == 2 for row in rows[1:3]) and (not size or size[0] == 2)
    return is_two_wide and BLANK not in grid.cells_of(rows)


def _height_with_size(rows: list[Row], sides: Size, size: Size | None, closed: bool) -> int:
    """`3 2` is a size if the rows below it are a board of that size without it."""
    first, *rest = rows
    width = len(rest[0].cells)
    due = sum(sides) - width
    if width > 3 or (sides[0] == sides[1] and len(first.cells) > 1):  # so it cannot be a row
        return _BY_ITSELF
    if width not in sides or size not in (None, (width, due)):
        return _NO_CAPTION
    if len(rest) < due + (width == len(first.cells)) and not closed:
        return len(rows) + 1
    if len(rest) > due and width == 2 and is_board(rows[:due], size):
        return _NO_CAPTION
    return _BY_ITSELF if len(rest) >= due and is_board(rest[:due], size) else _NO_CAPTION


def _height_with_headings(rows: list[Row], columns: int, size: Size | None, closed: bool) -> int:
    """`0,1,2` is a table's headings if the rows below it are a square board without it."""
    if is_board(rows[:columns], size):
        return _NO_CAPTION
    if len(rows) <= columns:
        return _NO_CAPTION if closed else len(rows) + 1
    table = rows[: 1 + columns]
    return len(table) if is_board(boards.without_headings(table), size) else _NO_CAPTION
