"""Peg solitaire. Move d2-d4 jumps from column d, row 2; rows count from the top."""

import math
from collections.abc import Iterator
from itertools import product
from string import ascii_lowercase

BOARDS = {
    "english": "  xxx\n  xxx\nxxxxxxx\nxxx.xxx\nxxxxxxx\n  xxx\n  xxx",
    "french": "  xxx\n xxxxx\nxxxxxxx\nxxx.xxx\nxxxxxxx\n xxxxx\n  xxx",
}
MARKS = "x*1●o0._-·○"  # of the two in a drawing, the earlier is a peg and the later is a vacancy

comment_pattern = r"^\s*#\s+\w.*"
one_line_pattern = "english|french"

State = list[int]  # for each hole, row by row, 1 if it has a peg
Point = tuple[int, int]  # row and column


class PegSolitaire:
    def __init__(self, pegs: dict[Point, int], finishes: list[Point]):
        self.holes = holes = sorted(pegs)
        self.names = [f"{ascii_lowercase[column]}{row + 1}" for row, column in holes]
        self.state_fields = [2] * len(holes)
        self.start = [pegs[hole] for hole in holes]
        self.is_finish = [hole in finishes for hole in holes]
        self.jumps = []
        for (row, column), (down, right) in product(holes, [(-1, 0), (0, -1), (0, 1), (1, 0)]):
            line = [(row + i * down, column + i * right) for i in range(3)]
            if all(hole in pegs for hole in line):
                self.jumps.append([holes.index(hole) for hole in line])
        self.symmetries = [[*map(holes.index, image)] for image in symmetric_images(holes)]
        start_class = position_class([hole for hole in holes if pegs[hole]])
        self.is_hopeless = all(position_class([hole]) != start_class for hole in finishes)
        middle = [sum(axis) / len(holes) for axis in zip(*holes, strict=True)]
        self.remoteness = [1 + round(math.dist(hole, middle) ** 2) for hole in holes]

    def successors(self, state: State) -> Iterator[tuple[str, State]]:
        for source, over, target in self.jumps:
            if state[source] & state[over] > state[target]:
                child = state.copy()
                child[source], child[over], child[target] = 0, 0, 1
                yield f"{self.names[source]}-{self.names[target]}", child

    def canonical_form(self, state: State) -> State:
        """The least of the position's turns and reflections."""
        least = self.symmetries[0]
        for symmetry in self.symmetries[1:]:
            for hole in range(len(state)):
                if state[symmetry[hole]] != state[least[hole]]:
                    least = least if state[symmetry[hole]] else symmetry
                    break
        return [state[hole] for hole in least]

    def is_goal(self, state: State) -> bool:
        return sum(state) == 1 and self.is_finish[state.index(1)]

    def heuristic(self, state: State) -> float:
        return math.inf if self.is_hopeless else sum(state) - 1

    def greedy_score(self, state: State) -> int:
        """Pegs that are left far out are the hardest to take."""
        return sum(state[hole] * self.remoteness[hole] for hole in range(len(state)))

    def draw_state(self, state: State) -> str:
        rows = [""] * (self.holes[-1][0] + 1)
        for (row, column), peg in zip(self.holes, state, strict=True):
            rows[row] = rows[row].ljust(column) + ".x"[peg]
        return "\n".join(rows)


def symmetric_images(holes: list[Point]) -> Iterator[list[Point]]:
    """Where the holes go under each turn and reflection that leaves the board's shape alone."""
    image = holes
    for transposes in [True, False] * 4:
        bottom = max(row for row, _ in image)
        image = [(column, row) if transposes else (bottom - row, column) for row, column in image]
        if sorted(image) == holes:
            yield image


def position_class(pegs: list[Point]) -> list[int]:
    """What no jump changes. Paint the diagonals in three colours: a jump adds or takes one peg on
    each, so the number on any two colours stays odd, or stays even."""
    return [
        sum((row + slope * column) % 3 != colour for row, column in pegs) % 2
        for slope, colour in product((1, -1), range(3))
    ]


def read_position(text: str) -> PegSolitaire:
    name = text.strip().lower()
    rows = enumerate(BOARDS.get(name, text.lower()).expandtabs().splitlines())
    drawn = {(r, c): mark for r, row in rows for c, mark in enumerate(row) if mark != " "}
    marks = sorted(set(drawn.values()), key=MARKS.find)
    if len(marks) != 2 or marks[0] not in MARKS:
        raise ValueError(f"write english or french, or draw with x, . and spaces, not with {marks}")
    if marks[0] != "x" and [*drawn.values()].count(marks[0]) == 1:
        raise ValueError(f"the one {marks[0]} may be a peg or a vacancy: draw pegs as x")
    top, left = map(min, zip(*drawn, strict=True))
    gap = math.gcd(*(column - left for _, column in drawn)) or 1  # from one column to the next
    pegs = {(r - top, (c - left) // gap): int(mark == marks[0]) for (r, c), mark in drawn.items()}
    if max(map(max, pegs)) >= len(ascii_lowercase):
        raise ValueError("a board has at most 26 rows and 26 columns")
    if any(c for _, c in pegs) and not any((r, c + 1) in pegs for r, c in pegs):
        raise ValueError("no two holes are side by side: the grid must be square, not triangular")
    return PegSolitaire(pegs, [(3, 3)] if name in BOARDS else list(pegs))
