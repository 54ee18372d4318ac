"""The closure test by sorting, for a count of one-word states."""

from collections.abc import Iterator

from extsearch.domain.kernels import States
from extsearch.engine.best_first.key_sets import (
    KEYS_PER_BLOCK,
    KeySets,
    cut_by_owner,
    cut_by_range,
    difference,
    in_groups,
    pack_keys,
    warm_up,
)
from extsearch.engine.certificate.closure import Address, Closure
from extsearch_storage.codec import Keys


class SortedClosure(Closure):
    def _prepare(self) -> int:
        warm_up(self._problem)
        return KeySets.most_bytes(self._capacity)

    @property
    def _capacity(self) -> int:
        return max(self._largest_range, KEYS_PER_BLOCK)

    @property
    def _sets(self) -> KeySets:
        if not hasattr(self._per_thread, "sets"):
            self._per_thread.sets = KeySets(self._problem, self._capacity)
        return self._per_thread.sets

    def _post_start(self, record: States) -> None:
        self._post((to, pack_keys(keys, 0)) for to, keys in self._parts(record[:, 0].copy()))

    def _expand_members(self, address: Address) -> int:
        members, done = self._sets.gather(self._members(address)), 0
        if any(to != address for to, _ in self._parts(members)):
            raise self._misfiled()
        while done < len(members):
            expanded, _, children = self._sets.expand(members[done:], lambda: False)
            parts = dict(self._parts(children))
            if (here := parts.pop(address, None)) is not None:
                self._require_none(difference(here, [members]))
            self._post((to, pack_keys(keys, 0)) for to, keys in parts.items())
            done += expanded
        return len(members)

    def _find_waiting(self, address: Address) -> None:
        for pieces in in_groups(self._waiting_for(address), self._capacity):
            self._require_none(
                self._sets.without(self._sets.gather(pieces), self._members(address))
            )

    def _parts(self, ascending: Keys) -> Iterator[tuple[Address, Keys]]:
        for at, owned in cut_by_owner(self._share, ascending):
            for number, keys in cut_by_range(self._shards[at].ranges, owned):
                yield Address(at, number), keys

    def _require_none(self, missing: Keys) -> None:
        if len(missing):
            raise self._missing([missing.item(0)])
