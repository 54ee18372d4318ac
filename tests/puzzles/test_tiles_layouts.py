"""Boards as courses, papers and data sets distribute them."""

import csv
import io
import json
import pprint
import random

import numpy as np
import pytest

from extsearch.errors import InputError
from extsearch.puzzles.notation.text import read_lines
from extsearch.puzzles.tiles.notation import Position, read_board, read_boards
from extsearch.puzzles.tiles.rules import standard_goal

A, B, C = (4, 1, 3, 7, 2, 6, 5, 8, 0), (8, 6, 7, 2, 5, 4, 3, 0, 1), (1, 2, 3, 4, 5, 6, 0, 7, 8)
ORDERED = standard_goal("ordered", 3, 3)


def read(text, size=None):
    items = read_boards(read_lines(io.BytesIO(text.encode())), size)
    return [str(item) if isinstance(item, InputError) else item for item in items]


def at(tiles, goal=None):
    side = int(len(tiles) ** 0.5)
    return Position(tiles, (side, side), goal)


def shuffled(side, count, seed):
    chance = random.Random(seed)
    return [tuple(chance.sample(range(side * side), side * side)) for _ in range(count)]


def flat(board, between=" "):
    return between.join(map(str, board))


def rows(board):
    return np.reshape(board, (int(len(board) ** 0.5), -1)).tolist()


def grid(board, between=" ", end="\n"):
    return end.join(flat(row, between) for row in rows(board))


def glued(board):
    return "".join(np.base_repr(tile, 36) for tile in board)


def table(lines, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(lines)
    return text.getvalue()


def saved(array, **options):
    text = io.StringIO()
    np.savetxt(text, array, **options)
    return text.getvalue()


def each(write, between="\n", heading=""):
    return lambda boards: heading + between.join(write(n, b) for n, b in enumerate(boards, 1))


def side(board):
    return len(rows(board))


def records(boards):
    return [
        {"id": n, "name": f"Korf #{n}", "tiles": b, "moves": b[:8], "nodes": 276361458}
        for n, b in enumerate(boards)
    ]


def by_tile(board):
    return flat(np.argsort(board), "\n")


LAYOUTS = {
    "index": each(lambda n, b: f"{n:2}   {flat(b)}"),
    "index, then a tab": each(lambda n, b: f"{n}\t{flat(b)}"),
    "index with a stop": each(lambda n, b: f"{n}. {flat(b)}"),
    "index above": each(lambda n, b: f"{n + 95}\n{flat(b)}"),
    "index above a grid": each(lambda n, b: f"{n * 13}\n{grid(b)}"),
    "length": each(lambda n, b: f"{flat(b)} {40 + n}"),
    "index and length": each(lambda n, b: f"{n} {flat(b)} {40 + n}", heading="# id tiles length\n"),
    "Korf's table": each(lambda n, b: f"{n} {flat(b)} 41 57 276,361,933", heading="NO. STATE\n"),
    "plain count": each(lambda n, b: f"{n} {flat(b)} 41 57 276361458"),
    "name": each(lambda n, b: f"korf{n} {flat(b)}"),
    "name with a sign": each(lambda n, b: f"Puzzle #{n}: {flat(b)}"),
    "note": each(lambda n, b: f"{flat(b)} (needs {40 + n} moves)"),
    "labelled length": each(lambda n, b: f"{flat(b)} length: {n}"),
    "size on the line": each(lambda n, b: f"{side(b)} {flat(b)}"),
    "size line": each(lambda n, b: f"{side(b)}\n{grid(b)}"),
    "size line, apart": each(lambda n, b: f"{side(b)}\n\n{grid(b)}", "\n\n"),
    "two sizes": each(lambda n, b: f"{side(b)} {side(b)}\n{grid(b)}"),
    "two sizes, then a line": each(lambda n, b: f"{side(b)} {side(b)}\n{flat(b)}"),
    "size with a cross": each(lambda n, b: f"{side(b)}x{side(b)}\n{grid(b)}"),
    "size with a name": each(lambda n, b: f"n = {side(b)}\n{grid(b)}"),
    "number of boards": each(lambda n, b: grid(b), "\n\n", heading="40\n"),
    "glued": each(lambda n, b: glued(b)),
    "glued list": each(lambda n, b: glued(b).lower(), ",\n"),
    "glued with a label": each(lambda n, b: f"case {n}: {glued(b)}"),
    "glued with a note": each(lambda n, b: f"{glued(b)} is a hard one, from the notes of week {n}"),
    "glued with an index": each(lambda n, b: f"{n} {glued(b)} 31"),
    "glued rows": each(lambda n, b: "/".join(map(glued, rows(b)))),
    "letters for tiles": each(lambda n, b: "\n".join(" ".join(glued(r)) for r in rows(b)), "\n\n"),
    "a letter for the blank": each(lambda n, b: grid([t or "BES"[n % 3] for t in b]), "\n\n"),
    "dashes": each(lambda n, b: grid([tile or "_" for tile in b], "-")),
    "savetxt": each(lambda n, b: saved(rows(b))),
    "savetxt, flat": each(lambda n, b: saved(b)),
    "savetxt, all": lambda boards: saved(boards, delimiter=","),
    "printed floats": each(lambda n, b: str(np.array(rows(b), float))),
    "array": each(lambda n, b: repr(np.array(rows(b)))),
    "printed stack": lambda boards: str(np.array(list(map(rows, boards)))),
    "json": json.dumps,
    "json grids": lambda boards: json.dumps(list(map(rows, boards))),
    "json strings": lambda boards: json.dumps(list(map(glued, boards))),
    "json, indented": lambda boards: json.dumps(boards, indent=2),
    "json grids, indented": lambda boards: json.dumps(list(map(rows, boards)), indent=1),
    "json records": lambda boards: json.dumps(records(boards)),
    "json records, indented": lambda boards: json.dumps(records(boards), indent=4),
    "json lines": lambda boards: "\n".join(map(json.dumps, records(boards))),
    "json by name": lambda boards: json.dumps({f"p{n}": b for n, b in enumerate(boards)}, indent=1),
    "json document": lambda bs: json.dumps({"url": "https://a.b", "set": records(bs)}, indent=1),
    "python": lambda boards: "BOARDS = " + pprint.pformat(boards, width=200),
    "python records": lambda boards: pprint.pformat(records(boards)),
    "python tuples": each(lambda n, b: f"    ({n}, {list(b)}, 57),", heading="KORF = [\n"),
    "C": each(lambda n, b: f"{{{flat(b, ', ')}}},", heading="int boards[100][16] = {\n"),
    "C records": each(lambda n, b: f'{{{{"K{n}"}}, {{{flat(b, ", ")}}}, 57, 276361458}},'),
    "csv": each(lambda n, b: f"{n},{flat(b)},{n}", heading="id,board,length\n"),
    "csv, glued": each(lambda n, b: f"{n},{glued(b)},{n}", heading="id,board,length\n"),
    "csv of lists": lambda boards: table((n, list(b), n) for n, b in enumerate(boards)),
    "csv of grids": lambda boards: table((n, rows(b)) for n, b in enumerate(boards)),
    "csv with line ends": lambda boards: table((n, grid(b)) for n, b in enumerate(boards)),
    "csv, all quoted": lambda bs: table(((f"#{b[0]}", flat(b)) for b in bs), quoting=csv.QUOTE_ALL),
    "csv, a tile a column": lambda boards: table(
        [["id", *(f"t{n}" for n in range(len(boards[0]))), "cost"]]
        + [[b[-1], *b, b[0]] for b in boards],
        delimiter=";",
    ),
    "csv, columns in another order": lambda boards: table(
        [[f"t{n}" for n in reversed(range(len(boards[0])))], *(b[::-1] for b in boards)]
    ),
    "json, a tile a field": each(
        lambda n, b: json.dumps({f"t{at}": tile for at, tile in enumerate(b)}, sort_keys=True)
    ),
    "exponents": each(lambda n, b: grid([f"{tile:.0E}" if tile < 10 else tile for tile in b])),
    "data frame": lambda bs: table(
        [["", *range(len(bs[0]))], *([n, *b] for n, b in enumerate(bs))]
    ),
    "data frame a board": each(
        lambda n, b: table([["", *range(side(b))], *([n, *r] for n, r in enumerate(rows(b)))]), ""
    ),
    "data frame, no index": each(lambda n, b: table([range(side(b)), *rows(b)])),
    "numbered rows": each(
        lambda n, b: table(
            [["", *"ABCDE"[: side(b)]], *([n, *r] for n, r in enumerate(rows(b), 1))]
        )
    ),
    "markdown": each(
        lambda n, b: f"| {n} | {flat(b)} | 9 |", heading="| n | board | h |\n|-|-|-|\n"
    ),
    "our export": each(
        lambda n, b: f"1,open,5,2,3,{grid(b, end=' / ')}", heading="p,s,f,g,h,board\n"
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("side", [3, 4, 5])
def test_layouts(layout, side):
    boards = shuffled(side, 30, seed=side)
    assert read(LAYOUTS[layout](boards)) == list(map(at, boards))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("side", [3, 4])
def test_a_damaged_board_is_reported_in_its_place(layout, side):
    first, bad, last = shuffled(side, 3, seed=1)
    bad = tuple(5 if tile == 6 else tile for tile in bad)
    before, error, after = read(LAYOUTS[layout]([first, bad, last]))
    assert (before, after) == (at(first), at(last))
    assert error.startswith("line ")


PAIRS = {
    "labels": lambda s, g: f"Start:\n{grid(s)}\n\nGoal:\n{grid(g)}",
    "no blank line": lambda s, g: f"Initial state\n{grid(s)}\nFinal state\n{grid(g)}",
    "goal first": lambda s, g: f"== GOAL ==\n{grid(g)}\n== START ==\n{grid(s)}",
    "comments": lambda s, g: f"# start\n{side(s)}\n{grid(s)}\n# goal\n{side(g)}\n{grid(g)}",
    "beside the first row": lambda s, g: f"start: {grid(s)}\ngoal:  {grid(g)}",
    "a line each": lambda s, g: f"start {glued(s)}\ngoal {glued(g)}",
    "one line": lambda s, g: f"Start: {flat(s)}  Goal: {flat(g)}",
    "one line, goal first": lambda s, g: f"Goal: {flat(g)}  Start: {flat(s)}",
    "python": lambda s, g: f"initial_state = {rows(s)}\ngoalState = {g}",
    "python, spread": lambda s, g: f"start = {np.array(rows(s))}\ngoal = {np.array(rows(g))}",
    "json": lambda s, g: json.dumps({"goal": rows(g), "board": rows(s), "depth": 3}, indent=2),
    "csv": lambda s, g: table([("id", "start", "goal"), (1, glued(s), glued(g))]),
    "after the size": lambda s, g: f"{side(s)} {flat(s)} {flat(g)}",
    "Burns": lambda s, g: (
        f"{side(s)} {side(s)}\nstarting positions for each tile:\n{by_tile(s)}\n"
        f"goal positions:\n{by_tile(g)}"
    ),
}


@pytest.mark.parametrize("layout", PAIRS)
@pytest.mark.parametrize("side", [3, 4, 5])
def test_starts_with_their_goals(layout, side):
    boards = shuffled(side, 20, seed=2)
    pairs = list(zip(boards[::2], boards[1::2], strict=True))
    assert read("\n".join(PAIRS[layout](*pair) for pair in pairs)) == [at(*pair) for pair in pairs]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Start: {A}\nGoal: {C}\n{B}", [at(A, C), at(B)]),
        ("Start: {A}\nStart: {B}\nGoal: {C}", [at(A), at(B, C)]),
        ("Goal: {C}\nEasy: {A}\nHard: {B}", [at(A, C), at(B, C)]),
        ("# Goal: blank-first\n{A}\nOne move from the goal\n{B}\nEnd\n{C}", [at(A), at(B), at(C)]),
        ("Goal: solve it in 20 moves\n{A}", [at(A)]),
        ("{A} {ORDERED}", [at(A, ORDERED)]),
        ("{A}, {B}, {C}", [at(A), at(B), at(C)]),
        ('{{"goal": "{C}", "boards": ["{A}", "{B}"]}}', [at(A, C), at(B, C)]),
        ("{A}\nGoal: {C}\n{B}", [at(A), "line 2: this goal belongs to no board", at(B)]),
        ("Goal: {C}", ["line 1: this goal belongs to no board"]),
        ("Start: {A}\nGoal: 1 2 3 4 5 5 7 8 0\n{B}", ["line 2: 5 appears twice", at(B)]),
        ("Start: 1 2 3 4 5 5 7 8 0\nGoal: {C}\n{B}", ["line 1: 5 appears twice", at(B)]),
        ("Start: {A}\nGoal:\n1 2\n3 0", ["line 3: the goal is 2x2, but its start is 3x3"]),
        ('{{"board": "{A}", "goal": "spiral"}}', ["line 1: 'spiral' is no board"]),
        ("{A} {B}", ["line 1: either two positions, or a start and its goal"]),
        ("{A}, {B}", ["line 1: either two positions, or a start and its goal"]),
        ("1 {B}", ["line 1: the board is either numbers 1 to 9 or numbers 2 to 10"]),
        ("1 {B}\n2 {A}", [at(B), at(A)]),
        ("1   {B}", [at(B)]),
        ('1,"{B}"', [at(B)]),
        ("{A} 9", ["line 1: this is either a 3x3 board with other columns, or a board of 10"]),
        ("{A} 9\n{B} 31", [at(A), at(B)]),
        ("4 4\n1 2 3\n4 5 6\n7 8 0", ["line 1: the size is 4x4, but the board below is 3x3"]),
        ('{{"id": 1,\n "board": [1, 2 3]}}\n{A}', ["line 2: broken JSON", at(A)]),
        ('{{"id": 1, "board": [1, 2, 3, 4, 5]}}', ["line 1: one line of 5 cells"]),
        ("413 726 580 from the lecture", ["line 1: '413' is not a tile"]),
        ("12346875G\nb12 345 678", [at((1, 2, 3, 4, 6, 8, 7, 5, 0)), at(tuple(range(9)))]),
        ("712O64583", ["line 1: 'O?' is not a tile"]),
        ("4137265800", ["line 1: one line of 10 cells"]),
        ("easy 1413726580", ["line 1: one line of 10 cells"]),
        ("413726580!\n413726580.\n413726580: 8 moves\n- 413726580-easy", [at(A)] * 4),
        ("easy: 4137265", ["line 1: "]),
        ("setState b12 345 678", ["line 1: "]),
        ("p01\n{A}\nprob00002\n{B}", [at(A), at(B)]),
        ("{A}\nGoal: {B}\nStart: {B}\nGoal: {C}", [at(A), "line 2: this goal", at(B, C)]),
        ("medium413726580", ["line 1: 'medium413726580' is not a tile"]),
        ('{{"source": "4 2 1", "board": "{A}", "goal": null}}', [at(A)]),
        ('{{"start": null, "goal": "{C}"}}\n{A}', ["line 1: the field 'start' holds no", at(A)]),
        ("Target: 20\n{A}\n{B}", [at(A), at(B)]),
        ('{{"id": 2, "board": null}}', ["line 1: the field 'board' holds no board"]),
        ("Enter the start state:\n{A}\nPuzzle 1 goal: {C}", [at(A, C)]),
        ("41372658\n{A}", ["line 1: one line of 8 cells", at(A)]),
        ("[" * 5000 + "]" * 5000, ["line 1: nested too deeply"]),
    ],
    ids=lambda value: str(value)[:40],
)
def test_goals_and_doubts(text, expected):
    items = read(text.format(A=flat(A), B=flat(B), C=flat(C), ORDERED=flat(ORDERED)))
    for item, due in zip(items, expected, strict=True):
        assert str(item).startswith(due) if isinstance(due, str) else item == due


@pytest.mark.parametrize("size_line", ["{w} {h}", "{h} {w}", "{w}x{h}"])
@pytest.mark.parametrize("size", [(2, 2), (3, 2), (2, 3), (4, 3), (3, 4), (2, 5)])
@pytest.mark.parametrize("sized", [False, True])
def test_size_lines_of_any_shape(size_line, size, sized):
    width, height = size
    chance = random.Random(0)
    boards = [tuple(chance.sample(range(width * height), width * height)) for _ in range(20)]
    lines = []
    for board in boards:
        lines.append(size_line.format(w=width, h=height))
        lines += map(flat, np.reshape(board, (height, width)))
        lines += [""] * (width == 2 < height)  # or the next size could be this board's last row
    assert read("\n".join(lines), size if sized else None) == [Position(b, size) for b in boards]


def test_a_record_may_give_its_size():
    record = {"rows": 2, "cols": 3, "tiles": [1, 2, 3, 4, 0, 5]}
    assert read(json.dumps(record)) == [Position((1, 2, 3, 4, 0, 5), (3, 2))]


def test_a_wide_board_whose_first_row_holds_a_small_one():
    tiles = (1, 2, 3, 4, 5, 6, 7, 8, 0, 10, 11, 12, 13, 14, 15, 16, 17, 18, 9, 19)
    assert read(f"{flat(tiles[:10])}\n{flat(tiles[10:])}") == [Position(tiles, (10, 2))]


def test_a_data_set_may_be_one_long_line():
    boards = shuffled(4, 2000, seed=3)
    assert read(json.dumps(boards)) == list(map(at, boards))


def test_a_goal_file_may_be_labelled():
    assert read_board(f"Goal:\n{grid(C)}") == (C, (3, 3))


@pytest.mark.parametrize(
    "text",
    [
        f"1 {flat(A)} 31",
        f"easy: {glued(A)}",
        f"Puzzle 1\n{grid(A)}\n ",
        f"Start: {flat(A)}\nGoal: {flat(C)}",
        f"Goal: {flat(C)}\nStart: {flat(A)}",
        json.dumps({"board": A}, indent=1),
        json.dumps([{"board": A}], indent=1).removesuffix("]"),
    ],
)
def test_only_a_start_waits_for_a_goal(text):
    lines = iter([*text.splitlines(), "unread"])
    assert next(read_boards(lines)).tiles == A
    assert list(lines) == ["unread"]
