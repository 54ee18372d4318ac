"""A small search of its own, for claims that release 0.2.0 made about a user's puzzle.

That release could change a state on its way through the store. The stored states are then closed
under the changed rules, so only states that were never packed can show the claim to be false.
"""

import heapq
from collections import Counter
from itertools import count
from typing import Any

from extsearch.domain.puzzle import Puzzle
from extsearch.events import Result

_LEAST_STATES = 10_000
_STATE_BYTES = 4096  # a generous guess at what Python needs for one


def contradiction(puzzle: Puzzle[Any], result: Result, memory: int) -> str | None:
    """Dijkstra's algorithm on the plain rules, for about as many states as the search had."""
    is_count, is_shortest = result.verdict == "counted", result.optimal
    if not (is_count or is_shortest or result.verdict == "unsolvable"):
        return None
    limit = min(max(2 * result.expanded, _LEAST_STATES), memory // _STATE_BYTES)
    ties = count()
    frontier, least_g = [(0, next(ties), puzzle.start)], {puzzle.start: 0}
    while frontier and len(least_g) < limit:
        g, _, state = heapq.heappop(frontier)
        if is_shortest and g >= (result.cost or 0):
            return None
        if g > least_g[state]:
            continue
        if not is_count and puzzle.is_goal(state):
            return f"the plain rules reach a goal at a cost of {g}:\n{puzzle.write(state)}"
        for _, child, cost in puzzle.successors(state):
            child_g = g + (1 if is_count else cost)
            if child_g < least_g.get(child, child_g + 1):
                least_g[child] = child_g
                heapq.heappush(frontier, (child_g, next(ties), child))
    return _other_count(result, Counter(least_g.values()), not frontier) if is_count else None


def _other_count(result: Result, at_depth: Counter[int], is_complete: bool) -> str | None:
    found = at_depth.total()
    if found > (result.states or 0) or (is_complete and found != result.states):
        return f"the plain rules reach {'' if is_complete else 'at least '}{found} states"
    by_depth = [at_depth[depth] for depth in range(len(at_depth))]
    if is_complete and result.by_depth not in (None, by_depth):
        return f"by the plain rules, the depths hold {by_depth} states"
    return None
