"""`extsearch replay`: a solution, animated in the terminal or as an HTML page."""

import os
import sys
from collections.abc import Iterable
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from typing import Any

import click

import extsearch
from extsearch.analysis.move_names import named_moves
from extsearch.cli import exits
from extsearch.cli.answers import Answer
from extsearch.cli.games import Games, game_command
from extsearch.domain.puzzle import Puzzle
from extsearch.errors import InputError
from extsearch.views.escaping import printable
from extsearch.views.playthrough import play_through, require_pieces


@game_command
@click.option(
    "-o",
    "--html",
    type=click.Path(dir_okay=False, allow_dash=True),
    metavar="FILE",
    help="Write one self-contained HTML page instead (- for standard output).",
)
@click.option(
    "--delay",
    type=click.FloatRange(0, 60),
    default=0.7,
    show_default=True,
    metavar="SECONDS",
    help="Time between moves in the terminal.",
)
@click.option("--solve", is_flag=True, help="Solve the board; read no moves from standard input.")
@click.option(
    "-t",
    "--time-limit",
    type=click.FloatRange(0, min_open=True),
    metavar="N",
    help="Give up solving after so many seconds.",
)
def replay(
    html: str | None, delay: float, solve: bool, time_limit: float | None, **arguments: Any
) -> None:
    """Show a solution, move by move.

    BOARD is a file with a position; without it, standard input is read. It is left out for a
    --puzzle that has no `read_position`. MOVES are moves, or a file with moves or the solver's
    output, which may also be piped in. Where no moves are given, the board is solved first.

    \b
    Examples:
      extsearch replay deal.txt
      extsearch replay deal.txt 4d 8d 6c 2s1
      extsearch gaps deal.txt | extsearch replay deal.txt --html deal.html
      extsearch deal 1 --tiles 3x3 | extsearch replay
      extsearch replay --puzzle docs/examples/bridge.py
    """
    given = Games(**arguments)
    if solve and given.moves:
        raise click.UsageError("give moves or --solve, not both")
    if html and html != "-":
        _refuse_to_overwrite(html, [*arguments["words"], *arguments.values()])
    piped = not solve and given.may_have_piped_moves
    (_, puzzle, answer), *others = islice(given.paired(with_moves=bool(given.moves) or piped), 2)
    if isinstance(puzzle, InputError):
        raise puzzle
    if others:
        raise InputError("there are several positions: choose one with --position N")
    if html:
        require_pieces(puzzle)
    if answer is None and given.moves:
        raise InputError("no moves were given for this position")
    answer = answer or _solved(puzzle, time_limit)
    if answer.moves is None:
        click.echo(printable(f"No moves to show ({answer.verdict})"), err=True)
        sys.exit(exits.ABORTED if "aborted" in answer.verdict else exits.REJECTED)
    moves = named_moves(answer.moves, puzzle)
    if html:
        from extsearch.views.replay_html import page

        _write(html, page(play_through(puzzle, moves)))
        return
    from rich.console import Console

    from extsearch.views.replay_terminal import show_moves

    show_moves(puzzle, moves, Console(), delay)


def _refuse_to_overwrite(output: str, arguments: Iterable[Any]) -> None:
    """Files are compared, not names, for the sake of links and of redirected standard input."""
    if not Path(output).is_file():
        return
    names: list[int | str] = [each for each in arguments if isinstance(each, str)]
    for source in [*names, 0]:
        with suppress(OSError):
            is_input = os.path.samestat(os.stat(source), os.stat(output))  # noqa: PTH116
            if is_input:
                raise InputError(f"{output} is an input, which --html would overwrite")


def _solved(puzzle: Puzzle[Any], time_limit: float | None) -> Answer:
    from extsearch.views.report import Report

    with closing(Report(as_json=True)) as report:  # whose events leave standard output alone
        result = extsearch.solve(puzzle, time_limit=time_limit, on_event=report.event)
    return Answer(
        result.moves, f"{result.verdict}: {result.note}" if result.note else result.verdict
    )


def _write(file: str, page: str) -> None:
    try:
        with click.open_file(file, "w", encoding="utf-8") as stream:
            stream.write(page)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"{file}: cannot be written: {error.strerror}") from None
