"""A puzzle and a method, reduced to what the best-first search needs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from extsearch.domain.kernels import Kernel, States
from extsearch.domain.puzzle import Heuristic, Puzzle, Reduction
from extsearch.domain.shape import Outgrown, Shape
from extsearch.engine.best_first.order import H_BITS, Order
from extsearch.engine.best_first.ownership import ALONE, Share
from extsearch.engine.records import Layout
from extsearch.options import Method

_LAYERS_AHEAD = 3  # two or six do as well on Gaps


def first_shape(puzzle: Puzzle[Any], method: Method) -> Shape:
    """For a new search. One that may sort labels each state with its layer."""
    if not method.count:
        return puzzle.shape
    shape = puzzle.count_shape
    return shape._replace(wide_costs=False, labelled=method.by_depth or shape.words == 1)


@dataclass(frozen=True)
class Problem:
    puzzle: Puzzle[Any]
    method: Method
    order: Order
    layout: Layout
    expand: Kernel
    evaluate: Kernel | None
    reduction: Reduction[Any] | None
    looks_ahead: bool  # for a goal, at the start of each layer
    early_buckets: int  # that a visit takes in before they are due, to not evaluate them again
    share: Share = ALONE

    @classmethod
    def of(cls, puzzle: Puzzle[Any], method: Method, heuristic: Heuristic | None) -> "Problem":
        order, reduction = Order.of(method), puzzle.reduction(method)
        plain_moves = puzzle.counter if method.count else puzzle.expander
        in_layers = None if order.greedy else heuristic
        return cls(
            puzzle,
            method,
            order,
            Layout.of(puzzle.shape),
            expand=reduction.expand if reduction else plain_moves(),
            evaluate=heuristic.evaluate if heuristic else None,
            reduction=reduction,
            looks_ahead=bool(in_layers and in_layers.steep_layers),
            early_buckets=_LAYERS_AHEAD << H_BITS if in_layers and in_layers.costly else 0,
        )

    @property
    def branching(self) -> int:
        return self.puzzle.shape.branching

    @property
    def can_sort(self) -> bool:
        return self.method.count and self.layout == Layout(words=1, width=2)

    @property
    def interpreted(self) -> bool:
        return self.expand.interpreted or bool(self.evaluate and self.evaluate.interpreted)

    @cached_property
    def template(self) -> Any:
        return self.layout.template(unrolled=not self.expand.interpreted)

    def audit(self, records: States) -> None:
        heuristic = self.method.heuristic if self.evaluate else None
        if len(records):
            self.puzzle.audit(records[:, : self.layout.words], heuristic)

    def packed_start(self) -> list[int]:
        start = list(self.puzzle.pack(self.puzzle.start))
        self.audit(np.array([start], np.uint64))
        return start

    def wider(self) -> Outgrown:
        return Outgrown(self.puzzle.shape._replace(wide_costs=True))

    def path_of(self, records: list[list[int]], is_end: Callable[[Any], bool]) -> list[list[int]]:
        """The packed states from the start, given a record and its ancestors.

        Moves that the reduction skips are put back, up to a state that passes `is_end`.
        """
        path = [record[: self.layout.words] for record in reversed(records)]
        if not (self.reduction and self.reduction.unfold):
            return path
        states = self.reduction.unfold([self.puzzle.unpack(words) for words in path], is_end)
        return [list(self.puzzle.pack(state)) for state in states]
