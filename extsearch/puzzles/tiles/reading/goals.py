"""Pairing boards with the goals that the input gives them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias

from extsearch.errors import InputError
from extsearch.puzzles.notation.dialect import Found
from extsearch.puzzles.notation.labels import STARTS, Role
from extsearch.puzzles.tiles.reading.boards import Size, SizedBoard
from extsearch.puzzles.tiles.rules import GOALS, Board, standard_goal

_Found: TypeAlias = Found[SizedBoard]


class Position(NamedTuple):
    tiles: Board
    size: Size
    goal: Board | None = None  # where the input gives one


def positions(boards: Iterable[_Found]) -> Iterator[Position | InputError]:
    return map(_position, _under_leading_goals(_with_following_goals(boards)))


def _with_following_goals(boards: Iterable[_Found]) -> Iterator[_Found]:
    """A start waits for the board after it, which may be its goal.

    A goal after a board with no label comes too late. Any other leads the boards below it.
    """
    start = None
    goals_lead = follows_unlabelled = False
    for found in boards:
        if start and found.role in (Role.GOAL, Role.GOAL_IF_AWAITED):
            yield start._replace(goal=found)
            start = None
            continue
        if start:
            yield start
            start = None
        if found.role is Role.GOAL:
            goals_lead = not follows_unlabelled
            yield found if goals_lead else _without_start(found)
        elif found.goal or goals_lead:
            yield found
        elif found.role in STARTS:
            start, follows_unlabelled = found, False
        else:
            follows_unlabelled = True
            yield found
    if start:
        yield start


def _under_leading_goals(boards: Iterable[_Found]) -> Iterator[_Found]:
    leading = unused = None
    for found in boards:
        if found.role is Role.GOAL:
            if unused:
                yield _without_start(unused)
            leading = unused = found
        else:
            unused = None
            yield found._replace(goal=leading) if leading and not found.goal else found
    if unused:
        yield _without_start(unused)


def _without_start(goal: _Found) -> _Found:
    cause = "this goal belongs to no board: label one as `Start:`, or use --goal"
    return Found(goal.line, InputError(f"line {goal.line}: {cause}"))


def _position(start: _Found) -> Position | InputError:
    if isinstance(start.board, InputError):
        return start.board
    tiles, size = start.board
    by_place = _inverse if start.role is Role.START_BY_TILE else tuple
    if not start.goal:
        return Position(by_place(tiles), size)
    if isinstance(start.goal.board, InputError):
        return start.goal.board
    goal, goal_size = start.goal.board
    is_standard = any(goal == standard_goal(name, *goal_size) for name in GOALS)
    if start.goal.role is Role.SECOND_ON_LINE and not is_standard:
        cause = "either two positions, or a start and its goal: give each a line, or a label"
    elif goal_size != size:
        cause = "the goal is {}x{}, but its start is {}x{}".format(*goal_size, *size)
    else:
        return Position(by_place(tiles), size, by_place(goal))
    return InputError(f"line {start.goal.line}: {cause}")


def _inverse(places: Board) -> Board:
    """The tile at each place, from the place of each tile."""
    return tuple(map(places.index, range(len(places))))
