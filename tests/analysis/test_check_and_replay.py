from types import SimpleNamespace

import pytest

import extsearch

GAPS = extsearch.Gaps("g 2s 3s / 2h 3h g / 2c 3c g / 2d 3d g")
STEPS = SimpleNamespace(
    start=0, successors=lambda n: [("go up", n + 1, 2)], is_goal=lambda n: n > 1
)


@pytest.mark.parametrize("moves", ["1. 2♠ 2. 3S", ["2s1", "3s"]])
def test_check_takes_text_or_names(moves):
    assert repr(extsearch.check(GAPS, moves)) == "Won in 2 moves"


def test_check_is_false_unless_all_moves_are_legal_and_win():
    assert extsearch.check(STEPS, extsearch.solve(STEPS)).cost == 4
    assert not extsearch.check(STEPS, "go up")
    too_many = extsearch.check(GAPS, "2s 3s 3h")
    assert not too_many and too_many.length == 2
    assert too_many.error == "Move 3 is illegal: 3h already follows 2h"


def test_replay_is_text_for_any_puzzle_and_a_page_for_the_built_in_ones():
    assert repr(extsearch.replay(STEPS)).startswith("Move 1 of 2: go up\n0\n")
    assert extsearch.replay(GAPS, "2s 3s").html().startswith("<!doctype html>")
    with pytest.raises(extsearch.InputError, match="shown as text"):
        extsearch.replay(STEPS).html()
    with pytest.raises(extsearch.InputError, match="Move 1 is illegal"):
        extsearch.replay(GAPS, "3s")


def test_compare_shows_its_table():
    comparison = extsearch.compare(extsearch.Tiles("1 2 3 4 0 6 7 5 8"), depth=2, time_limit=1)
    assert len(comparison) == 8 and comparison[-2].result.length == 2
    assert repr(comparison).startswith("Search ")
