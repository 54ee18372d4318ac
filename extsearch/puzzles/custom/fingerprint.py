"""A digest of a user's definition, so that a store is never resumed under other rules.

It covers all that the rules can reach: their own text, and the data, functions, classes and modules
that they name. The walk is breadth first and gives each object a number, so links and cycles need
no recursion. Plain data is hashed in chunks as it goes by, and takes no memory.
"""

import importlib.util
import marshal
import os
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from operator import length_hint
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from xxhash import xxh3_128, xxh3_128_intdigest

from extsearch.puzzles.custom.contents import Contents, cell_contents, is_dunder
from extsearch.puzzles.custom.data_files import files_named, reads_files, relative_to
from extsearch.puzzles.custom.function_text import FunctionText, function_text
from extsearch.puzzles.custom.names import HASH_SEED
from extsearch.puzzles.custom.users_code import optional, users_code

RULES = (
    *("start", "successors", "is_goal", "heuristic", "greedy_score", "canonical_form"),
    *("pack", "unpack", "batch_successors", "batch_is_goal", "batch_heuristic"),
    *("batch_canonical_form", "state_fields", "read_position"),
)

_ATOMS = frozenset({type(None), bool, int, float, complex, str, bytes})
_PLAIN = _ATOMS | {tuple, list}
_CHUNK = 1024  # values hashed at once
_PLAIN_SIZE, _PLAIN_DEPTH = 1 << 16, 6  # what is larger or deeper is taken in pieces
_SMALL = 32  # what is longer is hashed only once, however many objects share it
_SKETCH_DEPTH = 4
_MARSHAL_VERSION = 2  # the last whose bytes depend on the values alone

# Code that uses one of these names may use any global, or anything in a module.
_ANY_GLOBAL = {"globals", "eval", "exec"}
_ANY_ATTRIBUTE = {"getattr", "attrgetter", "vars", "__dict__", *_ANY_GLOBAL}

# Both go by the digest that a search left a definition with.
_digests_before: dict[str, str] = {}
_bases_before: dict[str, "Fingerprint"] = {}


def why_changed() -> str:
    """What to add to the message that a definition has changed."""
    if os.environ.get("PYTHONHASHSEED") == HASH_SEED:
        return ""
    return (
        ". If it has not, it may hold a list or dict that was made from a set, whose order depends "
        "on the hash seed: set PYTHONHASHSEED to the same number in both runs (the command line "
        f"uses {HASH_SEED})"
    )


def fingerprint(value: Any) -> str:
    """The digest of anything that is not a definition."""
    with users_code():
        return _Walk({"value": value}, None).digest


class Fingerprint:
    """Of a definition as it is now, and with what the walk has learnt about it."""

    def __init__(self, definition: Any, base: "Fingerprint | None" = None) -> None:
        self._definition: Any = definition
        self._base = base
        rules = {name: optional(definition, name) for name in RULES}
        rules = {name: rule for name, rule in rules.items() if rule is not None}
        with users_code():
            walk = _Walk(rules, base._covered if base else None)
        earlier = _bases_before.get(walk.digest)
        if earlier and earlier._covered and earlier._definition is definition:
            walk = earlier._covered  # positions refer to its objects by the numbers they had then
        walk.digest = _digests_before.get(walk.digest, walk.digest)
        self.digest: str = walk.digest
        self.classes = walk.classes  # in an order that any process finds again
        self.late_imports = walk.late_imports  # the libraries that its functions import
        self.names = walk.names  # that its code uses
        self.tells_bools_apart = walk.tells_bools_apart
        self._covered: _Walk | None = walk if "read_position" in rules else None

    def of(self, position: Any) -> "Fingerprint":
        """For what `read_position` returned. It passes over all that this one has covered."""
        return Fingerprint(position, self)

    def after_search(self) -> None:
        """Take what has changed since, such as a table of results, for the search's own doing."""
        if (now := Fingerprint(self._definition, self._base).digest) != self.digest:
            _digests_before[now] = self.digest
            if self._covered:
                _bases_before[now] = self


class _Walk:
    def __init__(self, rules: dict[str, Any], base: "_Walk | None") -> None:
        self._contents: Contents = base._contents if base else Contents(rules.values())
        self._base_numbers: dict[int, int] = base._numbers if base else {}
        self._base_code: set[CodeType] = base._code if base else set()
        self._numbers: dict[int, int] = {}  # by id
        self._met: list[Any] = []  # holding an object keeps its id from being reused
        self._code: set[CodeType] = set()
        self._queue: deque[Any] = deque()
        self._sets: deque[Any] = deque()
        self._modules: list[tuple[ModuleType, set[str]]] = []  # with the names taken from each
        self.names: set[str] = set()  # that the code uses
        # For each function that reads files, the names that it uses and its folder
        self._readers: list[tuple[set[str], Path]] = [*base._readers] if base else []
        self._hasher = xxh3_128(base.digest.encode() if base else b"")
        self.classes: list[type] = [*base.classes] if base else []
        self.late_imports: set[str] = {*base.late_imports} if base else set()
        self.tells_bools_apart: bool = bool(base and base.tells_bools_apart)

        self._hash(chain.from_iterable(rules.items()))
        # Sets wait, because their members are easier to put in order once they have numbers.
        while self._queue or self._enter_modules() or self._sets:
            self._visit((self._queue or self._sets).popleft())
        for digest in self._files_in_attributes():
            self._hasher.update(digest)
        self.digest: str = self._hasher.hexdigest()

    def _visit(self, value: Any) -> None:
        kind = type(value)
        if kind in (set, frozenset):
            self._hash(self._of_set(value))
        elif issubclass(kind, ModuleType):
            self._modules.append((value, set()))
            self._hash([self._contents.is_users_module(value) or value.__name__])
        elif kind is FunctionType and self._contents.is_users_function(value):
            self._hash(self._of_function(value))
        else:
            if issubclass(kind, type):
                self.classes.append(value)
            self._hash(self._contents.of(value))

    def _hash(self, parts: Iterable[Any]) -> None:
        for chunk in _chunks(parts):
            if not _is_plain(chunk):
                chunk = [part if _is_small(part) else {self._number(part)} for part in chunk]
            self._hasher.update(marshal.dumps(chunk, _MARSHAL_VERSION))
        self._hasher.update(b"end")

    def _number(self, value: Any) -> int:
        """An object that has none yet joins the queue."""
        if number := self._base_numbers.get(id(value)):
            return -number
        if id(value) not in self._numbers:
            self._met.append(value)
            self._numbers[id(value)] = len(self._met)
            (self._sets if type(value) in (set, frozenset) else self._queue).append(value)
        return self._numbers[id(value)]

    def _of_function(self, function: FunctionType) -> Iterator[Any]:
        text = function_text(function.__code__)
        yield from (text.digest, function.__defaults__, function.__kwdefaults__, vars(function))
        yield from map(cell_contents, function.__closure__ or ())
        if function.__code__ in self._base_code:
            return
        self._code.update(text.code)
        self.names |= text.names
        self.tells_bools_apart |= text.tells_bools_apart
        namespace = function.__globals__
        names = namespace if text.global_names & _ANY_GLOBAL else text.global_names
        used = {n: namespace[n] for n in sorted(names) if n in namespace and not is_dunder(n)}
        file = namespace.get("__file__")
        folder = Path(file).absolute().parent if file else Path.cwd()
        for name, value in used.items():
            yield from (name, relative_to(folder, value))
        yield from self._imported_by(text, namespace)
        if reads_files(text):
            self._readers.append((text.names, folder))
            defaults = function.__defaults__ or ()
            yield from files_named([*sorted(text.strings), *used.values(), *defaults], folder)

    def _files_in_attributes(self) -> Iterator[bytes]:
        """As in `open(self.path)`."""
        for names, folder in self._readers:
            for owner in self._met:
                held = getattr(owner, "__dict__", None) if type(owner).__dictoffset__ else None
                if held and not isinstance(owner, ModuleType):
                    yield from files_named(map(held.get, sorted(names & held.keys())), folder)

    def _imported_by(self, text: FunctionText, namespace: dict[str, Any]) -> Iterator[ModuleType]:
        """The user's modules that a function imports when it is called."""
        for name, members, level in text.imports:
            with suppress(ImportError):  # the function will raise it, if it gets that far
                if level or self._is_users_package(name.partition(".")[0]):
                    yield __import__(name, namespace, None, members, level)
                else:
                    self.late_imports.add(name)

    def _is_users_package(self, name: str) -> bool:
        if name in sys.modules:
            return self._contents.is_users_module(sys.modules[name])
        spec = name not in sys.stdlib_module_names and importlib.util.find_spec(name)
        if not spec:
            return False
        folders = spec.submodule_search_locations or ()
        return self._contents.is_users(name, spec.origin or next(iter(folders), None))

    def _enter_modules(self) -> bool:
        """Take from each module what the code met so far names. Returns whether more is queued."""
        for module, taken in self._modules:
            namespace, is_users = vars(module), self._contents.is_users_module(module)
            is_whole = is_users and self.names & _ANY_ATTRIBUTE
            names = set(namespace) if is_whole else self.names & namespace.keys()
            fresh = {name: namespace[name] for name in sorted(names - taken) if not is_dunder(name)}
            taken |= names
            if is_users:
                self._hash(chain.from_iterable(fresh.items()))
            else:
                self.classes += [value for value in fresh.values() if isinstance(value, type)]
        return bool(self._queue)

    def _of_set(self, members: Any) -> Iterator[Any]:
        """The same in whichever order a process holds them."""
        total, objects = 0, []
        for chunk in _chunks(members):
            all_plain = _is_plain(chunk)
            for member in chunk:
                if all_plain or _is_plain([member]):
                    total += _hash_of(member)
                else:
                    objects.append(member)
        yield from (type(members).__name__, total)
        shared: dict[tuple[int, int], tuple[Any, int]] = {}
        yield from sorted(objects, key=lambda each: self._sketch(each, _SKETCH_DEPTH, shared))

    def _sketch(self, value: Any, depth: int, shared: dict[tuple[int, int], Any]) -> int:
        """A hash of what an object holds near by, to sort by."""
        kind = type(value)
        if _is_small(value):
            return _hash_of(value)
        if number := self._base_numbers.get(id(value)) or self._numbers.get(id(value)):
            return number
        if issubclass(kind, type | ModuleType):
            return _hash_of(value.__name__)
        if not depth:
            return 0
        if (id(value), depth) in shared:
            return shared[id(value), depth][1]
        if kind is FunctionType:
            parts: Any = [function_text(value.__code__).digest, value.__defaults__]
            parts += map(cell_contents, value.__closure__ or ())
        else:
            parts = value if kind in (set, frozenset) else islice(self._contents.of(value), _CHUNK)
        sketches = [self._sketch(part, depth - 1, shared) for part in parts]
        sketch = _hash_of(sum(sketches) if kind in (set, frozenset) else sketches)
        if len(sketches) > _SMALL:
            shared[id(value), depth] = value, sketch
        return sketch


def _hash_of(plain: Any) -> int:
    return xxh3_128_intdigest(marshal.dumps(plain, _MARSHAL_VERSION))


def _chunks(values: Iterable[Any]) -> Iterator[list[Any]]:
    remaining = iter(values)
    while chunk := list(islice(remaining, _CHUNK)):
        yield chunk


def _is_small(value: Any) -> bool:
    kind = type(value)
    if kind in (tuple, list):
        return len(value) <= _SMALL and _is_plain(value)
    return len(value) <= _PLAIN_SIZE if kind in (str, bytes) else kind in _ATOMS


def _is_plain(values: Any) -> bool:
    """Whether these are numbers and strings, or tuples and lists of them, and not too many."""
    for _ in range(_PLAIN_DEPTH):
        kinds = set(map(type, values))
        if not kinds <= _PLAIN:
            return False
        if kinds & {str, bytes, tuple, list} and sum(map(length_hint, values)) > _PLAIN_SIZE:
            return False
        if kinds <= _ATOMS:
            return True
        values = [part for each in values if type(each) not in _ATOMS for part in each]
    return False
