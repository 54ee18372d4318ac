"""Are these moves legal, and do they win?"""

from dataclasses import dataclass
from typing import Any

from extsearch.analysis.move_names import Moves, named_moves
from extsearch.domain.replay import Line, best_line, lines_of_play
from extsearch.errors import IllegalMove
from extsearch.puzzles.registry import as_puzzle
from extsearch.views.escaping import printable
from extsearch.views.playthrough import outcome


@dataclass(frozen=True, repr=False)
class Check:
    """True if the moves are legal and win."""

    won: bool
    length: int  # of the moves that were legal
    cost: int
    state: Any  # after those
    board: str  # its drawing
    error: str | None = None  # which move was illegal, and why

    def __bool__(self) -> bool:
        return self.won

    def __repr__(self) -> str:
        report = printable(self.error or outcome(self.won, self.length, self.cost), keep="")
        return report if self.won else f"{report}\n{printable(self.board)}"


def check(puzzle: Any, moves: Moves) -> Check:
    """Play the moves under the plain rules. An illegal one is reported, not raised."""
    puzzle = as_puzzle(puzzle)
    length, lines, error = 0, [Line(puzzle.start)], None
    try:
        for played in enumerate(lines_of_play(puzzle, named_moves(moves, puzzle))):
            length, lines = played
    except IllegalMove as fault:
        error = str(fault)
    line = best_line(puzzle, lines)
    won = not error and puzzle.is_goal(line.state)
    return Check(won, length, line.cost, line.state, puzzle.draw(line.state), error)
