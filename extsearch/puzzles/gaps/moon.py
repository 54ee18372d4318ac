"""Blue Moon and Red Moon: boards with an ace at the head of each row, which gives the row its suit.

Without its aces, and with its rows sorted by suit, such a board is one under the `fixed` rules.
These functions go between the two. They take a board without aces too, and leave it as it is.
"""

from collections.abc import Iterator

from extsearch.puzzles.gaps.rules import ROWS, SUITS, Board, moves, width_of

GAMES = ("montana", "blue-moon", "red-moon")  # as PySolFC calls them; the first is plain Gaps
ACES = tuple("A" + suit for suit in SUITS)


def aces_of(board: Board) -> Board:
    """The aces from the top row down, or none."""
    return board[:: width_of(board)] if board[0] in ACES else ()


def without_aces(board: Board) -> Board:
    """The board as the `fixed` rules and the kernels have it."""
    if not (aces := aces_of(board)):
        return board
    rows = dict(zip(aces, _rows(board), strict=True))
    return tuple(cell for ace in ACES for cell in rows[ace][1:])


def with_aces(board: Board, aces: Board) -> Board:
    """The way back from `without_aces`."""
    if not aces:
        return board
    rows = dict(zip(ACES, _rows(board), strict=True))
    return tuple(cell for ace in aces for cell in (ace, *rows[ace]))


def players_moves(board: Board, rules: str) -> Iterator[tuple[str, Board]]:
    """Each legal move and the board after it. A 2 is named with the row of its ace."""
    aces = aces_of(board)
    if not aces:
        return moves(board, rules)
    return (
        (_in_row_of_ace(name, aces), with_aces(after, aces))
        for name, after in moves(without_aces(board), rules)
    )


def _in_row_of_ace(move: str, aces: Board) -> str:
    return f"{move[:2]}{aces.index('A' + move[1]) + 1}" if move[0] == "2" else move


def _rows(board: Board) -> list[Board]:
    width = width_of(board)
    return [board[row * width : (row + 1) * width] for row in range(ROWS)]
