"""Telling a row of tiles, however damaged, from a title."""

from string import ascii_lowercase

from extsearch.puzzles.notation.grid import Row
from extsearch.puzzles.notation.words import EMPTY
from extsearch.puzzles.tiles.reading.spelling import LETTERS, TILES, WORDS, is_near_board


def is_row(cells: list[str], above: list[Row]) -> bool:
    if WORDS.issuperset(cells) and EMPTY not in cells:
        return len(cells) == 1 or not TILES.isdisjoint(cells)
    if _goes_on(cells, above) or _hides_board(cells):
        return not _heads_data_frame(cells)
    if TILES.isdisjoint(cells):
        return _is_row_of_letters(cells)
    tiles = sum(cell in TILES for cell in cells)
    words = [cell for cell in cells if cell not in WORDS]
    if tiles <= 2 and words and words[0].endswith(":"):  # as in "Size: 3 x 3"
        return False
    return (tiles >= 8 or tiles > sum(map(_is_prose, words))) and not _heads_data_frame(cells)


def _goes_on(cells: list[str], above: list[Row]) -> bool:
    """Whether a board lacks this row. Skipped, it could leave a smaller one that looks right."""
    width = len(above[-1].cells) if above else 0
    resembles_row = len(cells) == width and cells[0].isalpha()
    return len(above) < width and (resembles_row or not TILES.isdisjoint(cells))


def _hides_board(cells: list[str]) -> bool:
    """Whether the digits among the words could be a board of nine, as in `try b12 345 678`."""
    runs = (cell for cell in cells if len(cell) > 8 or cell.lstrip("bx_")[:1].isdigit())
    digits = list(filter(str.isdigit, "".join(runs)))
    return len(digits) >= 7 and is_near_board(digits)


def _heads_data_frame(cells: list[str]) -> bool:
    """Whether these are the numbers of a table's columns, which has a board a line."""
    return len(cells) > 9 and cells == [EMPTY, *map(str, range(len(cells) - 1))]


def _is_row_of_letters(cells: list[str]) -> bool:
    """Tiles from 10 up, unless they are in the order of a spreadsheet's headings."""
    letters = "".join(cell for cell in cells if cell in LETTERS).lower()
    all_short = all(len(cell) <= 1 for cell in cells)
    return all_short and len(letters) >= 3 and not ascii_lowercase.startswith(letters)


def _is_prose(word: str) -> bool:
    return len(word) >= 4 or (len(word) > 1 and any(map(str.isalpha, word)))
