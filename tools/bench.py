"""Run extsearch and a peer in turn, as whole processes, and print the ratios as Markdown tables.

Peers are built elsewhere and named by path. Run it on an idle machine.

    python -m tools.bench gaps PATH/gaps_baseline
    python -m tools.bench features
"""

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

import extsearch
from tools.truth import decided_rows

EXAMPLES = Path(__file__).parent.parent / "docs" / "examples"
PROGRAM = click.Path(exists=True, dir_okay=False, resolve_path=True)


@dataclass(frozen=True)
class Run:
    seconds: float
    peak: str  # resident memory
    output: str

    @property
    def results(self) -> list[dict[str, Any]]:
        return [json.loads(line) for line in self.output.splitlines()]

    def figure(self, pattern: str) -> float:
        found = re.search(pattern, self.output)
        assert found, self.output
        return float(found[1])


def run(*command: Any, stdin: str = "", cwd: Any = None) -> Run:
    with tempfile.TemporaryFile("w+") as source, tempfile.TemporaryFile("w+") as sink:
        source.write(stdin)
        source.seek(0)
        began = time.perf_counter()
        child = subprocess.Popen(
            [*map(str, command)], stdin=source, stdout=sink, stderr=subprocess.DEVNULL, cwd=cwd
        )
        _, status, usage = os.wait4(child.pid, 0)
        seconds, child.returncode = time.perf_counter() - began, os.waitstatus_to_exitcode(status)
        if child.returncode not in (0, 3):
            raise click.ClickException(f"{command} ended with status {child.returncode}")
        sink.seek(0)
        # A child's peak starts from ours, so an export must not be read whole.
        return Run(seconds, f"{usage.ru_maxrss >> 10:,} MiB", sink.read(1 << 22))


def ours(*arguments: Any, stdin: str = "") -> Run:
    return run(sys.executable, "-m", "extsearch", *arguments, stdin=stdin)


def deal(*arguments: Any) -> str:
    return ours("deal", *arguments).output


def heading(*columns: str) -> None:
    click.echo(f"\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|")


def row(*cells: Any) -> None:
    texts = [
        f"{c:,.2f}" if isinstance(c, float) else f"{c:,}" if isinstance(c, int) else c
        for c in cells
    ]
    click.echo(f"| {' | '.join(texts)} |")


@contextmanager
def new_store() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=".") as folder:  # the system's is often in RAM
        yield Path(folder)


def store_bytes(store: Path) -> int:
    with extsearch.inspect(store) as stored:
        return stored.summary().bytes


@click.group(help=__doc__)
def main() -> None:
    easy = deal(1, "--scramble", 10)
    for options in ([], ["--heuristic=misplaced"], ["--search=any"]):  # compiles
        ours("gaps", *options, stdin=easy)


@main.command()
@click.argument("baseline", type=PROGRAM)
@click.option("--count", "counted", multiple=True, type=int, default=[3], help="A deal to count.")
@click.option(
    "--solve", "solved", multiple=True, type=int, default=[1, 5, 9], help="A deal to solve."
)
def gaps(baseline: str, counted: Sequence[int], solved: Sequence[int]) -> None:
    """The engine against the in-RAM baseline, with the same heuristic."""
    heading(
        "Count",
        "States",
        "Peer s",
        "Peer memory",
        "Ours s",
        "Ours memory",
        "Bytes a state",
        "Ratio",
    )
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
        "A*",
        "Expanded",
        "Peer s",
        "Peer memory",
        "Ours s",
        "Ours memory",
        "Ratio",
        "At 512 MiB s",
        "Slower by",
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


@main.command()
@click.argument("baseline", type=PROGRAM)
@click.argument("deals", nargs=-1, type=int)
def tree(baseline: str, deals: Sequence[int]) -> None:
    """The default Gaps search against the baseline: on DEALS, or else on the large known ones."""
    known = [r for r in decided_rows() if r.rules == "standard" and len(r.board.split()) == 55]
    boards = {r.name: r.board.replace(" / ", "\n") for r in known if r.baseline_expanded >= 10**6}
    ratios: dict[str, list[tuple[float, float]]] = {"solved": [], "unsolvable": []}
    heading(
        "Deal", "Verdict", "Peer nodes", "Peer s", "Ours nodes", "Ours s", "Fewer nodes", "Faster"
    )
    for name, board in ({str(number): deal(number) for number in deals} or boards).items():
        we = ours("gaps", "--json", stdin=board)
        verdict, nodes = we.results[0]["verdict"], we.results[0]["expanded"]
        peer = run(
            baseline, "optimal" if verdict == "solved" else "any", "standard", 2.1e8, stdin=board
        )
        theirs = int(peer.figure(r"expanded=(\d+)"))
        if not peer.output.startswith("unknown"):
            assert peer.figure(r"length=(-?\d+)") == (we.results[0]["length"] or -1)
            ratios[verdict].append((theirs / max(nodes, 1), peer.seconds / we.seconds))
            row(name, verdict, theirs, peer.seconds, nodes, we.seconds, *ratios[verdict][-1])
    for verdict, pairs in ratios.items():
        if pairs:
            row(
                "Geometric mean",
                verdict,
                "",
                "",
                "",
                "",
                *map(statistics.geometric_mean, zip(*pairs, strict=True)),
            )


def korf_boards(file: Path) -> dict[int, tuple[str, int]]:
    """Lines of an instance's number, its tiles and its shortest length."""
    rows = [line.split() for line in file.read_text().splitlines() if line[:1].isdigit()]
    return {int(words[0]): (" ".join(words[1:-1]), int(words[-1])) for words in rows}


def our_tiles(board: str, length: int, *options: str) -> Run:
    we = ours("tiles", "--json", "--goal=blank-first", *options, stdin=board)
    assert we.results[0]["length"] == length
    return we


korf_argument = click.argument("korf", type=click.Path(exists=True, path_type=Path))


@main.command()
@click.argument("solver", type=PROGRAM)
@korf_argument
@click.argument("instances", nargs=-1, type=int, required=True)
@click.option("--peer", "peers", multiple=True, default=["astar"], help="An algorithm of SOLVER.")
def manhattan(solver: str, korf: Path, instances: Sequence[int], peers: Sequence[str]) -> None:
    """Our whole process against the search time of shunjilin/15PuzzleExternalMemorySearch."""
    heading(
        "Korf",
        "Peer",
        "Peer nodes",
        "Peer s",
        "Peer memory",
        "Ours nodes",
        "Ours s",
        "Ours memory",
        "Ratio",
    )
    for number, name in ((number, name) for number in instances for name in peers):
        board, length = korf_boards(korf)[number]
        options = f"--search={'idastar' if name == 'idastar' else 'astar'}", "--heuristic=manhattan"
        our_tiles("1 0 " + " ".join(map(str, range(2, 16))), 1, *options)  # compiles
        with new_store() as folder:
            peer = run(
                solver, name, stdin=f"4 4\n{board}\n{' '.join(map(str, range(16)))}\n", cwd=folder
            )
        seconds, nodes = (
            peer.figure(r'search wall time \(s\)"\s+"([\d.]+)'),
            peer.figure(r'total nodes expanded"\s+"(\d+)'),
        )
        we = our_tiles(board, length, *options, "--memory=512MiB")
        row(
            number,
            name,
            int(nodes),
            seconds,
            peer.peak,
            we.results[0]["expanded"],
            we.seconds,
            we.peak,
            seconds / we.seconds,
        )


@main.command()
@click.argument(
    "folder", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)
)
@korf_argument
def korf100(folder: Path, korf: Path) -> None:
    """The default against LenKagamine/15puzzle, built in FOLDER, with both sides' tables cached."""
    boards, lengths = zip(*korf_boards(korf).values(), strict=True)
    turned = [" ".join(str(-int(tile) % 16) for tile in board.split()[::-1]) for board in boards]

    def both(count: int) -> tuple[Run, Run]:
        text = "\n".join([f"4 4 {count}", *turned[:count], ""])  # its goal has the blank last
        peer = run(folder / "bin" / "puzzle", "-d", "databases/663-reg", stdin=text, cwd=folder)
        return peer, ours("tiles", "--json", "--goal=blank-first", stdin="\n".join(boards[:count]))

    both(3)
    peer, we = both(len(boards))
    assert tuple(result["length"] for result in we.results) == lengths
    assert tuple(map(int, re.findall(r"Solution: (\d+)", peer.output))) == lengths
    heading("Boards", "Peer s", "Peer memory", "Ours s", "Ours memory", "Ratio")
    row(len(boards), peer.seconds, peer.peak, we.seconds, we.peak, peer.seconds / we.seconds)


@main.command()
@click.option("--deal", "number", default=3)
def cluster(number: int) -> None:
    """A count on one and on two one-thread workers."""
    heading("Workers", "Seconds", "Speed-up", "Largest share", "Traffic, bytes a state")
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


@main.command()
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

    heading("Task", "Seconds", "Memory")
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
        os.environ["XDG_CACHE_HOME"] = str(folder.resolve())
        for name in "building", "with cached":
            timed(
                f"A 15-puzzle, {name} tables",
                "tiles",
                "--heuristic=pdb",
                stdin=deal(5001, "--tiles", "4x4"),
            )


if __name__ == "__main__":
    main()
