"""Compiling kernels with Numba. This package imports nothing of ours.

Kernels never allocate: they fill the caller's arrays. Hot loops index raw pointers, which skips
Numba's test for negative indices. uint64 mixed with a signed integer silently becomes a float, so
convert with `u64` and `i64`.
"""

from extsearch.jit.decorators import c_function, inline, kernel
from extsearch.jit.intrinsics import (
    Pointer,
    Word,
    call,
    differing_bytes,
    everywhere,
    folded_product,
    i32,
    i64,
    leading_zeros,
    offset,
    pointer,
    popcount,
    prefetch,
    scratch,
    trailing_zeros,
    u8,
    u32,
    u64,
    view,
)
from extsearch.jit.progress import on_compiler_pass

__all__ = [
    "Pointer",
    "Word",
    "c_function",
    "call",
    "differing_bytes",
    "everywhere",
    "folded_product",
    "i32",
    "i64",
    "inline",
    "kernel",
    "leading_zeros",
    "offset",
    "on_compiler_pass",
    "pointer",
    "popcount",
    "prefetch",
    "scratch",
    "trailing_zeros",
    "u8",
    "u32",
    "u64",
    "view",
]
