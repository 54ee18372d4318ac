"""The cheapest alignment of three random sequences, by the sum of pairs."""

import random
from collections.abc import Iterator, Sequence

LETTERS = 20
GAP = LETTERS


class Alignment:
    def __init__(self, length: int, most: int, form: str) -> None:
        chance, symbols = random.Random(1), range(LETTERS + 1)
        self.length = length
        self.sequences = [chance.choices(range(LETTERS), k=length) for _ in range(3)]
        self.costs = [[chance.randint(1, most // 3) for _ in symbols] for _ in symbols]
        self.start = 0, 0, 0
        if form == "compiled":
            self.state_fields = [length + 1] * 3

    def successors(self, state: Sequence[int]) -> Iterator[tuple[int, tuple[int, ...], int]]:
        i, j, k = state
        for move in range(1, 8):
            x, y, z = i + (move & 1), j + (move >> 1 & 1), k + (move >> 2)
            if x <= self.length and y <= self.length and z <= self.length:
                a = self.sequences[0][i] if x > i else GAP
                b = self.sequences[1][j] if y > j else GAP
                c = self.sequences[2][k] if z > k else GAP
                yield move, (x, y, z), self.costs[a][b] + self.costs[a][c] + self.costs[b][c]

    def is_goal(self, state: Sequence[int]) -> bool:
        return state[0] == state[1] == state[2] == self.length


def read_position(text: str) -> Alignment:
    length, most, form = text.split()
    return Alignment(int(length), int(most), form)
