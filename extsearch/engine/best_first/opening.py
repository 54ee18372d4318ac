"""Opening a shard: its kernels are compiled first, so that the memory which they take is known."""

from typing import Any

import numpy as np

from extsearch.domain.kernels import evaluate_all
from extsearch.engine.best_first.limits import Limits, least_capacity
from extsearch.engine.best_first.problem import Problem
from extsearch.engine.best_first.ranges import Ranges
from extsearch.engine.best_first.shard import Shard
from extsearch.engine.best_first.tracing import ancestors_among
from extsearch.engine.best_first.visit import Job, Visitor
from extsearch.engine.table import Table
from extsearch.options import Resources
from extsearch_storage import codec
from extsearch_storage.store import Store

_compiled: set[tuple[int, bool]] = set()


def open_shard(
    problem: Problem, resources: Resources, store: Store, prefix: bytes, saved: Any = None
) -> Shard:
    compile_kernels(problem)
    limits = Limits.within(resources, problem.words, problem.branching)
    store.allow_pending(limits.pending_bytes)
    return Shard(problem, limits, store, prefix, saved)


def compile_kernels(problem: Problem) -> None:
    """Call each kernel with nothing to do."""
    if problem.evaluate:
        evaluate_all(problem.evaluate, np.empty((0, problem.words), np.uint64))
    if (kind := (problem.words, problem.expand.interpreted)) in _compiled:
        return
    capacity, words = least_capacity(problem.branching), problem.words
    visitor, table = Visitor(problem, capacity, lambda records: []), Table.empty(capacity, words)
    visitor.visit(Job(0, Ranges.whole(words), table, [], [], 0, 0, 1), lambda: False)
    visitor.split_stored([np.eye(2, words + 1, dtype=np.uint64)])
    ancestors_among(problem, table.filled, [0] * (words + 1))
    codec.compile_kernels()
    _compiled.add(kind)
