"""The stored documents, letter for letter."""

import json
from dataclasses import fields

import pytest

from extsearch import Result
from extsearch.domain.shape import Shape
from extsearch.engine.search import Progress
from extsearch.options import Method
from extsearch.runs import documents, upgrade
from extsearch.runs.checkpoint import Checkpoint, Shards, Snapshot

METHOD = {
    "search": "dfs",
    "heuristic": "zero",
    "weight": 1.0,
    "depth": 9,
    "count": False,
    "by_depth": False,
    "budget": 5,
}
PROGRESS = {"path": [[1], [2]], "cost": 1, "expanded": 7, "iterations": [[1, 0], [2, 3]]}
SHARDS = {"key_bits": 12, "inside": True, "epoch": 3, "token": "ab"}


def stored(document):
    return json.loads(json.dumps(document))


@pytest.mark.parametrize(
    "names, kind, elsewhere",
    [
        (documents.METHOD, Method, []),
        (documents.SHAPE, Shape, []),
        (documents.SHARDS, Shards, []),
        (documents.PROGRESS, Progress, []),
        (documents.CHECKPOINT, Checkpoint, ["plan", "shape", "progress"]),
        (documents.RESULT, Result, ["store", *(f.name for f in fields(Result) if not f.compare)]),
    ],
)
def test_every_field_has_a_stored_name(names, kind, elsewhere):
    declared = kind._fields if issubclass(kind, tuple) else [each.name for each in fields(kind)]
    assert sorted([*names, *elsewhere]) == sorted(declared)


def test_a_checkpoint_of_each_format_is_read():
    progress = Progress(path=[[1], [2]], cost=1, expanded=7, iterations=[(1, 0), (2, 3)])
    common = {"memory": 99, "stage": 1, "stage_began": 4, "progress": PROGRESS, "traffic": 8}
    shape = {"words": 2, "branching": 3, "field_order": [1, 0], "wide_costs": True}
    new = documents.to_checkpoint({"plan": [METHOD], "shape": shape, **common})
    plan = [Method("dfs", "zero", depth=9, budget=5)]
    assert new == Checkpoint(plan, Shape(2, 3, (1, 0), True), 99, 1, 4, progress, traffic=8)
    assert documents.to_checkpoint(stored(documents.of_checkpoint(new))) == new
    old = upgrade.checkpoint({"methods": [METHOD], "words": 2, "branching": 3, **common})
    assert documents.to_checkpoint(old) == Checkpoint(
        plan, Shape(2, 3), 99, 1, 4, progress, traffic=8, upgraded=True
    )


@pytest.mark.parametrize(
    "old, engine, shards",
    [
        ({"bound": 1, "closed": []}, "best-first", None),
        ({"bound": 1, "parts": []}, "depth-first", None),
        ({"run": "f0", "shards": 2, **SHARDS}, "best-first", Shards("f0", 2, 12, True, 3, "ab")),
    ],
)
def test_an_old_snapshot_gets_its_kind(old, engine, shards):
    snapshot = documents.to_snapshot(upgrade.snapshot(old))
    assert snapshot == Snapshot(engine, old, shards)
    assert stored(documents.of_snapshot(snapshot)) == {
        "kind": "snapshot",
        "engine": engine,
        "content": old,
        "shards": shards and {"name": "f0", "total": 2, **SHARDS},
    }


def test_an_old_batch_is_taken_as_whole():
    batch = documents.to_batch(upgrade.batch({"method": METHOD, "temporary": True}, 4))
    new = {"kind": "batch", "method": METHOD, "positions": 4, "whole": True, "named": False}
    assert documents.of_batch(batch) == new | {"name": None}
