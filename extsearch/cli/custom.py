"""The commands for a puzzle of the user's own: `run` and `check-puzzle`."""

from functools import partial
from pathlib import Path
from typing import Any

import click

import extsearch
from extsearch.cli import exits
from extsearch.cli.running import report_run
from extsearch.cli.search_options import PUZZLE_FILE, method_options, resource_options

puzzle_argument = click.argument("puzzle_file", metavar="PUZZLE.py", type=PUZZLE_FILE)


@click.command()
@puzzle_argument
@method_options(("zero", "own"))
@resource_options
def run(puzzle_file: Path, **options: Any) -> None:
    """Solve a puzzle of your own, defined in a Python file.

    The file defines `start`, `successors(state)`, `is_goal(state)` and perhaps `heuristic(state)`.

    \b
    Example:
      extsearch run docs/examples/bridge.py
    """
    puzzle = extsearch.load_puzzle(puzzle_file)
    report_run(partial(extsearch.solve_all, [puzzle]), puzzle_file, **options)


@click.command()
@puzzle_argument
@click.option(
    "--limit", type=click.IntRange(2), default=200_000, show_default=True, help="States to check."
)
def check_puzzle(puzzle_file: Path, limit: int) -> None:
    """Test a puzzle's heuristic and batch form against its plain rules.

    \b
    Example:
      extsearch check-puzzle docs/examples/bridge.py
    """
    check = extsearch.check_puzzle(extsearch.load_puzzle(puzzle_file), limit=limit)
    if check.counter_example:
        click.echo(f"Counter-example: {check.counter_example}")
        raise click.exceptions.Exit(exits.REJECTED)
    scope = "all" if check.complete else "the first"
    click.echo(f"No fault in {scope} {check.states} reachable states.")
    if check.solvable:
        shape = "consistent" if check.consistent else "inconsistent, which costs only time"
        click.echo(f"The heuristic never overestimates on the {check.solvable} that reach a goal.")
        click.echo(f"It is {shape}.")
    else:
        click.echo("None reaches a goal, so the heuristic is untested: try a smaller instance.")
