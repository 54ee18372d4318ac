"""Gaps boards as text."""

from extsearch.errors import InputError
from extsearch.puzzles.gaps.rules import GAP, ROWS, WIDTHS, Board, deck, width_of


def read_board(text: str) -> Board:
    board = tuple(word.capitalize() if word != GAP else GAP for word in text.split() if word != "/")
    width = width_of(board)
    if width not in WIDTHS or sorted(board) != sorted(deck(width) + [GAP] * ROWS):
        raise InputError("not a Gaps board")
    return board


def write_board(board: Board) -> str:
    width = width_of(board)
    return "\n".join(" ".join(board[row * width : (row + 1) * width]) for row in range(ROWS))
