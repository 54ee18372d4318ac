"""The user's classes in a state: how an instance is taken apart, and put together again."""

import dataclasses
from collections.abc import Callable
from enum import Enum, Flag
from operator import attrgetter
from types import FunctionType, MemberDescriptorType
from typing import Any, NoReturn

import numpy as np

from extsearch.errors import InputError
from extsearch.puzzles.custom.contents import attributes
from extsearch.puzzles.custom.users_code import is_generated

ALLOWED = (
    "numbers, strings, bytes, None, tuples, frozensets, named tuples, enums and frozen dataclasses"
)
Parts = tuple[Any, ...]

# The built-in types that a class may extend, and the parts of such an instance.
_BUILT_IN_PARTS: dict[type, Callable[[Any], Parts]] = {
    tuple: lambda value: tuple(tuple.__iter__(value)),
    frozenset: lambda value: (frozenset(frozenset.__iter__(value)),),
    int: lambda value: (int.__int__(value),),
    float: lambda value: (float.__float__(value),),
    str: lambda value: (str.__str__(value),),
    bytes: lambda value: (bytes.__bytes__(value),),
}


def built_in_base(kind: type) -> Any:
    """Instances of a class that has one are equal to plain values of that type."""
    return next((base for base in kind.__mro__ if base in _BUILT_IN_PARTS), None)


def is_record(kind: type) -> bool:
    extends_built_in = built_in_base(kind) not in (None, kind)
    return extends_built_in or issubclass(kind, Enum) or dataclasses.is_dataclass(kind)


def refuse(kind: type, cause: str) -> NoReturn:
    raise InputError(f"a state cannot hold an instance of {kind.__name__}: {cause}")


def record_for(kind: type) -> "Record":
    """Or an InputError, unless instances with equal parts are equal, and no others."""
    if not is_record(kind):
        kinds = "must be hashable, made of" if kind.__hash__ is None else "may be made of"
        raise InputError(f"a state {kinds} {ALLOWED}, but not of {kind.__name__}")
    if kind.__hash__ is None:
        refuse(kind, "it is not hashable. Use @dataclass(frozen=True), with no __eq__ of your own")
    if _has_own_equality(kind):
        refuse(
            kind,
            "it has its own __eq__, and a store tells states apart by their fields. "
            "Leave it out, and merge states with canonical_form",
        )
    if issubclass(kind, Enum):
        return _Member(kind)
    return _Subclass(kind) if built_in_base(kind) else _Dataclass(kind)


def _has_own_equality(kind: Any) -> bool:
    base = built_in_base(kind)
    if isinstance(kind.__eq__, FunctionType) and not base:
        return not is_generated(kind.__eq__.__code__)
    return kind.__eq__ is not (base or object).__eq__


class Record:
    """Only the parts that `==` compares are stored.

    Any other attribute is derived: the class's constructor must give it again from those parts.
    """

    def __init__(self, kind: Any, fields: tuple[str, ...] = ()) -> None:
        self.kind, self._fields = kind, fields
        self._names = frozenset(fields)
        self._has_other_slots = any(
            isinstance(value, MemberDescriptorType) and name not in fields
            for base in kind.__mro__
            for name, value in vars(base).items()
        )

    def parts(self, value: Any) -> Parts:
        raise NotImplementedError

    def build(self, parts: Parts) -> Any:
        """Without derived attributes, and without running the user's code."""
        raise NotImplementedError

    def _construct(self, parts: Parts) -> Any:
        raise NotImplementedError

    def build_with_derived(self, parts: Parts) -> Any:
        value = self.build(parts)
        for name, attribute in self._derived(self._construct(parts)).items():
            object.__setattr__(value, name, attribute)
        return value

    def has_derived(self, value: Any) -> bool:
        """Raises InputError if one of them would not come back."""
        if not self._has_other_slots and getattr(value, "__dict__", {}).keys() <= self._names:
            return False
        if not (derived := self._derived(value)):
            return False
        try:
            again = self._derived(self._construct(self.parts(value)))
        except TypeError as error:
            if error.__traceback__.tb_next.tb_next:  # type: ignore[union-attr]
                raise  # from inside the constructor, and not for want of an argument
            again = {}
        for name, attribute in derived.items():
            if name not in again or not _are_equal(attribute, again[name]):
                refuse(
                    self.kind,
                    f"== does not compare its attribute '{name}', and its constructor does not "
                    "derive that from the fields that are compared. Make it such a field, or keep "
                    "it out of the state",
                )
        return True

    def _derived(self, value: Any) -> dict[str, Any]:
        return {name: each for name, each in attributes(value).items() if name not in self._names}


def _are_equal(one: Any, other: Any) -> bool:
    if isinstance(one, np.ndarray):
        return np.array_equal(one, other)
    return one is other or bool(one == other)


class _Member(Record):
    def parts(self, value: Any) -> Parts:
        if isinstance(value, Flag):
            return (value._value_,)
        if self.kind.__members__.get(value._name_) is not value:
            refuse(self.kind, f"{value!r} is not one of its named members")
        return (value._name_,)

    def build(self, parts: Parts) -> Any:
        return self.kind(parts[0]) if issubclass(self.kind, Flag) else self.kind[parts[0]]

    def has_derived(self, value: Any) -> bool:
        return False


class _Subclass(Record):
    """Of a built-in type, as a named tuple is."""

    def __init__(self, kind: Any) -> None:
        super().__init__(kind)
        self._base = built_in_base(kind)
        self.parts = _BUILT_IN_PARTS[self._base]  # type: ignore[assignment]
        try:
            self._base.__new__(kind)
        except TypeError:
            refuse(kind, f"it cannot be rebuilt. Convert it to a plain {self._base.__name__}")

    def build(self, parts: Parts) -> Any:
        return self._base.__new__(self.kind, parts if self._base is tuple else parts[0])

    def _construct(self, parts: Parts) -> Any:
        is_sequence = self._base is tuple and not hasattr(self.kind, "_fields")
        return self.kind(parts) if is_sequence else self.kind(*parts)


class _Dataclass(Record):
    def __init__(self, kind: Any) -> None:
        comparing = next(base for base in kind.__mro__ if "__eq__" in vars(base))
        if not dataclasses.is_dataclass(comparing):
            refuse(kind, "with eq=False it equals only itself, and so no copy from a store")
        compared = [field for field in dataclasses.fields(comparing) if field.compare]
        super().__init__(kind, tuple(field.name for field in compared))
        self._arguments = {field.name for field in compared if field.init}
        if len(compared) > 1:  # the same, faster
            self.parts = attrgetter(*self._fields)  # type: ignore[assignment]

    def parts(self, value: Any) -> Parts:
        return tuple(getattr(value, name) for name in self._fields)

    def build(self, parts: Parts) -> Any:
        value = object.__new__(self.kind)
        for name, part in zip(self._fields, parts, strict=True):
            object.__setattr__(value, name, part)
        return value

    def _construct(self, parts: Parts) -> Any:
        named = zip(self._fields, parts, strict=True)
        return self.kind(**{name: part for name, part in named if name in self._arguments})
