"""Kernels for a definition with functions on arrays of packed states."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from extsearch.domain.kernels import Kernel
from extsearch.domain.shape import Shape
from extsearch.errors import InputError
from extsearch.puzzles.custom import callbacks
from extsearch.puzzles.custom.callbacks import MAX_WORDS, as_states, require_branching, users_code
from extsearch.puzzles.custom.form import Estimate


class BatchForm:
    has_twin = True

    def __init__(self, rules: Any) -> None:
        self._rules = rules

    def first_shape(self) -> Shape:
        return Shape(len(self.pack(self._rules.start)), branching=16)

    def pack(self, state: Any, shape: Shape | None = None) -> Sequence[int]:
        with users_code():
            packed = self._rules.pack(state)
            words = [int(word) for word in (packed if np.iterable(packed) else [packed])]
        if not 0 < len(words) <= MAX_WORDS or any(word >> 64 for word in words):
            raise InputError(f"pack must give 1 to {MAX_WORDS} unsigned 64-bit words, not {packed}")
        return words

    def unpack(self, words: Sequence[int], shape: Shape) -> Any:
        with users_code():
            return self._rules.unpack(words)

    def expander(self, shape: Shape) -> Kernel:
        def expand(packed: bytes) -> Sequence[Any]:
            states = as_states(packed, shape.words)
            children, parents, *costs = map(np.asarray, self._rules.batch_successors(states))
            if not parents.size and not children.size:
                return parents, parents, parents
            if children.dtype.kind not in "iu" or children.size != parents.size * shape.words:
                raise InputError(
                    "batch_successors must return integer children of shape "
                    f"({parents.size}, {shape.words}) for {parents.size} parents, "
                    f"not {children.dtype} of shape {children.shape}"
                )
            rows = parents.ravel().astype(np.uint64) if parents.dtype.kind in "iu" else None
            if rows is None or rows.max() >= len(states):  # a negative one is now huge
                raise InputError(
                    "batch_successors must return parents as row numbers of its argument"
                )
            require_branching(shape, int(np.bincount(rows.view(np.int64)).max()))
            each = callbacks.checked_costs(costs[0]) if costs else 1
            return children.astype(np.uint64), rows, np.full(parents.shape, each, np.int64)

        return callbacks.expander(expand, shape.words)

    def evaluator(self, estimate: Estimate, shape: Shape) -> Kernel:
        rules, words, informed = self._rules, shape.words, bool(estimate)

        def evaluate(packed: bytes) -> Any:
            states = as_states(packed, words)
            if not informed:
                estimates: Any = np.zeros(len(states), np.int64)
            elif hasattr(rules, "batch_heuristic"):
                estimates = rules.batch_heuristic(states.copy())
            else:
                estimates = [rules.heuristic(rules.unpack(row)) for row in states.tolist()]
            return callbacks.checked_bounds(rules.batch_is_goal(states), estimates, len(states))

        return callbacks.evaluator(evaluate, words)
