"""Which fields of a record are its boards, and which is their goal."""

from typing import Any, NamedTuple

from extsearch.errors import InputError
from extsearch.puzzles.notation.dialect import Dialect, Found
from extsearch.puzzles.notation.labels import STARTS, Role, role_of
from extsearch.puzzles.notation.text import counted, quoted

_ABOUT_SOLUTIONS = ("move", "solution", "path", "step", "action", "node")
_BOARD_NAMES = ("board", "tiles", "cards", "start")
_FEWEST_CELLS = 4


class Field(NamedTuple):
    name: str
    value: Any
    found: list[Found[Any]]  # in the value, read by itself

    @property
    def has_board(self) -> bool:
        return any(not isinstance(each.board, InputError) for each in self.found)


def boards_of(dialect: Dialect[Any], line: int, fields: list[Field]) -> list[Found[Any]]:
    """The record's boards, each with the record's goal if there is one."""
    goal_fields = [field for field in fields if _is_goal(field)]
    start_fields = _starts(dialect, [field for field in fields if not _is_goal(field)])
    goals = [each for field in goal_fields for each in field.found or [_no_goal(line, field)]]
    starts = [
        each._replace(role=role_of(field.name)) if each.role is Role.NONE else each
        for field in start_fields
        for each in field.found
    ]
    if not starts:
        lacking = [field.name for field in fields if field.name.lower() in _BOARD_NAMES]
        if lacking:
            return [_error(line, f"the field {quoted(lacking[0])} holds no board")]
        return [goal._replace(role=Role.GOAL) for field in goal_fields for goal in field.found]
    if not goals and len(starts) == 2 and [field.name for field in start_fields] == ["", ""]:
        return [starts[0]._replace(goal=starts[1]._replace(role=Role.SECOND_ON_LINE))]
    if not goals:
        return starts
    if len(goals) not in (1, len(starts)):
        goals = [_error(line, f"{counted(len(goals), 'goal')} for {counted(len(starts), 'board')}")]
    goals *= len(starts) // len(goals)
    pairs = zip(starts, goals, strict=True)
    return [start._replace(goal=start.goal or goal) for start, goal in pairs]


def _is_goal(field: Field) -> bool:
    role = role_of(field.name)
    is_word = isinstance(field.value, str) and any(map(str.isalpha, field.value))
    if role is Role.GOAL:
        return bool(field.found) or is_word
    return role is Role.GOAL_IF_AWAITED and field.has_board


def _no_goal(line: int, field: Field) -> Found[Any]:
    cause = f"{quoted(field.value.strip())} is no board: write the goal out, or give it with --goal"
    return _error(line, cause)


def _error(line: int, cause: str) -> Found[Any]:
    return Found(line, InputError(f"line {line}: {cause}"))


def _starts(dialect: Dialect[Any], fields: list[Field]) -> list[Field]:
    """The fields that are meant as boards to solve, damaged or not."""
    fields = [field for field in fields if field.found]
    if len(fields) > 1:
        fields = [f for f in fields if not f.name.lower().startswith(_ABOUT_SOLUTIONS)] or fields
    longest_board = max((len(str(field.value)) for field in fields if field.has_board), default=0)
    fields = [field for field in fields if not _is_count(field, longest_board)]

    def cells(field: Field) -> list[str]:
        return dialect.cells(str(field.value))

    if boards := [f for f in fields if f.has_board or dialect.resembles_board(cells(f))]:
        return [field for field in boards if role_of(field.name) in STARTS] or boards
    if sum(len(cells(field)) for field in fields) < _FEWEST_CELLS:
        return []
    return [max(fields, key=lambda field: len(cells(field)))]


def _is_count(field: Field, longest_board: int) -> bool:
    """Whether it is an id or a count of nodes, though its digits might pass for a board."""
    text = str(field.value).strip()
    numbers = text.replace(",", " ").split()
    is_numeric = len(numbers) < _FEWEST_CELLS and all(map(str.isdigit, numbers))
    is_shorter = sum(map(len, numbers)) < longest_board - 1
    return is_numeric and is_shorter and not (field.has_board and len(text) >= 9)
