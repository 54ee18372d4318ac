"""Moves played on a board under the plain rules, for checking and for showing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

from extsearch.domain.puzzle import Puzzle
from extsearch.domain.replay import best_line, final_lines
from extsearch.errors import InputError
from extsearch.puzzles.gaps.moon import aces_of
from extsearch.puzzles.gaps.puzzle import Gaps
from extsearch.puzzles.gaps.rules import GAP, width_of
from extsearch.puzzles.notation.text import counted
from extsearch.puzzles.tiles.puzzle import Tiles

SUIT_SIGNS = {"s": "♠", "h": "♥", "c": "♣", "d": "♦"}
_SUIT_NAMES = {"s": "spades", "h": "hearts", "c": "clubs", "d": "diamonds"}
_RANK_NAMES = {"A": "ace", "T": "10", "J": "jack", "Q": "queen", "K": "king"}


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
    words: str  # for a player to follow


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
        for _, source, target, _ in self.slides:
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


def require_pieces(puzzle: Puzzle[Any]) -> None:
    if not has_pieces(puzzle):
        raise InputError("--html draws Gaps and sliding tiles only: this puzzle is shown as text")


def play_through(puzzle: Puzzle[Any], moves: Sequence[str]) -> Playthrough:
    require_pieces(puzzle)
    (line,) = final_lines(puzzle, moves)
    slides = [_slide(puzzle, board, after) for board, after in pairwise(line.path())]
    start, won = [_piece(content) for content in puzzle.start], puzzle.is_goal(line.state)
    return Playthrough(puzzle.kind, _title(puzzle), _width(puzzle), start, slides, won)


def in_words(puzzle: Puzzle[Any], state: Any, move: str) -> str:
    """What a move takes from where to where. Other puzzles' moves have only their names."""
    return _slide(puzzle, state, puzzle.play(state, move)[0]).words if has_pieces(puzzle) else ""


def _width(puzzle: Puzzle[Any]) -> int:
    return puzzle.width if isinstance(puzzle, Tiles) else width_of(puzzle.start)


def _title(puzzle: Puzzle[Any]) -> str:
    if isinstance(puzzle, Gaps):
        return "Blue Moon or Red Moon" if aces_of(puzzle.start) else f"Gaps, {puzzle.rules} rules"
    return f"Sliding tiles, {_width(puzzle)}\u00d7{len(puzzle.start) // _width(puzzle)}"


def _slide(puzzle: Puzzle[Any], board: Any, after: Any) -> Slide:
    name = next(name for name, child, _ in puzzle.successors(board) if child == after)
    changed = [cell for cell, content in enumerate(board) if content != after[cell]]
    source, target = sorted(changed, key=lambda cell: _piece(board[cell]) is None)
    width = _width(puzzle)

    def place(cell: int) -> str:
        return f"row {cell // width + 1}, column {cell % width + 1}"

    if isinstance(puzzle, Tiles):
        direction = {-1: "left", 1: "right", -width: "up", width: "down"}[target - source]
        words = f"tile {board[source]} in {place(source)} slides {direction}"
    else:
        words = f"the {_card_name(board[source])} goes from {place(source)} to {place(target)}"
        words += f", after the {_card_name(board[target - 1])}" if target % width else ""
    return Slide(name, source, target, words)


def _card_name(card: str) -> str:
    return f"{_RANK_NAMES.get(card[0], card[0])} of {_SUIT_NAMES[card[1]]}"


def _piece(content: str | int) -> Piece | None:
    if isinstance(content, int):
        return Piece(str(content), str(content)) if content else None
    if content == GAP:
        return None
    return Piece(content, content[0].replace("T", "10"), SUIT_SIGNS[content[1]])
