"""Searches of other shapes than Gaps: no locality, varied costs, and against an older release."""

import os
import re
import sys
from math import factorial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import click

from tools.benchmarks.gaps import store_bytes
from tools.benchmarks.harness import PROGRAM, Run, deal, heading, new_store, ours, row, run
from tools.benchmarks.shipped import COLUMNS, compare, our_run, warm_run

WEIGHTED = Path(__file__).with_name("weighted")
CAP = "--memory=512MiB"


def _stack(size: int) -> str:
    return " ".join(map(str, range(1, size + 1)))


def _twsearch_file(size: int) -> str:
    lines = ["Name Pancakes", f"Set P {size} 1", "Solved", "P", _stack(size), "End"]
    for k in range(2, size + 1):
        flipped = [*range(k, 0, -1), *range(k + 1, size + 1)]
        lines += [f"Move F{chr(ord('a') + k)}", "P", " ".join(map(str, flipped)), "End"]
    return "\n".join(lines) + "\n"


@click.command()
@click.argument("twsearch", type=PROGRAM)
@click.option("--larger", is_flag=True, help="Also count 12 pancakes, with no peer.")
def pancakes(twsearch: str, larger: bool) -> None:
    """Eleven pancakes by depth against twsearch."""
    with new_store() as folder:
        (file := folder / "pancakes.tws").write_text(_twsearch_file(11))
        peer = run(twsearch, "-g", "-M", 4000, file)
    we = warm_run("pancake", _stack(11), "--by-depth", CAP)
    layers = [int(count) for count in re.findall(r"Dist \d+ cnt (\d+)", peer.output)]
    assert we.results[0]["by_depth"] == [count for count in layers if count]
    heading(f"Pancakes | {COLUMNS}")
    compare("11", factorial(11), peer, we)
    if larger:
        with new_store() as store:  # whose file never shrinks
            we = our_run("pancake", _stack(12), "--by-depth", CAP, f"--store={store}")
            states = we.results[0]["states"]
            assert states == factorial(12)
            heading("Pancakes | States | Seconds | Memory | Bytes a state, at most | Layers")
            layers = we.results[0]["by_depth"]
            row("12", states, we.seconds, we.peak, store_bytes(store) / states, str(layers))


@click.command()
@click.option("--side", default=2000, show_default=True, help="Of the grid.")
@click.option("--length", default=140, show_default=True, help="Of the sequences.")
def costs(side: int, length: int) -> None:
    """A weighted grid and an alignment of three sequences against heapq and a dict."""
    heading("Puzzle | Costs up to | Peer s | Compiled s | Ratio | Plain s | Ratio")
    for name, size in ("grid", side), ("alignment", length):
        file = str(WEIGHTED / f"{name}.py")
        for most in 1000, 10**6:
            module = "tools.benchmarks.weighted.dijkstra"
            peer = run(sys.executable, "-m", module, name, f"{size} {most} plain")
            cells: list[Any] = [name, most, peer.seconds]
            for form in "compiled", "plain":
                we = warm_run(file, f"{size} {most} {form}", CAP)
                assert we.results[0]["cost"] == peer.figure(r"cost (\d+)")
                cells += we.seconds, peer.seconds / we.seconds
            row(*cells)


@click.command()
@click.argument("checkout", type=click.Path(exists=True, file_okay=False, resolve_path=True))
@click.option("--board", "boards", multiple=True, type=int, default=[1, 2, 3], help="A 15-puzzle.")
def release(checkout: str, boards: list[int]) -> None:
    """Sliding tiles against a CHECKOUT of an older release."""

    def theirs(*arguments: Any, stdin: str) -> Run:
        with patch.dict(os.environ, PYTHONPATH=checkout):
            return run(sys.executable, "-m", "extsearch", *arguments, stdin=stdin, cwd=checkout)

    def side_by_side(name: str, key: str, board: str, *options: str) -> None:
        arguments = "tiles", "--json", CAP, *options
        for solver in theirs, ours:  # compiles
            solver(*arguments, "--time-limit=0.5", stdin=board)
        old, new = theirs(*arguments, stdin=board), ours(*arguments, stdin=board)
        assert old.results[0][key] == new.results[0][key]
        compare(name, new.results[0]["expanded"], old, new)

    heading(f"Search | {COLUMNS}")
    for number in boards:
        board, options = deal(number, "--tiles=4x4"), ["--search=astar", "--heuristic=manhattan"]
        side_by_side(f"A*, 4x4 deal {number}", "length", board, *options)
    side_by_side("4x3 by depth", "by_depth", f"{_stack(11)} 0", "--size=4x3", "--by-depth")
