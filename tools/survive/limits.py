"""Limits under which a search of a few thousand states behaves like one of billions."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest import mock

from extsearch.engine.best_first.limits import Limits, least_capacity

_for_good = ExitStack()


@contextmanager
def tiny_limits(records: int = 512, pending: int = 100_000) -> Iterator[None]:
    """So many records in a range, and so many bytes of changes in a commit."""

    def within(resources: Any, width: int, branching: int) -> Limits:
        size = max(records, least_capacity(branching))
        return Limits(resources.threads, size, size, size, 3 * size * 8 * width, pending)

    with mock.patch.object(Limits, "within", within):
        yield


def dask_setup(worker: object) -> None:
    """A Dask worker that preloads this module makes nearly every round a checkpoint."""
    _for_good.enter_context(tiny_limits(4096, 50_000))
