"""From rows of cells to a rectangle with its blanks in place, or to the reason why not."""

from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from extsearch.errors import InputError
from extsearch.puzzles.notation.text import counted, quoted
from extsearch.puzzles.notation.words import EMPTY, spans

MOST_NAMED = 5  # pieces with the same fault, in one message


class Row(NamedTuple):
    line: int
    cells: list[str]  # in native spelling where they are known, else as typed
    text: str
    pause: int  # blank lines, titles and comments since the row before

    def holding(self, cells: list[str]) -> "Row":
        return Row(self.line, cells, self.text, self.pause)


@cache
def template(cell: str, width: int, height: int) -> str:
    """A `%` format for a whole board, from that of a cell."""
    return "\n".join([" ".join([cell] * width)] * height)


def cells_of(rows: list[Row]) -> list[str]:
    cells = []
    for row in rows:
        cells += row.cells
    return cells


def error_at(row: Row, cause: str) -> InputError:
    return InputError(f"line {row.line}: {cause}")


def with_blanks(rows: list[Row], blank: str, blanks: int) -> list[Row]:
    """The rows with `blank` for each blank that is only an empty place, and without margins."""
    marked = (cells := cells_of(rows)).count(blank)
    if EMPTY in cells:
        if marked >= blanks:
            grid = [[cell for cell in row.cells if cell] for row in rows]
        else:
            grid = [[cell or blank for cell in cells] for cells in _trimmed(rows, blanks - marked)]
    elif not marked and (aligned := _aligned(rows, blank, blanks)):
        grid = aligned
    else:
        return rows
    return [row.holding(cells) for row, cells in zip(rows, grid, strict=True)]


def _trimmed(rows: list[Row], blanks: int) -> list[list[str]]:
    """Delimited rows without the empty columns around the board."""
    filled = [place for row in rows for place, cell in enumerate(row.cells) if cell]
    if not filled:
        return [row.cells for row in rows]
    first, end = min(filled), max(filled) + 1
    if (end - first + 1) * len(rows) == len(filled) + blanks:  # the blanks fill an outer column
        if first and all(len(row.cells) > end for row in rows):
            raise error_at(rows[0], "the first or the last column may be the empty one: mark it")
        first, end = (first - 1, end) if first else (first, end + 1)
    return [row.cells[first:end] for row in rows]


def _aligned(rows: list[Row], blank: str, blanks: int) -> list[list[str]] | None:
    """The rows laid out by where their words stand, if that leaves just the blanks free."""
    places = [spans(row.text) for row in rows]
    if any(len(found) != len(row.cells) for found, row in zip(places, rows, strict=True)):
        return None
    starts: list[int] = []
    reach = 0
    for start, end in sorted(span for found in places for span in found):
        if start >= reach:
            starts.append(start)
        reach = max(reach, end)
    grid = []
    for found, row in zip(places, rows, strict=True):
        cells = [blank] * len(starts)
        for (start, _), cell in zip(found, row.cells, strict=True):
            column = sum(edge <= start for edge in starts) - 1
            if cells[column] != blank:
                return None
            cells[column] = cell
        grid.append(cells)
    return grid if sum(cells.count(blank) for cells in grid) == blanks else None


def without_row_numbers(rows: list[Row], blank: str) -> list[Row]:
    """Spreadsheets and data frames number their rows: from 1, or from 0, which reads as a blank."""
    numbers = [blank, *map(str, range(1, len(rows) + 1))]
    if len(rows) > 2 and [row.cells[0] for row in rows if row.cells] in (numbers[1:], numbers[:-1]):
        return [row.holding(row.cells[1:]) for row in rows]
    return rows


def folded(row: Row, width: int) -> list[Row]:
    """A board on one line, as rows."""
    starts = range(0, len(row.cells), width)
    return [row.holding(row.cells[start : start + width]) for start in starts]


def check_words(rows: list[Row], known: frozenset[str], expected: str) -> None:
    for row in rows:
        if not known.issuperset(row.cells):
            word = next(cell for cell in row.cells if cell not in known)
            raise error_at(row, f"{quoted(word)} is not {expected}")


def check_width(rows: list[Row], width: int, hint: str = "") -> None:
    for number, row in enumerate(rows, 1):
        if len(row.cells) != width:
            cells = counted(len(row.cells), "cell")
            raise error_at(row, f"row {number} has {cells}, not {width}{hint}")


def usual_width(rows: list[Row]) -> int:
    """The commonest length of a row; the greatest of them in a tie."""
    lengths = [len(row.cells) for row in rows]
    return max(lengths, key=lambda length: (lengths.count(length), length))


def wrong_pieces(rows: list[Row], wanted: Iterable[str], blank: str, name: str) -> InputError:
    """What is repeated, foreign or missing, at the line where that first shows.

    `name` is what the puzzle calls its blank.
    """
    due = Counter(wanted)
    found: Counter[str] = Counter()
    culprits = []
    for row in rows:
        found.update(row.cells)
        if found - due:
            culprits.append(row)
    extra = [cell for cell in found - due if cell != blank]
    faults = [f"{cell} appears {_times(found[cell])}" for cell in extra if cell in due]
    if len(faults) > MOST_NAMED:
        faults = [f"{_listed([cell for cell in extra if cell in due])} repeated"]
    if foreign := [cell for cell in extra if cell not in due]:
        faults.append(f"{_listed(foreign)} too high for {len(rows)} rows of {len(rows[0].cells)}")
    if missing := [cell for cell in due - found if cell != blank]:
        faults.append(f"{_listed(missing)} missing")
    if found[blank] != due[blank]:
        faults.append(f"{counted(found[blank], name)} instead of {due[blank]}")
    return error_at((culprits or rows)[0], ", ".join(faults))


def _times(number: int) -> str:
    return "twice" if number == 2 else f"{number} times"


def _listed(cells: list[str]) -> str:
    """The cells as the subject of a sentence, with its verb."""
    if len(cells) > MOST_NAMED:
        cells = [*cells[: MOST_NAMED - 1], f"{len(cells) - MOST_NAMED + 1} more"]
    return f"{', '.join(cells[:-1])} and {cells[-1]} are" if cells[1:] else f"{cells[0]} is"
