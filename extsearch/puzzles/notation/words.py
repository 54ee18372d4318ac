"""Cutting a line: into parts, which may be rows or the fields of a record, and into words."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

EMPTY = ""  # the cell between two delimiters
BLANK_MARKS = (
    *(mark * times for mark in "-_.*?=0x" for times in (1, 2, 3)),
    *("----", "____", "oo", "ooo"),
    *(dash * times for dash in "\u2013\u2014\u2212" for times in (1, 2)),
    *"\u00b7\u00d7\u2022\u25a1\u25a2\u2610",  # dots, a cross and empty boxes
    *("gap", "blank", "empty", "space", "none", "null", "nil", "nan"),
)
BRACKETS = "[]"  # stands for every kind, as a separator
ROW_SEPARATORS = (BRACKETS, "/", ";", "|")

_DELIMITERS = "|;\t,"
_TO_SPACES = str.maketrans(dict.fromkeys("[](){}<>\"'`", " "))
_TO_COMMAS = str.maketrans(dict.fromkeys(";|/\t", ","))
_BRACKET = re.compile(r"[\[\](){}]")
_EMPTY_BRACKETS = re.compile(r"""\[\s*\]|\(\s*\)|<\s*>|(?<![^\s,;\[(])(["'])\s*\1""")


def words_of(row: str) -> list[str]:
    """The words of a row, with EMPTY wherever delimiters enclose nothing."""
    if row.replace(" ", "").isalnum():
        return row.split()
    row = _EMPTY_BRACKETS.sub(" _ ", row).strip(" ")
    if row.startswith("|") and row.endswith("|"):  # a table's borders
        row = row[1:-1]
    elif row.endswith(("],", "),", "},", "];", ");", "};")):
        row = row[:-1]
    if "," in row or ";" in row or "|" in row:
        row = row.replace("\t", " ")
    fields = row.translate(_TO_SPACES).translate(_TO_COMMAS).split(",")
    if len(fields) == 1:
        return fields[0].split()
    return [word for field in fields for word in field.split() or [EMPTY]]


def spans(row: str) -> list[tuple[int, int]]:
    """Where each word of a row starts and ends, if only spaces part them."""
    if "," in row.translate(_TO_COMMAS):
        return []
    return [word.span() for word in re.finditer(r"\S+", row.translate(_TO_SPACES))]


def fields_of(line: str, delimiter: str) -> list[str]:
    if '"' not in line:
        return line.split(delimiter)
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return [line]


def cuts(line: str) -> Iterator[tuple[str, list[str]]]:
    """Each separator that cuts the line into parts of several words, with those parts."""
    separators = [separator for separator in "/" + _DELIMITERS if separator in line]
    for separator in separators + [BRACKETS] * bool(_BRACKET.search(line)):
        if separator == BRACKETS:
            parts = [part for part in _BRACKET.split(line) if part.strip(" \t\n,;")]
        else:
            parts = [part for part in fields_of(line, separator) if part.strip()]
        if len(parts) > 1 and any(len(part.strip(" \t\"'[]")) > 2 for part in parts):
            yield separator, parts


class Headings(NamedTuple):
    """The first line of a table."""

    delimiter: str
    names: list[str]

    @classmethod
    def of(cls, line: str) -> "Headings | None":
        delimiter = max(_DELIMITERS, key=line.count)
        if delimiter not in line or not any(map(str.isalnum, line)):
            return None
        return cls(delimiter, [name.strip() or "index" for name in fields_of(line, delimiter)])

    def record(self, line: str) -> list[tuple[str, str]]:
        """Each name with its text, if the line has these columns."""
        fields = fields_of(line, self.delimiter) if self.delimiter in line else []
        return (
            merged(zip(self.names, fields, strict=True)) if len(fields) == len(self.names) else []
        )


def merged(fields: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    """Fields such as t0, t1 and t2 as one field, in the order of their numbers."""
    columns = defaultdict(list)
    for name, text in fields:
        stem, numbers = _numbered(name)
        columns[stem].append((numbers, text))
    return [
        (stem, ";".join(text for _, text in sorted(texts, key=itemgetter(0))))
        for stem, texts in columns.items()
    ]


@lru_cache(maxsize=1024)
def _numbered(name: str) -> tuple[str, tuple[int, ...]]:
    pieces = re.split(r"(\d{1,9})", name)
    return "".join(pieces[::2]), tuple(map(int, pieces[1::2]))
