"""Klotski (Huarong Dao): slide the big block to the middle of the bottom edge.

    extsearch run docs/examples/klotski.py docs/examples/klotski.txt

A position is five rows of four, with a letter for each piece and . for an empty square. A piece's
whole slide is one move, unless a last line says `steps`. The move 21DL takes the piece whose corner
is in row 2, column 1, counted from 0, down and then left.
"""

from collections import deque

ROWS, COLUMNS = 5, 4
GOAL_ROW, GOAL_COLUMN = 3, 1
# A piece's kind stands in its top left square, so pieces of one shape are interchangeable.
EMPTY, SMALL, TALL, WIDE, BIG, COVERED = range(6)
SHAPES = {SMALL: (1, 1), TALL: (2, 1), WIDE: (1, 2), BIG: (2, 2)}
MARKS = {SMALL: "o", TALL: "|", WIDE: "=", BIG: "#"}
DIRECTIONS = {"U": (-1, 0), "D": (1, 0), "L": (0, -1), "R": (0, 1)}

comment_pattern = "#.*"


def squares(kind, row, column):
    height, width = SHAPES[kind]
    return [(row + i) * COLUMNS + column + j for i in range(height) for j in range(width)]


def fits(board, kind, row, column):
    height, width = SHAPES[kind]
    is_inside = 0 <= row <= ROWS - height and 0 <= column <= COLUMNS - width
    return is_inside and all(board[at] == EMPTY for at in squares(kind, row, column))


def with_piece(board, kind, row, column):
    board = board.copy()
    for at in squares(kind, row, column):
        board[at] = COVERED
    board[row * COLUMNS + column] = kind
    return board


def pieces(board):
    for at, kind in enumerate(board):
        if kind in SHAPES:
            yield kind, at // COLUMNS, at % COLUMNS


class Klotski:
    state_fields = (COVERED + 1,) * (ROWS * COLUMNS)

    def __init__(self, start, counts_steps):
        self.start, self.counts_steps = start, counts_steps

    def successors(self, board):
        for kind, row, column in pieces(board):
            rest = board.copy()
            for at in squares(kind, row, column):
                rest[at] = EMPTY
            seen, queue = {(row, column)}, deque([(row, column, f"{row}{column}")])
            while queue:
                y, x, name = queue.popleft()
                for letter, (down, right) in DIRECTIONS.items():
                    place = y + down, x + right
                    if place not in seen and fits(rest, kind, *place):
                        seen.add(place)
                        yield name + letter, with_piece(rest, kind, *place)
                        if not self.counts_steps:
                            queue.append((*place, name + letter))

    def is_goal(self, board):
        return board[GOAL_ROW * COLUMNS + GOAL_COLUMN] == BIG

    def canonical_form(self, board):
        mirrored = [EMPTY] * len(board)
        for kind, row, column in pieces(board):
            mirrored = with_piece(mirrored, kind, row, COLUMNS - column - SHAPES[kind][1])
        return min(board, mirrored)

    def draw_state(self, board):
        marks = ["."] * len(board)
        for kind, row, column in pieces(board):
            for at in squares(kind, row, column):
                marks[at] = MARKS[kind]
        return "\n".join("".join(marks[at : at + COLUMNS]) for at in range(0, len(marks), COLUMNS))


def read_position(text):
    rows = text.split()
    counts_steps = rows[ROWS:] == ["steps"]
    if list(map(len, rows[:ROWS] if counts_steps else rows)) != [COLUMNS] * ROWS:
        raise ValueError(f"write {ROWS} rows of {COLUMNS} squares")
    marks, board = "".join(rows[:ROWS]), [EMPTY] * (ROWS * COLUMNS)
    for letter in sorted(set(marks) - {"."}):
        covered = [at for at, mark in enumerate(marks) if mark == letter]
        corner = divmod(covered[0], COLUMNS)
        kind = next((kind for kind in SHAPES if squares(kind, *corner) == covered), EMPTY)
        if kind == EMPTY or not fits(board, kind, *corner):
            raise ValueError(f"{letter} is not one piece of 1 or 2 by 1 or 2 squares")
        board = with_piece(board, kind, *corner)
    return Klotski(board, counts_steps)
