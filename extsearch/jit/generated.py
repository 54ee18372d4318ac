"""Compiling generated source, and the operations that such source may call.

Every value in it is an int64: a number, an address, or the bits of a float. An operation that
takes a `failure` returns that value from the calling function if it cannot give Python's result.
"""

import hashlib
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, wraps
from pathlib import Path
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils, compiler, typed_passes, untyped_passes
from numba.core.ccallback import CFunc
from numba.core.compiler_machinery import PassManager
from numba.extending import intrinsic

from extsearch.jit import intrinsics
from extsearch.jit.cache import cached
from extsearch.jit.decorators import _OPTIONS
from extsearch.jit.intrinsics import everywhere, i64
from extsearch.jit.stamps import stamped

LANES = 8  # blocks of this many words are read and written whole, even past the end of a list

_MAX_CACHED_FILES = 2000  # two for a function
# Numba renames a variable that is assigned on the one way to the function's end, and uses the new
# name in all later lines, even those of a loop that this way has left. So there is always a second.
_EARLY_EXIT = " if raw_ne(0, 0):\n  return 0\n"
_WORD = ir.IntType(64)
_BLOCK = ir.VectorType(_WORD, LANES)
_VOCABULARY: dict[str, Any] = {
    "math": math,
    "numba": numba,
    **{name: getattr(intrinsics, name) for name in ("call", "view", "popcount", "leading_zeros")},
}


@cache
def compile_function(parameters: tuple[str, ...], body: str) -> Any:
    """A C function of int64s. Its name, and so its place in the cache, follows from its text."""
    definition = f"({', '.join(parameters)}):\n{_EARLY_EXIT}{body}"
    name = f"function_{hashlib.sha256(definition.encode()).hexdigest()[:32]}"
    namespace = {**_VOCABULARY, "__name__": __name__}
    exec(compile(f"def {name}{definition}", __file__, "exec"), namespace)
    function = stamped(namespace[name])
    variables = dict.fromkeys(function.__code__.co_varnames, i64)
    signature = (i64,) * len(parameters), i64
    compiled = cached(CFunc(function, signature, variables, _OPTIONS, _ShortPipeline))
    compiled.compile()
    if not compiled.cache_hits and compiled._cache.cache_path:
        _remove_oldest(Path(compiled._cache.cache_path))
    return compiled


def _remove_oldest(folder: Path) -> None:
    with suppress(OSError):
        files = folder.glob(f"{Path(__file__).stem}.function_*")
        for file in sorted(files, key=lambda each: each.stat().st_mtime)[:-_MAX_CACHED_FILES]:
            file.unlink()


class _ShortPipeline(compiler.CompilerBase):
    """Numba's passes, less the many that have nothing to do in such plain code."""

    def define_pipelines(self) -> list[Any]:
        manager = PassManager("generated")
        for each in (
            untyped_passes.TranslateByteCode,
            untyped_passes.FixupArgs,
            untyped_passes.IRProcessing,
            typed_passes.NopythonTypeInference,
            typed_passes.AnnotateTypes,
            typed_passes.NativeLowering,
            typed_passes.NoPythonBackend,
        ):
            manager.add_pass(each)
        manager.finalize()
        return [manager]


@stamped
def _stamp() -> None:
    """Gives this module a stamp, so that kernels which use its operations change with it."""


class _Builder:
    """LLVM's builder, with the few phrases that operations share."""

    def __init__(self, context: Any, builder: Any) -> None:
        self._context, self.builder = context, builder

    def __getattr__(self, name: str) -> Any:
        return getattr(self.builder, name)

    def compare(self, left: Any, operator: str, right: Any) -> Any:
        right = _WORD(right) if isinstance(right, int) else right
        return self.builder.icmp_signed(operator, left, right)

    def fail_if(self, condition: Any, failure: Any) -> None:
        with self.builder.if_then(condition, likely=False):
            self._context.call_conv.return_value(self.builder, failure)

    def unless_overflown(self, result_and_flag: Any, failure: Any) -> Any:
        self.fail_if(self.extract_value(result_and_flag, 1), failure)
        return self.extract_value(result_and_flag, 0)

    def at(self, address: Any, index: Any, kind: Any = _WORD) -> Any:
        """A pointer to `kind`, so many words after an address."""
        word = self.gep(self.inttoptr(address, _WORD.as_pointer()), [index])
        return self.bitcast(word, kind.as_pointer())

    def load_block(self, address: Any, index: Any) -> Any:
        return self.load(self.at(address, index, _BLOCK), align=8)

    def store_block(self, block: Any, address: Any, index: Any) -> None:
        self.store(block, self.at(address, index, _BLOCK), align=8)

    @contextmanager
    def blocks(self, words: Any, step: int = LANES) -> Iterator[Any]:
        """A loop from 0 to `words`, of at least one turn. It mostly has few, so its step is hidden
        from the optimiser, which would unroll it or call the C library."""
        before, loop = self.basic_block, self.append_basic_block()
        self.branch(loop)
        self.position_at_end(loop)
        index = self.phi(_WORD)
        yield index
        identity = ir.FunctionType(_WORD, [_WORD])
        following = self.asm(identity, "", "=r,0", [self.add(index, _WORD(step))], False)
        index.add_incoming(_WORD(0), before)
        index.add_incoming(following, self.basic_block)
        after = self.append_basic_block()
        self.cbranch(self.compare(following, "<", words), loop, after)
        self.position_at_end(after)

    def call_named(self, name: str, result: Any, *arguments: Any) -> Any:
        kind = ir.FunctionType(result, [argument.type for argument in arguments])
        return self.call(cgutils.get_or_insert_function(self.module, kind, name), arguments)


def _operation(build: Callable[..., Any], result: Any = i64, operand: Any = i64) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        value = build(_Builder(context, builder), *arguments)
        return _WORD(0) if value is None else value

    @wraps(build)
    def define(_: Any, *arguments: Any) -> Any:
        return result(*[operand] * len(arguments)), generate

    _VOCABULARY[build.__name__] = operation = intrinsic(define)
    return operation


@_operation
def check(llvm: Any, condition: Any, failure: Any) -> None:
    llvm.fail_if(llvm.compare(condition, "==", 0), failure)


@_operation
def select(llvm: Any, condition: Any, then: Any, otherwise: Any) -> Any:
    return llvm.select(llvm.compare(condition, "!=", 0), then, otherwise)


# Arithmetic. Numba takes much longer to find the type of an operator than of these.


def _unchecked(name: str, compute: Callable[[Any, Any, Any], Any]) -> None:
    compute.__name__ = name
    _operation(compute)


def _comparison(symbol: str) -> Callable[[Any, Any, Any], Any]:
    return lambda llvm, left, right: llvm.zext(llvm.compare(left, symbol, right), _WORD)


def _instruction(name: str) -> Callable[[Any, Any, Any], Any]:
    return lambda llvm, left, right: getattr(llvm, name)(left, right)


_COMPARISONS = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
_INSTRUCTIONS = {
    "+": "add",
    "-": "sub",
    "*": "mul",
    "&": "and_",
    "|": "or_",
    "^": "xor",
    ">>": "ashr",
}
UNCHECKED = {symbol: f"raw_{name}" for symbol, name in (_COMPARISONS | _INSTRUCTIONS).items()}
for _symbol, _name in _COMPARISONS.items():
    _unchecked(UNCHECKED[_symbol], _comparison(_symbol))
for _symbol, _name in _INSTRUCTIONS.items():
    _unchecked(UNCHECKED[_symbol], _instruction(_name))


@_operation
def add(llvm: Any, left: Any, right: Any, failure: Any) -> Any:
    return llvm.unless_overflown(llvm.sadd_with_overflow(left, right), failure)


@_operation
def subtract(llvm: Any, left: Any, right: Any, failure: Any) -> Any:
    return llvm.unless_overflown(llvm.ssub_with_overflow(left, right), failure)


@_operation
def multiply(llvm: Any, left: Any, right: Any, failure: Any) -> Any:
    return llvm.unless_overflown(llvm.smul_with_overflow(left, right), failure)


def _divide(llvm: Any, left: Any, right: Any, failure: Any) -> tuple[Any, Any]:
    """The machine rounds towards zero, and Python downwards."""
    overflows = llvm.and_(llvm.compare(left, "==", -(2**63)), llvm.compare(right, "==", -1))
    llvm.fail_if(llvm.or_(llvm.compare(right, "==", 0), overflows), failure)
    quotient, rest = llvm.sdiv(left, right), llvm.srem(left, right)
    rounded_up = llvm.and_(llvm.compare(rest, "!=", 0), llvm.compare(llvm.xor(left, right), "<", 0))
    correction = llvm.sext(rounded_up, _WORD)
    return llvm.add(quotient, correction), llvm.add(rest, llvm.and_(right, correction))


@_operation
def floor_divide(llvm: Any, left: Any, right: Any, failure: Any) -> Any:
    return _divide(llvm, left, right, failure)[0]


@_operation
def remainder(llvm: Any, left: Any, right: Any, failure: Any) -> Any:
    return _divide(llvm, left, right, failure)[1]


@_operation
def shift_left(llvm: Any, value: Any, count: Any, failure: Any) -> Any:
    llvm.fail_if(llvm.icmp_unsigned(">", count, _WORD(63)), failure)
    shifted = llvm.shl(value, count)
    llvm.fail_if(llvm.compare(llvm.ashr(shifted, count), "!=", value), failure)
    return shifted


@_operation
def shift_right(llvm: Any, value: Any, count: Any, failure: Any) -> Any:
    llvm.fail_if(llvm.compare(count, "<", 0), failure)
    return llvm.ashr(value, llvm.select(llvm.compare(count, "<", 63), count, _WORD(63)))


@_operation
def exact_float(llvm: Any, whole: Any, failure: Any) -> Any:
    number = llvm.sitofp(whole, ir.DoubleType())
    back = llvm.call_named("llvm.fptosi.sat.i64.f64", _WORD, number)
    llvm.fail_if(
        llvm.or_(llvm.compare(back, "!=", whole), llvm.compare(whole, "==", 2**63 - 1)), failure
    )
    return llvm.bitcast(number, _WORD)


def as_float(llvm: Any, word: Any) -> Any:
    return llvm.bitcast(word, ir.DoubleType())


def as_bits(llvm: Any, number: Any) -> Any:
    return llvm.bitcast(number, _WORD)


_operation(as_float, result=types.float64)
_operation(as_bits, operand=types.float64)


# Memory


@_operation
def load(llvm: Any, address: Any, index: Any) -> Any:
    return llvm.load(llvm.at(address, index))


@_operation
def store(llvm: Any, address: Any, index: Any, value: Any) -> None:
    llvm.store(value, llvm.at(address, index))


@_operation
def in_bounds(llvm: Any, index: Any, length: Any, failure: Any) -> Any:
    """The index, counted from the end if it is negative."""
    usual = llvm.basic_block
    with llvm.if_then(llvm.icmp_unsigned(">=", index, length), likely=False):
        from_end = llvm.add(index, length)
        llvm.fail_if(llvm.icmp_unsigned(">=", from_end, length), failure)
        unusual = llvm.basic_block
    result = llvm.phi(_WORD)
    result.add_incoming(index, usual)
    result.add_incoming(from_end, unusual)
    return result


@_operation
def reserve(llvm: Any, top: Any, end: Any, count: Any, item_words: Any, failure: Any) -> Any:
    """Where free memory starts once `count` items lie at `top`, in one or more whole blocks."""
    llvm.fail_if(llvm.icmp_unsigned(">", count, _WORD(2**31)), failure)
    words = llvm.and_(llvm.add(llvm.mul(count, item_words), _WORD(LANES)), _WORD(-LANES))
    new_top = llvm.add(top, llvm.mul(words, _WORD(8)))
    llvm.fail_if(llvm.icmp_unsigned(">", new_top, end), failure)
    return new_top


@_operation
def malloc(llvm: Any, size: Any) -> Any:
    return llvm.ptrtoint(llvm.call_named("malloc", cgutils.voidptr_t, size), _WORD)


@_operation
def free(llvm: Any, address: Any) -> None:
    llvm.call_named("free", ir.VoidType(), llvm.inttoptr(address, cgutils.voidptr_t))


@_operation
def exchange(llvm: Any, address: Any, index: Any, value: Any) -> Any:
    """Store a value and return the one before, as one step for all threads."""
    return llvm.atomic_rmw("xchg", llvm.at(address, index), value, "seq_cst")


# Whole blocks, of which there is always at least one


@_operation
def copy_blocks(llvm: Any, target: Any, source: Any, words: Any) -> None:
    with llvm.blocks(words) as index:
        llvm.store_block(llvm.load_block(source, index), target, index)


@_operation
def fill_blocks(llvm: Any, target: Any, value: Any, words: Any) -> None:
    block = everywhere(llvm, value, LANES)
    with llvm.blocks(words) as index:
        llvm.store_block(block, target, index)


@_operation
def exceeds(llvm: Any, values: Any, limits: Any, count: Any) -> Any:
    """Whether a value, taken as unsigned, is above its limit."""
    flags = ir.VectorType(ir.IntType(1), LANES)
    found = cgutils.alloca_once_value(llvm.builder, flags(None))
    with llvm.blocks(count) as index:
        above = llvm.icmp_unsigned(
            ">", llvm.load_block(values, index), llvm.load_block(limits, index)
        )
        llvm.store(llvm.or_(llvm.load(found), above), found)
    return llvm.zext(llvm.bitcast(llvm.load(found), ir.IntType(LANES)), _WORD)


# A plan says which bits of one packed word belong to which values. Each of its rows is three
# blocks: the index of a block of values, how far each value is rotated, and its bits in the word.
PLAN_ROW = 3 * LANES


def _plan_row(llvm: Any, plan: Any, row: Any) -> tuple[Any, Any, Any]:
    rotations, masks = (llvm.load_block(plan, llvm.add(row, _WORD(n * LANES))) for n in (1, 2))
    return llvm.load(llvm.at(plan, row)), rotations, masks


@_operation
def pack_word(llvm: Any, values: Any, plan: Any, plan_words: Any) -> Any:
    parts = cgutils.alloca_once_value(llvm.builder, _BLOCK(None))
    with llvm.blocks(plan_words, PLAN_ROW) as row:
        index, rotations, masks = _plan_row(llvm, plan, row)
        block = llvm.load_block(values, index)
        placed = llvm.call_named(f"llvm.fshl.v{LANES}i64", _BLOCK, block, block, rotations)
        llvm.store(llvm.or_(llvm.load(parts), llvm.and_(placed, masks)), parts)
    return llvm.call_named(f"llvm.vector.reduce.or.v{LANES}i64", _WORD, llvm.load(parts))


@_operation
def unpack_word(llvm: Any, word: Any, values: Any, plan: Any, plan_words: Any) -> None:
    """Add the word's bits to the values."""
    copies = everywhere(llvm, word, LANES)
    with llvm.blocks(plan_words, PLAN_ROW) as row:
        index, rotations, masks = _plan_row(llvm, plan, row)
        bits = llvm.and_(copies, masks)
        block = llvm.call_named(f"llvm.fshr.v{LANES}i64", _BLOCK, bits, bits, rotations)
        llvm.store_block(llvm.or_(llvm.load_block(values, index), block), values, index)


@intrinsic
def address_of(_: Any, pointer: Any) -> Any:
    return i64(pointer), lambda context, builder, _, values: builder.ptrtoint(values[0], _WORD)
