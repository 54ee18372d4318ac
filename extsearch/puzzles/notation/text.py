"""From bytes to plain lines of text, and users' words in messages."""

import io
import re
import unicodedata
from collections.abc import Iterator
from typing import BinaryIO

from extsearch.errors import InputError

LONGEST_LINE = 65_536
LONGEST_JSON = 50_000_000  # characters: a whole data set is often one line

_BINARY = re.compile(r"[\x00-\x08\x0e-\x19]")
_LOOKALIKES = str.maketrans(
    dict.fromkeys("\ufeff\u200b\u200c\u200d\u200e\u200f\u2060\ufe0e\ufe0f\u00ad", "")
    | dict.fromkeys("\u2018\u2019", "'")
    | dict.fromkeys("\u201c\u201d\u201e", '"')
    | dict.fromkeys("\u2502\u2503\u2551", "|")
)
_COLOURS = re.compile(r"\x1b\[[\d;]*m")
_COMMENT = re.compile(r"\#|//|^\s*%|\x1a|^Solution is")
_NO_COMMENT = re.compile(
    r"""\#(?:N/A|[A-Z/0]+[!?])  # a spreadsheet's damaged cell
      | (?<=[a-z]{3}\ )\#\d     # as in "Puzzle #3"
      | (?:(?<=,http:)|(?<=,https:))//  # a web address in CSV""",
    re.VERBOSE,
)


def read_lines(stream: BinaryIO, longest: int = LONGEST_LINE) -> Iterator[str]:
    """The lines of UTF-8 text, each as soon as it arrives. The stream is left open."""
    text = io.TextIOWrapper(stream, encoding="utf-8-sig", errors="replace")
    try:
        for number, line in enumerate(iter(lambda: text.readline(longest + 1), ""), 1):
            limit = LONGEST_JSON if line.startswith(("[", "{")) else longest
            if longest < len(line) <= limit and not line.endswith("\n"):
                line += text.readline(limit + 1 - len(line))
            if _BINARY.search(line):
                raise InputError(f"line {number}: binary data or UTF-16: save it as UTF-8 text")
            if len(line) > limit:
                raise InputError(
                    f"line {number}: longer than {limit} characters: give a row or a board a line"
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
    """The plain line, up to a comment that is not within quotes."""
    line = plain(line)
    quotes = scanned = 0
    for mark in _COMMENT.finditer(line):
        quotes += line.count('"', scanned, mark.start())
        scanned = mark.start()
        if quotes % 2 == 0 and not _NO_COMMENT.match(line, scanned):
            return line[:scanned]
    return line


def quoted(word: str) -> str:
    """A user's word, made safe and short for a message."""
    hint = " (save the text as UTF-8)" if "\ufffd" in word else ""
    return repr(word if len(word) <= 20 else word[:20] + "...") + hint


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
