"""Plain Python states as bytes, which are MessagePack.

    a tuple             an array
    a frozenset         {nil: its members, in the order of their bytes}
    an instance         {its class's tag: its parts}
    a very large int    an extension

Equal numbers give equal bytes. An instance keeps its class, even where it equals a plain value.
"""

import importlib
import sys
import zlib
from collections.abc import Sequence
from enum import Enum
from functools import cached_property, partial, reduce
from itertools import chain, repeat
from operator import iadd
from typing import Any

import msgpack
import numpy as np

from extsearch.errors import InputError
from extsearch.puzzles.custom.fingerprint import Fingerprint
from extsearch.puzzles.custom.lookalikes import has_lookalikes
from extsearch.puzzles.custom.records import Record, is_record, record_for, refuse

_ATOMS = frozenset({type(None), int, str, bytes})  # each has one spelling, and equals no other
_PLAIN = _ATOMS | {tuple}
_NAME_BITS = 15  # of a tag

# The types of the numbers in the start state: bool, float, a tuple of patterns, or None for ints.
Pattern = Any


class Encoding:
    def __init__(self, start: Any, fingerprint: Fingerprint) -> None:
        self._fingerprint = fingerprint
        self._records: dict[type, tuple[int | str, Record]] = {}
        self._builders: dict[int | str | None, Any] = {None: frozenset}
        self._members: dict[int, tuple[Enum, Any]] = {}  # of enums, by id, each with its tree
        text = {"unicode_errors": "surrogatepass"}
        self._pack = msgpack.Packer(default=_large_integer, **text).pack
        self._pack_plain = msgpack.Packer(default=_large_integer).pack  # faster on strings
        self.decode = partial(
            msgpack.unpackb,
            use_list=False,
            strict_map_key=False,
            object_pairs_hook=self._build,
            ext_hook=lambda _, data: int.from_bytes(data, signed=True),
            **text,
        )
        # The types of number that share their bytes, and whether other equal values may not.
        self.stored_as: dict[type, type] = {float: int, bool: int}
        self.may_part_equals = any(map(has_lookalikes, fingerprint.classes))
        if fingerprint.tells_bools_apart:
            self.stored_as, self.may_part_equals = {float: int}, True
        self._pattern = self._pattern_of(start)

    def encode_all(self, states: Sequence[Any]) -> list[bytes]:
        try:
            if are_plain(states, self._pattern):
                return list(map(self._pack_plain, states))
        except UnicodeError:
            pass
        return [self._pack(self._tree(state, self._pattern)) for state in states]

    def _pattern_of(self, value: Any) -> Pattern:
        value = value.item() if isinstance(value, np.generic) else value
        kind = type(value)
        if kind in (bool, float):
            return None if kind is bool and self._fingerprint.tells_bools_apart else kind
        if kind in _ATOMS or kind is frozenset:
            return None
        parts = value if kind is tuple else self._record(kind)[1].parts(value)
        patterns = tuple(map(self._pattern_of, parts))
        return patterns if any(patterns) else None

    def _tree(self, value: Any, pattern: Pattern) -> Any:
        """What MessagePack is to write for a value."""
        kind = type(value)
        if kind is tuple:
            if pattern is None and _ATOMS.issuperset(map(type, value)):
                return value
            patterns = chain(pattern if type(pattern) is tuple else (), repeat(None))
            return [
                part if own is None and type(part) in _ATOMS else self._tree(part, own)
                for part, own in zip(value, patterns, strict=False)
            ]
        if kind is bool and (pattern is bool or self._fingerprint.tells_bools_apart):
            return value
        if kind in (int, float, bool):
            return _number(value, pattern)
        if kind in _ATOMS:
            return value
        if kind is frozenset:
            members = value if are_plain(value) else [self._tree(each, None) for each in value]
            return {None: sorted(members, key=self._pack)}
        if member := self._members.get(id(value)):
            return member[1]
        return self._instance_tree(value, pattern)

    def _instance_tree(self, value: Any, pattern: Pattern) -> Any:
        if isinstance(value, np.generic) and value.dtype.kind in "biufSU":
            plain = value.item()
            if not isinstance(plain, np.generic):  # as a long double stays
                return self._tree(plain, pattern)
        tag, record = self._record(type(value))
        if isinstance(value, Enum):
            self._members[id(value)] = value, {tag: self._tree(record.parts(value), None)}
            return self._members[id(value)][1]
        if record.has_derived(value):
            if isinstance(tag, str):  # a name in a store must not lead to a call
                refuse(record.kind, "it has derived attributes, so the rules must name its class")
            tag = ~tag
        return {tag: self._tree(record.parts(value), pattern)}

    def _record(self, kind: type) -> tuple[int | str, Record]:
        if kind not in self._records:
            record = record_for(kind)
            tag = self._tags.get(kind, f"{kind.__module__}:{kind.__qualname__}")
            if isinstance(tag, str) and _loaded_class(tag) is not kind:
                refuse(kind, "the class was made during the search. Define it outside the rules")
            self._records[kind] = tag, record
            self.may_part_equals |= has_lookalikes(kind)
        return self._records[kind]

    @cached_property
    def _tags(self) -> dict[type, int]:
        """For the classes that the definition names. Those of one name are numbered in turn."""
        classes: dict[int, type] = {}
        for kind in dict.fromkeys(filter(is_record, self._fingerprint.classes)):
            tag = zlib.crc32(kind.__name__.encode()) % (1 << _NAME_BITS)
            while tag in classes:
                tag += 1 << _NAME_BITS
            classes[tag] = kind
        return {kind: tag for tag, kind in classes.items()}

    def _build(self, pairs: list[tuple[Any, Any]]) -> Any:
        ((tag, parts),) = pairs
        if tag not in self._builders:
            record = self._record(self._class_with(tag))[1]
            is_derived = isinstance(tag, int) and tag < 0
            self._builders[tag] = record.build_with_derived if is_derived else record.build
        return self._builders[tag](parts)

    def _class_with(self, tag: int | str) -> type:
        if isinstance(tag, int):
            kind = next((kind for kind, own in self._tags.items() if own in (tag, ~tag)), None)
        elif not (kind := _loaded_class(tag)):
            for module in self._fingerprint.late_imports:  # which the rules would import themselves
                if module.partition(".")[0] == tag.partition(":")[0].partition(".")[0]:
                    importlib.import_module(module)
            kind = _loaded_class(tag)
        if not kind:
            raise InputError(f"the store holds a class that the puzzle has not loaded: {tag}")
        return kind


def _loaded_class(tag: str) -> type | None:
    """Looks among the modules that are loaded, and imports nothing."""
    module, _, path = tag.partition(":")
    found: Any = sys.modules.get(module)
    for name in path.split("."):
        found = getattr(found, "__dict__", {}).get(name)
    return found if isinstance(found, type) else None


def are_plain(values: Any, pattern: Pattern = None) -> bool:
    """Whether these are their own trees. It takes many at a time, which keeps the loops in C."""
    kinds = _types_of(values)
    if type(pattern) is tuple:
        is_table = kinds == {tuple} and set(map(len, values)) == {len(pattern)}
        return is_table and all(map(are_plain, zip(*values, strict=True), pattern))
    if pattern:
        return pattern is bool and kinds == {bool}
    while tuple in kinds and kinds <= _PLAIN:
        tuples = values if len(kinds) == 1 else [each for each in values if type(each) is tuple]
        values = reduce(iadd, tuples, [])
        kinds = _types_of(values)
    return kinds <= _ATOMS


def _types_of(values: Any) -> set[type]:
    kinds = list(map(type, values))
    is_uniform = kinds and kinds.count(kinds[0]) == len(kinds)  # usual, and quicker to see
    return {kinds[0]} if is_uniform else set(kinds)


def _number(value: Any, pattern: Pattern) -> Any:
    """The one that stands for all equal numbers: of the start's type there, or else an int."""
    if type(value) is float and not value.is_integer():
        if value != value:
            raise InputError("a state cannot hold nan, which is not equal to itself")
        return value
    whole = int(value)
    if pattern is bool and whole in (0, 1):
        return bool(whole)
    if pattern is float and abs(whole) <= sys.float_info.max and float(whole) == whole:
        return float(whole)
    return whole


def _large_integer(value: int) -> msgpack.ExtType:
    return msgpack.ExtType(0, value.to_bytes(value.bit_length() // 8 + 1, signed=True))
