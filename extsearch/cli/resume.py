"""`extsearch resume`."""

from functools import partial
from pathlib import Path
from typing import Any

import click

import extsearch
from extsearch.cli.own_puzzles import load_definition
from extsearch.cli.running import report_run
from extsearch.cli.search_options import (
    puzzle_option,
    resource_options,
    store_argument,
)


@click.command()
@store_argument
@puzzle_option
@resource_options
def resume(store: Path, puzzle_file: str | None, **options: Any) -> None:
    """Go on with an interrupted run, and the rest of its batch.

    \b
    Example:
      extsearch resume deal3 --memory 2GB
    """
    puzzle = load_definition(puzzle_file, store) if puzzle_file else None
    report_run(partial(extsearch.resume, store, puzzle=puzzle), puzzle_file, **options)
