"""Decide a range of numbered Gaps deals, a row of a CSV file each, and summarise the win rate.

Run it again to go on: deals that the file has are skipped.

    python -m tools.census 1-1000 census.csv --search any -t 600
"""

import csv
import math
import statistics
from pathlib import Path
from typing import Any

import click

import extsearch

COLUMNS = ("deal", "rules", "search", "verdict", "shortest", "lower", "upper", "nodes", "seconds")
_Z_95 = statistics.NormalDist().inv_cdf(0.975)

Rows = dict[int, dict[str, str]]


def read_rows(file: Path) -> Rows:
    """A later row for a deal replaces an earlier. A last line that was cut short is left out."""
    lines = file.read_text().split("\n")[:-1] if file.exists() else []
    if file.exists() and file.stat().st_size and lines[:1] != [",".join(COLUMNS)]:
        raise click.ClickException(f"{file} is not a census")
    return {int(row["deal"]): row for row in csv.DictReader(lines)}


def write_rows(file: Path, rows: Rows) -> None:
    draft = file.with_name(f".{file.name}.new")
    with draft.open("w", newline="") as out:
        writer = csv.DictWriter(out, COLUMNS, lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows[deal] for deal in sorted(rows))
    draft.replace(file)


def row_of(deal: int, rules: str, search: str, result: extsearch.Result) -> list[Any]:
    verdict = (
        "solvable" if result.moves is not None else result.verdict.replace("aborted", "unknown")
    )
    bounds = result.length if result.optimal else None, result.lower_bound, result.length
    return [deal, rules, search, verdict, *bounds, result.expanded, f"{result.seconds:.2f}"]


def is_settled(row: dict[str, str]) -> bool:
    wanted = row["upper"] if row["search"] == "any" else row["shortest"]
    return row["verdict"] == "unsolvable" or bool(wanted)


def wilson_interval(wins: int, trials: int) -> tuple[float, float]:
    middle, whole = wins + _Z_95**2 / 2, trials + _Z_95**2
    spread = _Z_95 * math.sqrt(wins * (trials - wins) / trials + _Z_95**2 / 4)
    return (middle - spread) / whole, (middle + spread) / whole


def summary(rows: Rows) -> str:
    verdicts = [row["verdict"] for row in rows.values()]
    wins, losses, unknown = map(verdicts.count, ("solvable", "unsolvable", "unknown"))
    # An undecided deal counts as lost for the low end, and as won for the high end.
    low, high = wilson_interval(wins, len(rows))[0], wilson_interval(wins + unknown, len(rows))[1]
    seconds = [float(row["seconds"]) for row in rows.values()]
    median = statistics.median(seconds)
    lines = [
        f"{len(rows)} deals: {wins} solvable, {losses} unsolvable, {unknown} undecided",
        f"Win rate {wins / len(rows):.1%}, 95% interval {low:.1%} to {high:.1%}",
        f"Time {sum(seconds):.0f} s: median {median:.2f} s, longest {max(seconds):.0f} s",
    ]
    if lengths := [int(row["shortest"]) for row in rows.values() if row["shortest"]]:
        spread = f"{min(lengths)} to {max(lengths)} moves, mean {statistics.mean(lengths):.1f}"
        lines.append(f"{len(lengths)} proven shortest: {spread}")
        settled = sum(map(is_settled, rows.values()))
        lines.append(f"{settled} settled ({settled / len(rows):.1%})")
    return "\n".join(lines)


@click.command(help=__doc__)
@click.argument("deals")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--rules", type=click.Choice(["standard", "locked", "fixed"]), default="standard")
@click.option("--search", type=click.Choice(["auto", "any"]), default="auto")
@click.option("--retry", is_flag=True, help="Also run the deals that were cut short.")
@click.option("-t", "--time-limit", type=float)
@click.option("--memory")
@click.option("--threads", type=int)
@click.option("--cluster")
def main(deals: str, file: Path, rules: str, search: str, retry: bool, **resources: Any) -> None:
    first, _, last = deals.partition("-")
    if not first.isdigit() or not (last or first).isdigit() or int(first) > int(last or first):
        raise click.BadParameter("write a number or a range, such as 1-100", param_hint="DEALS")
    rows = read_rows(file)
    if any((row["rules"], row["search"]) != (rules, search) for row in rows.values()):
        raise click.ClickException(f"{file} is a census with other --rules or another --search")
    numbers = range(int(first), int(last or first) + 1)
    left = [n for n in numbers if n not in rows or (retry and not is_settled(rows[n]))]
    puzzles = [extsearch.Gaps(extsearch.deal(number), rules) for number in left]
    write_rows(file, rows)
    with file.open("a", newline="", buffering=1) as out:
        writer = csv.writer(out, lineterminator="\n")
        for result in extsearch.solve_all(puzzles, search=search, **resources):
            writer.writerow(row_of(left[result.position - 1], rules, search, result))
    rows = read_rows(file)
    write_rows(file, rows)
    click.echo(summary({number: rows[number] for number in numbers}))


if __name__ == "__main__":
    main()
