"""Python functions as kernels: the compiled search loop calls back into them."""

import ctypes
import sysconfig
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from extsearch.errors import InputError, Outgrown
from extsearch.kernels import DEAD_END, FAILED, GOAL, Kernel, States

INFINITE_H = "the heuristic is infinite"
_LIBRARIES = (
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
    str(Path(__file__).parents[2]),
)
_ADDRESS, _INTEGER = ctypes.c_void_p, ctypes.c_int64
_EXPAND = ctypes.CFUNCTYPE(_INTEGER, _ADDRESS, _ADDRESS, _INTEGER, _ADDRESS, _ADDRESS, _ADDRESS)
_EVALUATE = ctypes.CFUNCTYPE(_INTEGER, _ADDRESS, _ADDRESS, _INTEGER, _ADDRESS)
_HUGE = 1 << 40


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


def _kernel(prototype: Any, function: Callable[..., int], words: int) -> Kernel:
    errors: list[BaseException] = []

    def guarded(_: int, states: int, count: int, *outputs: int) -> int:
        try:
            rows = np.empty((count, words), np.uint64)
            ctypes.memmove(rows.ctypes.data, states, rows.nbytes)
            with users_code():
                return function(rows, *outputs) if count else 0
        except BaseException as error:  # it cannot cross compiled code
            errors.append(error)
            return FAILED

    callback = prototype(guarded)
    address = ctypes.cast(callback, _ADDRESS).value or 0
    return Kernel(address, np.zeros(1, np.uint64), callback, interpreted=True, errors=errors)


def _write(address: int, values: Any, dtype: Any) -> None:
    array = np.ascontiguousarray(values, dtype)
    ctypes.memmove(address, array.ctypes.data, array.nbytes)


def checked_costs(costs: Any) -> Any:
    costs = np.asarray(costs)
    if costs.dtype.kind not in "iuf":
        raise InputError(f"a move's cost must be a positive integer, not {costs.flat[0].item()!r}")
    wrong = ~((costs >= 1) & (costs == np.floor(costs)) & (costs < _HUGE))
    if wrong.any():
        raise InputError(f"a move's cost must be a positive integer, not {costs[wrong].flat[0]}")
    return costs


def expander(successors: Callable[[States], Any], words: int, branching: int) -> Kernel:
    """`successors` returns children, their parents' row numbers and, optionally, costs."""

    def expand(states: States, *outputs: int) -> int:
        children, parents, costs = map(np.asarray, [*successors(states), 1][:3])
        if not parents.size and not children.size:
            return 0
        if children.dtype.kind not in "iu" or children.size != parents.size * words:
            raise InputError(
                f"batch_successors must return integer children of shape ({parents.size}, {words}) "
                f"for {parents.size} parents, not {children.dtype} of shape {children.shape}"
            )
        if parents.dtype.kind not in "iu" or parents.min() < 0 or parents.max() >= len(states):
            raise InputError("batch_successors must return parents as row numbers of its argument")
        if (most := int(np.bincount(parents.ravel().astype(np.int64)).max())) > branching:
            raise Outgrown(words, 2 * most)
        costs = np.broadcast_to(checked_costs(costs), parents.shape)
        for address, values in zip(outputs, (children, parents, costs), strict=True):
            _write(address, values, np.uint64)
        return parents.size

    return _kernel(_EXPAND, expand, words)


def evaluator(judge: Callable[[States], tuple[Any, Any]], words: int) -> Kernel:
    """`judge` returns whether each state is a goal, and each one's estimate."""

    def evaluate(states: States, output: int) -> int:
        goals, estimates = (np.asarray(values).reshape(-1) for values in judge(states))
        if len(goals) != len(states) or len(estimates) != len(states):
            raise InputError("the goal test and the heuristic must give one value for each state")
        if estimates.dtype.kind not in "biuf" or np.isnan(estimates).any():
            raise InputError(f"the heuristic must give numbers, not {estimates.tolist()[:5]}")
        # Rounding down, and up to zero, keeps a lower bound a lower bound.
        bounds = np.clip(estimates.astype(np.float64), 0, _HUGE).astype(np.int64)
        bounds[estimates == np.inf] = DEAD_END
        bounds[goals.astype(bool)] = GOAL
        _write(output, bounds, np.int64)
        return 0

    return _kernel(_EVALUATE, evaluate, words)
