"""Count a shipped puzzle's states as one would without extsearch: with heapq and a dict.

python -m tools.benchmarks.heapq_search hanoi 10
"""

import heapq
import sys
from importlib import import_module
from typing import Any


def distances(rules: Any) -> dict[tuple[int, ...], int]:
    """The fewest moves to each state, or to each class of states."""
    canonical = getattr(rules, "canonical_form", None)
    start = tuple(canonical(rules.start) if canonical else rules.start)
    best, queue = {start: 0}, [(0, start)]
    while queue:
        moves, state = heapq.heappop(queue)
        for _, child in rules.successors(list(state)):
            key = tuple(canonical(child) if canonical else child)
            if key not in best:  # every move costs 1, so the first way to it is a shortest
                best[key] = moves + 1
                heapq.heappush(queue, (moves + 1, key))
    return best


if __name__ == "__main__":
    name, position = sys.argv[1:]
    module = import_module(f"extsearch.puzzles.shipped.{name.replace('-', '_')}")
    print(len(distances(module.read_position(position))), "states")
