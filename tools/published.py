"""Reproduce published results with the shipped puzzles. The status is 1 if any differs.

DATA is the folder of the tables, which docs/shipped-puzzles.md lists.

    python -m tools.published DATA rush-hour
    python -m tools.published --log proofs.jsonl DATA freecell-proofs
"""

import csv
import json
import os
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click

from tools.benchmarks.harness import heading, new_store, row

Json = dict[str, Any]


@dataclass
class Reproduction:
    data: Path
    log: Path | None
    outcomes: Counter[str] = field(default_factory=Counter)
    seconds: float = 0.0  # of the processes that have ended
    peak_mib: int = 0

    def table(self, name: str) -> list[dict[str, str]]:
        lines = (self.data / f"{name}.tsv").read_text().splitlines()
        return list(csv.DictReader((x for x in lines if x[:1] != "#"), delimiter="\t"))

    def results(self, puzzle: str, positions: Sequence[str], *options: str) -> Iterator[Json]:
        """Each position's result: from the log if it is there, or else from one process."""
        keys = [" ".join([puzzle, *options, position]) for position in positions]
        logged = self._read_log()
        left = [text for text, key in zip(positions, keys, strict=True) if key not in logged]
        fresh = self._run(puzzle, left, options)
        with (self.log or Path(os.devnull)).open("a", buffering=1) as log:
            for key in keys:
                if (result := logged.get(key)) is None:
                    result = next(fresh)
                    log.write(json.dumps([key, result]) + "\n")
                yield result
        if left:
            next(fresh, None)  # lets the process end

    def _read_log(self) -> dict[str, Json]:
        if self.log is None or not self.log.exists():
            return {}
        whole_lines = self.log.read_bytes().split(b"\n")[:-1]
        os.truncate(self.log, sum(len(line) + 1 for line in whole_lines))
        return dict(map(json.loads, whole_lines))

    def _run(self, puzzle: str, positions: list[str], options: Sequence[str]) -> Iterator[Json]:
        command = [sys.executable, "-m", "extsearch", "run", puzzle, "--json", *options]
        began, answered = time.perf_counter(), 0
        with new_store() as folder, (folder / "remarks").open("w") as remarks:
            (folder / "positions").write_text("\n\n".join(positions))
            with subprocess.Popen(
                [*command, folder / "positions"],
                stdout=subprocess.PIPE,
                stderr=remarks,
                env=os.environ | {"XDG_CACHE_HOME": str(folder.resolve())},  # for unfinished stores
            ) as child:
                for line in child.stdout or ():
                    answered += 1
                    yield json.loads(line)
                usage = os.wait4(child.pid, 0)[2]
            if answered != len(positions):
                last_words = (folder / "remarks").read_text()[-2000:]
                raise click.ClickException(f"stopped after {answered} positions:\n{last_words}")
        self.seconds += time.perf_counter() - began
        self.peak_mib = max(self.peak_mib, usage.ru_maxrss >> 10)

    def compare(self, published: Any, ours: Any) -> str:
        """None stands for no answer."""
        if ours is None:
            outcome = "undecided"
        else:
            outcome = "new" if published is None else "equal" if ours == published else "DIFFERENT"
        self.outcomes[outcome] += 1
        return outcome

    def report(self, name: str, published: Any, ours: Any, seconds: Any = "") -> None:
        figures = ("-" if figure is None else figure for figure in (published, ours))
        row(name, *figures, self.compare(published, ours), seconds)


def begin_table(subject: str) -> None:
    heading(f"{subject} | Published | Ours | Outcome | Seconds")


def verdict_of(result: Json) -> str | None:
    """In the words of the FreeCell table."""
    if result["verdict"] == "invalid":
        raise click.ClickException(result["error"])
    return {"solved": "solvable", "unsolvable": "impossible"}.get(result["verdict"])


@click.group(help=__doc__, chain=True)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--log",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Keep each result in this file, and skip the positions that it has.",
)
@click.pass_context
def main(context: click.Context, data: Path, log: Path | None) -> None:
    context.obj = Reproduction(data, log)


@main.result_callback()
@click.pass_obj
def summarise(work: Reproduction, *_: Any, **__: Any) -> None:
    outcomes = ", ".join(f"{count:,} {outcome}" for outcome, count in work.outcomes.items())
    click.echo(f"\n{outcomes}; {work.seconds:,.1f} s, at most {work.peak_mib:,} MiB")
    sys.exit(1 if work.outcomes["DIFFERENT"] else 0)


@main.command()
@click.option("--max-states", default=15_000_000, show_default=True)
@click.option("--deal", "deals", multiple=True, help="This deal's row, whatever its size.")
@click.option("--memory", default="2GiB", show_default=True)
@click.pass_obj
def freecell_proofs(work: Reproduction, max_states: int, deals: Sequence[str], memory: str) -> None:
    """The reachable states of impossible deals."""
    proofs = [
        proof
        for proof in work.table("freecell_proofs")
        if (proof["deal"] in deals if deals else int(proof["states"]) <= max_states)
    ]
    if not proofs:
        raise click.UsageError("the table has no such row")
    positions = [f"{proof['deal']} cells={proof['cells']}" for proof in proofs]
    results = work.results("freecell", positions, "--count", f"--memory={memory}")
    begin_table("States of deal")
    for result, position, proof in zip(results, positions, proofs, strict=True):
        work.report(position, int(proof["states"]), result["states"], result["seconds"])


@main.command()
@click.option("--last", type=click.IntRange(1, 32_000), default=32_000, show_default=True)
@click.option("--cells", type=click.Choice([0, 3, 4]), default=4, show_default=True)
@click.pass_obj
def freecell_deals(work: Reproduction, last: int, cells: int) -> None:
    """The verdicts of Microsoft's deals. Only those that are unusual or differ get a row."""
    usual = "solvable" if cells else "impossible"
    table = work.table("freecell_verdicts")
    unusual = {int(deal["deal"]): deal["verdict"] for deal in table if int(deal["cells"]) == cells}
    positions = [f"{deal} cells={cells}" for deal in range(1, last + 1)]
    begin_table("Deal")
    for deal, result in enumerate(work.results("freecell", positions, "--search=any"), 1):
        if deal in unusual or verdict_of(result) != usual:
            work.report(str(deal), unusual.get(deal, usual), verdict_of(result), result["seconds"])
        else:
            work.compare(usual, verdict_of(result))


@main.command()
@click.option("-t", "--time-limit", default=60.0, show_default=True)
@click.pass_obj
def freecell_intractable(work: Reproduction, time_limit: float) -> None:
    """The deals that were left undecided with 0 or 3 cells."""
    positions = [
        f"{deal['deal']} cells={deal['cells']}"
        for deal in work.table("freecell_verdicts")
        if deal["verdict"] == "intractable" and deal["cells"] in ("0", "3")
    ]
    results = work.results("freecell", positions, "--search=any", f"--time-limit={time_limit}")
    heading("Deal | Ours | Expanded | Outcome | Seconds")
    for result, position in zip(results, positions, strict=True):
        verdict = verdict_of(result)
        outcome = work.compare(None, verdict)
        row(position, verdict or "-", result["expanded"], outcome, result["seconds"])


@main.command()
@click.option("-t", "--time-limit", default=10.0, show_default=True)
@click.pass_obj
def sokoban(work: Reproduction, time_limit: float) -> None:
    """The fewest pushes of the Microban levels."""
    levels = work.table("microban_pushes")
    positions = [level["level_xsb"] for level in levels]
    results = work.results("sokoban", positions, f"--time-limit={time_limit}")
    begin_table("Pushes of level")
    for result, level in zip(results, levels, strict=True):
        published = None if level["pushes"] == "-" else int(level["pushes"])
        ours = result["cost"] if result["optimal"] else verdict_of(result)
        work.report(level["level"], published, ours, result["seconds"])


@main.command()
@click.pass_obj
def rush_hour(work: Reproduction) -> None:
    """Shortest solutions and clusters."""
    boards = work.table("rush_hour")
    for column, key, options in ("moves", "cost", []), ("cluster", "states", ["--count"]):
        results = work.results("rush-hour", [board["board"] for board in boards], *options)
        begin_table(f"{column.title()} of board")
        for result, board in zip(results, boards, strict=True):
            work.report(board["board"], int(board[column]), result[key], result["seconds"])


@main.command()
@click.pass_obj
def peg(work: Reproduction) -> None:
    """The English board's positions after each number of jumps, up to symmetry."""
    layers = work.table("peg_english")
    (result,) = work.results("peg", ["english"], "--by-depth")
    begin_table("Positions after jumps")
    for ours, layer in zip(result["by_depth"], layers, strict=True):
        work.report(layer["jumps"], int(layer["canonical"]), ours)


@main.command()
@click.option("--last", default=11, show_default=True, help="The most pancakes.")
@click.pass_obj
def pancake(work: Reproduction, last: int) -> None:
    """The stacks at each number of flips."""
    stacks = [stack for stack in work.table("pancake_layers") if int(stack["n"]) <= last]
    positions = [" ".join(map(str, range(1, int(stack["n"]) + 1))) for stack in stacks]
    results = work.results("pancake", positions, "--by-depth")
    begin_table("Layers of pancakes")
    for result, stack in zip(results, stacks, strict=True):
        ours = " ".join(map(str, result["by_depth"]))
        work.report(stack["n"], stack["layers"], ours, result["seconds"])


if __name__ == "__main__":
    main()
