"""Reading a sharded store's shards: from the folders inside it, or through their workers."""

from collections.abc import Iterable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from extsearch.cluster.shard_store import PILES, missing_shard, read_snapshot, shard_folder
from extsearch.errors import InputError, missing_extra
from extsearch.runs.checkpoint import Shards
from extsearch_storage import folder as folders
from extsearch_storage.store import Source, open_environment


def open_shards(
    address: str | None, main: Path, shards: Shards, stack: ExitStack
) -> list[tuple[Source, bytes, Any]]:
    """Each shard's source, the prefix of its piles, and its snapshot."""
    sources = (
        _local(main, shards, stack) if shards.inside else _remote(address, main, shards, stack)
    )
    return [(source, PILES, read_snapshot(source, shards, i)) for i, source in enumerate(sources)]


def _local(main: Path, shards: Shards, stack: ExitStack) -> Iterable[Source]:
    for index in range(shards.total):
        folder = shard_folder(main, shards, index)
        if not (folder / folders.DATA).exists():
            raise missing_shard(main, shards, index)
        environment = stack.enter_context(closing(open_environment(folder)))
        yield stack.enter_context(environment.transaction())


def _remote(address: str | None, main: Path, shards: Shards, stack: ExitStack) -> Iterable[Source]:
    if not address:
        raise InputError("this store's shards are on a cluster: name it with --cluster")
    with missing_extra("cluster", "Clusters"):
        from extsearch.cluster.connection import connect
        from extsearch.cluster.searches import holders
        from extsearch.cluster.worker import stop_reading

    cluster = stack.enter_context(connect(address))
    stack.callback(cluster.tell_survivors, stop_reading, shards.name)
    for index, workers in enumerate(holders(cluster, main, shards)):
        yield _RemoteShard(cluster, workers[0], (main, shards, index))


class _RemoteShard:
    def __init__(self, cluster: Any, worker: str, which: tuple[Path, Shards, int]) -> None:
        self._cluster, self._worker, self._which = cluster, worker, which

    def read(self, keys: Iterable[bytes]) -> list[bytes | None]:
        from extsearch.cluster.worker import read

        return self._cluster.on_each([self._worker], read, *self._which, list(keys))[0]
