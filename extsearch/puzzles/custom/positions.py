"""Cutting a file into the texts of its positions, and telling on which line each begins."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeAlias

from extsearch.errors import InputError

Splitter: TypeAlias = Callable[[Iterator[str]], Iterable[str]]


class Part(NamedTuple):
    line: int  # on which it begins
    text: str


def split_at_blank_lines(
    lines: Iterator[str], comment_pattern: str | None, one_line_pattern: str | None
) -> Iterator[str]:
    block: list[str] = []
    for whole_line in lines:
        line = re.sub(comment_pattern, "", whole_line).rstrip() if comment_pattern else whole_line
        if whole_line and not line:
            continue  # a comment parts nothing
        stands_alone = one_line_pattern and re.fullmatch(one_line_pattern, line.strip(), re.I)
        if block and (stands_alone or not line):
            yield "\n".join(block)
            block = []
        if line and stands_alone:
            yield line.strip()
        elif line:
            block.append(line)
    if block:
        yield "\n".join(block)


def numbered_texts(lines: Iterable[str], split: Splitter) -> Iterator[Part]:
    """Each position's text, as soon as `split` has yielded it."""
    unclaimed: list[tuple[int, str]] = []  # lines that are read, and in no position so far
    number = 1

    def cleaned() -> Iterator[str]:
        for number, line in enumerate(lines, 1):
            line = line.lstrip("\ufeff").rstrip()  # joined files have the mark in the middle
            if line:
                unclaimed.append((number, line.strip()))
            yield line

    for text in split(cleaned()):
        if not isinstance(text, str):
            raise InputError(f"split_positions must yield strings, not {type(text).__name__}")
        first, *rest = [row.strip() for row in text.splitlines() if row.strip()] or [""]
        number = _claim(first, unclaimed) or (unclaimed[0][0] if unclaimed else number)
        for row in rest:
            _claim(row, unclaimed)
        yield Part(number, text)


def _claim(row: str, unclaimed: list[tuple[int, str]]) -> int | None:
    """Drop the lines up to the one that a row came from, perhaps with a comment cut off."""
    for at, (number, line) in enumerate(unclaimed):
        if line.startswith(row):
            del unclaimed[: at + 1]
            return number
    return None
