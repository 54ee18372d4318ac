"""How the tiles are divided into patterns, and which patterns can share a table."""

from functools import cache, lru_cache
from math import perm
from typing import NamedTuple, TypeAlias

from extsearch.puzzles.tiles.rules import BLANK, Board

Symmetry: TypeAlias = tuple[int, ...]  # where each cell goes

MOST_TILES, FEWEST_TILES = 7, 3
_MOST_PLACEMENTS = 130_000_000  # a table this large builds in seconds

# Divisions by width, height and largest pattern, for a blank in the first cell. Those for 4x4 did
# best of 15 on Korf's instances; that for 5x5 is Korf and Felner's.
_LAYOUTS = {
    (4, 4, 7): ".aaa aaaa bbbb cbbb",
    (4, 4, 6): ".aaa aaac bbbc bbbc",
    (5, 5, 6): ".aabb aaabb ccabb ccddd ccddd",
}


class Shape(NamedTuple):
    """What decides a table: masks of the cells where the tiles and the blank may end."""

    width: int
    height: int
    homes: int
    blank_region: int

    @property
    def name(self) -> str:
        return f"pattern-{self.width}x{self.height}-{self.homes:x}-{self.blank_region:x}"


class Pattern(NamedTuple):
    shape: Shape
    frame: Symmetry  # turns the board so that the pattern has that shape
    tiles: tuple[int, ...]  # in the order of their homes in that frame


@cache
def pattern_sizes(cells: int) -> range:
    """The choices for the most tiles in a pattern, best first."""
    sizes = range(1, min(MOST_TILES, cells // 2) + 1)
    most = max(size for size in sizes if perm(cells, size) <= _MOST_PLACEMENTS)
    return range(most, min(most, FEWEST_TILES) - 1, -1)


def region_of(cell: int, free: int, width: int, first_column: int) -> int:
    """The mask of the free cells that the blank can reach from `cell`."""
    region, before = 1 << cell, 0
    while region != before:
        before = region
        sideways = (region << 1 & ~first_column) | (region & ~first_column) >> 1
        region |= (sideways | region << width | region >> width) & free
    return region


def first_column(width: int, height: int) -> int:
    return sum(1 << row * width for row in range(height))


@cache
def _symmetries(width: int, height: int) -> list[Symmetry]:
    rows, columns = range(height), range(width)
    flips = [(down, across) for down in (rows, rows[::-1]) for across in (columns, columns[::-1])]
    found = [tuple(r * width + c for r in down for c in across) for down, across in flips]
    if width == height:
        found += [tuple(c * width + r for r in down for c in across) for down, across in flips]
    return found


def _groups(width: int, height: int, blank: int, largest: int, crosswise: bool) -> list[list[int]]:
    """Compact groups of all cells but the blank's, which is near the first.

    A full group surrounds the blank, where it knows most about the last moves of a solution.
    """
    if layout := _LAYOUTS.get((width, height, largest), "").replace(" ", ""):
        labels = {cell: layout[cell or blank] for cell in range(len(layout)) if cell != blank}
        return [[c for c in labels if labels[c] == label] for label in sorted(set(layout[1:]))]

    def along_bands(cell: int) -> tuple[int, int, int]:
        row, column = divmod(cell, width)
        across, along = (row, column) if (width >= height) != crosswise else (column, row)
        band = across // (3 if min(width, height) == 3 and not crosswise else 2)
        return band, -along if band % 2 else along, across

    cells = sorted(set(range(width * height)) - {blank}, key=along_bands)
    return [cells[first : first + largest] for first in range(0, len(cells), largest)]


def _pattern(goal: Board, width: int, homes: list[int]) -> Pattern:
    """Of all the ways to turn the board, take the least, so that like patterns share a table."""
    height = len(goal) // width

    def seen_in(frame: Symmetry) -> Pattern:
        mask = sum(1 << frame[cell] for cell in homes)
        free = (1 << len(goal)) - 1 - mask
        region = region_of(frame[goal.index(BLANK)], free, width, first_column(width, height))
        tiles = tuple(goal[cell] for cell in sorted(homes, key=frame.__getitem__))
        return Pattern(Shape(width, height, mask, region), frame, tiles)

    return min(map(seen_in, _symmetries(width, height)))


@lru_cache(64)
def divisions(goal: Board, width: int, largest: int) -> tuple[tuple[Pattern, ...], ...]:
    """Two divisions of the tiles: mirror images, if a mirror leaves the goal's blank in place.

    Otherwise the second needs tables of its own, which pay only on a large board.
    """
    height, blank = len(goal) // width, goal.index(BLANK)
    turns = sorted(_symmetries(width, height), key=lambda turn: turn[blank])
    corner = turns[0][blank]
    turns = [turn for turn in turns if turn[blank] == corner]

    def division(turn: Symmetry, crosswise: bool) -> tuple[Pattern, ...]:
        groups = _groups(width, height, corner, largest, crosswise)
        return tuple(_pattern(goal, width, list(map(turn.index, group))) for group in groups)

    return division(turns[0], False), division(turns[-1], len(turns) == 1 and len(goal) > 16)


@lru_cache(64)
def shapes(goal: Board, width: int, largest: int) -> list[Shape]:
    return sorted({pattern.shape for half in divisions(goal, width, largest) for pattern in half})
