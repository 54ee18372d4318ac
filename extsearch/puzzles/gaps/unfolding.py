"""Between the states of a reduced search, which carry marks, and the boards that they stand for."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, pairwise

from extsearch.puzzles.gaps.packing import ASLEEP, FLOATING, pack
from extsearch.puzzles.gaps.rules import GAP, SUITS, Board, moved, takers, width_of


def _twos_in_first_column(board: Board) -> list[str]:
    column = board[:: width_of(board)]
    return ["2" + suit for suit in SUITS if "2" + suit in column]


def _gaps_in_first_column(board: Board) -> list[int]:
    return [cell for cell in range(0, len(board), width_of(board)) if board[cell] == GAP]


def _subsets(cards: Sequence[str]) -> Iterator[tuple[str, ...]]:
    return (some for size in range(len(cards) + 1) for some in combinations(cards, size))


def _sorted_into_pool(board: Board, twos: Sequence[str]) -> Board:
    cells = list(board)
    pool = sorted([*map(board.index, twos), *_gaps_in_first_column(board)])
    for cell, card in zip(pool, [*twos, *[GAP] * len(pool)], strict=False):
        cells[cell] = card
    return tuple(cells)


def forms(board: Board, floats: bool) -> Iterator[tuple[int, ...]]:
    """Every packed state that can stand for a board."""
    arrangements: list[tuple[Board, Sequence[str]]] = [(board, ())]
    twos = _twos_in_first_column(board)
    if floats and _gaps_in_first_column(board):
        arrangements.append((_sorted_into_pool(board, twos), ()))
    elif floats:
        arrangements += [(_sorted_into_pool(board, t), t) for t in _subsets(twos) if len(t) > 1]
    for arranged, floating in arrangements:
        gaps = [cell for cell, card in enumerate(arranged) if card == GAP]
        movers = [card for gap in gaps for card in takers(arranged, gap, "standard")]
        for sleepers in _subsets([card for card in movers if card[0] != "2"]):
            marks = dict.fromkeys(floating, FLOATING) | dict.fromkeys(sleepers, ASLEEP)
            yield pack(arranged, marks)


def with_shuffles(boards: list[Board], is_end: Callable[[Board], bool]) -> list[Board]:
    """Make a path on which 2s floated legal, by the fewest moves within the first column."""
    steps = [_step_between(before, after) for before, after in pairwise(boards)]
    paths, seen = deque([(0, [boards[0]])]), set()
    while True:
        done, path = paths.popleft()
        board, vacant = path[-1], _gaps_in_first_column(path[-1])
        if done == len(steps) and is_end(board):
            return path
        options = []
        if done < len(steps):
            card, cell = steps[done]
            gaps = vacant if card[0] == "2" else [cell]
            options += [(done + 1, card, g) for g in gaps if card in takers(board, g, "standard")]
        if done == len(steps) or card[0] in "23":  # no other move depends on the first column
            options += [(done, two, gap) for two in _twos_in_first_column(board) for gap in vacant]
        for progress, mover, gap in options:
            if (progress, child := moved(board, mover, gap)) not in seen:
                seen.add((progress, child))
                paths.append((progress, [*path, child]))


def _step_between(before: Board, after: Board) -> tuple[str, int]:
    """The card that moved, and its new cell."""
    floating = {GAP, *_twos_in_first_column(before)}
    return next(
        (card, cell)
        for cell, card in enumerate(after)
        if card != before[cell] and card not in floating
    )
