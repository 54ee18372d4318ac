"""What the reader of boards needs to know about sliding tiles."""

import math
from collections.abc import Mapping
from itertools import islice
from typing import Any, Self

from extsearch.errors import InputError
from extsearch.puzzles.notation import grid
from extsearch.puzzles.notation.dialect import Dialect, Found
from extsearch.puzzles.notation.grid import Row
from extsearch.puzzles.notation.labels import Role
from extsearch.puzzles.notation.words import EMPTY
from extsearch.puzzles.tiles.reading import captions, spelling, titles
from extsearch.puzzles.tiles.reading.boards import LONGEST_SIDE, Size, SizedBoard, board_of
from extsearch.puzzles.tiles.reading.columns import Columns
from extsearch.puzzles.tiles.reading.spelling import BLANK, LETTERS, NUMBERS, TILES, is_near_board
from extsearch.puzzles.tiles.rules import MAX_CELLS

_PIECES = TILES | LETTERS


class TilesDialect(Dialect[SizedBoard]):
    spellings = spelling.SPELLINGS
    fewest_rows = 2
    most_rows = LONGEST_SIDE

    def __init__(self, size: Size | None) -> None:
        self.size = size
        self._columns = Columns(size)

    def respaced(self, line: str) -> str:
        return spelling.respaced(line)

    def unusual_cell(self, word: str) -> str:
        return spelling.number_in(word)

    def is_row(self, cells: list[str], above: list[Row]) -> bool:
        return titles.is_row(cells, above)

    def resembles_board(self, cells: list[str]) -> bool:
        cells = [cell for cell in cells if cell]
        fewest = math.prod(self.size) - 1 if self.size else 8
        return len(cells) >= fewest and is_near_board(cells)

    def for_record(self, fields: Mapping[str, Any]) -> Self:
        given = {name.lower(): value for name, value in fields.items() if isinstance(value, str)}
        width = given.get("width") or given.get("columns") or given.get("cols", "")
        height = given.get("height") or given.get("rows", "")
        size = NUMBERS.get(width.strip(), 0), NUMBERS.get(height.strip(), 0)
        return type(self)(size) if all(size) else self

    def stands_alone(self, row: Row) -> bool:
        count = len(row.cells)
        if count < (math.prod(self.size) if self.size else 5):
            return False
        if count in ((math.prod(self.size),) if self.size else (16, 25)) and EMPTY not in row.cells:
            return True
        if count == 9 and not self.size and self.is_board([row]):
            # Nine cells might be half of a 9x2 board, but then single digits are padded.
            return not ("  " in row.text and len(row.text) >= 25)
        if self._columns.is_in_doubt(row):
            return False  # a later line may settle it
        if count - row.cells.count(EMPTY) > LONGEST_SIDE:
            return True
        return self._columns.has_boards(row) and (bool(self.size) or not _may_be_half_a_board(row))

    def height(self, rows: list[Row], closed: bool) -> int:
        width = max(2, len(rows[0].cells))
        may_grow = not closed and len(rows) <= LONGEST_SIDE
        cells = grid.cells_of(rows)
        if may_grow and not self.size and len(set(cells)) == width * len(rows) <= 16:
            return len(rows) + 1  # a short cut: no tile comes again, and there is room for more
        if width > 9 and may_grow and all(map(self._columns.is_in_doubt, rows)):
            return len(rows) + 1
        if width > LONGEST_SIDE + 2:  # too wide even with margins
            return 1
        if rows[1:] and (height := captions.height(rows, self.size, closed)):
            return height
        if self.size:
            return self.size[1]
        seen: set[str] = set()
        for above, row in enumerate(rows):
            is_suspect = above >= width or not seen.isdisjoint(row.cells)
            if is_suspect and _starts_anew(rows, above, seen):
                return above
            seen.update(row.cells)
        is_full = width <= len(rows) == MAX_CELLS // width and self.is_board(rows)
        return len(rows) + 1 if may_grow and not is_full else len(rows)

    def belong_together(self, rows: list[Row]) -> bool:
        width = len(rows[0].cells)
        if len(rows) == 1 or len(rows[-1].cells) == width == 1:
            return True
        if self.size or len(rows) == width:
            due = set(islice(NUMBERS, 1, width * len(rows)))
            if len(due.difference(grid.cells_of(rows))) <= 1:
                return True
        return self.is_board(rows)

    def board(self, rows: list[Row]) -> SizedBoard:
        return board_of(rows, self.size)

    def found_in(self, rows: list[Row], caption: Row | None) -> list[Found[SizedBoard]]:
        if rows[1:] and all(len(row.cells) == 1 and captions.is_number(row) for row in rows):
            rows = [rows[0].holding(grid.cells_of(rows))]  # a tile a line
            if not is_near_board(rows[0].cells):
                return []
        found = self.attempt(rows)
        if not isinstance(found.board, InputError):
            misfit = caption and _misfit(caption, found.board[1])
            return [found._replace(board=misfit) if misfit else found]
        if rows[1:]:
            return [found]
        (row,) = rows
        if captions.sides_in(row) or (captions.is_number(row) and not is_near_board(row.cells)):
            return []
        try:
            return self._among_columns(row) or [found]
        except InputError as ambiguous:
            return [Found(row.line, ambiguous)]

    def _among_columns(self, row: Row) -> list[Found[SizedBoard]]:
        if not (span := self._columns.span(row)):
            return []
        found = [self.attempt([board]) for board in span.rows(row)]
        if len(found) != 2:
            return found
        has_size = span.start > 0 and NUMBERS.get(row.cells[span.start - 1], 0) ** 2 == span.cells
        role = Role.GOAL if has_size else Role.SECOND_ON_LINE
        return [found[0]._replace(goal=found[1]._replace(role=role))]


def _may_be_half_a_board(row: Row) -> bool:
    fits = all(NUMBERS.get(cell or BLANK, 99) < 2 * len(row.cells) for cell in row.cells)
    return fits and len(set(row.cells)) == len(row.cells)


def _starts_anew(rows: list[Row], above: int, seen: set[str]) -> bool:
    """Whether the next row cannot go on from the `above` rows, whose cells were `seen`."""
    row, width = rows[above], max(2, len(rows[0].cells))
    if above > 1 and row.cells == rows[above - 1].cells:
        return False  # it was pasted twice
    if above >= width > 2 and BLANK in seen and captions.is_number(row):
        return True  # the next board's number
    tiles = _PIECES.intersection(row.cells)
    repeats = len(tiles & seen)  # a slip repeats one tile, and the next board most of them
    if above >= width or width > 5:
        return 2 * repeats > len(tiles)
    return 0 < repeats == len(tiles) and (above > 1 or width > 3)


def _misfit(caption: Row, size: Size) -> InputError | None:
    """A single number may be the board's index, but two must be its sides, in either order."""
    sides = captions.sides_in(caption)
    if not sides or len(caption.cells) == 1 or sorted(sides) == sorted(size):
        return None
    cause = "the size is {}x{}, but the board below is {}x{}".format(*sides, *size)
    return grid.error_at(caption, cause)
