"""What operators, indexing and attributes do for each kind of value."""

import math
from collections import deque
from collections.abc import Sequence
from inspect import getattr_static
from types import FunctionType, ModuleType
from typing import Any

from extsearch.puzzles.custom.compiled import arithmetic, library, memory, primitives
from extsearch.puzzles.custom.compiled.calls import Calls
from extsearch.puzzles.custom.compiled.frames import Closure, Generator, Method
from extsearch.puzzles.custom.compiled.inputs import Known, given
from extsearch.puzzles.custom.compiled.kinds import (
    INT,
    LETTER,
    NONE,
    NUMBER,
    NUMBERS,
    RANGE,
    TEXT,
    Array,
    Maybe,
    Opaque,
    Record,
    Value,
    Word,
    family_of,
    integer,
    known_int,
    parts_of,
    record,
    type_of,
)
from extsearch.puzzles.custom.compiled.writer import OPERATORS

_ORDERED = (list, tuple, str, set)
_OPPOSITE = {"is not": "is", "not in": "in", "!=": "=="}
_SWAPPED = {">": "<", ">=": "<="}
_MAKE_TEXT = {
    *("join", "format", "upper", "lower", "title", "capitalize", "swapcase", "replace"),
    *("strip", "lstrip", "rstrip", "zfill", "ljust", "rjust", "center"),
}


class Operators(Calls):
    def present(self, value: Value) -> Value:
        return memory.present(self, value)

    def truth(self, value: Value) -> Word:
        """A word that is not 0 if the value counts as true."""
        if value.kind == INT:
            return value.words[0]
        if value.kind == NONE or isinstance(value.kind, Closure):
            return int(value.kind != NONE)
        if value.kind in NUMBERS:
            return arithmetic.compare(self, "!=", value, integer(0)).words[0]
        if isinstance(value.kind, Maybe):
            return self._if_present(value, lambda inner: integer(self.truth(inner)), 0).words[0]
        if family_of(value.kind) in (*_ORDERED, Sequence, deque, dict, range):
            return memory.length(self, value)
        raise self.unsupported("{} as a condition", value)

    def negation(self, word: Word) -> Value:
        return integer(self.raw(word, "==", 0))

    def _if_present(self, value: Value, then: Any, otherwise: Word) -> Value:
        inner = Value(value.kind.present, value.words[1:])
        return self.branch(value.words[0], lambda: then(inner), lambda: integer(otherwise))

    def binary(self, symbol: str, left: Value, right: Value) -> Value:
        left, right = self.present(left), self.present(right)
        families = family_of(left.kind), family_of(right.kind)
        if families == (float, float) and symbol != "@":
            if symbol == "**" and left.kind == right.kind == INT:
                return self._power(left, right)
            return arithmetic.calculate(self, symbol, left, right)
        if function := library.OPERATIONS.get((symbol, *families)):
            return self._on_records(symbol, left, right) or self.call_library(function, left, right)
        if str in families and symbol in ("+", "%", "*"):
            return Value(TEXT)
        raise self.unsupported(f"`{symbol}` between {{}} and {{}}", left, right)

    def _power(self, base: Value, exponent: Value) -> Value:
        known = known_int(exponent)
        if known is not None and (known < 0 or (known < 4096 and known_int(base) is not None)):
            return arithmetic.calculate(self, "**", base, exponent)
        return self.call_library(library.power_of_int, base, exponent)

    def _on_records(self, symbol: str, left: Value, right: Value) -> Value | None:
        """Tuples of a known length stay so."""
        if not (isinstance(left.kind, Record) and family_of(left.kind) is tuple):
            return None
        if isinstance(right.kind, Record):
            return record(parts_of(left) + parts_of(right))
        times = known_int(right)
        return record(parts_of(left) * times) if times is not None and times <= 4 else None

    def compare(self, symbol: str, left: Value, right: Value) -> Value:
        if left.kind in NUMBERS and right.kind in NUMBERS and symbol in OPERATORS:
            return arithmetic.compare(self, symbol, left, right)
        if symbol in _OPPOSITE:
            return self.negation(self.compare(_OPPOSITE[symbol], left, right).words[0])
        if symbol == "is":
            return self._is(left, right)
        if symbol == "in":
            return self.call_library(library.contains, self.present(right), left)
        if symbol == "==":
            return self._equal(left, right)
        if symbol in _SWAPPED:
            return self._precedes(_SWAPPED[symbol], self.present(right), self.present(left))
        return self._precedes(symbol, self.present(left), self.present(right))

    def _is(self, left: Value, right: Value) -> Value:
        if isinstance(right.kind, Known) and right.kind.thing is library.MISSING:
            return integer(left == right)
        if right.kind != NONE or isinstance(left.kind, Opaque):
            raise self.unsupported("`is` between {} and {}", left, right)
        if isinstance(left.kind, Maybe):
            return self.negation(left.words[0])
        return integer(left.kind == NONE)

    def _equal(self, left: Value, right: Value) -> Value:
        if isinstance(right.kind, Maybe) or left.kind == NONE:
            left, right = right, left
        if right.kind == NONE:
            return self._is(left, right)
        if isinstance(left.kind, Maybe):
            (if_absent,) = self._is(right, Value(NONE)).words
            return self._if_present(left, lambda inner: self._equal(inner, right), if_absent)
        families = {family_of(left.kind), family_of(right.kind)}
        if families < {float, *_ORDERED} and len(families) == 2:
            return integer(False)
        return self._compare_alike("==", left, right, library.equal)

    def _precedes(self, symbol: str, left: Value, right: Value) -> Value:
        or_equal = integer(symbol == "<=")
        return self._compare_alike(symbol, left, right, library.precedes, or_equal)

    def _compare_alike(
        self, symbol: str, left: Value, right: Value, of_sequences: Any, *options: Value
    ) -> Value:
        if left.kind == right.kind == LETTER:
            left, right = integer(left.words[0]), integer(right.words[0])
        family = family_of(left.kind)
        if family is family_of(right.kind) is float:
            return arithmetic.compare(self, symbol, left, right)
        if family is family_of(right.kind) and family in _ORDERED:
            return self.call_library(of_sequences, left, right, *options)
        raise self.unsupported("a comparison of {} and {}", left, right)

    def get_item(self, container: Value, index: Value) -> Value:
        container = self.present(container)
        if container.kind == TEXT:
            return container
        if family_of(container.kind) is dict:
            return self.call_library(library.Dict.__getitem__, container, index)
        if family_of(container.kind) is set:
            self.fail()
        if isinstance(container.kind, Array) and family_of(index.kind) is tuple:
            count = (
                len(index.kind.parts)
                if isinstance(index.kind, Record)
                else container.kind.dimensions
            )
            for part in self.unpacked(index, count):
                container = self.get_item(container, part)
            return container
        (at,) = primitives.checked_index.translate(self, container, index).words
        return memory.item(self, container, at)

    def unpacked(self, items: Value, count: int) -> list[Value]:
        items = self.present(items)
        if isinstance(items.kind, Generator) or family_of(items.kind) in (set, dict):
            items = self.call_library(tuple, items)
        self.check(self.compare("==", integer(memory.length(self, items)), integer(count)).words[0])
        return [memory.item(self, items, index) for index in range(count)]

    def set_item(self, container: Value, index: Value, value: Value) -> None:
        primitives.will_change.translate(self, container := self.present(container))
        if container.kind.type is dict:
            self.call_library(library.Dict.__setitem__, container, index, value)
        elif container.kind.type is set:
            self.fail()
        else:
            (at,) = primitives.checked_index.translate(self, container, index).words
            memory.put(self, container, at, value)

    def get_slice(self, sequence: Value, bounds: list[Value]) -> Value:
        if (sequence := self.present(sequence)).kind == TEXT:
            return sequence
        if not memory.is_sized(sequence.kind) or family_of(sequence.kind) in (set, dict):
            raise self.unsupported("a slice of {}", sequence)
        known = [known_int(bound) for bound in bounds]
        is_known = all(bound.kind == NONE or known_int(bound) is not None for bound in bounds)
        if isinstance(sequence.kind, Record) and is_known and known[2] != 0:
            return record(parts_of(sequence)[slice(*known)], family_of(sequence.kind))
        return self.call_library(library.get_slice, sequence, *bounds)

    def attribute(self, owner: Value, name: str) -> Value:
        kind = (owner := self.present(owner)).kind
        if isinstance(kind, Known):
            return self.read(kind, getattr, name, isinstance(kind.thing, ModuleType))
        if isinstance(kind, Record) and name in kind.names:
            return parts_of(owner)[kind.names.index(name)]
        if isinstance(kind, Record) and isinstance(found := getattr(kind.type, name, 0), property):
            return self.call(self._users(found.fget), [owner], {})
        if isinstance(kind, Record) and type(getattr_static(kind.type, name, 0)) is FunctionType:
            return Value(Method(self._users(found), owner))
        if isinstance(kind, Array) and name == "shape":
            return record(list(map(integer, owner.words[1:])))
        if isinstance(kind, Array) and name == "size":
            return self.call_library(math.prod, self.attribute(owner, "shape"))
        if kind == RANGE and name in ("start", "step"):
            return integer(owner.words[name == "step"])
        methods = library.METHODS.get(family_of(kind))
        if kind not in (TEXT, NUMBER) and isinstance(getattr(methods, name, None), FunctionType):
            return Value(Method(self.inputs.literal(getattr(methods, name)), owner))
        if type_of(kind) is str and name in _MAKE_TEXT:
            return self.inputs.literal(primitives.text)
        raise self.unsupported(f"`.{name}` of {{}}", owner)

    def _users(self, function: Any) -> Value:
        return self.read(self.inputs.definition.kind, given, function)
