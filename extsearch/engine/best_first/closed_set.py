"""The closed set: a pile for every key range, and hash tables for some of them."""

from collections.abc import Iterable

import numpy as np

from extsearch.domain.kernels import States
from extsearch.engine.records import Layout
from extsearch.engine.table import Table
from extsearch_storage.piles import Piece, Pile, Piles, unpack

_SMALL_CACHE = 32 << 20
_WAITING_BYTES = 4  # a record of capacity, for the pieces that a table has yet to take in
_CACHE_BYTES_PER_REREAD = 1  # for each record that is loaded again; four was no faster


class ClosedSet:
    def __init__(self, piles: Piles, layout: Layout, stored: list[Pile], cache_bytes: int) -> None:
        self._piles, self._layout, self._cache_bytes = piles, layout, cache_bytes
        self.piles = stored  # by range number
        self.count = sum(pile.count for pile in stored)
        self.unloaded = np.array([pile.count for pile in stored], np.int64)  # records to re-read
        self.visits, self.last_visit = 0, np.zeros(len(stored), np.int64)
        # Each with the records that it has yet to take in.
        self._tables: dict[int, tuple[Table, list[Piece]]] = {}
        self._table_bytes = self._reread = 0
        self._record_bytes = Table.bytes_per_record(layout.width) + _WAITING_BYTES

    def lend(self, number: int, capacity: int) -> tuple[Table, Iterable[Piece]]:
        """A table for a range, and the records that it lacks."""
        record = self._record_bytes
        if number in self._tables:
            table, pieces = self._tables.pop(number)
            if len(table.records) == capacity:
                return table, pieces
            self._table_bytes -= len(table.records) * record
        # Fresh memory is slow to touch, so the cache grows only as re-reading pays for it.
        self._reread += self.piles[number].count
        allowed = min(self._cache_bytes, _SMALL_CACHE + self._reread * _CACHE_BYTES_PER_REREAD)
        while self._tables and self._table_bytes + capacity * record > allowed:
            table = self._evict()
            if len(table.records) == capacity:
                return table, self.pieces(number)
            self._table_bytes -= len(table.records) * record
        self._table_bytes += capacity * record
        return Table.empty(capacity, self._layout), self.pieces(number)

    def shrink_cache(self, by: int) -> None:
        if by > 0:
            self._cache_bytes = min(self._cache_bytes, self._table_bytes) - by
            self.drop_tables(down_to=self._cache_bytes)

    def drop_tables(self, down_to: int = 0) -> None:
        while self._tables and self._table_bytes > down_to:
            self._table_bytes -= len(self._evict().records) * self._record_bytes

    def _evict(self) -> Table:
        """The table used last. Each layer sweeps over all ranges, so it is needed again last, and
        its memory is still in the processor's cache."""
        number, (table, _) = self._tables.popitem()
        self.unloaded[number] = self.piles[number].count
        table.reset()
        return table

    def give_back(self, number: int, table: Table, lacking: list[Piece]) -> None:
        self._tables[number] = table, lacking
        self.unloaded[number] = 0

    def note_visit(self, number: int) -> None:
        self.last_visit[number] = self.visits = self.visits + 1

    def pieces(self, number: int, newest_first: bool = False) -> Iterable[Piece]:
        return self._piles.pieces(self.piles[number], newest_first)

    def records(self, number: int) -> States:
        room = np.empty((self.piles[number].count, self._layout.width), np.uint64)
        return unpack(self.pieces(number), room)

    def add(self, number: int, pieces: list[Piece]) -> None:
        pile = self.piles[number]
        self.count -= pile.count
        self._piles.add(pile, pieces)
        self.count += pile.count
        self.unloaded[number] = pile.count

    def clear(self, number: int) -> None:
        self.count -= self.piles[number].count
        self._piles.drop(self.piles[number])
        self.piles[number] = self._piles.new()

    def add_range(self, pieces: list[Piece]) -> None:
        self.piles.append(self._piles.new())
        self.unloaded = np.append(self.unloaded, 0)
        self.last_visit = np.append(self.last_visit, self.visits)
        self.add(len(self.piles) - 1, pieces)
