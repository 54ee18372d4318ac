"""Sliding-tile boards as text: aligned rows out, and boards as people type and export them in."""

import re
from collections.abc import Iterable, Iterator, Sequence

from extsearch.errors import InputError
from extsearch.puzzles.notation import grid, reader
from extsearch.puzzles.notation.text import quoted
from extsearch.puzzles.tiles.reading.boards import Size, SizedBoard
from extsearch.puzzles.tiles.reading.dialect import TilesDialect
from extsearch.puzzles.tiles.reading.goals import Position, positions
from extsearch.puzzles.tiles.rules import check_size


def read_boards(lines: Iterable[str], size: Size | None = None) -> Iterator[Position | InputError]:
    """One item a position: the position, or what is wrong with it and on which line."""
    return positions(reader.read(TilesDialect(size), lines))


def read_board(text: str, size: Size | None = None) -> SizedBoard:
    return reader.read_one(TilesDialect(size), text)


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
