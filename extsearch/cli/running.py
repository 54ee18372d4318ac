"""Running searches for a command, and printing what they report."""

from collections.abc import Callable, Generator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import click

import extsearch
from extsearch.cli import exits
from extsearch.cli.boards import STDIN, Files, Positions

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


def solve_positions(
    files: Files, positions: Positions, puzzle_file: Path | None = None, **options: Any
) -> None:
    from extsearch.runs.feed import Feed, LiveFeed

    paths = (Path("/dev/stdin" if file == STDIN else file) for file in files or [STDIN])
    feed = Feed(positions) if all(map(Path.is_file, paths)) else LiveFeed(positions)
    report_run(partial(extsearch.solve_all, feed), puzzle_file, **options)
