"""What `check` and `replay` share: boards of either puzzle, each paired with its moves."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

import click

from extsearch.cli.answers import Answer
from extsearch.cli.boards import Positions, from_files, gaps_in, goal_text, tiles_in
from extsearch.domain.puzzle import Puzzle
from extsearch.errors import InputError
from extsearch.puzzles.notation.text import counted

TELLING_LINES = 200  # that are read to tell which puzzle a file holds

position_option = click.option(
    "--position",
    type=click.IntRange(min=1),
    metavar="N",
    help="Take only this position of a file that has several.",
)


class Game(NamedTuple):
    number: int
    puzzle: Puzzle[Any] | InputError
    answer: Answer | None


def read_either(file: str, rules: str, goal: str, size: tuple[int, int] | None) -> Positions:
    """Gaps positions if the file has cards, else sliding tiles."""
    goal = goal_text(goal, size)

    def read(source: Iterable[str]) -> Positions:
        lines = iter(source)
        try:
            head = list(islice(lines, TELLING_LINES))
        except InputError as unreadable:
            return iter([unreadable])
        cards = list(gaps_in(head, rules))
        if _has_board(cards) or (cards and not _has_board(tiles_in(head, goal, size))):
            return gaps_in(chain(head, lines), rules)
        return tiles_in(chain(head, lines), goal, size)

    return from_files([file], read)


def paired(positions: Positions, answers: Iterator[Answer], only: int | None) -> Iterator[Game]:
    """Each position with its answer, in order. The solver prints none for a bad position."""
    first = list(islice(answers, 2))
    if only and len(first) == 1 and first[0].position is None:
        first = [first[0]._replace(position=only)]
    answers = chain(first, answers)
    answer = next(answers, None)
    number = 0
    for number, puzzle in enumerate(positions, 1):
        answered = answer and answer.position in (None, number) and isinstance(puzzle, Puzzle)
        if only in (None, number):
            yield Game(number, puzzle, answer if answered else None)
        if only == number:
            return
        if answered:
            answer = next(answers, None)
    if only:
        raise InputError(f"there is no position {only}: the file has {number}")
    if answer and isinstance(puzzle, Puzzle):
        raise InputError(
            f"there are solutions for more than the {counted(number, 'position')} given"
        )


def _has_board(positions: Iterable[Puzzle[Any] | InputError]) -> bool:
    return any(isinstance(position, Puzzle) for position in positions)
