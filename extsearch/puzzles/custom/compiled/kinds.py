"""What the translator knows of a value: its kind, and the machine words that hold it."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

Word = int | str  # a constant, or the name of a variable in the generated code


class Kind:
    words = 0  # how many hold a value of this kind


class Value(NamedTuple):
    kind: Any
    words: tuple[Word, ...] = ()


@dataclass(frozen=True)
class Simple(Kind):
    name: str
    type: Any
    words: int = 0


INT = Simple("an int", int, 1)  # a bool is one too
FLOAT = Simple("a float", float, 1)
NUMBER = Simple("a number that may be an int or a float", None, 1)  # held as a float
NUMBERS = (INT, FLOAT, NUMBER)
LETTER = Simple("a string", str, 1)  # of length 1
TEXT = Simple("a string that is built as the code runs", str)  # never worked out
RANGE = Simple("a range", range, 3)  # its start, step and length
NONE = Simple("None", type(None))
UNBOUND = Simple("a variable without a value", None)
NOTHING = Simple("an item of an empty list", None)


@dataclass(frozen=True)
class Maybe(Kind):
    """A word that is 1 if the value is present, and then the value."""

    present: Any
    absent: Simple  # NONE or UNBOUND

    @property
    def words(self) -> int:  # type: ignore[override]
        return 1 + self.present.words


@dataclass(frozen=True)
class Record(Kind):
    """A tuple of a known length, or an object in a table, as its parts side by side."""

    parts: tuple[Any, ...]
    type: Any = tuple
    names: tuple[str, ...] = ()

    @property
    def words(self) -> int:  # type: ignore[override]
        return sum(part.words for part in self.parts)


@dataclass(frozen=True)
class Array(Kind):
    """A contiguous NumPy array: its address and its shape."""

    dtype: str
    dimensions: int
    type: Any

    @property
    def words(self) -> int:  # type: ignore[override]
        return 1 + self.dimensions


CONSTANT, SCRATCH, WRITTEN, RESIZED = "constant", "scratch", "written", "resized"


@dataclass
class Facts:
    """What holds for all the collections that one variable or list might refer to."""

    sharers: list["Collection"]
    item: Any = NOTHING
    flags: set[str] = field(default_factory=set)

    def allow(self, wider: Any) -> bool:
        """A constant's items are laid out before the code is translated, and so cannot widen."""
        return CONSTANT not in self.flags or self.item == NOTHING or same_layout(self.item, wider)


class Collection(Kind):
    """The lists, tuples, strings, sets or dicts that are made at one place, with items in memory.

    The words are the address and the length of the items. If the collection is ever RESIZED, the
    first word points instead to a header, which holds these two and the capacity.
    """

    words = 2

    def __init__(self, python_type: Any, origin: str, item: Any = NOTHING) -> None:
        self.type = python_type
        self.facts = Facts([self], item, {origin})

    @property
    def item(self) -> Any:
        return self.facts.item

    def is_ever(self, flag: str) -> bool:
        return flag in self.facts.flags


@dataclass(frozen=True)
class Opaque(Kind):
    """What compiled code cannot hold. That does no harm until the value is used."""

    name: str
    where: str = ""  # of the cause, if that is not the place of use


def integer(word: Word) -> Value:
    return Value(INT, (int(word) if isinstance(word, bool) else word,))


def known_int(value: Value) -> int | None:
    return value.words[0] if value.kind == INT and isinstance(value.words[0], int) else None


def record(parts: list[Value], python_type: Any = tuple, names: tuple[str, ...] = ()) -> Value:
    kind = Record(tuple(part.kind for part in parts), python_type, names)
    return Value(kind, tuple(word for part in parts for word in part.words))


def parts_of(value: Value) -> list[Value]:
    parts, start = [], 0
    for kind in value.kind.parts:
        parts.append(Value(kind, value.words[start : start + kind.words]))
        start += kind.words
    return parts


def type_of(kind: Any) -> Any:
    return getattr(kind, "type", None)


def family_of(kind: Any) -> Any:
    """Values of different families are never equal."""
    cls = float if kind in NUMBERS else type_of(kind)
    return tuple if cls and issubclass(cls, tuple) else set if cls is frozenset else cls


def describe(kind: Any) -> str:
    if isinstance(kind, Maybe):
        return describe(kind.present)
    if isinstance(kind, Array):
        return "an array"
    return getattr(kind, "name", None) or f"a {kind.type.__name__}"


def holds_collection(kind: Any) -> bool:
    if isinstance(kind, Record):
        return any(map(holds_collection, kind.parts))
    return holds_collection(kind.present) if isinstance(kind, Maybe) else type(kind) is Collection


def same_layout(left: Any, right: Any) -> bool:
    """For two kinds that have been joined: whether the words of one can stand for the other."""
    if isinstance(left, Record) and isinstance(right, Record):
        return len(left.parts) == len(right.parts) and all(
            map(same_layout, left.parts, right.parts)
        )
    if isinstance(left, Maybe) and isinstance(right, Maybe):
        return same_layout(left.present, right.present)
    return left == right or type(left) is type(right) is Collection


class Inference:
    """The kinds found so far. They only widen, and code is translated again until none does."""

    def __init__(self) -> None:
        self.has_changed = False
        self.loops: dict[Hashable, dict[Hashable, Any]] = {}  # the variables that each one changes
        self.calls: dict[Hashable, int] = {}  # a number for each chain of inlined calls
        self._collections: dict[Hashable, Collection] = {}

    def collection(self, site: Hashable, python_type: Any, item: Any = NOTHING) -> Collection:
        if (site, python_type) not in self._collections:
            self._collections[site, python_type] = Collection(python_type, SCRATCH, item)
        return self._collections[site, python_type]

    def note(self, collection: Collection, flag: str) -> None:
        self.has_changed |= not collection.is_ever(flag)
        collection.facts.flags.add(flag)

    def admit(self, collection: Collection, item: Any) -> None:
        """Widen the collection's items to hold this kind too."""
        wider = self.join(collection.item, item)
        self.has_changed |= wider != collection.item
        collection.facts.item = wider

    def join_all(self, kinds: Any) -> Any:
        joined = NOTHING
        for kind in kinds:
            joined = self.join(joined, kind)
        return joined

    def join(self, left: Any, right: Any) -> Any:
        """The kind that can hold values of both. It is `left` itself if that can."""
        if left == right or right == NOTHING or isinstance(left, Opaque):
            return left
        if left == NOTHING or isinstance(right, Opaque):
            return right
        for absent in (UNBOUND, NONE):
            present = _without(absent, left), _without(absent, right)
            if present != (left, right):
                joined = self.join(*present)
                return joined if isinstance(joined, Opaque) else Maybe(joined, absent)
        if left in NUMBERS and right in NUMBERS:
            return NUMBER
        if type_of(left) is type_of(right) is str and TEXT in (left, right):
            return TEXT
        if type(left) is type(right) is Record and _outline(left) == _outline(right):
            return replace(left, parts=tuple(map(self.join, left.parts, right.parts)))
        if type_of(left) is type_of(right) and (shared := self._collection_for(left, right)):
            return shared
        return Opaque(f"a value that may be {describe(left)} or {describe(right)} of another kind")

    def _collection_for(self, *kinds: Any) -> Collection | None:
        collections = [kind for kind in kinds if isinstance(kind, Collection)]
        if len(collections) == 2:
            return collections[0] if self._merge(*collections) else None
        if type_of(kinds[0]) not in (tuple, str):
            return None
        loose = [kind for kind in kinds if kind not in collections]
        item = self.join_all(part for kind in loose for part in getattr(kind, "parts", [kind]))
        shared = collections[0] if collections else self.collection(item, tuple, item)
        if not shared.facts.allow(self.join(shared.item, item)):
            return None
        self.admit(shared, item)
        return shared

    def _merge(self, left: Collection, right: Collection) -> bool:
        """Make two collections share their facts, if they can."""
        kept, dropped = left.facts, right.facts
        if kept is dropped:
            return True
        item = self.join(kept.item, dropped.item)
        if not (kept.allow(item) and dropped.allow(item)):
            return False
        kept.item = item
        kept.flags |= dropped.flags
        kept.sharers += dropped.sharers
        for collection in dropped.sharers:
            collection.facts = kept
        self.has_changed = True
        return True


def _outline(kind: Record) -> Hashable:
    return kind.type, kind.names, len(kind.parts)


def _without(absent: Simple, kind: Any) -> Any:
    if kind == absent:
        return NOTHING
    return kind.present if isinstance(kind, Maybe) and kind.absent == absent else kind
