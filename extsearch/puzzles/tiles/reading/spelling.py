"""Tiles as people write them: numbers, floats, letters from A for 10, or all run together."""

import re
from collections.abc import Sequence
from contextlib import suppress
from string import ascii_letters, hexdigits

from extsearch.puzzles.notation.words import BLANK_MARKS, EMPTY, words_of

BLANK = "0"
NUMBERS = {str(number): number for number in range(100)}
TILES = frozenset(NUMBERS) - {BLANK}
WORDS = TILES | {BLANK, EMPTY}
LETTERS = frozenset(ascii_letters)  # each is a tile from 10 up, or the blank
SPELLINGS = {
    form: word for word in NUMBERS for form in (word, word.zfill(2), word + ".0")
} | dict.fromkeys((*BLANK_MARKS, "X", "-1", "-1.0"), BLANK)

_LETTER_TILES = {letter: str(int(letter, 36)) for letter in LETTERS}
_GLUED_BLANKS = "begx"  # any other letter in a run of digits is a slip, such as O for 0
_GLUED = re.compile(r"[0-9a-zA-Z_.*?-]+")
_LONG_WORD = re.compile(r"[\w.*]{8,}")
# A short cut: three characters in a row that are no ordinary word.
_MAY_BE_GLUED = re.compile(r"[\d_x.*][\w.*?-]{2}|\w\w\d|\w\d\w|\b[a-fA-F]{4}\b")
_DATE = re.compile(
    r"""\b\d{4}[-/.]\d\d?[-/.]\d\d?\b | \b\d\d?[-/.]\d\d?[-/.]\d{4}\b | ^\s*(?:19|20)\d\d\s*$""",
    re.VERBOSE,
)
_THOUSANDS = re.compile(r"\s*\d{1,3}(?:,\d{3})+\s*")


def number_in(word: str) -> str:
    """A whole number that is written as a float, in its usual form. Other words stay."""
    if "." in word or "+" in word:
        with suppress(ValueError):
            if (value := float(word)).is_integer():
                return SPELLINGS.get(str(int(value)), word)
    return word


def without_letters(cells: list[str]) -> list[str]:
    """A board's cells, where one letter is the blank, and several are the tiles from 10 up."""
    if LETTERS.isdisjoint(cells):
        return cells
    letters = [cell for cell in cells if cell in LETTERS]
    if len(letters) == 1 and BLANK not in cells:
        return [BLANK if cell in LETTERS else cell for cell in cells]
    if len(letters) > 1 and len(cells) > 11 and not any(len(cell) > 1 for cell in cells):
        tiles = (_LETTER_TILES.get(cell, cell) for cell in cells)
        return [BLANK if NUMBERS.get(tile, 0) >= len(cells) else tile for tile in tiles]
    return cells


def is_near_board(cells: Sequence[str]) -> bool:
    """Whether at least three quarters of the cells are different tiles of a board of this size."""
    tiles = {cell for cell in without_letters(list(cells)) if NUMBERS.get(cell, 99) <= len(cells)}
    return len(cells) >= 4 and 4 * len(tiles) >= 3 * len(cells)


def respaced(line: str) -> str:
    """Parts tiles that are run together. A board among other words is only put in brackets."""
    if not _MAY_BE_GLUED.search(line):
        return line
    line = _DATE.sub("date", line)
    words = [word for word in words_of(line) if word]
    if _THOUSANDS.fullmatch(line) and not (len(words[0]) == 3 and is_near_board("".join(words))):
        return "count"
    if len(words) == 1 and _is_glued(words[0]):
        return _spaced(words[0])
    if _are_glued_rows(words):
        return "/".join(map(_spaced, words))
    if sum(word in SPELLINGS for word in words) >= 9:  # beside a board, a long number is a count
        return line
    return _LONG_WORD.sub(lambda word: f"({word[0]})" if is_near_board(word[0]) else word[0], line)


def _is_glued(word: str) -> bool:
    if len(word) < 3 or word.lower() in SPELLINGS or not _GLUED.fullmatch(word):
        return False
    if word.count("-") > 1 or (word.endswith("0") and number_in(word) != word):
        return False
    is_hex = len(word) in (4, 16) and all(character in hexdigits for character in word)
    letters = [character.lower() for character in word if character in LETTERS]
    is_name = len(letters) > 2 if len(word) >= 8 else "".join(letters) not in ("", *_GLUED_BLANKS)
    return (any(map(str.isdigit, word)) and not is_name) or is_hex or is_near_board(word)


def _are_glued_rows(words: list[str]) -> bool:
    if len(words) < 2 or not all(3 <= len(word) <= 5 for word in words):
        return False
    are_floats = all("." in word for word in words)
    return not are_floats and (all(map(_is_glued, words)) or is_near_board("".join(words)))


def _spaced(word: str) -> str:
    if len(word) == 18:
        word = word.removeprefix("0x")
    elif len(word) == 10 and BLANK in word:
        word = word.rstrip(".?")
    letters = [character for character in word if character in LETTERS]
    if len(letters) == 1 and 8 <= len(word) <= 10 and letters[0].lower() not in _GLUED_BLANKS:
        return " ".join(word).replace(letters[0], f"{letters[0]}?")  # so as not to be a blank
    return " ".join(word)
