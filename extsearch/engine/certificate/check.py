"""Choosing the closure test for a stored search."""

from extsearch.engine.best_first.problem import Problem
from extsearch.engine.best_first.stored_shard import StoredShard
from extsearch.engine.certificate.hash_closure import HashClosure
from extsearch.engine.certificate.sorted_closure import SortedClosure
from extsearch.options import Resources
from extsearch_storage.store import Store


def check_closure(
    problem: Problem,
    shards: list[StoredShard],
    length: int | None,
    resources: Resources,
    scratch: Store,
) -> int:
    """Test that no solution costs less than `length`, or for None that there is none. In a count
    every reachable state must be stored. Returns the number of members, or raises Refuted."""
    if problem.can_sort:
        return SortedClosure(problem, shards, scratch).check(resources)
    return HashClosure(problem, shards, scratch, length).check(resources)
