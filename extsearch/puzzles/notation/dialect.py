"""What the reader must be told about one puzzle's boards."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, Generic, NamedTuple, Self, TypeVar

from extsearch.errors import InputError
from extsearch.puzzles.notation.grid import Row
from extsearch.puzzles.notation.labels import Role
from extsearch.puzzles.notation.words import EMPTY, words_of

Board = TypeVar("Board")


class Found(NamedTuple, Generic[Board]):
    """A board as the text gives it, or what is wrong with it."""

    line: int
    board: Board | InputError
    role: Role = Role.NONE
    goal: "Found[Board] | None" = None  # from the same line or record


class Dialect(ABC, Generic[Board]):
    spellings: Mapping[str, str]  # a cell as typed, to its native form; at least in lower case
    fewest_rows: int  # of a board that does not stand on one line
    most_rows: int

    # From words to cells

    @abstractmethod
    def respaced(self, line: str) -> str:
        """The line with each cell as one word, where cells were run together or split."""

    def unusual_cell(self, word: str) -> str:
        """The native form of a word that is not in `spellings`, or else the word."""
        return word

    def cells(self, text: str) -> list[str]:
        return self.plain_cells(text) or self.spelt(self.respaced(text))

    def plain_cells(self, text: str) -> list[str] | None:
        """A short cut for most lines, which hold nothing but known words."""
        known = self.spellings
        delimiter = "," if "," in text else "\t" if "\t" in text else None
        try:
            if not delimiter:
                return [known[word] for word in text.split()]
            fields = text.removeprefix("[").removesuffix("]").split(delimiter)
            return [known[word] if word else EMPTY for word in map(str.strip, fields)]
        except KeyError:
            return None

    def spelt(self, text: str) -> list[str]:
        """The native form of each word."""
        cells = []
        for word in words_of(text):
            if cell := self.spellings.get(word.lower()):
                cells.append(cell)
            elif "-" in word and all(pieces := word.split("-")):
                cells += self.spelt(" ".join(pieces))
            else:
                cells.append(word and self.unusual_cell(word))
        return cells

    # From cells to rows

    @abstractmethod
    def is_row(self, cells: list[str], above: list[Row]) -> bool:
        """Whether these cells are a row, perhaps a damaged one, and no title.

        `above` has the rows directly over them that are in no position yet.
        """

    @abstractmethod
    def resembles_board(self, cells: list[str]) -> bool:
        """Whether these cells, from one field of a record, are a board but for a few slips."""

    def for_record(self, fields: Mapping[str, Any]) -> Self:
        """The dialect for a record's boards, which its other fields may have a say in."""
        return self

    # From rows to positions

    @abstractmethod
    def stands_alone(self, row: Row) -> bool:
        """Whether this is a whole position on one line."""

    @abstractmethod
    def height(self, rows: list[Row], closed: bool) -> int:
        """How many rows the first position should have. `closed`: a break follows the last."""

    @abstractmethod
    def belong_together(self, rows: list[Row]) -> bool:
        """Whether these rows are one board, but for a slip or two."""

    # From a position to boards

    @abstractmethod
    def board(self, rows: list[Row]) -> Board:
        """The board, or an InputError that starts with its line."""

    def found_in(self, rows: list[Row], caption: Row | None) -> list[Found[Board]]:
        """The boards in a position's rows. With none, the rows are the next one's `caption`."""
        return [self.attempt(rows)]

    def attempt(self, rows: list[Row]) -> Found[Board]:
        try:
            return Found(rows[0].line, self.board(rows))
        except InputError as error:
            return Found(rows[0].line, error)

    def is_board(self, rows: list[Row]) -> bool:
        return bool(rows) and not isinstance(self.attempt(rows).board, InputError)
