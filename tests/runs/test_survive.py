import subprocess
import sys
from pathlib import Path


def test_a_seeded_part_of_the_kills_and_faults():
    """In a process of its own, since it forks."""
    parts = "gaps-plan", "sorted-one-way", "plain", "batch", "compiled", "stuck"
    command = [sys.executable, "-m", "tools.survive", *parts, "--kills=16", "--every=15"]
    run = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[2])
    assert run.returncode == 0, run.stderr
    summary = run.stdout.splitlines()[-1]
    assert all(
        f"x {blow}" in summary for blow in ("kill -9", "error", "power cut", "second Ctrl-C")
    )
