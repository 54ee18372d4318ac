"""Numba's cache of compiled code, made quicker to load and unable to fail.

A cache that is missing, read-only, shared or damaged costs a compilation and nothing else.
"""

import pickle
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile

_CHECKSUM_BYTES = 4


class _CheckedFiles(IndexDataCacheFile):
    """A function's index file and its code files, each of which begins with a checksum."""

    def save(self, key: Any, code: Any) -> None:
        super().save(key, (key, code))

    def load(self, key: Any) -> Any:
        """Two processes that save at once can give one file name to the code for two keys."""
        saved_key, code = super().load(key) or (None, None)
        return code if saved_key == key else None

    def _load_index(self) -> dict[Any, str]:
        return self._load_data(self._index_name) or {}

    def _save_index(self, overloads: dict[Any, str]) -> None:
        self._save_data(self._index_name, overloads)

    def _load_data(self, name: str) -> Any:
        with suppress(OSError):
            content = Path(self._data_path(name)).read_bytes()
            checksum, pickled = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
            if checksum == self._checksum(name, pickled):
                with suppress(ImportError, AttributeError):  # a signature names a class that moved
                    return pickle.loads(pickled)
        return None

    def _save_data(self, name: str, data: Any) -> None:
        pickled = self._dump(data)
        with self._open_for_write(self._data_path(name)) as file:
            file.write(self._checksum(name, pickled) + pickled)

    def _checksum(self, name: str, pickled: bytes) -> bytes:
        """It also fails for what another Numba wrote, or what came from other source."""
        origin = zlib.crc32(repr((name, self._version, self._source_stamp)).encode())
        return zlib.crc32(pickled, origin).to_bytes(_CHECKSUM_BYTES)


class _KernelCache(FunctionCache):
    def __init__(self, function: Any) -> None:
        super().__init__(function)
        source_stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, source_stamp)

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba first sets up its whole compiler: a quarter of our start, and of no use to code
        that never allocates. On a miss the compiler does that itself."""
        return self._load_overload(signature, context)

    def save_overload(self, signature: Any, code: Any) -> None:
        with suppress(OSError):
            self._save_overload(signature, code)


def cached(compiled: Any) -> Any:
    """In place of `cache=True`, for a dispatcher or a C function that is not compiled yet."""
    with suppress(RuntimeError):  # Numba finds no folder to write to
        compiled._cache = _KernelCache(compiled.__wrapped__)
    return compiled
