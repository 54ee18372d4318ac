from pathlib import Path
from types import SimpleNamespace

import pytest

import extsearch
from extsearch import InputError, OwnPuzzle, check_puzzle, load_puzzle, resume, solve

EXAMPLES = Path(__file__).parents[3] / "docs" / "examples"


@pytest.fixture
def example(tmp_path):
    def load(name, *edits):
        source = (EXAMPLES / f"{name}.py").read_text().replace("DISCS = 10", "DISCS = 5")
        for old, new in edits:
            assert old in source
            source = source.replace(old, new)
        (tmp_path / "puzzle.py").write_text(source)
        return load_puzzle(tmp_path / "puzzle.py")

    return load


@pytest.mark.parametrize("name, cost, states", [("bridge", 17, 30), ("hanoi", 13, 4**5)])
def test_the_examples(example, name, cost, states):
    for search in "auto", "idastar", "iddfs":
        result = solve(example(name), search=search)
        assert (result.cost, result.optimal) == (cost, True)
    assert solve(example(name), count=True).states == states
    check = check_puzzle(example(name))
    assert (check.states, check.complete, check.counter_example) == (states, True, None)


OVERESTIMATE = "return max(map(MINUTES.get, state[0]), default=0)", "return 9 * len(state[0])"


@pytest.mark.parametrize(
    "name, edit, fault",
    [
        ("bridge", OVERESTIMATE, "overestimates"),
        ("hanoi", ("- 1 < tops[None, :] - 1", "< tops[None, :]"), "form moves"),
        ("hanoi", ("== LOW_BITS", "!= 0"), "only the batch form calls"),
        ("hanoi", ("sum(peg != GOAL_PEG", "sum(peg == 0"), "the batch heuristic says"),
        ("hanoi", ("disc & 3", "disc & 1"), "unpacks as"),
    ],
)
def test_the_checker_shows_a_counter_example(example, name, edit, fault):
    assert fault in check_puzzle(example(name, edit)).counter_example


def test_a_heuristic_seen_to_overestimate_proves_nothing(example):
    result = solve(example("bridge", OVERESTIMATE))
    assert (result.verdict, result.optimal, result.lower_bound) == ("solved", False, 0)
    assert "overestimates" in result.note


@pytest.mark.parametrize(
    "edit, message",
    [
        (("def is_goal", "def won"), "does not define is_goal"),
        (("return not state[0]", "return 1 / 0"), r"puzzle.py, line \d+: ZeroDivisionError"),
        (("def successors(state):", "def successors(state)"), "SyntaxError"),
        (("(EVERYONE, True)", "[EVERYONE, True]"), "hashable"),
        (("yield move, (", "yield move, 1, ("), "must yield"),
        ((OVERESTIMATE[0], "return None"), "must give numbers"),
    ],
)
def test_a_faulty_definition_is_named(example, edit, message):
    with pytest.raises(InputError, match=message):
        solve(example("bridge", edit))


def test_resume_needs_the_same_definition(example, tmp_path):
    store = solve(example("bridge"), time_limit=0, store=tmp_path / "store").store
    with pytest.raises(InputError, match="--puzzle"):
        list(resume(store))
    with pytest.raises(InputError, match="has changed"):
        list(resume(store, puzzle=example("bridge", ('"D": 10', '"D": 11'))))
    assert next(resume(store, puzzle=example("bridge"))).cost == 17


def test_data_that_a_definition_reads_is_part_of_it(example, tmp_path):
    edit = '"D": 10', f'"D": int(open({str(tmp_path / "d")!r}).read())'
    digests = set()
    for minutes in "10", "11", "10":
        (tmp_path / "d").write_text(minutes)
        digests.add(example("bridge", edit).spec()["digest"])
    assert len(digests) == 2


@pytest.mark.parametrize("search", ["astar", "iddfs"])
def test_states_and_branching_may_grow(search, tmp_path):
    def successors(word):
        return [(n, word + "x" * 20) for n in range(len(word) + 1) if len(word) < 200]

    rules = SimpleNamespace(start="", successors=successors, is_goal=lambda word: len(word) == 200)
    assert solve(OwnPuzzle(rules), search=search, store=tmp_path).length == 10
    assert next(extsearch.verify(tmp_path, puzzle=OwnPuzzle(rules))).accepted
    assert sum(solve(OwnPuzzle(rules), by_depth=True).by_depth) == 11
