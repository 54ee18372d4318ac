"""How 0.2.0 knew a definition again. What this computes must never change.

The digest covers the source of the user's functions, and some of the data that they name.
"""

import hashlib
import inspect
import marshal
import sysconfig
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

_RULES = (
    *("start", "successors", "is_goal", "heuristic"),
    *("pack", "unpack", "batch_successors", "batch_is_goal", "batch_heuristic"),
)
_LIBRARIES = (
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
    str(Path(__file__).parents[3]),
)


def is_same_definition(spec: dict[str, Any], definition: Any, source: str | None) -> bool:
    """`source` is the text of the definition's file, if it was loaded from one."""
    rules = {name: getattr(definition, name) for name in _RULES if hasattr(definition, name)}
    try:
        walks = _walks_through(list(rules.values()), _Walk())
        if all(walk.digest([source, rules]).hex() != spec["definition"] for walk in walks):
            return False
    except RecursionError:  # 0.2.0 got no further, and wrote no store
        return False
    then, now = spec["board"], _board(definition.start)
    # Inside a class's own repr, a set was written in the order of its hashes.
    return sorted(then) == sorted(now) if "frozenset({" in now else then == now


def digest(value: Any) -> str:
    return _Walk().digest(value).hex()


class _Walk:
    def __init__(self, seen: dict[int, tuple[Any, bytes]] | None = None) -> None:
        self.seen = dict(seen or {})  # holding each value keeps its id from being reused
        self.met_cycle = False

    def digest(self, value: Any) -> bytes:
        if type(value) in (int, float, str):  # there may be millions, and they lead nowhere
            return hashlib.sha256(_content(value, self)).digest()
        if id(value) not in self.seen:
            self.seen[id(value)] = value, b"cycle"
            self.seen[id(value)] = value, hashlib.sha256(_content(value, self)).digest()
        self.met_cycle |= self.seen[id(value)][1] == b"cycle"
        return self.seen[id(value)][1]


def _walks_through(rules: list[Any], walk: _Walk) -> Iterator[_Walk]:
    """One for each order of the rules that may give another digest.

    0.2.0 took them in the order of a set, and the digest of a cycle depends on where it is entered.
    """
    entering = []
    for at, rule in enumerate(rules):
        trial, rest = _Walk(walk.seen), rules[:at] + rules[at + 1 :]
        trial.digest(rule)
        if not trial.met_cycle:
            entering = [(rest, trial)]
            break
        entering.append((rest, trial))
    for rest, trial in entering:
        yield from _walks_through(rest, trial)
    if not rules:
        yield walk


def _board(value: Any) -> str:
    if type(value) is frozenset:
        return f"frozenset([{', '.join(sorted(map(_board, value)))}])"
    if type(value) is tuple:
        return f"({', '.join(map(_board, value))}{',' * (len(value) == 1)})"
    return repr(value)


def _is_users_file(file: str | None) -> bool:
    return bool(file) and not any(map(Path(file or "").is_relative_to, _LIBRARIES))


def _content(value: Any, walk: _Walk) -> bytes:
    def all_of(*parts: Any) -> bytes:
        return b"".join(walk.digest(part) for part in parts)

    match value:
        case None | int() | float() | str() | bytes() | range() | np.generic():
            return repr(value).encode()
        case np.ndarray():
            return all_of(value.tolist() if value.dtype.hasobject else value.tobytes(), value.shape)
        case tuple() | list():
            return all_of(*value)
        case set() | frozenset() | dict():
            items = value.items() if isinstance(value, dict) else value
            return b"".join(sorted(all_of(item) for item in items))
        case partial():
            return all_of(value.func, value.args, value.keywords)
        case MethodType():
            return all_of(value.__func__, value.__self__)
        case FunctionType() if _is_users_file(value.__code__.co_filename):
            named = [value.__globals__.get(name) for name in _names(value.__code__)]
            enclosed = [cell.cell_contents for cell in value.__closure__ or ()]
            return all_of(_source(value), named, enclosed, value.__defaults__, value.__kwdefaults__)
        case ModuleType() if _is_users_file(getattr(value, "__file__", None)):
            return all_of(_public(vars(value)))
        case type() if _is_users_file(getattr(inspect.getmodule(value), "__file__", None)):
            return all_of(_public(vars(value)), value.__bases__)
        case type() | ModuleType():
            return value.__name__.encode()
    if wrapped := getattr(value, "__wrapped__", None):  # by functools.cache, Numba and the like
        return all_of(wrapped)
    users = _is_users_file(getattr(inspect.getmodule(type(value)), "__file__", None))
    return all_of(type(value), _public(getattr(value, "__dict__", {})) if users else None)


def _public(namespace: Any) -> dict[str, Any]:
    return {k: v for k, v in namespace.items() if not k.startswith("__") or k == "__call__"}


def _names(code: CodeType) -> Iterable[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _source(function: FunctionType) -> str | bytes:
    try:
        return inspect.getsource(function.__code__)
    except OSError:  # typed at a prompt
        return marshal.dumps(function.__code__.replace(co_firstlineno=0, co_filename=""), 2)
