"""The benchmarks as one command."""

import click

from tools import bench
from tools.bench import features, gaps, tiles
from tools.bench.harness import deal, ours

_COMMANDS = [gaps.gaps, gaps.tree, gaps.cluster, tiles.manhattan, tiles.korf100, features.features]


@click.group(help=bench.__doc__, commands=_COMMANDS)
def main() -> None:
    easy = deal(1, "--scramble", 10)
    for options in ([], ["--heuristic=misplaced"], ["--search=any"]):  # compiles
        ours("gaps", *options, stdin=easy)


if __name__ == "__main__":
    main()
