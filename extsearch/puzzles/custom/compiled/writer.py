"""Writing the generated function, line by line, with the checks that can end it."""

import operator as op
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, NoReturn

from extsearch.jit.generated import UNCHECKED
from extsearch.puzzles.custom.compiled.kinds import Inference, Opaque, Value, Word, describe
from extsearch.puzzles.custom.compiled.output import If, Line

# A generated function returns its result, or one of these, or less for each of its other faults.
# Of those, the odd ones are overflows.
OUT_OF_SCRATCH, BAD_CHILD, FIRST_FAULT = -10, -11, -12

FAILS = "fails"
OVERFLOWS = "needs a number that does not fit 64 bits"
TOO_LONG = "code that is so long or so deeply nested, once its helpers are inlined,"
ENDLESS = "this loop does not end"

OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    **{
        "+": op.add,
        "-": op.sub,
        "*": op.mul,
        "/": op.truediv,
        "//": op.floordiv,
        "%": op.mod,
        "**": op.pow,
    },
    **{"<<": op.lshift, ">>": op.rshift, "&": op.and_, "|": op.or_, "^": op.xor},
    **{"==": op.eq, "!=": op.ne, "<": op.lt, "<=": op.le, ">": op.gt, ">=": op.ge},
}
IDENTITIES = {("+", 0), ("-", 0), ("*", 1), ("//", 1)}


class Unsupported(Exception):
    """The code cannot be compiled."""

    def __init__(self, where: str, what: str) -> None:
        super().__init__(f"{where}: {what} cannot be compiled")
        self.where, self.what = where, what


class Unreachable(Exception):
    """Control does not get past the last line written."""


class Place(NamedTuple):
    file: str  # this and the line are the user's, also within the library
    line: int
    call: int = 0  # a number for the chain of inlined calls that leads here
    node: Any = None

    @property
    def site(self) -> Hashable:
        return self.call, self.node

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}"


class Writer:
    def __init__(self, inference: Inference, place: Place, first_fault: int) -> None:
        self.inference, self.place, self._first_fault = inference, place, first_fault
        self.body: list[Any] = []  # where the next statement goes
        self.faults: dict[tuple[str, str], int] = {}  # the status for each line and cause
        self.allocations = 0
        self.escapes = 0  # stores that may keep scratch memory in use without a variable
        self.names_made = 0

    def number(self) -> int:
        self.names_made += 1
        return self.names_made

    def let(self, expression: str, is_pure: bool = True) -> str:
        name = f"v{self.number()}"
        self.body.append(Line(expression, name, is_pure))
        return name

    def raw(self, left: Word, symbol: str, right: Word) -> Word:
        """An operator on two words, where it cannot overflow."""
        if isinstance(left, int) and isinstance(right, int):
            return int(OPERATORS[symbol](left, right))
        if (symbol, right) in IDENTITIES:
            return left
        if (symbol, left) in (("+", 0), ("*", 1)):
            return right
        return self.let(f"{UNCHECKED[symbol]}({left}, {right})")

    def do(self, expression: str, target: str = "") -> None:
        self.body.append(Line(expression, target))

    def fault(self, cause: str = FAILS) -> int:
        status = self._first_fault - 2 * len(self.faults) - (cause == OVERFLOWS)
        return self.faults.setdefault((str(self.place), cause), status)

    def checked(self, operation: str, *operands: Word, cause: str = FAILS) -> str:
        arguments = ", ".join(map(str, (*operands, self.fault(cause))))
        return self.let(f"{operation}({arguments})", is_pure=False)

    def check(self, condition: Word, cause: str = FAILS) -> None:
        if condition == 0:
            self.fail(cause)
        if isinstance(condition, str):
            self.do(f"check({condition}, {self.fault(cause)})")

    def fail(self, cause: str = FAILS) -> NoReturn:
        """Python raises an exception here. The interpreter will say which."""
        self.do(f"return {self.fault(cause)}")
        raise Unreachable

    @contextmanager
    def when(self, condition: Word) -> Iterator[None]:
        """For lines that change no variable of the user's."""
        outer, branch = self.body, If(str(condition))
        outer.append(branch)
        self.body = branch.then
        yield
        self.body = outer

    def unsupported(self, what: str, *values: Value) -> Unsupported:
        """Each {} stands for one of the values. An opaque one is the real cause."""
        for kind in (value.kind for value in values):
            if isinstance(kind, Opaque):
                return Unsupported(kind.where or str(self.place), kind.name)
        names = [describe(value.kind) for value in values]
        return Unsupported(str(self.place), what.format(*names) if values else what)
