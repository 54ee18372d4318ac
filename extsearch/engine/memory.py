"""How much memory the process is really using."""

import ctypes
import gc

import psutil

_WORTH_TRIMMING = 8 << 20
_trimmed = [0]  # the resident size after the last time


def resident_bytes(cap: int) -> int:
    """The allocator keeps what a finished search or the compiler has freed, unless it is asked."""
    resident = psutil.Process().memory_info().rss
    if resident > max(cap // 4, _trimmed[0] + _WORTH_TRIMMING):
        gc.collect()
        ctypes.CDLL(None).malloc_trim(0)
        resident = _trimmed[0] = psutil.Process().memory_info().rss
    return resident
