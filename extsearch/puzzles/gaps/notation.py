"""Gaps boards as text: native notation out, and boards as people type and export them in."""

import re
from collections.abc import Iterable, Iterator

from extsearch.errors import InputError
from extsearch.puzzles.gaps.moon import ACES
from extsearch.puzzles.gaps.rules import GAP, RANKS, ROWS, SUITS, WIDTHS, Board, deck, width_of
from extsearch.puzzles.notation import grid, reader
from extsearch.puzzles.notation.dialect import Dialect
from extsearch.puzzles.notation.grid import Row
from extsearch.puzzles.notation.text import counted
from extsearch.puzzles.notation.words import BLANK_MARKS, EMPTY, spans

SUIT_SYMBOLS = {"s": "♠♤", "h": "♥♡❤", "c": "♣♧", "d": "♦♢◆"}


def _spellings() -> dict[str, str]:
    known = dict.fromkeys((GAP, "a", "o", "\U0001f0a0", *BLANK_MARKS), GAP)
    for suit, symbols in SUIT_SYMBOLS.items():
        for value, rank in enumerate("A" + RANKS, 1):
            card = rank + suit
            for name in ("t", "10", "x") if rank == "T" else (rank.lower(),):
                for sign in suit + symbols:
                    known[name + sign] = known[sign + name] = card
            # Unicode's playing cards have a knight between jack and queen.
            known[chr(0x1F0A0 + 16 * "shdc".index(suit) + value + (value > 11))] = card
    cases = (str.lower, str.upper, str.capitalize)
    return {case(word): card for word, card in known.items() for case in cases}


SPELLINGS = _spellings()
_DECKS = {width: sorted(deck(width) + [GAP] * ROWS) for width in WIDTHS}
_CARDS = frozenset(deck(WIDTHS[-1]))
_ACES = frozenset(ACES)
_GAPS = _ACES | {GAP}  # aces that were left in the deal are gaps
_WORDS = _CARDS | _GAPS | {EMPTY}
_ROW_NUMBERS = ["1", "2", "3", "4"]
_ALL_GAPS = range(WIDTHS[0], ROWS + 1)  # the widths at which a row can hold nothing else
_RANK = "(?:10|[2-9txjqka])"
_SYMBOL = f"[{''.join(SUIT_SYMBOLS.values())}]"
_SUIT = f"(?:[{SUITS}]|{_SYMBOL})"
_PIECE = re.compile(rf"{_RANK}{_SUIT}|--|[g._\U0001f0a0-\U0001f0de]", re.I)
_GLUED = re.compile(rf"(?<!\S)(?![-._]+(?!\S))(?:{_PIECE.pattern}){{3,}}(?!\S)", re.I)
_SPLIT = re.compile(rf"\b({_RANK}) +({_SUIT})(?!\w)", re.I)
_LIKE_A_CARD = re.compile(r"\d\d?[^\d\s.:)]|[TJQKA][^\d\s]|.*\ufffd.*")


def read_boards(lines: Iterable[str]) -> Iterator[Board | InputError]:
    """One item a position: its board, or what is wrong with it and on which line."""
    return reader.every_board(reader.read(_GapsDialect(), lines))


def read_board(text: str) -> Board:
    return reader.read_one(_GapsDialect(), text)


def write_board(board: Board) -> str:
    return grid.template("%s", width_of(board), ROWS) % tuple(board)


class _GapsDialect(Dialect[Board]):
    spellings = SPELLINGS
    fewest_rows = most_rows = ROWS

    def respaced(self, line: str) -> str:
        line = _SPLIT.sub(r"\1\2", line)
        return _GLUED.sub(lambda run: " ".join(_PIECE.findall(run[0])), line)

    def is_row(self, cells: list[str], above: list[Row]) -> bool:
        if "c1" in cells or "C1" in cells:  # column names, which would read as clubs
            return not {"2c", "3c"}.issubset(cells[:5])
        if len(cells) > 2 * ROWS and _WORDS.issuperset(cells) and cells[0] in _CARDS:
            return True
        if not above and all(cell.isalpha() and cell not in _WORDS for cell in cells[:2]):
            return len(_CARDS.intersection(cells)) > WIDTHS[-1]  # a sentence may name some cards
        if len(_CARDS.intersection(cells)) > ROWS:
            return True
        words = [cell for cell in cells if cell and cell not in _GAPS]
        if cells[0] in _ROW_NUMBERS:
            del words[0]
        if not words:  # a rule or an empty line, unless a narrow board has all its gaps here
            fits = bool(above) and len(above[-1].cells) == len(cells)
            return sum(cell in _GAPS for cell in cells) in _ALL_GAPS or (
                fits and len(cells) in _ALL_GAPS
            )
        cards = sum(word in _CARDS or bool(_LIKE_A_CARD.fullmatch(word)) for word in words)
        return 2 * cards > len(words) or (2 * cards == len(words) and len(cells) > 2 and cards > 1)

    def resembles_board(self, cells: list[str]) -> bool:
        """More cards than two rows hold, or nearly all those of a narrow board."""
        cards = _CARDS.intersection(cells)
        if len(cards) > 2 * WIDTHS[-1] or len(cells) < ROWS * WIDTHS[0] - 1:
            return len(cards) > 2 * WIDTHS[-1]
        narrow = deck(round(len(cells) / ROWS))
        return len(cards.intersection(narrow)) >= len(narrow) - 1

    def stands_alone(self, row: Row) -> bool:
        size = len(row.cells)
        if size % ROWS == 0 and size >= ROWS * WIDTHS[0] and self.is_board([row]):
            return True
        return size - row.cells.count(EMPTY) > 2 * WIDTHS[-1]

    def height(self, rows: list[Row], closed: bool) -> int:
        return ROWS

    def belong_together(self, rows: list[Row]) -> bool:
        cards = _CARDS.intersection(grid.cells_of(rows))
        width = max(len(row.cells) - row.cells.count(EMPTY) for row in rows)
        width -= _has_ace_column(rows) and any(GAP in row.cells for row in rows)
        return len(cards) >= ROWS * (min(width, WIDTHS[-1]) - 1) - width // 6

    def board(self, rows: list[Row]) -> Board:
        rows = grid.without_row_numbers(rows, GAP)
        if len(rows) == 1 and len(rows[0].cells) > 2 * WIDTHS[-1]:
            rows = [_without_other_columns(rows[0])]
        grid.check_words(rows, _WORDS, "a card or a gap")
        if len(rows) == 1 and rows[0].cells.count(GAP) == ROWS:
            rows = grid.with_blanks(rows, GAP, ROWS)
        size = len(rows[0].cells)
        if len(rows) == 1 and size >= ROWS * WIDTHS[0] and size % ROWS == 0:
            rows = grid.folded(rows[0], size // ROWS)
        if len(rows) != ROWS:
            found = f"1 row of {counted(size, 'cell')}" if len(rows) == 1 else f"{len(rows)} rows"
            raise grid.error_at(rows[0], f"this position has {found}, but a board has {ROWS} rows")
        if _has_ace_column(rows):
            laid_out = grid.with_blanks(rows, GAP, ROWS)
            if GAP not in grid.cells_of(laid_out) and all(map(_skips_column_2, rows)):
                laid_out = [row.holding([row.cells[0], GAP, *row.cells[1:]]) for row in rows]
            if _has_ace_column(laid_out) and GAP in grid.cells_of(laid_out):
                return _checked(laid_out, aces=ACES)
        if any(not _ACES.isdisjoint(row.cells) for row in rows):
            rows = [row.holding([GAP if c in ACES else c for c in row.cells]) for row in rows]
        return _checked(grid.with_blanks(rows, GAP, ROWS), aces=())


def _without_other_columns(row: Row) -> Row:
    """A board on one line may have a name or a number before it, and notes after it."""
    cells = row.cells
    if cells[0] in _WORDS and cells[-1] in _WORDS:
        return row
    own = [at for at, cell in enumerate(cells) if cell in _WORDS or _LIKE_A_CARD.fullmatch(cell)]
    return row.holding(cells[own[0] : own[-1] + 1]) if own else row


def _has_ace_column(rows: list[Row]) -> bool:
    """Whether every row starts with an ace, as in Blue Moon and Red Moon."""
    return all(next(filter(None, row.cells), EMPTY) in ACES for row in rows)


def _skips_column_2(row: Row) -> bool:
    """A fresh deal of Red Moon has all its gaps there, so that no card marks that column."""
    starts = [start for start, _ in spans(row.text)]
    return len(starts) > 2 and starts[1] - starts[0] > starts[2] - starts[1] + 1


def _checked(rows: list[Row], aces: Board) -> Board:
    board = tuple(grid.cells_of(rows))
    columns = len(rows[0].cells)
    if any(len(row.cells) != columns for row in rows):
        grid.check_width(rows, _intended_width(rows, bool(aces)))
    if (width := columns - bool(aces)) not in WIDTHS:
        limits = f"{WIDTHS[0]} to {WIDTHS[-1]}, or one more with the aces in column 1"
        raise grid.error_at(rows[0], f"{counted(columns, 'column')}, but a board has {limits}")
    due = sorted([*_DECKS[width], *aces]) if aces else _DECKS[width]
    if sorted(board) != due:
        raise grid.wrong_pieces(rows, due, GAP, "gap")
    return board


def _intended_width(rows: list[Row], has_aces: bool) -> int:
    """The width that the highest rank calls for, if some row has it; else the commonest."""
    ranks = (RANKS.index(cell[0]) for cell in grid.cells_of(rows) if cell in _CARDS)
    width = max(ranks, default=0) + 2 + has_aces
    return width if any(len(row.cells) == width for row in rows) else grid.usual_width(rows)
