"""Reading a sharded store's shards: from the folders inside it, or through their workers."""

from collections.abc import Iterable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from extsearch.cluster.shard_store import PILES, missing_shard, read_snapshot, shard_folder
from extsearch.errors import InputError, missing_extra
from extsearch_storage import folder as folders
from extsearch_storage.store import Source, open_environment


def shard_sources(
    folder: Path, saved: dict[str, Any], address: str | None, stack: ExitStack
) -> list[tuple[Source, bytes, Any]]:
    """Each shard's source, the prefix of its piles, and its snapshot."""
    sources = _local(folder, saved, stack) if saved["inside"] else _remote(saved, address, stack)
    return [(source, PILES, read_snapshot(source, saved, i)) for i, source in enumerate(sources)]


def _local(folder: Path, saved: dict[str, Any], stack: ExitStack) -> Iterable[Source]:
    for index in range(saved["shards"]):
        shard = shard_folder(str(folder), saved["run"], index)
        if not (shard / folders.DATA).exists():
            raise missing_shard(saved["run"], index, saved["shards"], f"in {folder}")
        environment = stack.enter_context(closing(open_environment(shard)))
        running = folders.is_running(shard)
        yield stack.enter_context(environment.snapshot()) if running else environment


def _remote(saved: dict[str, Any], address: str | None, stack: ExitStack) -> Iterable[Source]:
    if not address:
        raise InputError("this store's shards are on a cluster: name it with --cluster")
    with missing_extra("cluster", "Clusters"):
        from extsearch.cluster.connection import connect
        from extsearch.cluster.searches import holders

    cluster = stack.enter_context(connect(address))
    for index, workers in enumerate(holders(cluster, None, saved)):
        yield _RemoteShard(cluster, workers, saved["run"], index)


class _RemoteShard:
    def __init__(self, cluster: Any, workers: list[str], run: str, index: int) -> None:
        self._cluster, self._worker, self._name = cluster, workers[:1], (run, index)

    def read(self, keys: Iterable[bytes]) -> list[bytes | None]:
        from extsearch.cluster.worker import read

        return self._cluster.on_each(self._worker, read, *self._name, list(keys))[0]
