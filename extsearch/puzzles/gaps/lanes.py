"""Several bitboards in vector registers, one in each *lane*.

In compiled code they take `& | ^ + - ~ << >>` lane by lane. An integer on the right is shared by
every lane. LLVM picks the instructions, so any processor will do.
"""

import operator
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from extsearch.jit import everywhere, inline, u64

Lanes: TypeAlias = Any
TRIALS = 8
ASSIGNMENT_LANES = 32  # eight are spare, as LLVM handles only powers of two well


class _LanesType(types.Type):
    def __init__(self, count: int) -> None:
        super().__init__(f"lanes{count}")
        self.count = count


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, ir.VectorType(ir.IntType(64), kind.count))


by_suit, by_trial, by_assignment = map(_LanesType, (4, TRIALS, ASSIGNMENT_LANES))


def _define(operation: Any, instruction: str) -> None:
    @type_callable(operation)
    def _type(_: Any) -> Any:
        return lambda left, right: left if isinstance(left, _LanesType) else None

    @lower_builtin(operation, _LanesType, _LanesType)
    @lower_builtin(operation, _LanesType, types.Integer)
    def _build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        (left, right), (kind, right_kind) = args, signature.args
        if right_kind != kind:
            right = everywhere(builder, context.cast(builder, right, right_kind, u64), kind.count)
        return getattr(builder, instruction)(left, right)


for _name, _instruction in {
    "and": "and_",
    "or": "or_",
    "xor": "xor",
    "add": "add",
    "sub": "sub",
    "lshift": "shl",
    "rshift": "lshr",
}.items():
    _define(getattr(operator, f"__{_name}__"), _instruction)
    _define(getattr(operator, f"__i{_name}__"), _instruction)

type_callable(operator.invert)(lambda _: lambda x: x if isinstance(x, _LanesType) else None)
lower_builtin(operator.invert, _LanesType)(lambda _, builder, __, args: builder.not_(args[0]))


@intrinsic
def spread(_: Any, kind: Any, word: Any) -> Any:
    """The same word in every lane."""
    result = kind.instance_type
    return result(kind, u64), lambda _, builder, __, args: everywhere(
        builder, args[1], result.count
    )


@intrinsic
def gather(_: Any, first: Any, second: Any, third: Any, fourth: Any) -> Any:
    """A word for each suit."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = context.get_value_type(by_suit)(None)
        for index, word in enumerate(args):
            vector = builder.insert_element(vector, word, cgutils.int32_t(index))
        return vector

    return by_suit(u64, u64, u64, u64), build


@intrinsic
def load(_: Any, kind: Any, words: Any) -> Any:
    """The words at a pointer, which need not be aligned."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = context.get_value_type(kind.instance_type)
        return builder.load(builder.bitcast(args[1], vector.as_pointer()), align=8)

    return kind.instance_type(kind, words), build


@intrinsic
def store(_: Any, words: Any, value: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[1], builder.bitcast(args[0], args[1].type.as_pointer()), align=8)

    return types.void(words, value), build


@intrinsic
def set_lane(_: Any, vector: Any, index: Any, word: Any) -> Any:
    """It is atomic only so that LLVM does not turn a loop of these into slow scatters."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        words = builder.bitcast(args[0], ir.IntType(64).as_pointer())
        builder.store_atomic(args[2], builder.gep(words, [args[1]]), "unordered", 8)

    return types.void(vector, types.int64, u64), build


@intrinsic
def lane(_: Any, value: Any, index: Any) -> Any:
    return u64(value, types.int64), lambda _, builder, __, args: builder.extract_element(*args)


@intrinsic
def nonzero(_: Any, value: Any) -> Any:
    """All ones in the lanes that have a bit set. A single word counts as one lane."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.sext(builder.icmp_unsigned("!=", args[0], args[0].type(None)), args[0].type)

    return value(value), build


def _call(builder: Any, operation: str, result: Any, vector: Any) -> Any:
    name = f"llvm.{operation}.v{vector.type.count}i{vector.type.element.width}"
    kind = ir.FunctionType(result, [vector.type])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [vector])


def reduce(builder: Any, operation: str, vector: Any) -> Any:
    """For intrinsics: one operation over all the elements of a vector."""
    return _call(builder, f"vector.reduce.{operation}", vector.type.element, vector)


@intrinsic
def popcounts(_: Any, value: Any) -> Any:
    return value(value), lambda _, builder, __, args: _call(builder, "ctpop", args[0].type, args[0])


@intrinsic
def union(_: Any, value: Any) -> Any:
    return u64(value), lambda _, builder, __, args: reduce(builder, "or", args[0])


@intrinsic
def least(_: Any, value: Any) -> Any:
    return types.int64(value), lambda _, builder, __, args: reduce(builder, "umin", args[0])


@intrinsic
def merged(_: Any, value: Any) -> Any:
    """The suits' union in every lane. It stays in the vector unit, so a loop goes on sooner."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        (vector,) = args
        for order in ([1, 0, 3, 2], [2, 3, 0, 1]):
            indices = ir.VectorType(cgutils.int32_t, 4)(order)
            vector = builder.or_(vector, builder.shuffle_vector(vector, vector, indices))
        return vector

    return by_suit(by_suit), build


@intrinsic
def any_set(_: Any, value: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = ir.IntType(64 * value.count)
        return builder.icmp_unsigned("!=", builder.bitcast(args[0], bits), bits(0))

    return types.boolean(value), build


@inline  # which also gives this file a stamp, so that a change here renews the cached kernels
def lowest_bit(value: Lanes) -> Lanes:
    return value & ~(value - u64(1))
