"""The commands for users' and shipped puzzles: `run` and `check-puzzle`."""

from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

import click

import extsearch
from extsearch.cli import exits
from extsearch.cli.board_options import files_argument
from extsearch.cli.own_puzzles import load_definition, own_positions
from extsearch.cli.running import report_run, solve_positions
from extsearch.cli.search_options import method_options, resource_options
from extsearch.domain.puzzle import Puzzle
from extsearch.errors import InputError
from extsearch.puzzles.custom.names import is_shipped
from extsearch.puzzles.files import Files
from extsearch.views.escaping import printable

if TYPE_CHECKING:
    from extsearch.puzzles.custom.checker import PuzzleCheck


@click.command()
@click.argument("puzzle")
@files_argument
@method_options(("zero", "own"))
@resource_options
def run(puzzle: str, files: Files, **options: Any) -> None:
    """Solve a puzzle of your own, or a shipped one.

    PUZZLE is a Python file that defines `start`, `successors(state)` and `is_goal(state)`, or one
    of freecell, sokoban, rush-hour, peg, pancake and hanoi. Those, and a file that defines
    `read_position(text)`, take their positions from FILES or standard input.

    \b
    Examples:
      extsearch run docs/examples/bridge.py
      seq 100 | extsearch run freecell --search any
      extsearch run sokoban levels.xsb -t 10
    """
    definition = load_definition(puzzle)
    positions = own_positions(definition, files)
    needed_to_resume: Any = None if is_shipped(puzzle) else puzzle
    if isinstance(definition, Puzzle):
        report_run(partial(extsearch.solve_all, list(positions)), needed_to_resume, **options)
    else:
        solve_positions(files, positions, needed_to_resume, definition, **options)


@click.command()
@click.argument("puzzle")
@files_argument
@click.option(
    "--limit", type=click.IntRange(2), default=200_000, show_default=True, help="States to check."
)
def check_puzzle(puzzle: str, files: Files, limit: int) -> None:
    """Test a puzzle's heuristic, symmetry and fast form against its plain rules.

    PUZZLE and FILES are as for `run`.

    \b
    Example:
      extsearch check-puzzle docs/examples/bridge.py
    """
    positions = own_positions(load_definition(puzzle), files)
    head, status = list(islice(positions, 2)), exits.DECIDED
    for number, position in enumerate(chain(head, positions), 1):
        prefix = f"Position {number}: " if len(head) > 1 else ""
        if isinstance(position, InputError):
            click.echo(printable(f"{prefix or 'Error: '}{position}"), err=True)
            status = exits.BAD_INPUT
            continue
        check = extsearch.check_puzzle(position, limit=limit)
        for remark in position.remarks():
            click.echo(printable(remark), err=True)
        click.echo(printable(prefix + _findings(check, len(position.heuristics) > 1)))
        status = max(status, exits.REJECTED if check.counter_example else exits.DECIDED)
    raise click.exceptions.Exit(status)


def _findings(check: "PuzzleCheck", has_heuristic: bool) -> str:
    if check.counter_example:
        return f"Counter-example: {check.counter_example}"
    some = "all" if check.complete else "the first"
    head = f"No fault in {some} {check.states} reachable states."
    if not has_heuristic:
        return head
    if not check.solvable:
        return f"{head}\nNone reaches a goal, so the heuristic is untested: try a smaller instance."
    return (
        f"{head}\nThe heuristic never overestimates on the {check.solvable} that reach a goal.\n"
        f"It is {'consistent' if check.consistent else 'inconsistent, which costs only time'}."
    )
