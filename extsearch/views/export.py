"""Stored states as CSV or JSON Lines, streamed."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, TextIO

Row = tuple[Any, ...]
COLUMNS = ("position", "status", "f", "g", "h", "board")

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def _inert(text: str) -> str:
    """Text that a spreadsheet would run as a formula gets the usual leading quote."""
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text


def _in_batches(rows: Iterable[Row]) -> Iterator[list[Row]]:
    """One write for many rows, whether or not the stream is buffered."""
    rows = iter(rows)
    return iter(lambda: list(islice(rows, 1000)), [])


def write_csv(rows: Iterable[Row], out: TextIO) -> None:
    for batch in _in_batches(chain([COLUMNS], rows)):
        text = io.StringIO()
        cells = [(*row[:-1], _inert(row[-1])) for row in batch]
        csv.writer(text, lineterminator="\n").writerows(cells)
        out.write(text.getvalue())


def write_json_lines(rows: Iterable[Row], out: TextIO) -> None:
    for batch in _in_batches(rows):
        out.write("".join(json.dumps(dict(zip(COLUMNS, row, strict=True))) + "\n" for row in batch))
