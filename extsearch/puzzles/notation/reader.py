"""From lines to boards, in these steps.

1. A list or a record that is spread over several lines is joined (`values`).
2. A line loses its comment (`text`) and its label (`labels`).
3. What is left is a title, a row, several rows, or a record: JSON, or a line with a whole board
   among its parts (`values`, `words`).
4. Rows are gathered into positions (`grouping`), and the puzzle's `Dialect` makes boards of them.
   Each field of a record is read like a text of its own, and `records` picks out the boards.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Generic, NamedTuple

from extsearch.errors import InputError
from extsearch.puzzles.notation import labels, records, values, words
from extsearch.puzzles.notation.dialect import Board, Dialect, Found
from extsearch.puzzles.notation.grid import Row, cells_of
from extsearch.puzzles.notation.grouping import first_height
from extsearch.puzzles.notation.labels import Role, role_of
from extsearch.puzzles.notation.text import uncommented
from extsearch.puzzles.notation.values import CONTAINERS, Line
from extsearch.puzzles.notation.words import EMPTY, Headings

_RULES = ("* * *", "- - -")  # though they could be the gaps of a tiny board


class Record(NamedTuple):
    fields: Sequence[tuple[str, Any]]  # each name, which may be empty, with its value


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
        if self.headings and self._has_board(fields := self.headings.record(uncommented(line))):
            self._take_boards(self._read_record(number, fields))
        elif (cells := self._plain_cells(line)) is None:
            try:
                self._take_unusual_line(number, line)
            except InputError as broken:
                self._take_boards([Found(number, broken)])
            except RecursionError:
                self._take_boards([Found(number, InputError(f"line {number}: nested too deeply"))])
        elif not self._take_rows([Row(number, cells, line, self.pause)]) and cells:
            self.headings = Headings.of(line) or self.headings

    def _plain_cells(self, line: str) -> list[str] | None:
        """A short cut for most lines, which hold nothing but known words."""
        known = self.dialect.spellings
        try:
            if "," in line or "\t" in line:
                fields = (
                    line.removeprefix("[").removesuffix("]").split("," if "," in line else "\t")
                )
                cells = [known[word] if word else EMPTY for word in map(str.strip, fields)]
            else:
                cells = [known[word] for word in line.split()]
        except KeyError:
            return None
        return [] if line in _RULES else cells

    def _take_unusual_line(self, number: int, line: str) -> None:
        whole = labels.without_row_label(uncommented(line))
        name, text = labels.leading_label(whole)
        role = role_of(name)
        if not whole.strip():  # a comment may label a board too, but never makes a goal of it alone
            role = role_of(line) if ":" not in line.rstrip(": ") else Role.NONE
            role = Role.GOAL_IF_AWAITED if role is Role.GOAL else role
        elif name and role is Role.NONE and not text.lstrip().startswith(("[", "(", "{")):
            if len(name) > 1 and name.split()[0].lower() in self.dialect.spellings:
                name, text = "", whole  # a card, and = for a gap
            elif len(words.words_of(text)) < 6 and not self._has_board([(name, text)]):
                name, text = "", f"{name}: {text}"  # perhaps a remark, such as "Size: 3"

        if (value := values.parsed(number, text)) is None:
            content = self._cut(number, text, name)
        elif values.is_flat(value) and len(lines := values.lines_of(value)) == 1:
            content = self._cut(number, lines[0], name)
        else:
            content = Record([("", value)])

        is_title = isinstance(content, list) and not self._are_rows(content)
        if role is not Role.NONE and not (is_title and any(map(str.isalpha, text))):
            self._group(ended=True)
            self.role = role
        if isinstance(content, Record):
            self._take_boards(self._read_record(number, content.fields))
        elif not self._take_rows(content):
            self.headings = Headings.of(whole) or self.headings

    def _cut(self, number: int, text: str, name: str) -> list[Row] | Record:
        """The rows on a line, usually one, or its parts if a whole board is among them."""
        if ":" in text or "=" in text:
            (_, first), *labelled = labels.labelled_parts(text)
            if labelled and self._has_board(fields := [(name, first), *labelled]):
                return Record(fields)
        line = self.dialect.respaced(text)

        cuts = []
        for separator, parts in words.cuts(line):
            cut = [Row(number, self._cells_in(part), part, self.pause) for part in parts]
            if any(len(row.cells) > 1 for row in cut):
                cut = [row for row in cut if row.cells]
                if self.dialect.is_board(cut):
                    return cut
                cuts.append((separator, cut))
        uncut = [Row(number, self._cells_in(line), text, self.pause)]
        if not cuts or self.dialect.is_board(uncut):
            return uncut
        for _, cut in cuts:
            if any(self.dialect.resembles_board(row.cells) for row in cut):
                return Record([("", row.text) for row in cut])
        for separator, cut in cuts:
            if separator in words.ROW_SEPARATORS and _are_alike(cut):
                return cut  # the rows of a damaged board
        return uncut

    def _cells(self, text: str) -> list[str]:
        return self._plain_cells(text) or self.dialect.cells(self.dialect.respaced(text))

    def _cells_in(self, respaced: str) -> list[str]:
        return self._plain_cells(respaced) or self.dialect.cells(respaced)

    def _has_board(self, fields: list[tuple[str, str]]) -> bool:
        texts = (text for _, text in fields if len(text) > 3)
        return any(self.dialect.resembles_board(self._cells(text)) for text in texts)

    def _are_rows(self, rows: list[Row]) -> bool:
        cells = rows[0].cells if len(rows) == 1 else cells_of(rows)
        return bool(cells) and self.dialect.is_row(cells, [] if self.pause else self.waiting)

    def _take_rows(self, rows: list[Row]) -> bool:
        """Takes the rows of one line, and says whether they were any."""
        if not self._are_rows(rows):
            self.pause += 1
            return False
        self.pause = 0
        if len(rows) > 1 or self.dialect.stands_alone(rows[0]):
            self._group(ended=True)
            self._take_position(rows)
        else:
            self.waiting += rows
        return True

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
            found = [each._replace(role=self.role) for each in found]
        self.ready += found
        self.role, self.caption = Role.NONE, None

    def _read_record(self, number: int, fields: Sequence[tuple[str, Any]]) -> list[Found[Board]]:
        if len(fields) == 1 and not fields[0][0]:
            return self._read_value(number, fields[0][1])
        reader = _Reader(self.dialect.for_record(dict(fields)))
        read = [records.Field(name, v, reader._read_value(number, v)) for name, v in fields]
        return records.boards_of(reader.dialect, number, read)

    def _read_value(self, number: int, value: Any) -> list[Found[Board]]:
        if isinstance(value, dict):
            return self._read_record(number, [(str(name), item) for name, item in value.items()])
        if not isinstance(value, CONTAINERS):
            if len(str(value)) < (4 if isinstance(value, str) else 8):  # an id, a size or a length
                return []
        elif not values.is_flat(value) and not all(map(values.is_flat, value)):
            if all(isinstance(item, CONTAINERS) for item in value):
                return [found for item in value for found in self._read_value(number, item)]
            return self._read_record(number, [("", item) for item in value])
        lines = values.lines_of(value)
        rows = [Row(number, self._plain_cells(line) or [], line, 0) for line in lines]
        if rows and all(row.cells for row in rows):  # most often they are just one board
            found = self.dialect.attempt(rows)
            if not isinstance(found.board, InputError):
                return [found]
        return list(_Reader(self.dialect).read((number, line) for line in lines))


def _are_alike(rows: list[Row]) -> bool:
    """Whether these parts are meant as rows, and not made by a stray separator, as in N/A."""
    sizes = [len(row.cells) for row in rows]
    is_stray = len(sizes) < 4 and max(sizes) - min(sizes) > 1
    return 2 * sum(size > 1 for size in sizes) > len(sizes) and not is_stray
