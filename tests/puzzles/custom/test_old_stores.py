"""Stores of users' puzzles that release 0.2.0 wrote. tests/data/own-0.2.0 says how."""

import importlib
import sys
import tarfile
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

import pytest

from extsearch import InputError, load_puzzle, resume, verify
from extsearch.domain.kernels import expand_all
from extsearch.domain.shape import Shape
from extsearch.puzzles.custom.legacy.encoding import Misread
from extsearch.puzzles.custom.plain_form import PlainForm

DATA = Path(__file__).parents[2] / "data" / "own-0.2.0"


@pytest.fixture
def old(tmp_path, monkeypatch):
    """Gives a store, and its puzzle."""
    monkeypatch.syspath_prepend(DATA)
    monkeypatch.delitem(sys.modules, "pieces", raising=False)
    with tarfile.open(DATA / "stores.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return lambda name: (tmp_path / name, load_puzzle(DATA / f"{name.partition('-')[0]}.py"))


@pytest.mark.parametrize(
    "name, cost",
    [
        *(("walk-done", 17), ("walk-stopped", 17), ("walk-count", None)),
        *(("steps-done", 12), ("steps-stopped", 12), ("words-dfs", 5), ("words-idastar", 5)),
        *(("mixed-done", None), ("own_equality-done", None)),
    ],
)
def test_an_honest_store_resumes_and_verifies(old, name, cost):
    store, puzzle = old(name)
    (result,) = resume(store, puzzle=puzzle)
    assert result.cost == cost and result.verdict != "aborted"
    assert [each.accepted for each in verify(store, puzzle=puzzle)] == [True]


@pytest.mark.parametrize("name", ["rows_away-done", "rows_away-stopped"])
def test_so_does_one_with_a_heuristic_of_ones_own(old, tmp_path, name):
    heuristic = importlib.import_module("rows_away").rows_away
    with pytest.raises(InputError, match="has changed"):
        list(resume(tmp_path / name, heuristic=lambda board: 0))
    assert [result.cost for result in resume(tmp_path / name, heuristic=heuristic)] == [8]
    assert [each.accepted for each in verify(tmp_path / name, heuristic=heuristic)] == [True]


def test_another_puzzle_is_refused(old):
    with pytest.raises(InputError, match="has changed"):
        list(resume(old("walk-stopped")[0], puzzle=old("words-dfs")[1]))


@pytest.mark.parametrize(
    "name",
    [
        *("namedtuple_module-done", "enum_module-done", "dataclass_derived-done"),
        *("mixed-count", "own_equality-count", "batch_slip-done"),
    ],
)
def test_a_false_claim_is_rejected(old, name):
    store, puzzle = old(name)
    assert [each.accepted for each in verify(store, puzzle=puzzle)] == [False]


def test_a_claim_from_rules_that_raise_is_an_error(old):
    store, puzzle = old("stopiteration-done")
    with pytest.raises(InputError, match="line 8: StopIteration"):
        list(verify(store, puzzle=puzzle))


@pytest.mark.parametrize(
    "name, reason",
    [
        *((name, "loses a class") for name in ("namedtuple_module", "enum_module")),
        ("dataclass_derived", "or an attribute"),
        *((name, "counted twice") for name in ("mixed", "own_equality")),
    ],
)
def test_the_kernel_sees_it_too_as_it_must_in_a_space_too_large_to_search_again(old, name, reason):
    rules = old(name)[1].rules
    form, shape = PlainForm(rules, legacy=True), Shape(8, 16)
    counter, states = form.counter(shape), form.pack_all([rules.start], shape)
    with pytest.raises(Misread, match=reason):
        for _ in range(4):
            states = expand_all(counter, states, shape.branching)[0]


@pytest.mark.filterwarnings("ignore:.*starts again")
def test_a_search_that_has_lost_a_class_does_not_go_on_to_a_false_proof(old):
    store, puzzle = old("early_win-stopped")
    with pytest.raises(Misread, match="search again"):
        list(resume(store, puzzle=puzzle))


def test_a_class_that_makes_no_difference_may_be_lost():
    class Point(NamedTuple):
        x: int

    rules = SimpleNamespace(start=(0,))
    exec("def successors(s): yield 'on', kinds[0](s[0] + 1)", scope := {"kinds": [Point]})
    rules.successors, rules.is_goal = scope["successors"], all
    form, shape = PlainForm(rules, legacy=True), Shape(4, 16)
    assert form.pack(Point(1), shape) == form.pack((1,), shape)
