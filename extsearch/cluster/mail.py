"""Mail between shards. It goes straight from worker to worker, and the scheduler never hears of it.

As in Dask's own shuffle, each worker gets one more handler for remote calls.
"""

import asyncio
from collections import deque
from collections.abc import Iterator
from typing import Any

import numpy as np
from distributed import get_worker

from extsearch_storage import codec
from extsearch_storage.piles import Piece, pack_blocks

_DELIVERY_SECONDS = 60.0

_inboxes: dict[str, deque[bytes]] = {}  # by name


class Inbox:
    """Its name is new at each opening of a search, so mail from an abandoned one goes nowhere."""

    def __init__(self, name: str) -> None:
        self.name, self._blocks = name, deque[bytes]()
        _inboxes[name] = self._blocks
        get_worker().handlers["extsearch_mail"] = _deliver

    def take(self) -> Iterator[bytes]:
        return (self._blocks.popleft() for _ in range(len(self._blocks)))

    def close(self) -> None:
        del _inboxes[self.name]


def _deliver(inbox: str, blocks: list[bytes]) -> None:
    if inbox in _inboxes:
        _inboxes[inbox].extend(map(bytes, blocks))


def as_blocks(pieces: list[Piece]) -> list[bytes]:
    blocks = [piece for piece in pieces if isinstance(piece, bytes)]
    if loose := [piece for piece in pieces if not isinstance(piece, bytes)]:
        blocks += pack_blocks(np.concatenate(loose))
    return [codec.compress(block) for block in blocks]


def send(inbox: str, parcels: dict[str, list[bytes]]) -> None:
    """To the workers at these addresses. Returns when all has arrived, or raises OSError."""
    worker: Any = get_worker()

    async def send_all() -> None:
        calls = (worker.rpc(to).extsearch_mail(inbox=inbox, blocks=parcels[to]) for to in parcels)
        await asyncio.wait_for(asyncio.gather(*calls), _DELIVERY_SECONDS)

    if parcels:
        asyncio.run_coroutine_threadsafe(send_all(), worker.loop.asyncio_loop).result()
