"""Python's operations on numbers. Each gives Python's result, or ends the function with a fault."""

import ast
import operator
import struct
from typing import Any

from extsearch.puzzles.custom.compiled.kinds import FLOAT, INT, NUMBER, Value, Word, integer
from extsearch.puzzles.custom.compiled.writer import OVERFLOWS, Writer

# For each operator: its symbol, its function, and the checked operation on ints if it needs one.
OPERATORS: dict[type, tuple[str, Any, str]] = {
    ast.Add: ("+", operator.add, "add"),
    ast.Sub: ("-", operator.sub, "subtract"),
    ast.Mult: ("*", operator.mul, "multiply"),
    ast.Div: ("/", operator.truediv, ""),
    ast.FloorDiv: ("//", operator.floordiv, "floor_divide"),
    ast.Mod: ("%", operator.mod, "remainder"),
    ast.Pow: ("**", operator.pow, ""),
    ast.LShift: ("<<", operator.lshift, "shift_left"),
    ast.RShift: (">>", operator.rshift, "shift_right"),
    ast.BitAnd: ("&", operator.and_, ""),
    ast.BitOr: ("|", operator.or_, ""),
    ast.BitXor: ("^", operator.xor, ""),
    ast.MatMult: ("@", operator.matmul, ""),
    ast.Eq: ("==", operator.eq, ""),
    ast.NotEq: ("!=", operator.ne, ""),
    ast.Lt: ("<", operator.lt, ""),
    ast.LtE: ("<=", operator.le, ""),
    ast.Gt: (">", operator.gt, ""),
    ast.GtE: (">=", operator.ge, ""),
}
_BITWISE = (ast.LShift, ast.RShift, ast.BitAnd, ast.BitOr, ast.BitXor)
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
        is_small = f"(-{2**53} <= {word}) & ({word} <= {2**53})"
        writer.check(is_small, OVERFLOWS)
    return f"float({word})"


def from_float(writer: Writer, expression: str, kind: Any = FLOAT) -> Value:
    return Value(kind, (writer.let(f"as_bits({expression})"),))


def truncated(writer: Writer, value: Value) -> Word:
    if value.kind == INT:
        return value.words[0]
    number = as_float(writer, value)
    writer.check(f"abs({number}) < {2.0**63}", OVERFLOWS)
    return writer.let(f"int({number})")


def compare(writer: Writer, operation: type, left: Value, right: Value) -> Value:
    symbol, function, _ = OPERATORS[operation]
    if None not in (known := (_known(left), _known(right))):
        return integer(function(*known))
    if left.kind == right.kind == INT:
        return integer(writer.let(f"{left.words[0]} {symbol} {right.words[0]}"))
    return integer(writer.let(f"{as_float(writer, left)} {symbol} {as_float(writer, right)}"))


def calculate(writer: Writer, operation: type, left: Value, right: Value) -> Value:
    """Any operator but a power of ints, which the library has."""
    if None not in (known := (_known(left), _known(right))):
        try:
            return constant(writer, OPERATORS[operation][1](*known))
        except (ArithmeticError, TypeError, ValueError):
            writer.fail()
    if operation in _BITWISE or (left.kind == right.kind == INT and operation is not ast.Div):
        return integer(_of_ints(writer, operation, as_int(writer, left), as_int(writer, right)))
    return _of_floats(writer, operation, left, right)


def _of_ints(writer: Writer, operation: type, left: Word, right: Word) -> Word:
    symbol, _, checked = OPERATORS[operation]
    match symbol, left, right:
        case ("+" | "-", _, 0) | ("*" | "//", _, 1):
            return left
        case ("+", 0, _) | ("*", 1, _):
            return right
        case "//", _, int(divisor) if divisor > 0 and divisor.bit_count() == 1:
            return writer.let(f"{left} >> {divisor.bit_length() - 1}")
        case "%", _, int(divisor) if divisor > 0 and divisor.bit_count() == 1:
            return writer.let(f"{left} & {divisor - 1}")
    if checked:
        return writer.checked(checked, left, right, cause=OVERFLOWS)
    return writer.let(f"{left} {symbol} {right}")


def _of_floats(writer: Writer, operation: type, left: Value, right: Value) -> Value:
    first, second = as_float(writer, left), as_float(writer, right)
    expression = f"{first} {OPERATORS[operation][0]} {second}"
    if operation in (ast.Div, ast.FloorDiv, ast.Mod):
        writer.check(f"{second} != 0")
    is_float = operation is ast.Div or FLOAT in (left.kind, right.kind)
    result = from_float(writer, expression, FLOAT if is_float else NUMBER)
    number = as_float(writer, result)
    if operation is ast.Pow:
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
