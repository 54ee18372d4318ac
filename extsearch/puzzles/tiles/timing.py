"""What a heuristic costs for one node.

It is timed apart from the search, on random boards: reading a clock takes longer than one node.
"""

import timeit
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from extsearch.domain.kernels import evaluate_all
from extsearch.jit import kernel, pointer
from extsearch.puzzles.tiles import kernels, packing
from extsearch.puzzles.tiles.kernels import cost_change
from extsearch.puzzles.tiles.rules import Board

_SAMPLE = 4096


@lru_cache(8)
def evaluation_ns(goal: Board, width: int, heuristic: str) -> float:
    """To evaluate a board from nothing, as A* does."""
    random = np.random.default_rng(0)
    boards = [packing.pack(tuple(random.permutation(goal).tolist())) for _ in range(_SAMPLE // 16)]
    states = np.array(boards * 16, np.uint64)
    evaluate = kernels.evaluator(goal, width, heuristic)
    return _nanoseconds_each(lambda: evaluate_all(evaluate, states))


@lru_cache(8)
def update_ns(goal: Board, width: int, heuristic: str) -> float:
    """To update the parent's value for the tile that slid, as IDA* does."""
    slides = np.random.default_rng(0).integers(len(goal), size=(_SAMPLE, 3))
    data = kernels.board_data(goal, width, heuristic)
    return _nanoseconds_each(lambda: _update(data, slides))


def _nanoseconds_each(run_sample: Callable[[], object]) -> float:
    return min(timeit.repeat(run_sample, number=1, repeat=50)) / _SAMPLE * 1e9


@kernel
def _update(data: Any, slides: Any) -> int:
    h = 0
    for row in range(len(slides)):
        h += cost_change(pointer(data), slides[row, 0], slides[row, 1], slides[row, 2])
    return h
