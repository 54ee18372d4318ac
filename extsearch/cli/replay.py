"""`extsearch replay`: a solution, animated in the terminal or as an HTML page."""

import sys
from contextlib import closing
from itertools import islice
from typing import Any

import click

import extsearch
from extsearch.cli import exits
from extsearch.cli.answers import Answer, read_answers
from extsearch.cli.board_options import goal_option, rules_option, size_option
from extsearch.cli.boards import STDIN
from extsearch.cli.games import paired, position_option, read_either
from extsearch.domain.puzzle import Puzzle
from extsearch.errors import InputError


@click.command()
@click.argument("board", type=click.Path(allow_dash=True), default=STDIN)
@click.argument("moves", nargs=-1)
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
@rules_option
@goal_option
@size_option
@position_option
def replay(
    board: str,
    moves: tuple[str, ...],
    html: str | None,
    delay: float,
    solve: bool,
    time_limit: float | None,
    rules: str,
    goal: str,
    size: tuple[int, int] | None,
    position: int | None,
) -> None:
    """Show a solution, move by move.

    BOARD is a file with a Gaps or sliding-tile position; without it, standard input is read.
    MOVES are moves, or a file with moves or the solver's output, which may also be piped in.
    Where no moves are given, the board is solved first.

    \b
    Examples:
      extsearch replay deal.txt
      extsearch replay deal.txt 4d 8d 6c 2s1
      extsearch gaps deal.txt | extsearch replay deal.txt --html deal.html
      extsearch deal 1 --tiles 3x3 | extsearch replay
    """
    from extsearch.views.playthrough import play_through

    if solve and moves:
        raise click.UsageError("give moves or --solve, not both")
    piped = board != STDIN and not solve and sys.stdin is not None and not sys.stdin.isatty()
    answers = read_answers(moves) if moves or piped else iter(())
    games = paired(read_either(board, rules, goal, size), answers, position)
    (_, puzzle, answer), *others = islice(games, 2)
    if isinstance(puzzle, InputError):
        raise puzzle
    if others:
        raise InputError("there are several positions: choose one with --position N")
    if answer is None and moves:
        raise InputError("no moves were given for this position")
    answer = answer or _solved(puzzle, time_limit)
    if answer.moves is None:
        click.echo(f"No moves to show ({answer.verdict})", err=True)
        sys.exit(exits.ABORTED if "aborted" in answer.verdict else exits.REJECTED)
    game = play_through(puzzle, answer.moves)
    if html:
        from extsearch.views.replay_html import page

        _write(html, page(game))
    else:
        from rich.console import Console

        from extsearch.views.replay_terminal import show

        show(game, Console(), delay)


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
