"""Lists and records in JSON or Python, which the standard library parses."""

import ast
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, TypeAlias

from extsearch.errors import InputError
from extsearch.puzzles.notation.text import LONGEST_JSON, uncommented

Line: TypeAlias = tuple[int, str]  # with its number

CONTAINERS = (list, tuple, dict)
OPENERS = ("[", "{", "(")
_LONGEST_LIST = 100  # lines, for a list of cells
_LONGEST_PYTHON = 2_000_000  # characters, each of which takes hundreds of bytes to parse
_LONGEST_CELL = 7  # characters: a longer item of a list is a row or a board


def joined(lines: Iterable[str]) -> Iterator[Line]:
    """Numbered lines, where a record, list or CSV field that is spread over lines counts as one.

    A list of lists or of records stays apart, so that it is read in constant memory.
    """
    spread: _Spread | None = None
    for number, line in enumerate(lines, 1):
        if spread and spread.is_broken_off_by(line):
            yield from spread.unfinished()
            spread = None
        if spread:
            spread.add(line)
        elif line.rstrip().endswith(("[", "{")) or '"' in line or "{" in line:
            spread = _Spread(number, line) if _opens(uncommented(line)) else None
        if not spread:
            yield number, line
        elif spread.is_closed:
            yield spread.whole()
            spread = None
    if spread:
        yield from spread.unfinished()


def _opens(line: str) -> bool:
    has_open_bracket = _depth(line) > 0 and (line.rstrip()[-1] in "[{" or _has_record(line))
    return has_open_bracket or (',"' in line and _quotes(line) % 2 == 1)


class _Spread:
    """Lines within brackets or quotes that are still open."""

    def __init__(self, number: int, line: str) -> None:
        self.number = number
        self.lines: list[str] = []
        self.depth = self.quotes = self.length = 0
        self.is_record = False
        self.add(line)

    def add(self, line: str) -> None:
        self.lines.append(line := uncommented(line))
        self.depth += _depth(line)
        self.quotes += _quotes(line)
        self.length += len(line) + 1
        if len(self.lines) <= 2:
            self.is_record = _has_record("".join(self.lines))

    @property
    def is_closed(self) -> bool:
        return self.depth <= 0 and self.quotes % 2 == 0

    def is_broken_off_by(self, line: str) -> bool:
        if self.is_record:  # by the next one, in JSON Lines
            goes_on = self.lines[-1].rstrip()[-1:] in ",:["
            return self.length > LONGEST_JSON or (line.startswith("{") and not goes_on)
        is_nested = line.lstrip().startswith(OPENERS) and self.quotes % 2 == 0
        return is_nested or not line.strip() or len(self.lines) > _LONGEST_LIST

    def whole(self) -> Line:
        return self.number, "\n".join(self.lines)

    def unfinished(self) -> Iterable[Line]:
        return [self.whole()] if self.is_record else enumerate(self.lines, self.number)


def _depth(text: str) -> int:
    return text.count("[") + text.count("{") - text.count("]") - text.count("}")


def _quotes(text: str) -> int:
    return text.count('"') - text.count('\\"')


def _has_record(text: str) -> bool:
    return text.partition("{")[2].lstrip()[:1] in ('"', "'") and ":" in text


def parsed(number: int, text: str) -> Any:
    """The list or record that the text is, or None. A broken record is an InputError."""
    text = text.strip().rstrip(",;")
    if not text.startswith(OPENERS):
        return None
    is_record = _has_record(text)
    is_plain_list = text.count("[") + text.count("(") < 2 and '"' not in text and "'" not in text
    if not is_record and (is_plain_list or _depth(text)):
        return None
    values = "[" * (1 - min(_depth(text), 0)) + text + "]"  # the last item may close its list
    try:
        items = json.loads(values)
    except ValueError as error:
        items = _python_list(values)
        if is_record and not items:
            line = number + getattr(error, "lineno", 1) - 1
            raise InputError(f"line {line}: broken JSON: {getattr(error, 'msg', error)}") from None
    return items[0] if len(items) == 1 else items or None


def _python_list(text: str) -> Any:
    with suppress(ValueError, SyntaxError, TypeError, MemoryError):
        if len(text) <= _LONGEST_PYTHON:
            return ast.literal_eval(text)
    return []


def cell_text(value: Any) -> str:
    return "" if value is None else str(value).strip()


def is_cell(value: Any) -> bool:
    return not isinstance(value, CONTAINERS) and len(str(value)) <= _LONGEST_CELL


def is_flat(value: Any) -> bool:
    """Whether it is a list that holds no list or record."""
    return isinstance(value, list | tuple) and not any(isinstance(v, CONTAINERS) for v in value)


def lines_of(value: Any) -> list[str]:
    """A number, a text, a flat list or a list of flat lists, as lines of text."""
    if not isinstance(value, CONTAINERS):
        return str(value).splitlines()
    if all(map(is_cell, value)):
        return [",".join(cell_text(item) or "_" for item in value)]
    return [line for item in value for line in lines_of(item)]
