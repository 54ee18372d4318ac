"""A Dask client that notices a lost worker, and a cluster of our own on loopback."""

import asyncio
import logging
import os
import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, wait
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import dask
import distributed
import psutil

from extsearch.errors import InputError, ResourceError

MAX_LOCAL_WORKERS = 256
_LOOPBACK = "127.0.0.1"
_POLL_SECONDS = 0.5
_LOST = (CancelledError, distributed.KilledWorker, distributed.client.ClosedClientError, OSError)


class Cluster:
    def __init__(self, client: distributed.Client, is_local: bool) -> None:
        self._client, self.is_local = client, is_local
        self.workers = sorted(client.nthreads())
        if not self.workers:
            raise ResourceError("the cluster has no workers")

    def threads_each(self, asked: int | None) -> int | None:
        """Local workers share this machine's cores."""
        cores = len(psutil.Process().cpu_affinity())
        return asked or (max(cores // len(self.workers), 1) if self.is_local else None)

    def submit(self, worker: str, function: Callable[..., Any], *arguments: Any) -> Any:
        """The task runs on that worker and no other. A future among the arguments is fetched
        straight from the worker that holds it."""
        with _reporting_loss():
            return self._client.submit(function, *arguments, workers=[worker], pure=False)

    def some_done(self, futures: Sequence[Any], workers: Sequence[str]) -> list[Any]:
        """Wait a moment for any of the futures. Dask would wait for ever for a lost worker."""
        with _reporting_loss():
            try:
                return list(distributed.wait(futures, _POLL_SECONDS, "FIRST_COMPLETED").done)
            except TimeoutError:
                self._require(workers)
                return []

    def gather(self, futures: Sequence[Any], workers: Sequence[str]) -> list[Any]:
        while waiting := [future for future in futures if not future.done()]:
            self.some_done(waiting, workers)
        with _reporting_loss():  # a worker can still die before it has handed its result over
            fetching = self._client.gather(futures, asynchronous=True)
            loop: Any = self._client.loop
            results = asyncio.run_coroutine_threadsafe(fetching, loop.asyncio_loop)
            try:
                while not wait([results], _POLL_SECONDS).done:
                    self._require(workers)
                return results.result()
            finally:
                results.cancel()

    def _require(self, workers: Sequence[str]) -> None:
        if self._client.status != "running":
            raise ConnectionError("the scheduler does not answer")
        if lost := set(workers) - set(self._client.nthreads()):
            raise ConnectionError(f"the worker at {min(lost)} is gone")

    def on_each(
        self, workers: Sequence[str], function: Callable[..., Any], *arguments: Any
    ) -> list[Any]:
        return self.gather(
            [self.submit(worker, function, *arguments) for worker in workers], workers
        )

    def tell_survivors(self, function: Callable[..., Any], *arguments: Any) -> None:
        """Call a quick function on every worker that can still be reached, busy or not."""
        if self._client.status == "running":
            with suppress(*_LOST):
                self._client.run(function, *arguments, on_error="ignore")


@contextmanager
def _reporting_loss() -> Iterator[None]:
    try:
        yield
    except _LOST as error:
        raise ResourceError(f"the cluster failed: {error or type(error).__name__}") from error


@contextmanager
def connect(address: str) -> Iterator[Cluster]:
    """Join the scheduler at an address, with Dask's own TLS settings, or start `local:N`."""
    with ExitStack() as stack:
        logger = logging.getLogger("distributed")
        stack.callback(logger.setLevel, logger.level)
        logger.setLevel(logging.CRITICAL + 1)  # we report what matters, once
        is_local = address.startswith("local") and not address.startswith("localhost")
        target = _start_local(address, stack) if is_local else address
        try:
            client = stack.enter_context(distributed.Client(target, timeout=10))
        except (OSError, ValueError, TypeError) as error:
            raise ResourceError(f"cannot join the cluster at {address}: {error}") from error
        if is_local:
            client.run(os.setpgrp)  # Ctrl-C must leave the workers alive to write a checkpoint
        yield Cluster(client, is_local)


def _start_local(address: str, stack: ExitStack) -> distributed.LocalCluster:
    count = re.fullmatch(r"local:(\d+)", address)
    if not count or not 1 <= int(count[1]) <= MAX_LOCAL_WORKERS:
        raise InputError(f"write local:N with N from 1 to {MAX_LOCAL_WORKERS}, not {address}")
    quiet = {
        "distributed.worker.profile.enabled": False,
        "distributed.admin.system-monitor.interval": "5s",
        "temporary-directory": stack.enter_context(tempfile.TemporaryDirectory()),
    }
    stack.enter_context(dask.config.set(quiet))
    cluster = distributed.LocalCluster(
        n_workers=int(count[1]),
        threads_per_worker=1,
        memory_limit=0,  # each keeps to --memory by itself
        host=_LOOPBACK,
        dashboard_address=f"{_LOOPBACK}:0",
        worker_dashboard_address=f"{_LOOPBACK}:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=logging.CRITICAL + 1,
    )
    return stack.enter_context(cluster)
