"""Moves for `check` and `replay`: typed, or in the solver's text or JSON output."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from extsearch.analysis.move_names import split_moves
from extsearch.errors import InputError
from extsearch.puzzles.files import STDIN, lines_of, located

LONGEST_ANSWER = 20_000_000  # characters: a depth-first search prints long solutions

_VERDICT = re.compile(r"\s*(?:Solution is\b:?(.*)|(No solution|Search aborted|Reachable:.*))", re.I)
_JSON_OBJECT = re.compile(r'\s*\{\s*("|\}|$)')  # a user's move may begin with a brace too


class Answer(NamedTuple):
    """What one position is to be played with."""

    moves: list[str] | str | None  # a text is still to be read; None where the solver gave none
    verdict: str = ""  # what it gave instead
    position: int | None = None  # where the output says


def read_answers(words: Sequence[str], as_text: bool = False) -> Iterator[Answer]:
    """From a command's arguments: moves, or one file's name. With none, from standard input."""
    file = words[0] if words else STDIN
    if len(words) > 1 or (file != STDIN and not _names_a_file(file)):
        yield from answers_in(" ".join(words).splitlines(), as_text)
        return
    try:
        yield from answers_in(lines_of(file, LONGEST_ANSWER), as_text)
    except InputError as error:
        raise located(error, file) from None


def answers_in(lines: Iterable[str], as_text: bool = False) -> Iterator[Answer]:
    """An answer for each verdict of the solver. A text with no verdict is one list of moves.

    `as_text` leaves texts whole, for a puzzle whose moves may have any names.
    """
    read = str.strip if as_text else split_moves
    typed: list[str] = []
    record = ""  # a JSON object, which may have been spread over lines
    is_solver_output = False
    length = 0  # of the current answer
    for number, line in enumerate(lines, 1):
        length += len(line) + 1
        if length > LONGEST_ANSWER:
            raise InputError(f"line {number}: more than {LONGEST_ANSWER} characters of moves")
        if record or (_JSON_OBJECT.match(line) if as_text else line.lstrip().startswith("{")):
            # In indented JSON, only the last closing brace starts its line.
            is_complete = line.rstrip().endswith("}") and not (record and line[0].isspace())
            record += line
            if is_complete:
                yield from _from_json(record, number)
                record, is_solver_output, length = "", True, 0
        elif found := _VERDICT.match(line):
            yield Answer(None, found[2]) if found[2] else Answer(read(found[1]))
            is_solver_output, length = True, 0
        elif line.startswith("Iteration f="):
            is_solver_output = True
        elif not is_solver_output:
            typed.append(line)
    if record:
        raise InputError("the JSON output is cut short")
    if not is_solver_output and (moves := read("\n".join(typed))):
        yield Answer(moves)


def _names_a_file(word: str) -> bool:
    """Pipes count, and so does a missing file whose name has a usual ending."""
    if os.path.exists(word):  # noqa: PTH110 (moves may be too long for a Path)
        return not Path(word).is_dir()
    return bool(re.search(r"\.(txt|jsonl?|out|log|sol|csv|moves)$", word))


def _from_json(text: str, line: int) -> Iterator[Answer]:
    try:
        record: dict[str, Any] = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"line {line}: not the solver's JSON: {error}") from None
    verdict, moves = record.get("verdict", "solved"), record.get("moves")
    position = record["position"] if isinstance(record.get("position"), int) else None
    if isinstance(moves, list) and (moves or verdict == "solved"):
        yield Answer([str(move) for move in moves], position=position)
    elif verdict == "solved":
        raise InputError(f"line {line}: this JSON has no list of moves")
    elif verdict != "invalid":  # like the text output, which has nothing for a bad position
        yield Answer(None, str(verdict), position)
