"""From corner to corner of a square whose cells cost from 1 up to enter."""

from collections.abc import Iterator, Sequence

import numpy as np

STEPS = (("r", 1, 0), ("l", -1, 0), ("d", 0, 1), ("u", 0, -1))


class Grid:
    def __init__(self, side: int, most: int, form: str) -> None:
        self.side = side
        costs = np.random.default_rng(1).integers(1, most + 1, side * side)
        self.costs = costs if form == "compiled" else costs.tolist()
        self.start = 0, 0
        if form == "compiled":
            self.state_fields = [side, side]

    def successors(self, state: Sequence[int]) -> Iterator[tuple[str, tuple[int, int], int]]:
        for name, right, down in STEPS:
            x, y = state[0] + right, state[1] + down
            if 0 <= x < self.side and 0 <= y < self.side:
                yield name, (x, y), self.costs[x * self.side + y]

    def is_goal(self, state: Sequence[int]) -> bool:
        return state[0] == state[1] == self.side - 1


def read_position(text: str) -> Grid:
    side, most, form = text.split()
    return Grid(int(side), int(most), form)
