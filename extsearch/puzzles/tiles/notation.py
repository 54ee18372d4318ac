"""Sliding-tile boards as text: aligned rows out, and boards as people type and export them in."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from extsearch.errors import InputError
from extsearch.puzzles.notation import grid, reader
from extsearch.puzzles.notation.dialect import Found
from extsearch.puzzles.notation.labels import Role
from extsearch.puzzles.notation.text import quoted
from extsearch.puzzles.tiles.dialect import Size, SizedBoard, TilesDialect
from extsearch.puzzles.tiles.rules import GOALS, Board, check_size, standard_goal

_Found: TypeAlias = Found[SizedBoard]


class Position(NamedTuple):
    tiles: Board
    size: Size
    goal: Board | None = None  # where the text gives one


def read_boards(lines: Iterable[str], size: Size | None = None) -> Iterator[Position | InputError]:
    """One item a position: the position, or what is wrong with it and on which line."""
    return map(_position, _with_goals(reader.read(TilesDialect(size), lines)))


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


def _with_goals(boards: Iterable[_Found]) -> Iterator[_Found]:
    """A start waits for the goal after it. A goal that comes first holds for the boards below."""
    start = None
    standing_goal, unused_goal = None, None
    follows_unlabelled = False
    for found in boards:
        if start and found.role in (Role.GOAL, Role.GOAL_IF_AWAITED):
            yield start._replace(goal=found)
            start = None
            continue
        if start:
            yield start
            start = None
        if found.role is Role.GOAL:
            if unused_goal:
                yield _goal_without_start(unused_goal)
            unused_goal = found
            standing_goal = None if follows_unlabelled else found
        elif standing_goal:
            unused_goal = None
            yield found._replace(goal=found.goal or standing_goal)
        elif found.role in (Role.START, Role.START_BY_TILE) and not found.goal:
            start, follows_unlabelled = found, False
        else:
            follows_unlabelled = not found.goal
            yield found
        if unused_goal and not standing_goal:
            yield _goal_without_start(unused_goal)
            unused_goal = None
    if start:
        yield start
    if unused_goal:
        yield _goal_without_start(unused_goal)


def _goal_without_start(goal: _Found) -> _Found:
    cause = "this goal belongs to no board: label one as `Start:`, or use --goal"
    return Found(goal.line, InputError(f"line {goal.line}: {cause}"))


def _position(start: _Found) -> Position | InputError:
    if isinstance(start.board, InputError):
        return start.board
    tiles, size = start.board
    read = _by_place if start.role is Role.START_BY_TILE else tuple
    if not start.goal:
        return Position(read(tiles), size)
    if isinstance(start.goal.board, InputError):
        return start.goal.board
    goal, goal_size = start.goal.board
    is_standard = any(goal == standard_goal(name, *goal_size) for name in GOALS)
    if start.goal.role is Role.SECOND_ON_LINE and not is_standard:
        cause = "either two positions, or a start and its goal: give each a line, or a label"
    elif goal_size != size:
        cause = "the goal is {}x{}, but its start is {}x{}".format(*goal_size, *size)
    else:
        return Position(read(tiles), size, read(goal))
    return InputError(f"line {start.goal.line}: {cause}")


def _by_place(places: Board) -> Board:
    """The tile at each place, from the place of each tile."""
    return tuple(map(places.index, range(len(places))))
