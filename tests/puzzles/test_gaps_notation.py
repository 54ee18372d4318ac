import io
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from extsearch.errors import InputError
from extsearch.puzzles.gaps.deals import deal, scramble
from extsearch.puzzles.gaps.notation import read_board, read_boards, write_board
from extsearch.puzzles.gaps.rules import GAP, WIDTHS, deck
from extsearch.puzzles.notation.text import read_lines

INPUTS = Path(__file__).parents[1] / "data" / "inputs"
CLEAN = tuple((INPUTS / "gaps-clean.txt").read_text().split())
quick = settings(derandomize=True, deadline=None, database=None, max_examples=60)
boards = st.sampled_from(WIDTHS).flatmap(lambda w: st.permutations(deck(w) + [GAP] * 4)).map(tuple)
SIGNS = str.maketrans("shcd", "♠♥♣♦")


def rows_of(board):
    return [row.split() for row in write_board(board).splitlines()]


def lay_out(board, between=" ", gap=GAP, card=str, row="{}", end="\n"):
    cells = ([gap if cell == GAP else card(cell) for cell in cells] for cells in rows_of(board))
    return end.join(row.format(between.join(c), n=n) for n, c in enumerate(cells, 1))


def read(text):
    return list(read_boards(text.splitlines()))


STYLES = {
    "native": write_board,
    "upper case": lambda b: write_board(b).upper(),
    "lower case": lambda b: write_board(b).lower(),
    "tens": lambda b: write_board(b).replace("T", "10"),
    "x for ten": lambda b: write_board(b).replace("T", "x"),
    "padded brackets": lambda b: lay_out(
        b, gap="[     ]", card=lambda c: f"[{c[0].replace('T', '10'):2} {c[1].translate(SIGNS)} ]"
    ),
    "numbered line": lambda b: f"7 {' '.join(b)} won" if len(b) > 26 else " ".join(b),
    "named line": lambda b: "Deal #7: " + " ".join(b),
    "csv with an id": lambda b: f'7,"{",".join(b)}",won',
    "json record": lambda b: json.dumps(
        {"id": 7, "cards": b, "moves": ["4d", "5d"] * 20}, indent=1
    ),
    "emoji": lambda b: lay_out(b, card=lambda c: c.translate(SIGNS) + "\ufe0f"),
    "suit first": lambda b: lay_out(b, card=lambda c: c[::-1].upper()),
    "suit apart": lambda b: lay_out(b, ", ", card=lambda c: " ".join(c).translate(SIGNS)),
    "run together": lambda b: lay_out(b, ""),
    "hyphens": lambda b: lay_out(b, "-"),
    "colours": lambda b: lay_out(b, card="\x1b[1;31m{}\x1b[0m".format),
    "aces": lambda b: lay_out(b, gap="As"),
    "dashes": lambda b: lay_out(b, gap="--"),
    "dots": lambda b: lay_out(b, gap="."),
    "zeros": lambda b: lay_out(b, gap="0"),
    "empty brackets": lambda b: lay_out(b, gap="[  ]", card="[{}]".format),
    "no-break spaces": lambda b: lay_out(b, "\u00a0"),
    "semicolons": lambda b: lay_out(b, ";", gap="_"),
    "quoted": lambda b: lay_out(b, ",", gap='""', card='"{}"'.format),
    "double tabs": lambda b: lay_out(b, "\t\t"),
    "trailing commas": lambda b: lay_out(b, ", ", row="{},"),
    "row labels": lambda b: lay_out(b, row="Row {n}: {}"),
    "numbered list": lambda b: lay_out(b, row="{n}. {}"),
    "index column": lambda b: "row,c1,c2,c3,c4,c5,c6\n" + lay_out(b, ",", row="{n},{}"),
    "comments": lambda b: "# 2s 3s 4s\n" + lay_out(b, row="{}  # row {n}"),
    "title": lambda b: "Deal 7, as dealt on 2027-01-02\n=====\n" + write_board(b),
    "notes": lambda b: f"* * *\nStart with 4d, 8d or 6c\n{write_board(b)}\nSolution is 4d 8d 6c",
    "double spaced": lambda b: lay_out(b, end="\n\n"),
    "slashes": lambda b: lay_out(b, end=" / "),
    "one line": " ".join,
    "json": lambda b: json.dumps({"board": rows_of(b)}).replace('"g"', "null"),
    "pretty json": lambda b: json.dumps(rows_of(b), indent=2),
    "python": lambda b: "board = [\n" + lay_out(b, ", ", "None", repr, "  [{}],") + "\n]",
    "markdown": lambda b: "| A | B |\n|---|---|\n" + lay_out(b, " | ", row="| {} |"),
    "box": lambda b: lay_out(b, "│", row="│{}│", end="\n├──┼──┤\n"),
}
EMPTY_PLACE_STYLES = {
    "csv": lambda b: lay_out(b, ",", gap=""),
    "tabs": lambda b: lay_out(b, "\t", gap=""),
    "margins": lambda b: ",,,,\n" + lay_out(b, ",", gap="", row=",{},,") + "\n,,,,",
    "aligned": lambda b: lay_out(b, gap="  "),
    "table": lambda b: lay_out(b, " | ", gap="  ", row="| {} |"),
}


@pytest.mark.parametrize("style", STYLES)
@settings(quick, max_examples=10)
@given(board=boards)
def test_every_style_gives_the_board(style, board):
    assert read(STYLES[style](board)) == [board]


@pytest.mark.parametrize("style", STYLES | EMPTY_PLACE_STYLES)
@pytest.mark.parametrize("between", ["\n", "\n\n", "\n\nNext deal\n"])
def test_several_boards_in_every_style(style, between):
    several = [deal(number, columns) for columns in (13, 8, 5) for number in (1, 2, 3)]
    assert read(between.join(map((STYLES | EMPTY_PLACE_STYLES)[style], several))) == several


def test_gaps_that_fill_an_outer_column():
    won = scramble(1, 0)
    assert read_board(lay_out(won, ",", gap="")) == won
    with pytest.raises(InputError, match="first or the last column"):
        read_board(lay_out(won, ",", gap="", row=",{}"))


def test_a_row_of_nothing_but_tabs():
    assert read_board("2s\t3h\t3c\n3s\t2h\t2d\n\t3d\t2c\n\t\t")[-3:] == (GAP,) * 3


def test_unicode_playing_cards():
    assert read_board("🂢🂣🂡\n🂲🂳🂱\n🃒🃓🃑\n🃂🃃🃁") == read_board("2s 3s g/2h 3h g/2c 3c g/2d 3d g")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("2c", "4h", "line 3: 4h appears twice, 2c is missing"),
        ("2c", "g", "line 4: 2c is missing, 5 gaps instead of 4"),
        ("2c ", "", "line 3: row 3 has 12 cells, not 13"),
        ("Th g", "Th", "line 1: row 1 has 12 cells, not 13"),
        ("Kd", "K\ufffd", "line 2: 'K\ufffd' (save the text as UTF-8) is not a card or a gap"),
        ("\n2d", "\n# 2d", "line 1: this position has 3 rows, but a board has 4 rows"),
    ],
)
def test_errors_name_line_and_cause(old, new, message):
    assert list(map(str, read(write_board(CLEAN).replace(old, new)))) == [message]


DAMAGES = {
    "lost": lambda row: [],
    "twice": lambda row: [row, row],
    "cut short": lambda row: [row[:5]],
    "typo": lambda row: ["oops" + row[2:]],
    "foreign suits": lambda row: [row.translate(str.maketrans("shcd", "pktz"))],
    "prose": lambda row: ["this row was eaten"],
    "slash": lambda row: ["#N/A" + row[2:9] + "/" + row[9:]],
    "wrapped": lambda row: [row[:17], row[17:]],
}


@pytest.mark.parametrize("damage", DAMAGES)
@pytest.mark.parametrize("row", range(4))
@pytest.mark.parametrize(("between", "following"), [([], 3), ([""], 3), ([""], 2)])
def test_positions_after_a_damaged_one_keep_their_numbers(damage, row, between, following):
    first, bad, last = (write_board(deal(n)).splitlines() for n in (1, 2, following))
    bad[row : row + 1] = DAMAGES[damage](bad[row])
    items = list(read_boards(first + between + bad + between + last))
    if (damage, row) == ("twice", 3):  # the board was complete, and given out, at its fourth row
        assert items.pop(1) == deal(2)
    assert len(items) == 3
    assert (items[0], type(items[1]), items[2]) == (deal(1), InputError, deal(following))


@pytest.mark.parametrize("after", [1, 2, 3])
@pytest.mark.parametrize("stray", ["", "# note"])
def test_a_stray_line_inside_a_board(after, stray):
    lines = write_board(CLEAN).splitlines()
    lines.insert(after, stray)
    assert list(read_boards([*lines, "", *lines])) == [CLEAN, CLEAN]


@pytest.mark.parametrize("text", [write_board(CLEAN), write_board(CLEAN).replace("2c", "4h")])
def test_a_position_is_given_at_its_fourth_row(text):
    lines = iter([*text.splitlines(), "unread"])
    next(read_boards(lines))
    assert list(lines) == ["unread"]


def test_unreadable_bytes_end_the_stream():
    data = write_board(CLEAN).encode() + b"\n\0\1\2\n"
    board, error = read_boards(read_lines(io.BytesIO(data)))
    assert board == CLEAN
    assert str(error).startswith("line 5: binary")


@pytest.mark.parametrize(("text", "found"), [("hello", "none"), (f"{' '.join(CLEAN)}\n" * 2, "2")])
def test_read_board_wants_exactly_one(text, found):
    with pytest.raises(InputError, match=f"expected one board, found {found}"):
        read_board(text)


scraps = st.sampled_from([*deck(3), *"g0-_.,;|/[]()#:\"'\t \n\n", " ", "10", "Row 1"]) | st.text(
    max_size=2
)


@settings(quick, max_examples=300)
@given(boards, st.sampled_from(list(STYLES)), st.lists(st.tuples(st.integers(0, 200), scraps)))
def test_any_text_gives_boards_or_errors_with_a_line(board, style, edits):
    text = STYLES[style](board)
    for place, scrap in edits:
        text = text[:place] + scrap + text[place + place % 3 :]
    for item in read(text):
        if isinstance(item, InputError):
            assert str(item).startswith("line ")
        else:
            assert sorted(item) == sorted(deck(len(item) // 4) + [GAP] * 4)
