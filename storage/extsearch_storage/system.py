"""How much memory the process is really using."""

import ctypes
import gc

import psutil

from extsearch_storage.mapping import release_code

_WORTH_TRIMMING = 8 << 20
_trimmed = [0]  # the resident size after the last time


def resident_bytes(trim_above: int) -> int:
    """The allocator keeps what a search or the compiler has freed, unless it is asked.

    Compile first: a later compilation would add up to 110 MiB.
    """
    resident = psutil.Process().memory_info().rss
    if resident > max(trim_above, _trimmed[0] + _WORTH_TRIMMING):
        gc.collect()
        ctypes.CDLL(None).malloc_trim(0)
        release_code("libllvmlite.so")
        resident = _trimmed[0] = psutil.Process().memory_info().rss
    _trimmed[0] = min(_trimmed[0], resident)
    return resident
