"""A Dask client that never waits in vain, and a cluster of our own on loopback."""

import asyncio
import logging
import re
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, wait
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import dask
import distributed

from extsearch.errors import InputError, ResourceError
from extsearch.runs.settings import Settings
from extsearch_storage import system

MAX_LOCAL_WORKERS = 256
_LOOPBACK = "127.0.0.1"
_POLL_SECONDS = 0.5
_FAREWELL_SECONDS = 3.0
_SILENT_SECONDS = 30.0  # a worker or scheduler that says nothing for so long is taken for lost
_LOST = (CancelledError, distributed.KilledWorker, distributed.client.ClosedClientError, OSError)


class Cluster:
    def __init__(self, client: distributed.Client, is_local: bool) -> None:
        self._client, self.is_local = client, is_local
        self._heard: dict[str, tuple[float, float]] = {}  # each last heartbeat, and when we saw it
        with _reporting_loss():
            self.workers = sorted(self._worker_states())
        if not self.workers:
            raise ResourceError("the cluster has no workers")

    def settings_for_workers(self, settings: Settings) -> Settings:
        """Local workers share this machine's cores."""
        threads = settings.threads
        if self.is_local and not threads:
            threads = max(settings.resources().threads // len(self.workers), 1)
        return Settings(settings.time_limit, settings.memory, settings.disk, threads)

    def require_our_version(self) -> None:
        """Dask hangs on a task that it cannot unpickle, and other code could pack other states."""
        ours = _version_reporter()
        found = self.on_all_now(ours)
        with _reporting_loss():
            found["the scheduler"] = self._ask(self._client.run_on_scheduler, ours)
        if others := [name for name, version in found.items() if version != ours()]:
            raise ResourceError(
                f"{others[0]} has another version of extsearch, or none: install the same one on "
                "every machine"
            )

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
        states, now = self._worker_states(), time.monotonic()
        for worker in workers:
            if worker not in states:
                raise ConnectionError(f"the worker at {worker} is gone")
            if states[worker]["status"] == "paused":
                raise ConnectionError(
                    f"Dask has paused the worker at {worker} at its memory limit: start it with "
                    "--memory-limit 0, and give extsearch --memory"
                )
            heartbeat = states[worker]["last_seen"]  # by the scheduler's clock, not ours
            if worker not in self._heard or self._heard[worker][0] != heartbeat:
                self._heard[worker] = heartbeat, now
            elif now - self._heard[worker][1] > _SILENT_SECONDS:
                raise ConnectionError(f"the worker at {worker} does not answer")

    def _worker_states(self) -> dict[str, Any]:
        scheduler = self._client.scheduler
        if not scheduler or self._client.status != "running":
            raise ConnectionError("the scheduler does not answer")
        return self._client.sync(scheduler.identity, callback_timeout=_SILENT_SECONDS)["workers"]

    def _ask(self, run: Any, *arguments: Any, seconds: float = _SILENT_SECONDS, **how: Any) -> Any:
        """Dask's `run` or `run_on_scheduler`, which by themselves have no time limit."""

        async def ask() -> Any:
            return await run(*arguments, **how)

        return self._client.sync(ask, callback_timeout=seconds)

    def on_each(
        self, workers: Sequence[str], function: Callable[..., Any], *arguments: Any
    ) -> list[Any]:
        return self.gather(
            [self.submit(worker, function, *arguments) for worker in workers], workers
        )

    def on_all_now(self, function: Callable[..., Any], *arguments: Any) -> dict[str, Any]:
        """What a quick function gives on each worker, busy or not."""
        with _reporting_loss():
            return self._ask(self._client.run, function, *arguments)

    def tell_survivors(self, function: Callable[..., Any], *arguments: Any) -> None:
        """Call a quick function on every worker that can still be reached, busy or not."""
        if self._client.status == "running":
            with suppress(*_LOST):
                run = self._client.run
                self._ask(run, function, *arguments, seconds=_FAREWELL_SECONDS, on_error="ignore")


def _version_reporter() -> Callable[[], str | None]:
    """Dask sends a nested function by value, so it runs where extsearch is old or missing."""

    def digest_of_source() -> str | None:
        import hashlib
        import importlib.util
        import pathlib

        digest = hashlib.sha256()
        for package in "extsearch", "extsearch_storage":
            if not (spec := importlib.util.find_spec(package)) or not spec.origin:
                return None
            for file in sorted(pathlib.Path(spec.origin).parent.rglob("*.py"), key=str):
                digest.update(file.read_text("utf-8").encode())
        return digest.hexdigest()

    return digest_of_source


@contextmanager
def _reporting_loss() -> Iterator[None]:
    try:
        yield
    except _LOST as error:
        raise ResourceError(f"the cluster failed: {str(error) or 'it does not answer'}") from error


@contextmanager
def connect(address: str) -> Iterator[Cluster]:
    """Join the scheduler at an address, with Dask's own TLS settings, or start `local:N`."""
    with ExitStack() as stack:
        logger = logging.getLogger("distributed")
        stack.callback(logger.setLevel, logger.level)
        logger.setLevel(logging.CRITICAL + 1)  # we report what matters, once
        is_local = address.partition(":")[0] == "local"
        target = _start_local(address, stack) if is_local else address
        try:
            client = stack.enter_context(distributed.Client(target, timeout=10))
        except (OSError, ValueError, TypeError) as error:
            raise ResourceError(f"cannot join the cluster at {address}: {error}") from error
        cluster = Cluster(client, is_local)
        if is_local:
            client.run(system.detach_from_ctrl_c)  # they must live to write a checkpoint
        else:
            cluster.require_our_version()
        yield cluster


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
