"""A run's output: results on standard output, and everything else on standard error."""

import json
import os
import shlex
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from extsearch.events import Building, Compiling, Event, Iteration, Kept, Remark, Result, Status
from extsearch.views.escaping import printable

if TYPE_CHECKING:
    from extsearch.views.live import LiveProgress

NO_REDEAL = "the proof is for play without a redeal, though most Gaps programs allow two"


def _moves_text(result: Result) -> str:
    parts = result.moves or () if result.notation is None else result.notation.splitlines()
    return printable(" ".join(parts), keep="")


def result_lines(result: Result) -> list[str]:
    lines = [f"Depth {depth}: {count} states" for depth, count in enumerate(result.by_depth or ())]
    verdicts = {
        "solved": f"Solution is {_moves_text(result)}".rstrip(),
        "unsolvable": "No solution",
        "aborted": "Search aborted",
        "counted": f"Reachable: {result.states} states",
    }
    return [
        *lines,
        verdicts[result.verdict],
        f"Tree size: {result.expanded} nodes",
        f"Time: {result.seconds:.1f} seconds",
        f"Evaluation: {result.mean_h:.1f} average",
    ]


def remarks(result: Result) -> list[str]:
    """What the fixed lines of standard output leave unsaid."""
    said = [result.note] if result.note else []
    has_costs = result.cost != result.length
    size = f"{'cost' if has_costs else 'length'} {result.cost}"
    if result.verdict == "solved" and has_costs:
        said.append(f"these {result.length} moves cost {result.cost}")
    if result.verdict == "solved" and not result.optimal:
        said.append(f"this solution of {size} is not proven shortest")
    if result.verdict == "aborted" and result.moves is not None:
        said.append(f"the best solution found has {size}: {_moves_text(result)}")
    if result.lower_bound and not result.optimal:
        said.append(
            f"no solution {'costs less' if has_costs else 'is shorter'} than {result.lower_bound}"
        )
    return said


def resume_hint(store: str, options: Sequence[str]) -> str:
    folder = f"./{store}" if store.startswith("-") else store
    return f"To go on: extsearch resume {' '.join(map(_for_shell, [folder, *options]))}"


def _for_shell(word: str) -> str:
    if printable(word, keep="") == word:
        return shlex.quote(word)
    return "$'" + "".join(f"\\x{byte:02x}" for byte in os.fsencode(word)) + "'"


class Report:
    def __init__(self, as_json: bool, resume_options: Sequence[str] = (), quiet: bool = False):
        self._as_json, self._resume_options = as_json, resume_options
        self._shows_iterations = not (as_json or quiet)
        self._position: int | None = None  # the last one printed
        self._resumable: str | None = None
        self._has_compiled = False
        self._live: LiveProgress | None = None

    def event(self, event: Event) -> None:
        match event:
            case Iteration() if self._shows_iterations:
                self._print(event.position, [f"Iteration f={event.f} ({event.expanded} nodes)"])
            case Compiling() if not self._has_compiled:
                self._has_compiled = True
                self._say("Compiling kernels. This happens once, and is not charged to -t.")
            case Remark():
                self._say(str(event))
            case Kept():
                self._resumable = event.store
            case Status() | Building() if sys.stderr.isatty():
                from extsearch.views.live import LiveProgress

                self._live = self._live or LiveProgress()
                self._live.show(event)
            case Building(done=0):
                self._say(f"{event.task}. This happens once, and is not charged to -t.")

    def result(self, result: Result) -> None:
        if self._as_json:
            self._write(json.dumps(result.as_json()))
        elif result.verdict != "invalid":
            self._print(result.position, result_lines(result))
        if result.error:
            self._say(f"Error in position {result.position}: {result.error}")
        for remark in remarks(result):
            self._say(f"Position {result.position}: {remark}")
        if result.verdict == "unsolvable" and result.puzzle_kind == "gaps" and sys.stderr.isatty():
            self._say(f"Position {result.position}: {NO_REDEAL}")

    def close(self) -> None:
        self._hide_progress()
        if self._resumable:
            self._say(resume_hint(self._resumable, self._resume_options))

    def _print(self, position: int, lines: list[str]) -> None:
        gap = [""] if self._position not in (None, position) else []
        self._position = position
        self._write("\n".join(gap + lines))

    def _write(self, text: str) -> None:
        self._hide_progress()
        sys.stdout.write(text + "\n")
        sys.stdout.flush()

    def _say(self, text: str) -> None:
        self._hide_progress()
        print(printable(text), file=sys.stderr)

    def _hide_progress(self) -> None:
        if self._live:
            self._live.hide()
