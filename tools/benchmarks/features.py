"""Every feature, with no peer."""

import os
import sys
from pathlib import Path
from typing import Any

import click

from tools.benchmarks.harness import deal, heading, new_store, ours, row, run

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"


@click.command()
def features() -> None:
    """Every feature, small and large, through the command line and the Python API."""

    def timed(name: str, *arguments: Any, stdin: str = "") -> None:
        if name.endswith("*"):  # the first of its kind, which may compile
            ours(*arguments, stdin=stdin)
        we = ours(*arguments, stdin=stdin)
        row(name.rstrip("*"), we.seconds, we.peak)

    def through_api(name: str, puzzles: str, options: str = "") -> None:
        code = f"from extsearch import *\nfor _ in solve_all({puzzles}, {options}): pass"
        we = run(sys.executable, "-c", code)
        row(f"API: {name}", we.seconds, we.peak)

    heading("Task | Seconds | Memory")
    timed("`--help`", "--help")
    timed("One easy Gaps board*", "gaps", stdin=deal(5001, "--scramble", 15))
    timed("One 8-puzzle*", "tiles", stdin=deal(5001, "--tiles", "3x3"))
    timed("10,000 easy Gaps boards", "gaps", stdin=deal("5001-15000", "--scramble", 15))
    timed("10,000 8-puzzles", "tiles", stdin=deal("5001-15000", "--tiles", "3x3"))
    through_api("2,000 Gaps deals of 4 columns", "[Gaps(deal(n, 4)) for n in range(5001, 7001)]")
    through_api("Gaps deal 2", "[Gaps(deal(2))]")
    timed("Gaps deal 2", "gaps", stdin=deal(2))
    timed("Gaps deals 2001-2004, `any`", "gaps", "--search=any", "-t", 20, stdin=deal("2001-2004"))
    for search in "astar", "any", "idastar", "iddfs", "dfs":
        timed(
            f"A 4x2 board, `{search}`*",
            "tiles",
            f"--search={search}",
            stdin=deal(5001, "--tiles", "4x2"),
        )
    timed("The eight classic searches*", "compare", "--goal=spiral", EXAMPLES / "classic.txt")
    timed("Hanoi, batch form, 10 discs*", "run", EXAMPLES / "hanoi.py")
    with new_store() as folder:
        plain = (EXAMPLES / "hanoi.py").read_text().split("# Two bits")[0]
        (folder / "plain.py").write_text(plain.replace("DISCS = 10", "DISCS = 9"))
        timed("Hanoi, plain form, 9 discs", "run", folder / "plain.py")
        (folder / "plain.py").write_text(plain.replace("DISCS = 10", "DISCS = 7"))
        timed(
            "Hanoi, plain form, 7 discs, `idastar`*", "run", folder / "plain.py", "--search=idastar"
        )
        store, plain_gaps = folder / "store", ("gaps", "--heuristic=misplaced")
        timed(
            "Gaps deal 27, `misplaced`, `-t 0.5`",
            *plain_gaps,
            "-t",
            0.5,
            "--store",
            store,
            stdin=deal(27),
        )
        timed("`resume` it", "resume", store)
        timed("`verify` it*", "verify", store)
        for view in [], ["--frontier"], ["--best=10"], ["--export=csv"]:
            timed(f"`{' '.join(['inspect', *view])}`", "inspect", store, *view)
        board = deal(5001, "--tiles", "4x4")
        ours("tiles", "--heuristic=pdb", stdin=deal(5001, "--tiles", "3x3"))  # compiles
        os.environ["XDG_CACHE_HOME"] = str(folder.resolve())
        for name in "building", "with cached":
            timed(f"A 15-puzzle, {name} tables", "tiles", "--heuristic=pdb", stdin=board)
