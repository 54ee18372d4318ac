"""Bridge and torch, in the plain form: a puzzle whose moves have unequal costs.

At most two people cross at a time, with the only torch, at the pace of the slower.
"""

from itertools import combinations

MINUTES = {"A": 1, "B": 2, "C": 5, "D": 10}
EVERYONE = frozenset(MINUTES)

start = (EVERYONE, True)  # who is still on the near side, and whether the torch is there


def successors(state):
    near, torch_is_near = state
    beside_torch = sorted(near if torch_is_near else EVERYONE - near)
    for size in (1, 2):
        for party in combinations(beside_torch, size):
            move = "".join(party) + (">" if torch_is_near else "<")
            yield move, (near ^ set(party), not torch_is_near), max(map(MINUTES.get, party))


def is_goal(state):
    return not state[0]


def heuristic(state):
    return max(map(MINUTES.get, state[0]), default=0)  # the slowest has yet to cross
