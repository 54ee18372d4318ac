"""A definition's data, as the words that compiled code reads.

Values are encoded a column at a time: all the items of all the lists at one depth together. That
finds their common kind, and leaves the work on each item to C.
"""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from itertools import accumulate, chain
from types import FunctionType, MethodType
from typing import Any

import numpy as np

from extsearch.jit.generated import LANES
from extsearch.puzzles.custom.compiled.kinds import (
    FLOAT,
    INT,
    LETTER,
    NONE,
    NOTHING,
    NUMBER,
    RANGE,
    Array,
    Kind,
    Maybe,
    Opaque,
    Record,
)

COLLECTIONS = (list, tuple, str, set, frozenset, dict)
ARRAYS = (np.ndarray, bytes, bytearray, array)
INTS, FLOATS = (int, np.integer, np.bool_), (float, np.floating)
FUNCTION = Opaque("a function that is looked up in a table")

_MAX_DEPTH = 12
_MAX_PARTS = 32  # of a record
_FEW_PARTS = 4  # a longer tuple of ints and floats is more likely a row of distances

Column = Sequence[int]
Encoded = tuple[Any, list[Column]]  # the kind, and a column for each of its words


@dataclass(frozen=True)
class Table(Kind):
    """The kind of a constant collection. A set or dict is followed by its items sorted by key."""

    type: Any
    item: Any
    words = 2


def includes(kind: Any, wanted: type | Opaque) -> bool:
    match kind:
        case Table(python_type, item):
            return python_type is wanted or includes(item, wanted)
        case Maybe(present):
            return includes(present, wanted)
        case Record(parts):
            return any(includes(part, wanted) for part in parts)
    return wanted in (kind, type(kind))


class Tables:
    """Holds the memory that the encoded words point to."""

    def __init__(self) -> None:
        self._memory: list[Any] = []
        self._encoded: dict[int, tuple[Any, list[int]]] = {}

    def encode(self, value: Any) -> tuple[Any, list[int]]:
        if id(value) not in self._encoded:
            self._memory.append(value)  # or its id could be used again
            kind, columns = self._column([value], ())
            self._encoded[id(value)] = kind, [column[0] for column in columns]
        return self._encoded[id(value)]

    def _column(self, values: Sequence[Any], within: tuple[type, ...]) -> Encoded:
        types = set(map(type, values))
        if not types:
            return NOTHING, []
        if len(within) == _MAX_DEPTH:
            return Opaque("a table that is nested this deep"), []
        if all(issubclass(each, INTS + FLOATS) for each in types):
            return _numbers(values, types)
        if type(None) in types:
            return self._optional(values, within)
        if types & {FunctionType, MethodType}:
            return FUNCTION, []
        if len(types) > 1 and types <= {list, tuple, range}:
            return self._sequences(values, Sequence, (*within, Sequence))
        if len(types) > 1 and types != {set, frozenset}:
            names = " and ".join(sorted(each.__name__ for each in types))
            return Opaque(f"a table that mixes {names}"), []
        return self._of_one_type(values, set if frozenset in types else types.pop(), within)

    def _of_one_type(self, values: Sequence[Any], cls: type, within: tuple[type, ...]) -> Encoded:
        if cls is str and set(map(len, values)) == {1}:
            return LETTER, [list(map(ord, values))]
        if cls is range:
            parts = [(each.start, each.step, len(each)) for each in values]
            return RANGE, list(zip(*parts, strict=True))
        if cls in (set, dict):
            return self._searchable(values, cls, (*within, cls))
        if cls in (list, tuple, str):
            return self._sequences(values, cls, (*within, cls))
        if issubclass(cls, ARRAYS):
            return self._arrays(values, cls)
        if issubclass(cls, tuple) and hasattr(cls, "_fields"):
            return self._records(values, cls, cls._fields, (*within, cls))
        names = tuple(getattr(values[0], "__dict__", None) or getattr(cls, "__slots__", ()))
        if names and cls not in within and not issubclass(cls, (Enum, *COLLECTIONS)):
            rows = [[getattr(each, name, ...) for name in names] for each in values]
            return self._records(rows, cls, names, (*within, cls))
        return Opaque(f"an object of type {cls.__name__}"), []

    def _optional(self, values: Sequence[Any], within: tuple[type, ...]) -> Encoded:
        kind, columns = self._column([each for each in values if each is not None], within)
        if kind == NOTHING or isinstance(kind, Opaque):
            return NONE if kind == NOTHING else kind, []
        flags = [int(each is not None) for each in values]
        spread = [[next(words) if flag else 0 for flag in flags] for words in map(iter, columns)]
        return Maybe(kind, NONE), [flags, *spread]

    def _sequences(self, values: Sequence[Any], cls: type, within: tuple[type, ...]) -> Encoded:
        """Items of different kinds, as in ("up", 0, -1), make a record."""
        item, columns = self._column(list(chain.from_iterable(values)), within)
        lengths = list(map(len, values))
        is_mixed = includes(item, Opaque) and not isinstance(item, Record) and item != FUNCTION
        most = _MAX_PARTS if is_mixed else _FEW_PARTS * (item == NUMBER and cls is tuple)
        if 0 < min(lengths) == max(lengths) <= most:
            return self._records(values, cls, (), within)
        return Table(cls, item), [self._store(columns, lengths), lengths]

    def _searchable(self, values: Sequence[Any], cls: type, within: tuple[type, ...]) -> Encoded:
        lists = [list(each.items() if cls is dict else each) for each in values]
        try:
            items = [item for each in lists for item in (*each, *sorted(each))]
        except TypeError:
            return Opaque(f"a {cls.__name__} whose keys cannot be sorted"), []
        if cls is dict and items:
            item, columns = self._records(items, tuple, (), within)
        else:
            item, columns = self._column(items, within)
        if includes(item.parts[0] if cls is dict and items else item, set):
            return Opaque(f"a {cls.__name__} whose keys are sets"), []
        lengths = list(map(len, lists))
        return Table(cls, item), [self._store(columns, [2 * n for n in lengths]), lengths]

    def _records(self, rows: Any, cls: type, names: Any, within: tuple[type, ...]) -> Encoded:
        parts = [self._column(column, within) for column in zip(*rows, strict=True)]
        kind = Record(tuple(kind for kind, _ in parts), cls, names)
        return kind, [column for _, columns in parts for column in columns]

    def _arrays(self, values: Sequence[Any], cls: type) -> Encoded:
        arrays = [
            np.ascontiguousarray(each if isinstance(each, np.ndarray) else memoryview(each))
            for each in values
        ]
        dtype, dimensions = arrays[0].dtype, arrays[0].ndim
        if {(each.dtype, each.ndim) for each in arrays} != {(dtype, dimensions)}:
            return Opaque("a table of arrays of different types"), []
        is_float = dtype in (np.float32, np.float64)
        if not (dtype.isnative and (dtype.kind in "biu" or is_float)):
            return Opaque(f"an array of {dtype}"), []
        self._memory += arrays
        kind = Array("uint8" if dtype.kind == "b" else dtype.name, dimensions, cls)
        return kind, list(zip(*[(each.ctypes.data, *each.shape) for each in arrays], strict=True))

    def _store(self, columns: list[Column], lengths: list[int]) -> Column:
        """Lay the items side by side, and return where each run of them starts."""
        width, count = len(columns), sum(lengths)
        words = array("q", bytes(8 * (width * count + LANES)))
        for number, column in enumerate(columns):
            words[number : width * count : width] = array("q", column)
        self._memory.append(words)
        sizes = map((8 * width).__mul__, lengths[:-1])
        return list(accumulate(sizes, initial=words.buffer_info()[0]))


def _numbers(values: Sequence[Any], types: set[type]) -> Encoded:
    are_ints = [issubclass(each, INTS) for each in types]
    try:
        if all(are_ints):
            return INT, [array("q", map(int, values) if np.bool_ in types else values)]
        floats = array("d", values)
        if not any(are_ints):
            return FLOAT, [array("q", floats.tobytes())]
        if floats.tolist() == list(values):
            return NUMBER, [array("q", floats.tobytes())]
    except OverflowError:
        pass
    return Opaque("a number that does not fit 64 bits"), []
