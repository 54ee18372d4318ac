"""Finding kept stores, and removing them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from extsearch.runs import layout
from extsearch.runs.inspection import inspect
from extsearch_storage import folder as folders
from extsearch_storage.errors import Damaged, StoreError
from extsearch_storage.store import open_environment

_UNFINISHED = ("running", "interrupted", "aborted", "waiting")


@dataclass(frozen=True)
class Listing:
    store: str
    status: str  # running, interrupted, aborted, finished or unreadable
    bytes: int
    modified: float  # Unix time
    positions: int = 0
    puzzle: str | None = None
    error: str | None = None


def find_stores(places: Sequence[Path] = ()) -> Iterator[Listing]:
    """Each place is a store, or a folder of stores. The default is the cache folder."""
    for place in places or [layout.cache_folder()]:
        files = [place / folders.DATA, *sorted(place.glob(f"*/{folders.DATA}"))]
        stores = [file.parent for file in files if file.is_file()]
        yield from map(_describe, stores[:1] if place in stores else stores)


def _describe(folder: Path) -> Listing:
    facts = folders.size(folder), (folder / folders.DATA).stat().st_mtime
    try:
        with inspect(folder) as run:
            summaries = run.summaries()
    except StoreError as error:
        status = "running" if folders.is_running(folder) else "unreadable"
        return Listing(str(folder), status, *facts, error=str(error))
    statuses = {summary.status for summary in summaries}
    if folders.is_running(folder):
        statuses.add("running")
    status = next((status for status in _UNFINISHED if status in statuses), "finished")
    kind = next((s.problem["kind"] for s in summaries if "kind" in s.problem), None)
    return Listing(str(folder), status, *facts, len(summaries), kind)


def remove_store(folder: Path) -> None:
    """Refuses a running store, and a folder that is not ours. Other files in it stay."""
    try:
        open_environment(folder).close()
    except Damaged:
        if not folders.was_claimed(folder):
            raise StoreError(f"{folder} is not an extsearch store") from None
    claim = folders.claim(folder)
    folders.remove(folder)
    claim.release()
