"""Piles: queues of records, kept as blocks in a store."""

import struct
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from extsearch_storage import codec
from extsearch_storage.codec import Records
from extsearch_storage.errors import Damaged
from extsearch_storage.store import Source, Store

Piece: TypeAlias = bytes | Records  # a block, or a few records that are not yet worth packing

_BLOCK_KEY = struct.Struct(">QQ")  # pile, sequence number
_WORTH_PACKING = 2048
_ARRAY_BYTES = 160


def count_of(piece: Piece) -> int:
    return codec.count_of(piece) if isinstance(piece, bytes) else len(piece)


def even_parts(array: NDArray[Any], limit: int) -> Iterator[NDArray[Any]]:
    """The fewest slices of at most `limit` rows, all of about one size."""
    parts = -(-len(array) // limit)
    return (array[len(array) * n // parts : len(array) * (n + 1) // parts] for n in range(parts))


def pack_blocks(records: Records) -> Iterator[bytes]:
    return map(codec.pack, even_parts(records, codec.records_per_block(records.shape[1])))


def unpack(pieces: Iterable[Piece], out: Records) -> Records:
    """Fill the first rows of `out`, and return them."""
    filled = 0
    for piece in pieces:
        if isinstance(piece, bytes):
            filled += codec.unpack(piece, out[filled:])
        else:
            out[filled : filled + len(piece)] = piece
            filled += len(piece)
    return out[:filled]


def stream(pieces: Iterable[Piece], width: int) -> Iterator[Records]:
    """Each piece's records, in a buffer that the next overwrites."""
    buffer = np.empty((codec.records_per_block(width), width), np.uint64)
    return (unpack([piece], buffer) for piece in pieces)


@dataclass(slots=True)
class Pile:
    number: int
    first: int = 0  # the blocks in use are numbered from `first` up to `end`
    end: int = 0
    count: int = 0  # records, loose ones too
    loose: list[Records] = field(default_factory=list)
    loose_count: int = 0

    def row(self) -> list[int]:
        """All that a checkpoint keeps. `Pile(*row)` is the pile again."""
        assert not self.loose, "flush first"
        return [self.number, self.first, self.end, self.count]


class PileReader:
    def __init__(self, source: Source, prefix: bytes, width: int) -> None:
        self.source, self.prefix, self.width = source, prefix, width

    def _key(self, pile: Pile, sequence: int) -> bytes:
        return self.prefix + _BLOCK_KEY.pack(pile.number, sequence)

    def block(self, pile: Pile, sequence: int) -> bytes:
        (block,) = self.source.read([self._key(pile, sequence)])
        if block is None:
            raise Damaged("a block is missing")
        return block

    def pieces(self, pile: Pile, newest_first: bool = False) -> Iterator[Piece]:
        """The pile as it is now. Its blocks are read as they are asked for, by any thread."""
        blocks = range(pile.first, pile.end)[:: -1 if newest_first else 1]
        return self._read(replace(pile, loose=pile.loose.copy()), blocks)

    def _read(self, pile: Pile, blocks: range) -> Iterator[Piece]:
        yield from pile.loose
        count = pile.loose_count
        for sequence in blocks:
            block = self.block(pile, sequence)
            count += codec.count_of(block)
            yield block
        if count != pile.count:
            raise Damaged(f"a pile holds {count} records, not {pile.count}")

    def records(self, pile: Pile) -> Iterator[Records]:
        return stream(self.pieces(pile), self.width)


class Piles(PileReader):
    """The piles under one key prefix. Only `cut` is thread-safe."""

    def __init__(self, store: Store, prefix: bytes, width: int, created: int = 0) -> None:
        super().__init__(store, prefix, width)
        self.store, self.created = store, created
        self._worth_packing = min(_WORTH_PACKING, codec.records_per_block(width) // 3)
        self._unsealed: dict[int, Pile] = {}
        self._loose_bytes = 0

    def new(self) -> Pile:
        self.created += 1
        return Pile(self.created)

    def cut(self, records: Records) -> list[Piece]:
        """Copies of the records, as pieces to `add`."""
        return [records.copy()] if len(records) < self._worth_packing else [*pack_blocks(records)]

    def add(self, pile: Pile, pieces: Iterable[Piece]) -> None:
        for piece in pieces:
            pile.count += count_of(piece)
            if isinstance(piece, bytes):
                self._append_block(pile, piece)
            elif len(piece):
                pile.loose.append(piece)
                pile.loose_count += len(piece)
                self._loose_bytes += piece.nbytes + _ARRAY_BYTES
                self._unsealed[pile.number] = pile
                if pile.loose_count >= 2 * self._worth_packing:
                    self._seal(pile)
        if self._loose_bytes > self.store.limits.loose:
            self.flush()

    def _append_block(self, pile: Pile, block: bytes) -> None:
        self.store.put(self._key(pile, pile.end), block, codec.compress)
        pile.end += 1

    def _take_loose(self, pile: Pile) -> list[Records]:
        loose, pile.loose, pile.loose_count = pile.loose, [], 0
        self._loose_bytes -= sum(piece.nbytes + _ARRAY_BYTES for piece in loose)
        self._unsealed.pop(pile.number, None)
        return loose

    def _seal(self, pile: Pile) -> None:
        for block in pack_blocks(np.concatenate(self._take_loose(pile))):
            self._append_block(pile, block)

    def flush(self) -> None:
        """Pack every loose record, so that a commit will hold them."""
        for pile in list(self._unsealed.values()):
            self._seal(pile)

    def take(self, pile: Pile, limit: int) -> list[Piece]:
        """Remove the oldest `limit` records, or up to half as many again to end with a block."""
        pieces: list[Piece] = []
        left = pile.count - limit
        while pile.first < pile.end and pile.count > left:
            block = self.block(pile, pile.first)
            self.store.delete(self._key(pile, pile.first))
            pile.first += 1
            pile.count -= codec.count_of(block)
            pieces.append(block)
        if pile.count > left:
            pile.count -= pile.loose_count
            pieces += self._take_loose(pile)
            if pile.count:
                raise Damaged("a pile holds other records than it counts")
        if (excess := left - pile.count) > limit // 2:
            records = unpack(pieces, np.empty((limit + excess, self.width), np.uint64))
            pieces = [records[:limit]]
            self.add(pile, self.cut(records[limit:]))
        return pieces

    def drop(self, pile: Pile) -> None:
        for sequence in range(pile.first, pile.end):
            self.store.delete(self._key(pile, sequence))
        self._take_loose(pile)
