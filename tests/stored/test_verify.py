"""Every forgery here is written through the store itself, so its checksums are valid."""

import re
from contextlib import closing, contextmanager

import numpy as np
import pytest

import extsearch
from extsearch import Gaps, InputError, Tiles, solve
from extsearch.engine.records import Layout
from extsearch.runs import places
from extsearch.runs.listing import find_stores
from extsearch.runs.store import RunReader
from extsearch_storage.errors import Damaged
from extsearch_storage.piles import Pile, Piles
from extsearch_storage.store import Store, StoreLimits, document
from tools.survive.puzzles import Compiled

SOLVABLE = Gaps(extsearch.deal(9, 8))
UNSOLVABLE = Gaps(extsearch.deal(12), "fixed")
ONE = (1).to_bytes(8)  # in the keys of the first position
PLAIN = {"heuristic": "misplaced"}


def verified(store, **options):
    (verification,) = extsearch.verify(store, **options)
    return verification


@contextmanager
def editing(folder):
    with closing(Store.resume(folder, StoreLimits())) as store:
        yield store
        store.commit()


def forge_result(folder, **fields):
    with editing(folder) as store:
        key = b"result" + ONE
        store.put_document(key, document(store, key) | fields)


def forge_states(folder, change):
    """Replace the records of the fullest range."""
    with editing(folder) as store:
        key = b"search" + ONE + b"snapshot"
        snapshot, reader = document(store, key), RunReader(store)
        saved, prefix = snapshot["content"], reader.piles_prefix(1, reader.checkpoint(1).stage)
        layout = Layout.of(reader.checkpoint(1).shape)
        piles = Piles(store, prefix, layout.width, saved["piles"])
        row = max(saved["closed"], key=lambda row: row[3])
        records, pile = np.concatenate([r.copy() for r in piles.records(Pile(*row))]), piles.new()
        piles.add(pile, piles.cut(change(records)))
        piles.flush()
        row[:] = pile.row()
        store.put_document(key, snapshot)


def without_shallowest(records):
    g, h = Layout(min(records.shape[1], 6), records.shape[1]).costs(records)
    return np.delete(records, np.lexsort((g, g + h))[0], axis=0)


HONEST = [
    (SOLVABLE, PLAIN, "no path is cheaper"),
    (SOLVABLE, {}, "no path is cheaper"),
    (UNSOLVABLE, PLAIN, "hold no goal"),
    (Gaps(extsearch.deal(2, 7)), {}, "or a dead end"),
    (UNSOLVABLE, {"search": "any"}, "hold no goal"),
    (UNSOLVABLE, {"count": True}, "3,256 distinct states"),
    (Tiles("2 1 3 0"), {}, "parity"),
    (
        Tiles("8 6 7 2 5 4 3 0 1"),
        {"search": "astar", "heuristic": "manhattan"},
        "no path is cheaper",
    ),
]


@pytest.mark.parametrize("puzzle, options, checked", HONEST)
def test_honest_results_are_accepted(tiny, tmp_path, puzzle, options, checked):
    solve(puzzle, store=tmp_path, **options)
    verification = verified(tmp_path)
    assert verification.accepted and checked in verification.checked[-1]
    assert not verification.not_shown


@pytest.mark.parametrize("search", ["idastar", "any"])
def test_it_says_when_nothing_shows_that_a_solution_is_shortest(tmp_path, search):
    solve(Tiles("8 6 7 2 5 4 3 0 1"), search=search, heuristic="manhattan", store=tmp_path)
    verification = verified(tmp_path)
    assert verification.accepted and "shortest" in verification.not_shown[0]


@pytest.mark.parametrize(
    "puzzle, options", [(SOLVABLE, PLAIN), (UNSOLVABLE, PLAIN), (UNSOLVABLE, {"count": True})]
)
def test_a_missing_state_is_found(tiny, tmp_path, puzzle, options):
    solve(puzzle, store=tmp_path, **options)
    forge_states(tmp_path, without_shallowest)
    assert "not stored" in verified(tmp_path).reason


def test_a_state_with_too_high_a_g_is_found(tiny, tmp_path):
    solve(SOLVABLE, store=tmp_path, **PLAIN)
    forge_states(tmp_path, lambda records: records + np.eye(7, dtype=np.uint64)[6])
    assert "with g <=" in verified(tmp_path).reason


def test_a_count_cannot_be_padded_with_repeats(tiny, tmp_path):
    solve(UNSOLVABLE, count=True, store=tmp_path)
    forge_states(tmp_path, lambda records: np.concatenate([records, records[:1]]))
    forge_result(tmp_path, states=3257)
    assert "3256 distinct" in verified(tmp_path).reason


@pytest.mark.parametrize(
    "puzzle, options, reason",
    [
        (SOLVABLE, PLAIN, "a goal can be reached|is not stored"),
        (SOLVABLE, {"search": "any"}, "a goal can be reached|is not stored"),
        (Tiles("1 2 0 3"), {"search": "idastar"}, "^nothing stored shows it"),
    ],
)
def test_a_forged_no_solution_is_rejected(tmp_path, puzzle, options, reason):
    solve(puzzle, store=tmp_path, **options)
    assert verified(tmp_path).accepted
    forge_result(tmp_path, verdict="unsolvable", moves=None, cost=None)
    verification = verified(tmp_path)
    assert not verification.accepted and re.search(reason, verification.reason)


def test_a_legal_longer_solution_is_not_passed_as_shortest(tmp_path):
    longer = solve(SOLVABLE, search="any", **PLAIN)
    assert longer.cost > solve(SOLVABLE, store=tmp_path, **PLAIN).cost
    forge_result(tmp_path, moves=longer.moves, cost=longer.cost, lower_bound=longer.cost)
    verification = verified(tmp_path)
    assert "the moves are legal" in verification.checked[-1] and not verification.accepted


def test_moves_are_replayed(tmp_path):
    moves = solve(SOLVABLE, store=tmp_path).moves
    forge_result(tmp_path, moves=moves[:-1], cost=len(moves) - 1)
    assert verified(tmp_path).reason == "the moves do not reach a goal"


def test_every_checksum_is_checked(tmp_path):
    solve(SOLVABLE, store=tmp_path, time_limit=0)
    file = tmp_path / "data.mdb"
    file.write_bytes(file.read_bytes().replace(b'"standard"', b'"standarb"'))
    with pytest.raises(Damaged, match="checksum"):
        verified(tmp_path)


class Jumps:
    """Its 30 moves can be played in a billion ways."""

    start = (0, 0)

    def successors(self, state):
        done, choices = state
        return [("jump", (done + 1, 2 * choices + bit)) for bit in (0, 1)] if done < 30 else []

    def is_goal(self, state):
        return state[0] == 30


def test_moves_may_share_a_name(tmp_path):
    solve(Jumps(), search="dfs", store=tmp_path)
    assert verified(tmp_path, puzzle=Jumps()).accepted
    forge_result(tmp_path, moves=["jump", "hop"])
    assert "Move 2 is illegal" in verified(tmp_path, puzzle=Jumps()).reason


def test_plain_checks_the_states_with_no_kernel_or_says_how_it_could(tiny, tmp_path):
    solve(Compiled(), count=True, store=tmp_path / "own")
    verification = verified(tmp_path / "own", puzzle=Compiled(), plain=True)
    assert verification.accepted and "plain Python" in verification.trusted[0]
    solve(UNSOLVABLE, count=True, store=tmp_path / "count")
    forge_states(tmp_path / "count", without_shallowest)
    assert "not stored" in verified(tmp_path / "count", plain=True).reason
    solve(SOLVABLE, store=tmp_path / "landmarks")
    with pytest.raises(InputError, match="--heuristic"):
        verified(tmp_path / "landmarks", plain=True)


def test_the_scratch_store_of_a_killed_verify_is_listed_and_then_removed(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    dead, alive = (places.UnnamedStore(places.scratch_name(), StoreLimits()) for _ in "12")
    dead.create()
    dead.close()
    alive.create()
    listed = {listing.store: listing.status for listing in find_stores()}
    assert listed == {str(dead.folder): "leftover", str(alive.folder): "running"}
    solve(UNSOLVABLE, store=tmp_path / "store")
    assert verified(tmp_path / "store").accepted
    assert places.unnamed() == [alive.folder]
    alive.close()
