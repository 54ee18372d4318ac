"""Gaps boards as text: native notation out, and boards as people type and export them in."""

import re
from collections.abc import Iterable, Iterator

from extsearch.errors import InputError
from extsearch.puzzles.gaps.rules import GAP, RANKS, ROWS, SUITS, WIDTHS, Board, deck, width_of
from extsearch.puzzles.notation import grid
from extsearch.puzzles.notation.grid import Row
from extsearch.puzzles.notation.reader import Reader
from extsearch.puzzles.notation.text import BLANK_MARKS, EMPTY, counted, plain

SUIT_SYMBOLS = {"s": "♠♤", "h": "♥♡❤", "c": "♣♧", "d": "♦♢◆"}


def _spellings() -> dict[str, str]:
    known = dict.fromkeys((GAP, "a", "\U0001f0a0", *BLANK_MARKS), GAP)
    for suit, symbols in SUIT_SYMBOLS.items():
        for value, rank in enumerate("A" + RANKS, 1):
            card = GAP if rank == "A" else rank + suit
            for name in (rank.lower(), "10") if rank == "T" else (rank.lower(),):
                for sign in suit + symbols:
                    known[name + sign] = known[sign + name] = card
            # Unicode's playing cards have a knight between jack and queen.
            known[chr(0x1F0A0 + 16 * "shdc".index(suit) + value + (value > 11))] = card
    cases = (str.lower, str.upper, str.capitalize)
    return {case(word): card for word, card in known.items() for case in cases}


SPELLINGS = _spellings()
_DECKS = {width: sorted(deck(width) + [GAP] * ROWS) for width in WIDTHS}
_CARDS = frozenset(deck(WIDTHS[-1]))
_WORDS = _CARDS | {GAP, EMPTY}
_ROW_NUMBERS = ["1", "2", "3", "4"]
_ALL_GAPS = range(WIDTHS[0], ROWS + 1)  # the widths at which a row can hold nothing else
_RANK = "(?:10|[2-9tjqka])"
_SYMBOL = f"[{''.join(SUIT_SYMBOLS.values())}]"
_SUIT = f"(?:[{SUITS}]|{_SYMBOL})"
_PIECE = re.compile(rf"{_RANK}{_SUIT}|--|[g._\U0001f0a0-\U0001f0de]", re.I)
_GLUED = re.compile(rf"(?<!\S)(?![-._]+(?!\S))(?:{_PIECE.pattern}){{3,}}(?!\S)", re.I)
_SPLIT = re.compile(rf"\b({_RANK}) ({_SUIT})(?!\w)", re.I)
_LIKE_A_CARD = re.compile(r"\d\d?[^\d\s.:)]|[TJQKA][^\d\s]|.*\ufffd.*")


def read_boards(lines: Iterable[str]) -> Iterator[Board | InputError]:
    """One item a position: its board, or what is wrong with it and on which line."""
    return _GapsReader().read(lines)


def read_board(text: str) -> Board:
    return _GapsReader().read_one(text)


def write_board(board: Board) -> str:
    return grid.template("%s", width_of(board), ROWS) % tuple(board)


class _GapsReader(Reader[Board]):
    spellings = SPELLINGS
    lowest = tallest = ROWS

    def unglue(self, line: str) -> str:
        line = _SPLIT.sub(r"\1\2", plain(line))
        return _GLUED.sub(lambda run: " ".join(_PIECE.findall(run[0])), line)

    def is_row(self, cells: list[str], above: list[Row]) -> bool:
        if "c1" in cells or "C1" in cells:  # column names, which would read as clubs
            return not {"2c", "3c"}.issubset(cells[:5])
        if not above and all(cell.isalpha() and cell not in _WORDS for cell in cells[:2]):
            return len(_CARDS.intersection(cells)) > WIDTHS[-1]  # a sentence may name some cards
        if len(_CARDS.intersection(cells)) > ROWS:
            return True
        words = [cell for cell in cells if cell not in (GAP, EMPTY)]
        if cells[0] in _ROW_NUMBERS:
            del words[0]
        if not words:  # a rule or an empty line, unless a narrow board has all its gaps here
            fits = bool(above) and len(above[-1].cells) == len(cells)
            return cells.count(GAP) in _ALL_GAPS or (fits and len(cells) in _ALL_GAPS)
        cards = sum(word in _CARDS or bool(_LIKE_A_CARD.fullmatch(word)) for word in words)
        return 2 * cards > len(words) or (2 * cards == len(words) and len(cells) > 2 and cards > 1)

    def stands_alone(self, row: Row) -> bool:
        size = len(row.cells)
        if size % ROWS == 0 and size >= ROWS * WIDTHS[0] and self._is_board([row]):
            return True
        return size - row.cells.count(EMPTY) > 2 * WIDTHS[-1]

    def height(self, rows: list[Row], closed: bool) -> int:
        return ROWS

    def belong_together(self, rows: list[Row]) -> bool:
        cards = _CARDS.intersection(grid.cells_of(rows))
        width = max(len(row.cells) - row.cells.count(EMPTY) for row in rows)
        return len(cards) >= ROWS * (width - 1) - width // 6

    def board(self, rows: list[Row]) -> Board:
        rows = _without_row_numbers(rows)
        grid.check_words(rows, _WORDS, "a card or a gap")
        if len(rows) == 1 and rows[0].cells.count(GAP) == ROWS:
            rows = grid.with_blanks(rows, GAP, ROWS)
        size = len(rows[0].cells)
        if len(rows) == 1 and size >= ROWS * WIDTHS[0] and size % ROWS == 0:
            rows = grid.folded(rows[0], size // ROWS)
        if len(rows) != ROWS:
            found = f"1 row of {counted(size, 'cell')}" if len(rows) == 1 else f"{len(rows)} rows"
            raise grid.error_at(rows[0], f"this position has {found}, but a board has {ROWS} rows")
        rows = grid.with_blanks(rows, GAP, ROWS)
        board = tuple(grid.cells_of(rows))
        width = len(rows[0].cells)
        if any(len(row.cells) != width for row in rows):
            grid.check_width(rows, _intended_width(rows))
        if width not in WIDTHS:
            limits = f"a board has {WIDTHS[0]} to {WIDTHS[-1]}"
            raise grid.error_at(rows[0], f"{counted(width, 'column')}, but {limits}")
        if sorted(board) != _DECKS[width]:
            raise grid.wrong_pieces(rows, _DECKS[width], GAP, "gap")
        return board


def _intended_width(rows: list[Row]) -> int:
    """The width that the highest rank calls for, if some row has it; else the commonest."""
    highest = max((RANKS.index(cell[0]) for cell in grid.cells_of(rows) if cell != GAP), default=0)
    return (
        highest + 2
        if any(len(row.cells) == highest + 2 for row in rows)
        else grid.usual_width(rows)
    )


def _without_row_numbers(rows: list[Row]) -> list[Row]:
    """Spreadsheets and data frames number their rows, from 1 or from 0, which reads as a gap."""
    if [row.cells[0] for row in rows if row.cells] in (_ROW_NUMBERS, [GAP, *_ROW_NUMBERS[:-1]]):
        return [row.holding(row.cells[1:]) for row in rows]
    return rows
