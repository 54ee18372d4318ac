"""Signals and closed pipes, dealt to runs that are forked with their kernels loaded."""

import json
import multiprocessing
import os
import random
import signal
import sys
import time
from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager
from itertools import count
from pathlib import Path
from typing import Any

import click

from extsearch import OwnPuzzle
from extsearch.cli import Commands, exits
from extsearch.cli.running import report_run
from extsearch_storage import disk
from tools.survive import puzzles
from tools.survive.jobs import Job, Trial, expected_of, outcome, trial_of

KILL, CLOSED_PIPE = "kill -9", "closed pipe"
BLOWS = {
    KILL: [signal.SIGKILL],
    "Ctrl-C": [signal.SIGINT],
    "SIGTERM": [signal.SIGTERM],
    CLOSED_PIPE: [],
    f"Ctrl-C and a {CLOSED_PIPE}": [signal.SIGINT],
}
_BLOWS_A_TRIAL = 8


class ForkedRun:
    """A command that carries on with a trial, and prints to a pipe."""

    def __init__(self, trial: Trial, as_json: bool) -> None:
        self._pipe, end = os.pipe()
        context = multiprocessing.get_context("fork")
        self._process = context.Process(target=self._main, args=(trial, as_json, end))
        self._process.start()
        os.close(end)
        self.wait_for_line()

    def _main(self, trial: Trial, as_json: bool, end: int) -> None:
        def run(**options: Any) -> Any:
            print("begun", flush=True)
            return trial.carry_on(**options)

        class Command(Commands):
            def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
                return click.Command(cmd_name, callback=lambda: report_run(run, None, as_json))

        os.close(self._pipe)
        sys.stdout, sys.stderr = os.fdopen(end, "w"), Path(os.devnull).open("w")  # noqa: SIM115
        Command().main(["run"])

    def wait_for_line(self) -> None:
        while os.read(self._pipe, 1) not in b"\n":
            pass

    def send(self, number: int) -> None:
        os.kill(self._process.pid or 0, number)

    def strike(self, blow: str) -> tuple[int | None, str]:
        """Returns the exit status and the output. The run is frozen while the blow is dealt."""
        self.send(signal.SIGSTOP)
        os.waitid(os.P_PID, self._process.pid or 0, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
        for number in BLOWS[blow]:
            self.send(number)
        if CLOSED_PIPE in blow:
            os.set_blocking(self._pipe, False)
        else:
            self.send(signal.SIGCONT)
        with os.fdopen(self._pipe, "rb") as pipe:
            output = (pipe.read() or b"").decode()
        self.send(signal.SIGCONT)
        self._process.join()
        return self._process.exitcode, output


def _strike_once(trial: Trial, blow: str, delay: float, expected: tuple[Any, ...]) -> bool:
    """Returns whether the blow came before the result."""
    had_store, expanded = bool(trial.store()), trial.expanded()
    as_json = CLOSED_PIPE not in blow  # text has Iteration lines, which find the pipe closed
    run = ForkedRun(trial, as_json)
    time.sleep(delay)
    status, output = run.strike(blow)
    if "verdict" in output or "Tree size" in output:
        assert not as_json or outcome(json.loads(output)) == expected, output
        return False
    assert status in ([-9] if blow == KILL else [exits.INTERRUPTED, exits.CLOSED_PIPE]), status
    may_leave_nothing = blow in (KILL, CLOSED_PIPE) and not had_store
    assert trial.store() or may_leave_nothing, f"a store was lost to {blow}"
    assert trial.expanded() >= expanded, f"work was lost to {blow}"
    return True


def strike_at_random(job: Job, kills: int, chance: random.Random) -> Counter[str]:
    """So many kills that come in time, and about half as many other blows among them."""
    expected = expected_of(job)
    with trial_of(job, is_named=True) as trial:
        began = time.monotonic()
        list(trial.carry_on())
        seconds = time.monotonic() - began
    hits: Counter[str] = Counter()
    while hits[KILL] < kills:
        with trial_of(job, is_named=chance.random() < 0.5) as trial:
            for _ in range(_BLOWS_A_TRIAL):
                blow = KILL if chance.random() < 0.6 else chance.choice(list(BLOWS))
                if not _strike_once(trial, blow, chance.uniform(0, seconds / 2), expected):
                    seconds *= 0.9  # in case it was measured while the machine was busy
                    break
                hits[blow] += 1
                seconds *= 1.02
            trial.finish(expected)
    return hits


def stop_a_stuck_search(is_named: bool) -> None:
    """A second Ctrl-C must go back to the last checkpoint."""
    job = Job(OwnPuzzle(puzzles.Stalling()), {"count": True}, 5000)
    with trial_of(job, is_named) as trial:
        run = ForkedRun(trial, as_json=True)
        run.wait_for_line()
        run.send(signal.SIGINT)
        time.sleep(0.7)
        status, _ = run.strike("Ctrl-C")
        assert status == exits.INTERRUPTED and trial.expanded() > 0
        trial.finish(("counted", None, puzzles.SIZE, None))


def at_commit(commit: int, action: Callable[[], object]) -> AbstractContextManager[None]:
    """For tests: act in the midst of a search, which commits often under tiny limits."""
    commits = count()

    class WatchedDisk(disk.Disk):
        def commit(self, file: Path, transaction: Any) -> None:
            super().commit(file, transaction)
            if next(commits) == commit:
                action()

    return disk.replaced_by(WatchedDisk())


def signal_at_commit(commit: int, number: int = signal.SIGINT) -> AbstractContextManager[None]:
    return at_commit(commit, lambda: os.kill(os.getpid(), number))
