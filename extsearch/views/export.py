"""Stored states as CSV or JSON Lines, streamed."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice, repeat
from typing import TYPE_CHECKING, Any, TextIO

from extsearch.views.escaping import printable

if TYPE_CHECKING:
    from extsearch.runs.stored_states import StoredStates, Which

Row = tuple[Any, ...]
COLUMNS = ("position", "status", "f", "g", "h", "board")

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def on_one_line(board: str) -> str:
    return board.replace("\n", " / ")


def rows_of(positions: Iterable[tuple[int, "StoredStates"]], which: "Which") -> Iterator[Row]:
    return chain.from_iterable(
        zip(repeat(number), repeat(which), f, g, h, map(on_one_line, boards))
        for number, states in positions
        for f, g, h, boards in states.columns(which)
    )


def _cell(text: str) -> str:
    """Text that a spreadsheet would run as a formula gets the usual leading quote."""
    text = printable(text, keep="\t\n\r")
    text = f"'{text}" if text.startswith(_FORMULA_STARTS) else text
    needs_quotes = "," in text or '"' in text or "\n" in text or "\r" in text
    return '"' + text.replace('"', '""') + '"' if needs_quotes else text


def _csv_line(row: Row) -> str:
    """Four times as fast as the csv module, which tests a board character by character."""
    position, status, f, g, h, board = row
    costs = ",," if g is None else f"{f},{g},{h}"
    return f"{position},{status},{costs},{_cell(board)}\n"


def _json_line(row: Row) -> str:
    position, status, f, g, h, board = row
    f, g, h = ("null",) * 3 if g is None else (f, g, h)
    place = f'"position": {position}, "status": "{status}", "f": {f}, "g": {g}, "h": {h}'
    return f'{{{place}, "board": {json.dumps(board)}}}\n'


def _write(lines: Iterator[str], out: TextIO) -> None:
    """One write for many lines, whether or not the stream is buffered."""
    while text := "".join(islice(lines, 1000)):
        out.write(text)


def write_csv(rows: Iterable[Row], out: TextIO) -> None:
    _write(map(_csv_line, chain([COLUMNS], rows)), out)


def write_json_lines(rows: Iterable[Row], out: TextIO) -> None:
    _write(map(_json_line, rows), out)
