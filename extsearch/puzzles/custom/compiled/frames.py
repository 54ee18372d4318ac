"""One inlined call, and the values that stand for code which has yet to be inlined."""

from __future__ import annotations

import ast
from dataclasses import dataclass, field
from typing import Any

from extsearch.puzzles.custom.compiled.flow import Label
from extsearch.puzzles.custom.compiled.inputs import Known
from extsearch.puzzles.custom.compiled.kinds import Kind, Value, Word


@dataclass(eq=False)
class Frame:
    call: int  # as in Place; a variable's key is this and its name
    node: Any  # the function or comprehension
    names: frozenset[str]  # of its own variables
    function: Known  # whose globals it sees
    enclosing: Frame | None  # whose variables it sees too
    caller: Frame | None
    end: Any = None  # the Label that `return` jumps to
    loops: list[tuple[Label, Label]] = field(default_factory=list)  # for `break` and `continue`
    consume: Any = None  # a function that translates what is done with a yielded value
    skips_names: bool = False  # what it yields are moves, and their names are not wanted

    @property
    def is_library(self) -> bool:
        return self.function.number is None

    def owner_of(self, name: str) -> Frame | None:
        if name in self.names:
            return self
        return self.enclosing and self.enclosing.owner_of(name)

    def is_within(self, node: Any) -> bool:
        return self.node is node or (self.caller is not None and self.caller.is_within(node))


@dataclass(eq=False)
class Closure(Kind):
    """A function that is defined inside another."""

    node: ast.FunctionDef | ast.Lambda
    frame: Frame
    defaults: dict[int | str, Value]
    name = "a function"


@dataclass(eq=False)
class Method(Kind):
    function: Value
    receiver: Value
    name = "a method"


@dataclass(eq=False)
class Generator(Kind):
    """Its arguments are bound. Its body is inlined by the one loop that takes its items."""

    frame: Frame
    body: list[ast.stmt]
    expected_length: Word = 31
    name = "a generator"
