"""How a cap on resident memory is shared out."""

from dataclasses import dataclass

from humanfriendly import format_size

from extsearch.engine.memory import spare_memory
from extsearch.engine.table import MAX_RECORDS, Table
from extsearch.errors import ResourceError
from extsearch.options import Resources
from extsearch_storage.codec import BLOCK_BYTES
from extsearch_storage.store import StoreLimits

MiB = 1 << 20
_MARGIN = 16 * MiB  # for Python's own objects and the allocator's slack
_THREAD_OVERHEAD = 5 * BLOCK_BYTES
_FAST_TABLE_BYTES = 16 * MiB  # a table this large still works from the processor's cache
_PACKED = 12  # bytes that a record usually takes in a block
_MANY_RANGES = 2048
_SORTED_PER_HASHED = 4


@dataclass(frozen=True)
class Limits:
    threads: int
    range_records: int  # a power of two, as are the two sizes below
    fast_records: int
    first_records: int
    cache_bytes: int  # for the closed tables of ranges
    pending_bytes: int  # of changes to the store
    high_water: int = 1 << 62  # a resident size at which the estimates have proved too low

    @classmethod
    def within(cls, resources: Resources, width: int, branching: int) -> "Limits":
        """Share out what the process has not yet used, for records of so many words."""
        room = spare_memory(resources, _MARGIN)
        used, record = resources.memory - room, Table.bytes_per_record(width)

        def per_thread(records: int) -> int:
            """A fresh table with its links and parcels, packed blocks, and a closed table."""
            return records * (2 * (record + 12) + 4 * _PACKED + record) + _THREAD_OVERHEAD

        first = max(least_capacity(branching), min(2048, _power_of_two(MiB // record)))
        least = max(first, _power_of_two(MiB // record))
        needed = per_thread(least) * 5 // 4 + StoreLimits(2 * MiB).memory
        if room + _MARGIN < needed:  # the smallest shares leave the allocator little slack
            enough = format_size((used + needed) // (16 * MiB) * 16 * MiB + 32 * MiB, binary=True)
            raise ResourceError(
                f"--memory {format_size(resources.memory, binary=True)} is too small for this "
                f"search: the least that works is {enough.replace(' ', '')}"
            )
        room = max(room, needed)
        spare = room - needed  # where it is plenty, a search of seconds need never write
        pending = min(2 * MiB + max(spare // 7, (spare - 512 * MiB) // 3), 768 * MiB)
        room -= StoreLimits(pending).memory
        threads = min(resources.threads, max(room // (2 * per_thread(least)), 1))
        records = least
        while records < MAX_RECORDS // 2 and threads * per_thread(2 * records) <= room * 0.8:
            records *= 2
        cache = room - threads * (per_thread(records) - records * record)
        fast = max(least, min(records, _power_of_two(_FAST_TABLE_BYTES // record)))
        return cls(threads, records, fast, first, cache, pending, resources.memory - 2 * _MARGIN)

    def capacity(self, closed: int, for_threads: bool) -> int:
        """How many records a range may hold, in a search that has closed so many.

        Small ranges give every thread one soon. Otherwise the first one grows, and is not split.
        """
        wanted = max(
            min(closed // 2 if for_threads else 4 * closed, self.fast_records),
            closed // _MANY_RANGES,
        )
        return min(max(_power_of_two(wanted), self.first_records), self.range_records)

    def sorted_capacity(self, stored: int) -> int:
        """The same where visits sort, which takes a quarter of the memory for a state."""
        wanted = max(_power_of_two(stored // 2), 64 * self.first_records)
        return min(wanted, _SORTED_PER_HASHED * self.range_records)


def least_capacity(branching: int) -> int:
    """A visit must have room for its seeds and for one state's successors."""
    return _power_of_two(16 * max(branching, 4))


def _power_of_two(at_most: int) -> int:
    return 1 << max(at_most.bit_length() - 1, 0)
