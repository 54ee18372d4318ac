"""Python's operations on numbers. Each gives Python's result, or ends the function with a fault."""

import ast
import struct
from typing import Any

from extsearch.puzzles.custom.compiled.kinds import FLOAT, INT, NUMBER, Value, Word, integer
from extsearch.puzzles.custom.compiled.writer import IDENTITIES, OPERATORS, OVERFLOWS, Writer

SYMBOLS: dict[type, str] = {
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%"},
    **{ast.LShift: "<<", ast.RShift: ">>", ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^"},
    **{ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="},
    **{ast.Is: "is", ast.IsNot: "is not", ast.In: "in", ast.NotIn: "not in"},
    **{ast.Pow: "**", ast.MatMult: "@"},
}
_CHECKED = {
    **{"+": "add", "-": "subtract", "*": "multiply", "//": "floor_divide", "%": "remainder"},
    **{"<<": "shift_left", ">>": "shift_right"},
}
_BITWISE = ("<<", ">>", "&", "|", "^")
_EXACT = 2.0**53  # floats hold every int up to here


def constant(writer: Writer, number: Any) -> Value:
    if isinstance(number, float):
        return Value(FLOAT, struct.unpack("q", struct.pack("d", number)))
    if isinstance(number, complex) or abs(number) >= 2**63:
        raise writer.unsupported("a number that does not fit 64 bits")
    return integer(int(number))


def _known(value: Value) -> Any:
    (word,) = value.words
    if isinstance(word, str) or value.kind == NUMBER:
        return None
    return struct.unpack("d", struct.pack("q", word))[0] if value.kind == FLOAT else word


def as_int(writer: Writer, value: Value) -> Word:
    """Where Python takes only an int."""
    if value.kind == INT:
        return value.words[0]
    if value.kind != NUMBER:
        raise writer.unsupported("{} in place of an int", value)
    whole = truncated(writer, value)
    writer.check(f"{whole} == {as_float(writer, value)}")
    return whole


def as_float(writer: Writer, value: Value) -> str:
    """An expression of type float64."""
    (word,) = value.words
    if value.kind != INT:
        return f"as_float({word})"
    if isinstance(word, str) or float(word) != word:
        return f"as_float({writer.checked('exact_float', word, cause=OVERFLOWS)})"
    return repr(float(word)) if word >= 0 else f"({float(word)})"


def from_float(writer: Writer, expression: str, kind: Any = FLOAT) -> Value:
    return Value(kind, (writer.let(f"as_bits({expression})"),))


def truncated(writer: Writer, value: Value) -> Word:
    if value.kind == INT:
        return value.words[0]
    number = as_float(writer, value)
    writer.check(f"abs({number}) < {2.0**63}", OVERFLOWS)
    return writer.let(f"int({number})")


def compare(writer: Writer, symbol: str, left: Value, right: Value) -> Value:
    if left.kind == right.kind == INT:
        return integer(writer.raw(left.words[0], symbol, right.words[0]))
    return integer(writer.let(f"{as_float(writer, left)} {symbol} {as_float(writer, right)}"))


def calculate(writer: Writer, symbol: str, left: Value, right: Value) -> Value:
    """Any operator but a power of ints, which the library has."""
    if None not in (known := (_known(left), _known(right))):
        try:
            return constant(writer, OPERATORS[symbol](*known))
        except (ArithmeticError, TypeError, ValueError):
            writer.fail()
    if symbol in _BITWISE or (left.kind == right.kind == INT and symbol != "/"):
        return integer(_of_ints(writer, as_int(writer, left), symbol, as_int(writer, right)))
    return _of_floats(writer, symbol, left, right)


def _of_ints(writer: Writer, left: Word, symbol: str, right: Word) -> Word:
    if symbol not in _CHECKED or (symbol, right) in IDENTITIES or (symbol, left) == ("+", 0):
        return writer.raw(left, symbol, right)
    if isinstance(right, int) and right > 0 and right.bit_count() == 1:
        if symbol == "//":
            return writer.raw(left, ">>", right.bit_length() - 1)
        if symbol == "%":
            return writer.raw(left, "&", right - 1)
    return writer.checked(_CHECKED[symbol], left, right, cause=OVERFLOWS)


def _of_floats(writer: Writer, symbol: str, left: Value, right: Value) -> Value:
    first, second = as_float(writer, left), as_float(writer, right)
    if symbol in ("/", "//", "%"):
        writer.check(f"{second} != 0")
    is_float = symbol == "/" or FLOAT in (left.kind, right.kind)
    result = from_float(writer, f"{first} {symbol} {second}", FLOAT if is_float else NUMBER)
    number = as_float(writer, result)
    if symbol == "**":
        writer.check(f"math.isfinite({number}) | math.isinf({first}) | math.isinf({second})")
    if not is_float:
        writer.check(f"(abs({number}) >= {_EXACT}) == math.isinf({number})", OVERFLOWS)
    return result


def apply(writer: Writer, name: str, *arguments: Value) -> Value:
    """One of `math`'s functions on floats."""
    numbers = [as_float(writer, argument) for argument in arguments]
    result = from_float(writer, f"math.{name}({', '.join(numbers)})")
    number = as_float(writer, result)
    was_infinite = " | ".join(f"math.isinf({each})" for each in numbers)
    writer.check(f"math.isfinite({number}) | (math.isinf({number}) & ({was_infinite}))")
    return result
