"""Choosing a search's shape from a short random walk. No choice can change an answer."""

from contextlib import suppress
from itertools import compress
from operator import ne
from random import Random
from typing import Any, NamedTuple

from extsearch.domain.shape import Shape
from extsearch.puzzles.custom.compiled.interpreter import steps
from extsearch.puzzles.custom.compiled.layout import Layout, layout_of
from extsearch.puzzles.custom.compiled.slips import refuse_tuple_goals

_STATES = 100  # the walk expands no more than these,
_VALUES = 100_000  # and ends once the children have held so many values
_LARGE_COST = 1 << 16  # a few hundred such moves would outgrow narrow records


class _Sample(NamedTuple):
    field_order: tuple[int, ...]
    branching: int
    wide_costs: bool


# The positions of a batch have the same code, and share a sample if they have as many fields.
_samples: dict[tuple[Any, int], _Sample] = {}


def first_shape(rules: Any, fields: tuple[int, ...]) -> Shape:
    functions = rules.successors, getattr(rules, "is_goal", None)
    key = tuple(getattr(each, "__code__", type(each)) for each in functions), len(fields)
    if key not in _samples:
        _samples[key] = _walk(rules, layout_of(fields, ()))
    order, branching, wide_costs = _samples[key]
    return Shape(layout_of(fields, order).words, branching, order, wide_costs)


def _walk(rules: Any, layout: Layout) -> _Sample:
    random, fields = Random(0), range(len(layout.fields))
    changes, branching, wide_costs, values = [0] * len(fields), 0, False, 0
    seen: set[tuple[int, ...]] = set()
    # The search reports a fault of the rules if it meets it, and it may never come this way.
    with suppress(Exception, SystemExit):
        state = start = layout.checked(rules.start)
        for _ in range(_STATES):
            seen.add(tuple(state))
            moves = list(steps(rules, layout, state))
            branching = max(branching, len(moves))
            for child, cost in moves:
                wide_costs |= not 0 < cost < _LARGE_COST
                for field in compress(fields, map(ne, state, child)):
                    changes[field] += 1
            values += len(moves) * len(fields)
            if values > _VALUES:
                break
            unseen = [child for child, _ in moves if tuple(child) not in seen]
            state = random.choice(unseen or [child for child, _ in moves] or [start])
    refuse_tuple_goals(rules, seen)
    return _Sample(_steadiest_first(changes), 2 * branching + 8, wide_costs)


def _steadiest_first(changes: list[int]) -> tuple[int, ...]:
    """Among equals, such as fields that never changed, those at the steadier end come first."""
    half = len(changes) // 2
    fields = range(len(changes))
    ends_steadier = sum(changes[len(changes) - half :]) < sum(changes[:half])
    return tuple(sorted(reversed(fields) if ends_steadier else fields, key=changes.__getitem__))
