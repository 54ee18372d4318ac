import os
import pty
import subprocess
import sys
from contextlib import suppress

import extsearch


def test_progress_shows_on_a_terminal_and_stays_off_standard_output():
    puzzle, (screen, terminal) = extsearch.Gaps(extsearch.deal(3)), pty.openpty()
    command = [sys.executable, "-m", "extsearch", "gaps", "--count", "-t", "1.5"]
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "120"}
    board, shown = puzzle.write(puzzle.start).encode(), b""
    run = subprocess.run(
        command, input=board, stdout=subprocess.PIPE, stderr=terminal, env=environment
    )
    os.close(terminal)
    with suppress(OSError):  # how a terminal ends
        while chunk := os.read(screen, 4096):
            shown += chunk
    assert all(word in shown for word in (b"states", b"/s", b"RAM", b"disk", b"s left"))
    assert run.stdout.startswith(b"Search aborted\n") and b"\x1b" not in run.stdout
