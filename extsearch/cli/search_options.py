"""The options that `gaps`, `tiles`, `run` and `resume` share."""

from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any

import click

from extsearch.options import SEARCHES

Decorator = Callable[[Any], Any]


def _together(*options: Decorator) -> Decorator:
    return lambda command: reduce(lambda inner, option: option(inner), reversed(options), command)


json_option = click.option("--json", "as_json", is_flag=True, help="One JSON object a position.")
memory_option = click.option(
    "--memory",
    metavar="SIZE",
    help="Cap on resident memory, such as 512MiB.  [default: 3GB, or what is available]",
)
threads_option = click.option("--threads", type=int, help="[default: the cores available]")
puzzle_option = click.option(
    "--puzzle",
    "puzzle_file",
    metavar="FILE.py",
    help="Your own puzzle, if the store belongs to one. No other code is ever run.",
)
cluster_option = click.option(
    "--cluster",
    metavar="ADDRESS",
    help="Use a Dask cluster: its scheduler's address, or local:N to start N workers here.",
)
store_argument = click.argument("store", type=click.Path(path_type=Path))

resource_options = _together(
    click.option("-t", "--time-limit", type=float, metavar="SECONDS", help="For each position."),
    memory_option,
    click.option(
        "--disk",
        metavar="SIZE",
        help="Stop resumably at this size of store.  [default: before the disk is full]",
    ),
    threads_option,
    cluster_option,
    json_option,
    click.option("-q", "--quiet", is_flag=True, help="Print no Iteration lines."),
)


def method_options(heuristics: tuple[str, ...]) -> Decorator:
    return _together(
        click.option(
            "--search",
            type=click.Choice(SEARCHES),
            default="auto",
            help="'auto' is the fastest way to a shortest solution; 'any' takes any solution.",
        ),
        click.option(
            "--heuristic",
            type=click.Choice(("auto", *heuristics)),
            default="auto",
            help="[default: the best one]",
        ),
        click.option("--weight", type=float, default=1.0, help="Order by g + weight * h."),
        click.option("--depth", type=int, help="The bound of --search dfs or --by-depth."),
        click.option("--count", is_flag=True, help="Count every reachable state."),
        click.option(
            "--by-depth", is_flag=True, help="Count them at each distance from the start."
        ),
        click.option(
            "--store",
            type=click.Path(path_type=Path),
            metavar="DIR",
            help="Keep the search in this new or empty folder.",
        ),
    )
