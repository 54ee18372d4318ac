"""Run extsearch and a peer in turn, as whole processes, and print the ratios as Markdown tables.

Peers are built elsewhere and named by path. Run it on an idle machine.

    python -m tools.bench gaps PATH/gaps_baseline
    python -m tools.bench freecell PATH/depth-dbm-fc-solver
    python -m tools.bench features
"""

import click

from tools.benchmarks import features, gaps, shapes, shipped, tiles
from tools.benchmarks.harness import deal, ours

_COMMANDS = [gaps.gaps, gaps.tree, gaps.cluster, tiles.manhattan, tiles.korf100, features.features]
_COMMANDS += [shipped.freecell, shipped.hanoi, shipped.heapq, shipped.startup, shipped.batch]
_COMMANDS += [shapes.pancakes, shapes.costs, shapes.release]


@click.group(help=__doc__, commands=_COMMANDS)
def main() -> None:
    easy = deal(1, "--scramble", 10)
    for options in ([], ["--heuristic=misplaced"], ["--search=any"]):  # compiles
        ours("gaps", *options, stdin=easy)


if __name__ == "__main__":
    main()
