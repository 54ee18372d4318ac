"""What the library is built from. Each takes the translator, `t`, and writes a line or two."""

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


def _int(t: Any, value: Value) -> Any:
    return arithmetic.as_int(t, memory.present(t, value))


def _number(t: Any, value: Value) -> Value:
    if (value := memory.present(t, value)).kind not in NUMBERS:
        raise t.unsupported("{} in place of a number", value)
    return value


# What is known while translating


@replaces(isinstance)
@primitive
def _is_instance(t: Any, value: Value, classes: Value) -> Value:
    if isinstance(value.kind, Maybe):
        present = _is_instance.translate(t, Value(value.kind.present, value.words[1:]), classes)
        return integer(value.words[0]) if present.words[0] else present
    kinds = [c.kind for c in (parts_of(classes) if isinstance(classes.kind, Record) else [classes])]
    wanted = tuple(kind.thing if isinstance(kind, Known) else bool for kind in kinds)
    if value.kind == NUMBER and (int in wanted) == (float in wanted):
        return integer(int in wanted)
    if isinstance(value.kind, Opaque | Known) or value.kind == NUMBER or bool in wanted:
        raise t.unsupported("this test of the type of {}", value)
    return integer(issubclass(type_of(value.kind) or object, wanted))


@primitive
def type_of_sequence(t: Any, value: Value) -> Value:
    cls = type_of(memory.present(t, value).kind)
    return t.inputs.literal(tuple if issubclass(cls, tuple) else cls)


@primitive
def is_sized(_: Any, value: Value) -> Value:
    return integer(memory.is_sized(value.kind))


@primitive
def is_constant(_: Any, value: Value) -> Value:
    return integer(isinstance(value.kind, Collection) and not value.kind.is_ever(SCRATCH))


@primitive
def not_none(t: Any, value: Value) -> Value:
    return memory.present(t, value)


@primitive
def is_int(_: Any, value: Value) -> Value:
    return integer(value.kind == INT)


@primitive
def holds_ints(_: Any, value: Value) -> Value:
    is_sequence = isinstance(value.kind, Collection) and value.kind.type in (list, tuple)
    return integer(is_sequence and value.kind.item == INT)


@primitive
def indices(t: Any, *sequences: Value) -> Value:
    """Those of the first record, to be taken one by one, or else those of the first sequence."""
    for each in sequences:
        if isinstance(each.kind, Record):
            return record(list(map(integer, range(len(each.kind.parts)))), range)
    return Value(RANGE, (0, 1, memory.length(t, sequences[0])))


@primitive
def expected_length(t: Any, items: Value) -> Value:
    if isinstance(items.kind, Generator):
        return integer(items.kind.expected_length)
    return integer(memory.length(t, memory.present(t, items)))


@primitive
def unnamed(_: Any, moves: Value) -> Value:
    if isinstance(moves.kind, Generator):
        moves.kind.frame.skips_names = True
    return moves


# Collections. None of these checks an index.


@replaces(len)
@primitive
def _length(t: Any, value: Value) -> Value:
    return integer(memory.length(t, memory.present(t, value)))


@primitive
def new_range(t: Any, start: Value, step: Value, count: Value) -> Value:
    return Value(RANGE, tuple(_int(t, each) for each in (start, step, count)))


@primitive
def new(t: Any, cls: Value, count: Value) -> Value:
    kind = t.inference.collection(t.place.site, cls.kind.thing)
    return memory.allocate(t, kind, _int(t, count))


@primitive
def new_like(t: Any, other: Value, count: Value) -> Value:
    return memory.allocate(t, other.kind, _int(t, count))


@primitive
def shortened(t: Any, collection: Value, count: Value) -> Value:
    """For one that is new."""
    if collection.kind.is_ever(RESIZED):
        return memory.wrap(t, collection.kind, memory.address_of(t, collection), count.words[0])
    return Value(collection.kind, (collection.words[0], count.words[0]))


@primitive
def get(t: Any, sequence: Value, index: Value) -> Value:
    return memory.item(t, memory.present(t, sequence), _int(t, index))


@primitive
def put(t: Any, collection: Value, index: Value, value: Value) -> None:
    memory.put(t, collection, _int(t, index), value)


@primitive
def can_copy_blocks(t: Any, target: Value, source: Value) -> Value:
    if not isinstance(source.kind, Collection):
        return integer(False)
    t.inference.admit(target.kind, source.kind.item)
    return integer(same_layout(target.kind.item, source.kind.item))


@primitive
def copy_blocks(
    t: Any, target: Value, at: Value, source: Value, start: Value, count: Value
) -> None:
    memory.copy_items(t, target, _int(t, at), source, _int(t, start), _int(t, count))


@primitive
def fill_blocks(t: Any, target: Value, value: Value) -> Value:
    """Whether it could: each item must be one word."""
    t.inference.admit(target.kind, value.kind)
    if fits := target.kind.item.words == 1:
        (word,) = memory.convert(t, value, target.kind.item)
        t.do(f"fill_blocks({memory.address_of(t, target)}, {word}, {memory.length(t, target)})")
    return integer(fits)


@primitive
def will_change(t: Any, value: Value) -> None:
    kind = value.kind
    if not isinstance(kind, Collection) or kind.type not in (list, set, dict, deque):
        raise t.unsupported("a change to {}", value)
    if kind.is_ever(CONSTANT):
        raise t.unsupported(f"a change to {describe(kind)} that outlives the call")
    t.inference.note(kind, WRITTEN)


@primitive
def resize(t: Any, collection: Value, count: Value) -> None:
    will_change.translate(t, collection)
    memory.resize(t, collection, _int(t, count))


@primitive
def drop_first(t: Any, collection: Value) -> None:
    will_change.translate(t, collection)
    memory.drop_first(t, collection)


@primitive
def checked_index(t: Any, sequence: Value, index: Value) -> Value:
    """From 0 up."""
    at, length = _int(t, index), memory.length(t, sequence)
    if isinstance(at, int) and isinstance(length, int):
        t.check(int(-length <= at < length))
        return integer(at % length)
    return integer(t.checked("in_bounds", at, length))


# Numbers and strings


@replaces(operator.index)
@primitive
def _index(t: Any, value: Value) -> Value:
    return integer(_int(t, value))


@replaces(int, math.trunc)
@primitive
def _to_int(t: Any, value: Value) -> Value:
    if value.kind == LETTER:
        digit = t.raw(value.words[0], "-", ord("0"))
        t.check(t.raw(t.raw(digit, ">=", 0), "&", t.raw(digit, "<=", 9)))
        return integer(digit)
    return integer(arithmetic.truncated(t, _number(t, value)))


@replaces(float)
@primitive
def _to_float(t: Any, value: Value) -> Value:
    if value.kind == FLOAT:
        return value
    return arithmetic.from_float(t, arithmetic.as_float(t, _number(t, value)))


@primitive
def popcount(t: Any, value: Value) -> Value:
    return integer(t.let(f"popcount({_int(t, value)})"))


@primitive
def leading_zeros(t: Any, value: Value) -> Value:
    return integer(t.let(f"leading_zeros({_int(t, value)})"))


def _math_function(name: str) -> Primitive:
    return Primitive(lambda t, *values: arithmetic.apply(t, name, *(_number(t, v) for v in values)))


natural_log = primitive(_math_function("log").translate)
for _name in ("sqrt", "exp", "log2", "log10", "sin", "cos", "tan", "atan", "atan2", "fabs", "pow"):
    replaces(getattr(math, _name))(_math_function(_name))


@replaces(ord)
@primitive
def _code_point(t: Any, text: Value) -> Value:
    t.check(t.raw(memory.length(t, text), "==", 1))
    if (letter := memory.item(t, text, 0)).kind != LETTER:
        raise t.unsupported("{} in place of a string", text)
    return integer(letter.words[0])


@replaces(chr)
@primitive
def _letter(t: Any, code_point: Value) -> Value:
    return Value(LETTER, (_int(t, code_point),))


@replaces(str, repr, format, hex)
@primitive
def text(_: Any, *values: Value) -> Value:
    return Value(TEXT)


# The generated function's side of drivers.py


@primitive
def state_address(t: Any, state: Value) -> Value:
    t.check(t.raw(memory.length(t, state), "==", "size"))
    return integer(memory.address_of(t, state))


@primitive
def add_child(t: Any, address: Value, cost: Value) -> None:
    arguments = f"context, {address.words[0]}, {_int(t, cost)}, top"
    status = t.let(f"call(load(context, 0), ({arguments}))", is_pure=False)
    t.do(f"check({t.raw(status, '>=', 0)}, {status})")
