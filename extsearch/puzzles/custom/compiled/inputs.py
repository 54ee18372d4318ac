"""All that compiled code reads from a definition: globals, attributes, closures and defaults.

Each read is recorded, with what the code assumes of its result. Another definition can use the same
code if the same reads give results of the same kinds, and these results are then its data.
"""

from array import array
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import partial
from types import BuiltinFunctionType, FunctionType
from typing import Any, NamedTuple

from extsearch.puzzles.custom.compiled.kinds import (
    CONSTANT,
    NUMBERS,
    Collection,
    Kind,
    Maybe,
    Record,
    Value,
    record,
)
from extsearch.puzzles.custom.compiled.tables import (
    ARRAYS,
    COLLECTIONS,
    FLOATS,
    FUNCTION,
    INTS,
    Table,
    Tables,
    includes,
)

Getter = Callable[[Any, Any], Any]
_DATA = (*COLLECTIONS, *ARRAYS, *INTS, *FLOATS, range, type(None))


@dataclass(eq=False)
class Known(Kind):
    """An object that is not data: a function, a module, or an instance such as `self`."""

    thing: Any
    number: int | None  # of the read that gave it, or None if it is the same for all definitions

    @property
    def name(self) -> str:
        return getattr(self.thing, "__name__", f"an object of type {type(self.thing).__name__}")


class Read(NamedTuple):
    owner: int  # the number of an earlier read, or 0 for the definition
    get: Getter
    key: Hashable
    is_folded: bool  # a number goes into the code, not into the data
    assumed: Hashable
    start: int  # of its words in the data


class _Same(NamedTuple):
    number: int  # of an earlier read, which gave the same object


def global_named(function: Any, name: str) -> Any:
    """What a name that is not local means in a function."""
    if name in function.__code__.co_freevars:
        return function.__closure__[function.__code__.co_freevars.index(name)].cell_contents
    if name in function.__globals__:
        return function.__globals__[name]
    return function.__builtins__[name]


def default_of(function: Any, key: int | str) -> Any:
    return function.__kwdefaults__[key] if isinstance(key, str) else function.__defaults__[key]


def as_parent(instance: Any, cls: Any) -> Any:
    return super(cls, instance)


def preset_argument(function: Any, key: int | str) -> Any:
    return function.keywords[key] if isinstance(key, str) else function.args[key]


def given(_: Any, thing: Any) -> Any:
    return thing


def item_of(table: Any, number: int) -> Any:
    return list(table.items())[number] if isinstance(table, dict) else table[number]


class Undefined:
    """The result of a read that raises an exception, as for a misspelt name."""


def _attempt(get: Getter, owner: Any, key: Hashable) -> Any:
    try:
        return get(owner, key)
    except Exception:
        return Undefined()


def _examine(thing: Any, is_folded: bool, tables: Tables) -> tuple[Hashable, list[int]]:
    """What code that uses the object assumes of it, and the words that it needs as data."""
    if isinstance(thing, _DATA):
        kind, words = tables.encode(thing)
        if is_folded and kind in NUMBERS:
            return (kind, *words), []
        return (len(thing), []) if includes(kind, FUNCTION) else (kind, words)  # type: ignore[arg-type]
    if isinstance(thing, FunctionType):
        return (thing.__code__, thing.__code__.co_filename), []
    if isinstance(thing, partial):
        return (len(thing.args), *thing.keywords), []
    if isinstance(thing, BuiltinFunctionType | type):
        return (thing.__module__, thing.__qualname__, getattr(thing, "_fields", ())), []
    return type(thing).__qualname__, []


class Inputs:
    def __init__(self, definition: Any, tables: Tables, folds_numbers: bool) -> None:
        self.definition = Value(Known(definition, 0))
        self.words = array("q")  # the data, which the code knows as d0, d1 and so on
        self.reads: list[Read] = []
        self._tables, self._folds_numbers = tables, folds_numbers
        self.literals = Tables()
        self._values: dict[Hashable, Value] = {}
        self._objects = {id(definition): self.definition.kind}

    def read(self, owner: Known, get: Getter, key: Hashable, is_global: bool = False) -> Value:
        """Only numbers that are global go into the code: the rest may differ by position."""
        if (owner, get, key) not in self._values:
            thing = _attempt(get, owner.thing, key)
            if owner.number is None:
                value = self.literal(thing)
            else:
                value = self._recorded(
                    thing, owner.number, get, key, is_global and self._folds_numbers
                )
            self._values[owner, get, key] = value
        return self._values[owner, get, key]

    def _recorded(self, thing: Any, owner: int, get: Getter, key: Any, is_folded: bool) -> Value:
        same = self._objects.get(id(thing))
        assumed = _Same(same.number) if same else _examine(thing, is_folded, self._tables)[0]
        self.reads.append(Read(owner, get, key, is_folded, assumed, len(self.words)))
        if same:
            return Value(same)
        value = self._value(thing, len(self.reads), is_folded, self._tables)
        if isinstance(value.kind, Known):
            self._objects[id(thing)] = value.kind
        return value

    def literal(self, thing: Any) -> Value:
        """Something that is part of the code."""
        if id(thing) not in self._values:
            self._values[id(thing)] = self._value(thing, None, True, self.literals)
        return self._values[id(thing)]

    def _value(self, thing: Any, number: int | None, is_folded: bool, tables: Tables) -> Value:
        if not isinstance(thing, _DATA):
            return Value(Known(thing, number))
        kind, words = tables.encode(thing)
        if is_folded and kind in NUMBERS:
            return Value(kind, tuple(words))
        if includes(kind, FUNCTION):  # which one is called must be known, so each is read
            table = Known(thing, number)
            parts = [self.read(table, item_of, index) for index in range(len(table.thing))]
            return record(parts, dict if isinstance(thing, dict) else tuple)
        start = len(self.words)
        self.words.extend(words)
        return Value(_inferable(kind), tuple(f"d{n}" for n in range(start, len(self.words))))


def _inferable(kind: Any) -> Any:
    match kind:
        case Table(python_type, item):
            return Collection(python_type, CONSTANT, _inferable(item))
        case Record(parts):
            return replace(kind, parts=tuple(map(_inferable, parts)))
        case Maybe(present, absent):
            return Maybe(_inferable(present), absent)
    return kind


def read_again(
    reads: list[Read], words: "array[int]", definition: Any, tables: Tables
) -> "array[int] | None":
    """The data of another definition, or None if the code does not suit it."""
    things, words = [definition], words[:]
    for owner, get, key, is_folded, assumed, start in reads:
        things.append(_attempt(get, things[owner], key))
        if type(assumed) is _Same:
            if things[-1] is not things[assumed.number]:
                return None
            continue
        found, new_words = _examine(things[-1], is_folded, tables)
        if found != assumed:
            return None
        words[start : start + len(new_words)] = array("q", new_words)
    return words
