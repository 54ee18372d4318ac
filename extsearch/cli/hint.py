"""`extsearch hint`: which moves win, and which move lost the game?"""

import json
from contextlib import closing
from itertools import chain, islice
from typing import Any

import click

import extsearch
from extsearch.cli import exits
from extsearch.cli.games import Games, game_command
from extsearch.cli.search_options import json_option, memory_option, threads_option
from extsearch.domain.puzzle import Puzzle
from extsearch.errors import IllegalMove, InputError
from extsearch.events import Result
from extsearch.views.escaping import printable
from extsearch.views.report import Report


@game_command
@click.option("--shortest", is_flag=True, help="Also say in how many moves each one wins.")
@click.option(
    "-t", "--time-limit", type=float, metavar="SECONDS", help="For a position's whole answer."
)
@memory_option
@threads_option
@json_option
def hint(
    shortest: bool,
    time_limit: float | None,
    memory: str | None,
    threads: int | None,
    as_json: bool,
    **arguments: Any,
) -> None:
    """Say which moves win, or which move lost the game.

    BOARD is a file of positions; without it, standard input is read. It is left out for a --puzzle
    that has no `read_position`. MOVES are those played so far, or a file that holds them, and may
    also be piped in.

    \b
    Examples:
      extsearch deal 2 | extsearch hint
      extsearch hint deal.txt 4d 8d 6c 2s1 --shortest -t 60
      extsearch hint --puzzle sokoban level.xsb dlU
    """
    given = Games(**arguments)
    games = given.paired(with_moves=bool(given.moves) or given.may_have_piped_moves)
    head, status, gap = list(islice(games, 2)), exits.DECIDED, ""
    options = {"shortest": shortest, "time_limit": time_limit, "memory": memory, "threads": threads}
    for number, puzzle, played in chain(head, games):
        with closing(Report(as_json)) as report:
            answer = _answer(puzzle, played and played.moves, on_event=report.event, **options)
        if isinstance(answer, InputError):
            report.result(Result(number, "invalid", error=str(answer)))
            status = max(status, exits.BAD_INPUT)
            continue
        if as_json:
            click.echo(json.dumps({"position": number, **answer.as_json()}))
        else:
            click.echo(f"{gap}Position {number}\n" * (len(head) > 1) + answer.report())
            gap = "\n"
        for note in answer.notes:
            click.echo(printable(f"Position {number}: {note}"), err=True)
        status = max(status, exits.DECIDED if answer.is_complete else exits.ABORTED)
    raise click.exceptions.Exit(status)


def _answer(puzzle: Puzzle[Any] | InputError, moves: Any, **options: Any) -> Any:
    """A Hint, or what is wrong with the board or its moves."""
    if isinstance(puzzle, InputError):
        return puzzle
    try:
        return extsearch.hint(puzzle, moves, **options)
    except IllegalMove as fault:
        return fault
