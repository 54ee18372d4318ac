"""Sliding tiles against the C++ peers, on Korf's instances."""

import re
from collections.abc import Sequence
from pathlib import Path

import click

from tools.benchmarks.harness import PROGRAM, Run, heading, new_store, ours, row, run


def korf_boards(file: Path) -> dict[int, tuple[str, int]]:
    """Lines of an instance's number, its tiles and its shortest length."""
    rows = [line.split() for line in file.read_text().splitlines() if line[:1].isdigit()]
    return {int(words[0]): (" ".join(words[1:-1]), int(words[-1])) for words in rows}


def our_tiles(board: str, length: int, *options: str) -> Run:
    we = ours("tiles", "--json", "--goal=blank-first", *options, stdin=board)
    assert we.results[0]["length"] == length
    return we


korf_argument = click.argument("korf", type=click.Path(exists=True, path_type=Path))


@click.command()
@click.argument("solver", type=PROGRAM)
@korf_argument
@click.argument("instances", nargs=-1, type=int, required=True)
@click.option("--peer", "peers", multiple=True, default=["astar"], help="An algorithm of SOLVER.")
def manhattan(solver: str, korf: Path, instances: Sequence[int], peers: Sequence[str]) -> None:
    """Our whole process against the search time of shunjilin/15PuzzleExternalMemorySearch."""
    heading(
        "Korf | Peer | Peer nodes | Peer s | Peer memory | Ours nodes | Ours s "
        "| Ours memory | Ratio"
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


@click.command()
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
    heading("Boards | Peer s | Peer memory | Ours s | Ours memory | Ratio")
    row(len(boards), peer.seconds, peer.peak, we.seconds, we.peak, peer.seconds / we.seconds)
