"""Switch each Gaps enhancement off in turn, and print nodes and CPU time as a Markdown table.

python -m tools.ablation --solvable 2 --solvable 18 --unsolvable 42
"""

import time
from collections.abc import Sequence
from statistics import geometric_mean
from typing import Any

import click

import extsearch
from extsearch.puzzles.gaps.enhancements import ENHANCEMENTS, LISTED_IN_SPEC


def measure(
    deals: Sequence[int], without: Sequence[str], **options: Any
) -> tuple[list[Any], list[str]]:
    """Each deal's answer, and the geometric means of nodes and CPU seconds."""
    extsearch.solve(extsearch.Gaps(extsearch.deal(1, 7)), threads=1, **options)  # loads kernels
    answers, nodes, seconds = [], [], []
    for number in deals:
        puzzle, began = extsearch.Gaps(extsearch.deal(number), without=without), time.process_time()
        result = extsearch.solve(puzzle, threads=1, **options)
        seconds.append(time.process_time() - began)
        nodes.append(max(result.expanded, 1))
        answers.append((result.verdict, result.length))
    return answers, [f"{geometric_mean(nodes):,.0f}", f"{geometric_mean(seconds):.3f}"]


@click.command(help=__doc__)
@click.option("--solvable", multiple=True, type=int, default=[2, 18, 21, 27])
@click.option("--unsolvable", multiple=True, type=int, default=[42, 56, 67, 72])
def main(solvable: Sequence[int], unsolvable: Sequence[int]) -> None:
    variants: dict[str, tuple[Sequence[str], str]] = {
        "All on": ((), "auto"),
        **{f"Without `{name}`": ([name], "auto") for name in ENHANCEMENTS},
        "Without the three refinements": (LISTED_IN_SPEC["refinements"], "auto"),
        "`--heuristic misplaced`": ((), "misplaced"),
    }
    click.echo("| | A* nodes | CPU s | Proof nodes | CPU s |\n|---|--:|--:|--:|--:|")
    answers = set()
    for title, (without, heuristic) in variants.items():
        lengths, shortest = measure(solvable, without, search="astar", heuristic=heuristic)
        verdicts, proofs = measure(unsolvable, without, search="any", heuristic=heuristic)
        answers.add((*lengths, *verdicts))
        click.echo(f"| {' | '.join([title, *shortest, *proofs])} |")
    if len(answers) > 1:
        raise click.ClickException("the variants disagree about a verdict or a length")


if __name__ == "__main__":
    main()
