"""What `check`, `hint` and `replay` share: positions of any puzzle, each paired with its moves."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

import click

from extsearch.cli.answers import Answer, read_answers
from extsearch.cli.board_options import reading_options
from extsearch.cli.own_puzzles import load_definition, own_positions
from extsearch.domain.built_in import Positions, Reader
from extsearch.domain.puzzle import Puzzle
from extsearch.errors import InputError
from extsearch.puzzles.files import STDIN, positions_in
from extsearch.puzzles.notation.text import counted
from extsearch.puzzles.registry import BUILT_IN, built_in

_HEAD_LINES = 200  # that are read to tell which puzzle a file holds


class _TakingMoves(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """A move may be called -1, and no option is."""
        ctx.ignore_unknown_options = any(re.match(r"-[^-a-zA-Z]", word) for word in args)
        return super().parse_args(ctx, args)


def game_command(function: Callable[..., None]) -> click.Command:
    """A command with the arguments and options that `Games` takes."""
    decorators: list[Any] = [
        click.command(cls=_TakingMoves),
        click.argument("words", metavar="[BOARD] [MOVES]...", nargs=-1),
        reading_options([option for kind in BUILT_IN for option in built_in(kind).options]),
        click.option("--puzzle", help="Your own puzzle's file, or a shipped puzzle's name."),
        click.option(
            "--position",
            type=click.IntRange(min=1),
            metavar="N",
            help="Take only this position of a file that has several.",
        ),
    ]
    command: Any = function
    for decorator in reversed(decorators):
        command = decorator(command)
    return command


class Game(NamedTuple):
    number: int
    puzzle: Puzzle[Any] | InputError
    answer: Answer | None


class Games:
    """The first word names the positions, unless the puzzle has its own. The rest give moves."""

    def __init__(
        self, words: Sequence[str], puzzle: str | None, position: int | None, **reading: Any
    ) -> None:
        definition = load_definition(puzzle) if puzzle else None
        self._only, self._has_free_names = position, bool(definition)
        self.board: str | None = None
        if isinstance(definition, Puzzle):
            self.moves, self._positions = words, own_positions(definition, [])
        else:
            self.board, *self.moves = words or [STDIN]
            read = definition.positions if definition else _any_built_in(reading)
            self._positions = positions_in([self.board], read)

    @property
    def may_have_piped_moves(self) -> bool:
        return self.board != STDIN and sys.stdin is not None and not sys.stdin.isatty()

    def paired(self, *, with_moves: bool = True) -> Iterator[Game]:
        answers = read_answers(self.moves, self._has_free_names) if with_moves else iter(())
        return paired(self._positions, answers, self._only)


def _any_built_in(options: dict[str, Any]) -> Reader:
    """Reads by the first puzzle that finds a position, or else by the first that finds a fault."""
    readers = [built_in(kind).reader(options) for kind in BUILT_IN]

    def read(source: Iterable[str]) -> Positions:
        lines = iter(source)
        try:
            head = list(islice(lines, _HEAD_LINES))
        except InputError as unreadable:
            return iter([unreadable])

        def fit(reader: Reader) -> tuple[bool, bool]:
            found = list(reader(head))
            return any(isinstance(each, Puzzle) for each in found), bool(found)

        return max(readers, key=fit)(chain(head, lines))

    return read


def paired(positions: Positions, answers: Iterator[Answer], only: int | None) -> Iterator[Game]:
    """Each position with its answer, in order. The solver prints none for a bad position."""
    first = list(islice(answers, 2))
    # A lone answer is meant for the position that --position picks.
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
