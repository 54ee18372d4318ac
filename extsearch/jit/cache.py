"""Numba's cache of compiled code, made quicker to load and safe to share between processes."""

from pathlib import Path
from typing import Any

from filelock import FileLock
from numba.core.caching import FunctionCache


class _KernelCache(FunctionCache):
    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba first sets up its whole compiler: a quarter of our start, and of no use to code
        that never allocates. On a miss the compiler does that itself."""
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)

    def save_overload(self, signature: Any, code: Any) -> None:
        """Unlocked, two processes can give one file name to the code for two signatures."""
        with FileLock(Path(self.cache_path, "kernels.lock")):
            super().save_overload(signature, code)


def cached(compiled: Any) -> Any:
    """In place of `cache=True`, for a dispatcher or a C function that is not compiled yet."""
    compiled._cache = _KernelCache(compiled.__wrapped__)
    return compiled
