"""Switch each Gaps enhancement off in turn, and print nodes and time as a Markdown table.

python -m tools.ablation --solvable 2 --solvable 18 --unsolvable 42
"""

from collections.abc import Sequence
from statistics import geometric_mean
from typing import Any

import click

import extsearch
from extsearch.puzzles.gaps.enhancements import ENHANCEMENTS


def measure(deals: Sequence[int], without: Sequence[str], **options: Any) -> list[extsearch.Result]:
    puzzles = [extsearch.Gaps(extsearch.deal(number), without=without) for number in deals]
    return list(extsearch.solve_all(puzzles, **options))


def cells(results: list[extsearch.Result]) -> list[str]:
    nodes = geometric_mean(max(result.expanded, 1) for result in results)
    return [f"{nodes:,.0f}", f"{geometric_mean(result.seconds for result in results):.2f}"]


@click.command(help=__doc__)
@click.option("--solvable", multiple=True, type=int, default=[2, 18, 21, 27])
@click.option("--unsolvable", multiple=True, type=int, default=[42, 56, 67, 72])
def main(solvable: Sequence[int], unsolvable: Sequence[int]) -> None:
    variants: dict[str, tuple[Sequence[str], str]] = {
        "All on": ((), "auto"),
        **{f"Without `{name}`": ([name], "auto") for name in ENHANCEMENTS},
        "`--heuristic misplaced`": ((), "misplaced"),
    }
    click.echo("| | A* nodes | Seconds | Proof nodes | Seconds |\n|---|--:|--:|--:|--:|")
    answers = set()
    for title, (without, heuristic) in variants.items():
        shortest = measure(solvable, without, search="astar", heuristic=heuristic)
        proofs = measure(unsolvable, without, search="any", heuristic=heuristic)
        answers.add(tuple((result.verdict, result.length) for result in shortest + proofs))
        click.echo(f"| {' | '.join([title, *cells(shortest), *cells(proofs)])} |")
    if len(answers) > 1:
        raise click.ClickException("the variants disagree about a verdict or a length")


if __name__ == "__main__":
    main()
