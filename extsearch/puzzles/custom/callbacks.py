"""Python functions as kernels: the compiled search loop calls back into them."""

import ctypes
import math
from collections.abc import Callable, Sequence
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from extsearch.domain.kernels import (
    DEAD_END,
    EVALUATE,
    EXPAND,
    FAILED,
    GOAL,
    Integers,
    Kernel,
    States,
    compiled,
)
from extsearch.domain.shape import Outgrown, Shape
from extsearch.errors import InputError
from extsearch.jit import Pointer, call, i64, inline, scratch
from extsearch.puzzles.custom.form import MAX_SCORE
from extsearch.puzzles.custom.users_code import users_code

INFINITE_H = "the heuristic is infinite"
MAX_WORDS = 512
HUGE = 1 << 41  # more than any path may cost, so larger costs and estimates are cut to this

_NUMBER: Any = Real | Decimal | np.bool_
_ADDRESS, _INTEGER = ctypes.c_void_p, ctypes.c_int64
_EXPAND = ctypes.CFUNCTYPE(None, _ADDRESS, _ADDRESS, _INTEGER, _ADDRESS, _ADDRESS, _ADDRESS)
_EVALUATE = ctypes.CFUNCTYPE(None, _ADDRESS, _ADDRESS, _INTEGER, _ADDRESS)
_CALLBACK, _INTERRUPTED = range(2)  # the entries of a kernel's data
_NO_RESULT = -2


def require_branching(shape: Shape, successors: int) -> None:
    if successors > shape.branching:
        raise Outgrown(shape._replace(branching=2 * successors))


def expander(expand: Callable[[bytes], Sequence[Any]], words: int) -> Kernel:
    """`expand` returns the children, their parents' row numbers and the costs."""
    return _kernel(_expand, EXPAND, _EXPAND, expand, words)


def evaluator(evaluate: Callable[[bytes], Any], words: int) -> Kernel:
    return _kernel(_evaluate, EVALUATE, _EVALUATE, lambda packed: [evaluate(packed)], words)


def _kernel(
    caller: Callable[..., int],
    signature: Any,
    prototype: Any,
    function: Callable[[bytes], Sequence[Any]],
    words: int,
) -> Kernel:
    """`function` takes the states' bytes, and returns an array of 64-bit words for each output."""
    errors: list[BaseException] = []
    guard = users_code()

    def guarded(result: int, states: int, count: int, *outputs: int) -> None:
        try:
            with guard:
                arrays = function(ctypes.string_at(states, 8 * words * count))
            for address, array in zip(outputs, arrays, strict=True):
                written = array.tobytes()
                ctypes.memmove(address, written, len(written))
            _INTEGER.from_address(result).value = len(written) // 8
        except BaseException as error:  # it cannot cross compiled code
            errors.append(error)
            _INTEGER.from_address(result).value = FAILED

    def failure() -> BaseException | None:
        interrupted, data[_INTERRUPTED] = data[_INTERRUPTED], False
        return errors.pop() if errors else KeyboardInterrupt() if interrupted else None

    callback = prototype(guarded)
    data = np.array([ctypes.cast(callback, _ADDRESS).value, False], np.uint64)
    address = compiled(caller, signature, data).address
    return Kernel(address, data, callback, interpreted=True, failure=failure)


@inline
def _call_back(data: Pointer, count: int, states: Pointer, outputs: Any) -> int:
    """A Ctrl-C can end a callback before its first line. ctypes then drops the exception and
    returns any number, so the result comes in a cell, which such a callback leaves as it was.
    """
    if not count:
        return 0
    result = scratch(i64, 1)
    result[0] = _NO_RESULT
    call(data[_CALLBACK], (result, states, count) + outputs)  # noqa: RUF005
    if result[0] == _NO_RESULT:
        data[_INTERRUPTED] = 1
        return FAILED
    return result[0]


def _expand(
    data: Pointer, states: Pointer, count: int, children: Pointer, parents: Pointer, costs: Pointer
) -> int:
    return _call_back(data, count, states, (children, parents, costs))


def _evaluate(data: Pointer, states: Pointer, count: int, estimates: Pointer) -> int:
    return _call_back(data, count, states, (estimates,))


def as_states(packed: bytes, words: int) -> States:
    return np.frombuffer(packed, np.uint64).reshape(-1, words).copy()


def checked_cost(cost: Any) -> int:
    if type(cost) is int and cost >= 0:
        return min(cost, HUGE)
    number: Any = cost.item() if isinstance(cost, np.generic) else cost
    if not isinstance(number, _NUMBER) or number != number or not 0 <= number < math.inf:
        raise InputError(f"a move's cost must be an integer, 0 or more, not {number!r}")
    if number != int(number):
        raise InputError(
            f"a move's cost must be an integer, not {number}: scale all costs and the heuristic "
            "by one factor, such as 1000, and round them"
        )
    return min(int(number), HUGE)


def checked_costs(costs: Any) -> Integers:
    """Of one cost, or of a list or an array of them."""
    if not isinstance(costs, list):
        costs = np.asarray(costs)
        if is_within(costs, HUGE):
            return costs.astype(np.int64)
        distinct, places = costs.ravel(), np.arange(costs.size).reshape(costs.shape)
        if costs.dtype.kind in "iuf":
            distinct, places = np.unique(costs, return_inverse=True)
        return checked_costs(distinct.tolist())[places]
    return np.array([checked_cost(cost) for cost in costs], np.int64)


def checked_bounds(goals: Any, estimates: Any, count: int) -> Integers:
    """What an `evaluate` kernel writes, from the user's goal test and heuristic."""
    goals, bounds = np.asarray(goals, bool).ravel(), _rounded(estimates, "the heuristic", DEAD_END)
    if len(goals) != count or len(bounds) != count:
        raise InputError("the goal test and the heuristic must give one value for each state")
    bounds[goals] = GOAL
    return bounds


def checked_scores(scores: Any) -> Integers:
    """A score only steers, so an infinite one is no dead end."""
    return np.minimum(_rounded(scores, "greedy_score", MAX_SCORE), MAX_SCORE)


def is_within(values: NDArray[Any], most: int) -> bool:
    """Whether these are integers from 0 to `most`."""
    if values.dtype.kind not in "biu" or not values.size:
        return False
    unsigned = values.astype(np.uint64).ravel()  # a negative one is now huge
    return bool(unsigned[unsigned.argmax()] <= most)  # on few values, far quicker than `max`


def _rounded(values: Any, source: str, infinity: int) -> Integers:
    """Rounding down, and up to zero, keeps a lower bound a lower bound."""
    if not isinstance(values, list):
        values = np.asarray(values).ravel()
        if is_within(values, HUGE):
            return values.astype(np.int64)
    if isinstance(values, list) or values.dtype.kind not in "biuf":
        values = [each if type(each) is float else _as_float(each, source) for each in values]
    numbers = np.asarray(values, np.float64)
    if np.isnan(numbers).any():
        raise InputError(f"{source} must give numbers, not nan")
    rounded = np.minimum(np.maximum(numbers, 0), HUGE).astype(np.int64)
    rounded[numbers == np.inf] = infinity
    return rounded


def _as_float(value: Any, source: str) -> float:
    if isinstance(value, int):  # which may be too large for a float
        return max(min(value, HUGE), 0)
    if not isinstance(value, _NUMBER):
        raise InputError(f"{source} must give numbers, not {value!r}")
    return float(value)
