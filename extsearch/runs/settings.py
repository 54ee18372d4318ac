"""What a run may use. None of it is stored, so each `resume` chooses afresh."""

import re
from dataclasses import dataclass
from decimal import Decimal

import humanfriendly

from extsearch.errors import InputError, ResourceError
from extsearch.events import Listener
from extsearch.options import Resources
from extsearch_storage import system

DEFAULT_MEMORY = 3 * 10**9
LEAST_MEMORY = 256 << 20
_UNITS = {"": 1, "b": 1, "byte": 1, "bytes": 1} | {
    spelling.lower(): unit.divider
    for pair in humanfriendly.disk_size_units
    for unit in pair
    for spelling in (unit.symbol, unit.symbol.removesuffix("B"), unit.name, f"{unit.name}s")
}


def size_in_bytes(size: int | str) -> int:
    """`humanfriendly.parse_size` guesses from one letter: "256Mi" is decimal, "3 pears" 3 PB."""
    match = re.fullmatch(r"\s*(\d*\.?\d+)\s*([a-z]*)\s*", str(size).lower())
    if not match or match[2] not in _UNITS:
        raise InputError(f"{size!r} is not a size: write it like 512MiB or 3GB")
    return int(Decimal(match[1]) * _UNITS[match[2]])


@dataclass(frozen=True)
class Settings:
    time_limit: float | None = None  # seconds for each position
    memory: int | str | None = None
    disk: int | str | None = None
    threads: int | None = None
    cluster: str | None = None
    on_event: Listener = lambda event: None

    def __post_init__(self) -> None:
        if self.time_limit is not None and not self.time_limit >= 0:
            raise InputError(f"the time limit must be 0 or more seconds, not {self.time_limit}")
        if self.threads is not None and self.threads < 1:
            raise InputError(f"a search needs at least one thread, not {self.threads}")
        if self.disk_bytes is not None and self.disk_bytes <= 0:
            raise InputError(f"--disk {self.disk} leaves no room for a store")
        if self.memory is not None and size_in_bytes(self.memory) < LEAST_MEMORY:
            least = f"{LEAST_MEMORY >> 20}MiB"
            raise ResourceError(
                f"--memory {self.memory} is too small: the least that works is {least}"
            )

    @property
    def disk_bytes(self) -> int | None:
        return None if self.disk is None else size_in_bytes(self.disk)

    def resources(self) -> Resources:
        memory = _default_memory() if self.memory is None else size_in_bytes(self.memory)
        return Resources(memory, self.threads or system.cores())


def _default_memory() -> int:
    """3 GB, or what is available; more only in a program that has already used most of that."""
    used = system.resident_bytes()
    available = used + system.available_bytes() * 3 // 4
    return min(max(DEFAULT_MEMORY, used + DEFAULT_MEMORY // 3), available)
