"""Finding kept stores, and removing them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from extsearch.puzzles.registry import UserCode
from extsearch.runs import places
from extsearch.runs.inspection import StoredRun
from extsearch_storage import folder as folders
from extsearch_storage.errors import Damaged, StoreError
from extsearch_storage.store import open_environment

DISPOSABLE = ("finished", "leftover")
_UNFINISHED = ("running", "interrupted", "aborted", "waiting")


@dataclass(frozen=True)
class Listing:
    store: str
    status: str  # one of the above, "partial" or "unreadable"
    bytes: int
    modified: float  # Unix time
    positions: int = 0
    puzzle: str | None = None
    error: str | None = None
    cut_short: bool = False  # the batch lacks positions of its input


def find_stores(named: Sequence[Path] = ()) -> Iterator[Listing]:
    """Each named folder is a store, or holds some. The default is all that have no name."""
    inside = ([folder] if _file_of(folder) else sorted(folder.glob("*/")) for folder in named)
    for candidates in inside if named else [places.unnamed()]:
        yield from (_describe(each, file) for each in candidates if (file := _file_of(each)))


def _file_of(folder: Path) -> Path | None:
    for name in folders.DATA, folders.UNFINISHED:
        with suppress(OSError):
            if (folder / name).is_file():
                return folder / name
    return None


def _is_leftover(folder: Path) -> bool:
    """Of a killed process: the scratch store of `verify`, or a store that was never finished."""
    is_scratch = folder.resolve() in map(Path.resolve, places.scratch_folders())
    return folders.was_claimed(folder) and (is_scratch or not (folder / folders.DATA).exists())


def _describe(folder: Path, file: Path) -> Listing:
    is_running, modified = folders.is_running(folder), file.stat().st_mtime
    size = folders.size(folder) if file.name == folders.DATA else file.stat().st_size
    try:
        with StoredRun(folder, UserCode()) as run:
            summaries = run.summaries()
    except StoreError as error:
        status = "running" if is_running else "leftover" if _is_leftover(folder) else "unreadable"
        return Listing(str(folder), status, size, modified, error=str(error))
    statuses = {"running"} if is_running else {summary.status for summary in summaries}
    cut_short = any(summary.cut_short for summary in summaries)
    otherwise = "partial" if cut_short else "finished"
    status = next((status for status in _UNFINISHED if status in statuses), otherwise)
    kind = next((s.problem["kind"] for s in summaries if "error" not in s.problem), None)
    return Listing(str(folder), status, size, modified, len(summaries), kind, None, cut_short)


def remove_store(folder: Path) -> None:
    """Refuses a running store, and a folder that is not ours. Other files in it stay."""
    try:
        if not _is_leftover(folder):
            open_environment(folder).close()
    except Damaged:
        if not folders.was_claimed(folder):
            raise StoreError(f"{folder} is not an extsearch store") from None
    folders.remove(folder, folders.claim(folder))


def remove_dead_scratch() -> None:
    for folder in places.scratch_folders():
        with suppress(StoreError, OSError):  # another `verify` is using it, or has removed it
            remove_store(folder)
