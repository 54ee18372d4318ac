"""The commands that search: `gaps`, `tiles` and `resume`."""

from collections.abc import Callable, Generator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import click

import extsearch
from extsearch.cli import exits
from extsearch.cli.board_options import goal_option, rules_option, size_option
from extsearch.cli.boards import STDIN, Files, Positions, read_gaps, read_tiles
from extsearch.cli.search_options import (
    method_options,
    puzzle_option,
    resource_options,
    store_argument,
)
from extsearch.puzzles.gaps.puzzle import Gaps
from extsearch.puzzles.tiles.puzzle import Tiles

files_argument = click.argument(
    "files", nargs=-1, type=click.Path(exists=True, dir_okay=False, allow_dash=True)
)
_STATUS = {"invalid": exits.BAD_INPUT, "aborted": exits.ABORTED}


def report_run(
    run: Callable[..., Generator[Any, None, None]],
    puzzle_file: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Print a run's results as they come, and exit with its status."""
    from extsearch.views.report import Report

    status = exits.DECIDED
    needed = {"--puzzle": puzzle_file, "--cluster": options.get("cluster")}
    report = Report(as_json, [f"{name}={value}" for name, value in needed.items() if value])
    with closing(report), closing(run(on_event=report.event, **options)) as results:
        for result in results:
            report.result(result)
            status = max(status, _STATUS.get(result.verdict, exits.DECIDED))
    raise click.exceptions.Exit(status)


def _solve(files: Files, positions: Positions, **options: Any) -> None:
    from extsearch.runs.feed import Feed, LiveFeed

    paths = (Path("/dev/stdin" if file == STDIN else file) for file in files or [STDIN])
    feed = Feed(positions) if all(map(Path.is_file, paths)) else LiveFeed(positions)
    report_run(partial(extsearch.solve_all, feed), None, **options)


@click.command()
@files_argument
@rules_option
@method_options(Gaps.heuristics)
@resource_options
def gaps(files: Files, rules: str, **options: Any) -> None:
    """Solve Gaps solitaire positions, from FILES or standard input.

    \b
    Examples:
      extsearch deal 2 | extsearch gaps
      extsearch deal 1-20 | extsearch gaps --search any -t 60 --json
      extsearch deal 3 | extsearch gaps --count --memory 512MiB --store deal3
    """
    _solve(files, read_gaps(files, rules), **options)


@click.command()
@files_argument
@goal_option
@size_option
@method_options(Tiles.heuristics)
@resource_options
def tiles(files: Files, goal: str, size: tuple[int, int] | None, **options: Any) -> None:
    """Solve sliding-tile boards, from FILES or standard input.

    \b
    Examples:
      echo 8 6 7 2 5 4 3 0 1 | extsearch tiles
      extsearch deal 1 --tiles 4x4 | extsearch tiles --search astar --heuristic manhattan
      echo 1 2 3 4 5 0 | extsearch tiles --size 3x2 --count --by-depth
    """
    _solve(files, read_tiles(files, goal, size), **options)


@click.command()
@store_argument
@puzzle_option
@resource_options
def resume(store: Path, puzzle_file: Path | None, **options: Any) -> None:
    """Go on with an interrupted run, and the rest of its batch.

    \b
    Example:
      extsearch resume deal3 --memory 2GB
    """
    puzzle = extsearch.load_puzzle(puzzle_file) if puzzle_file else None
    report_run(partial(extsearch.resume, store, puzzle=puzzle), puzzle_file, **options)
