"""What each kind of object holds that could bear on the rules of a puzzle."""

import copyreg
import dataclasses
import gc
import inspect
import mmap
import pickle
import struct
import sys
import weakref
from array import array
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, MutableSequence
from enum import Enum
from functools import cache, cached_property
from pathlib import Path, PurePath
from types import FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np
from xxhash import xxh3_128

from extsearch.domain.built_in import BuiltIn
from extsearch.domain.puzzle import Puzzle
from extsearch.puzzles.custom.data_files import file_digest
from extsearch.puzzles.custom.users_code import file_of, is_generated, is_library_file

_SLICE = 1 << 15
_HEAP_TYPE, _IMMUTABLE_TYPE = 1 << 9, 1 << 8  # CPython's flags of a class
_ABSTRACT = ("abc", "collections.abc", "typing")  # their classes hold no data
# Their objects are tools rather than data, and differ from one process to the next.
_TOOLS = (
    *("logging", "rich", "tqdm", "random", "_random", "numpy.random", "os", "tempfile"),
    *("threading", "_thread", "multiprocessing", "concurrent", "socket", "sqlite3", "psutil"),
)


class Contents:
    """Looks into the user's classes and functions, and knows a library's by their names."""

    def __init__(self, rules: Iterable[Any]) -> None:
        homes = {getattr(rule, "__module__", None) or "" for rule in rules if callable(rule)}
        # A puzzle may be installed among the libraries, and is still the user's.
        self._own_packages = {_package(home) for home in homes} - sys.stdlib_module_names
        self.is_users_class: Callable[[type], bool] = cache(self._is_users_class)

    def is_users(self, module: str, file: str | None) -> bool:
        return _package(module) in self._own_packages or not (file and is_library_file(file))

    def is_users_module(self, module: ModuleType) -> bool:
        namespace = vars(module)
        file = namespace.get("__file__") or next(iter(namespace.get("__path__", ())), None)
        is_built_in = not file and _package(module.__name__) in sys.stdlib_module_names
        return not is_built_in and self.is_users(module.__name__, file)

    def is_users_function(self, function: FunctionType) -> bool:
        code, module = function.__code__, function.__globals__.get("__name__") or ""
        is_made_for_class = is_generated(code) or module.startswith("namedtuple_")
        return not is_made_for_class and self.is_users(module, file_of(code, function.__globals__))

    def _is_users_class(self, kind: type) -> bool:
        if kind.__flags__ & (_HEAP_TYPE | _IMMUTABLE_TYPE) != _HEAP_TYPE:
            return False
        module = sys.modules.get(kind.__module__)
        if module is None or self.is_users_module(module):
            return True
        # `make_dataclass` and its like leave their own module's name on the user's class.
        return kind.__module__ in ("types", "abc") and kind.__name__ not in vars(module)

    def of(self, value: Any) -> Iterator[Any]:
        """Of anything but a module, a set, or a function of the user's."""
        kind = type(value)
        if issubclass(kind, type):
            yield from self._of_class(value)
            return
        if self.is_users_class(kind):
            yield from (kind, *_named(attributes(value)))
            bases = [base for base in kind.__mro__[:-1] if base.__module__ not in _ABSTRACT]
            if not all(map(self.is_users_class, bases)):
                yield from _of_library_object(value)
        elif name := self._library_name(value):
            yield name
        else:
            yield kind
            yield from () if _is_tool(value) else _of_library_object(value)

    def _library_name(self, value: Any) -> str | None:
        """Of a function that a library offers, however this version of it is made."""
        if not callable(value):
            return None
        module = sys.modules.get(getattr(value, "__module__", None) or "")
        name = getattr(value, "__name__", "")
        is_offered = module and vars(module).get(name) is value and not self.is_users_module(module)
        return f"{_package(value.__module__)}.{name}" if is_offered else None

    def _of_class(self, kind: type) -> Iterator[Any]:
        yield kind.__name__
        if not self.is_users_class(kind):
            yield _package(kind.__module__).lstrip("_")  # as `_collections` became `collections`
            return
        yield from (type(kind), *kind.__bases__)
        if issubclass(kind, Enum):
            yield dict(kind.__members__)
        if dataclasses.is_dataclass(kind):
            yield vars(kind).get("__eq__") is None
            for each in dataclasses.fields(kind):
                yield from (each.name, each.compare, each.default, each.default_factory)
        for name, value in sorted(vars(kind).items()):
            if not _is_bookkeeping(name, kind) or self._is_users_method(value):
                yield from (name, value)

    def _is_users_method(self, value: Any) -> bool:
        if isinstance(value, staticmethod | classmethod):
            value = value.__func__
        if isinstance(value, FunctionType):
            value = inspect.unwrap(value)
        if isinstance(value, FunctionType):
            return self.is_users_function(value)
        is_callable = callable(value) and not isinstance(value, Enum | type)
        return is_callable and not isinstance(getattr(value, "__self__", value), type)


def attributes(instance: Any) -> dict[str, Any]:
    """What it has in its `__dict__` and slots, apart from what a `cached_property` has kept."""
    state: Any = object.__getstate__(instance) or {}
    found = {**(state[0] or {}), **state[1]} if isinstance(state, tuple) else state
    kind = type(instance)
    return {
        name: value
        for name, value in found.items()
        if not _is_bookkeeping(name, kind)
        and not isinstance(getattr(kind, name, None), cached_property)
    }


def _package(module: str) -> str:
    """Each of our own modules counts as a package, since some of them are puzzles."""
    return module if module.startswith("extsearch.") else module.partition(".")[0]


def is_dunder(name: str) -> bool:
    return name[:2] == name[-2:] == "__"


def _is_bookkeeping(name: str, kind: type) -> bool:
    """Whether Python gives this to the class or its instances, as each version sees fit."""
    if issubclass(kind, Enum):
        return name[0] == name[-1] == "_" or name in kind.__members__
    return is_dunder(name) or name in ("_abc_impl", "_is_protocol", "_make", "_replace", "_asdict")


def _is_tool(value: Any) -> bool:
    module = f"{type(value).__module__}."
    return isinstance(value, Iterator) or module.startswith(tuple(f"{tool}." for tool in _TOOLS))


def _named(namespace: dict[str, Any]) -> Iterator[Any]:
    for name in sorted(namespace):
        yield from (name, namespace[name])


def _of_library_object(value: Any) -> Iterable[Any]:
    match value:
        case Enum():
            return value._name_, value._value_
        case str():
            return (str.__getitem__(value, slice(at, at + _SLICE)) for at in _slices(value))
        case tuple() | list() | set() | frozenset() if type(value) not in (tuple, list):
            base: Any = next(kind for kind in type(value).__mro__ if kind.__module__ == "builtins")
            return base.__iter__(value) if base in (tuple, list) else [frozenset(value)]
        case np.ndarray():
            return _of_array(value)
        case bytes() | bytearray() | mmap.mmap() | array():
            return getattr(value, "typecode", None), xxh3_128(value).digest()
        case memoryview():
            return [np.asarray(value)]
        case Mapping():
            return _of_mapping(value)
        case deque():
            return value.maxlen, list(value)
        case tuple() | MutableSequence():
            return value
        case MethodType():
            return value.__func__, value.__self__
        case property():
            return [value.fget]
        case cached_property():
            return [value.func]
        case staticmethod() | classmethod():
            return [value.__func__]
        case weakref.ref():
            return [value()]
        case struct.Struct():
            return [value.format]
        case BuiltIn():
            return [value.spec()]
        case Puzzle():
            return [getattr(value, "rules", None)]
        case PurePath():
            return [value.name]  # a puzzle's folder may move
    own = getattr(value, "__dict__", {})
    if "__wrapped__" in own:  # by functools.cache, singledispatch, Numba and the like
        return own["__wrapped__"], own.get("registry")
    if type(value).__module__ == "numba.experimental.jitclass.boxing":
        jitclass = value._numba_type_
        return *(getattr(value, name) for name in jitclass.struct), jitclass.jit_methods
    if isinstance(value, FunctionType):
        return value.__name__, *map(cell_contents, value.__closure__ or ())
    return _as_pickled(value)


def cell_contents(cell: Any) -> list[Any]:
    """An empty list if its variable has not been assigned."""
    return gc.get_referents(cell)


def _slices(text: str) -> range:
    return range(0, str.__len__(text), _SLICE)


def _of_mapping(mapping: Mapping[Any, Any]) -> Iterator[Any]:
    yield getattr(mapping, "default_factory", None) if isinstance(mapping, dict) else None
    yield from mapping.keys()
    yield from mapping.values()


def _of_array(values: Any) -> Iterator[Any]:
    yield from (str(values.dtype), values.shape)
    owner = values
    while isinstance(owner.base, np.ndarray):
        owner = owner.base
    if isinstance(values, np.ma.MaskedArray):
        yield from (values.data, np.ma.getmaskarray(values))
    elif isinstance(owner, np.memmap) and owner.mode != "c" and _is_there(owner.filename):
        # Reading through the map would make all of it resident.
        place = owner.offset + values.ctypes.data - owner.ctypes.data
        yield from (file_digest(Path(str(owner.filename))), place, values.strides)
    elif values.dtype.names:  # the padding between fields is not data
        yield from (values[name] for name in values.dtype.names)
    elif values.dtype.hasobject:
        yield from values.flat
    else:
        hasher, flags = xxh3_128(), ["external_loop", "buffered", "zerosize_ok"]
        for chunk in np.nditer(values, flags, order="C", buffersize=_SLICE):  # type: ignore
            hasher.update(chunk.tobytes())
        yield hasher.digest()


def _is_there(file: Any) -> bool:
    return bool(file) and Path(file).is_file()


def _as_pickled(value: Any) -> Iterator[Any]:
    """What `pickle` would keep of it, or failing that the objects that it refers to."""
    reduce: Any = copyreg.dispatch_table.get(type(value))
    try:
        recipe = reduce(value) if reduce else value.__reduce_ex__(pickle.DEFAULT_PROTOCOL)
    except (TypeError, ValueError, pickle.PicklingError):
        recipe = gc.get_referents(value)
    for part in [recipe] if isinstance(recipe, str) else recipe:
        yield list(part) if isinstance(part, Iterator) and isinstance(recipe, tuple) else part
