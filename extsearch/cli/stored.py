"""The commands that read stores: `inspect`, `verify` and `stores`."""

import json
import os
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import extsearch
from extsearch.cli import exits
from extsearch.cli.own_puzzles import load_definition
from extsearch.cli.search_options import (
    cluster_option,
    json_option,
    memory_option,
    puzzle_option,
    store_argument,
    threads_option,
)
from extsearch.errors import InputError, missing_extra
from extsearch.views.escaping import printable

if TYPE_CHECKING:
    from extsearch.runs.inspection import StoredRun

position_option = click.option("--position", type=int, metavar="N", help="[default: all]")
_WATCH_SECONDS = 2


def _show(items: Iterable[tuple[dict[str, Any], str]], as_json: bool, between: str = "\n") -> None:
    for number, (fields, text) in enumerate(items):
        gap = between if number else ""
        click.echo(json.dumps(fields) if as_json else gap + printable(text))


@click.command()
@store_argument
@position_option
@click.option("--watch", is_flag=True, help="Repeat the summary until the search stops.")
@click.option("--frontier", is_flag=True, help="Count the open states by (f, g, h).")
@click.option("--best", type=click.IntRange(1), metavar="N", help="Show the N best open boards.")
@click.option("--sample", type=click.IntRange(1), metavar="N", help="Show N random open boards.")
@click.option(
    "--deepest", type=click.IntRange(1), metavar="N", help="Show N boards of a count's last depth."
)
@click.option("--seed", type=click.IntRange(0), help="For --sample.")
@click.option("--native", is_flag=True, help="Write boards alone, to pipe into the solver.")
@click.option("--board", help="Is this board, or the one in this file, open, closed or unseen?")
@click.option("--export", type=click.Choice(["csv", "jsonl"]), help="Write every open state.")
@click.option("--closed", is_flag=True, help="Export the closed states instead.")
@click.option(
    "--plot", type=click.Path(dir_okay=False, path_type=Path), help="Draw into this file."
)
@puzzle_option
@cluster_option
@json_option
def inspect(
    store: Path, position: int | None, puzzle_file: str | None, cluster: str | None, **asked: Any
) -> None:
    """Look into a stored search, finished or still running.

    \b
    Examples:
      extsearch inspect run1 --watch
      extsearch inspect run1 --best 3 --native | extsearch gaps
      extsearch inspect run1 --export csv > frontier.csv
      extsearch inspect run1 --plot search.png
    """
    views = [view for view in _VIEWS if asked[view]]
    if len(views) > 1:
        raise click.UsageError(f"--{views[0]} and --{views[1]} do not go together")
    puzzle = load_definition(puzzle_file, store) if puzzle_file else None
    with extsearch.inspect(store, puzzle=puzzle, cluster=cluster) as run:
        _VIEWS[views[0]](run, position, asked) if views else _summaries(run, position, asked)


def _summaries(run: "StoredRun", position: int | None, asked: dict[str, Any]) -> None:
    from extsearch.views.inspection import summary_text

    _show(((vars(each), summary_text(each)) for each in run.summaries(position)), asked["as_json"])


def _watch(run: "StoredRun", position: int | None, asked: dict[str, Any]) -> None:
    while True:
        running = run.is_running
        current = (each.position for each in run.summaries() if each.status == "running")
        if not asked["as_json"]:
            click.clear()
        _summaries(run, position or next(current, None), asked)
        if not running:
            return
        time.sleep(_WATCH_SECONDS)


def _each_states(run: "StoredRun", position: int | None) -> Iterable[tuple[int, Any]]:
    for number in run.positions(position):
        with run.states(number) as states:
            if states.shards or position:
                yield number, states


def _frontier(run: "StoredRun", position: int | None, asked: dict[str, Any]) -> None:
    from extsearch.views.inspection import frontier_text

    def item(number: int, buckets: Any) -> tuple[dict[str, Any], str]:
        rows = [{"f": f, "g": g, "h": h, "open": count} for (f, g, h), count in buckets.items()]
        title = f"Position {number} (counts may include duplicates)\n"
        return {"position": number, "frontier": rows}, title + frontier_text(buckets)

    _show(
        (item(n, states.buckets()) for n, states in _each_states(run, position)), asked["as_json"]
    )


def _chosen(states: Any, asked: dict[str, Any]) -> list[Any]:
    if asked["best"]:
        return states.best(asked["best"])
    if asked["deepest"]:
        return states.deepest(asked["deepest"])
    return states.sample(asked["sample"], asked["seed"])


def _boards(run: "StoredRun", position: int | None, asked: dict[str, Any]) -> None:
    from extsearch.views.inspection import entry_fields, entry_heading

    items = []
    for number, states in _each_states(run, position):
        for entry in _chosen(states, asked):
            heading = f"Position {number}: {entry_heading(states, entry)}"
            drawn = f"{heading}\n{states.puzzle.draw(entry.state)}"
            text = states.puzzle.write(entry.state) if asked["native"] else drawn
            items.append(({"position": number, **entry_fields(states, entry)}, text))
    _show(items, asked["as_json"])


def _board(run: "StoredRun", position: int | None, asked: dict[str, Any]) -> None:
    from extsearch.puzzles.files import STDIN, lines_of
    from extsearch.views.inspection import entry_fields, lookup_text

    board, items = asked["board"], []
    if board == STDIN or os.path.isfile(board):  # noqa: PTH113 (a board may be too long for a path)
        board = "\n".join(lines_of(board))
    for number, states in _each_states(run, position):
        entry = states.lookup(board)
        fields = {"position": number, **entry_fields(states, entry), "moves": entry.moves}
        items.append((fields, f"Position {number}: {lookup_text(states, entry)}"))
    if not items:
        raise InputError("this store holds no states, so no board can be looked up")
    _show(items, asked["as_json"])


def _export(run: "StoredRun", position: int | None, asked: dict[str, Any]) -> None:
    from extsearch.views.export import rows_of, write_csv, write_json_lines

    if run.is_running:
        click.echo("The export holds a snapshot: the running store grows until it ends.", err=True)
    write = write_csv if asked["export"] == "csv" else write_json_lines
    write(rows_of(_each_states(run, position), "closed" if asked["closed"] else "open"), sys.stdout)


def _plot(run: "StoredRun", position: int | None, asked: dict[str, Any]) -> None:
    with missing_extra("plot", "Pictures"):
        from extsearch.views.plots import draw

    summaries, file = run.summaries(position), asked["plot"]
    for summary in summaries:
        with run.states(summary.position) as states:
            buckets = states.buckets()
        numbered = file.with_stem(f"{file.stem}-{summary.position}")
        draw(summary, buckets, numbered if len(summaries) > 1 else file)


_VIEWS = {
    "watch": _watch,
    "frontier": _frontier,
    "best": _boards,
    "sample": _boards,
    "deepest": _boards,
    "board": _board,
    "export": _export,
    "plot": _plot,
}


@click.command()
@store_argument
@position_option
@click.option("--plain", is_flag=True, help="Check the states by the plain Python rules alone.")
@puzzle_option
@memory_option
@threads_option
@cluster_option
@json_option
def verify(store: Path, puzzle_file: str | None, as_json: bool, **options: Any) -> None:
    """Re-check a stored result, trusting none of the search's bookkeeping.

    \b
    Example:
      extsearch deal 72 | extsearch gaps --store deal72; extsearch verify deal72
    """
    from extsearch.views.inspection import verification_text

    puzzle = load_definition(puzzle_file, store) if puzzle_file else None
    accepted = []

    def items() -> Iterable[tuple[dict[str, Any], str]]:
        for verification in extsearch.verify(store, puzzle=puzzle, **options):
            accepted.append(verification.accepted)
            yield vars(verification), verification_text(verification)

    _show(items(), as_json)
    raise click.exceptions.Exit(exits.DECIDED if all(accepted) else exits.REJECTED)


@click.command()
@click.argument("folders", nargs=-1, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--remove", is_flag=True, help="Remove the stores named as FOLDERS.")
@click.option("--remove-finished", is_flag=True, help="Remove the listed stores that are finished.")
@json_option
def stores(folders: tuple[Path, ...], remove: bool, remove_finished: bool, as_json: bool) -> None:
    """List and remove kept stores: those in FOLDERS, or else those in the cache folder.

    \b
    Examples:
      extsearch stores
      extsearch stores . --remove-finished
      extsearch stores --remove run1
    """
    from extsearch.runs.listing import DISPOSABLE, find_stores, remove_store
    from extsearch.views.inspection import listing_text

    if remove and not folders:
        raise click.UsageError("name the stores to remove")
    listings = [] if remove else list(find_stores(folders))
    finished = [
        Path(each.store) for each in listings if remove_finished and each.status in DISPOSABLE
    ]
    for folder in folders if remove else finished:
        remove_store(folder)
        click.echo(printable(f"Removed {folder}"), err=True)
    kept = [each for each in listings if Path(each.store) not in finished]
    _show(((vars(each), listing_text(each)) for each in kept), as_json, between="")
    if not (listings or remove):
        click.echo("There are no kept stores.", err=True)
