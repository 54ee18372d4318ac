"""Kernels for a definition in plain Python.

A depth-first search calls them for one state at a time, so the cost of each call matters as much as
the cost for each state. The user's functions are never given to `map`, which would take a
StopIteration in one of them for the end of the states.
"""

from array import array
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import repeat
from operator import add, itemgetter
from typing import Any

import numpy as np

from extsearch.domain.kernels import DEAD_END, GOAL, Kernel, States
from extsearch.domain.shape import Outgrown, Shape
from extsearch.errors import InputError
from extsearch.puzzles.custom import callbacks
from extsearch.puzzles.custom.callbacks import HUGE, MAX_WORDS, require_branching
from extsearch.puzzles.custom.encoding import Encoding
from extsearch.puzzles.custom.fingerprint import Fingerprint
from extsearch.puzzles.custom.form import Estimate
from extsearch.puzzles.custom.legacy.encoding import LegacyEncoding, Misread
from extsearch.puzzles.custom.lookalikes import Lookalikes
from extsearch.puzzles.custom.users_code import optional, users_code

_END = b"\1"  # after a state's bytes, and before the zeros that fill its words
_ARRAY = b"\xdd"  # in MessagePack, before a length of four bytes


class PlainForm:
    has_twin = False

    def __init__(
        self, rules: Any, fingerprint: Fingerprint | None = None, legacy: bool = False
    ) -> None:
        """With `legacy`, it reads and writes the states of a store that 0.2.0 began."""
        self._rules, self._is_legacy = rules, legacy
        self._start = optional(rules, "start")
        self._canonical_form = optional(rules, "canonical_form")
        if fingerprint:
            self._fingerprint = fingerprint

    @cached_property
    def _fingerprint(self) -> Fingerprint:
        return Fingerprint(self._rules)

    @cached_property
    def _encoding(self) -> Encoding | LegacyEncoding:
        """Made late, since an older store may hold states that a new one refuses."""
        with users_code():
            if self._is_legacy:
                return LegacyEncoding(self._rules)
            return Encoding(self._start, self._fingerprint)

    @property
    def may_have_misread(self) -> bool:
        """Whether an unfinished search by 0.2.0 must begin again."""
        encoding = self._encoding
        return isinstance(encoding, LegacyEncoding) and encoding.may_have_misread(self._fingerprint)

    def first_shape(self) -> Shape:
        with users_code():
            encoded = self._encoding.encode_all([self._start, *self._canonical([self._start])])
        return Shape(max(_words_for(max(map(len, encoded))), 4), branching=16)

    def pack(self, state: Any, shape: Shape) -> Sequence[int]:
        with users_code():
            return self._pack([state], shape).tolist()

    def pack_all(self, states: Sequence[Any], shape: Shape) -> States:
        with users_code():
            return np.array(self._pack(states, shape), np.uint64).reshape(-1, shape.words)

    def unpack(self, words: Sequence[int], shape: Shape) -> Any:
        return self.unpack_all(np.array([words], np.uint64), shape)[0]

    def unpack_all(self, packed: States, shape: Shape) -> list[Any]:
        with users_code():
            return list(self._decode(_rows(packed.tobytes(), packed.shape[1])))

    def _pack(self, states: Sequence[Any], shape: Shape) -> "array[int]":
        encoded, size = self._encoding.encode_all(states), 8 * shape.words
        rows = map(add, encoded, repeat(_END))
        padded = b"".join(map(bytes.ljust, rows, repeat(size), repeat(b"\0")))
        if len(padded) > size * len(encoded):
            raise Outgrown(shape._replace(words=_words_for(max(map(len, encoded)))))
        return _big_endian(padded)

    def _decode(self, rows: list[bytes]) -> Sequence[Any]:
        """In one call: each row reads as two values, a state and its `_END`."""
        return self._encoding.decode(b"".join([_ARRAY, (2 * len(rows)).to_bytes(4), *rows]))[::2]

    def _canonical(self, states: list[Any]) -> list[Any]:
        canonical_form = self._canonical_form
        return [canonical_form(state) for state in states] if canonical_form else states

    def expander(self, shape: Shape) -> Kernel:
        return self._expander(shape, self._decode, self._canonical)

    def counter(self, shape: Shape) -> Kernel:
        """An expander that lets no two equal states be counted apart."""
        encoding = self._encoding
        with users_code():
            (start,) = self._canonical([self._start])
            start_row = encoding.encode_all([start])[0] + _END
            error = Misread if self._is_legacy else InputError
            lookalikes = Lookalikes(start, start_row, encoding.stored_as, error)

        def read(rows: list[bytes]) -> Sequence[Any]:
            states = self._decode(rows)
            if encoding.may_part_equals:
                lookalikes.note(states, rows)
            return states

        def settle(children: list[Any]) -> list[Any]:
            """The start is often written in another way than the moves write it."""
            children = self._canonical(children)
            if not self._is_legacy and encoding.may_part_equals and start in children:
                return [start if child == start else child for child in children]
            return children

        return self._expander(shape, read, settle)

    def _expander(
        self,
        shape: Shape,
        read: Callable[[list[bytes]], Sequence[Any]],
        settle: Callable[[list[Any]], list[Any]],
    ) -> Kernel:
        successors, words = self._rules.successors, shape.words

        def expand(packed: bytes) -> Sequence[Any]:
            steps: list[Any] = []
            parents: list[int] = []
            most = 0
            for row, state in enumerate(read(_rows(packed, words))):
                steps += successors(state) or ()
                count = len(steps) - len(parents)
                parents += [row] * count
                if count > most:
                    most = count
            children, costs = _children_and_costs(steps)
            packed_children = self._pack(settle(children), shape)
            require_branching(shape, most)
            return packed_children, array("q", parents), costs

        return callbacks.expander(expand, words)

    def evaluator(self, estimate: Estimate, shape: Shape) -> Kernel:
        bounds_of, words = plain_bounds(self._rules, estimate), shape.words
        return callbacks.evaluator(
            lambda packed: bounds_of(self._decode(_rows(packed, words))), words
        )


def plain_bounds(rules: Any, estimate: Estimate) -> Callable[[Sequence[Any]], Any]:
    """Makes the function that gives what an `evaluate` kernel writes for some states."""
    is_goal = rules.is_goal
    heuristic = optional(rules, "heuristic") if estimate else None
    greedy_score = rules.greedy_score if estimate == "greedy_score" else None

    def bounds_of(states: Sequence[Any]) -> Any:
        marks = [GOAL if is_goal(state) else 0 for state in states]
        if not heuristic:
            return array("q", marks)
        if not any(marks):
            estimates = [heuristic(state) for state in states]
            if _are_natural(estimates):
                return array("q", estimates)
        else:
            estimates = [0 if mark else heuristic(s) for s, mark in zip(states, marks, strict=True)]
        return callbacks.checked_bounds(marks, estimates, len(states))

    if not greedy_score:
        return bounds_of
    return lambda states: scored(bounds_of(states), states, greedy_score)


def scored(bounds: Any, states: Sequence[Any], greedy_score: Callable[[Any], Any]) -> Any:
    """The states' scores, in place of those of their bounds that mark no goal or dead end."""
    bounds = np.array(bounds)
    rows = np.flatnonzero((bounds != GOAL) & (bounds != DEAD_END))
    bounds[rows] = callbacks.checked_scores([greedy_score(states[row]) for row in rows.tolist()])
    return bounds


def _big_endian(packed: bytes) -> "array[int]":
    """So that a state's first bytes lead its key."""
    words = array("Q", packed)
    words.byteswap()
    return words


def _rows(packed: bytes, words: int) -> list[bytes]:
    """Each state's bytes and its `_END`. NumPy's strings drop the zeros after that."""
    return np.frombuffer(_big_endian(packed), f"S{8 * words}").tolist()


def _words_for(size: int) -> int:
    """With room to grow."""
    if size >= 8 * MAX_WORDS:
        raise InputError(f"a state takes {size} bytes, and the limit is {8 * MAX_WORDS - 1}")
    return min(size // 4 + 1, MAX_WORDS)


def _are_natural(values: list[Any]) -> bool:
    """The usual case, which needs no further check."""
    return set(map(type, values)) == {int} and 0 <= min(values) <= max(values) <= HUGE


def as_step(step: Any) -> tuple[Any, Any, Any]:
    if not isinstance(step, tuple | list) or len(step) not in (2, 3):
        raise InputError(
            f"successors must yield (move, state) or (move, state, cost), not {step!r}"
        )
    return step[0], step[1], step[2] if len(step) == 3 else 1


def _children_and_costs(steps: list[Any]) -> tuple[list[Any], "array[int]"]:
    if set(map(type, steps)) != {tuple} or set(map(len, steps)) not in ({2}, {3}):
        steps = [as_step(step) for step in steps]
    children = list(map(itemgetter(1), steps))
    if not steps or len(steps[0]) == 2:
        return children, array("q", [1]) * len(steps)
    costs = list(map(itemgetter(2), steps))
    return children, array("q", costs if _are_natural(costs) else callbacks.checked_costs(costs))
