"""Kernels for a definition with functions on arrays of packed states."""

from array import array
from collections.abc import Sequence
from typing import Any

import numpy as np

from extsearch.domain.kernels import Integers, Kernel, States
from extsearch.domain.shape import Shape
from extsearch.errors import InputError
from extsearch.puzzles.custom import callbacks
from extsearch.puzzles.custom.callbacks import MAX_WORDS, as_states, require_branching
from extsearch.puzzles.custom.form import Estimate
from extsearch.puzzles.custom.plain_form import scored
from extsearch.puzzles.custom.users_code import optional, users_code

_UNIT_COST = array("q", [1])


class BatchForm:
    has_twin = True

    def __init__(self, rules: Any) -> None:
        self._rules = rules
        self._canonical_form = optional(rules, "canonical_form")
        self._batch_canonical_form = optional(rules, "batch_canonical_form")
        if self._batch_canonical_form and not self._canonical_form:
            raise InputError("a puzzle with batch_canonical_form must define canonical_form too")

    def first_shape(self) -> Shape:
        with users_code():
            return Shape(len(self._pack(self._rules.start)), branching=16)

    def pack(self, state: Any, shape: Shape) -> Sequence[int]:
        return self.pack_all([state], shape)[0].tolist()

    def pack_all(self, states: Sequence[Any], shape: Shape) -> States:
        with users_code():
            rows = [self._pack(state) for state in states]
        if other := next((row for row in rows if len(row) != shape.words), None):
            raise InputError(f"pack must always give {shape.words} words, not {other}")
        return np.array(rows, np.uint64).reshape(-1, shape.words)

    def _pack(self, state: Any) -> list[int]:
        packed = self._rules.pack(state)
        words = [int(word) for word in (packed if np.iterable(packed) else [packed])]
        if not 0 < len(words) <= MAX_WORDS or min(words) < 0 or max(words) >> 64:
            raise InputError(f"pack must give 1 to {MAX_WORDS} unsigned 64-bit words, not {packed}")
        return words

    def unpack(self, words: Sequence[int], shape: Shape) -> Any:
        with users_code():
            return self._rules.unpack(words)

    def unpack_all(self, packed: States, shape: Shape) -> list[Any]:
        with users_code():
            return [self._rules.unpack(words) for words in packed.tolist()]

    def expander(self, shape: Shape) -> Kernel:
        batch_successors = self._rules.batch_successors

        def expand(packed: bytes) -> Sequence[Any]:
            states = as_states(packed, shape.words)
            result = batch_successors(states)
            if not isinstance(result, tuple | list) or len(result) not in (2, 3):
                raise InputError("batch_successors must return children, parents and perhaps costs")
            children, parents = np.asarray(result[0]), np.asarray(result[1])
            if not parents.size and not children.size:
                return parents, parents, parents
            children = _checked_states(children, parents.size, shape, "batch_successors")
            rows = _checked_parents(parents, len(states), shape)
            costs = _checked_costs(result[2], len(rows)) if result[2:] else _UNIT_COST * len(rows)
            return self._canonical(children, shape), rows, costs

        return callbacks.expander(expand, shape.words)

    def _canonical(self, children: States, shape: Shape) -> States:
        if self._batch_canonical_form:
            forms = np.asarray(self._batch_canonical_form(children))
            return _checked_states(forms, len(children), shape, "batch_canonical_form")
        if self._canonical_form:
            states = self.unpack_all(children, shape)
            return self.pack_all([self._canonical_form(state) for state in states], shape)
        return children

    def evaluator(self, estimate: Estimate, shape: Shape) -> Kernel:
        rules, words = self._rules, shape.words
        batch_heuristic = optional(rules, "batch_heuristic") if estimate else None
        heuristic = optional(rules, "heuristic") if estimate else None

        def evaluate(packed: bytes) -> Integers:
            states = as_states(packed, words)
            goals = rules.batch_is_goal(states.copy())  # which it may change
            if batch_heuristic:
                estimates = batch_heuristic(states.copy())
            elif heuristic:
                estimates = [heuristic(state) for state in self.unpack_all(states, shape)]
            else:
                estimates = np.zeros(len(states), np.int64)
            bounds = callbacks.checked_bounds(goals, estimates, len(states))
            if estimate == "greedy_score":
                return scored(bounds, self.unpack_all(states, shape), rules.greedy_score)
            return bounds

        return callbacks.evaluator(evaluate, words)


def _checked_states(states: Any, count: int, shape: Shape, source: str) -> States:
    fits = states.shape[-1:] == (shape.words,) or states.ndim <= 1 or shape.words == 1
    if states.dtype.kind not in "iu" or states.size != count * shape.words or not fits:
        raise InputError(
            f"{source} must return integer children of shape ({count}, {shape.words}), "
            f"not {states.dtype} of shape {states.shape}"
        )
    return states.astype(np.uint64).reshape(count, shape.words)


def _checked_parents(parents: Any, count: int, shape: Shape) -> Integers:
    if parents.dtype.kind == "b" or not callbacks.is_within(parents, count - 1):
        raise InputError("batch_successors must return parents as row numbers of its argument")
    rows = parents.astype(np.int64).ravel()
    if len(rows) > shape.branching:
        require_branching(shape, int(np.bincount(rows).max()))
    return rows


def _checked_costs(costs: Any, count: int) -> Integers:
    checked = callbacks.checked_costs(np.asarray(costs)).ravel()
    if len(checked) not in (1, count):
        raise InputError(f"batch_successors returned {len(checked)} costs for {count} children")
    return np.full(count, checked)
