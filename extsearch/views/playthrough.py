"""Moves played on a board under the plain rules, for checking and for showing."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from extsearch.domain.puzzle import Puzzle, State
from extsearch.errors import IllegalMove
from extsearch.puzzles.gaps.puzzle import Gaps
from extsearch.puzzles.gaps.rules import GAP
from extsearch.puzzles.notation.text import counted
from extsearch.puzzles.tiles.puzzle import Tiles

SUIT_SIGNS = {"s": "♠", "h": "♥", "c": "♣", "d": "♦"}


class Piece(NamedTuple):
    name: str  # in native notation
    face: str  # a card's rank or a tile's number
    suit: str = ""  # its sign

    @property
    def red(self) -> bool:
        return self.suit in (SUIT_SIGNS["h"], SUIT_SIGNS["d"])


class Slide(NamedTuple):
    move: str  # in native notation
    source: int  # cells count row by row
    target: int


@dataclass(frozen=True)
class Playthrough:
    """All that a replay shows."""

    kind: str
    title: str
    width: int
    start: list[Piece | None]
    slides: list[Slide]
    won: bool

    def boards(self) -> Iterator[list[Piece | None]]:
        """The start, and the board after each slide."""
        board = self.start
        yield board
        for _, source, target in self.slides:
            board = board.copy()
            board[source], board[target] = None, board[source]
            yield board

    @property
    def ending(self) -> str:
        return outcome(self.won, len(self.slides))


def outcome(won: bool, moves: int) -> str:
    if won:
        return f"Won in {counted(moves, 'move')}"
    return f"Not won after {counted(moves, 'legal move')}"


def states(puzzle: Puzzle[State], moves: Iterable[str]) -> Iterator[State]:
    """The state after each move, up to an IllegalMove that says which and why."""
    state = puzzle.start
    for number, move in enumerate(moves, 1):
        try:
            state, _ = puzzle.play(state, move)
        except IllegalMove as why:
            raise IllegalMove(f"Move {number} is illegal: {why}") from None
        yield state


def play_through(puzzle: Puzzle[Any], moves: Iterable[str]) -> Playthrough:
    slides = []
    board = puzzle.start
    for after in states(puzzle, moves):
        name = next(name for name, child, _ in puzzle.successors(board) if child == after)
        changed = [cell for cell, content in enumerate(board) if content != after[cell]]
        source, target = sorted(changed, key=lambda cell: _piece(board[cell]) is None)
        slides.append(Slide(name, source, target))
        board = after
    won = puzzle.is_goal(board)
    assert isinstance(puzzle, Gaps | Tiles)
    if isinstance(puzzle, Gaps):
        title = f"Gaps, {puzzle.rules} rules"
    else:
        title = f"Sliding tiles, {puzzle.width}\u00d7{puzzle.height}"
    start = [_piece(content) for content in puzzle.start]
    return Playthrough(puzzle.kind, title, puzzle.width, start, slides, won)


def _piece(content: str | int) -> Piece | None:
    if isinstance(content, int):
        return Piece(str(content), str(content)) if content else None
    if content == GAP:
        return None
    return Piece(content, content[0].replace("T", "10"), SUIT_SIGNS[content[1]])
