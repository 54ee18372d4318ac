"""From lines to positions: which lines are rows, and where one position ends."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from typing import Generic, TypeVar

from extsearch.errors import InputError
from extsearch.puzzles.notation.grid import Row, cells_of
from extsearch.puzzles.notation.text import EMPTY, numbered, split_cells, split_rows

Board = TypeVar("Board")


class Reader(ABC, Generic[Board]):
    """Reads a stream of boards. A subclass knows one puzzle's cells and what makes a board."""

    spellings: Mapping[str, str]  # a cell as typed, to its native form; at least in lower case
    lowest: int  # the fewest rows that a board has, unless it stands on one line
    tallest: int

    @abstractmethod
    def unglue(self, line: str) -> str:
        """The line with each cell as one word, where cells were run together or split."""

    @abstractmethod
    def is_row(self, cells: list[str], above: list[Row]) -> bool:
        """Whether these cells are a row, perhaps a damaged one, and no title.

        `above` has the rows directly over them that are in no position yet.
        """

    def is_first_row(self, cells: list[str], below: Row) -> bool:
        """Whether what passed for a title is a row after all, now that the next one is known."""
        return False

    @abstractmethod
    def stands_alone(self, row: Row) -> bool:
        """Whether this is a whole position on one line."""

    @abstractmethod
    def height(self, rows: list[Row], closed: bool) -> int:
        """How many rows the first position should have. `closed`: a break follows the last."""

    @abstractmethod
    def belong_together(self, rows: list[Row]) -> bool:
        """Whether these rows are one board, but for a slip or two."""

    @abstractmethod
    def board(self, rows: list[Row]) -> Board:
        """The board, or an InputError that starts with its line."""

    def read(self, lines: Iterable[str]) -> Iterator[Board | InputError]:
        """One item a position, each as soon as it is certain to be complete."""
        waiting: list[Row] = []
        title: Row | None = None
        pause = 0
        try:
            for number, line in numbered(lines):
                rows = self._rows(number, line, pause)
                row = rows[0]
                cells = row.cells if len(rows) == 1 else cells_of(rows)
                if not cells or not self.is_row(cells, [] if pause else waiting):
                    title, pause = row, pause + 1
                else:
                    if title and self.is_first_row(title.cells, row):
                        waiting.append(title)
                        row = row._replace(pause=0)
                    title, pause = None, 0
                    if len(rows) > 1 or self.stands_alone(row):
                        yield from self._positions(waiting, pause, ended=True)
                        yield self._attempt(rows)
                    else:
                        waiting.append(row)
                if len(waiting) >= self.lowest:
                    yield from self._positions(waiting, pause, ended=False)
        except InputError as unreadable:
            yield from self._positions(waiting, pause, ended=True)
            yield unreadable
        else:
            yield from self._positions(waiting, pause, ended=True)

    def read_one(self, text: str) -> Board:
        boards = []
        for item in self.read(text.splitlines()):
            if isinstance(item, InputError):
                raise item
            boards.append(item)
        if len(boards) != 1:
            raise InputError(f"expected one board, found {len(boards) or 'none'}")
        return boards[0]

    def _rows(self, number: int, line: str, pause: int) -> list[Row]:
        known = self.spellings
        delimiter = "," if "," in line else "\t" if "\t" in line else None
        try:  # most lines are nothing but known words
            cells = [known[word] if word else EMPTY for word in line.split(delimiter)]
            return [Row(number, cells, line, pause)]
        except KeyError:
            pass
        rows = []
        for text in split_rows(self.unglue(line)):
            cells = [known.get(word.lower(), word) for word in split_cells(text)]
            rows.append(Row(number, cells, text, pause))
        return rows

    def _attempt(self, rows: list[Row]) -> Board | InputError:
        try:
            return self.board(rows)
        except InputError as error:
            return error

    def _is_board(self, rows: list[Row]) -> bool:
        return bool(rows) and not isinstance(self._attempt(rows), InputError)

    def _positions(self, rows: list[Row], pause: int, ended: bool) -> Iterator[Board | InputError]:
        while rows and (size := self._next_size(rows, pause, ended)):
            yield self._attempt(rows[:size])
            del rows[:size]

    def _next_size(self, rows: list[Row], pause: int, ended: bool) -> int:
        """How many rows make the next position, or 0 while that is uncertain."""
        pauses = [row.pause for row in rows[1:]]
        spacing = min(pauses, default=pause)  # some texts have a blank line after every row
        closed = ended or pause > spacing
        height = self.height(rows, closed)
        if height > len(rows) and not ended:
            return 0
        first = rows[:height]
        if len(first) == height and _evenly_spaced(first) and self.belong_together(first):
            return height

        # A row is missing or extra, or a blank line is astray: weigh the signs of an end.
        breaks = [between > spacing for between in pauses] + [closed]

        def signs(size: int) -> tuple[int, bool, int]:
            following = rows[size:]
            following = following and following[: self.height(following, closed)]
            board_follows = _evenly_spaced(following) and self._is_board(following)
            count = breaks[size - 1] + board_follows + self._is_board(rows[:size])
            return count, board_follows, -abs(size - height)

        best = max(range(1, min(height + 1, len(rows)) + 1), key=signs)
        certain = signs(best)[0] >= 2 and (best == height or not self._is_board(first))
        return best if certain or ended or len(rows) > 2 * self.tallest else 0


def _evenly_spaced(rows: list[Row]) -> bool:
    return len({row.pause for row in rows[1:]}) <= 1
