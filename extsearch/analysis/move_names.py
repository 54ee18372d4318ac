"""Moves in a text. A user's names for them may hold anything, so the rules guide the reading."""

import heapq
import re
from collections.abc import Hashable, Iterable, Iterator
from typing import Any, NamedTuple, TypeAlias

from extsearch.domain.built_in import BuiltIn
from extsearch.domain.puzzle import Puzzle
from extsearch.domain.replay import MAX_LINES, lines_of_play
from extsearch.errors import IllegalMove, InputError
from extsearch.events import Result
from extsearch.puzzles.notation.text import uncommented
from extsearch.views.escaping import printable

Moves: TypeAlias = str | Iterable[Any] | Result

_NOT_A_MOVE = re.compile(
    r"""^\s*moves?\s*[:=]                 # a label
      | (?<!\S)\d+[.):](?=\s+\S)          # a move's number
      | (?<!\S)(?:-+>?|\u2192)(?!\S)      # a dash or an arrow""",
    re.IGNORECASE | re.VERBOSE,
)
_MOVE = re.compile(r"""[^\s,;.\[\]"'()]+(?:\(\d\))?""")  # a Gaps row may follow in brackets
_BETWEEN_MOVES = re.compile(r"""[\s,;\[\]"']|\d+[.):](?=\s)|(?:->|\u2192)(?=\s)|(?i:moves?:)""")
_END_OF_MOVE = re.compile(r"""[\s,;\]"']|\.?$""")
_COMMENT_LINE = re.compile(r"^\s*#\s.*", re.MULTILINE)


class _Reading(NamedTuple):
    """A way to read the text up to some place."""

    state: Any
    move: str = ""
    before: "_Reading | None" = None

    def moves(self) -> list[str]:
        moves, reading = [], self
        while reading.before:
            moves.append(reading.move)
            reading = reading.before
        return moves[::-1]


def named_moves(moves: Moves, puzzle: Puzzle[Any]) -> list[str]:
    if isinstance(moves, Result):
        if moves.moves is None:
            raise InputError(f"this result has no moves: it is {moves.verdict}")
        return moves.moves
    if isinstance(moves, str):
        return split_moves(moves) if isinstance(puzzle, BuiltIn) else moves_in(moves, puzzle)
    return [str(move) for move in moves]


def split_moves(text: str) -> list[str]:
    """For a built-in puzzle, whose moves are single words."""
    lines = (_NOT_A_MOVE.sub(" ", uncommented(line)) for line in text.splitlines())
    return [move for line in lines for move in _MOVE.findall(line)]


def moves_in(text: str, puzzle: Puzzle[Any]) -> list[str]:
    """The text as the moves' names or in the puzzle's own notation, whichever gets further."""
    text = _COMMENT_LINE.sub("", text).strip()
    named = _as_names(" ".join(text.split()), puzzle)
    won, legal = _progress(puzzle, named)
    try:
        written = None if won else puzzle.read_moves(text)
    except IllegalMove:
        if not legal:
            raise
        written = None
    return written if written and _progress(puzzle, written) >= (won, legal) else named


def _progress(puzzle: Puzzle[Any], moves: list[str]) -> tuple[bool, int]:
    """Whether the moves win, and how many of them are legal."""
    played = -1
    try:
        for lines in lines_of_play(puzzle, moves):  # noqa: B007 (only the last is wanted)
            played += 1
    except IllegalMove:
        return False, played
    return any(puzzle.is_goal(line.state) for line in lines), played


def _as_names(text: str, puzzle: Puzzle[Any]) -> list[str]:
    """Legal moves for as much of the text as can be, and then the word that is none."""
    readings: dict[int, dict[Hashable, _Reading]] = {0: {None: _Reading(puzzle.start)}}
    places = [0]
    while places:
        place = heapq.heappop(places)
        furthest = list(readings.pop(place).values())
        if len(furthest) > MAX_LINES:
            raise InputError(f"the moves can be read in more than {MAX_LINES:,} ways")
        for end, reading in _read_on(text, place, furthest, puzzle):
            if end not in readings:
                heapq.heappush(places, end)
            readings.setdefault(end, {}).setdefault(puzzle.hashable(reading.state), reading)
    best = max(furthest, key=lambda reading: puzzle.is_goal(reading.state))
    rest = text[place:].removesuffix(".").split(maxsplit=1)
    return best.moves() + [word.rstrip(",;") for word in rest[:1]]


def _read_on(
    text: str, place: int, readings: Iterable[_Reading], puzzle: Puzzle[Any]
) -> Iterator[tuple[int, _Reading]]:
    """Each reading that is one move or one separator longer, and where it ends."""
    separator = _BETWEEN_MOVES.match(text, place)
    for reading in readings:
        if place < len(text) and text[place] != " ":
            for move, child, _ in puzzle.successors(reading.state):
                for name in {" ".join(each.split()) for each in (move, printable(move, keep=""))}:
                    end = place + len(name)
                    if name and text.startswith(name, place) and _END_OF_MOVE.match(text, end):
                        yield end, _Reading(child, move, reading)
        if separator:
            yield separator.end(), reading
