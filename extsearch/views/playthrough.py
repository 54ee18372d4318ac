"""Moves played on a board under the plain rules, for checking and for showing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

from extsearch.domain.puzzle import Puzzle
from extsearch.domain.replay import best_line, final_lines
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
        return outcome(self.won, len(self.slides), len(self.slides))


def outcome(won: bool, moves: int, cost: int) -> str:
    if won:
        return f"Won in {counted(moves, 'move')}" + f", at a cost of {cost}" * (cost != moves)
    return f"Not won after {counted(moves, 'legal move')}"


def frames(puzzle: Puzzle[Any], moves: Sequence[str]) -> Iterator[tuple[str, str]]:
    """For any puzzle: each state as it draws it, after a caption that names the next move."""
    line = best_line(puzzle, final_lines(puzzle, moves))
    captions = [f"Move {number} of {len(moves)}: {move}" for number, move in enumerate(moves, 1)]
    captions.append(outcome(puzzle.is_goal(line.state), len(moves), line.cost))
    return ((text, puzzle.draw(state)) for text, state in zip(captions, line.path(), strict=True))


def has_pieces(puzzle: Puzzle[Any]) -> bool:
    """Whether its moves can be shown as slides, by `play_through`."""
    return isinstance(puzzle, Gaps | Tiles)


def play_through(puzzle: Puzzle[Any], moves: Sequence[str]) -> Playthrough:
    (line,) = final_lines(puzzle, moves)
    slides = []
    for board, after in pairwise(line.path()):
        name = next(name for name, child, _ in puzzle.successors(board) if child == after)
        changed = [cell for cell, content in enumerate(board) if content != after[cell]]
        source, target = sorted(changed, key=lambda cell: _piece(board[cell]) is None)
        slides.append(Slide(name, source, target))
    won = puzzle.is_goal(line.state)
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
