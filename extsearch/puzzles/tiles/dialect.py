"""What the reader of boards needs to know about sliding tiles."""

import math
from collections.abc import Mapping
from typing import Any, Self, TypeAlias

from extsearch.errors import InputError
from extsearch.puzzles.notation import grid
from extsearch.puzzles.notation.dialect import Dialect, Found
from extsearch.puzzles.notation.grid import Row
from extsearch.puzzles.notation.labels import Role
from extsearch.puzzles.notation.text import counted
from extsearch.puzzles.notation.words import EMPTY
from extsearch.puzzles.tiles import spelling
from extsearch.puzzles.tiles.columns import Columns
from extsearch.puzzles.tiles.rules import MAX_CELLS, Board, check_size
from extsearch.puzzles.tiles.spelling import BLANK, LETTERS, NUMBERS, is_near_board

Size: TypeAlias = tuple[int, int]  # width and height
SizedBoard: TypeAlias = tuple[Board, Size]

_NUMBERS = frozenset(NUMBERS)
_TILES = _NUMBERS - {BLANK}
_PIECES = _TILES | LETTERS
_WORDS = _NUMBERS | {EMPTY}
_WIDEST = MAX_CELLS // 2
_COUNTING = list(NUMBERS)
_HEADINGS = {
    (*corner, *_COUNTING[first : first + columns]): columns
    for columns in (3, 4, 5)
    for corner, first in (((), 0), ((EMPTY,), 0), ((EMPTY,), 1))
}
_FULL_SETS = {
    (width, height): set(_COUNTING[: width * height])
    for width in range(2, _WIDEST + 1)
    for height in range(2, MAX_CELLS // width + 1)
}
_ALPHABET = "abcdefghijklmnopqrstuvwxyz"


class TilesDialect(Dialect[SizedBoard]):
    spellings = spelling.SPELLINGS
    fewest_rows = 2
    most_rows = _WIDEST

    def __init__(self, size: Size | None) -> None:
        self.size = size
        self._columns = Columns(size)

    def respaced(self, line: str) -> str:
        return spelling.respaced(line)

    def unusual_cell(self, word: str) -> str:
        return spelling.number_in(word)

    def is_row(self, cells: list[str], above: list[Row]) -> bool:
        if _NUMBERS.issuperset(cells):
            return len(cells) == 1 or not _TILES.isdisjoint(cells)
        if _goes_on(cells, above):
            return True
        if _TILES.isdisjoint(cells):
            return _is_row_of_letters(cells) or _hides_board(cells)
        if cells[0] == EMPTY and cells[1:] == _COUNTING[: max(9, len(cells) - 1)]:
            return False  # a data frame's headings, over a board a line
        tiles = sum(cell in _TILES for cell in cells)
        words = [cell for cell in cells if cell not in _WORDS]
        if tiles <= 2 and words and words[0].endswith(":"):  # as in "Size: 3 x 3"
            return False
        return tiles > sum(map(_is_prose, words)) or tiles >= 8 or _hides_board(cells)

    def resembles_board(self, cells: list[str]) -> bool:
        cells = [cell for cell in cells if cell]
        fewest = math.prod(self.size) - 1 if self.size else 8
        return len(cells) >= fewest and is_near_board(cells)

    def for_record(self, fields: Mapping[str, Any]) -> Self:
        named = {name.strip().lower(): value for name, value in fields.items()}
        width = named.get("width", named.get("columns", named.get("cols")))
        height = named.get("height", named.get("rows"))
        if isinstance(width, int | str) and isinstance(height, int | str):
            size = NUMBERS.get(str(width).strip()), NUMBERS.get(str(height).strip())
            if size[0] and size[1]:
                return type(self)((size[0], size[1]))
        return self

    def stands_alone(self, row: Row) -> bool:
        count = len(row.cells)
        if count < (math.prod(self.size) if self.size else 5):
            return False
        if self.size and count == math.prod(self.size) and EMPTY not in row.cells:
            return True
        if count in (16, 25) and EMPTY not in row.cells:
            return True
        if count == 9 and not self.size and self.is_board([row]):
            # Nine cells might be half of a 9x2 board, but then single digits are padded.
            return not ("  " in row.text and len(row.text) >= 25)
        if self._columns.is_in_doubt(row):
            return False  # a later line may settle it
        if count - row.cells.count(EMPTY) > _WIDEST:
            return True
        return self._columns.has_boards(row) and not self._may_be_row(row)

    def _may_be_row(self, row: Row) -> bool:
        """Whether this could be one of the two rows of a wide board."""
        fits = all(NUMBERS.get(cell or BLANK, 99) < 2 * len(row.cells) for cell in row.cells)
        return not self.size and fits and len(set(row.cells)) == len(row.cells)

    def height(self, rows: list[Row], closed: bool) -> int:
        if len(rows[0].cells) > 9:
            if not closed and len(rows) < _WIDEST and all(map(self._columns.is_in_doubt, rows)):
                return len(rows) + 1
            if len(rows[0].cells) > _WIDEST + 2:
                return 1
        if rows[1:] and (height := self._height_under_caption(rows, closed)):
            return height
        if self.size:
            return self.size[1]
        width = max(2, len(rows[0].cells))
        seen: set[str] = set()
        for count, row in enumerate(rows):
            if (count >= width or not seen.isdisjoint(row.cells)) and _starts_anew(
                rows, count, seen
            ):
                return count
            seen.update(row.cells)
        cannot_grow = width <= len(rows) == MAX_CELLS // width and self.is_board(rows)
        return len(rows) if closed or cannot_grow or len(rows) > _WIDEST else len(rows) + 1

    def _height_under_caption(self, rows: list[Row], closed: bool) -> int:
        """The `height` if the first row is a number, a size or headings; else 0."""
        first, second = rows[:2]
        if len(first.cells) == len(second.cells) == 1:  # numbers, or a board with a tile a line
            run = next((at for at, row in enumerate(rows) if len(row.cells) > 1), len(rows))
            return run + (run == len(rows) <= MAX_CELLS and not closed)
        if len(first.cells) == 1:  # a row only beside an unmarked blank, on a board two wide
            is_narrow = all(len(row.cells) == 2 for row in rows[1:3])
            if not is_narrow or BLANK in grid.cells_of(rows) or (self.size or (2,))[0] != 2:
                return 1
        elif _is_number(first) and not _is_glued_like(second, first):
            return 1
        if sides := _sides(first):
            return self._height_under_size(rows, sides, closed)
        if columns := _headings_in(first):
            return self._height_under_headings(rows, columns, closed)
        return 0

    def _height_under_size(self, rows: list[Row], sides: Size, closed: bool) -> int:
        """`3 2` might be a row, and then only the rows below it can tell."""
        first, *rest = rows
        width = len(rest[0].cells)
        height = sum(sides) - width
        if width > 3 or (sides[0] == sides[1] and len(first.cells) > 1):
            return 1
        if width not in sides or self.size not in (None, (width, height)):
            return 0
        if len(rest) < height + (width == len(first.cells)) and not closed:
            return len(rows) + 1
        begins_board = len(rest) > height and width == 2 and self.is_board(rows[:height])
        return int(len(rest) >= height and self.is_board(rest[:height]) and not begins_board)

    def _height_under_headings(self, rows: list[Row], columns: int, closed: bool) -> int:
        """`0,1,2` might be a row too."""
        if self.is_board(rows[:columns]):
            return 0
        if len(rows) <= columns:
            return 0 if closed else len(rows) + 1
        return 1 + columns if self.is_board(_without_headings(rows[: 1 + columns])) else 0

    def belong_together(self, rows: list[Row]) -> bool:
        width = len(rows[0].cells)
        if len(rows) == 1 or len(rows[-1].cells) == width == 1:
            return True
        if self.size or len(rows) == width:
            cells = width * len(rows)
            tiles = {NUMBERS.get(cell, 0) for row in rows for cell in row.cells}
            if len(tiles.intersection(range(1, cells))) >= cells - 2:
                return True
        return self.is_board(rows)

    def found_in(self, rows: list[Row], caption: Row | None) -> list[Found[SizedBoard]]:
        if len(rows) > 1 and all(len(row.cells) == 1 for row in rows):
            rows = [rows[0].holding(grid.cells_of(rows))]
            if not is_near_board(rows[0].cells):
                return []
        found = self.attempt(rows)
        if not isinstance(found.board, InputError):
            return [_checked_against(caption, found)]
        if len(rows) > 1:
            return [found]
        (row,) = rows
        if _sides(row) or len(row.cells) == 1:
            return []
        if _is_number(row) and not is_near_board(row.cells):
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

    def board(self, rows: list[Row]) -> SizedBoard:
        if board := self._if_perfect(rows):
            return board
        try:
            return self._bare_board(rows)
        except InputError:
            inner = _without_headings(rows)
            if inner == rows or not (EMPTY in rows[0].cells[:1] or self.is_board(inner)):
                raise
        return self._bare_board(inner)

    def _if_perfect(self, rows: list[Row]) -> SizedBoard | None:
        """A short cut for most boards."""
        cells = rows[0].cells if len(rows) == 1 else grid.cells_of(rows)
        side = math.isqrt(len(cells))
        width, height = self.size or ((len(rows[0].cells), len(rows)) if rows[1:] else (side, side))
        if len(cells) != width * height or set(cells) != _FULL_SETS.get((width, height)):
            return None
        if rows[1:] and any(len(row.cells) != width for row in rows):
            return None
        return tuple(map(NUMBERS.__getitem__, cells)), (width, height)

    def _bare_board(self, rows: list[Row]) -> SizedBoard:
        if not _WORDS.issuperset(cells := grid.cells_of(rows)):
            spelt = iter(spelling.without_letters(cells))
            rows = [row.holding([next(spelt) for _ in row.cells]) for row in rows]
            grid.check_words(rows, _WORDS, "a tile or the blank")
        rows = self._folded(rows[0]) if len(rows) == 1 else grid.with_blanks(rows, BLANK, 1)
        width, height = size = self.size or (grid.usual_width(rows), len(rows))
        cells = grid.cells_of(rows)
        hint = "" if BLANK in cells or self.size else " (write the blank as 0 or _)"
        grid.check_width(rows, width, hint)
        if len(rows) != height:
            raise grid.error_at(rows[0], f"this position has {len(rows)} rows, not {height}")
        try:
            check_size(*size)
        except InputError as error:
            raise grid.error_at(rows[0], str(error)) from None
        tiles = tuple(map(NUMBERS.__getitem__, cells))
        if sorted(tiles) != list(range(len(tiles))):
            raise grid.wrong_pieces(rows, map(str, range(len(tiles))), BLANK, "blank")
        return tiles, size

    def _folded(self, row: Row) -> list[Row]:
        cells = [cell for cell in row.cells if cell] if BLANK in row.cells else row.cells
        side = math.isqrt(len(cells))
        width, height = self.size or (side, side)
        if len(cells) != width * height or not cells:
            due = f"{width}x{height} board" if self.size else "square: add rows, or give --size WxH"
            raise grid.error_at(row, f"one line of {counted(len(cells), 'cell')} makes no {due}")
        return grid.folded(row.holding([cell or BLANK for cell in cells]), width)


def _goes_on(cells: list[str], above: list[Row]) -> bool:
    """Whether a board lacks this row. Skipped, it could leave a smaller one that looks right."""
    width = len(above[-1].cells) if above else 0
    resembles_row = len(cells) == width and cells[0].isalpha()
    return len(above) < width and (resembles_row or not _TILES.isdisjoint(cells))


def _is_prose(word: str) -> bool:
    return len(word) >= 4 or (len(word) > 1 and any(map(str.isalpha, word)))


def _is_row_of_letters(cells: list[str]) -> bool:
    """Tiles from 10 up, unless they are in the order of a spreadsheet's headings."""
    letters = "".join(cell for cell in cells if cell in LETTERS).lower()
    is_row = len(letters) >= 3 and all(len(cell) <= 1 for cell in cells)
    return is_row and not _ALPHABET.startswith(letters)


def _hides_board(cells: list[str]) -> bool:
    """Whether the digits of a line that would pass for a title could be a board."""
    digits = [digit for cell in cells if cell[:1].isdigit() for digit in cell if digit.isdigit()]
    return len(digits) >= 8 and is_near_board(digits)


def _starts_anew(rows: list[Row], above: int, seen: set[str]) -> bool:
    """Whether the next row cannot go on from the `above` rows, whose cells were `seen`."""
    row, width = rows[above], max(2, len(rows[0].cells))
    if above > 1 and row.cells == rows[above - 1].cells:
        return False  # it was pasted twice
    if above >= width > 2 and BLANK in seen and _is_number(row):
        return True  # the next board's number
    tiles = _PIECES.intersection(row.cells)
    repeats = len(tiles & seen)
    if above >= width or width > 5:
        return 2 * repeats > len(tiles)
    return 0 < repeats == len(tiles) and (above > 1 or width > 3)


def _is_glued_like(row: Row, other: Row) -> bool:
    return len(row.text.strip(" \t,;\"'[]")) == len(row.cells) == len(other.cells)


def _is_number(row: Row) -> bool:
    """Whether the line is one number, too short to be a board of nine."""
    return len(row.cells) == 1 or (len(row.cells) < 8 and row.text.strip(" ").isdigit())


def _sides(row: Row) -> Size | None:
    """What the row says if it is a size: `4`, `4 4` or `4x4`."""
    cells = row.cells
    if len(cells) > 3 or (len(cells) == 3 and (cells[1] != BLANK or BLANK in row.text)):
        return None
    sides = NUMBERS.get(cells[0], 0), NUMBERS.get(cells[-1], 0)
    return sides if min(sides) >= 2 and max(sides) <= _WIDEST else None


def _checked_against(caption: Row | None, found: Found[SizedBoard]) -> Found[SizedBoard]:
    """A single number may be the board's index, but two must be its sides, in either order."""
    sides = _sides(caption) if caption and len(caption.cells) > 1 else None
    if sides and caption and not isinstance(found.board, InputError):
        width, height = found.board[1]
        if sorted(sides) != sorted((width, height)):
            cause = f"the size is {sides[0]}x{sides[1]}, but the board below is {width}x{height}"
            return found._replace(board=grid.error_at(caption, cause))
    return found


def _headings_in(row: Row) -> int:
    """How many columns the row numbers, as a data frame does from 0 and a table from 1."""
    return _HEADINGS.get(tuple(row.cells), 0)


def _without_headings(rows: list[Row]) -> list[Row]:
    if len(rows) > 2 and (columns := _headings_in(rows[0])):
        rows = rows[1:]
        if len(rows[0].cells) == columns:
            return rows
    return grid.without_row_numbers(rows, BLANK)
