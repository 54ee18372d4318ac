"""Plain Python states as bytes. Equal states give equal bytes, and decoding runs no stored code."""

import dataclasses
from collections.abc import Iterable, Sequence
from enum import Enum
from functools import partial
from typing import Any

import msgpack
import numpy as np

from extsearch.errors import InputError

_FROZENSET, _LARGE_INTEGER, _RECORD = range(3)
_ALLOWED = "ints, strings, bytes, None, tuples, frozensets, named tuples, enums, frozen dataclasses"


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


class Encoding:
    def __init__(self, start: Any, namespace: Iterable[Any]) -> None:
        """States may hold the classes that occur in `start` or in `namespace`."""
        classes = [*filter(_is_record, namespace), *_records_in(start)]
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
                f"a state must be hashable, made of {_ALLOWED}: not {state!r}"
            ) from None
        return list(map(self._packer.pack, states))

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
        raise InputError(f"a state may be made of {_ALLOWED}, but not of {kind.__name__}")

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
