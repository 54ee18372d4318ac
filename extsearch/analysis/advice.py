"""What `hint` answers, as data and in words."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from extsearch.analysis.outlook import Verdict
from extsearch.puzzles.notation.text import counted
from extsearch.views.escaping import printable

_OUTCOMES = {"solved": "wins", "aborted": "undecided", "unsolvable": "loses"}  # in this order


@dataclass(frozen=True)
class Advice:
    """On one legal move."""

    move: str
    verdict: Verdict
    length: int | None  # of a shortest solution that begins with it, if that was asked for
    cost: int | None
    words: str  # what goes where, if the move's name does not say

    def as_json(self) -> dict[str, Any]:
        record = {"move": self.move, "verdict": self.verdict, "length": self.length}
        return record if self.cost == self.length else record | {"cost": self.cost}

    @property
    def outcome(self) -> str:
        if self.length is None:
            return _OUTCOMES[self.verdict]
        cost = f", at a cost of {self.cost}" if self.cost != self.length else ""
        return f"wins in {counted(self.length, 'move')}{cost}"


class Mistake(NamedTuple):
    """The move that lost the game."""

    move: str
    words: str
    words_instead: str


@dataclass(frozen=True, repr=False)
class Hint:
    verdict: Verdict  # of the position that was reached
    moves: list[Advice]
    played: int  # moves before that position
    board: str  # its drawing
    is_won: bool
    is_complete: bool  # the time limit has left nothing undecided
    lost_at: int | None = None  # the move that lost, from 1; 0 if the game was never winnable
    lost_by: int | None = None  # no later move than this lost it
    instead: str | None = None  # a move that would have won
    mistake: Mistake | None = None
    notes: list[str] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "lost_at": self.lost_at,
            "instead": self.instead,
            "moves": [advice.as_json() for advice in self.moves],
        }

    def __repr__(self) -> str:
        return "\n".join([self.report(), *(f"Note: {note}" for note in self.notes)])

    def report(self) -> str:
        lines = [self._summary(), *self._how_it_was_lost(), *self._table()]
        return "\n".join([printable(self.board), "", *(printable(x, keep="") for x in lines)])

    def _summary(self) -> str:
        if self.is_won:
            return "The game is won."
        state = {
            "solved": "can be won",
            "unsolvable": "is lost" if self.moves else "is lost: no move is left",
            "aborted": "could not be decided in the time given",
        }[self.verdict]
        opening = f"After {counted(self.played, 'move')}, the" if self.played else "The"
        return f"{opening} game {state}."

    def _how_it_was_lost(self) -> list[str]:
        if self.verdict != "unsolvable" or not self.played:
            return []
        if self.lost_at is None:
            return [f"It was lost by move {self.lost_by}; the time ran out before more was known."]
        if not self.mistake:
            return ["It could never have been won."]
        move, words, words_instead = self.mistake
        blame = f"Move {self.lost_at} lost it: {_explained(move, words)}"
        if self.instead is None:
            return [blame, "The game was won before that move."]
        return [blame, f"This would have won: {_explained(self.instead, words_instead)}"]

    def _table(self) -> list[str]:
        order = list(_OUTCOMES)
        moves = sorted(self.moves, key=lambda x: (order.index(x.verdict), x.cost is None, x.cost))
        names = max((len(advice.move) for advice in moves), default=0)
        outcomes = max((len(advice.outcome) for advice in moves), default=0)
        return [f"  {x.move:{names}}  {x.outcome:{outcomes}}  {x.words}".rstrip() for x in moves]


def _explained(move: str, words: str) -> str:
    return f"{move}, {words}" if words else move
