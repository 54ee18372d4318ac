"""The three ways to compile a function, and Numba's options for all of them."""

from collections.abc import Callable
from typing import Any

import numba
from numba.core.ccallback import CFunc
from numba.core.sigutils import normalize_signature

from extsearch.jit.cache import cached
from extsearch.jit.stamps import stamped

_OPTIONS = {"error_model": "numpy", "_nrt": False}

numba.config.DISABLE_JIT = False  # the interpreter cannot run kernels: they work on raw pointers


def kernel(function: Callable[..., Any]) -> Any:
    """A function that Python calls: compiled once, cached on disk, run without the GIL."""
    return cached(numba.njit(nogil=True, no_cfunc_wrapper=True, **_OPTIONS)(stamped(function)))


def inline(function: Callable[..., Any]) -> Any:
    """A helper that only compiled code may call."""
    wrappers = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return numba.njit(forceinline=True, **wrappers, **_OPTIONS)(stamped(function))


def c_function(function: Callable[..., Any], signature: Any) -> Any:
    """Compile now, to a C function whose `address` other kernels can `call`."""
    compiled = cached(CFunc(stamped(function), normalize_signature(signature), {}, _OPTIONS))
    compiled.compile()
    return compiled
