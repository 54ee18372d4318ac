"""The closure test with hash tables, for any search."""

import numpy as np

from extsearch.domain.kernels import DEAD_END, GOAL, Integers, States, evaluate_all
from extsearch.engine.best_first.problem import Problem
from extsearch.engine.best_first.stored_shard import StoredShard
from extsearch.engine.certificate.closure import Address, Closure, Refuted
from extsearch.engine.certificate.membership import (
    Batch,
    count_distinct,
    find_missing,
    find_missing_successors,
    number_ranges,
)
from extsearch.engine.records import MAX_COST, MAX_H
from extsearch.engine.table import MAX_RECORDS, SIZE, Table, update_index
from extsearch_storage import codec
from extsearch_storage.piles import even_parts, stream, unpack
from extsearch_storage.store import Store

_NUMBER_BITS = 32  # of a range, below its shard's
_NEVER = 4 * MAX_COST  # the h of a dead end
_MOST_MISSING = 1 << 17
_EVALUATED_AT_ONCE = 4096


class HashClosure(Closure):
    def __init__(
        self, problem: Problem, shards: list[StoredShard], scratch: Store, length: int | None
    ) -> None:
        super().__init__(problem, shards, scratch)
        self._length, self._expand, self._evaluate = length, problem.expand, problem.evaluate
        self._layout, self._template = problem.layout, problem.template
        least = 1 << (16 * problem.branching).bit_length()
        self._capacity = min(max(1 << self._largest_range.bit_length(), least), MAX_RECORDS)
        self._room = max(min(self._capacity, _MOST_MISSING), least)  # for missing states

    def _prepare(self) -> int:
        table = Table.empty(4, self._layout)
        self._clear(table)
        nothing, batch = table.filled, Batch.empty(1, self._layout.words, 1)
        find_missing(self._template, table, table, nothing, True)
        find_missing_successors(self._template, table, table, self._expand.handle, batch, 0, True)
        self._addresses(nothing)
        if self._evaluate:
            evaluate_all(self._evaluate, nothing[:, : self._layout.words])
        codec.compile_kernels()
        return (self._capacity + 4 * self._room) * Table.bytes_per_record(self._layout.width)

    def _post_start(self, record: States) -> None:
        self._send(record)

    def _expand_members(self, address: Address) -> int:
        members, missing = self._load(address)
        records, home = members.filled, address.shard << _NUMBER_BITS | address.number
        if (self._addresses(records) != home).any():
            raise self._misfiled()
        if self._evaluate:
            self._estimates(records, known=MAX_H)  # only for goals
        self._problem.audit(records)
        done, branching, with_g = 0, self._problem.branching, self._length is not None
        size = max(min(256, self._room // 4 // branching), 1)
        batch = Batch.empty(size, self._layout.words, branching)
        while done < len(records):
            arguments = self._template, members, missing, self._expand.handle, batch, done, with_g
            done = self._expand.check(find_missing_successors(*arguments))
            absent = missing.filled
            here = self._addresses(absent) == home
            self._require_needless(absent[here])
            self._send(absent[~here])
            self._clear(missing)
        return count_distinct(members)

    def _find_waiting(self, address: Address) -> None:
        members, missing = self._load(address)
        for records in stream(self._waiting_for(address), self._layout.width):
            for some in even_parts(records, self._room // 2):
                if missing.counts[SIZE] > self._room // 2:
                    self._require_needless(missing.filled)
                    self._clear(missing)
                find_missing(self._template, members, missing, some, self._length is not None)
        self._require_needless(missing.filled)

    def _load(self, address: Address) -> tuple[Table, Table]:
        """A range's members, and an empty table for the states that are not among them."""
        if not hasattr(self._per_thread, "tables"):
            sizes = self._capacity, self._room
            self._per_thread.tables = [Table.empty(size, self._layout) for size in sizes]
        members, missing = self._per_thread.tables
        records = unpack(self._members(address), members.records)
        if self._length is not None:  # the others may be the last layer's, and unfinished
            records = records[sum(self._layout.costs(records)) < self._length]
            members.records[: len(records)] = records
        members.reset(len(records))
        update_index(self._template, members, len(members.filled))
        self._clear(missing)
        return members, missing

    def _clear(self, table: Table) -> None:
        table.reset()
        update_index(self._template, table, len(table.records))

    def _addresses(self, records: States) -> Integers:
        addresses = np.empty(len(records), np.int64)
        for at, shard in enumerate(self._shards):
            names = at << _NUMBER_BITS | shard.ranges.numbers
            share = self._share._replace(shard=at)
            number_ranges(self._template, records, share, shard.ranges.bounds, names, addresses)
        return addresses

    def _send(self, records: States) -> None:
        addresses = self._addresses(records)
        order = np.argsort(addresses, kind="stable")
        targets, starts = np.unique(addresses[order], return_index=True)
        groups = np.split(records[order], starts)[1:]
        self._post(
            (Address(*divmod(target, 1 << _NUMBER_BITS)), self._piles.cut(group))
            for target, group in zip(targets.tolist(), groups, strict=True)
        )

    def _estimates(self, records: States, known: int = 0) -> Integers:
        """Each state's h, which is beyond any length at a dead end. No goal may beat the claim."""
        assert self._evaluate
        parts = even_parts(records[:, : self._layout.words], _EVALUATED_AT_ONCE)
        estimates = np.concatenate(
            [evaluate_all(self._evaluate, part, known) for part in parts] or [np.empty(0, np.int64)]
        )
        length = self._length
        for record in records[estimates == GOAL].tolist():
            if length is None:
                raise Refuted(f"a goal can be reached:\n{self._write(record)}")
            if (g := self._layout.costs(record)[0]) < length:
                raise Refuted(f"a goal is reached at a cost of {g}:\n{self._write(record)}")
        return np.where(estimates == DEAD_END, _NEVER, np.clip(estimates, 0, MAX_H))

    def _require_needless(self, absent: States) -> None:
        """These are reachable, and not stored with so low a g. The claim must not need them."""
        self._problem.audit(absent)
        if self._evaluate:
            f = self._estimates(absent) + self._layout.costs(absent)[0]
            absent = absent[f < (_NEVER if self._length is None else self._length)]
        if len(absent):
            g = self._layout.costs(absent[0])[0]
            raise self._missing(absent[0].tolist(), f" with g <= {g}" * (self._length is not None))
