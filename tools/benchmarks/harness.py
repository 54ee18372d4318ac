"""Timing whole processes, and printing rows of Markdown."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

PROGRAM = click.Path(exists=True, dir_okay=False, resolve_path=True)


@dataclass(frozen=True)
class Run:
    seconds: float
    peak: str  # resident memory
    output: str

    @property
    def results(self) -> list[dict[str, Any]]:
        return [json.loads(line) for line in self.output.splitlines()]

    def figure(self, pattern: str) -> float:
        found = re.search(pattern, self.output)
        assert found, self.output
        return float(found[1])


def run(*command: Any, stdin: str = "", cwd: Any = None) -> Run:
    with tempfile.TemporaryFile("w+") as source, tempfile.TemporaryFile("w+") as sink:
        source.write(stdin)
        source.seek(0)
        began = time.perf_counter()
        child = subprocess.Popen(
            [*map(str, command)], stdin=source, stdout=sink, stderr=subprocess.DEVNULL, cwd=cwd
        )
        _, status, usage = os.wait4(child.pid, 0)
        seconds, child.returncode = time.perf_counter() - began, os.waitstatus_to_exitcode(status)
        if child.returncode not in (0, 3):
            raise click.ClickException(f"{command} ended with status {child.returncode}")
        sink.seek(0)
        # A child's peak starts from ours, so an export must not be read whole.
        return Run(seconds, f"{usage.ru_maxrss >> 10:,} MiB", sink.read(1 << 22))


def ours(*arguments: Any, stdin: str = "") -> Run:
    return run(sys.executable, "-m", "extsearch", *arguments, stdin=stdin)


def deal(*arguments: Any) -> str:
    return ours("deal", *arguments).output


def heading(columns: str) -> None:
    click.echo(f"\n| {columns} |\n{'|---' * (columns.count('|') + 1)}|")


def row(*cells: Any) -> None:
    texts = [
        f"{c:,.2f}" if isinstance(c, float) else f"{c:,}" if isinstance(c, int) else c
        for c in cells
    ]
    click.echo(f"| {' | '.join(texts)} |")


@contextmanager
def new_store() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=".") as folder:  # the system's is often in RAM
        yield Path(folder)
