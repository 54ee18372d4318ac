"""How 0.2.0 wrote plain states as bytes. The bytes must never change.

It lost some classes and attributes, so each state is checked to come back as good as it went in.
"""

import dataclasses
from collections.abc import Iterable, Sequence
from enum import Enum
from functools import partial
from types import FunctionType, SimpleNamespace
from typing import Any

import msgpack
import numpy as np

from extsearch.errors import InputError
from extsearch.puzzles.custom.contents import attributes
from extsearch.puzzles.custom.encoding import are_plain
from extsearch.puzzles.custom.fingerprint import Fingerprint
from extsearch.puzzles.custom.lookalikes import has_lookalikes
from extsearch.puzzles.custom.records import ALLOWED
from extsearch.puzzles.custom.users_code import is_generated, optional

_FROZENSET, _LARGE_INTEGER, _RECORD = range(3)


class Misread(InputError):
    """What 0.2.0 stored is not the puzzle's states, and so proves nothing."""


def _is_record(kind: Any) -> bool:
    return isinstance(kind, type) and (
        issubclass(kind, Enum) or hasattr(kind, "_fields") or dataclasses.is_dataclass(kind)
    )


def _fields(record: Any) -> list[Any]:
    if isinstance(record, Enum):
        return [record.name]
    if isinstance(record, tuple):
        return list(record)
    return [getattr(record, field.name) for field in dataclasses.fields(record)]


def _records_in(value: Any) -> Iterable[type]:
    if _is_record(type(value)):
        yield type(value)
        value = tuple(_fields(value))
    if isinstance(value, tuple | frozenset):
        for part in value:
            yield from _records_in(part)


class LegacyEncoding:
    may_part_equals = True  # even 1 and True

    def __init__(self, rules: Any) -> None:
        """States may hold the classes that occur in `start`, or beside it or `successors`."""
        self._rules = rules
        self.stored_as: dict[type, type] = {}
        scopes = (getattr(rules, "__dict__", {}), getattr(rules.successors, "__globals__", {}))
        named = [value for scope in scopes for value in scope.values()]
        classes = [*filter(_is_record, named), *_records_in(rules.start)]
        self._classes: dict[str, Any] = {kind.__qualname__: kind for kind in classes}
        # Exact types cost a callback for each tuple, and only classes need them.
        self._pack = partial(msgpack.packb, default=self._extend, strict_types=bool(classes))
        self._packer = msgpack.Packer(**self._pack.keywords)  # faster, but not re-entrant
        self.decode = partial(msgpack.unpackb, use_list=False, ext_hook=self._rebuild)

    def encode_all(self, states: Sequence[Any]) -> list[bytes]:
        try:
            for state in states:
                hash(state)
        except TypeError:
            raise InputError(
                f"a state must be hashable, made of {ALLOWED}: not {state!r}"
            ) from None
        encoded = list(map(self._packer.pack, states))
        if are_plain(states):
            return encoded
        for state, data in zip(states, encoded, strict=True):
            back = self.decode(data)
            if not (_is_same(state, back) or _is_same(self._play(state), self._play(back))):
                raise Misread(
                    f"extsearch 0.2.0 wrote this store, in which the state {state!r} loses a class "
                    "or an attribute: search again with a new store"
                )
        return encoded

    def _play(self, state: Any) -> tuple[Any, ...]:
        """All that the rules say of a state."""
        rules, heuristic = self._rules, optional(self._rules, "heuristic")
        steps = tuple(tuple(step[1:]) for step in rules.successors(state) or ())
        return bool(rules.is_goal(state)), heuristic and heuristic(state), steps

    def may_have_misread(self, fingerprint: Fingerprint) -> bool:
        """Whether 0.2.0 could have closed a state wrongly, which going on would never show."""
        tests = {name: optional(self._rules, name) for name in ("is_goal", "heuristic")}
        if Fingerprint(SimpleNamespace(**tests)).names & {"next", "__next__", "StopIteration"}:
            return True  # a StopIteration ended its goal tests without a word
        if not self._classes:
            return any(map(has_lookalikes, fingerprint.classes))
        return any(map(_may_have_other_attributes, self._classes.values()))

    def _extend(self, value: Any) -> Any:
        kind = type(value)
        if kind is tuple:
            return list(value)
        if isinstance(value, np.generic):
            return value.item()
        if kind is frozenset:
            return msgpack.ExtType(_FROZENSET, self._pack(sorted(map(self._pack, value))))
        if kind is int:
            return msgpack.ExtType(
                _LARGE_INTEGER, value.to_bytes(value.bit_length() // 8 + 1, signed=True)
            )
        if self._classes.get(kind.__qualname__) is kind:
            return msgpack.ExtType(_RECORD, self._pack([kind.__qualname__, *_fields(value)]))
        raise InputError(f"a state may be made of {ALLOWED}, but not of {kind.__name__}")

    def _rebuild(self, code: int, data: bytes) -> Any:
        if code == _FROZENSET:
            return frozenset(map(self.decode, self.decode(data)))
        if code == _LARGE_INTEGER:
            return int.from_bytes(data, signed=True)
        name, *values = self.decode(data)
        kind = self._classes[name]
        if issubclass(kind, Enum):
            return kind.__members__[values[0]]
        if issubclass(kind, tuple):
            return tuple.__new__(kind, values)
        record: Any = object.__new__(kind)
        for field, value in zip(dataclasses.fields(kind), values, strict=True):
            object.__setattr__(record, field.name, value)
        return record


def _may_have_other_attributes(kind: Any) -> bool:
    if issubclass(kind, Enum | tuple):
        return issubclass(kind, tuple) and kind.__dictoffset__ != 0
    has_own_init = isinstance(kind.__init__, FunctionType) and not is_generated(
        kind.__init__.__code__
    )
    return has_own_init or hasattr(kind, "__post_init__")


def _is_same(one: Any, other: Any) -> bool:
    """Equal, with the same classes and attributes throughout."""
    one, other = (each.item() if isinstance(each, np.generic) else each for each in (one, other))
    kind = type(one)
    if one is other or kind is not type(other):
        return one is other
    if kind in (int, str, bytes, float):
        return bool(one == other)
    if kind is frozenset:
        twins = {member: member for member in other}
        return one == other and all(_is_same(member, twins[member]) for member in one)
    if kind is tuple:
        return len(one) == len(other) and all(map(_is_same, one, other))
    if not _is_record(kind):
        return bool(np.array_equal(one, other) if kind is np.ndarray else one == other)
    return _is_same(_everything_in(one), _everything_in(other))


def _everything_in(record: Any) -> tuple[Any, ...]:
    return (*_fields(record), *sorted(attributes(record).items()))
