"""Every write that a crash can interrupt. Tests replace the disk, to fail writes or lose them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from extsearch_storage import system

if TYPE_CHECKING:
    import lmdb


class Disk:
    """A commit is durable when it returns. A change to a folder is not, until that is synced."""

    def make_folder(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)

    def commit(self, file: Path, transaction: "lmdb.Transaction") -> None:
        transaction.commit()

    def rename(self, file: Path, new_file: Path) -> None:
        file.rename(new_file)

    def remove(self, file: Path) -> None:
        file.unlink(missing_ok=True)

    def sync_folder(self, folder: Path) -> None:
        system.sync_folder(folder)


current = Disk()


@contextmanager
def replaced_by(other: Disk) -> Iterator[None]:
    """For every store and thread of this process."""
    global current
    before, current = current, other
    try:
        yield
    finally:
        current = before
