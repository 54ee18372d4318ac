"""Translating expressions."""

import ast
import itertools
from collections.abc import Callable
from inspect import CO_VARARGS
from types import MethodType
from typing import Any

from extsearch.puzzles.custom.compiled import arithmetic, library, memory, sources
from extsearch.puzzles.custom.compiled.arithmetic import SYMBOLS
from extsearch.puzzles.custom.compiled.frames import Closure, Frame, Generator
from extsearch.puzzles.custom.compiled.inputs import Known, as_parent, global_named
from extsearch.puzzles.custom.compiled.kinds import (
    FLOAT,
    LETTER,
    NONE,
    TEXT,
    UNBOUND,
    Opaque,
    Record,
    Value,
    Word,
    integer,
    parts_of,
    record,
)
from extsearch.puzzles.custom.compiled.operators import Operators
from extsearch.puzzles.custom.compiled.writer import Place, Unsupported

_COLLECTED = {ast.ListComp: list, ast.SetComp: set, ast.DictComp: dict}


class Expressions(Operators):
    def move_to(self, node: Any) -> Place:
        """Returns the place before."""
        before = self.place
        line = before.line if self.frame.is_library else node.lineno
        self.place = Place(before.file, line, before.call, node)
        return before

    def evaluate(self, node: ast.expr | None) -> Value:
        if node is None:
            return Value(NONE)
        before = self.move_to(node)
        value = self._value_of(node)
        self.place = before
        return value

    def _value_of(self, node: Any) -> Value:
        match node:
            case ast.Name(name):
                return self.variable(name)
            case ast.Constant(constant):
                return self._constant(constant)
            case ast.Call():
                return self._call(node)
            case ast.BinOp(left, operation, right):
                return self.binary(
                    SYMBOLS[type(operation)], self.evaluate(left), self.evaluate(right)
                )
            case ast.Compare(left, operations, operands):
                return self._compare(self.evaluate(left), operations, operands)
            case ast.Subscript(container, ast.Slice() as bounds):
                return self.get_slice(self.evaluate(container), self.bounds(bounds))
            case ast.Subscript(container, index):
                return self.get_item(self.evaluate(container), self.evaluate(index))
            case ast.Attribute(owner, name):
                return self.attribute(self.evaluate(owner), self._mangled(name))
            case ast.UnaryOp(ast.Not(), operand):
                return self.negation(self.condition(operand))
            case ast.UnaryOp(operation, operand):
                return self._unary(operation, self.evaluate(operand))
            case ast.BoolOp(operation, operands):
                return self._short_circuit(isinstance(operation, ast.And), operands, self.evaluate)
            case ast.IfExp(test, then, otherwise):
                sides = (lambda side=side: self.evaluate(side) for side in (then, otherwise))
                return self.branch(self.condition(test), *sides)
            case ast.Tuple(items):
                return self._display(tuple, items)
            case ast.List(items):
                return self._display(list, items)
            case ast.Set(items):
                return self.call_library(set, self._display(tuple, items))
            case ast.Dict(keys, values) if all(keys):
                pairs = zip(map(self.evaluate, keys), map(self.evaluate, values), strict=True)
                return self.call_library(dict, record([record(list(pair)) for pair in pairs]))
            case ast.GeneratorExp():
                return self._comprehension(node)
            case ast.ListComp() | ast.SetComp() | ast.DictComp():
                return self.call_library(_COLLECTED[type(node)], self._comprehension(node))
            case ast.Lambda():
                return self.closure(node)
            case ast.NamedExpr(target, value):
                return self.set_variable(target.id, self.evaluate(value))
            case ast.JoinedStr(parts):
                for part in filter(sources.has_effect, parts):
                    self.evaluate(part.value)  # type: ignore[attr-defined]
                return Value(TEXT)
        raise self.unsupported(f"`{ast.unparse(node):.60}`")

    def perhaps_name(self, translate: Callable[[], Value]) -> Value:
        """A move's name may be anything. If this is not one, its first use is refused."""
        undo = self.checkpoint()
        try:
            return translate()
        except Unsupported as error:
            undo()
            return Value(Opaque(error.what, error.where))

    def variable(self, name: str) -> Value:
        if owner := self.frame.owner_of(name):
            value = self.variables.get((owner.call, name), Value(UNBOUND))
            return memory.present(self, value, UNBOUND)
        function = self.frame.function
        is_global = name not in function.thing.__code__.co_freevars
        return self.read(function, global_named, name, is_global)

    def set_variable(self, name: str, value: Value) -> Value:
        if not (owner := self.frame.owner_of(name)):
            raise self.unsupported(f"an assignment to `{name}`, which outlives the call,")
        self.variables[owner.call, name] = value
        return value

    def _mangled(self, name: str) -> str:
        """Within a class, Python makes `_Class__name` of `__name`."""
        if not name.startswith("__") or name.endswith("__"):
            return name
        names = self.frame.function.thing.__code__.co_names
        return next((each for each in names if each.endswith(name)), name)

    def _constant(self, constant: Any) -> Value:
        if isinstance(constant, str) and len(constant) == 1:
            return Value(LETTER, (ord(constant),))
        return self.inputs.literal(constant)

    def bounds(self, node: ast.Slice) -> list[Value]:
        return [self.evaluate(bound) for bound in (node.lower, node.upper, node.step)]

    def condition(self, node: ast.expr) -> Word:
        """Like `truth`, but the operands of `and` and `or` may be of different kinds."""
        if not isinstance(node, ast.BoolOp):
            return self.truth(self.evaluate(node))
        is_and = isinstance(node.op, ast.And)
        result = self._short_circuit(
            is_and, node.values, lambda each: integer(self.condition(each))
        )
        return result.words[0]

    def _short_circuit(self, is_and: bool, operands: list[ast.expr], evaluate: Any) -> Value:
        first = evaluate(operands[0])
        if len(operands) == 1:
            return first
        sides = lambda: self._short_circuit(is_and, operands[1:], evaluate), lambda: first
        return self.branch(self.truth(first), *(sides if is_and else reversed(sides)))

    def _compare(self, left: Value, operations: list[ast.cmpop], operands: list[ast.expr]) -> Value:
        is_search = isinstance(operations[0], ast.In | ast.NotIn)
        right = self.iterable(operands[0], ast.Set) if is_search else self.evaluate(operands[0])
        self.place = self.place._replace(node=(self.place.node, len(operands)))
        result = self.compare(SYMBOLS[type(operations[0])], left, right)
        if len(operands) == 1:
            return result
        return self.branch(
            result.words[0],
            lambda: self._compare(right, operations[1:], operands[1:]),
            lambda: integer(False),
        )

    def iterable(self, node: Any, *also: type) -> Value:
        """A list that is written out only to be read once need not be made."""
        if type(node) in (ast.List, *also):
            before = self.move_to(node)
            items = self._display(tuple, node.elts)
            self.place = before
            return items
        return self.evaluate(node)

    def _unary(self, operation: ast.unaryop, value: Value) -> Value:
        if isinstance(operation, ast.Invert):
            return self.binary("^", value, integer(-1))
        if isinstance(operation, ast.USub) and value.kind != FLOAT:
            return self.binary("-", integer(0), value)
        return self.binary("*", value, integer(1 if isinstance(operation, ast.UAdd) else -1))

    def _display(self, cls: type, nodes: list[ast.expr]) -> Value:
        """Values between brackets. Where some have a star, they form runs, which are joined."""
        runs: list[Value] = []
        may_be_move = cls is tuple and len(nodes) in (2, 3) and not self.frame.is_library
        for node in nodes:
            if isinstance(node, ast.Starred):
                run = self._starred(node)
            elif may_be_move and node is nodes[0]:
                run = record([self.perhaps_name(lambda: self.evaluate(nodes[0]))])
            else:
                run = record([self.evaluate(node)])
            if runs and isinstance(run.kind, Record) and isinstance(runs[-1].kind, Record):
                run = record(parts_of(runs.pop()) + parts_of(run))
            runs.append(run)
        whole, *rest = runs or [record([])]
        if not rest and isinstance(whole.kind, Record):
            kind = self.inference.collection(self.place.site, cls)
            return whole if cls is tuple else memory.filled(self, kind, parts_of(whole))
        place = self.place
        for number, run in enumerate(rest or [record([])]):
            self.place = place._replace(node=(place.node, number))
            whole = self.call_library(library.joined, self.inputs.literal(cls), whole, run)
        return whole

    def _starred(self, node: ast.Starred) -> Value:
        """The items as they are now, in a tuple."""
        items = self.present(self.evaluate(node.value))
        if isinstance(items.kind, Record) and items.kind.type is not dict:
            return record(parts_of(items))
        before = self.move_to(node)
        items = self.call_library(tuple, items)
        self.place = before
        return items

    def _call(self, node: ast.Call) -> Value:
        callee = self.evaluate(node.func)
        if idiom := self._idiom(getattr(callee.kind, "thing", None), node):
            return idiom
        arguments: list[Value] = []
        for number, argument in enumerate(node.args, 1):
            if not isinstance(argument, ast.Starred):
                arguments.append(self.evaluate(argument))
            elif isinstance((items := self.evaluate(argument.value)).kind, Record):
                arguments += parts_of(items)
            else:
                others = len(arguments) + len(node.args) - number + len(node.keywords)
                arguments += self.unpacked(items, self._parameters(callee) - others)
        if not all(keyword.arg for keyword in node.keywords):
            raise self.unsupported("`**` in a call")
        keywords = {str(keyword.arg): self.evaluate(keyword.value) for keyword in node.keywords}
        return self.call(callee, arguments, keywords)

    def _idiom(self, function: Any, call: ast.Call) -> Value | None:
        """`float("inf")`, `zip(*rows)`, `product(*rows)` and `super()`: no calls like others."""
        match call.args:
            case [ast.Constant(str(text))] if function is float:
                if text.lower().lstrip("+-") in ("inf", "infinity"):
                    return arithmetic.constant(self, float(text))
            case [ast.Starred(rows)] if function is zip and not call.keywords:
                return self.call_library(library.transposed, self.evaluate(rows))
            case [ast.Starred(rows)] if function is itertools.product and not call.keywords:
                return self.call_library(library.product_of, self.evaluate(rows))
            case [] if function is super and isinstance(self.frame.node, ast.FunctionDef):
                cls, instance = map(self.variable, ("__class__", self.frame.node.args.args[0].arg))
                if isinstance(instance.kind, Known):
                    return self.read(instance.kind, as_parent, cls.kind.thing)
        return None

    def _parameters(self, callee: Value) -> int:
        """How many arguments a function of the user's must have, which a `*` has to make up."""
        function: Any = getattr(callee.kind, "thing", None)
        if isinstance(callee.kind, Known) and hasattr(function, "__code__"):
            code = function.__code__
            if code.co_argcount and not function.__defaults__ and not code.co_flags & CO_VARARGS:
                return code.co_argcount - isinstance(function, MethodType)
        raise self.unsupported("`*` before arguments whose number is not known")

    def closure(self, node: ast.FunctionDef | ast.Lambda) -> Value:
        parameters = node.args
        defaults: dict[int | str, Value] = dict(
            enumerate(map(self.evaluate, parameters.defaults), -len(parameters.defaults))
        )
        for parameter, default in zip(parameters.kwonlyargs, parameters.kw_defaults, strict=True):
            if default:
                defaults[parameter.arg] = self.evaluate(default)
        return Value(Closure(node, self.frame, defaults))

    def _comprehension(self, node: Any) -> Value:
        body, names = sources.as_generator(node)
        first = self.iterable(node.generators[0].iter)
        frame: Frame = self.new_frame(node, names, self.frame.function, self.frame)
        self.variables[frame.call, ".0"] = first
        generator = Generator(frame, body)
        if len(node.generators) == 1 and not node.generators[0].ifs and memory.is_sized(first.kind):
            generator.expected_length = memory.length(self, first)
        return self.new_generator(generator)
