"""Gaps against the in-RAM baseline, and on a cluster."""

import statistics
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import click

import extsearch
from tools.benchmarks.harness import PROGRAM, Run, deal, heading, new_store, ours, row, run
from tools.truth import decided_rows


def store_bytes(store: Path) -> int:
    with extsearch.inspect(store) as stored:
        return stored.summary().bytes


@click.command()
@click.argument("baseline", type=PROGRAM)
@click.option("--count", "counted", multiple=True, type=int, default=[3], help="A deal to count.")
@click.option(
    "--solve", "solved", multiple=True, type=int, default=[1, 5, 9], help="A deal to solve."
)
def gaps(baseline: str, counted: Sequence[int], solved: Sequence[int]) -> None:
    """The engine against the in-RAM baseline, with the same heuristic."""
    heading("Count | States | Peer s | Peer memory | Ours s | Ours memory | Bytes a state | Ratio")
    for number in counted:
        peer = run(baseline, "count", "standard", 2.1e8, stdin=deal(number))
        with new_store() as store:
            we = ours(
                "gaps", "--json", "--count", "--memory=512MiB", "--store", store, stdin=deal(number)
            )
            states = we.results[0]["states"]
            assert states == peer.figure(r"states=(\d+)")
            each = store_bytes(store) / states
        row(
            f"deal {number}",
            states,
            peer.seconds,
            peer.peak,
            we.seconds,
            we.peak,
            each,
            peer.seconds / we.seconds,
        )
    heading(
        "A* | Expanded | Peer s | Peer memory | Ours s | Ours memory | Ratio "
        "| At 512 MiB s | Slower by"
    )
    for number in solved:
        peer = run(baseline, "optimal", stdin=deal(number))
        plain = "gaps", "--json", "--search=astar", "--heuristic=misplaced"
        we, tight = (ours(*plain, *cap, stdin=deal(number)) for cap in ([], ["--memory=512MiB"]))
        assert we.results[0]["length"] == tight.results[0]["length"] == peer.figure(r"length=(\d+)")
        speed = peer.seconds, peer.peak, we.seconds, we.peak, peer.seconds / we.seconds
        row(
            f"deal {number}",
            we.results[0]["expanded"],
            *speed,
            tight.seconds,
            tight.seconds / we.seconds,
        )


@click.command()
@click.argument("baseline", type=PROGRAM)
@click.argument("deals", nargs=-1, type=int)
@click.option("--any", "last", default=0, help="Also run `--search any` on the deals up to this.")
def tree(baseline: str, deals: Sequence[int], last: int) -> None:
    """The default Gaps search against the baseline: on DEALS, or else on the large known ones."""

    @cache
    def peer_run(mode: str, board: str) -> Run:
        return run(baseline, mode, "standard", 2.1e8, stdin=board)

    known = [r for r in decided_rows() if r.rules == "standard" and len(r.board.split()) == 55]
    large = {r.name: r.board for r in known if r.baseline_expanded >= 10**6}
    boards = {str(number): deal(number) for number in deals} or {
        name.removeprefix("pysol-"): board.replace(" / ", "\n") + "\n"
        for name, board in large.items()
    }
    _compare_trees(peer_run, boards)
    if last:
        _compare_any(peer_run, last)


def _compare_trees(peer_run: Callable[[str, str], Run], boards: dict[str, str]) -> None:
    ratios: dict[str, list[tuple[float, float]]] = defaultdict(list)
    heading("Deal | Verdict | Peer nodes | Peer s | Ours nodes | Ours s | Fewer nodes | Faster")
    for name, board in boards.items():
        we = ours("gaps", "--json", stdin=board)
        verdict, nodes = we.results[0]["verdict"], we.results[0]["expanded"]
        peer = peer_run("optimal" if verdict == "solved" else "any", board)
        theirs = int(peer.figure(r"expanded=(\d+)"))
        if peer.output.startswith("unknown"):
            row(name, verdict, "gave up", peer.seconds, nodes, we.seconds, "", "")
            continue
        assert peer.figure(r"length=(-?\d+)") == (we.results[0]["length"] or -1)
        ratios[verdict].append((theirs / max(nodes, 1), peer.seconds / we.seconds))
        row(name, verdict, theirs, peer.seconds, nodes, we.seconds, *ratios[verdict][-1])
    for verdict, pairs in ratios.items():
        means = map(statistics.geometric_mean, zip(*pairs, strict=True))
        row("Geometric mean", verdict, "", "", "", "", *means)


def _compare_any(peer_run: Callable[[str, str], Run], last: int) -> None:
    """Totals over the deals that the peer decides, with a process for each deal on both sides."""
    times, left_out = [], []
    for number in range(1, last + 1):
        peer = peer_run("any", deal(number))
        if peer.output.startswith("unknown"):
            left_out.append(str(number))
            continue
        we = ours("gaps", "--json", "--search=any", stdin=deal(number))
        assert (we.results[0]["verdict"] == "solved") == peer.output.startswith("solvable")
        times.append((peer.seconds, we.seconds))
        click.echo(f"deal {number}: {peer.seconds:.2f} s and {we.seconds:.2f} s", err=True)
    theirs, ours_in_all = map(sum, zip(*times, strict=True))
    heading("`any` on deals | The peer gave up on | Peer s | Ours s | Faster")
    row(f"1-{last}", ", ".join(left_out), theirs, ours_in_all, theirs / ours_in_all)


@click.command()
@click.option("--deal", "number", default=3)
def cluster(number: int) -> None:
    """A count on one and on two one-thread workers."""
    heading("Workers | Seconds | Speed-up | Largest share | Traffic, bytes a state")
    alone = None
    for workers in 1, 2:
        with new_store() as store:
            options = "--count", "--threads=1", f"--cluster=local:{workers}", "--store", store
            we = ours("gaps", *options, stdin=deal(number))
            with extsearch.inspect(store) as stored, stored.states() as states:
                shares = [sum(pile.count for pile in shard.closed) for shard in states.shards]
                traffic = stored.summary().traffic / sum(shares)
        alone = alone or we.seconds
        row(workers, we.seconds, alone / we.seconds, max(shares) / statistics.mean(shares), traffic)
