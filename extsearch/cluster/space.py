"""One search's states, spread over workers by a hash of each key's prefix.

It goes in rounds: each shard takes in its mail and works for a moment. Only small reports come
here.
"""

import os
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from extsearch.cluster import worker
from extsearch.cluster.connection import Cluster
from extsearch.cluster.worker import Round, ShardReport, ShardServer, ShardSetup
from extsearch.engine.best_first.order import Band
from extsearch.engine.best_first.ownership import Share
from extsearch.engine.best_first.tracing import trace_across
from extsearch.engine.best_first.visit import Tally
from extsearch.runs.store import RunStore

_LONG_ROUND, _SHORT_ROUND = 0.5, 0.04  # seconds; short while some shard waits for work


class ClusterSpace:
    def __init__(self, cluster: Cluster, setup: ShardSetup, store: RunStore) -> None:
        """`setup` is the first shard's."""
        self._cluster, self._workers = cluster, setup.workers
        self._store, self._checkpoint = store, setup.checkpoint
        self.shards = setup.shards
        self._reports: list[ShardReport] = []
        self._setup = setup

    def start(self) -> None:
        starts = [
            self._cluster.submit(address, worker.start, replace(self._setup, index=index))
            for index, address in enumerate(self._workers)
        ]
        self._gather(starts)
        self._round(None)

    def _submit(self, shard: int, method: Callable[..., Any], *arguments: Any) -> Any:
        address = self._workers[shard]
        return self._cluster.submit(address, worker.serve, self.shards.name, method, *arguments)

    def _gather(self, futures: list[Any]) -> list[Any]:
        return self._cluster.gather(futures, self._workers)

    def _ask(self, shard: int, method: Callable[..., Any], *arguments: Any) -> Any:
        return self._gather([self._submit(shard, method, *arguments)])[0]

    def _round(self, work: Round | None) -> None:
        """One task for each shard: it takes in its mail, works, and sends mail."""
        self._reports = self._cluster.on_each(self._workers, worker.step, self.shards.name, work)
        self._checkpoint.traffic += sum(report.bytes_sent for report in self._reports)

    def seed(self, record: list[int], bucket: int) -> None:
        owner = Share(0, self.shards.total, self.shards.key_bits).owner(record[0])
        self._ask(owner, ShardServer.seed, record, bucket)
        self._round(None)

    def head(self) -> int | None:
        return min((each.head for each in self._reports if each.head is not None), default=None)

    def sizes(self) -> tuple[int, int]:
        return sum(r.open for r in self._reports), sum(r.closed for r in self._reports)

    def work(self, band: Band, best: int, seconds: float, stop: Callable[[], bool]) -> Tally:
        tally, deadline = Tally(), time.monotonic() + seconds
        while True:  # once at least, since only the shards know of a purge's work
            all_busy = all(report.busy for report in self._reports)
            self._round(Round(band, best, _LONG_ROUND if all_busy else _SHORT_ROUND))
            for report in self._reports:
                tally.add(report.tally)
            if any(report.commit_due for report in self._reports):
                self._store.request_commit()
                break
            is_done = (head := self.head()) is None or head > band.last
            if is_done or tally.goal or stop() or time.monotonic() > deadline:
                break
        return tally

    def trace(self, record: list[int]) -> list[list[int]]:
        tracers = [partial(self._ask, i, ShardServer.trace) for i in range(self.shards.total)]
        return trace_across(tracers, record)

    def snapshot(self) -> dict[str, Any]:
        """The first phase of a checkpoint: each shard commits, and keeps its own snapshot."""
        self._round(None)  # no mail is left on its way
        self._store.finish_writing()  # the shards now give up the checkpoint before that one
        shards = self.shards._replace(epoch=self.shards.epoch + 1, token=os.urandom(8).hex())
        commits = [self._submit(i, ShardServer.checkpoint, shards) for i in range(shards.total)]
        sizes = self._gather(commits)
        self.shards = shards
        self._checkpoint.shards = shards.total
        self._checkpoint.bytes_elsewhere = 0 if shards.inside else sum(sizes)
        return {}

    def close(self) -> None:
        self._cluster.tell_survivors(worker.stop, self.shards.name)
