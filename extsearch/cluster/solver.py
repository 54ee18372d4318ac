"""The two uses of a cluster: one position in shards, or many positions side by side."""

from contextlib import ExitStack

from extsearch.cluster.searches import ClusterSearches
from extsearch.cluster.spread import Spread
from extsearch.runs import signals
from extsearch.runs.batch import Solve
from extsearch.runs.position import Solver
from extsearch.runs.settings import Settings
from extsearch.runs.store import RunStore


def open_solver(store: RunStore, settings: Settings, cleanup: ExitStack, address: str) -> Solve:
    is_many = store.wait_for(2)
    with signals.interruptible():
        if is_many:
            return Spread(store, settings, cleanup, address)
        return Solver(store, settings, cleanup, ClusterSearches(store, settings, cleanup, address))
