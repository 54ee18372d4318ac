"""The two batch functions through which the engine sees a puzzle.

Both are C functions, so that one compiled search loop serves every puzzle. States are rows of
`words` uint64s, and `data` is the puzzle's own read-only array.

    expand(data, states, count, children, parents, costs) -> number of children
        Writes every successor, the row number of its parent, and the move's cost (both int64).
        The buffers hold `count * branching + 1` rows.
    evaluate(data, states, count, estimates) -> 0 or more
        Writes an int64 for each state: a lower bound on its cost to a goal, GOAL or DEAD_END.
        Each holds a bound already, the parent's less the move's cost. A kernel that takes a
        minimum may stop at any value no greater than that, but must know a goal whatever it is.

Either may return FAILED, and `Kernel.failure` then says why.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, NoReturn, TypeAlias

import numpy as np
from numba import types
from numpy.typing import NDArray

from extsearch.jit import Pointer, c_function, call, i64, inline, kernel, pointer, u64, view

States: TypeAlias = NDArray[np.uint64]
Integers: TypeAlias = NDArray[np.int64]

GOAL = -1
DEAD_END = -2
FAILED = -1

_WORDS, _INTEGERS = types.CPointer(u64), types.CPointer(i64)
EXPAND = i64(_WORDS, _WORDS, i64, _WORDS, _INTEGERS, _INTEGERS)
EVALUATE = i64(_WORDS, _WORDS, i64, _INTEGERS)


@dataclass(frozen=True)
class Kernel:
    address: int
    data: NDArray[Any]
    owner: object = None  # keeps alive whatever `address` and `data` point to
    interpreted: bool = False  # calls back into Python, so wants large batches and one thread
    failure: Callable[[], BaseException | None] = lambda: None

    @property
    def handle(self) -> tuple[int, int]:
        """What compiled code needs for `call_expand` or `call_evaluate`."""
        return self.address, self.data.ctypes.data

    def check(self, result: int) -> int:
        if result == FAILED:
            raise_failure(self)
        return result


def raise_failure(*kernels: Kernel) -> NoReturn:
    """One of these has returned FAILED."""
    raise next(error for each in kernels if (error := each.failure()))


def compiled(
    function: Callable[..., int], signature: Any, data: NDArray[Any], owner: object = None
) -> Kernel:
    """Make a kernel of a Numba-compatible function with the signature EXPAND or EVALUATE."""
    return Kernel(_compile(function, signature).address, data, owner)


_compile = cache(c_function)


@inline
def call_expand(
    handle: Any, states: Pointer, count: int, children: Pointer, parents: Pointer, costs: Pointer
) -> int:
    return call(handle[0], (view(handle[1], u64), states, i64(count), children, parents, costs))


@inline
def call_evaluate(handle: Any, states: Pointer, count: int, estimates: Pointer) -> int:
    return call(handle[0], (view(handle[1], u64), states, i64(count), estimates))


def expand_all(expand: Kernel, states: States, branching: int) -> tuple[States, Integers, Integers]:
    """The children of `states`, the row of each one's parent, and each move's cost."""
    states = np.require(states, np.uint64, ["C", "W"])
    room = len(states) * branching + 1
    children = np.empty((room, states.shape[1]), np.uint64)
    parents, costs = np.empty((2, room), np.int64)
    count = expand.check(_expand(expand.handle, states, children, parents, costs))
    return children[:count], parents[:count], costs[:count]


def evaluate_all(evaluate: Kernel, states: States, known: int = 0) -> Integers:
    """With a `known` bound that is too high, only GOAL can be relied on, and it comes sooner."""
    estimates = np.full(len(states), known, np.int64)
    evaluate.check(_evaluate(evaluate.handle, np.require(states, np.uint64, ["C", "W"]), estimates))
    return estimates


@kernel
def _expand(handle: Any, states: Any, children: Any, parents: Any, costs: Any) -> int:
    rows = pointer(states)
    return call_expand(
        handle, rows, len(states), pointer(children), pointer(parents), pointer(costs)
    )


@kernel
def _evaluate(handle: Any, states: Any, estimates: Any) -> int:
    return call_evaluate(handle, pointer(states), len(states), pointer(estimates))
