"""The closed set: a pile for every key range, and hash tables of those that were used last."""

import numpy as np

from extsearch.engine.table import Table
from storage.piles import Piece, Pile, Piles

_SMALL_CACHE = 32 << 20
_REREADS_TO_PAY = 32


class ClosedSet:
    def __init__(self, piles: Piles, stored: list[Pile], cache_bytes: int) -> None:
        self._piles, self._cache_bytes = piles, cache_bytes
        self.piles = stored  # by range number
        self.count = sum(pile.count for pile in stored)
        self.unloaded = np.array([pile.count for pile in stored], np.int64)  # records to re-read
        self._tables: dict[int, Table] = {}  # least recently used first
        self._table_bytes = self._reread = 0

    def lend(self, number: int, capacity: int) -> tuple[Table, list[Piece] | None]:
        """A table for a range and, unless it already holds them, the records to load."""
        table = self._tables.pop(number, None)
        if table is not None and len(table.records) == capacity:
            return table, None
        words = self._piles.width - 1
        record = Table.bytes_a_record(words)
        if table is not None:
            self._table_bytes -= len(table.records) * record
        # Fresh memory is slow to touch, so the cache grows only as re-reading pays for it.
        self._reread += self.piles[number].count
        allowed = min(self._cache_bytes, _SMALL_CACHE + self._reread * record // _REREADS_TO_PAY)
        while self._tables and self._table_bytes + capacity * record > allowed:
            table = self._evict()
            if len(table.records) == capacity:
                return table, self.pieces(number)
            self._table_bytes -= len(table.records) * record
        self._table_bytes += capacity * record
        return Table.empty(capacity, words), self.pieces(number)

    def _evict(self) -> Table:
        number = next(iter(self._tables))
        self.unloaded[number] = self.piles[number].count
        return self._tables.pop(number)

    def give_back(self, number: int, table: Table) -> None:
        self._tables[number] = table
        self.unloaded[number] = 0

    def cached(self, number: int) -> Table | None:
        return self._tables.get(number)

    def pieces(self, number: int) -> list[Piece]:
        return list(self._piles.pieces(self.piles[number]))

    def add(self, number: int, pieces: list[Piece]) -> None:
        pile = self.piles[number]
        self.count -= pile.count
        self._piles.add(pile, pieces)
        self.count += pile.count
        self.unloaded[number] = pile.count

    def split(self, number: int, lower: list[Piece], upper: list[Piece]) -> None:
        """Replace a range's records with `lower`, and give `upper` to a new range."""
        self.count -= self.piles[number].count
        self._piles.drop(self.piles[number])
        self.piles[number] = self._piles.new()
        self.piles.append(self._piles.new())
        self.unloaded = np.append(self.unloaded, 0)
        self.add(number, lower)
        self.add(len(self.piles) - 1, upper)
