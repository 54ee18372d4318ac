"""The JSON documents in a store, as docs/store-format.md describes them.

Every stored name is spelt out here, so that no change elsewhere can alter the format unnoticed.
A name that a document lacks takes its class's default.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple, TypeAlias

from extsearch.domain.shape import Shape
from extsearch.engine.search import Progress
from extsearch.events import Result
from extsearch.options import Method
from extsearch.runs.checkpoint import Checkpoint, Shards, Snapshot

Document: TypeAlias = dict[str, Any]

# fmt: off
METHOD = ("search", "heuristic", "weight", "depth", "count", "by_depth", "budget")
SHAPE = ("words", "branching", "field_order", "wide_costs", "labelled")
SHARDS = ("name", "total", "key_bits", "inside", "epoch", "token")
PROGRESS = (
    "verdict", "path", "cost", "lower_bound", "expanded", "generated", "evaluated", "h_sum",
    "seconds", "iterations", "open", "closed", "states", "by_depth",
)
CHECKPOINT = (
    "memory", "stage", "stage_began", "dead_end_rules", "shards", "bytes_elsewhere", "traffic",
    "written", "upgraded",
)
RESULT = (
    "position", "verdict", "moves", "notation", "cost", "optimal", "lower_bound", "expanded",
    "generated", "evaluated", "mean_h", "seconds", "iterations", "states", "by_depth", "note",
    "error",
)
# fmt: on


class Batch(NamedTuple):
    request: Method  # as the user gave it, before a puzzle made a plan of it
    positions: int
    whole: bool  # the input has ended, and all of its positions are stored
    named: bool  # with --store
    name: str | None  # random; formats 1 and 2 have none


def _write(value: object, names: Iterable[str]) -> Document:
    return {name: getattr(value, name) for name in names}


def _read(document: Document, names: Iterable[str]) -> Document:
    fields = {name: document[name] for name in names if name in document}
    if "iterations" in fields:  # JSON has no tuples
        fields["iterations"] = [tuple(pair) for pair in fields["iterations"]]
    if "field_order" in fields:
        fields["field_order"] = tuple(fields["field_order"])
    return fields


def of_method(method: Method) -> Document:
    return _write(method, METHOD)


def _to_method(document: Document) -> Method:
    return Method(**_read(document, METHOD))


def of_batch(batch: Batch) -> Document:
    return {
        "kind": "batch",
        "method": of_method(batch.request),
        "positions": batch.positions,
        "whole": batch.whole,
        "named": batch.named,
        "name": batch.name,
    }


def to_batch(document: Document) -> Batch:
    request, name = _to_method(document["method"]), document.get("name")
    return Batch(request, document["positions"], document["whole"], document["named"], name)


def of_invalid_position(error: Exception) -> Document:
    """Any other position's document is its puzzle's description, which has a kind too."""
    return {"kind": "invalid", "error": str(error)}


def of_result(result: Result) -> Document:
    return {"kind": "result", **_write(result, RESULT)}


def to_result(document: Document) -> Result:
    return Result(**_read(document, RESULT))


def of_checkpoint(checkpoint: Checkpoint) -> Document:
    return {
        "kind": "checkpoint",
        "plan": [of_method(method) for method in checkpoint.plan],
        "shape": _write(checkpoint.shape, SHAPE),
        "progress": _write(checkpoint.progress, PROGRESS),
        **_write(checkpoint, CHECKPOINT),
    }


def to_checkpoint(document: Document) -> Checkpoint:
    return Checkpoint(
        plan=[_to_method(method) for method in document["plan"]],
        shape=Shape(**_read(document["shape"], SHAPE)),
        progress=Progress(**_read(document["progress"], PROGRESS)),
        **_read(document, CHECKPOINT),
    )


def of_snapshot(snapshot: Snapshot) -> Document:
    return {
        "kind": "snapshot",
        "engine": snapshot.engine,
        "content": snapshot.content,
        "shards": snapshot.shards and _write(snapshot.shards, SHARDS),
    }


def to_snapshot(document: Document) -> Snapshot:
    shards = document["shards"] and Shards(**_read(document["shards"], SHARDS))
    return Snapshot(document["engine"], document["content"], shards)
