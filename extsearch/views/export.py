"""Rows as CSV or JSON Lines, streamed."""

import csv
import json
from collections.abc import Iterable, Sequence
from operator import itemgetter
from typing import Any, TextIO

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def _inert(text: str) -> str:
    """Text that a spreadsheet would run as a formula gets the usual leading quote."""
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text


def write_csv(rows: Iterable[dict[str, Any]], columns: Sequence[str], out: TextIO) -> None:
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(columns)
    pick = itemgetter(*columns)
    writer.writerows([_inert(v) if type(v) is str else v for v in pick(row)] for row in rows)


def write_json_lines(rows: Iterable[dict[str, Any]], out: TextIO) -> None:
    out.writelines(json.dumps(row) + "\n" for row in rows)
