"""A user's definition as a Puzzle. docs/own-puzzles.md describes what it must hold."""

import ast
import sys
from collections.abc import Hashable, Iterator, Sequence
from importlib.util import decode_source
from os import PathLike
from pathlib import Path
from types import ModuleType
from typing import Any

from extsearch.domain.kernels import Kernel
from extsearch.domain.puzzle import Heuristic, Puzzle
from extsearch.errors import InputError
from extsearch.options import Resources
from extsearch.puzzles.custom.batch_form import BatchForm
from extsearch.puzzles.custom.callbacks import INFINITE_H, checked_costs, users_code
from extsearch.puzzles.custom.fingerprint import fingerprint
from extsearch.puzzles.custom.form import Form
from extsearch.puzzles.custom.plain_form import PlainForm, as_step

_PLAIN = ("start", "successors", "is_goal")
_BATCH = ("pack", "unpack", "batch_successors", "batch_is_goal")
_OPTIONAL = ("heuristic", "batch_heuristic")


def load_puzzle(path: str | PathLike[str]) -> "OwnPuzzle":
    """Run a Python file, and make a puzzle of what it defines."""
    try:
        source = decode_source(Path(path).read_bytes())
    except (OSError, SyntaxError, UnicodeError) as error:
        raise InputError(f"{path} cannot be read as Python source: {error}") from None
    return _from_source(source, str(path))


def _from_source(source: str, path: str) -> "OwnPuzzle":
    module = sys.modules["extsearch_puzzle"] = ModuleType("extsearch_puzzle")
    module.__file__ = path
    if (folder := str(Path(path).resolve().parent)) not in sys.path:
        sys.path.append(folder)  # for the modules beside it
    with users_code():
        exec(compile(source, path, "exec"), vars(module))
    return OwnPuzzle(module, Path(path).name, (source, path))


class OwnPuzzle(Puzzle[Any]):
    """Any object with `start`, `successors` and `is_goal`: a module, a class or an instance."""

    kind = "own puzzle"

    def __init__(self, definition: Any, name: str = "", file: tuple[str, str] | None = None):
        self._rules, self._name, self._file = definition, name or "a Python object", file
        has = {name for name in _PLAIN + _BATCH + _OPTIONAL if hasattr(definition, name)}
        batched = any(name.startswith("batch_") for name in has)
        if missing := [name for name in _PLAIN + _BATCH * batched if name not in has]:
            raise InputError(f"{self._name} does not define {', '.join(missing)}")
        self.heuristics = ("zero", "own") if has & set(_OPTIONAL) else ("zero",)
        self.start = definition.start
        self._digest = fingerprint([file and file[0], {n: getattr(definition, n) for n in has}])
        self._form: Form = BatchForm(definition) if batched else PlainForm(definition)
        self.shape = self._form.first_shape()

    def __copy__(self) -> "OwnPuzzle":
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __reduce__(self) -> Any:
        shape = {"shape": self.shape}
        return (
            (_from_source, self._file, shape) if self._file else (OwnPuzzle, (self._rules,), shape)
        )

    def spec(self) -> dict[str, Any]:
        return {"board": self.write(self.start), "definition": self._digest}

    def successors(self, state: Any) -> Iterator[tuple[str, Hashable, int]]:
        with users_code():
            steps = [as_step(step) for step in self._rules.successors(state) or ()]
        return ((str(move), child, int(checked_costs(cost))) for move, child, cost in steps)

    def is_goal(self, state: Any) -> bool:
        with users_code():
            return bool(self._rules.is_goal(state))

    def plain_estimate(self, state: Any) -> float | None:
        """The plain heuristic's value, where a batch heuristic is its twin."""
        if not all(hasattr(self._rules, name) for name in _OPTIONAL):
            return None
        with users_code():
            return self._rules.heuristic(state)

    def pack(self, state: Any) -> Sequence[int]:
        return self._form.pack(state, self.shape)

    def unpack(self, words: Sequence[int]) -> Any:
        return self._form.unpack(words, self.shape)

    def write(self, state: Any) -> str:
        return _stable_repr(state)

    def read(self, text: str) -> Any:
        try:
            return _literal(ast.parse(text.strip(), mode="eval").body)
        except (SyntaxError, ValueError, TypeError):
            raise InputError(f"write a state as a Python literal, like {self.start!r}") from None

    def expander(self) -> Kernel:
        return self._form.expander(self.shape)

    def heuristic(self, name: str, resources: Resources) -> Heuristic:
        informed = name != "zero"
        evaluate = self._form.evaluator("heuristic" if informed else None, self.shape)
        return Heuristic(evaluate, (INFINITE_H,) * informed)


def _stable_repr(value: Any) -> str:
    """A set's own repr changes from one process to the next."""
    if type(value) is frozenset:
        return f"frozenset([{', '.join(sorted(map(_stable_repr, value)))}])"
    if type(value) is tuple:
        return f"({', '.join(map(_stable_repr, value))}{',' * (len(value) == 1)})"
    return repr(value)


def _literal(node: ast.expr) -> Any:
    match node:
        case ast.Call(ast.Name("frozenset"), [ast.List(parts) | ast.Set(parts)]):
            return frozenset(map(_literal, parts))
        case ast.Tuple(parts):
            return tuple(map(_literal, parts))
    return ast.literal_eval(node)
