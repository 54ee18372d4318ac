"""A store's folder: which files are ours, who is writing, and whether LMDB can live there."""

import time
from contextlib import suppress
from pathlib import Path

import filelock
import psutil

from extsearch_storage import disk, system
from extsearch_storage.errors import StoreError

DATA = "data.mdb"
UNFINISHED = "new.mdb"  # the data file until its first commit
READERS = "lock.mdb"  # where they tell the writer which commit they are reading
SHARD = "shard-"  # begins the name of a store that is part of the one around it
_RUN_LOCK = "run.lock"
_NETWORK_FILE_SYSTEMS = {
    *("9p", "afpfs", "afs", "beegfs", "ceph", "cifs", "davfs", "glusterfs", "gpfs", "lustre"),
    *("nfs", "nfs4", "rclone", "s3fs", "smb3", "smbfs", "sshfs", "webdav"),
}


def require_local(folder: Path) -> None:
    real = folder.resolve()
    mounts = [m for m in psutil.disk_partitions(all=True) if real.is_relative_to(m.mountpoint)]
    nearest = max(reversed(mounts), key=lambda mount: len(mount.mountpoint), default=None)
    if nearest and nearest.fstype.removeprefix("fuse.") in _NETWORK_FILE_SYSTEMS:
        raise StoreError(
            f"{folder} is on a network file system ({nearest.fstype}), where LMDB can corrupt "
            "a store: use a local disk"
        )


def require_store(folder: Path) -> None:
    if not folder.exists():
        raise StoreError(f"{folder} does not exist")
    if not (folder / DATA).is_file():
        raise StoreError(f"{folder} is not a store: it has no {DATA}")
    require_local(folder)


def require_vacant(folder: Path) -> None:
    if not folder.exists():
        return
    if not folder.is_dir():
        raise StoreError(f"{folder} is a file, and a store is a folder")
    if is_running(folder):
        raise _busy(folder)
    if (folder / DATA).exists():
        raise StoreError(
            f"{folder} already holds a search: go on with `extsearch resume`, remove it with "
            "`extsearch stores --remove`, or choose another folder"
        )
    if any(entry.name not in (UNFINISHED, _RUN_LOCK) for entry in folder.iterdir()):
        raise StoreError(f"{folder} holds other files: choose a new or empty folder")


def _busy(folder: Path) -> StoreError:
    return StoreError(f"{folder} is in use by a running search")


def claim(folder: Path) -> filelock.BaseFileLock:
    """Become the only writer. LMDB itself excludes others just for one transaction."""
    lock = filelock.FileLock(folder / _RUN_LOCK, thread_local=False, preserve_lock_file=True)
    try:
        disk.current.make_folder(folder)
        lock.acquire(timeout=0.5)  # `is_running` holds it for an instant
    except filelock.Timeout:
        raise _busy(folder) from None
    except OSError as error:
        raise StoreError(f"cannot write to {folder}: {error.strerror}") from error
    return lock


def is_running(folder: Path) -> bool:
    """Whether a writer has its claim. To ask takes no right to write."""
    with suppress(OSError), (folder / _RUN_LOCK).open("rb") as file:
        for _ in range(5):  # another process may be asking too
            if filelock.lock_descriptor(file.fileno(), blocking=False):
                filelock.unlock_descriptor(file.fileno())
                return False
            time.sleep(0.005)
        return True
    return False


def remove(folder: Path, claim: filelock.BaseFileLock | None = None) -> None:
    """Delete our files, and the folder if nothing else is in it. This ends the caller's claim."""
    for shard in folder.glob(f"{SHARD}*"):
        if was_claimed(shard) and not shard.is_symlink():
            remove(shard)
    for name in (DATA, UNFINISHED, READERS):
        disk.current.remove(folder / name)
    system.delete_held_lock(folder / _RUN_LOCK, claim.release if claim else lambda: None)
    if not folder.is_symlink() and not any(folder.iterdir()):
        folder.resolve().rmdir()


def was_claimed(folder: Path) -> bool:
    return (folder / _RUN_LOCK).exists()


def size(folder: Path) -> int:
    """Of a store's data, with the shards inside it."""
    return sum(file.stat().st_size for file in [folder / DATA, *folder.glob(f"{SHARD}*/{DATA}")])
