"""Where one position ends and the next begins, also if a row or a blank line is lost or astray."""

from typing import Any

from extsearch.puzzles.notation.dialect import Dialect
from extsearch.puzzles.notation.grid import Row


def first_height(dialect: Dialect[Any], rows: list[Row], pause: int, ended: bool) -> int:
    """How many of these rows make the first position, or 0 while that is uncertain.

    `pause` counts the other lines since the last row. `ended`: no more rows can join these.
    """
    pauses = [row.pause for row in rows[1:]]
    spacing = min(pauses, default=pause)  # some texts have a blank line after every row
    closed = ended or pause > spacing
    height = dialect.height(rows, closed)
    if height > len(rows) and not ended:
        return 0
    first = rows[:height]
    if len(first) == height and _evenly_spaced(first) and dialect.belong_together(first):
        return height

    # Something is amiss. Three signs tell of an end: a break, a board before it, a board after it.
    breaks = [between > spacing for between in pauses] + [closed]

    def signs_of_end(after: int) -> tuple[int, bool, int]:
        rest = rows[after:]
        following = rest[: dialect.height(rest, closed)] if rest else []
        board_follows = _evenly_spaced(following) and dialect.is_board(following)
        signs = breaks[after - 1] + dialect.is_board(rows[:after]) + board_follows
        return signs, board_follows, -abs(after - height)  # the last two settle ties

    best = max(range(1, min(height + 1, len(rows)) + 1), key=signs_of_end)
    certain = signs_of_end(best)[0] >= 2 and (best == height or not dialect.is_board(first))
    return best if certain or ended or len(rows) > 2 * dialect.most_rows else 0


def _evenly_spaced(rows: list[Row]) -> bool:
    return len({row.pause for row in rows[1:]}) <= 1
