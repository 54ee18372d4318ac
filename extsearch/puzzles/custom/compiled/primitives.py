"""What the library is built from. Each takes the translator, and writes a line or two."""

import math
import operator
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from extsearch.puzzles.custom.compiled import arithmetic, memory
from extsearch.puzzles.custom.compiled.frames import Generator
from extsearch.puzzles.custom.compiled.inputs import Known
from extsearch.puzzles.custom.compiled.kinds import (
    CONSTANT,
    FLOAT,
    INT,
    LETTER,
    NUMBER,
    NUMBERS,
    RANGE,
    RESIZED,
    SCRATCH,
    TEXT,
    WRITTEN,
    Collection,
    Maybe,
    Opaque,
    Record,
    Value,
    describe,
    integer,
    known_int,
    parts_of,
    record,
    same_layout,
    type_of,
)

REPLACEMENTS: dict[int, Any] = {}  # by the id of one of Python's functions, what is compiled for it


def replaces(*originals: Any) -> Callable[[Any], Any]:
    def register(replacement: Any) -> Any:
        REPLACEMENTS.update({id(original): replacement for original in originals})
        return replacement

    return register


@dataclass
class Primitive:
    translate: Callable[..., Value | None]


def primitive(translate: Callable[..., Value | None]) -> Any:
    return Primitive(translate)


def _int(writer: Any, value: Value) -> Any:
    return arithmetic.as_int(writer, memory.present(writer, value))


def _number(writer: Any, value: Value) -> Value:
    if (value := memory.present(writer, value)).kind not in NUMBERS:
        raise writer.unsupported("{} in place of a number", value)
    return value


# What is known while translating


@replaces(isinstance)
@primitive
def _is_instance(writer: Any, value: Value, classes: Value) -> Value:
    if isinstance(value.kind, Maybe):
        present = _is_instance.translate(
            writer, Value(value.kind.present, value.words[1:]), classes
        )
        return integer(value.words[0]) if present.words[0] else present
    kinds = [c.kind for c in (parts_of(classes) if isinstance(classes.kind, Record) else [classes])]
    wanted = tuple(kind.thing if isinstance(kind, Known) else bool for kind in kinds)
    if value.kind == NUMBER and (int in wanted) == (float in wanted):
        return integer(int in wanted)
    if isinstance(value.kind, Opaque | Known) or value.kind == NUMBER or bool in wanted:
        raise writer.unsupported("this test of the type of {}", value)
    return integer(issubclass(type_of(value.kind) or object, wanted))


@primitive
def type_of_sequence(writer: Any, value: Value) -> Value:
    cls = type_of(memory.present(writer, value).kind)
    return writer.inputs.literal(tuple if issubclass(cls, tuple) else cls)


@primitive
def is_sized(_: Any, value: Value) -> Value:
    return integer(memory.is_sized(value.kind))


@primitive
def is_constant(_: Any, value: Value) -> Value:
    return integer(isinstance(value.kind, Collection) and not value.kind.is_ever(SCRATCH))


@primitive
def not_none(writer: Any, value: Value) -> Value:
    return memory.present(writer, value)


@primitive
def is_int(_: Any, value: Value) -> Value:
    return integer(value.kind == INT)


@primitive
def is_known(_: Any, value: Value) -> Value:
    """Whether an int is the same for all states and positions."""
    return integer(known_int(value) is not None)


@primitive
def is_float(_: Any, value: Value) -> Value:
    return integer(value.kind == FLOAT)


@primitive
def holds_ints(_: Any, value: Value) -> Value:
    is_sequence = isinstance(value.kind, Collection) and value.kind.type in (list, tuple)
    return integer(is_sequence and value.kind.item == INT)


@primitive
def indices(writer: Any, *sequences: Value) -> Value:
    """Those of the first record, to be taken one by one, or else those of the first sequence."""
    for each in sequences:
        if isinstance(each.kind, Record):
            return record(list(map(integer, range(len(each.kind.parts)))), range)
    return Value(RANGE, (0, 1, memory.length(writer, sequences[0])))


@primitive
def expected_length(writer: Any, items: Value) -> Value:
    if isinstance(items.kind, Generator):
        return integer(items.kind.expected_length)
    return integer(memory.length(writer, memory.present(writer, items)))


@primitive
def unnamed(_: Any, moves: Value) -> Value:
    if isinstance(moves.kind, Generator):
        moves.kind.frame.skips_names = True
    return moves


# Collections. None of these checks an index.


@replaces(len)
@primitive
def _length(writer: Any, value: Value) -> Value:
    return integer(memory.length(writer, memory.present(writer, value)))


@primitive
def new_range(writer: Any, start: Value, step: Value, count: Value) -> Value:
    return Value(RANGE, tuple(_int(writer, each) for each in (start, step, count)))


@primitive
def new(writer: Any, cls: Value, count: Value) -> Value:
    kind = writer.inference.collection(writer.place.site, cls.kind.thing)
    return memory.allocate(writer, kind, _int(writer, count))


@primitive
def new_like(writer: Any, other: Value, count: Value) -> Value:
    return memory.allocate(writer, other.kind, _int(writer, count))


@primitive
def shortened(writer: Any, collection: Value, count: Value) -> Value:
    """For one that is new."""
    if collection.kind.is_ever(RESIZED):
        return memory.wrap(
            writer, collection.kind, memory.address_of(writer, collection), count.words[0]
        )
    return Value(collection.kind, (collection.words[0], count.words[0]))


@primitive
def get(writer: Any, sequence: Value, index: Value) -> Value:
    return memory.item(writer, memory.present(writer, sequence), _int(writer, index))


@primitive
def put(writer: Any, collection: Value, index: Value, value: Value) -> None:
    memory.put(writer, collection, _int(writer, index), value)


@primitive
def can_copy_blocks(writer: Any, target: Value, source: Value) -> Value:
    if not isinstance(source.kind, Collection):
        return integer(False)
    writer.inference.admit(target.kind, source.kind.item)
    return integer(same_layout(target.kind.item, source.kind.item))


@primitive
def copy_blocks(
    writer: Any, target: Value, at: Value, source: Value, start: Value, count: Value
) -> None:
    memory.copy_items(
        writer, target, _int(writer, at), source, _int(writer, start), _int(writer, count)
    )


@primitive
def fill_blocks(writer: Any, target: Value, value: Value) -> Value:
    """Whether it could: each item must be one word."""
    writer.inference.admit(target.kind, value.kind)
    if fits := target.kind.item.words == 1:
        (word,) = memory.convert(writer, value, target.kind.item)
        address, length = memory.address_of(writer, target), memory.length(writer, target)
        writer.do(f"fill_blocks({address}, {word}, {length})")
    return integer(fits)


@primitive
def will_change(writer: Any, value: Value) -> None:
    kind = value.kind
    if not isinstance(kind, Collection) or kind.type not in (list, set, dict, deque):
        raise writer.unsupported("a change to {}", value)
    if kind.is_ever(CONSTANT):
        raise writer.unsupported(f"a change to {describe(kind)} that outlives the call")
    writer.inference.note(kind, WRITTEN)


@primitive
def resize(writer: Any, collection: Value, count: Value) -> None:
    will_change.translate(writer, collection)
    memory.resize(writer, collection, _int(writer, count))


@primitive
def drop_first(writer: Any, collection: Value) -> None:
    will_change.translate(writer, collection)
    memory.drop_first(writer, collection)


@primitive
def checked_index(writer: Any, sequence: Value, index: Value) -> Value:
    """From 0 up."""
    at, length = _int(writer, index), memory.length(writer, sequence)
    if isinstance(at, int) and isinstance(length, int):
        writer.check(int(-length <= at < length))
        return integer(at % length)
    return integer(writer.checked("in_bounds", at, length))


# Numbers and strings


@replaces(operator.index)
@primitive
def _index(writer: Any, value: Value) -> Value:
    return integer(_int(writer, value))


@replaces(int, math.trunc)
@primitive
def _to_int(writer: Any, value: Value) -> Value:
    if value.kind == LETTER:
        digit = writer.raw(value.words[0], "-", ord("0"))
        writer.check(writer.raw(writer.raw(digit, ">=", 0), "&", writer.raw(digit, "<=", 9)))
        return integer(digit)
    return integer(arithmetic.truncated(writer, _number(writer, value)))


@replaces(float)
@primitive
def _to_float(writer: Any, value: Value) -> Value:
    if value.kind == FLOAT:
        return value
    return arithmetic.from_float(writer, arithmetic.as_float(writer, _number(writer, value)))


@primitive
def popcount(writer: Any, value: Value) -> Value:
    return integer(writer.let(f"popcount({_int(writer, value)})"))


@primitive
def leading_zeros(writer: Any, value: Value) -> Value:
    return integer(writer.let(f"leading_zeros({_int(writer, value)})"))


def _math_function(name: str) -> Primitive:
    return Primitive(
        lambda writer, *values: arithmetic.apply(
            writer, name, *(_number(writer, v) for v in values)
        )
    )


natural_log = primitive(_math_function("log").translate)
for _name in ("sqrt", "exp", "log2", "log10", "sin", "cos", "tan", "atan", "atan2", "fabs", "pow"):
    replaces(getattr(math, _name))(_math_function(_name))


@replaces(ord)
@primitive
def _code_point(writer: Any, text: Value) -> Value:
    writer.check(writer.raw(memory.length(writer, text), "==", 1))
    if (letter := memory.item(writer, text, 0)).kind != LETTER:
        raise writer.unsupported("{} in place of a string", text)
    return integer(letter.words[0])


@replaces(chr)
@primitive
def _letter(writer: Any, code_point: Value) -> Value:
    return Value(LETTER, (_int(writer, code_point),))


@replaces(str, repr, format, hex)
@primitive
def text(_: Any, *values: Value) -> Value:
    return Value(TEXT)


# The generated function's side of drivers.py


@primitive
def state_address(writer: Any, state: Value) -> Value:
    writer.check(writer.raw(memory.length(writer, state), "==", "size"))
    return integer(memory.address_of(writer, state))


@primitive
def add_child(writer: Any, address: Value, cost: Value) -> None:
    arguments = f"context, {address.words[0]}, {_int(writer, cost)}, top"
    status = writer.let(f"call(load(context, 0), ({arguments}))", is_pure=False)
    writer.do(f"check({writer.raw(status, '>=', 0)}, {status})")
