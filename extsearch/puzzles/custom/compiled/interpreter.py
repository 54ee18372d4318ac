"""A definition with `state_fields`, run as the Python that it is.

This serves code that cannot be compiled, and explains every failure of code that was.
"""

from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from extsearch.domain.kernels import DEAD_END, GOAL, Kernel
from extsearch.domain.shape import Shape
from extsearch.errors import InputError
from extsearch.puzzles.custom import callbacks
from extsearch.puzzles.custom.compiled.layout import Layout
from extsearch.puzzles.custom.form import MAX_SCORE, Estimate

Interpret = Callable[[list[list[int]]], Any]  # does for some states what a kernel does

MAX_SUCCESSORS = 1 << 20


def steps(rules: Any, layout: Layout, state: list[int]) -> Iterator[tuple[list[int], int]]:
    """Each child as it is when it is yielded, in canonical form, with its cost."""
    canonical_form = getattr(rules, "canonical_form", None)
    moves = rules.successors(state.copy())
    if moves is None:
        return
    if not isinstance(moves, Iterable):
        where = _line_reached(None, rules.successors)
        raise InputError(f"{where}: successors must yield its moves, but returns {moves!r}")
    for count, step in enumerate(moves):
        try:
            if count == MAX_SUCCESSORS:
                raise InputError(f"a state may have at most {MAX_SUCCESSORS:,} successors")
            if type(step) not in (tuple, list) or len(step) not in (2, 3):
                raise InputError(
                    f"successors must yield (move, state) or (move, state, cost), not {step!r}"
                )
            child = layout.checked(step[1])
            cost = callbacks.checked_cost(step[2]) if len(step) == 3 else 1
        except InputError as error:
            raise InputError(f"{_line_reached(moves, rules.successors)}: {error}") from None
        if canonical_form:
            representative = canonical_form(child)
            try:
                child = layout.checked(representative)
            except InputError as error:
                where = _line_reached(None, canonical_form)
                raise InputError(f"{where}: in what canonical_form returns, {error}") from None
        yield child, cost


def _line_reached(generator: Any, function: Any) -> str:
    """The `yield` at which a generator waits, or else the first line of the function."""
    while hasattr(getattr(generator, "gi_yieldfrom", None), "gi_frame"):
        generator = generator.gi_yieldfrom
    if frame := getattr(generator, "gi_frame", None):
        return f"{frame.f_code.co_filename}, line {frame.f_lineno}"
    if code := getattr(function, "__code__", None):
        return f"{code.co_filename}, line {code.co_firstlineno}"
    return "in the puzzle"


def expand(rules: Any, layout: Layout, shape: Shape, states: list[list[int]]) -> Sequence[Any]:
    """The three arrays that an `expand` kernel writes."""
    children, parents, costs = array("Q"), array("q"), array("q")
    for row, state in enumerate(states):
        before = len(costs)
        for child, cost in steps(rules, layout, state):
            children.extend(layout.pack_checked(child))
            parents.append(row)
            costs.append(cost)
        callbacks.require_branching(shape, len(costs) - before)
    return children, parents, costs


def evaluate(rules: Any, estimate: Estimate, states: list[list[int]]) -> Any:
    """What an `evaluate` kernel writes."""
    return array("q", [_estimate(rules, estimate, state) for state in states])


def _estimate(rules: Any, estimate: Estimate, state: list[int]) -> int:
    if rules.is_goal(state.copy()):
        return GOAL
    bound = _bound(rules.heuristic, state) if estimate and hasattr(rules, "heuristic") else 0
    if estimate != "greedy_score" or bound == DEAD_END:
        return bound
    score = _bound(rules.greedy_score, state)
    return MAX_SCORE if score == DEAD_END else min(score, MAX_SCORE)


def _bound(function: Any, state: list[int]) -> int:
    value = function(state.copy())
    if type(value) is int:
        return max(min(value, callbacks.HUGE), 0)
    try:
        return int(callbacks.checked_bounds([False], [value], 1)[0])
    except InputError:
        raise InputError(
            f"{_line_reached(None, function)}: this function must return a number, not "
            f"{value!r}, for the state {state}"
        ) from None


def expander(expand_states: Interpret, layout: Layout) -> Kernel:
    return callbacks.expander(lambda packed: expand_states(_unpack(layout, packed)), layout.words)


def evaluator(evaluate_states: Interpret, layout: Layout) -> Kernel:
    return callbacks.evaluator(
        lambda packed: evaluate_states(_unpack(layout, packed)), layout.words
    )


def _unpack(layout: Layout, packed: bytes) -> list[list[int]]:
    return layout.unpack_all(callbacks.as_states(packed, layout.words))
