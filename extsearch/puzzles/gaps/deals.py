"""Numbered Gaps boards: PySolFC's deals, and scrambles of a won board."""

import random
from collections.abc import Iterator
from itertools import chain, islice

from pysol_cards.cards import createCards, ms_rearrange
from pysol_cards.random import LCRandom31, MTRandom

from extsearch.errors import InputError
from extsearch.puzzles.gaps.moon import ACES, GAMES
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
_RED_MOON_ACES = ("Ac", "As", "Ah", "Ad")  # PySolFC's order of the suits


def deal(number: int, columns: int = 13, game: str = "montana") -> Board:
    """PySolFC's deal of this number, without the ranks above `columns`."""
    _check(number, columns)
    if game not in GAMES:
        raise InputError(f"unknown game {game!r}: choose from {', '.join(GAMES)}")
    cards = _shuffled(number, columns)
    if game == "red-moon":  # the aces are laid out first, each with a gap beside it
        rest = (card for card in cards if card not in ACES)
        rows = ((ace, GAP, *islice(rest, columns - 1)) for ace in _RED_MOON_ACES)
        return tuple(chain.from_iterable(rows))
    board = tuple(GAP if card in ACES else card for card in cards)
    if game == "blue-moon":  # the aces go to the heads of the rows, in the order of the deal
        cells = iter(board)
        rows = ((ace, *islice(cells, columns)) for ace in cards if ace in ACES)
        return tuple(chain.from_iterable(rows))
    return board


def _shuffled(number: int, columns: int) -> list[str]:
    """The cards in the order in which they are dealt."""
    if number in MICROSOFT_NUMBERS:
        cards = LCRandom31(number).shuffle(ms_rearrange(createCards(1)))
    else:
        cards = MTRandom(number).shuffle(createCards(1))
    return [
        ("A" + RANKS)[card.rank - 1] + card.suit_s().lower()
        for card in reversed(cards)
        if card.rank <= columns
    ]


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
