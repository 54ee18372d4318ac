"""A user's definition as a Puzzle. docs/own-puzzles.md describes what it must hold."""

import ast
import sys
from collections.abc import Hashable, Iterator, Sequence
from importlib.util import decode_source
from itertools import chain
from operator import itemgetter
from os import PathLike
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from extsearch.domain import Heuristic, Puzzle
from extsearch.errors import InputError, Outgrown
from extsearch.kernels import Kernel, States
from extsearch.method import Resources
from extsearch.puzzles.custom import callbacks
from extsearch.puzzles.custom.callbacks import checked_costs, users_code
from extsearch.puzzles.custom.encoding import Encoding
from extsearch.puzzles.custom.fingerprint import fingerprint

MAX_WORDS = 512
_PLAIN = ("start", "successors", "is_goal")
_BATCH = ("pack", "unpack", "batch_successors", "batch_is_goal")
_OPTIONAL = ("heuristic", "batch_heuristic")
_END = 1  # after a state's bytes, and before the zeros that fill its words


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
    branching = 16  # at first: this and `words` grow when a state outgrows them

    def __init__(self, definition: Any, name: str = "", file: tuple[str, str] | None = None):
        self._rules, self._name, self._file = definition, name or "a Python object", file
        has = {name for name in _PLAIN + _BATCH + _OPTIONAL if hasattr(definition, name)}
        self._batched = any(name.startswith("batch_") for name in has)
        if missing := [name for name in _PLAIN + _BATCH * self._batched if name not in has]:
            raise InputError(f"{self._name} does not define {', '.join(missing)}")
        self.heuristics = ("zero", "own") if has & set(_OPTIONAL) else ("zero",)
        self.start = definition.start
        self._digest = fingerprint([file and file[0], {n: getattr(definition, n) for n in has}])
        if self._batched:
            self.words = len(self.pack(self.start))
        else:
            scopes = (vars(definition), getattr(definition.successors, "__globals__", {}))
            self._encoding = Encoding(self.start, [v for scope in scopes for v in scope.values()])
            self.words = max(_words_for(len(*self._encoding.encode_all([self.start]))), 4)

    def __reduce__(self) -> Any:
        shape = {"words": self.words, "branching": self.branching}
        return (
            (_from_source, self._file, shape) if self._file else (OwnPuzzle, (self._rules,), shape)
        )

    def spec(self) -> dict[str, Any]:
        return {"board": self.write(self.start), "definition": self._digest}

    def successors(self, state: Any) -> Iterator[tuple[str, Hashable, int]]:
        with users_code():
            steps = [_as_step(step) for step in self._rules.successors(state) or ()]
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
        if not self._batched:
            return self._pack_all([state])[0].tolist()
        with users_code():
            packed = self._rules.pack(state)
            words = [int(word) for word in (packed if np.iterable(packed) else [packed])]
        if not 0 < len(words) <= MAX_WORDS or any(word >> 64 for word in words):
            raise InputError(f"pack must give 1 to {MAX_WORDS} unsigned 64-bit words, not {packed}")
        return words

    def unpack(self, words: Sequence[int]) -> Any:
        if not self._batched:
            return self._unpack_all(np.array([words], np.uint64))[0]
        with users_code():
            return self._rules.unpack(words)

    def _pack_all(self, states: Sequence[Any]) -> States:
        encoded, size = self._encoding.encode_all(states), 8 * self.words
        lengths = np.fromiter(map(len, encoded), np.int64, len(encoded))
        if (longest := int(lengths.max(initial=0)) + 1) > size:
            raise Outgrown(_words_for(longest), self.branching)
        padded = np.array(encoded, f"S{size}").view(np.uint8).reshape(-1, size)
        padded[np.arange(len(padded)), lengths] = _END
        return padded.view(">u8").astype(np.uint64)

    def _unpack_all(self, states: States) -> list[Any]:
        rows = states.astype(">u8").view(f"S{8 * states.shape[1]}")  # "S" drops the zeros
        return [self._encoding.decode(row[:-1]) for row in rows.ravel().tolist()]

    def write(self, state: Any) -> str:
        return _stable_repr(state)

    def read(self, text: str) -> Any:
        try:
            return _literal(ast.parse(text.strip(), mode="eval").body)
        except (SyntaxError, ValueError, TypeError):
            raise InputError(f"write a state as a Python literal, like {self.start!r}") from None

    def expander(self) -> Kernel:
        successors = self._rules.batch_successors if self._batched else self._each_successor
        return callbacks.expander(successors, self.words, self.branching)

    def _each_successor(self, states: States) -> tuple[States, Any, Any]:
        each = [list(self._rules.successors(state) or ()) for state in self._unpack_all(states)]
        children, costs = _children_and_costs(list(chain.from_iterable(each)))
        parents = np.repeat(np.arange(len(each)), list(map(len, each)))
        return self._pack_all(children), parents, costs

    def heuristic(self, name: str, resources: Resources) -> Heuristic:
        rules, informed = self._rules, name != "zero"

        def judge_each(states: States) -> tuple[Any, Any]:
            plain = self._unpack_all(states)
            estimates = (
                [rules.heuristic(state) for state in plain] if informed else [0] * len(plain)
            )
            return [bool(rules.is_goal(state)) for state in plain], estimates

        def judge_batch(states: States) -> tuple[Any, Any]:
            if not informed:
                estimates: Any = np.zeros(len(states))
            elif hasattr(rules, "batch_heuristic"):
                estimates = rules.batch_heuristic(states.copy())
            else:
                estimates = [rules.heuristic(rules.unpack(words)) for words in states.tolist()]
            return rules.batch_is_goal(states), estimates

        evaluate = callbacks.evaluator(judge_batch if self._batched else judge_each, self.words)
        return Heuristic(evaluate, (callbacks.INFINITE_H,) * informed)


def _words_for(size: int) -> int:
    """With room to grow."""
    if size >= 8 * MAX_WORDS:
        raise InputError(f"a state takes {size} bytes, and the limit is {8 * MAX_WORDS - 1}")
    return min(size // 4 + 1, MAX_WORDS)


def _as_step(step: Any) -> tuple[Any, Any, Any]:
    if type(step) not in (tuple, list) or len(step) not in (2, 3):
        raise InputError(
            f"successors must yield (move, state) or (move, state, cost), not {step!r}"
        )
    return step[0], step[1], step[2] if len(step) == 3 else 1


def _children_and_costs(steps: list[Any]) -> tuple[list[Any], Any]:
    if set(map(type, steps)) != {tuple} or set(map(len, steps)) not in ({2}, {3}):
        steps = list(map(_as_step, steps))
    costs = list(map(itemgetter(2), steps)) if steps and len(steps[0]) == 3 else 1
    return list(map(itemgetter(1), steps)), costs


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
