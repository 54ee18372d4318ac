"""Playing named moves under the plain rules. Moves may share a name, so a game can branch."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from extsearch.domain.puzzle import Puzzle, State
from extsearch.errors import IllegalMove, InputError

MAX_LINES = 100_000


@dataclass(frozen=True, eq=False, repr=False)
class Line:
    """One way to play the moves so far."""

    state: Any
    cost: int = 0
    before: "Line | None" = None

    def path(self) -> list[Any]:
        """Its states, from the start."""
        states, line = [self.state], self
        while line.before:
            line = line.before
            states.append(line.state)
        return states[::-1]


def lines_of_play(puzzle: Puzzle[Any], moves: Iterable[str]) -> Iterator[list[Line]]:
    """The lines with distinct states or costs: at the start, and after each move.

    A move that no line allows is an IllegalMove that says which and why.
    """
    lines = [Line(puzzle.start)]
    yield lines
    for number, move in enumerate(moves, 1):
        after, refusals = {}, []
        for line in lines:
            try:
                for state, cost in puzzle.play_all(line.state, move):
                    total = line.cost + cost
                    after[puzzle.hashable(state), total] = Line(state, total, line)
            except IllegalMove as why:
                refusals.append(str(why))
        if not after:
            raise IllegalMove(f"Move {number} is illegal: {refusals[0]}")
        if len(after) > MAX_LINES:
            raise InputError(
                f"the first {number} moves can be played in more than {MAX_LINES:,} ways: "
                "give each move of a state a name of its own"
            )
        lines = list(after.values())
        yield lines


def final_lines(puzzle: Puzzle[Any], moves: Iterable[str]) -> list[Line]:
    return deque(lines_of_play(puzzle, moves), maxlen=1).pop()


def outcomes(puzzle: Puzzle[State], moves: Iterable[str]) -> list[tuple[State, int]]:
    """Each state that the moves can end in, with each cost that they can have on the way to it."""
    return [(line.state, line.cost) for line in final_lines(puzzle, moves)]


def best_line(puzzle: Puzzle[Any], lines: list[Line]) -> Line:
    """The cheapest that wins, or else the cheapest."""
    return min(lines, key=lambda line: (not puzzle.is_goal(line.state), line.cost))
