"""Python functions as kernels: the compiled search loop calls back into them."""

import ctypes
import sysconfig
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from extsearch.domain.kernels import DEAD_END, FAILED, GOAL, Integers, Kernel, States
from extsearch.domain.shape import Outgrown, Shape
from extsearch.errors import InputError

INFINITE_H = "the heuristic is infinite"
MAX_WORDS = 512
HUGE = 1 << 40
_LIBRARIES = (
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
    str(Path(__file__).parents[2]),
)
_ADDRESS, _INTEGER = ctypes.c_void_p, ctypes.c_int64
_EXPAND = ctypes.CFUNCTYPE(_INTEGER, _ADDRESS, _ADDRESS, _INTEGER, _ADDRESS, _ADDRESS, _ADDRESS)
_EVALUATE = ctypes.CFUNCTYPE(_INTEGER, _ADDRESS, _ADDRESS, _INTEGER, _ADDRESS)


def require_branching(shape: Shape, successors: int) -> None:
    if successors > shape.branching:
        raise Outgrown(shape._replace(branching=2 * successors))


def is_users_file(file: str | None) -> bool:
    return bool(file) and not any(Path(file or "").is_relative_to(home) for home in _LIBRARIES)


@contextmanager
def users_code() -> Iterator[None]:
    """Turn an exception in the user's code into a message that says where it came from."""
    try:
        yield
    except (InputError, Outgrown, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [f for f in frames if is_users_file(f.filename) and "<frozen" not in f.filename]
        where = f"{own[-1].filename}, line {own[-1].lineno}" if own else "in the puzzle"
        raise InputError(f"{where}: {type(error).__name__}: {error}") from error


def expander(expand: Callable[[bytes], Sequence[Any]], words: int) -> Kernel:
    """`expand` returns the children, their parents' row numbers and the costs."""
    return _kernel(_EXPAND, expand, words)


def evaluator(evaluate: Callable[[bytes], Any], words: int) -> Kernel:
    return _kernel(_EVALUATE, lambda packed: [evaluate(packed)], words)


def _kernel(prototype: Any, function: Callable[[bytes], Sequence[Any]], words: int) -> Kernel:
    """`function` takes the states' bytes, and returns an array of 64-bit words for each output."""
    errors: list[BaseException] = []

    def guarded(_: int, states: int, count: int, *outputs: int) -> int:
        if not count:
            return 0
        try:
            with users_code():
                arrays = function(ctypes.string_at(states, 8 * words * count))
            for address, array in zip(outputs, arrays, strict=True):
                data = array.tobytes()
                ctypes.memmove(address, data, len(data))
            return len(data) // 8
        except BaseException as error:  # it cannot cross compiled code
            errors.append(error)
            return FAILED

    def failure() -> BaseException | None:
        return errors.pop() if errors else None

    callback = prototype(guarded)
    address = ctypes.cast(callback, _ADDRESS).value or 0
    return Kernel(address, np.zeros(1, np.uint64), callback, interpreted=True, failure=failure)


def as_states(packed: bytes, words: int) -> States:
    return np.frombuffer(packed, np.uint64).reshape(-1, words).copy()


def checked_costs(costs: Any) -> Integers:
    costs = np.asarray(costs)
    if costs.dtype.kind not in "iuf":
        raise InputError(f"a move's cost must be a positive integer, not {costs.flat[0].item()!r}")
    wrong = ~((costs >= 1) & (costs == np.floor(costs)) & (costs < HUGE))
    if wrong.any():
        raise InputError(f"a move's cost must be a positive integer, not {costs[wrong].flat[0]}")
    return costs.astype(np.int64)


def checked_bounds(goals: Any, estimates: Any, count: int) -> Integers:
    """What an `evaluate` kernel writes, from the user's goal test and heuristic."""
    goals, estimates = np.ravel(goals), np.ravel(estimates)
    if len(goals) != count or len(estimates) != count:
        raise InputError("the goal test and the heuristic must give one value for each state")
    if estimates.dtype.kind not in "biuf" or np.isnan(estimates).any():
        raise InputError(f"the heuristic must give numbers, not {estimates.tolist()[:5]}")
    # Rounding down, and up to zero, keeps a lower bound a lower bound.
    bounds = np.minimum(np.maximum(estimates.astype(np.float64), 0), HUGE).astype(np.int64)
    bounds[estimates == np.inf] = DEAD_END
    bounds[goals.astype(bool)] = GOAL
    return bounds
