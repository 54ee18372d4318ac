"""A module's stamp: a checksum of all that its compiled code can depend on.

Numba's cache notices a change to a function's own file, but not to the helpers and constants that
the file imports, though it compiles them in. So each function is renamed after its stamp.
"""

import sys
import zlib
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from numba import types

_STAMP = "__stamp__"
_JIT_SOURCE = b"".join(
    Path(__file__).with_name(name).read_bytes() for name in ("decorators.py", "intrinsics.py")
)


def stamped(function: Any) -> Any:
    module = function.__globals__
    if _STAMP not in module:  # at its first compiled function, which comes after its imports
        source = Path(function.__code__.co_filename).read_bytes()
        module[_STAMP] = zlib.crc32(_JIT_SOURCE + source + repr(_frozen_globals(module)).encode())
    function.__qualname__ = f"{function.__name__}_{module[_STAMP]:08x}"
    return function


def _frozen_globals(module: dict[str, Any]) -> dict[str, Any]:
    frozen = {name: _frozen(value) for name, value in module.items() if not name.startswith("__")}
    return {name: value for name, value in frozen.items() if value is not None}


def _frozen(value: Any) -> Any:
    """What stands for a global in a stamp, or None if compiled code cannot depend on it."""
    if isinstance(value, int | float | np.generic | types.Type):
        return value
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, zlib.crc32(value.tobytes())
    if isinstance(value, tuple):
        return [_frozen(item) for item in value]
    if isinstance(value, type) and issubclass(value, tuple):
        return getattr(value, "_fields", None)
    if isinstance(value, ModuleType):
        is_ours = value.__name__.startswith("extsearch") and not hasattr(value, "__path__")
        return vars(value).get(_STAMP) or (_frozen_globals(vars(value)) if is_ours else None)
    return getattr(sys.modules.get(getattr(value, "__module__", "")), _STAMP, None)
