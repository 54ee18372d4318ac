"""Running searches for a command, and printing what they report."""

import os
import stat
import sys
from collections.abc import Callable, Generator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import click

import extsearch
from extsearch.cli import exits
from extsearch.domain.built_in import Positions
from extsearch.puzzles.files import STDIN, Files

_STATUS = {"invalid": exits.BAD_INPUT, "aborted": exits.ABORTED}


def report_run(
    run: Callable[..., Generator[Any, None, None]],
    puzzle_file: str | Path | None,
    as_json: bool,
    quiet: bool = False,
    **options: Any,
) -> None:
    """Print a run's results as they come, and exit with its status."""
    from extsearch.events import CutShort, Event
    from extsearch.runs import signals
    from extsearch.views.report import Report

    needed = {"--puzzle": puzzle_file, "--cluster": options.get("cluster")}
    report = Report(as_json, [f"{name}={value}" for name, value in needed.items() if value], quiet)
    statuses = {exits.DECIDED}

    def listen(event: Event) -> None:
        if isinstance(event, CutShort):
            statuses.add(exits.ABORTED)
        report.event(event)

    with signals.exiting_when_stuck(exits.INTERRUPTED), signals.deferred(), closing(report):
        results = run(on_event=listen, **options)
        for result in results:
            try:
                with signals.interruptible():  # the reader may never take it
                    report.result(result)
            except BaseException as error:
                results.throw(error)  # the run must know that this result was not shown
            statuses.add(_STATUS.get(result.verdict, exits.DECIDED))
    raise click.exceptions.Exit(max(statuses))


def solve_positions(
    files: Files,
    positions: Positions,
    puzzle_file: str | Path | None = None,
    definition: Any = None,
    **options: Any,
) -> None:
    """`definition` is the user's, where its `read_position` has made the positions."""
    from extsearch.runs.feed import Feed, LiveFeed

    feed = Feed if all(map(_is_regular, files or [STDIN])) else LiveFeed
    report_run(partial(extsearch.solve_all, feed(positions, definition)), puzzle_file, **options)


def _is_regular(file: str | Path) -> bool:
    if file == STDIN:
        return sys.stdin is None or stat.S_ISREG(os.fstat(sys.stdin.fileno()).st_mode)
    return Path(file).is_file()
