"""Check every decided row of a table of known Gaps results.

python -m tools.truth tests/data/gaps_truth.tsv --heuristic misplaced --memory 512MiB
"""

import csv
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

import extsearch

TABLE = Path(__file__).parent.parent / "tests" / "data" / "gaps_truth.tsv"


@dataclass(frozen=True)
class Row:
    name: str
    rules: str
    verdict: str
    length: int | None
    reachable: int | None
    baseline_expanded: int
    board: str

    def puzzle(self, **options: Any) -> extsearch.Gaps:
        return extsearch.Gaps(self.board, self.rules, **options)


def decided_rows(table: Path = TABLE) -> list[Row]:
    lines = [line for line in table.read_text().splitlines() if not line.startswith("#")]
    return [
        Row(
            row["name"],
            row["rules"],
            row["verdict"],
            int(row["length"]) if row["length"] else None,
            int(row["reachable"]) if row["reachable"] else None,
            int(row["baseline_expanded"]),
            row["board"],
        )
        for row in csv.DictReader(lines, delimiter="\t")
        if row["verdict"] != "unknown"
    ]


def disagreements(row: Row, count: bool = True, **options: Any) -> list[str]:
    result, wrong = extsearch.solve(row.puzzle(), **options), []
    expected = (
        ("solved", row.length, True) if row.length is not None else ("unsolvable", None, False)
    )
    if (result.verdict, result.length, result.optimal) != expected:
        wrong.append(f"{result.verdict} in {result.length}, not {row.verdict} in {row.length}")
    if count and row.reachable:
        states = extsearch.solve(row.puzzle(), count=True, **options).states
        wrong += [f"{states} states, not {row.reachable}"] * (states != row.reachable)
    return wrong


@click.command(help=__doc__)
@click.argument("table", type=click.Path(exists=True, path_type=Path), default=TABLE)
@click.option("--heuristic", default="auto")
@click.option("--memory")
@click.option("--threads", type=int)
@click.option("--count/--no-count", default=True, help="Also count the reachable states.")
def main(table: Path, **options: Any) -> None:
    rows, failures = decided_rows(table), 0
    for row in rows:
        wrong = disagreements(row, **options)
        failures += bool(wrong)
        click.echo(f"{row.name} {row.rules}: {'; '.join(wrong) or 'right'}")
    click.echo(f"{len(rows) - failures} of {len(rows)} rows are right")
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
