"""Collections in memory, and converting a value to a wider kind.

A function makes its collections in scratch memory, by moving `top` up towards `end`. Nothing here
checks an index.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from extsearch.puzzles.custom.compiled import arithmetic
from extsearch.puzzles.custom.compiled.kinds import (
    INT,
    LETTER,
    NONE,
    NOTHING,
    NUMBER,
    RANGE,
    RESIZED,
    Array,
    Collection,
    Maybe,
    Record,
    Value,
    Word,
    family_of,
    holds_collection,
    integer,
    parts_of,
)
from extsearch.puzzles.custom.compiled.writer import OUT_OF_SCRATCH, OVERFLOWS, Writer

_ADDRESS, _LENGTH, _CAPACITY = range(3)  # a header's words


def present(writer: Writer, value: Value, absent: Any = NONE) -> Value:
    """The value where it is needed: for Python, it is an error if there is none."""
    if value.kind == absent:
        writer.fail()
    if not isinstance(value.kind, Maybe) or value.kind.absent != absent:
        return value
    writer.check(value.words[0])
    return Value(value.kind.present, value.words[1:])


def convert(writer: Writer, value: Value, kind: Any) -> tuple[Word, ...]:
    """The value's words as a kind that its own has been joined into."""
    if value.kind == kind:
        return value.words
    if not kind.words:
        return ()
    if isinstance(kind, Maybe):
        if value.kind == kind.absent:
            return (0,) * kind.words
        flag: Word = 1
        if isinstance(value.kind, Maybe) and value.kind.absent == kind.absent:
            flag, value = value.words[0], Value(value.kind.present, value.words[1:])
        return flag, *convert(writer, value, kind.present)
    if isinstance(kind, Record):
        pairs = zip(parts_of(value), kind.parts, strict=True)
        return tuple(word for part, wider in pairs for word in convert(writer, part, wider))
    if isinstance(kind, Collection) and not isinstance(value.kind, Collection):
        return filled(writer, kind, _loose_items(value)).words
    if value.kind == INT and kind == NUMBER:
        return arithmetic.from_float(writer, arithmetic.as_float(writer, value)).words
    return value.words


def in_memory(writer: Writer, value: Value) -> Value:
    """A record or a letter as a collection, so that a variable can index it."""
    if not isinstance(value.kind, Record) and value.kind != LETTER:
        return value
    kind = writer.inference.collection((writer.place.site, value.kind), family_of(value.kind))
    return filled(writer, kind, _loose_items(value))


def _loose_items(value: Value) -> list[Value]:
    return [value] if value.kind == LETTER else parts_of(value)


def filled(writer: Writer, kind: Collection, items: list[Value]) -> Value:
    for each in items:
        writer.inference.admit(kind, each.kind)
    collection = allocate(writer, kind, len(items))
    for index, each in enumerate(items):
        put(writer, collection, index, each, is_new=True)
    return collection


def allocate(writer: Writer, kind: Collection, count: Word) -> Value:
    """A collection whose items the caller must set."""
    return wrap(writer, kind, _reserve(writer, count, kind.item.words), count)


def wrap(writer: Writer, kind: Collection, address: Word, count: Word) -> Value:
    """The collection of the items at an address."""
    if not kind.is_ever(RESIZED):
        return Value(kind, (address, count))
    header = _reserve(writer, 3, 1)
    for index, word in enumerate((address, count, count)):
        writer.do(f"store({header}, {index}, {word})")
    return Value(kind, (header, 0))


def _reserve(writer: Writer, count: Word, item_words: int) -> str:
    writer.allocations += 1
    address = writer.let("top")
    writer.do(f"reserve(top, end, {count}, {item_words}, {OUT_OF_SCRATCH})", "top")
    return address


def address_of(writer: Writer, collection: Value) -> Word:
    return _header_word(writer, collection, _ADDRESS)


def _header_word(writer: Writer, collection: Value, which: int) -> Word:
    if collection.kind.is_ever(RESIZED):
        return writer.let(f"load({collection.words[0]}, {which})")
    return collection.words[which]


def is_sized(kind: Any) -> bool:
    if isinstance(kind, Record):
        return issubclass(kind.type, Sequence | dict)
    return isinstance(kind, Collection | Array) or kind in (RANGE, LETTER)


def length(writer: Writer, value: Value) -> Word:
    if not is_sized(value.kind):
        raise writer.unsupported("{} as a sequence", value)
    match value.kind:
        case Collection():
            return _header_word(writer, value, _LENGTH)
        case Record(parts):
            return len(parts)
        case Array():
            return value.words[1]
    return value.words[2] if value.kind == RANGE else 1


def _offset(writer: Writer, index: Word, scale: Word, start: Word = 0) -> Word:
    return start if index == 0 else writer.raw(writer.raw(index, "*", scale), "+", start)


def item(writer: Writer, value: Value, index: Word) -> Value:
    if isinstance(value.kind, Record) and isinstance(index, int):
        return parts_of(value)[index]
    if value.kind == LETTER:
        return value
    if value.kind == RANGE:
        return integer(_offset(writer, index, value.words[1], value.words[0]))
    if isinstance(value.kind, Array):
        return _array_item(writer, value, index)
    value = in_memory(writer, value)
    if (kind := value.kind.item) == NOTHING:
        writer.fail()
    address = address_of(writer, value)
    offsets = [_offset(writer, index, kind.words, word) for word in range(kind.words)]
    return Value(kind, tuple(writer.let(f"load({address}, {offset})") for offset in offsets))


def _array_item(writer: Writer, array: Value, index: Word) -> Value:
    address, _, *row_shape = array.words
    dtype = array.kind.dtype
    if row_shape:
        row_bytes: Word = np.dtype(dtype).itemsize
        for extent in row_shape:
            row_bytes = writer.raw(extent, "*", row_bytes)
        row = Array(dtype, len(row_shape), array.kind.type)
        return Value(row, (_offset(writer, index, row_bytes, address), *row_shape))
    number = f"view({address}, numba.{dtype})[numba.int64({index})]"
    if dtype.startswith("float"):
        return arithmetic.from_float(writer, number)
    word = writer.let(f"numba.int64({number})")
    if dtype == "uint64":
        writer.check(writer.raw(word, ">=", 0), OVERFLOWS)
    return integer(word)


def put(writer: Writer, collection: Value, index: Word, value: Value, is_new: bool = False) -> None:
    writer.inference.admit(collection.kind, value.kind)
    kind = collection.kind.item
    writer.escapes += holds_collection(kind) and not is_new
    words, address = convert(writer, value, kind), address_of(writer, collection)
    for number, word in enumerate(words):
        writer.do(f"store({address}, {_offset(writer, index, kind.words, number)}, {word})")


def copy_items(
    writer: Writer, target: Value, at: Word, source: Value, start: Word, count: Word
) -> None:
    """Writes whole blocks. If `at` is not 0, the target needs one to spare."""
    size = source.kind.item.words
    to = _offset(writer, at, 8 * size, address_of(writer, target))
    since = _offset(writer, start, 8 * size, address_of(writer, source))
    writer.do(f"copy_blocks({to}, {since}, {_offset(writer, count, size)})")


def resize(writer: Writer, collection: Value, count: Word) -> None:
    """New items are the caller's to set."""
    writer.inference.note(collection.kind, RESIZED)
    writer.escapes += 1
    header, size = collection.words[0], collection.kind.item.words
    with writer.when(writer.raw(count, ">", writer.let(f"load({header}, {_CAPACITY})"))):
        capacity = _offset(writer, count, 2, 30)
        address, words = (
            _reserve(writer, capacity, size),
            _offset(writer, length(writer, collection), size),
        )
        writer.do(f"copy_blocks({address}, {address_of(writer, collection)}, {words})")
        writer.do(f"store({header}, {_ADDRESS}, {address})")
        writer.do(f"store({header}, {_CAPACITY}, {capacity})")
    writer.do(f"store({header}, {_LENGTH}, {count})")


def drop_first(writer: Writer, collection: Value) -> None:
    writer.inference.note(collection.kind, RESIZED)
    header, size = collection.words[0], 8 * collection.kind.item.words
    for word, change in ((_ADDRESS, size), (_LENGTH, -1), (_CAPACITY, -1)):
        changed = writer.raw(writer.let(f"load({header}, {word})"), "+", change)
        writer.do(f"store({header}, {word}, {changed})")
