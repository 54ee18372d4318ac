import random
from collections import deque

import pytest

from extsearch import load_puzzle, solve
from extsearch.puzzles.shipped.sokoban import read_position, split_positions

SOKOBAN = load_puzzle("sokoban")
STEPS = {"l": -1, "r": 1, "u": -1j, "d": 1j}
LEVEL = " ######\n##    #\n# $$@ #\n# ..  #\n#######"


def find(level, marks):
    rows = enumerate(level.splitlines())
    return frozenset(c + r * 1j for r, row in rows for c, mark in enumerate(row) if mark in marks)


def steps(walls, player, boxes):
    """The rules one step at a time, which share nothing with the shipped file."""
    for letter, step in STEPS.items():
        ahead, beyond = player + step, player + 2 * step
        if ahead not in walls | boxes:
            yield letter, (ahead, boxes)
        elif ahead in boxes and beyond not in walls | boxes:
            yield letter.upper(), (ahead, boxes - {ahead} | {beyond})


def fewest_pushes(level):
    walls, goals = find(level, "#"), find(level, ".*+")
    queue, seen = deque([(0, (*find(level, "@+"), find(level, "$*")))]), set()
    while queue:
        pushes, state = queue.popleft()
        if state[1] == goals:
            return pushes
        if state not in seen:
            seen.add(state)
            for letter, child in steps(walls, *state):
                add = queue.append if letter.isupper() else queue.appendleft
                add((pushes + letter.isupper(), child))
    return None


def random_level(seed):
    chance = random.Random(seed)
    marks = list(chance.choice(["@$$..", "+$$.", "@$.*"]) + "#" * chance.randrange(5))
    marks += " " * (25 - len(marks))
    chance.shuffle(marks)
    for square in (i for i, mark in enumerate(marks.copy()) if mark == "$"):
        inner = chance.choice([6, 7, 8, 11, 12, 13, 16, 17, 18])
        marks[square], marks[inner] = marks[inner], marks[square]
    rows = ("#" + "".join(marks[i : i + 5]) + "#" for i in range(0, 25, 5))
    return "\n".join(["#" * 7, *rows, "#" * 7])


@pytest.mark.parametrize("seed", range(20))
def test_random_levels_agree_with_a_search_by_steps(seed):
    level = random_level(seed)
    result, game = solve(SOKOBAN.position(level)), read_position(level)
    assert result.cost == fewest_pushes(level)
    if result.moves is not None:
        lurd = game.write_moves(result.path)
        state = *find(level, "@+"), find(level, "$*")
        for letter in lurd:
            state = dict(steps(find(level, "#"), *state))[letter]
        assert state[1] == find(level, ".*+")
        assert list(game.read_moves(lurd.lower())) == result.moves


def test_a_box_that_is_walled_off_counts_unless_it_is_on_a_goal():
    assert solve(SOKOBAN.position("#######|#@$.#*#|#######")).cost == 1
    assert solve(SOKOBAN.position("########|#@$..#$#|########")).verdict == "unsolvable"


def test_a_collection_with_titles_and_comments():
    one_line = LEVEL.replace(" ", "-").replace("\n", "|")
    collection = f"""Title: My #1 collection
Email: me@example.org
; 1
{LEVEL}
Author: nobody
'Level 2'
{LEVEL.replace(" ", "_")} ; the same

# Level 3
{one_line}
{one_line}
"""
    games = [read_position(text) for text in split_positions(collection.splitlines())]
    assert [game.draw_state(game.start) for game in games] == [LEVEL] * 4


@pytest.mark.parametrize(
    ("level", "cause"),
    [
        (LEVEL.replace("@", " "), "players=0"),
        (LEVEL.replace("@ ", "@+"), "players=2"),
        (LEVEL.replace("..", ". "), "boxes=2, goals=1"),
        (LEVEL.replace("@ #", "@"), "do not enclose"),
        (LEVEL.replace("$$", "$b"), "'b' is not one of"),
    ],
)
def test_a_bad_level_is_refused_whole(level, cause):
    (text,) = split_positions(level.splitlines())
    with pytest.raises(ValueError, match=cause):
        read_position(text)


@pytest.mark.parametrize(
    ("lurd", "cause"), [("u u", "step 2, 'u'"), ("ux", "step 2, 'x'"), ("lll", "step 1, 'l'")]
)
def test_bad_steps(lurd, cause):
    with pytest.raises(ValueError, match=cause):
        list(read_position(LEVEL).read_moves(lurd))
