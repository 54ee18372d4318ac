import json
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from extsearch.errors import InputError
from extsearch.puzzles.tiles.notation import read_board, read_boards, read_size, write_board

SIZES = [(w, h) for w in range(2, 13) for h in range(2, 13) if w * h <= 25]
EASY = (1, 3, 4, 8, 6, 2, 7, 0, 5), (3, 3)
MEDIUM = (2, 8, 1, 0, 4, 3, 7, 6, 5), (3, 3)
quick = settings(derandomize=True, deadline=None, database=None, max_examples=20)
boards = st.sampled_from(SIZES).flatmap(
    lambda size: st.permutations(range(size[0] * size[1])).map(lambda tiles: (tuple(tiles), size))
)


def rows_of(board):
    tiles, (width, _) = board
    return [tiles[at : at + width] for at in range(0, len(tiles), width)]


def lay_out(board, between=" ", blank="0", cell="{:>2}", row="{}", end="\n"):
    cells = ([cell.format(tile or blank) for tile in tiles] for tiles in rows_of(board))
    return end.join(row.format(between.join(c), n=n) for n, c in enumerate(cells, 1))


def read(text, size=None):
    return [
        item if isinstance(item, InputError) or item.goal else item[:2]
        for item in read_boards(text.splitlines(), size)
    ]


STYLES = {
    "native": lambda b: write_board(b[0], b[1][0]),
    "underscore": lambda b: lay_out(b, blank="_"),
    "cross": lambda b: lay_out(b, blank="X"),
    "aligned right": lambda b: "\n".join(map(str.rstrip, lay_out(b, blank="").split("\n"))),
    "aligned left": lambda b: lay_out(b, blank="", cell="{:<2}"),
    "csv": lambda b: lay_out(b, ",", blank=""),
    "tabs": lambda b: lay_out(b, "\t", blank=""),
    "leading zeros": lambda b: lay_out(b, cell="{:0>2}"),
    "grid": lambda b: lay_out(b, " | ", blank="", row="| {} |", end="\n+----+----+\n"),
    "double spaced": lambda b: lay_out(b, end="\n\n"),
    "row labels": lambda b: lay_out(b, row="Row {n}: {}"),
    "slashes": lambda b: lay_out(b, end=" / "),
    "matlab": lambda b: f"[{lay_out(b, end='; ')}]",
    "numpy": lambda b: "[" + lay_out(b, row="[{}]", end="\n ") + "]",
    "json": lambda b: json.dumps(rows_of(b)),
    "pretty json": lambda b: json.dumps(rows_of(b), indent=2),
    "title": lambda b: "Puzzle 1 of 3\n2027-01-02\nSize: 3 x 3\n# 1 2 3\n" + lay_out(b),
}


@pytest.mark.parametrize("style", STYLES)
@quick
@given(first=boards, second=boards)
def test_every_style_gives_the_boards(style, first, second):
    text = STYLES[style](first) + "\n\n\n" + STYLES[style](second)
    assert read(text) == [first, second]


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("between", ["\n", "\n\n"])
def test_first_rows_that_are_a_board_themselves_do_not_end_it(size, between):
    board = tuple(range(size[0] * size[1])), size
    assert read(between.join([STYLES["native"](board)] * 3)) == [board] * 3


def test_an_empty_place_anywhere_on_the_smallest_board():
    for tiles in permutations(range(4)):
        assert read_board(write_board(tiles, 2).replace("0", " ")) == (tiles, (2, 2))


@pytest.mark.parametrize(
    "text",
    [
        "1 3 4 8 6 2 7 0 5",
        "(1, 3, 4, 8, 6, 2, 7, 0, 5)",
        "easy: 1,3,4,8,6,2,7,,5",
        "134862705",
        "1 3 4 / [8 6 2 / 7 0 5",
        "134/862/7_5",
        "134\n862\n705",
        "3\n1 3 4\n8 6 2\n7 0 5",
        "1 3 4\n8 6 2\n\n7 0 5",
        "8-puzzle\n1.0 3.0 4.0\n8.0 6.0 2.0\n7.0 NaN 5.0",
    ],
)
def test_other_ways_to_write_a_board(text):
    assert read(text) == [EASY]
    assert read(text, (3, 3)) == [EASY]


def test_one_line_needs_a_size_unless_it_is_square():
    assert read("1 2 3 4 5 0\n5 4 3 2 1 0", (2, 3))[1] == ((5, 4, 3, 2, 1, 0), (2, 3))
    assert [board[1] for board in read("1 2 3 0\n3 2 1 0\n0 1 2 3")] == [(2, 2)] * 3
    assert ["--size" in str(item) for item in read("1 2 3 4 5 0\n5 4 3 2 1 0")] == [True, True]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 2 3\n4 5 5\n7 8 0", "line 2: 5 appears twice, 6 is missing"),
        ("1 2 3\n4 5 0\n7 8 8", "line 3: 8 appears twice, 6 is missing"),
        ("1 2 3\n4 5 0\n7", "line 3: row 3 has 1 cell, not 3"),
        ("1 2 3\n4 5 0\nsix 7 8", "line 3: 'six' is not a tile or the blank"),
        ("1 2 3\n4 5 0\nsix seven 8", "line 3: 'six' is not a tile or the blank"),
        ("1,2,3\n4,5,0\n#REF!,7,8", "line 3: '#REF!' is not a tile or the blank"),
        ("1 2 3\n4 5 0\n6 0708", "line 3: '0708' is not a tile or the blank"),
        ("six 7 8\n1 2 3\n4 5 0", "line 1: 'six' is not a tile or the blank"),
        ("1 2\n3 4", "line 2: 4 is too high for 2 rows of 2, 0 blanks instead of 1"),
        ("1,2,3\n4,5,6\n7,8", "line 3: row 3 has 2 cells, not 3 (write the blank as 0 or _)"),
        ("1 2 3 4 5 6 7 8", "line 1: one line of 8 cells makes no square"),
        (write_board(range(36), 6), "line 1: a board is at least 2x2 and has at most 25 cells"),
    ],
)
def test_errors_name_line_and_cause(text, message):
    (error,) = read(text)
    assert str(error).startswith(message)


@pytest.mark.parametrize(
    "bad",
    [
        "1 2 3\n4 5 5\n7 8 0",
        "1 2 3\n7 8 0",
        "1 2 3\n4 5\n7 8 0",
        "1 2 3\n4 5 6 6\n7 8 0",
        "1 2 3\n4 5 6\n4 5 6\n7 8 0",
        "1 2 3\n4 ?! 6\n7 8 0",
        "1 2 3 4 5 5 7 8 0",
        "1 2 3 4 5 7 8 0",
    ],
)
@pytest.mark.parametrize("between", ["\n", "\n\n"])
@pytest.mark.parametrize("size", [None, (3, 3)])
def test_positions_after_a_damaged_one_keep_their_numbers(bad, between, size):
    first, error, last = read(between.join([lay_out(EASY), bad, lay_out(MEDIUM)]), size)
    assert (first, type(error), last) == (EASY, InputError, MEDIUM)


@pytest.mark.parametrize(
    ("text", "size"),
    [
        ("1 3 4 8 6 2 7 0 5", None),
        ("1 3 4\n8 6 2\n7 0 5\n ", None),
        ("1 3 4\n8 6 2\n7 0 5", (3, 3)),
        (write_board(range(25), 5), None),
    ],
)
def test_a_board_is_given_once_it_cannot_go_on(text, size):
    lines = iter([*text.splitlines(), "unread"])
    assert not isinstance(next(read_boards(lines, size)), InputError)
    assert list(lines) == ["unread"]


def test_sizes():
    assert read_size("4x3") == read_size("4 \u00d7 3") == (4, 3)
    for text in ("4", "1x5", "6x5", "axb"):
        with pytest.raises(InputError):
            read_size(text)


scraps = st.sampled_from([*"0123456789x-_.,;|/[]()#:\"'\t   \n\n", "10", "Row 1"]) | st.text(
    max_size=2
)


@settings(quick, max_examples=300)
@given(
    boards,
    st.sampled_from(list(STYLES)),
    st.lists(st.tuples(st.integers(0, 80), scraps)),
    st.booleans(),
)
def test_any_text_gives_boards_or_errors_with_a_line(board, style, edits, sized):
    text = STYLES[style](board)
    for place, scrap in edits:
        text = text[:place] + scrap + text[place + place % 3 :]
    for item in read(text, board[1] if sized else None):
        if isinstance(item, InputError):
            assert str(item).startswith("line ")
        else:
            tiles, (width, height) = item
            assert (width, height) in SIZES
            assert sorted(tiles) == list(range(width * height))
