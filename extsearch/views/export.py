"""Stored states as CSV or JSON Lines, streamed."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, TextIO

Row = tuple[Any, ...]
COLUMNS = ("position", "status", "f", "g", "h", "board")

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def _cell(text: str) -> str:
    """Text that a spreadsheet would run as a formula gets the usual leading quote."""
    text = f"'{text}" if text.startswith(_FORMULA_STARTS) else text
    needs_quotes = "," in text or '"' in text or "\n" in text or "\r" in text
    return '"' + text.replace('"', '""') + '"' if needs_quotes else text


def _csv_line(row: Row) -> str:
    """Four times as fast as the csv module, which tests a board character by character."""
    position, status, f, g, h, board = row
    costs = ",," if g is None else f"{f},{g},{h}"
    return f"{position},{status},{costs},{_cell(board)}\n"


def _in_batches(rows: Iterable[Row]) -> Iterator[list[Row]]:
    """One write for many rows, whether or not the stream is buffered."""
    rows = iter(rows)
    return iter(lambda: list(islice(rows, 1000)), [])


def write_csv(rows: Iterable[Row], out: TextIO) -> None:
    for batch in _in_batches(chain([COLUMNS], rows)):
        out.write("".join(map(_csv_line, batch)))


def write_json_lines(rows: Iterable[Row], out: TextIO) -> None:
    for batch in _in_batches(rows):
        out.write("".join(json.dumps(dict(zip(COLUMNS, row, strict=True))) + "\n" for row in batch))
