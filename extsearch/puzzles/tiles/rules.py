"""The rules of sliding tiles in plain Python. A board lists its tiles row by row; 0 is blank."""

from collections.abc import Iterator
from functools import cache
from typing import TypeAlias

from extsearch.errors import InputError

Board: TypeAlias = tuple[int, ...]

BLANK = 0
MAX_CELLS = 25
GOALS = ("ordered", "blank-first", "spiral")


def check_size(width: int, height: int) -> None:
    if min(width, height) < 2 or width * height > MAX_CELLS:
        raise InputError(
            f"a board is at least 2x2 and has at most {MAX_CELLS} cells, not {width}x{height}"
        )


@cache
def standard_goal(name: str, width: int, height: int) -> Board:
    cells = width * height
    if name == "blank-first":
        return tuple(range(cells))
    order = _spiral(width, height) if name == "spiral" else list(range(cells))
    return tuple((order.index(cell) + 1) % cells for cell in range(cells))


def _spiral(width: int, height: int) -> list[int]:
    """The cells clockwise from the top left: peel off the top row, turn the rest, and repeat."""
    rows = [tuple(range(row * width, (row + 1) * width)) for row in range(height)]
    order: list[int] = []
    while rows:
        order += rows[0]
        rows = list(zip(*rows[1:], strict=True))[::-1]
    return order


def distance(cell: int, other: int, width: int) -> int:
    return abs(cell // width - other // width) + abs(cell % width - other % width)


def misplaced(board: Board, goal: Board) -> int:
    return sum(tile not in (BLANK, wanted) for tile, wanted in zip(board, goal, strict=True))


def manhattan(board: Board, goal: Board, width: int) -> int:
    return sum(distance(at, goal.index(tile), width) for at, tile in enumerate(board) if tile)


@cache
def neighbours(width: int, height: int) -> tuple[tuple[int, ...], ...]:
    """For each cell, the cells beside it, in rising order."""
    cells = range(width * height)
    return tuple(tuple(b for b in cells if distance(a, b, width) == 1) for a in cells)


def moves(board: Board, width: int) -> Iterator[tuple[int, Board]]:
    """Each tile that can slide, and the board after it has."""
    blank = board.index(BLANK)
    for cell in neighbours(width, len(board) // width)[blank]:
        after = list(board)
        after[blank], after[cell] = board[cell], BLANK
        yield board[cell], tuple(after)


def can_reach(board: Board, goal: Board, width: int) -> bool:
    """A move is one swap, and one step of the blank, so the two counts keep the same parity.

    On a board of at least 2x2 that is the only obstacle (Johnson and Story, 1879).
    """
    tiles, swaps = list(board), 0
    for cell, tile in enumerate(goal):
        if tiles[cell] != tile:
            tiles[tiles.index(tile)], tiles[cell] = tiles[cell], tile
            swaps += 1
    return swaps % 2 == distance(board.index(BLANK), goal.index(BLANK), width) % 2
