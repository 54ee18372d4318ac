"""A shard's own store, on its worker's disk.

A checkpoint counts once the main store names it, which is after every shard has written it. So a
shard keeps two: each commit leaves the one before it whole.
"""

from pathlib import Path
from typing import Any

from extsearch.runs import layout
from extsearch_storage import folder as folders
from extsearch_storage.errors import StoreError
from extsearch_storage.store import Source, Store, StoreLimits, document

PILES = b"piles"


def shard_folder(inside: str | None, run: str, index: int) -> Path:
    """Inside the main store for a cluster of our own, else in the worker's cache folder."""
    return Path(inside or layout.cache_folder()) / f"{folders.SHARD}{run}-{index}"


def shards_here(inside: str | None, run: str, shards: int) -> list[int]:
    return [i for i in range(shards) if (shard_folder(inside, run, i) / folders.DATA).exists()]


def missing_shard(run: str, index: int, shards: int, where: str) -> StoreError:
    name = shard_folder(None, run, index).name
    return StoreError(f"shard {index + 1} of {shards} is missing: {name} is not {where}")


def _key(epoch: int) -> bytes:
    return b"snapshot" + bytes([epoch % 2])


def read_snapshot(source: Source, saved: dict[str, Any], index: int) -> Any:
    snapshot = document(source, _key(saved["epoch"]))
    if not snapshot or snapshot["token"] != saved["token"]:
        name = shard_folder(None, saved["run"], index).name
        raise StoreError(f"{name} does not hold the checkpoint that the main store names")
    return snapshot


class ShardStore(Store):
    def __init__(self, folder: Path, limits: StoreLimits) -> None:
        super().__init__(folder, limits)
        self._unused: list[bytes] = []

    def delete(self, key: bytes) -> None:
        if not self._forget(key):
            self._unused.append(key)

    def checkpoint(self, epoch: int, token: str, snapshot: dict[str, Any]) -> None:
        self.put_document(_key(epoch), {**snapshot, "token": token})
        self.commit()
        while self._unused:  # for the next commit
            super().delete(self._unused.pop())
        self._pending_bytes = 0  # which they do not make due

    def read_committed(self, keys: list[bytes]) -> list[bytes | None]:
        assert self._environment
        return self._environment.read(keys)
