"""Rush Hour in Michael Fogleman's notation. Move B+2 slides B two squares right or down."""

import math
import re
from collections.abc import Iterator
from textwrap import wrap

comment_pattern = "#.*"
one_line_pattern = r'[\d\s,;"]*([A-Za-z.]{8,})[\d\s,;"]*'  # between its length and its cluster

State = list[int]  # how far each piece is from the left or top edge; the red car is first


class RushHour:
    def __init__(self, board: str, red: str):
        self.side = side = math.isqrt(len(board))
        self.names = [red, *sorted(set(board) - {red, "o", "x"})]
        self.walls = sum(1 << square for square, mark in enumerate(board) if mark == "x")
        self.start: State = []
        self.covers: list[list[int]] = []  # a piece's squares, as bits, at each of its offsets
        for name in self.names:
            first, length = board.find(name), board.count(name)
            step = 1 if name * 2 in board else side
            offset = first // step % side
            if not 2 <= length <= side - offset or board[first::step][:length] != name * length:
                raise ValueError(f"{name} is not one straight piece of two squares or more")
            at_edge = sum(1 << first + (i - offset) * step for i in range(length))
            self.covers.append([at_edge << i * step for i in range(side - length + 1)])
            self.start.append(offset)
        self.state_fields = [len(offsets) for offsets in self.covers]
        self.exit = self.state_fields[0] - 1

    def successors(self, state: State) -> Iterator[tuple[str, State]]:
        taken = self.walls
        for piece in range(len(state)):
            taken |= self.covers[piece][state[piece]]
        for piece in range(len(state)):
            covers = self.covers[piece]
            others = taken ^ covers[state[piece]]
            for step in (-1, 1):
                offset = state[piece] + step
                while 0 <= offset < len(covers) and not covers[offset] & others:
                    child = state.copy()
                    child[piece] = offset
                    yield f"{self.names[piece]}{offset - state[piece]:+}", child
                    offset += step

    def is_goal(self, state: State) -> bool:
        return state[0] == self.exit

    def heuristic(self, state: State) -> int:
        """The red car must move, and so must every piece in its way."""
        way = 0
        for offset in range(state[0] + 1, self.exit + 1):
            way |= self.covers[0][offset]
        return sum(way & self.covers[piece][state[piece]] != 0 for piece in range(len(state)))

    def draw_state(self, state: State) -> str:
        board = ["x" if self.walls >> square & 1 else "." for square in range(self.side**2)]
        for name, covers, offset in zip(self.names, self.covers, state, strict=True):
            for square in range(len(board)):
                if covers[offset] >> square & 1:
                    board[square] = name
        return "\n".join(wrap("".join(board), self.side))


def read_position(text: str) -> RushHour:
    line = re.fullmatch(one_line_pattern, text)
    rows = [line[1]] if line else [re.sub(r"[\s,;]", "", row) for row in text.strip().splitlines()]
    board = "".join(rows).replace(".", "o")
    if stray := re.search("[^A-Zox]", board):
        raise ValueError(f"{stray[0]!r} is not a piece (A to Z), a wall (x) or empty (o or .)")
    if len(board) not in (36, 49):
        raise ValueError(f"a board has 36 squares (or 49, for 7x7), not {len(board)}")
    if len(rows) > 1 and any(len(row) != len(rows) for row in rows):
        raise ValueError(f"the grid is not square: its rows have {[*map(len, rows)]} squares")
    exit_row = board[12:18]
    red = "X" if "XX" in exit_row and "AA" not in exit_row else "A"  # X on ThinkFun's cards
    if red * 2 not in board:
        raise ValueError("the red car, A, must lie along a row")
    return RushHour(board, red)
