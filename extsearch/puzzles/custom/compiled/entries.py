"""How each of a definition's functions is called, and what is made of its result.

These are translated like the library. The interpreter does the same in interpreter.py.
"""

import math
import operator
from typing import Any

from extsearch.domain.kernels import DEAD_END
from extsearch.puzzles.custom.callbacks import HUGE
from extsearch.puzzles.custom.compiled.primitives import (
    add_child,
    holds_ints,
    is_int,
    not_none,
    state_address,
    unnamed,
)


def successors(function: Any, state: Any) -> int:
    moves = unnamed(function(state))
    if moves is None:
        return 0
    for step in moves:
        assert 2 <= len(step) <= 3
        cost = step[2] if len(step) == 3 else 1
        assert cost >= 0 and (is_int(cost) or cost % 1 == 0)
        add_child(_address(not_none(step[1])), int(min(cost, HUGE)))
    return 0


def canonical_form(function: Any, state: Any) -> int:
    return _address(not_none(function(state)))


def is_goal(function: Any, state: Any) -> int:
    return bool(function(state))


def heuristic(function: Any, state: Any) -> int:
    estimate = function(state)
    if not is_int(estimate) and estimate == math.inf:
        return DEAD_END
    return int(max(min(estimate, HUGE), 0))


greedy_score = heuristic


def _address(state: Any) -> int:
    return state_address(state if holds_ints(state) else [operator.index(each) for each in state])
