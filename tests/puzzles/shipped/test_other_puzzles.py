"""Rush Hour, peg solitaire, pancakes and Hanoi."""

import random
from itertools import permutations

import pytest

from extsearch import check_puzzle, load_puzzle, solve, solve_all
from extsearch.puzzles.shipped import hanoi, pancake, peg, rush_hour

HARDEST = "IBBxooIooLDDJAALooJoKEEMFFKooMGGHHHM"
HARDEST_ROWS = [HARDEST[i : i + 6] for i in range(0, 36, 6)]


def position(name, text):
    return load_puzzle(name).position(text)


def test_the_hardest_rush_hour_board():
    """The figures are from Michael Fogleman's database."""
    puzzle = position("rush-hour", HARDEST)
    assert (solve(puzzle).cost, solve(puzzle, count=True).states) == (60, 2332)


@pytest.mark.parametrize(
    "board", ["AAoBoo" + "oooBoo" + "o" * 24, "AAoBooo" + "oooBooo" + "o" * 35]
)
def test_rush_hour_moves_have_foglemans_names(board):
    first, second = solve(position("rush-hour", board)).moves
    assert first.startswith("B+") and second == {36: "A+4", 49: "A+5"}[len(board)]


def test_thinkfun_calls_the_red_car_x():
    thinkfun = HARDEST.replace("A", "X").replace("B", "A")
    assert solve(position("rush-hour", thinkfun)).cost == 60


def test_english_peg_solitaire_by_jumps():
    """OEIS A112737."""
    result = solve(position("peg", "english"), by_depth=True, depth=7)
    assert result.by_depth == [1, 1, 2, 8, 39, 171, 719, 2757]


def test_english_peg_solitaire_ends_in_the_centre():
    moves = solve(position("peg", "english"), search="any").moves
    assert len(moves) == 31 and moves[-1].endswith("-d4")


@pytest.mark.parametrize("search", ["auto", "any"])
def test_french_peg_solitaire_is_lost_by_its_class(search):
    result = solve(position("peg", "french"), search=search)
    assert (result.verdict, result.expanded) == ("unsolvable", 0)


def can_leave_one(holes, pegs):
    return len(pegs) == 1 or any(
        can_leave_one(holes, pegs ^ {source, source + step, source + 2 * step})
        for source in pegs
        for step in (1, -1, 1j, -1j)
        if source + step in pegs and source + 2 * step in holes - pegs
    )


@pytest.mark.parametrize("seed", range(20))
def test_drawn_peg_boards_agree_with_brute_force(seed):
    chance = random.Random(seed)
    width = chance.choice([3, 4])
    marks = ["x", "x", ".", *chance.choices("xxxx.", k=3 * width - 4), chance.choice("x ")]
    points = {i % width + i // width * 1j: mark for i, mark in enumerate(marks) if mark != " "}
    drawing = "\n".join("".join(marks[i : i + width]) for i in range(0, len(marks), width))
    pegs = {point for point, mark in points.items() if mark == "x"}
    result = solve(position("peg", drawing))
    assert result.cost == (len(pegs) - 1 if can_leave_one(set(points), pegs) else None)


def test_pancakes_by_flips():
    """OEIS A092113."""
    layers = solve(position("pancake", "1 2 3 4 5 6 7"), by_depth=True).by_depth
    assert layers == [1, 6, 30, 149, 543, 1357, 1903, 1016, 35]


def test_every_stack_of_five_gets_its_fewest_flips():
    stacks = list(permutations("12345"))
    results = list(solve_all(load_puzzle("pancake").positions("\n".join(map(" ".join, stacks)))))
    assert [sum(result.cost == n for result in results) for n in range(6)] == [1, 4, 12, 35, 48, 20]
    for stack, result in zip(stacks, results, strict=True):
        for k in map(int, result.moves):
            stack = stack[:k][::-1] + stack[k:]
        assert stack == tuple("12345")


def test_hanoi_takes_the_frame_stewart_numbers():
    """OEIS A007664."""
    results = solve_all(load_puzzle("hanoi").positions("1\n2\n3\n4\n5\n6\n7"))
    assert [result.cost for result in results] == [1, 3, 5, 9, 13, 17, 25]
    assert solve(position("hanoi", "7"), count=True).states == 4**7


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("rush-hour", "oGoBBooGCCDDAAHoooooHoIoEEFFIooooooo"),
        ("peg", "x.xx\nxxxx\nxxxx"),
        ("pancake", "3 1 5 2 4"),
        ("hanoi", "4"),
        ("sokoban", "######|#----#|#-$$.#|#@-.-#|#----#|######"),
    ],
)
def test_heuristics_and_symmetries_pass_the_checker(name, text):
    assert check_puzzle(position(name, text)).counter_example is None


@pytest.mark.parametrize(
    ("name", "clean", "texts"),
    [
        (
            "rush-hour",
            HARDEST,
            [
                f"60 {HARDEST} 2332",
                f"60,{HARDEST.replace('o', '.')},2332  # the hardest",
                "\n".join(HARDEST_ROWS) + "\n",
                "\n".join(map(" ".join, HARDEST_ROWS)) + "\n",
            ],
        ),
        ("peg", " x\nxx.", ["    O\n   OO.\n", "# a title\n  X\nX X o\n", " 1\n110\n"]),
        ("peg", "english", ["English", " english"]),
        ("pancake", "3 1 2", ["[3, 1, 2]", "3\t1\t2  # a comment", "3,1,2"]),
        ("hanoi", "3", ["# discs\n 3"]),
    ],
)
def test_spellings_of_one_position(name, clean, texts):
    def described(puzzle):
        return puzzle.start, list(puzzle.successors(puzzle.start))

    puzzles = load_puzzle(name).positions("\n".join(texts))
    assert list(map(described, puzzles)) == [described(position(name, clean))] * len(texts)


@pytest.mark.parametrize(
    ("module", "text", "cause"),
    [
        (rush_hour, HARDEST[1:], "not 35"),
        (rush_hour, HARDEST.replace("A", "o"), "red car"),
        (rush_hour, "AoooooA" + "o" * 29, "red car"),
        (rush_hour, "AAoooBB" + "o" * 29, "B is not one straight piece"),
        (rush_hour, "AABoooooBB" + "o" * 26, "B is not one straight piece"),
        (rush_hour, "AAB" + "o" * 33, "B is not one straight piece"),
        (rush_hour, HARDEST.replace("x", "?"), r"'\?' is not a piece"),
        (rush_hour, "AAooooo\nooooo\n" + "oooooo\n" * 4, "not square"),
        (peg, "german", "english or french"),
        (peg, "xo.\nxxx", "english or french"),
        (peg, "...\n.o.", "a peg or a vacancy"),
        (peg, "x" * 26 + ".", "at most 26"),
        (peg, "  .\n x x\nx x x", "triangular"),
        (pancake, "1 2 2", "3 is missing"),
        (pancake, "0 1 2", "3 is missing"),
        (pancake, "1 -2", "'-2' is not"),
        (pancake, "1 " * 257, "not 257"),
        (hanoi, "0", "from 1 to 64"),
        (hanoi, "3 4", "from 1 to 64"),
    ],
)
def test_bad_positions(module, text, cause):
    with pytest.raises(ValueError, match=cause):
        module.read_position(text)
