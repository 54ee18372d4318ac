"""Four bitboards in one vector register, a lane for each suit.

In compiled code they take `& | - ~`, lane by lane, and `<<` and `>>` by an integer. LLVM picks the
instructions, so any processor will do.
"""

import operator
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from extsearch.jit import Word, inline, u64

Lanes: TypeAlias = Any

_VECTOR = ir.VectorType(ir.IntType(64), 4)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


lanes = _LanesType()


def _broadcast(builder: Any, word: Any) -> Any:
    first = builder.insert_element(_VECTOR(None), word, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, 4)(None))


def _define(operation: Any, instruction: str) -> None:
    """An operator whose right side is lanes, or an integer that every lane shares."""

    @type_callable(operation)
    def _type(_: Any) -> Any:
        return lambda left, right: lanes if left == lanes else None

    @lower_builtin(operation, _LanesType, _LanesType)
    @lower_builtin(operation, _LanesType, types.Integer)
    def _build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        left, right = args
        if signature.args[1] != lanes:
            right = _broadcast(builder, context.cast(builder, right, signature.args[1], u64))
        return getattr(builder, instruction)(left, right)


for _name, _instruction in {
    "and": "and_",
    "or": "or_",
    "sub": "sub",
    "lshift": "shl",
    "rshift": "lshr",
}.items():
    _define(getattr(operator, f"__{_name}__"), _instruction)
    _define(getattr(operator, f"__i{_name}__"), _instruction)

type_callable(operator.invert)(lambda _: lambda value: lanes if value == lanes else None)
lower_builtin(operator.invert, _LanesType)(lambda _, builder, __, args: builder.not_(args[0]))


@intrinsic
def spread(_: Any, word: Any) -> Any:
    """The same word in every lane."""
    return lanes(u64), lambda context, builder, _, args: _broadcast(builder, args[0])


@intrinsic
def gather(_: Any, first: Any, second: Any, third: Any, fourth: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = _VECTOR(None)
        for index, word in enumerate(args):
            vector = builder.insert_element(vector, word, cgutils.int32_t(index))
        return vector

    return lanes(u64, u64, u64, u64), build


@intrinsic
def nonzero(_: Any, value: Any) -> Any:
    """All ones in the lanes that have a bit set."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.sext(builder.icmp_unsigned("!=", args[0], _VECTOR(None)), _VECTOR)

    return lanes(lanes), build


@intrinsic
def lane(_: Any, value: Any, index: Any) -> Any:
    return u64(lanes, types.int64), lambda context, builder, _, args: builder.extract_element(*args)


@intrinsic
def merged(_: Any, value: Any) -> Any:
    """The union in every lane. It never leaves the vector unit, so the next pass starts sooner."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        (vector,) = args
        for order in ([1, 0, 3, 2], [2, 3, 0, 1]):
            indices = ir.VectorType(cgutils.int32_t, 4)(order)
            vector = builder.or_(vector, builder.shuffle_vector(vector, vector, indices))
        return vector

    return lanes(lanes), build


@intrinsic
def any_set(_: Any, value: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.icmp_unsigned(
            "!=", builder.bitcast(args[0], ir.IntType(256)), ir.IntType(256)(0)
        )

    return types.boolean(lanes), build


@inline
def union(value: Lanes) -> Word:
    return lane(value, 0) | lane(value, 1) | lane(value, 2) | lane(value, 3)
