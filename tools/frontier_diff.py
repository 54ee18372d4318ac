"""Compare two stores of one problem, and show where one search saved work.

python -m tools.frontier_diff STORE_A STORE_B
"""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import click

import extsearch


@dataclass(frozen=True)
class Profile:
    title: str
    problem: Any
    by_f: Counter[int]  # expansions
    by_g: Counter[int]  # closed states
    h_by_g: Counter[int]  # their h, summed
    open_by_g: Counter[int]


def profile(store: Path, position: int) -> Profile:
    with extsearch.inspect(store) as run, run.states(position) as states:
        summary, closed, frontier = (
            run.summary(position),
            states.buckets("closed"),
            states.buckets(),
        )
    if not closed or summary.method["count"]:
        raise click.ClickException(f"{store} holds no states of a best-first search")
    marks = [*summary.iterations, (0, summary.expanded)]
    by_f = Counter({f: end - begin for (f, begin), (_, end) in pairwise(marks)})
    by_g, h_by_g, open_by_g = Counter[int](), Counter[int](), Counter[int]()
    for (_, g, h), count in closed.items():
        by_g[g] += count
        h_by_g[g] += count * h
    for (_, g, _), count in frontier.items():
        open_by_g[g] += count
    spec = summary.problem["spec"]
    spec = spec["puzzle"]["spec"] if "puzzle" in spec else spec  # with a heuristic of one's own
    problem = {
        name: value
        for name, value in spec.items()
        if name not in ("without", "reductions", "refinements")
    }
    title = (
        f"{store}: {summary.method['heuristic']}, {summary.status}, {summary.expanded:,} expanded"
    )
    return Profile(title, problem, by_f, by_g, h_by_g, open_by_g)


def table(heading: list[str], rows: list[list[Any]]) -> str:
    cells = [[f"{v:,}" if isinstance(v, int) else v for v in row] for row in [heading, *rows]]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.rjust, row, widths)) for row in cells)


def comparison(a: Profile, b: Profile) -> str:
    def mean_h(side: Profile, g: int) -> str:
        return f"{side.h_by_g[g] / side.by_g[g]:.1f}" if side.by_g[g] else "-"

    layers = [[f, a.by_f[f], b.by_f[f], a.by_f[f] - b.by_f[f]] for f in sorted(a.by_f | b.by_f)]
    saved = {g: a.by_g[g] - b.by_g[g] for g in sorted(a.by_g | b.by_g | a.open_by_g | b.open_by_g)}
    depths = [
        [
            g,
            a.by_g[g],
            b.by_g[g],
            saved[g],
            mean_h(a, g),
            mean_h(b, g),
            a.open_by_g[g],
            b.open_by_g[g],
        ]
        for g in saved
    ]
    total = sum(saved.values())
    most = max(saved, key=lambda g: saved[g] * total)
    better = "B" if total > 0 else "A"
    winner = f"{better} closed {abs(total):,} fewer states, most of all at g = {most}."
    return "\n\n".join(
        [
            f"A = {a.title}\nB = {b.title}",
            table(["f", "expanded A", "expanded B", "A - B"], layers),
            table(
                ["g", "closed A", "closed B", "A - B", "mean h A", "mean h B", "open A", "open B"],
                depths,
            ),
            winner if total else "Both closed the same number of states.",
        ]
    )


@click.command(help=__doc__)
@click.argument("stores", nargs=2, type=click.Path(path_type=Path))
@click.option("--position", default=1)
def main(stores: tuple[Path, Path], position: int) -> None:
    try:
        a, b = (profile(store, position) for store in stores)
    except (extsearch.StoreError, extsearch.InputError) as error:
        raise click.ClickException(str(error)) from None
    if a.problem != b.problem:
        raise click.ClickException("the stores hold different problems")
    click.echo(comparison(a, b))


if __name__ == "__main__":
    main()
