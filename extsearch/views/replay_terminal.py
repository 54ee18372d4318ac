"""A replay in the terminal."""

import time
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import Any

from rich.console import Console, Group
from rich.live import Live
from rich.text import Text

from extsearch.domain.puzzle import Puzzle
from extsearch.views.escaping import printable
from extsearch.views.playthrough import Piece, Playthrough, Slide, frames, has_pieces, play_through

CELL, _COLUMNS = 5, 80  # columns of text: of a card, and of a terminal


def show_moves(puzzle: Puzzle[Any], moves: Sequence[str], console: Console, delay: float) -> None:
    if has_pieces(puzzle):
        show(play_through(puzzle, moves), console, delay)
    else:
        _show_frames(frames(puzzle, moves), console, delay)


def show(game: Playthrough, console: Console, delay: float) -> None:
    """Animate the game in place. A pipe or a file gets every board in turn, with no delay."""
    steps = enumerate(zip_longest(game.boards(), game.slides))
    if not console.is_terminal or console.is_dumb_terminal:
        for done, (board, slide) in steps:
            rows = [" ".join(_label(board[c], c, slide) for c in row) for row in _rows(game)]
            lines = [_caption(game, done, slide), *(row.rstrip() for row in rows)]
            console.out("\n" * bool(done) + "\n".join(lines), highlight=False)
        return
    with Live(console=console, auto_refresh=False) as live:
        for done, (board, slide) in steps:
            live.update(_frame(game, done, board, slide), refresh=True)
            time.sleep(delay if slide else 0)


def _show_frames(captioned: Iterable[tuple[str, str]], console: Console, delay: float) -> None:
    """Print each caption and drawing in turn, with the delay only in a terminal."""
    for done, (caption, drawing) in enumerate(captioned):
        if done:
            time.sleep(delay if console.is_terminal else 0)
            console.out()
        console.out(printable(caption, keep=""), printable(drawing), sep="\n", highlight=False)


def _frame(game: Playthrough, done: int, board: list[Piece | None], slide: Slide | None) -> Group:
    lines = [Text(game.title, "bold"), Text()]
    has_room = game.width * (CELL + 1) <= _COLUMNS  # for a margin between cards
    for row in _rows(game):
        line = Text(no_wrap=True)
        for cell in row:
            line.append(_label(board[cell], cell, slide), _style(board[cell], cell, slide))
            line.append(" " * has_room)
        lines += [line, Text()]
    finish = "bold green" if game.won else "bold"
    return Group(*lines, Text(_caption(game, done, slide), "" if slide else finish))


def _rows(game: Playthrough) -> list[range]:
    return [range(first, first + game.width) for first in range(0, len(game.start), game.width)]


def _caption(game: Playthrough, done: int, slide: Slide | None) -> str:
    return f"Move {done + 1} of {len(game.slides)}: {slide.move}" if slide else game.ending


def _label(piece: Piece | None, cell: int, slide: Slide | None) -> str:
    """A cell's text. Brackets mark the next move, also where there is no colour."""
    face = (piece.face + piece.suit if piece else ".").rjust(CELL - 2)
    return f"[{face}]" if slide and cell in (slide.source, slide.target) else f" {face} "


def _style(piece: Piece | None, cell: int, slide: Slide | None) -> str:
    moving = slide is not None and cell in (slide.source, slide.target)
    if piece is None:
        return "bold gold1" if moving else "dim"
    return f"bold {'red3' if piece.red else 'grey3'} on {'gold1' if moving else 'grey93'}"
