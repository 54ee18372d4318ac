"""Opening a shard: its kernels are compiled first, so that the memory which they take is known."""

from dataclasses import replace
from typing import Any

import numpy as np

from extsearch.domain.kernels import evaluate_all
from extsearch.engine.best_first.count import Count
from extsearch.engine.best_first.hash_visit import HashVisitor
from extsearch.engine.best_first.key_sets import warm_up
from extsearch.engine.best_first.limits import Limits, least_capacity
from extsearch.engine.best_first.order import Band
from extsearch.engine.best_first.problem import Problem
from extsearch.engine.best_first.ranges import Ranges
from extsearch.engine.best_first.search import BestFirst
from extsearch.engine.best_first.shard import Shard
from extsearch.engine.best_first.space import Space
from extsearch.engine.best_first.tracing import ancestors_among
from extsearch.engine.best_first.visit import Visit
from extsearch.engine.records import Layout
from extsearch.engine.search import Progress, Search
from extsearch.engine.table import Table
from extsearch.options import Resources
from extsearch_storage import codec
from extsearch_storage.store import Store

_compiled: set[tuple[Layout, bool, bool]] = set()


def open_search(
    problem: Problem,
    resources: Resources,
    store: Store,
    prefix: bytes,
    progress: Progress,
    saved: Any = None,
) -> Search:
    """A search in this process, with its piles under a prefix of the store."""
    shard = open_shard(problem, resources, store, prefix, saved)
    return search_in(shard, problem, progress, saved)


def search_in(space: Space, problem: Problem, progress: Progress, saved: Any = None) -> Search:
    return (Count if problem.method.count else BestFirst)(problem, space, progress, saved)


def open_shard(
    problem: Problem, resources: Resources, store: Store, prefix: bytes, saved: Any = None
) -> Shard:
    compile_kernels(problem)
    limits = Limits.within(resources, problem.layout.width, problem.branching)
    store.allow_pending(limits.pending_bytes)
    return Shard(problem, limits, store, prefix, saved)


def compile_kernels(problem: Problem) -> None:
    """Call each kernel with next to nothing to do."""
    layout, capacity = problem.layout, least_capacity(problem.branching)
    if problem.evaluate:
        evaluate_all(problem.evaluate, np.empty((0, layout.words), np.uint64))
    if (kind := (layout, problem.expand.interpreted, problem.can_sort)) in _compiled:
        return
    visitor, table = (
        HashVisitor(problem, capacity, lambda records: []),
        Table.empty(capacity, layout),
    )
    visit = Visit(0, Ranges.whole(layout.words), capacity, Band(0), best=0, batch=1)
    visitor.run(replace(visit, table=table), lambda: False)
    visitor.run(replace(visit, closed=[np.eye(2, layout.width, dtype=np.uint64)]), lambda: False)
    ancestors_among(problem, table.filled, [0] * layout.width)
    codec.compile_kernels()
    if problem.can_sort:
        warm_up(problem)
    _compiled.add(kind)
