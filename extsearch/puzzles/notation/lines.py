"""What one line holds: a row, several rows, or a record with a whole board among its fields."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

from extsearch.puzzles.notation import labels, values, words
from extsearch.puzzles.notation.dialect import Dialect
from extsearch.puzzles.notation.grid import Row
from extsearch.puzzles.notation.labels import Role, role_of

_LONGEST_REMARK = 5  # words after a label; more are a board


class Record(NamedTuple):
    fields: Sequence[tuple[str, Any]]  # each name, which may be empty, with its value


Content: TypeAlias = list[Row] | Record


def split_label(dialect: Dialect[Any], line: str) -> tuple[str, str]:
    """The name of the board on the line, if it has one, and the rest."""
    name, text = labels.leading_label(line)
    if not name or text.lstrip().startswith(values.OPENERS):
        return name, text
    if role_of(name) is not Role.NONE and not (text.strip().isdigit() and len(text.strip()) < 4):
        return name, text
    if len(name) > 1 and name.split()[0].lower() in dialect.spellings:
        return "", line  # that was a card, and = a gap
    if len(words.words_of(text)) > _LONGEST_REMARK or has_board(dialect, [(name, text)]):
        return name, text
    return "", f"{name}: {text}"  # perhaps a remark, such as "Size: 3"


def content_of(dialect: Dialect[Any], line: Row, name: str) -> Content:
    """`line` has its text, after the label `name`, but no cells yet."""
    if (value := values.parsed(line.line, line.text)) is not None:
        if not values.is_flat(value) or len(texts := values.lines_of(value)) > 1:
            return Record([("", value)])
        line = line._replace(text=texts[0])
    elif ":" in line.text or "=" in line.text:
        (_, first), *labelled = labels.labelled_parts(line.text)
        if labelled and has_board(dialect, fields := [(name, first), *labelled]):
            return Record(fields)
    return _best_cut(dialect, line)


def has_board(dialect: Dialect[Any], fields: list[tuple[str, str]]) -> bool:
    return any(len(text) > 3 and dialect.resembles_board(dialect.cells(text)) for _, text in fields)


def _best_cut(dialect: Dialect[Any], line: Row) -> Content:
    """The first of these that the line is: a board, a record, a damaged board's rows, a row."""
    text = dialect.respaced(line.text)
    if text.replace(" ", "").isalnum():  # a short cut: there is nothing to cut at
        return [line.holding(dialect.spelt(text))]
    cuts = []
    for separator, parts in words.cuts(text):
        rows = [Row(line.line, dialect.cells(part), part, line.pause) for part in parts]
        if any(len(row.cells) > 1 for row in rows):
            rows = [row for row in rows if row.cells]
            if dialect.is_board(rows):
                return rows
            cuts.append((separator, rows))
    uncut = [line.holding(dialect.plain_cells(text) or dialect.spelt(text))]
    if not cuts or (uncut[0].cells and dialect.is_board(uncut)):
        return uncut

    def best_board(parts: list[Row]) -> tuple[int, bool]:
        boards = (part for part in parts if dialect.resembles_board(part.cells))
        return max(((len(b.cells), dialect.is_board([b])) for b in boards), default=(0, False))

    fields = max((rows for _, rows in cuts), key=best_board)
    if any(best_board(fields)):
        return Record([("", field.text) for field in fields])
    damaged = (rows for by, rows in cuts if by in words.ROW_SEPARATORS and _are_alike(rows))
    return next(damaged, uncut)


def _are_alike(rows: list[Row]) -> bool:
    """Whether these parts are meant as rows, and not made by a stray separator, as in N/A."""
    sizes = [len(row.cells) for row in rows]
    is_stray = len(sizes) < 4 and max(sizes) - min(sizes) > 1
    return 2 * sum(size > 1 for size in sizes) > len(sizes) and not is_stray
