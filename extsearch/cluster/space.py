"""One search's states, spread over workers by a hash of each key's prefix.

It goes in rounds: each shard takes in its mail and works for a moment. Mail goes from worker to
worker as Dask's task results, and only small reports come here.
"""

import os
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from extsearch.cluster import worker
from extsearch.cluster.connection import Cluster
from extsearch.cluster.worker import Assignment, Report
from extsearch.engine.best_first.tracing import trace_across
from extsearch.engine.best_first.visit import Tally
from extsearch.runs.layout import Checkpoint
from extsearch_storage.store import Store

_LONG_ROUND, _SHORT_ROUND = 0.5, 0.04  # seconds; short while some shard waits for work


class ClusterSpace:
    def __init__(
        self,
        cluster: Cluster,
        workers: list[str],
        jobs: list[Assignment],
        store: Store,
        checkpoint: Checkpoint,
    ) -> None:
        """`workers` has the address for each shard."""
        self._cluster, self._workers = cluster, workers
        self._store, self._checkpoint = store, checkpoint
        self._run, self._share, saved = jobs[0].run, jobs[0].share, jobs[0].saved
        self._inside = jobs[0].inside is not None
        self._epoch: int = saved["epoch"] if saved else 0
        self._reports: list[Report] = []
        self._gather(
            [cluster.submit(at, worker.start, job) for at, job in zip(workers, jobs, strict=True)]
        )
        self._round(None)

    def _submit(self, shard: int, action: str, *arguments: Any) -> Any:
        return self._cluster.submit(
            self._workers[shard], worker.serve, self._run, action, *arguments
        )

    def _gather(self, futures: list[Any]) -> list[Any]:
        return self._cluster.gather(futures, self._workers)

    def _ask(self, shard: int, action: str, *arguments: Any) -> Any:
        return self._gather([self._submit(shard, action, *arguments)])[0]

    def _round(self, work: tuple[int, int, float] | None) -> None:
        parcels: list[list[Any]] = [[] for _ in self._workers]
        for sender, report in enumerate(self._reports):
            for recipient, size in report.mail.items():
                parcels[recipient].append(self._submit(sender, "collect", recipient))
                self._checkpoint.traffic += size
        steps = [self._submit(shard, "step", work, *mail) for shard, mail in enumerate(parcels)]
        self._reports = self._gather(steps)

    def seed(self, record: list[int], layer: int) -> None:
        self._ask(self._share.owner(record[0]), "seed", record, layer)
        self._round(None)

    def head(self) -> int | None:
        return min((each.head for each in self._reports if each.head is not None), default=None)

    def sizes(self) -> tuple[int, int]:
        return sum(r.open for r in self._reports), sum(r.closed for r in self._reports)

    def work(self, bound: int, best: int, seconds: float, stop: Callable[[], bool]) -> Tally:
        tally, deadline = Tally(), time.monotonic() + seconds
        while (head := self.head()) is not None and head <= bound and not stop():
            all_busy = all(report.busy for report in self._reports)
            self._round((bound, best, _LONG_ROUND if all_busy else _SHORT_ROUND))
            for report in self._reports:
                tally.add(report.tally)
            if any(report.commit_due for report in self._reports):
                self._store.request_commit()
            if tally.goal or self._store.is_due or time.monotonic() > deadline:
                break
        return tally

    def trace(self, record: list[int]) -> list[list[int]]:
        shards = range(len(self._workers))
        return trace_across([partial(self._ask, shard, "trace") for shard in shards], record)

    def snapshot(self) -> dict[str, Any]:
        self._round(None)  # no mail is left on its way
        self._store.finish_writing()  # the shards now give up the checkpoint before that one
        self._epoch, token = self._epoch + 1, os.urandom(8).hex()
        shards = range(len(self._workers))
        sizes = self._gather([self._submit(i, "checkpoint", self._epoch, token) for i in shards])
        self._checkpoint.shards = len(shards)
        self._checkpoint.bytes_elsewhere = 0 if self._inside else sum(sizes)
        return {
            "run": self._run,
            "shards": len(shards),
            "key_bits": self._share.key_bits,
            "inside": self._inside,
            "epoch": self._epoch,
            "token": token,
        }

    def close(self) -> None:
        self._cluster.tell_survivors(worker.stop, self._run)
