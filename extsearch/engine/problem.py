"""A puzzle and a method, reduced to what the best-first search needs."""

from dataclasses import dataclass
from typing import Any

from extsearch.domain import Heuristic, Puzzle
from extsearch.engine.order import Order
from extsearch.engine.ownership import ALONE, Share
from extsearch.engine.table import shape_of
from extsearch.kernels import Kernel
from extsearch.method import Method


@dataclass(frozen=True)
class Problem:
    words: int
    branching: int
    expand: Kernel
    evaluate: Kernel | None
    order: Order
    probes: bool = False
    share: Share = ALONE

    @classmethod
    def of(cls, puzzle: Puzzle[Any], method: Method, heuristic: Heuristic | None) -> "Problem":
        evaluate = heuristic.evaluate if heuristic else None
        order = Order.of(method)
        probes = bool(heuristic and heuristic.steep_layers and not order.greedy)
        return cls(puzzle.words, puzzle.branching, puzzle.expander(), evaluate, order, probes)

    @property
    def interpreted(self) -> bool:
        return self.expand.interpreted or bool(self.evaluate and self.evaluate.interpreted)

    @property
    def shape(self) -> object:
        return shape_of(self.words, not self.expand.interpreted)
