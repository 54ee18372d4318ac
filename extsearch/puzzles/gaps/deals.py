"""Numbered Gaps boards: PySolFC's Montana deals, and scrambles of a won board."""

import random
from collections.abc import Iterator

from pysol_cards.cards import createCards, ms_rearrange
from pysol_cards.random import LCRandom31, MTRandom

from extsearch.errors import InputError
from extsearch.puzzles.gaps.rules import (
    GAP,
    RANKS,
    ROWS,
    SUITS,
    WIDTHS,
    Board,
    takers,
    width_of,
)

NUMBERS = range(1, 10**20)  # PySolFC's game numbers have 20 digits at most
# PySolFC's boundary. pysol_cards.random.shuffle would count 32000 itself as Microsoft's.
MICROSOFT_NUMBERS = range(1, 32000)


def deal(number: int, columns: int = 13) -> Board:
    """PySolFC's deal of this number, without the ranks that a narrower board lacks."""
    _check(number, columns)
    if number in MICROSOFT_NUMBERS:
        cards = LCRandom31(number).shuffle(ms_rearrange(createCards(1)))
    else:
        cards = MTRandom(number).shuffle(createCards(1))
    return tuple(
        GAP if card.is_ace() else RANKS[card.rank - 2] + card.suit_s().lower()
        for card in reversed(cards)
        if card.rank <= columns
    )


def scramble(number: int, moves: int, columns: int = 13, rules: str = "standard") -> Board:
    """A board that can be won in `moves` moves or fewer, made by taking moves back."""
    _check(number, columns)
    chance = random.Random(number)
    suits = SUITS if rules == "fixed" else chance.sample(SUITS, ROWS)
    rows = ([rank + suit for rank in RANKS[: columns - 1]] + [GAP] for suit in suits)
    board = tuple(cell for row in rows for cell in row)
    seen = {board}
    last = GAP
    for _ in range(moves):
        options = [
            pair for pair in _earlier(board, rules) if pair[0] != last and pair[1] not in seen
        ]
        if not options:
            break
        last, board = chance.choice(options)
        seen.add(board)
    return board


def _earlier(board: Board, rules: str) -> Iterator[tuple[str, Board]]:
    """Each card that may just have moved, with a board that it may have moved on."""
    width = width_of(board)
    gaps = [cell for cell, content in enumerate(board) if content == GAP]
    for cell, card in enumerate(board):
        if card != GAP and (
            card[0] == "2" if cell % width == 0 else board[cell - 1][-1] == card[1]
        ):
            for gap in gaps:
                before = list(board)
                before[gap], before[cell] = card, GAP
                if card in takers(tuple(before), cell, rules):
                    yield card, tuple(before)


def _check(number: int, columns: int) -> None:
    if number not in NUMBERS:
        raise InputError(f"there is no deal {number}: they run from 1 to {NUMBERS[-1]}")
    if columns not in WIDTHS:
        raise InputError(f"a board has {WIDTHS[0]} to {WIDTHS[-1]} columns, not {columns}")
