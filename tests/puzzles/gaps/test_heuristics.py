"""The bounds and dead-end rules of Gaps, against exact distances over whole state spaces."""

import numpy as np
import pytest

from extsearch import Gaps, InputError, deal, solve
from extsearch.domain.kernels import DEAD_END, GOAL, evaluate_all
from extsearch.puzzles.gaps.enhancements import BOUND_RULES
from extsearch.puzzles.gaps.heuristic import MOST_RISE
from extsearch.puzzles.gaps.rules import RULES
from tests.puzzles.gaps.spaces import LOST, RESOURCES, estimates, spaces


def first_estimate(text, rules, without):
    puzzle = Gaps(text.replace("/", "\n"), rules, without)
    return estimates(puzzle, np.array([puzzle.pack(puzzle.start)], np.uint64))[0]


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize("without", [(), *((name,) for name in BOUND_RULES)], ids=str)
def test_the_bound_never_overestimates_or_gives_up_a_solvable_state(rules, without):
    solvable = 0
    for board, states, distances in spaces(rules):
        found = estimates(Gaps(board, rules, without), states)
        assert np.array_equal(found == GOAL, distances == 0)
        assert np.all(found <= distances)
        assert np.all(distances[found == DEAD_END] == LOST)
        solvable += np.count_nonzero(distances < LOST)
    assert solvable > 10_000


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize("without", [(), ("ceiling",)], ids=str)
def test_a_known_bound_is_kept_and_never_hides_a_goal(rules, without):
    for board, states, distances in spaces(rules):
        evaluate = Gaps(board, rules, without).heuristic("landmarks", RESOURCES).evaluate
        fresh, found = evaluate_all(evaluate, states), evaluate_all(evaluate, states, 9)
        ceiling = LOST if without else 9 + MOST_RISE
        assert np.array_equal(found[fresh > 0], fresh[fresh > 0].clip(9, ceiling))
        assert np.isin(found[fresh == DEAD_END], [DEAD_END, ceiling]).all()
        assert np.array_equal(found == GOAL, distances == 0)
        too_high = evaluate_all(evaluate, states, 10**6)
        assert np.array_equal(too_high == GOAL, distances == 0)
        assert np.all(distances[too_high == DEAD_END] == LOST)


def test_an_estimate_does_not_depend_on_the_rest_of_its_batch():
    for board, states, _ in spaces("standard"):
        puzzle, some = Gaps(board), np.random.default_rng(1).permutation(len(states))[:200]
        evaluate = puzzle.heuristic("landmarks", RESOURCES).evaluate
        alone = [evaluate_all(evaluate, states[[row]])[0] for row in some]
        assert evaluate_all(evaluate, states)[some].tolist() == alone


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize("without", [(), ("reach",), ("ending",)], ids=str)
def test_the_guide_knows_goals_and_never_gives_up_a_solvable_state(rules, without):
    for board, states, distances in spaces(rules):
        found = evaluate_all(Gaps(board, rules, without).guide(RESOURCES).evaluate, states)
        assert np.array_equal(found == GOAL, distances == 0)
        assert np.all(distances[found == DEAD_END] == LOST)


@pytest.mark.parametrize("rules", RULES)
def test_the_bound_is_at_least_misplaced_and_finds_most_dead_ends(rules):
    lost = caught = 0
    for board, states, distances in spaces(rules):
        puzzle = Gaps(board, rules)
        found = estimates(puzzle, states)
        assert np.all((found == DEAD_END) | (found >= estimates(puzzle, states, "misplaced")))
        lost += np.count_nonzero(distances == LOST)
        caught += np.count_nonzero(found == DEAD_END)
    assert caught > 0.7 * lost


@pytest.mark.parametrize("name", [name for name in BOUND_RULES if name != "waking"])
def test_each_enhancement_adds_strength(name):
    """`waking` needs marked states, so is with the reductions."""

    def strength(without):
        found = [
            estimates(Gaps(board, "standard", without), states)
            for board, states, _ in spaces("standard")
        ]
        return sum(np.where(each == DEAD_END, 100, each).sum() for each in found)

    assert strength([name]) < strength([])


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize("number", range(1, 7))
def test_shortest_lengths_agree_with_the_plain_heuristic(rules, number):
    puzzle = Gaps(deal(number, 7), rules)
    plain, strong = solve(puzzle, heuristic="misplaced"), solve(puzzle)
    assert (strong.verdict, strong.length) == (plain.verdict, plain.length)
    assert solve(puzzle, search="any").verdict == plain.verdict


def test_a_card_in_its_own_chain_costs_a_detour():
    board = "3s g 2s / 2h 3h g / 2c 3c g / g 2d 3d"
    plain = first_estimate(board, "fixed", BOUND_RULES)
    assert first_estimate(board, "fixed", set(BOUND_RULES) - {"self-blocks"}) == plain + 1


def test_switches_are_checked_and_survive_a_spec():
    puzzle = Gaps.from_spec(Gaps(deal(1), without=["ending"]).spec())
    assert puzzle.without == {"ending"}
    rules = puzzle.heuristic("landmarks", RESOURCES).dead_end_rules
    assert rules == ("reach", "opening", "waking", "forced")
    assert Gaps.from_spec(Gaps(deal(1), without=["forced"]).spec()).without == {"forced"}
    with pytest.raises(InputError, match="unknown enhancement 'luck'"):
        Gaps(deal(1), without=["luck"])
