"""The commands that search: `gaps` and `tiles`."""

from typing import Any

import click

from extsearch.cli.board_options import goal_option, rules_option, size_option
from extsearch.cli.boards import Files, read_gaps, read_tiles
from extsearch.cli.running import solve_positions
from extsearch.cli.search_options import (
    method_options,
    resource_options,
)
from extsearch.puzzles.gaps.puzzle import Gaps
from extsearch.puzzles.tiles.puzzle import Tiles

files_argument = click.argument(
    "files", nargs=-1, type=click.Path(exists=True, dir_okay=False, allow_dash=True)
)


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
    solve_positions(files, read_gaps(files, rules), **options)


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
    solve_positions(files, read_tiles(files, goal, size), **options)
