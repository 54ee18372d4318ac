"""The `compare` command."""

import csv
import json
import sys
from contextlib import closing
from typing import Any

import click

from extsearch.analysis import compare as searches
from extsearch.analysis import comparison
from extsearch.cli import exits
from extsearch.cli.board_options import files_argument, reading_options
from extsearch.cli.search_options import json_option, memory_option
from extsearch.errors import InputError
from extsearch.events import Result
from extsearch.puzzles.files import Files, positions_in
from extsearch.puzzles.tiles.puzzle import Tiles
from extsearch.views.report import Report


@click.command()
@files_argument
@reading_options(Tiles.options)
@click.option(
    "--depth",
    type=click.IntRange(0),
    default=searches.DEFAULT_DEPTH,
    show_default=True,
    help="The bound of the bounded depth-first search.",
)
@click.option(
    "-t",
    "--time-limit",
    type=float,
    metavar="SECONDS",
    default=searches.DEFAULT_SECONDS,
    show_default=True,
    help="For each search.",
)
@memory_option
@click.option("--threads", type=int, default=1, show_default=True)
@click.option("--csv", "as_csv", is_flag=True, help="One CSV row a search.")
@json_option
def compare(
    files: Files,
    goal: str,
    size: tuple[int, int] | None,
    as_csv: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Run the eight classic searches on sliding-tile boards.

    \b
    Examples:
      echo 2 8 1 4 6 3 0 7 5 | extsearch compare --goal spiral
      extsearch deal 1-20 --tiles 3x3 | extsearch compare --csv > searches.csv
    """
    if as_csv and as_json:
        raise click.UsageError("choose one of --csv and --json")
    positions = positions_in(files, Tiles.reader({"goal": goal, "size": size}))
    status, gap = exits.DECIDED, ""
    rows = csv.writer(sys.stdout, lineterminator="\n")
    if as_csv:
        rows.writerow(comparison.COLUMNS)
    for number, puzzle in enumerate(positions, 1):
        if isinstance(puzzle, InputError):
            Report(as_json, []).result(Result(number, "invalid", error=str(puzzle)))
            status = max(status, exits.BAD_INPUT)
            continue
        assert isinstance(puzzle, Tiles)
        with closing(Report(as_json, quiet=True)) as progress:
            entries = searches.compare(puzzle, on_event=progress.event, **options)
        if refutation := puzzle.refutation():
            click.echo(f"Position {number}: {refutation}", err=True)
        if as_csv:
            rows.writerows(comparison.csv_row(number, entry) for entry in entries)
            sys.stdout.flush()
        elif as_json:
            records = [comparison.record(number, entry) for entry in entries]
            click.echo(json.dumps({"position": number, **puzzle.spec(), "searches": records}))
        else:
            heading = [f"{gap}Position {number}", puzzle.draw(puzzle.start), ""]
            click.echo("\n".join(heading + comparison.table(entries)))
            gap = "\n"
        if all(entry.result.verdict == "aborted" for entry in entries):
            status = exits.ABORTED
    raise click.exceptions.Exit(status)
