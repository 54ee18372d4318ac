"""The machine operations that kernels share."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

Pointer: TypeAlias = Any
Word: TypeAlias = Any  # a uint64 inside a kernel

u8, u32, u64, i32, i64 = numba.uint8, numba.uint32, numba.uint64, numba.int32, numba.int64


def everywhere(builder: Any, scalar: Any, lanes: int) -> Any:
    """For intrinsics: a vector with one value in every lane."""
    first = builder.insert_element(
        ir.VectorType(scalar.type, lanes)(None), scalar, ir.IntType(32)(0)
    )
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), lanes)(None))


def _operation(define: Callable[..., Any]) -> Any:
    return intrinsic(define)


@_operation
def pointer(_: Any, array: Any) -> Any:
    """The first element of a contiguous array."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return context.make_array(array)(context, builder, args[0]).data

    return types.CPointer(array.dtype)(array), build


@_operation
def offset(_: Any, base: Any, count: Any) -> Any:
    """`base + count`, in elements."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.gep(args[0], [args[1]])

    return base(base, i64), build


@_operation
def view(_: Any, base: Any, element: Any) -> Any:
    """A pointer, or an address held in a uint64, as a pointer to `element`."""
    result = types.CPointer(element.instance_type)

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        cast = builder.inttoptr if isinstance(base, types.Integer) else builder.bitcast
        return cast(args[0], context.get_value_type(result))

    return result(base, element), build


@_operation
def scratch(_: Any, element: Any, count: Any) -> Any:
    """Uninitialised stack space for a constant number of elements."""
    if not isinstance(count, types.IntegerLiteral):
        return None

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = context.get_data_type(element.instance_type)
        return cgutils.alloca_once(builder, kind, size=count.literal_value)

    return types.CPointer(element.instance_type)(element, count), build


@_operation
def call(_: Any, address: Any, arguments: Any) -> Any:
    """Call the C function at `address` with a tuple of arguments; it returns an int64."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values = cgutils.unpack_tuple(builder, args[1])
        kind = ir.FunctionType(ir.IntType(64), [value.type for value in values])
        return builder.call(builder.inttoptr(args[0], kind.as_pointer()), values)

    return i64(address, arguments), build


@_operation
def prefetch(_: Any, base: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        read_into_every_data_cache = [cgutils.int32_t(flag) for flag in (0, 3, 1)]
        address = builder.bitcast(args[0], cgutils.voidptr_t)
        builder.call(function, [address, *read_into_every_data_cache])

    return types.void(base), build


@_operation
def trailing_zeros(_: Any, word: Any) -> Any:
    return i64(u64), lambda context, builder, _, args: builder.cttz(args[0], cgutils.false_bit)


@_operation
def leading_zeros(_: Any, word: Any) -> Any:
    return i64(u64), lambda context, builder, _, args: builder.ctlz(args[0], cgutils.false_bit)


@_operation
def popcount(_: Any, word: Any) -> Any:
    return i64(u64), lambda context, builder, _, args: builder.ctpop(args[0])


@_operation
def folded_product(_: Any, left: Any, right: Any) -> Any:
    """The two halves of a 128-bit product, XORed: a strong mix for one multiplication."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        wide = ir.IntType(128)
        product = builder.mul(builder.zext(args[0], wide), builder.zext(args[1], wide))
        return builder.trunc(builder.xor(product, builder.lshr(product, wide(64))), ir.IntType(64))

    return u64(u64, u64), build


@_operation
def differing_bytes(_: Any, left: Any, right: Any) -> Any:
    """A bit for each of the 64 bytes at two pointers, set where they differ."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = ir.VectorType(ir.IntType(8), 64).as_pointer()
        loaded = [builder.load(builder.bitcast(base, vector), align=1) for base in args]
        return builder.bitcast(builder.icmp_unsigned("!=", *loaded), ir.IntType(64))

    return u64(left, right), build
