"""From lines to boards, in these steps.

1. A list or a record that is spread over several lines is joined (`values`).
2. A line loses its comment (`text`) and its label (`labels`).
3. What is left is a title, a row, several rows, or a record with a whole board among its fields
   (`lines`, with `values` for JSON and `words` for CSV).
4. Rows are gathered into positions (`grouping`), and the puzzle's `Dialect` makes boards of them.
   Each field of a record is read like a text of its own, and `records` picks out the boards.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Generic

from extsearch.errors import InputError
from extsearch.puzzles.notation import labels, records, values
from extsearch.puzzles.notation.dialect import Board, Dialect, Found
from extsearch.puzzles.notation.grid import Row, cells_of
from extsearch.puzzles.notation.grouping import first_height
from extsearch.puzzles.notation.labels import Role
from extsearch.puzzles.notation.lines import Record, content_of, has_board, split_label
from extsearch.puzzles.notation.text import uncommented
from extsearch.puzzles.notation.values import CONTAINERS, Line
from extsearch.puzzles.notation.words import Headings, merged

_RULES = ("* * *", "- - -")  # though they could be the gaps of a tiny board


def read(dialect: Dialect[Board], lines: Iterable[str]) -> Iterator[Found[Board]]:
    """Each board as soon as it is certain to be complete."""
    return _Reader(dialect).read(values.joined(lines))


def read_one(dialect: Dialect[Board], text: str) -> Board:
    """The only board in a text, whatever its label."""
    boards = []
    for board in every_board(read(dialect, text.splitlines())):
        if isinstance(board, InputError):
            raise board
        boards.append(board)
    if len(boards) != 1:
        raise InputError(f"expected one board, found {len(boards) or 'none'}")
    return boards[0]


def every_board(found: Iterable[Found[Board]]) -> Iterator[Board | InputError]:
    """Starts and goals alike."""
    for each in found:
        yield each.board
        if each.goal:
            yield each.goal.board


class _Reader(Generic[Board]):
    """Takes a text's lines in turn, and keeps what they leave open."""

    def __init__(self, dialect: Dialect[Board]) -> None:
        self.dialect = dialect
        self.waiting: list[Row] = []  # rows that are in no position yet
        self.pause = 0  # other lines since the last row
        self.headings: Headings | None = None
        self.role = Role.NONE  # of the next board, by its label
        self.caption: Row | None = None  # of the next board, such as its size
        self.ready: list[Found[Board]] = []

    def read(self, lines: Iterable[Line]) -> Iterator[Found[Board]]:
        try:
            for number, line in lines:
                self._take_line(number, line)
                if len(self.waiting) >= self.dialect.fewest_rows:
                    self._group(ended=False)
                if self.ready:
                    yield from self.ready
                    self.ready = []
        except InputError as unreadable:
            self._take_boards([Found(0, unreadable)])
        self._group(ended=True)
        yield from self.ready

    def _take_line(self, number: int, line: str) -> None:
        fields = self.headings and self.headings.record(uncommented(line))
        if fields and has_board(self.dialect, fields):
            self._take_boards(_read_record(self.dialect, number, fields))
        elif not line.strip(" ") or line in _RULES:
            self.pause += 1
        elif (cells := self.dialect.plain_cells(line)) and self._is_row(cells):
            self._take_rows([Row(number, cells, line, self.pause)])
        else:
            try:
                self._take_unusual_line(number, line)
            except InputError as broken:
                self._take_boards([Found(number, broken)])
            except RecursionError:
                self._take_boards([Found(number, InputError(f"line {number}: nested too deeply"))])

    def _take_unusual_line(self, number: int, typed: str) -> None:
        line = labels.without_row_label(uncommented(typed))
        name, text = split_label(self.dialect, line)
        content = content_of(self.dialect, Row(number, [], text, self.pause), name)
        if isinstance(content, Record):
            self._take_label(labels.role_of(name))
            self._take_boards(_read_record(self.dialect, number, content.fields))
        elif self._is_row(cells_of(content)):
            self._take_label(labels.role_of(name))
            self._take_rows(content)
        else:
            self._take_label(
                labels.role_of_title(line) if line.strip() else labels.role_of_comment(typed)
            )
            self.headings = Headings.of(line) or self.headings
            self.pause += 1

    def _is_row(self, cells: list[str]) -> bool:
        return bool(cells) and self.dialect.is_row(cells, [] if self.pause else self.waiting)

    def _take_label(self, role: Role) -> None:
        if role is not Role.NONE:
            self._group(ended=True)
            self.role = role

    def _take_rows(self, rows: list[Row]) -> None:
        """Takes the rows of one line."""
        self.pause = 0
        if len(rows) > 1 or self.dialect.stands_alone(rows[0]):
            self._group(ended=True)
            self._take_position(rows)
        else:
            self.waiting += rows

    def _group(self, ended: bool) -> None:
        rows = self.waiting
        while rows and (height := first_height(self.dialect, rows, self.pause, ended)):
            self._take_position(rows[:height])
            del rows[:height]

    def _take_position(self, rows: list[Row]) -> None:
        if found := self.dialect.found_in(rows, self.caption):
            self._give(found)
        else:
            self.caption = rows[0]

    def _take_boards(self, found: list[Found[Board]]) -> None:
        """Takes what a line gave that was complete in itself."""
        if found:
            self._group(ended=True)
            self._give(found)
        else:
            self.pause += 1

    def _give(self, found: list[Found[Board]]) -> None:
        if self.role is not Role.NONE:
            found = [each if each.goal else each._replace(role=self.role) for each in found]
        self.ready += found
        self.role, self.caption = Role.NONE, None


def _read_record(
    dialect: Dialect[Board], number: int, fields: Sequence[tuple[str, Any]]
) -> list[Found[Board]]:
    if len(fields) == 1 and not fields[0][0]:
        return _read_value(dialect, number, fields[0][1])
    dialect = dialect.for_record(dict(fields))
    each = [
        records.Field(name, value, _read_value(dialect, number, value)) for name, value in fields
    ]
    return records.boards_of(dialect, number, each)


def _read_value(dialect: Dialect[Board], number: int, value: Any) -> list[Found[Board]]:
    """The boards in a field's text, or in anything that JSON can hold."""
    if isinstance(value, dict):
        cells = [(str(name), values.cell_text(v)) for name, v in value.items() if values.is_cell(v)]
        others = [(str(name), v) for name, v in value.items() if not values.is_cell(v)]
        return _read_record(dialect, number, [*merged(cells), *others])
    if (
        not isinstance(value, CONTAINERS)
        or values.is_flat(value)
        or all(map(values.is_flat, value))
    ):
        return _read_text(dialect, number, values.lines_of(value))
    if all(isinstance(item, CONTAINERS) for item in value):
        return [found for item in value for found in _read_value(dialect, number, item)]
    return _read_record(dialect, number, [("", item) for item in value])


def _read_text(dialect: Dialect[Board], number: int, lines: list[str]) -> list[Found[Board]]:
    if sum(map(len, lines)) < 4:  # an id, a size or a length
        return []
    rows = [Row(number, dialect.plain_cells(line) or [], line, 0) for line in lines]
    if all(row.cells for row in rows):  # most often they are just one board
        found = dialect.attempt(rows)
        if not isinstance(found.board, InputError):
            return [found]
    return list(_Reader(dialect).read((number, line) for line in lines))
