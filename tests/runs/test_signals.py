"""A signal stops a command, whatever it is doing."""

import os
import signal
import subprocess
import sys

import pytest

import extsearch
from extsearch.events import Compiling

STUCK = """
import time
start = 0
def successors(n):
    if n == 5:
        print("stuck", flush=True)
        while True:
            try:
                time.sleep(100)
            except {caught}:
                pass
    yield "up", n + 1
def is_goal(n):
    return False
"""


def test_sigterm_ends_a_stuck_search(tmp_path):
    """Both wait for some seconds, so they run side by side."""
    processes = {}
    for caught in "Exception", "BaseException":
        (tmp_path / "stuck.py").with_stem(caught).write_text(STUCK.format(caught=caught))
        command = [
            sys.executable,
            "-m",
            "extsearch",
            "run",
            f"{caught}.py",
            "-q",
            "--store",
            caught,
        ]
        processes[caught] = subprocess.Popen(
            command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )
    try:
        for process in processes.values():
            assert process.stdout.readline() == "stuck\n"
            process.terminate()
        assert "extsearch resume" in processes["Exception"].communicate()[1]
        assert "did not stop" in processes["BaseException"].communicate()[1]
    finally:
        for process in processes.values():
            process.kill()
    for store, process in processes.items():
        with extsearch.inspect(tmp_path / store) as run:
            assert (process.returncode, run.summary().status) == (130, "interrupted")


class NeverCompiled:
    state_fields, start = (1000,), (0,)

    def successors(self, state):
        child = state.copy()
        child[0] = (state[0] * 7 + 13) % 1000
        yield "on", child

    def is_goal(self, state):
        return False


def test_a_signal_cuts_a_compilation_short(tmp_path):
    """So that compilation is never cached, and is met again in each run of this test."""
    events = []

    def listen(event):
        events.append(event)
        if isinstance(event, Compiling):
            os.kill(os.getpid(), signal.SIGTERM)

    for store in "first", "second":
        with pytest.raises(KeyboardInterrupt):
            extsearch.solve(NeverCompiled(), on_event=listen, store=tmp_path / store)
    assert [type(event).__name__ for event in events] == ["Compiling", "Kept"] * 2
