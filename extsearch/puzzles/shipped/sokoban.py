"""Sokoban, for the fewest pushes. Levels are in XSB, and solutions in LURD."""

import math
import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

ROW = re.compile(r"(?=.*[#@$])[-_\s#*$.@+|]+|[-_\s\d]*#.*#")  # XSB's marks, or a wall at each end
SIDES = "RDLU"  # `side ^ 2` is the opposite. A walk tries the last first, towards square 0.
LOST = 10**6  # the pushes from a square where a box can reach no goal

State = list[int]  # the squares of the player and, in rising order, of the boxes


class Sokoban:
    def __init__(self, rows: list[str], floor: list[tuple[int, int]]):
        self.rows, self.floor, self.wall = rows, floor, len(floor)  # all walls share one number
        number = {point: square for square, point in enumerate(floor)}
        self.beside = [[number.get(p, self.wall) for p in around(*point)] for point in floor]
        marks = [rows[row][column] for row, column in floor]
        self.start = [i for kind in ("@+", "$*") for i, mark in enumerate(marks) if mark in kind]
        self.state_fields = [len(floor)] * len(self.start)
        self.pushes = [0 if mark in ".*+" else LOST for mark in marks]  # to the nearest goal
        queue = [square for square, mark in enumerate(marks) if mark in ".*+"]
        for square in queue:  # pull a box away from each goal
            for side, box in enumerate(self.beside[square]):
                has_room = box != self.wall and self.beside[box][side] != self.wall
                if has_room and self.pushes[box] == LOST:
                    self.pushes[box] = self.pushes[square] + 1
                    queue.append(box)

    def walk(self, state: State, until: int, shortest: bool = False) -> list[int]:
        """For each square, 1 + the player's steps to it; 0 if not reached; -1 if not empty."""
        steps = [0] * (self.wall + 1)
        for square in state:
            steps[square] = -1
        steps[self.wall], steps[state[0]] = -1, 1
        queue = [state[0]]
        while queue and steps[until] <= 0:
            square = queue.pop(0) if shortest else queue.pop()
            for other in self.beside[square]:
                if steps[other] == 0:
                    steps[other] = steps[square] + 1
                    queue.append(other)
        return steps

    def successors(self, state: State) -> Iterator[tuple[str, State]]:
        steps = self.walk(state, until=self.wall)
        for i, box in enumerate(state[1:]):
            for side, target in enumerate(self.beside[box]):
                if steps[target] >= 0 and steps[self.beside[box][side ^ 2]] > 0:
                    boxes = state[1:]
                    boxes[i] = target
                    yield self.push_name(box, side), [box, *sorted(boxes)]

    def canonical_form(self, state: State) -> State:
        """Walking is free, so the player may as well stand on the first square in reach."""
        player, boxes = 0, state[1:]
        while player in boxes:
            player += 1
        steps = self.walk(state, until=player)
        while steps[player] <= 0:
            player += 1
        return [player, *boxes]

    def is_goal(self, state: State) -> bool:
        return self.heuristic(state) == 0

    def heuristic(self, state: State) -> float:
        pushes = sum(self.pushes[box] for box in state[1:])
        return pushes if pushes < LOST else math.inf

    def push_name(self, box: int, side: int) -> str:
        return f"r{self.floor[box][0] + 1}c{self.floor[box][1] + 1}{SIDES[side]}"

    def write_moves(self, path: list[State]) -> str:
        text = ""
        for before, after in pairwise(path):
            side = self.beside[after[0]].index(*set(after[1:]) - set(before[1:]))
            square, letters = self.beside[after[0]][side ^ 2], SIDES[side]
            steps = self.walk(before, until=square, shortest=True)
            while square != before[0]:  # back along the player's shortest walk
                side = [steps[other] for other in self.beside[square]].index(steps[square] - 1)
                square, letters = self.beside[square][side], SIDES[side ^ 2].lower() + letters
            text += letters
        return text

    def read_moves(self, text: str) -> Iterator[str]:
        player, boxes = self.start[0], set(self.start[1:])
        for step, letter in enumerate("".join(text.split()), 1):
            side = SIDES.find(letter.upper())
            player = self.beside[player][side] if side >= 0 else self.wall
            pushed_to = {self.beside[player][side]} if player in boxes else set()
            if player == self.wall or pushed_to & {self.wall, *boxes}:
                raise ValueError(f"the player cannot take step {step}, {letter!r}")
            if pushed_to:
                yield self.push_name(player, side)
                boxes = boxes - {player} | pushed_to

    def draw_state(self, state: State) -> str:
        rows = [list(row) for row in self.rows]
        for square, (row, column) in enumerate(self.floor):
            marks = "@+" if square == state[0] else "$*" if square in state else " ."
            rows[row][column] = marks[self.pushes[square] == 0]
        return "\n".join(map("".join, rows))


def around(row: int, column: int) -> list[tuple[int, int]]:
    return [(row, column + 1), (row + 1, column), (row, column - 1), (row - 1, column)]


def split_positions(lines: Iterable[str]) -> Iterator[str]:
    """A level is a run of rows, or a line with | between them. The rest is titles and notes."""
    rows = []
    for line in chain(lines, [""]):
        if row := ROW.fullmatch(line.partition(";")[0].rstrip()):
            rows.append(row[0])
        if rows and (not row or "|" in row[0]):
            yield "\n".join(rows)
            rows = []


def read_position(text: str) -> Sokoban:
    rows = re.sub("[-_]", " ", text).replace("|", "\n").expandtabs().splitlines()
    marks = {(r, c): mark for r, row in enumerate(rows) for c, mark in enumerate(row)}
    if stray := set(marks.values()) - set(" #*$.@+"):
        raise ValueError(f"{min(stray)!r} is not one of XSB's marks, which are #@+$*. and floor")
    players, boxes, goals = (sum(map(text.count, kind)) for kind in ("@+", "$*", ".*+"))
    if players != 1 or boxes != goals:
        raise ValueError(f"needs 1 player and a goal for each box: {players=}, {boxes=}, {goals=}")
    floor = {point for point, mark in marks.items() if mark in "@+"}
    while edge := {p for point in floor for p in around(*point) if marks.get(p) != "#"} - floor:
        if not edge <= marks.keys():
            raise ValueError("the walls do not enclose the player")
        floor |= edge
    return Sokoban(rows, sorted(floor | {point for point, mark in marks.items() if mark in "$."}))
