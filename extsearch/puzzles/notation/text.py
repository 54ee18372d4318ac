"""From bytes to lines, and from a line to its cells: what the readers of both puzzles share."""

import io
import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from extsearch.errors import InputError

LONGEST_LINE = 65_536
LONGEST_LIST = 100  # lines over which one bracketed list may be spread
EMPTY = ""  # the cell between two delimiters
BLANK_MARKS = (
    *(mark * times for mark in "-_.*?=0ox" for times in (1, 2, 3)),
    *("----", "____"),
    *(dash * times for dash in "\u2013\u2014\u2212" for times in (1, 2)),
    *"\u00b7\u2022\u25a1\u25a2\u2610",  # dots and empty boxes
    *("gap", "blank", "empty", "space", "none", "null", "nil", "nan"),
)

_BINARY = re.compile(r"[\x00-\x08\x0e-\x19]")
_LOOKALIKES = str.maketrans(
    dict.fromkeys("\ufeff\u200b\u200c\u200d\u200e\u200f\u2060\ufe0e\ufe0f\u00ad", "")
    | dict.fromkeys("\u2018\u2019\u201c\u201d\u201e", '"')
    | dict.fromkeys("\u2502\u2503\u2551", "|")
)
_COLOURS = re.compile(r"\x1b\[[\d;]*m")
_COMMENT = re.compile(
    r"""\#(?!N/A|[A-Z/0]+[!?])  # but a spreadsheet's #REF! is a damaged cell
      | // | ^\s*% | \x1a
      | ^Solution\ is""",
    re.VERBOSE,
)
_LABEL = re.compile(
    r"""^\W*?(?:row|line|r)\ ?\d\d?\b[:.)]?\ ?[,;\t|]?    # Row 1
      | ^\s*\d+(?::|\)|\.(?=\s+[^\s.]+(?:[\s,]|$)))(?=\s) # 1:  1)  1.
      | ^(?=[^:=]*[a-z]{2})[^:=]*[:=](?=\s*[\[(]|(?:\W+\w+){6})  # a board's name
      | \b(?:np\.)?array(?=\()""",
    re.IGNORECASE | re.VERBOSE,
)
_ROW_JOINS = tuple(map(re.compile, (r"[\])}]\s*,?\s*[\[({]", "/", ";", r"\|")))
_AROUND_LIST = re.compile(r"(?<=[\])}])\s*[,;]\s*$")
_BORDERS = re.compile(r"^(\s*)\|(.*)\|\s*$")
_EMPTY_BRACKETS = re.compile(r"""\[\s*\]|\(\s*\)|<\s*>|(?<![^\s,;\[(])(["'])\s*\1""")
_PUNCTUATION = re.compile(r"""[\[\](){}<>"'`]|(?<=[^\W_])-(?=[^\W_])""")
_DELIMITERS = re.compile(r"[,;|\t/]")
_WORD = re.compile(r"[^\s,;|/\[\](){}]+")


def read_lines(stream: BinaryIO, longest: int = LONGEST_LINE) -> Iterator[str]:
    """The lines of UTF-8 text, each as soon as it arrives. The stream is left open."""
    text = io.TextIOWrapper(stream, encoding="utf-8-sig", errors="replace")
    try:
        for number, line in enumerate(iter(lambda: text.readline(longest + 1), ""), 1):
            if _BINARY.search(line):
                raise InputError(f"line {number}: binary data or UTF-16: save it as UTF-8 text")
            if len(line) > longest:
                raise InputError(
                    f"line {number}: longer than {longest} characters: give a row or a board a line"
                )
            yield from line.splitlines()
    finally:
        if not stream.closed:
            text.detach()


def plain(text: str) -> str:
    """The text without colour codes, invisible characters and typographic variants."""
    text = _COLOURS.sub("", text)
    return text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_LOOKALIKES)


def uncommented(line: str) -> str:
    return _COMMENT.split(plain(line), maxsplit=1)[0]


def numbered(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Lines with their numbers. A list printed a cell a line is joined into one."""
    source = enumerate(lines, 1)
    for number, line in source:
        if line in ("* * *", "- - -"):  # rules, though they could be the gaps of a tiny board
            line = ""
        if line.rstrip().endswith("["):
            parts = [uncommented(line)]
            while "[" in parts[0] and "]" not in parts[-1] and len(parts) < LONGEST_LIST:
                if (following := next(source, None)) is None:
                    break
                parts.append(uncommented(following[1]).strip())
            line = " ".join(parts)
        yield number, line


def split_rows(line: str) -> list[str]:
    """The rows on a line, usually one, without comment and label. Columns keep their places."""
    line = _LABEL.sub(lambda label: " " * len(label[0]), uncommented(line))
    line = _BORDERS.sub(r"\1 \2", _AROUND_LIST.sub("", line))
    for join in _ROW_JOINS:
        if join.search(line):
            parts = [part for part in join.split(line) if part.strip()]
            sizes = [len(_WORD.findall(part)) for part in parts]
            stray = 1 < len(sizes) < 4 and max(sizes) - min(sizes) > 1  # as in "N/A"
            if 2 * sum(size > 1 for size in sizes) > len(sizes) and not stray:
                return parts
    return [line]


def split_cells(row: str) -> list[str]:
    """The words of a row, with EMPTY wherever delimiters enclose nothing."""
    row = _PUNCTUATION.sub(" ", _EMPTY_BRACKETS.sub(" _ ", row))
    if "," in row or ";" in row or "|" in row:
        row = row.replace("\t", " ")
    fields = _DELIMITERS.split(row)
    if len(fields) == 1:
        return row.split()
    return [word for field in fields for word in field.split() or [EMPTY]]


def spans(row: str) -> list[tuple[int, int]]:
    """Where each word of a row starts and ends, if only spaces part them."""
    if _DELIMITERS.search(row):
        return []
    return [word.span() for word in _WORD.finditer(_PUNCTUATION.sub(" ", row))]


def quoted(word: str) -> str:
    """A user's word, made safe and short for a message."""
    hint = " (save the text as UTF-8)" if "\ufffd" in word else ""
    return repr(word if len(word) <= 20 else word[:20] + "...") + hint


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
