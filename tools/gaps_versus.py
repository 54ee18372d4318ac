"""Solve numbered Gaps deals with this checkout and with another, and compare time and nodes.

python -m tools.gaps_versus ../extsearch-0.2.0
"""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

import click

# Each takes release 0.2.0 over five seconds on two cores, and none was used for tuning.
HELD_OUT = (1, 6, 11, 20, 24, 40, 65, 71, 84, 88, 95)

_SOLVE = """
import json, sys, time, extsearch
def solve(number):
    return extsearch.solve(extsearch.Gaps(extsearch.deal(number)), **json.loads(sys.argv[2]))
solve(18)  # compiles or loads every kernel
wall, cpu = time.perf_counter(), time.process_time()
result = solve(int(sys.argv[1]))
times = time.perf_counter() - wall, time.process_time() - cpu
print(json.dumps([result.length, result.expanded, *times]))
"""


class Run(NamedTuple):
    length: int | None
    nodes: int
    seconds: float
    cpu_seconds: float


def solve_with(checkout: Path, number: int, threads: int | None) -> Run:
    """In a process of its own, which imports the checkout's packages."""
    command = [sys.executable, "-c", _SOLVE, str(number), json.dumps({"threads": threads})]
    path = os.pathsep.join(map(str, [checkout, checkout / "storage"]))
    environment = os.environ | {"PYTHONPATH": path}
    output = subprocess.check_output(command, cwd=checkout, env=environment)
    return Run(*json.loads(output))


@click.command(help=__doc__)
@click.argument("other", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--deal", "deals", multiple=True, type=int, default=HELD_OUT)
@click.option("--threads", type=int)
def main(other: Path, deals: Sequence[int], threads: int | None) -> None:
    if not (other / "extsearch" / "__init__.py").exists():
        raise click.BadParameter("it is not a checkout of extsearch", param_hint="OTHER")
    click.echo("| Deal | Length | Nodes there | Here | Seconds there | Here | CPU there | Here |")
    click.echo("|--:" * 8 + "|")
    ratios = []
    for number in deals:
        there = solve_with(other.resolve(), number, threads)
        here = solve_with(Path(__file__).parent.parent, number, threads)
        if there.length != here.length:
            raise click.ClickException(f"deal {number}: {there.length} moves, but {here.length}")
        click.echo(
            f"| {number} | {here.length} | {there.nodes:,} | {here.nodes:,} | {there.seconds:.2f} "
            f"| {here.seconds:.2f} | {there.cpu_seconds:.2f} | {here.cpu_seconds:.2f} |"
        )
        ratios.append([theirs / ours for theirs, ours in zip(there[1:], here[1:], strict=True)])
    nodes, seconds, cpu = map(geometric_mean, zip(*ratios, strict=True))
    click.echo(f"\nThere / here: nodes {nodes:.2f}, seconds {seconds:.2f}, CPU {cpu:.2f}")


if __name__ == "__main__":
    main()
