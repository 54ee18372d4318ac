"""What a run keeps in a store, and under which keys. docs/store-format.md describes it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import platformdirs

from extsearch.domain.shape import Shape
from extsearch.engine.search import Progress
from extsearch.events import Result
from extsearch.options import Method
from extsearch_storage.errors import Damaged
from extsearch_storage.store import Source, document

BATCH = b"batch"  # the method asked for, and whether the store is temporary
COUNT = b"count"  # of positions
PROBLEMS = b"problem"


def _numbered(name: bytes, position: int) -> bytes:
    return name + position.to_bytes(8)


def problem_key(position: int) -> bytes:
    return _numbered(PROBLEMS, position)


def result_key(position: int) -> bytes:
    return _numbered(b"result", position)


def search_prefix(position: int) -> bytes:
    return _numbered(b"search", position)


def checkpoint_key(position: int) -> bytes:
    return search_prefix(position) + b"checkpoint"


def snapshot_key(position: int) -> bytes:
    return search_prefix(position) + b"snapshot"


def piles_prefix(position: int, stage: int) -> bytes:
    return search_prefix(position) + b"piles" + stage.to_bytes(1)


def cache_folder() -> Path:
    """Where stores go that were given no name."""
    return platformdirs.user_cache_path("extsearch") / "stores"


@dataclass
class Checkpoint:
    """One position's search, but for its snapshot: small enough to read at once."""

    methods: list[Method]
    words: int  # of a state; a user's plain puzzle can outgrow this and the next
    branching: int
    memory: int  # of the first run, which sized the heuristic's tables
    field_order: list[int] = field(default_factory=list)
    wide_costs: bool = False
    stage: int = 0  # the method in use
    stage_began: int = 0  # expansions
    progress: Progress = field(default_factory=Progress)
    dead_end_rules: list[str] = field(default_factory=list)
    shards: int = 0  # on a cluster
    bytes_elsewhere: int = 0  # in shards on other machines
    traffic: int = 0  # bytes sent between workers
    written: float = 0.0  # Unix time

    @property
    def method(self) -> Method:
        return self.methods[self.stage]

    @property
    def shape(self) -> Shape:
        return Shape(self.words, self.branching, tuple(self.field_order), self.wide_costs)

    def next_stage(self) -> None:
        self.stage, self.stage_began = self.stage + 1, self.progress.expanded
        self.progress.verdict, self.progress.open, self.progress.closed = None, 0, 0
        self.shards = self.bytes_elsewhere = 0

    def repeat_with(self, shape: Shape) -> None:
        """Make the next stage this one again, with more room for a state and its successors."""
        self.methods.insert(self.stage, self.method)
        self.words, self.branching, _, self.wide_costs = shape
        self.progress.path = self.progress.cost = self.progress.by_depth = None

    def as_json(self) -> dict[str, Any]:
        methods = [vars(method) for method in self.methods]
        return {**vars(self), "methods": methods, "progress": vars(self.progress)}


def required(source: Source, key: bytes) -> Any:
    content = document(source, key)
    if content is None:
        raise Damaged("a document is missing")
    return content


def _with_pairs(fields: dict[str, Any]) -> dict[str, Any]:
    return {**fields, "iterations": [tuple(pair) for pair in fields["iterations"]]}


def read_checkpoint(source: Source, position: int) -> Checkpoint | None:
    if not (fields := document(source, checkpoint_key(position))):
        return None
    fields["methods"] = [Method(**method) for method in fields["methods"]]
    fields["progress"] = Progress(**_with_pairs(fields["progress"]))
    return Checkpoint(**fields)


def read_result(source: Source, position: int) -> Result | None:
    fields = document(source, result_key(position))
    return fields and Result(**_with_pairs(fields))
