"""A shard's own store, on its worker's disk.

A checkpoint counts once the main store names it, which is after every shard has written it. So a
shard keeps two: each commit leaves the one before it whole.
"""

from pathlib import Path
from typing import Any

from extsearch.runs import places, upgrade
from extsearch.runs.checkpoint import Shards
from extsearch_storage import folder as folders
from extsearch_storage.errors import StoreError
from extsearch_storage.store import Source, Store, document

PILES = b"piles"


def shard_folder(main: Path, shards: Shards, index: int) -> Path:
    """Inside the main store for a cluster of our own, else in this machine's cache folder."""
    parent = main if shards.inside else places.cache_folder()
    return parent / f"{folders.SHARD}{shards.name}-{index}"


def shards_here(main: Path, shards: Shards) -> list[int]:
    files = (shard_folder(main, shards, index) / folders.DATA for index in range(shards.total))
    return [index for index, file in enumerate(files) if file.exists()]


def remove_shards_here(main: Path, shards: Shards) -> None:
    for index in shards_here(main, shards):
        folders.remove(shard_folder(main, shards, index))


def missing_shard(main: Path, shards: Shards, index: int) -> StoreError:
    name = shard_folder(main, shards, index).name
    where = f"in {main}" if shards.inside else "on any worker"
    return StoreError(f"shard {index + 1} of {shards.total} is missing: {name} is not {where}")


def _key(epoch: int) -> bytes:
    return b"snapshot" + bytes([epoch % 2])


def read_snapshot(source: Source, shards: Shards, index: int) -> dict[str, Any]:
    """The engine's snapshot of one shard, from the commit that the main store names."""
    found = document(source, _key(shards.epoch))
    if found and "kind" not in found:
        found = upgrade.shard_commit(found)
    if not found or found["token"] != shards.token:
        raise StoreError(
            f"{folders.SHARD}{shards.name}-{index} does not hold the checkpoint that the main "
            "store names"
        )
    return found["content"]


def commit_snapshot(store: Store, shards: Shards, snapshot: dict[str, Any]) -> None:
    if not store.on_disk:
        store.create()
    commit = {"kind": "shard", "token": shards.token, "content": snapshot}
    store.put_document(_key(shards.epoch), commit)
    store.commit()
