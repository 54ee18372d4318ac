"""A puzzle and a method, reduced to what the best-first search needs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from extsearch.domain.kernels import Kernel
from extsearch.domain.puzzle import Heuristic, Puzzle, Reduction
from extsearch.engine.best_first.order import H_BITS, Order
from extsearch.engine.best_first.ownership import ALONE, Share
from extsearch.engine.table import shape_of
from extsearch.options import Method

Path = list[list[int]]  # packed states

_BANDS_AHEAD = 3  # two or six do as well on Gaps


@dataclass(frozen=True)
class Problem:
    puzzle: Puzzle[Any]
    reduction: Reduction[Any] | None
    words: int
    branching: int
    expand: Kernel
    evaluate: Kernel | None
    order: Order
    probes: bool = False
    ahead: int = 0  # layers that a visit takes in before they are due, to not evaluate them again
    share: Share = ALONE

    @classmethod
    def of(cls, puzzle: Puzzle[Any], method: Method, heuristic: Heuristic | None) -> "Problem":
        evaluate = heuristic.evaluate if heuristic else None
        order, reduction = Order.of(method), puzzle.reduction(method)
        expand = reduction.expand if reduction else puzzle.expander()
        probes = bool(heuristic and heuristic.steep_layers and not order.greedy)
        ahead = _BANDS_AHEAD << H_BITS if heuristic and heuristic.costly and not order.greedy else 0
        sizes = puzzle.shape.words, puzzle.shape.branching
        return cls(puzzle, reduction, *sizes, expand, evaluate, order, probes, ahead)

    def unfold(self, path: Path, is_end: Callable[[Any], bool]) -> Path:
        """Put back the moves that the reduction skips."""
        if not (self.reduction and self.reduction.unfold):
            return path
        states = self.reduction.unfold([self.puzzle.unpack(words) for words in path], is_end)
        return [list(self.puzzle.pack(state)) for state in states]

    @property
    def interpreted(self) -> bool:
        return self.expand.interpreted or bool(self.evaluate and self.evaluate.interpreted)

    @property
    def shape(self) -> object:
        return shape_of(self.words, not self.expand.interpreted)
