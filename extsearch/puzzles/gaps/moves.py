"""Moves as people type them, and why the rules refuse one."""

import re

from extsearch.errors import IllegalMove
from extsearch.puzzles.gaps.moon import ACES, aces_of, players_moves
from extsearch.puzzles.gaps.notation import SPELLINGS
from extsearch.puzzles.gaps.rules import GAP, RANKS, ROWS, SUITS, Board, width_of
from extsearch.puzzles.notation.text import plain, quoted

_WITH_ROW = re.compile(r"(.+?)[\s:@>(/\u2192-]*(?:r|row)?\s*(\d)\)?")


def play(board: Board, move: str, rules: str) -> Board:
    """The board after a move, or an IllegalMove that says why it cannot be made."""
    card, row = _read(move)
    if card in ACES:
        raise IllegalMove(f"{card} cannot move: no ace does")
    if card not in board:
        raise IllegalMove(f"{card} is not on a board of {width_of(board)} columns")
    options = {
        _place(after, card)[0]: after
        for name, after in players_moves(board, rules)
        if name[:2] == card
    }
    if row is None and len(options) > 1:
        raise IllegalMove(f"{card} needs its row: {' or '.join(card + str(to) for to in options)}")
    if row is None and options:
        (row,) = options
    if row in options:
        return options[row]
    if card[0] == RANKS[0] and not aces_of(board):
        raise IllegalMove(_why_not_first(board, card, row, rules))
    if options:
        raise IllegalMove(f"{card} can only go to row {min(options)}")
    raise IllegalMove(_why_not_after(board, card))


def _read(move: str) -> tuple[str, int | None]:
    word = plain(move).strip().lower()
    row = None
    if word not in SPELLINGS and (found := _WITH_ROW.fullmatch(word)):
        word, row = found[1], int(found[2])
    card = SPELLINGS.get(word, GAP)
    if card == GAP:
        raise IllegalMove(f"{quoted(move)} is not a move: name a card, such as 4d or 2s1")
    if row is not None and not 1 <= row <= ROWS:
        raise IllegalMove(f"there is no row {row}: they run from 1 to {ROWS}")
    return card, row


def _place(board: Board, card: str) -> tuple[int, int]:
    row, column = divmod(board.index(card), width_of(board))
    return row + 1, column + 1


def _why_not_first(board: Board, two: str, row: int | None, rules: str) -> str:
    if rules == "locked" and _place(board, two)[1] == 1:
        return f"{two} stands in column 1, where the locked rules keep it"
    if rules == "fixed":
        own = SUITS.index(two[1]) + 1
        if row not in (None, own):
            return f"under the fixed rules {two} can only go to row {own}"
        row = own
    if row is None:
        return f"{two} needs a gap in column 1, and there is none"
    first = board[(row - 1) * width_of(board)]
    return f"{two} needs a gap in column 1 of row {row}, but {first} is there"


def _why_not_after(board: Board, card: str) -> str:
    lower = ("A" + RANKS)[RANKS.index(card[0])] + card[1]
    needs = f"{card} needs a gap to the right of {lower}"
    row, column = _place(board, lower)
    if column == width_of(board):
        return f"{needs}, but {lower} is at the end of row {row}"
    occupant = board[board.index(lower) + 1]
    return (
        f"{card} already follows {lower}"
        if occupant == card
        else f"{needs}, but {occupant} is there"
    )
