"""Finding the boards on a line that has other columns too: an index, a size, a length."""

import math
from itertools import islice
from typing import NamedTuple

from extsearch.errors import InputError
from extsearch.puzzles.notation import grid
from extsearch.puzzles.notation.grid import Row
from extsearch.puzzles.tiles.reading.spelling import BLANK, LETTERS, NUMBERS, without_letters

_SQUARES = (25, 16, 9)
_MOST_OTHER_NUMBERS = 4  # more would be the rest of a larger board that is damaged


class Span(NamedTuple):
    """Where on a line there are boards, one after another."""

    start: int
    cells: int  # of a board
    boards: int

    def rows(self, row: Row) -> list[Row]:
        end = self.start + self.cells * self.boards
        return grid.folded(row.holding(row.cells[self.start : end]), self.cells)


class Columns:
    """Remembers where the boards were, which settles a line that could be read in two ways."""

    def __init__(self, size: tuple[int, int] | None) -> None:
        self._lengths: tuple[int, ...] = (math.prod(size),) if size else _SQUARES
        self._has_size = bool(size)
        self._known: dict[int, Span] = {}  # by the number of cells on the line

    def is_in_doubt(self, row: Row) -> bool:
        try:
            self.span(row)
        except InputError:
            return True
        return False

    def has_boards(self, row: Row) -> bool:
        span = self.span(row)
        return span is not None and _holds_boards(span, row)

    def span(self, row: Row) -> Span | None:
        """Where the boards are, or where a damaged one is. Two readings are an InputError."""
        if 2 * len(row.text.strip()) < 3 * len(row.cells):  # run together, so they are all tiles
            return None
        usual = self._known.get(len(row.cells))
        if usual and _holds_boards(usual, row):
            return usual
        spans = self._spans(row)
        if len(spans) > 1:
            spans = [span for span in spans if _is_set_apart(span, row)] or spans
        if len(spans) > 1:
            first, second = (f"numbers {s.start + 1} to {s.start + s.cells}" for s in spans[:2])
            raise grid.error_at(
                row, f"the board is either {first} or {second}: put it in brackets or quotes"
            )
        if spans and not self._has_size and is_permutation(row.cells):
            side = math.isqrt(spans[0].cells)
            raise grid.error_at(
                row,
                f"this is either a {side}x{side} board with other columns, or a board of "
                f"{len(row.cells)} cells: give --size WxH",
            )
        if spans:
            self._known[len(row.cells)] = spans[0]
        return spans[0] if spans else usual

    def _spans(self, row: Row) -> list[Span]:
        numbers = sum(cell in NUMBERS or cell in LETTERS or not cell for cell in row.cells)
        lengths = self._lengths
        if not self._has_size and row.cells[0] == "2" and numbers in (5, 9):  # 2x2, with its size
            lengths += (4,)
        for length in lengths:
            boards, others = divmod(numbers, length)
            if boards and others <= _MOST_OTHER_NUMBERS:
                starts = range(len(row.cells) - boards * length + 1)
                spans = [Span(start, length, boards) for start in starts]
                if spans := [span for span in spans if _holds_boards(span, row)]:
                    return [span for span in spans if _marks_blank(span, row)] or spans
        return []


def is_permutation(cells: list[str]) -> bool:
    tiles = set(without_letters([cell or BLANK for cell in cells]))
    return len(tiles) == len(cells) and tiles.issuperset(islice(NUMBERS, len(cells)))


def _holds_boards(span: Span, row: Row) -> bool:
    return all(is_permutation(board.cells) for board in span.rows(row))


def _marks_blank(span: Span, row: Row) -> bool:
    return BLANK in span.rows(row)[0].cells


def _is_set_apart(span: Span, row: Row) -> bool:
    """Whether wider spaces part just these cells from the others."""
    groups = [len(group.split()) for group in row.text.split("  ") if group.strip()]
    return any(sum(groups[:at]) == span.start and n == span.cells for at, n in enumerate(groups))
