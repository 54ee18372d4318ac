"""A replay for Python: it plays in a notebook, and prints as text."""

from collections.abc import Sequence
from io import StringIO
from typing import Any

from rich.console import Console

from extsearch.analysis.move_names import Moves, named_moves
from extsearch.api import solve
from extsearch.domain.puzzle import Puzzle
from extsearch.domain.replay import final_lines
from extsearch.errors import InputError
from extsearch.puzzles.registry import as_puzzle
from extsearch.views.playthrough import has_pieces, play_through
from extsearch.views.replay_html import inline, page
from extsearch.views.replay_terminal import show_moves


class Replay:
    def __init__(self, puzzle: Puzzle[Any], moves: Sequence[str]) -> None:
        final_lines(puzzle, moves)  # an illegal move is an error now, and not when it is shown
        self._puzzle, self._moves = puzzle, moves

    def html(self) -> str:
        """A page that needs no other file."""
        return page(play_through(self._puzzle, self._moves))

    def _repr_html_(self) -> str | None:
        return inline(play_through(self._puzzle, self._moves)) if has_pieces(self._puzzle) else None

    def __repr__(self) -> str:
        text = StringIO()
        console = Console(file=text, force_terminal=False, force_jupyter=False)
        show_moves(self._puzzle, self._moves, console, delay=0)
        return text.getvalue().rstrip("\n")


def replay(puzzle: Any, moves: Moves | None = None, **options: Any) -> Replay:
    """Show the moves, or without any, the solution that `solve` finds with these options."""
    puzzle = as_puzzle(puzzle)
    if moves is not None and options:
        raise InputError(f"give moves or {', '.join(options)}, not both")
    if moves is None:
        moves = solve(puzzle, **options)
    return Replay(puzzle, named_moves(moves, puzzle))
