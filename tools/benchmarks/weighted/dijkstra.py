"""The peer for these puzzles: their plain rules under heapq and a dict.

python -m tools.benchmarks.weighted.dijkstra grid "1000 1000 plain"
"""

import heapq
import math
import sys
from importlib import import_module
from typing import Any


def cheapest(rules: Any) -> int:
    best, queue = {rules.start: 0}, [(0, rules.start)]
    while True:
        g, state = heapq.heappop(queue)
        if rules.is_goal(state):
            return g
        if g == best[state]:
            for _, child, cost in rules.successors(state):
                if g + cost < best.get(child, math.inf):
                    best[child] = g + cost
                    heapq.heappush(queue, (g + cost, child))


if __name__ == "__main__":
    name, position = sys.argv[1:]
    print("cost", cheapest(import_module(f"{__package__}.{name}").read_position(position)))
