"""The rules of Gaps in plain Python: they replay every solution and are the kernels' oracle."""

from collections import Counter
from collections.abc import Iterator
from itertools import permutations
from typing import TypeAlias

RANKS = "23456789TJQK"
SUITS = "shcd"
GAP = "g"
ROWS = 4
WIDTHS = range(3, 14)
RULES = ("standard", "locked", "fixed")

Board: TypeAlias = tuple[str, ...]  # cards such as "Td" and gaps, row by row


def width_of(board: Board) -> int:
    return len(board) // ROWS


def deck(width: int) -> list[str]:
    return [rank + suit for suit in SUITS for rank in RANKS[: width - 1]]


def next_card(card: str, width: int) -> str | None:
    """What a gap to the right of `card` takes."""
    if card == GAP or card[0] == RANKS[width - 2]:
        return None
    return RANKS[RANKS.index(card[0]) + 1] + card[1]


def takers(board: Board, gap: int, rules: str) -> list[str]:
    """The cards that may move into a gap."""
    width = width_of(board)
    row, column = divmod(gap, width)
    if column > 0:
        card = next_card(board[gap - 1], width)
        return [card] if card else []
    twos = ["2" + suit for suit in (SUITS[row] if rules == "fixed" else SUITS)]
    return [two for two in twos if rules != "locked" or board.index(two) % width > 0]


def moved(board: Board, card: str, gap: int) -> Board:
    after = list(board)
    after[gap], after[board.index(card)] = card, GAP
    return tuple(after)


def moves(board: Board, rules: str) -> Iterator[tuple[str, Board]]:
    """Each legal move's name and the board after it."""
    for gap, content in enumerate(board):
        if content == GAP:
            for card in takers(board, gap, rules):
                row = str(gap // width_of(board) + 1) if card[0] == "2" else ""
                yield card + row, moved(board, card, gap)


def is_won(board: Board, rules: str) -> bool:
    width = width_of(board)
    for row in range(ROWS):
        cards = board[row * width : (row + 1) * width - 1]
        suit = SUITS[row] if rules == "fixed" else cards[0][-1]
        if cards != tuple(rank + suit for rank in RANKS[: width - 1]):
            return False
    return True


def misplaced(board: Board, rules: str) -> int:
    """The cards out of place, under the best choice of a suit for each row."""
    width = width_of(board)
    placed = Counter(
        (cell // width, card[1])
        for cell, card in enumerate(board)
        if card != GAP and RANKS.index(card[0]) == cell % width
    )
    choices = [tuple(SUITS)] if rules == "fixed" else permutations(SUITS)
    return len(deck(width)) - max(sum(placed[row] for row in enumerate(each)) for each in choices)
