"""The shipped puzzles against dedicated solvers, and against their own rules under heapq."""

import os
import re
import sys
from collections.abc import Sequence
from unittest.mock import patch

import click
from pysol_cards.cards import CardRenderer
from pysol_cards.deal_game import Game
from pysol_cards.random_base import RandomBase

from tools.benchmarks.features import EXAMPLES
from tools.benchmarks.harness import PROGRAM, Run, heading, new_store, ours, row, run

# For each puzzle: a small position, and one of a million states or more.
POSITIONS = {
    "freecell": ("781948", "7041193306"),
    "sokoban": (
        "#####|#@$.#|#####",
        "#########|#-------#|#-$-$---#|#--$-$--#|#-.--.--#|#.-@.---#|#-$--.--#|#-------#|#########",
    ),
    "rush-hour": (
        "IBBxooIooLDDJAALooJoKEEMFFKooMGGHHHM",
        "BBoCooooDoCEEooDAAFGoHoIIFGoHoJKKooLLJooooxxoxxxx",
    ),
    "peg": ("xx.x", "xxxxxx\nxx.xxx\nxxxxxx\nxxxxxx\n xxx"),
    "pancake": ("3 1 2", "1 2 3 4 5 6 7 8 9 10"),
    "hanoi": ("3", "11"),
}
COLUMNS = "States | Peer s | Peer memory | Ours s | Ours memory | Ratio"


def our_run(name: str, position: str, *options: str) -> Run:
    return ours("run", name, "--json", *options, stdin=position)


def warm_run(name: str, position: str, *options: str) -> Run:
    our_run(name, position, *options, "--time-limit=1")  # compiles
    return our_run(name, position, *options)


def compare(name: str, states: int, peer: Run, we: Run) -> None:
    row(name, states, peer.seconds, peer.peak, we.seconds, we.peak, peer.seconds / we.seconds)


@click.command()
@click.argument("prover", type=PROGRAM)
@click.argument("deals", nargs=-1, type=int)
def freecell(prover: str, deals: Sequence[int]) -> None:
    """Proofs of impossible deals against fc-solve's depth-dbm-fc-solver, built for four cells."""
    heading(f"Deal | {COLUMNS}")
    for deal in deals or [541799454]:
        layout = Game("freecell", deal, RandomBase.DEALS_MS).calc_layout_string(CardRenderer(True))
        with new_store() as folder:
            (board := folder / "board").write_text(layout)
            peer = run(prover, "--num-threads", 1, "--offload-dir-path", folder, board)
        assert "Could not solve" in peer.output
        states = int(re.findall(r"States-in-collection: (\d+)", peer.output)[-1])
        proof, count = warm_run("freecell", layout), warm_run("freecell", layout, "--count")
        assert proof.results[0]["verdict"] == "unsolvable" and count.results[0]["states"] == states
        compare(str(deal), states, peer, proof)
        compare(f"{deal}, `--count`", states, peer, count)


@click.command()
@click.argument("dist_summary", type=PROGRAM)
def hanoi(dist_summary: str) -> None:
    """Twelve discs by depth against PSVN's distSummary, built for its hanoi_4p_12d.psvn."""
    peer, we = run(dist_summary), warm_run("hanoi", "12", "--by-depth")
    layers = [int(count) for count in re.findall(r"(\d+) states at distance", peer.output)]
    assert we.results[0]["by_depth"] == layers
    heading(f"Discs | {COLUMNS}")
    compare("12", sum(layers), peer, we)


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(POSITIONS)))
def heapq(names: Sequence[str]) -> None:
    """A count of each shipped puzzle against the same rules under heapq and a dict."""
    heading(f"Puzzle | {COLUMNS}")
    for name in names or POSITIONS:
        _, position = POSITIONS[name]
        peer = run(sys.executable, "-m", "tools.benchmarks.heapq_search", name, position)
        we, states = warm_run(name, position, "--count"), int(peer.figure(r"(\d+) states"))
        assert we.results[0]["states"] == states
        compare(name, states, peer, we)


@click.command()
def startup() -> None:
    """Each shipped puzzle's first run and its second, in a kernel cache that begins empty."""
    heading("Puzzle | First run s | Second run s")
    with new_store() as cache, patch.dict(os.environ, NUMBA_CACHE_DIR=str(cache.resolve())):
        row("The engine's own kernels", ours("run", EXAMPLES / "bridge.py").seconds, "")
        for name, (position, _) in POSITIONS.items():
            row(name, our_run(name, position).seconds, our_run(name, position).seconds)


@click.command()
@click.option("--last", default=2000, show_default=True)
def batch(last: int) -> None:
    """FreeCell deals from 1 with `--search any`: all, and the half that take fewest expansions."""

    def timed(name: str, deals: Sequence[int]) -> Run:
        we = our_run("freecell", "\n".join(map(str, deals)), "--search=any")
        row(name, len(deals), we.seconds, we.peak, len(deals) / we.seconds)
        return we

    our_run("freecell", "1", "--search=any")  # compiles
    heading("Batch | Deals | Seconds | Memory | Deals a second")
    results = timed("All", range(1, last + 1)).results
    by_effort = sorted(results, key=lambda result: result["expanded"])
    timed("The easier half", [result["position"] for result in by_effort[: last // 2]])
