"""Sets of one-word states as ascending arrays, for searches and checks that sort."""

import time
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

import numpy as np

from extsearch.domain.kernels import raise_failure
from extsearch.engine.best_first.ownership import Share
from extsearch.engine.best_first.problem import Problem
from extsearch.engine.best_first.ranges import Ranges
from extsearch.engine.best_first.sorted_keys import (
    drop_repeats,
    expand_keys,
    fill_filter,
    find_owners,
    pass_filter,
    subtract,
)
from extsearch.engine.pace import Pace
from extsearch.engine.records import label_of_depth
from extsearch_storage import codec
from extsearch_storage.codec import Keys
from extsearch_storage.piles import Piece, count_of, even_parts, unpack

KEYS_PER_BLOCK = codec.records_per_block(2)
_MOST_CHILDREN = 1 << 20  # sorted at once
_RECENT = 1 << 15  # children that are remembered
_KEYS_PER_FILTER_WORD = 8


class KeySets:
    """One thread's room for sets of one-word states. Each method's result lasts until its next."""

    def __init__(self, problem: Problem, capacity: int) -> None:
        """`gather` takes up to `capacity` states, which is a block's or more."""
        self._problem = problem
        self._batch = 1024 if problem.interpreted else 128
        burst = self._batch * problem.branching + 1
        self._gathered = np.empty(capacity, np.uint64)
        self._sortable = np.empty(
            min(capacity, _MOST_CHILDREN) + max(burst, KEYS_PER_BLOCK), np.uint64
        )
        self._filter = np.empty(max(capacity // _KEYS_PER_FILTER_WORD, 1), np.uint64)
        self._block = np.empty(KEYS_PER_BLOCK, np.uint64)
        self._rows, self._costs = np.empty((2, burst), np.int64)
        self._recent: Keys | None = None
        self._pace = Pace(1 if problem.interpreted else 4096)

    @staticmethod
    def most_bytes(capacity: int) -> int:
        """With the blocks that one `gather` reads, and copies of one `expand`'s children."""
        return 13 * capacity + 4 * 8 * min(capacity, _MOST_CHILDREN) + 4 * codec.BLOCK_BYTES

    def of(self, piece: Piece) -> Keys:
        return self._block[: _unpack_keys(piece, self._block)]

    def gather(self, pieces: Iterable[Piece]) -> Keys:
        """The distinct states, ascending."""
        keys = unpack_ascending(pieces, self._gathered)
        return keys[: drop_repeats(keys)]

    def without(self, keys: Keys, pieces: Iterable[Piece]) -> Keys:
        """Subtract in place. A filter lets few of the pieces' states through, to be sorted."""
        words = self._filter[: 1 << (len(keys) // _KEYS_PER_FILTER_WORD).bit_length()]
        fill_filter(words, keys)
        suspects = 0
        for piece in pieces:
            if suspects + count_of(piece) > len(self._sortable):
                keys, suspects = keys[: subtract(keys, _distinct(self._sortable[:suspects]))], 0
            suspects += pass_filter(words, self.of(piece), self._sortable[suspects:])
        return keys[: subtract(keys, _distinct(self._sortable[:suspects]))]

    def expand(self, parents: Keys, stop: Callable[[], bool]) -> tuple[int, int, Keys]:
        """Expand the first few. Returns how many, the moves made, and the children, ascending.

        A child that an earlier call gave may be left out.
        """
        if self._recent is None:
            self._recent = np.full(_RECENT, parents[0], np.uint64)
        expand, done, generated, kept = self._problem.expand, 0, 0, 0
        while done < len(parents) and kept + len(self._rows) <= len(self._sortable):
            some, began = parents[done : done + self._pace.expansions], time.monotonic()
            room = self._sortable[kept:], self._rows, self._costs, self._recent
            expanded, made, new = expand_keys(expand.handle, some, self._batch, *room)
            if expanded < 0:
                raise_failure(expand)
            self._pace.adjust(began, used_up=expanded == self._pace.expansions)
            done, generated, kept = done + expanded, generated + made, kept + new
            if stop():
                break
        self._problem.audit(parents[:done, None])
        return done, generated, _distinct(self._sortable[:kept])


def difference(ascending: Keys, others: Iterable[Keys]) -> Keys:
    """Subtract ascending arrays, in place."""
    for other in others:
        if len(ascending):
            first, last = np.searchsorted(other, ascending[[0, -1]])
            ascending = ascending[: subtract(ascending, other[first : last + 1])]
    return ascending


def unpack_ascending(pieces: Iterable[Piece], room: Keys) -> Keys:
    size = 0
    for piece in pieces:
        size += _unpack_keys(piece, room[size:])
    keys = room[:size]
    if (keys[1:] < keys[:-1]).any():
        keys.sort()
    return keys


def pack_keys(keys: Keys, depth: int) -> list[Piece]:
    label = label_of_depth(depth)
    return [codec.pack_sorted(part, label) for part in even_parts(keys, KEYS_PER_BLOCK)]


def cut_by_range(ranges: Ranges, ascending: Keys) -> Iterable[tuple[int, Keys]]:
    return [(ranges.numbers.item(at), keys) for at, keys in cut_at(ranges.bounds[:, 0], ascending)]


def cut_by_owner(share: Share, keys: Keys) -> Iterable[tuple[int, Keys]]:
    if share.shards == 1:
        return [(0, keys)]
    owners = np.empty(len(keys), np.int16)
    find_owners(share, keys, owners)
    order = np.argsort(owners, kind="stable")
    ends = np.cumsum(np.bincount(owners, minlength=share.shards)).tolist()
    return [(at, keys[order[a:b]]) for at, (a, b) in enumerate(pairwise([0, *ends])) if a < b]


def cut_at(starts: Keys, ascending: Keys) -> Iterator[tuple[int, Keys]]:
    """The keys from each start on, with its index, unless there are none."""
    cuts = np.append(np.searchsorted(ascending, starts), len(ascending))
    return ((at, ascending[cuts[at] : cuts[at + 1]]) for at in np.diff(cuts).nonzero()[0].tolist())


def in_groups(pieces: Iterable[Piece], most: int) -> Iterator[list[Piece]]:
    """Each with at most so many states, which is a block's or more."""
    group: list[Piece] = []
    size = 0
    for piece in pieces:
        if size + count_of(piece) > most:
            yield group
            group, size = [], 0
        group.append(piece)
        size += count_of(piece)
    yield group


def warm_up(problem: Problem) -> None:
    """Compile every kernel."""
    sets, start = KeySets(problem, KEYS_PER_BLOCK), np.array(problem.packed_start(), np.uint64)
    sets.without(sets.gather(pack_keys(start, 0)), pack_keys(start, 0))
    sets.expand(start, lambda: False)
    codec.compile_kernels()
    if problem.share.shards > 1:
        cut_by_owner(problem.share, start)


def _distinct(keys: Keys) -> Keys:
    keys.sort()
    return keys[: drop_repeats(keys)]


def _unpack_keys(piece: Piece, out: Keys) -> int:
    if isinstance(piece, bytes) and codec.is_sorted(piece):
        return codec.unpack_sorted(piece, out)
    count = count_of(piece)
    out[:count] = unpack([piece], np.empty((count, 2), np.uint64))[:, 0]
    return count
