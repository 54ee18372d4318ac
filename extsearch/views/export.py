"""Rows as CSV or JSON Lines, streamed."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from operator import itemgetter
from typing import Any, TextIO

Row = dict[str, Any]

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def _inert(text: str) -> str:
    """Text that a spreadsheet would run as a formula gets the usual leading quote."""
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text


def _in_batches(rows: Iterable[Row]) -> Iterator[list[Row]]:
    """One write for many rows, whether or not the stream is buffered."""
    rows = iter(rows)
    return iter(lambda: list(islice(rows, 1000)), [])


def write_csv(rows: Iterable[Row], columns: Sequence[str], out: TextIO) -> None:
    pick = itemgetter(*columns)
    for batch in _in_batches(chain([dict(zip(columns, columns, strict=True))], rows)):
        text = io.StringIO()
        cells = ([_inert(v) if type(v) is str else v for v in pick(row)] for row in batch)
        csv.writer(text, lineterminator="\n").writerows(cells)
        out.write(text.getvalue())


def write_json_lines(rows: Iterable[Row], out: TextIO) -> None:
    for batch in _in_batches(rows):
        out.write("".join(json.dumps(row) + "\n" for row in batch))
