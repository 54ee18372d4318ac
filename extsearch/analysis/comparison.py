"""A comparison of searches as a table, or as records for CSV and JSON."""

from dataclasses import dataclass
from typing import Any

from extsearch.events import Result

COLUMNS = (
    "position",
    "search",
    "verdict",
    "length",
    "shortest",
    "lower_bound",
    "expanded",
    "generated",
    "seconds",
    "heuristic_ns",
    "heuristic_share",
    "remark",
    "moves",
)
_HEADINGS = ("Search", "Nodes", "Time ms", "Length", "h ns/node", "h share", "")
_MOVES_SHOWN = 100


@dataclass(frozen=True)
class Entry:
    name: str
    options: dict[str, Any]  # of `solve`
    result: Result
    shortest: bool | None  # None without a solution, or where no search could tell
    heuristic_ns: float | None  # for one node; None for a blind search

    @property
    def heuristic_share(self) -> float | None:
        """Of the search's time."""
        if self.heuristic_ns is None or not self.result.seconds:
            return None
        return min(self.heuristic_ns * 1e-9 * self.result.evaluated / self.result.seconds, 1.0)


class Comparison(list[Entry]):
    def __repr__(self) -> str:
        return "\n".join(table(self))


def remark(entry: Entry) -> str:
    result = entry.result
    if result.verdict == "unsolvable":
        return "no solution"
    if result.verdict == "aborted":
        return f"cut off: {result.note or 'out of time'}"
    return {True: "", False: "not shortest", None: "not proven shortest"}[entry.shortest]


def record(position: int, entry: Entry) -> dict[str, Any]:
    known = entry.result.as_json() | {
        "position": position,
        "search": entry.name,
        "shortest": entry.shortest,
        "heuristic_ns": entry.heuristic_ns,
        "heuristic_share": entry.heuristic_share,
        "remark": remark(entry),
    }
    return {column: known[column] for column in COLUMNS}


def csv_row(position: int, entry: Entry) -> list[Any]:
    return list((record(position, entry) | {"moves": " ".join(entry.result.moves or ())}).values())


def table(entries: list[Entry]) -> list[str]:
    rows = [_HEADINGS, *map(_cells, entries)]
    name_width, *widths, _ = (max(map(len, column)) for column in zip(*rows, strict=True))
    lines = [
        "  ".join([name.ljust(name_width), *map(str.rjust, figures, widths), said]).rstrip()
        for name, *figures, said in rows
    ]
    solutions = [
        f"{entry.name:{name_width}}  {_abridged(entry.result.moves)}"
        for entry in entries
        if entry.result.moves
    ]
    return [*lines, "", "Moves", *solutions] if solutions else lines


def _cells(entry: Entry) -> tuple[str, ...]:
    def shown(figure: float | None, style: str) -> str:
        return "-" if figure is None else format(figure, style)

    return (
        entry.name,
        shown(entry.result.expanded, ","),
        shown(entry.result.seconds * 1000, ",.1f"),
        shown(entry.result.length, ","),
        shown(entry.heuristic_ns, ".1f"),
        shown(entry.heuristic_share, ".1%"),
        remark(entry),
    )


def _abridged(moves: list[str]) -> str:
    if len(moves) <= _MOVES_SHOWN:
        return " ".join(moves)
    return f"{' '.join(moves[:20])} ... and {len(moves) - 20:,} more (all in --csv and --json)"
