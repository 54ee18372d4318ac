"""Sliding-tile boards as text: aligned rows out, and boards as people type and export them in."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeAlias

from extsearch.errors import InputError
from extsearch.puzzles.notation import grid
from extsearch.puzzles.notation.grid import Row
from extsearch.puzzles.notation.reader import Reader
from extsearch.puzzles.notation.text import BLANK_MARKS, EMPTY, counted, quoted
from extsearch.puzzles.tiles.rules import MAX_CELLS, check_size

BLANK = "0"

Size: TypeAlias = tuple[int, int]  # width and height
SizedBoard: TypeAlias = tuple[tuple[int, ...], Size]

_NUMBERS = {str(number): number for number in range(100)}
_TILES = frozenset(_NUMBERS) - {BLANK}
_WORDS = frozenset((*_NUMBERS, EMPTY))
_SPELLINGS = {
    form: word for word in _NUMBERS for form in (word, word.zfill(2), word + ".0")
} | dict.fromkeys((*BLANK_MARKS, "b", "g", "-1"), BLANK)
_DATE = re.compile(r"\b(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|^(?:19|20)\d\d$)\b")
_GLUED = re.compile(r"\s*[\d_x.*]{3,10}(?:[\s/|,;]+[\d_x.*]{3,5})*\s*")
_PROSE = re.compile(r"[^\W\d_]{2}|\S{4}|\dx\d")


def read_boards(
    lines: Iterable[str], size: Size | None = None
) -> Iterator[SizedBoard | InputError]:
    """One item a position: its tiles and size, or what is wrong with it and on which line."""
    return _TilesReader(size).read(lines)


def read_board(text: str, size: Size | None = None) -> SizedBoard:
    return _TilesReader(size).read_one(text)


def cell_format(cells: int) -> str:
    return f"%{len(str(cells - 1))}d"


def write_board(tiles: Sequence[int], width: int) -> str:
    return grid.template(cell_format(len(tiles)), width, len(tiles) // width) % tuple(tiles)


def read_size(text: str) -> Size:
    """A size such as 4x3: four wide and three high."""
    if not (found := re.fullmatch(r"\s*(\d{1,4})\s*[xX*,\u00d7]\s*(\d{1,4})\s*", text)):
        raise InputError(f"{quoted(text)} is not a size: give width and height, such as 4x3")
    size = int(found[1]), int(found[2])
    check_size(*size)
    return size


class _TilesReader(Reader[SizedBoard]):
    spellings = _SPELLINGS
    lowest = 2
    tallest = MAX_CELLS // 2

    def __init__(self, size: Size | None) -> None:
        self.size = size

    def unglue(self, line: str) -> str:
        line = _DATE.sub("date", line)
        if _GLUED.fullmatch(line) and ".0" not in line and any(map(str.isdigit, line)):
            return " ".join("/".join(re.findall(r"[\d_x.*]+", line)))
        return line

    def is_row(self, cells: list[str], above: list[Row]) -> bool:
        width = len(above[-1].cells) if above else 0
        resembles_row = len(cells) == width and cells[0].isalpha()
        if len(above) < width and (resembles_row or not _TILES.isdisjoint(cells)):
            return True  # passed over, it could leave a smaller board that looks right
        if _TILES.isdisjoint(cells):
            return False
        if len(cells) == 1:  # a board's number or size, unless it goes on from a row
            return bool(above)
        words = [cell for cell in cells if cell not in _NUMBERS]
        if not words:
            return True
        tiles = sum(cell in _TILES for cell in cells)
        if words[0].endswith(":") and tiles <= 2:  # as in "Size: 3 x 3"
            return False
        return tiles > sum(bool(_PROSE.search(word)) for word in words)

    def is_first_row(self, cells: list[str], below: Row) -> bool:
        return len(cells) == 1 and cells[0] in _TILES and len(below.cells) == 2

    def stands_alone(self, row: Row) -> bool:
        count = len(row.cells)
        if self.size and count == math.prod(self.size) and EMPTY not in row.cells:
            return True
        if count - row.cells.count(EMPTY) > MAX_CELLS // 2:
            return True
        # Nine cells might be half of a 9x2 board, but then single digits are padded.
        padded = "  " in row.text and len(row.text) >= 25
        return count == 9 and not self.size and not padded and self._is_board([row])

    def height(self, rows: list[Row], closed: bool) -> int:
        if self.size:
            return self.size[1]
        width = max(2, len(rows[0].cells))
        seen: set[str] = set()
        for count, row in enumerate(rows):
            pasted_twice = count > 1 and row.cells == rows[count - 1].cells
            if not (pasted_twice or seen.isdisjoint(row.cells)) and _starts_anew(
                row, seen, count, width
            ):
                return count
            seen.update(_TILES.intersection(row.cells))
        cannot_grow = width <= len(rows) == MAX_CELLS // width and self._is_board(rows)
        return len(rows) if closed or cannot_grow or len(rows) > self.tallest else len(rows) + 1

    def belong_together(self, rows: list[Row]) -> bool:
        width = len(rows[0].cells)
        if len(rows) == 1:
            return True
        if self.size or len(rows) == width:
            cells = width * len(rows)
            tiles = {_NUMBERS.get(cell, 0) for row in rows for cell in row.cells}
            if len(tiles.intersection(range(1, cells))) >= cells - 2:
                return True
        return self._is_board(rows)

    def board(self, rows: list[Row]) -> SizedBoard:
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
        tiles = tuple(map(_NUMBERS.__getitem__, cells))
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


def _starts_anew(row: Row, seen: set[str], above: int, width: int) -> bool:
    """Whether a row repeats too many of the tiles in the rows above it to be a slip."""
    tiles = _TILES.intersection(row.cells)
    repeats = len(tiles & seen)
    if above >= width or width > 5:
        return 2 * repeats > len(tiles)
    return repeats == len(tiles) and (above > 1 or width > 3)
