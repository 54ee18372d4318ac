"""Kernels for a definition in plain Python.

They avoid NumPy, whose calls would cost ten times the work on the single states of a depth-first
search.
"""

from array import array
from collections.abc import Sequence
from itertools import chain
from operator import itemgetter
from typing import Any

from extsearch.domain.kernels import Kernel
from extsearch.domain.shape import Outgrown, Shape
from extsearch.errors import InputError
from extsearch.puzzles.custom import callbacks
from extsearch.puzzles.custom.callbacks import MAX_WORDS, require_branching
from extsearch.puzzles.custom.encoding import Encoding
from extsearch.puzzles.custom.form import Estimate

_END = b"\1"  # after a state's bytes, and before the zeros that fill its words


class PlainForm:
    has_twin = False

    def __init__(self, rules: Any) -> None:
        scopes = (vars(rules), getattr(rules.successors, "__globals__", {}))
        self._rules = rules
        self._encoding = Encoding(rules.start, [v for scope in scopes for v in scope.values()])

    def first_shape(self) -> Shape:
        (encoded,) = self._encoding.encode_all([self._rules.start])
        return Shape(max(_words_for(len(encoded)), 4), branching=16)

    def pack(self, state: Any, shape: Shape) -> Sequence[int]:
        return self._pack_all([state], shape).tolist()

    def unpack(self, words: Sequence[int], shape: Shape) -> Any:
        return self._unpack_all(words, len(words))[0]

    def _pack_all(self, states: list[Any], shape: Shape) -> "array[int]":
        encoded, size = self._encoding.encode_all(states), 8 * shape.words
        padded = b"".join([(each + _END).ljust(size, b"\0") for each in encoded])
        if len(padded) > size * len(encoded):
            raise Outgrown(shape._replace(words=_words_for(max(map(len, encoded)) + 1)))
        return _big_endian(padded)

    def _unpack_all(self, packed: Sequence[int], words: int) -> list[Any]:
        data, size, decode = _big_endian(packed).tobytes(), 8 * words, self._encoding.decode
        return [
            decode(data[at : data.rindex(_END, at, at + size)]) for at in range(0, len(data), size)
        ]

    def expander(self, shape: Shape) -> Kernel:
        successors = self._rules.successors

        def expand(packed: bytes) -> Sequence[Any]:
            each = [
                list(successors(state) or ()) for state in self._unpack_all(packed, shape.words)
            ]
            children, costs = _children_and_costs(list(chain.from_iterable(each)))
            words = self._pack_all(children, shape)
            require_branching(shape, max(map(len, each)))
            parents = array("q", [row for row, steps in enumerate(each) for _ in steps])
            return words, parents, costs

        return callbacks.expander(expand, shape.words)

    def evaluator(self, estimate: Estimate, shape: Shape) -> Kernel:
        rules, words, informed = self._rules, shape.words, bool(estimate)

        def evaluate(packed: bytes) -> Any:
            states = self._unpack_all(packed, words)
            estimates = [*map(rules.heuristic, states)] if informed else [0] * len(states)
            goals = [*map(bool, map(rules.is_goal, states))]
            if any(goals) or not _are_integers(estimates, least=0):
                return callbacks.checked_bounds(goals, estimates, len(states))
            return array("q", estimates)

        return callbacks.evaluator(evaluate, words)


def _big_endian(packed: Sequence[int]) -> "array[int]":
    """So that a state's first bytes lead its key."""
    words = array("Q", packed)
    words.byteswap()
    return words


def _words_for(size: int) -> int:
    """With room to grow."""
    if size >= 8 * MAX_WORDS:
        raise InputError(f"a state takes {size} bytes, and the limit is {8 * MAX_WORDS - 1}")
    return min(size // 4 + 1, MAX_WORDS)


def _are_integers(values: list[Any], least: int) -> bool:
    """The usual case, which needs no further check."""
    return set(map(type, values)) == {int} and least <= min(values) <= max(values) < callbacks.HUGE


def as_step(step: Any) -> tuple[Any, Any, Any]:
    if type(step) not in (tuple, list) or len(step) not in (2, 3):
        raise InputError(
            f"successors must yield (move, state) or (move, state, cost), not {step!r}"
        )
    return step[0], step[1], step[2] if len(step) == 3 else 1


def _children_and_costs(steps: list[Any]) -> tuple[list[Any], Any]:
    if set(map(type, steps)) != {tuple} or set(map(len, steps)) not in ({2}, {3}):
        steps = list(map(as_step, steps))
    children = list(map(itemgetter(1), steps))
    if not steps or len(steps[0]) == 2:
        return children, array("q", [1]) * len(steps)
    costs = list(map(itemgetter(2), steps))
    if _are_integers(costs, least=1):
        return children, array("q", costs)
    return children, callbacks.checked_costs(costs)
