"""A visit that finds duplicates by sorting, for counts of one-word states.

It sorts the range's due states, subtracts its closed ones, and posts the
children as sorted blocks. That takes a fraction of the time and the bytes of `HashVisitor`, but
keeps no hint to a parent, and expands no child in the visit that made it.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, takewhile

import numpy as np

from extsearch.engine.best_first.key_sets import (
    KEYS_PER_BLOCK,
    KeySets,
    cut_at,
    cut_by_owner,
    cut_by_range,
    difference,
    in_groups,
    pack_keys,
    unpack_ascending,
)
from extsearch.engine.best_first.order import H_BITS, Duplicates, f_of
from extsearch.engine.best_first.problem import Problem
from extsearch.engine.best_first.ranges import Ranges, quartering_bounds
from extsearch.engine.best_first.visit import Mail, Outcome, Visit
from extsearch.engine.records import MAX_NARROW
from extsearch_storage import codec
from extsearch_storage.codec import Keys
from extsearch_storage.piles import Piece, count_of, pack_blocks, unpack

_SAMPLE_STEP = 256


class SortedVisitor:
    def __init__(self, problem: Problem, capacity: int) -> None:
        """`capacity` is in closed states. A visit takes at most so many open ones too."""
        self.problem, self.capacity = problem, capacity
        self._sets = KeySets(problem, max(capacity, KEYS_PER_BLOCK))
        self._layers = np.empty(capacity, np.uint64)

    def run(self, visit: Visit, stop: Callable[[], bool]) -> Outcome:
        if visit.must_split:
            return self._split(list(visit.closed)[::-1])
        if visit.band.duplicates == Duplicates.PURGE:
            return self._purge(list(visit.closed)[::-1], visit.band.first_recent)
        depth, outcome = f_of(visit.band.last), Outcome()
        due = self._sets.gather(visit.seeds)
        visit.seeds.clear()
        for number, keys in cut_by_range(visit.ranges, due):
            if number != visit.number:  # posted before this range was split
                outcome.mail.append(_mail(number, depth, keys))
            elif visit.band.duplicates == Duplicates.SORT_ALL:
                self._close(self._sets.without(keys, visit.closed), [], visit, outcome, stop)
            else:
                layers = self._recent_layers(visit.closed, depth)
                known = [layers[near] for near in (depth - 1, depth) if near in layers]
                self._close(difference(keys, layers.values()), known, visit, outcome, stop)
        return outcome

    def _recent_layers(self, newest_first: Iterable[Piece], depth: int) -> dict[int, Keys]:
        """The range's states of this depth and the two before, and any that have no depth."""
        recent = takewhile(lambda piece: not 0 <= _depth_of(piece) < depth - 2, newest_first)
        layers, room, oldest_first = {}, self._layers, [*recent][::-1]
        for its_depth, pieces in groupby(sorted(oldest_first, key=_depth_of), _depth_of):
            layers[its_depth] = keys = unpack_ascending(pieces, room)
            room = room[len(keys) :]
        return layers

    def _close(
        self, new: Keys, known: list[Keys], visit: Visit, outcome: Outcome, stop: Callable[[], bool]
    ) -> None:
        """Expand new states until the mail is heavy or the time is up, and put the rest back.

        Children that are among them, or `known` to be closed, are not worth posting.
        """
        depth, done, mail_bytes = f_of(visit.band.last), 0, 0
        if depth + 1 >= visit.best:  # past --depth
            done = len(new)
        while done < len(new) and not (done and (mail_bytes > 4 * self.capacity or stop())):
            expanded, generated, children = self._sets.expand(new[done:], stop)
            for address, keys in self._addressed(visit.ranges, children):
                if address == visit.number:
                    keys = difference(keys, [new, *known])
                if len(keys):
                    outcome.mail.append(mail := _mail(address, depth + 1, keys))
                    mail_bytes += sum(map(len, mail[-1]))
            outcome.tally.generated += generated
            done += expanded
        outcome.tally.expanded, outcome.closed = done, pack_keys(new[:done], depth)
        if done < len(new):
            outcome.mail.append(_mail(visit.number, depth, new[done:]))

    def address(self, ranges: Ranges, _: object, pieces: list[Piece]) -> Iterator[Mail]:
        """Address records from another shard to the ranges here."""
        for piece in pieces:
            records = unpack([piece], np.empty((count_of(piece), 2), np.uint64))
            depths = self.problem.layout.costs(records)[0]
            for depth in range(depths.min(), depths.max() + 1):
                for number, keys in cut_by_range(ranges, np.sort(records[depths == depth, 0])):
                    yield _mail(number, depth, keys)

    def _addressed(self, ranges: Ranges, children: Keys) -> Iterator[tuple[int, Keys]]:
        share = self.problem.share
        for shard, owned in cut_by_owner(share, children):
            yield from cut_by_range(ranges, owned) if shard == share.shard else [(~shard, owned)]

    def _purge(self, closed: list[Piece], first_recent: int) -> Outcome:
        """Remove each recent state that was closed before."""
        sets, room = self._sets, max(self.capacity, KEYS_PER_BLOCK)
        kept = [piece for piece in closed if _depth_of(piece) < first_recent]
        recent = [piece for piece in closed if _depth_of(piece) >= first_recent]
        size = sum(map(count_of, recent))
        if not size or (size <= room and len(sets.without(sets.gather(recent), kept)) == size):
            return Outcome()
        outcome = Outcome(closed=kept, replaces_closed=True)
        for depth, layer in groupby(sorted(recent, key=_depth_of), _depth_of):
            for pieces in in_groups(layer, room):
                keys = sets.without(sets.gather(pieces), kept)
                kept += pack_keys(keys, depth)
                outcome.tally.purged[depth] += sum(map(count_of, pieces)) - len(keys)
        return outcome

    def _split(self, closed: list[Piece]) -> Outcome:
        sample = np.concatenate([self._sets.of(piece)[::_SAMPLE_STEP].copy() for piece in closed])
        bounds = quartering_bounds(np.sort(sample)[:, None].tolist())
        outcome = Outcome(replaces_closed=True, split_off=[(bound, []) for bound in bounds])
        parts = [outcome.closed, *(pieces for _, pieces in outcome.split_off)]
        starts = np.array([0, *(bound[0] for bound in bounds)], np.uint64)
        for piece in closed:
            if isinstance(piece, bytes) and codec.is_sorted(piece):
                for place, keys in cut_at(starts, self._sets.of(piece)):
                    parts[place].append(codec.pack_sorted(keys, codec.label_of(piece)))
            else:
                records = unpack([piece], np.empty((count_of(piece), 2), np.uint64))
                places = np.searchsorted(starts, records[:, 0], "right") - 1
                for place, pieces in enumerate(parts):
                    pieces += pack_blocks(records[places == place])
        return outcome


def _depth_of(piece: Piece) -> int:
    """Or -1 for a piece from before the sorting began."""
    if isinstance(piece, bytes) and codec.is_sorted(piece):
        return codec.label_of(piece) & MAX_NARROW
    return -1


def _mail(address: int, depth: int, keys: Keys) -> Mail:
    return address, depth << H_BITS, pack_keys(keys, depth)
