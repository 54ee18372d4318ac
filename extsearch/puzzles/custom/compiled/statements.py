"""Translating statements."""

import ast
from functools import reduce
from typing import Any

from extsearch.puzzles.custom.compiled import library, primitives, sources
from extsearch.puzzles.custom.compiled.arithmetic import SYMBOLS
from extsearch.puzzles.custom.compiled.expressions import Expressions
from extsearch.puzzles.custom.compiled.flow import Label
from extsearch.puzzles.custom.compiled.frames import Generator
from extsearch.puzzles.custom.compiled.kinds import (
    NONE,
    TEXT,
    UNBOUND,
    Record,
    Value,
    family_of,
    integer,
    record,
    type_of,
)
from extsearch.puzzles.custom.compiled.writer import ENDLESS


class Translator(Expressions):
    def run(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            before = self.move_to(statement)
            self._run(statement)
            self.place = before

    def _run(self, node: Any) -> None:
        match node:
            case ast.Assign([ast.Name(name)], value) if self._names_a_move(name):
                self.set_variable(name, self.perhaps_name(lambda: self.evaluate(value)))
            case ast.Assign(targets, value):
                result = self.evaluate(value)
                for target in targets:
                    self._assign(target, result)
            case ast.AnnAssign(target, _, value):
                if value:
                    self._assign(target, self.evaluate(value))
            case ast.AugAssign(ast.Name(name)) if self._names_a_move(name):
                self.set_variable(name, self.perhaps_name(lambda: self._update(node)))
            case ast.AugAssign():
                self._update(node)
            case ast.If(test, then, otherwise):
                self.branch(
                    self.condition(test), lambda: self.run(then), lambda: self.run(otherwise)
                )
            case ast.Match(subject, cases):
                self._match(self.evaluate(subject), cases)
            case ast.For():
                self._for(node)
            case ast.While():
                self.loop(lambda end, start: self._while(node, end, start))
            case ast.Return(value):
                self.jump(self.frame.end, self.evaluate(value))
            case ast.Break() | ast.Continue():
                self.jump(self.frame.loops[-1][isinstance(node, ast.Continue)])
            case ast.Expr(ast.Yield(value)):
                self._yield(value)
            case ast.Expr(ast.YieldFrom(value)):
                self._yield_from(self.iterable(value))
            case ast.Pass() | ast.Nonlocal() | ast.Global() | ast.Expr(ast.Constant()):
                pass
            case ast.Expr(value):
                self.evaluate(value)
            case ast.Assert(test):
                if __debug__ or self.frame.is_library:
                    self.check(self.condition(test))
            case ast.Raise(ast.Call(ast.Name("NotImplementedError"), [ast.Constant(what)])) if (
                self.frame.is_library
            ):
                raise self.unsupported(str(what))
            case ast.Raise():
                self.fail()
            case ast.FunctionDef(name, decorator_list=[]):
                self.set_variable(name, self.closure(node))
            case ast.Delete(targets):
                for target in targets:
                    self._delete(target)
            case _:
                raise self.unsupported(f"`{ast.unparse(node).splitlines()[0]:.60}`")

    def _names_a_move(self, name: str) -> bool:
        return not self.frame.is_library and name in sources.move_names(self.frame.node)

    def _assign(self, target: Any, value: Value) -> None:
        before = self.move_to(target)
        match target:
            case ast.Name(name):
                self.set_variable(name, value)
            case ast.Subscript(container, ast.Slice() as bounds):
                self._change_slice(library.set_slice, container, bounds, value)
            case ast.Subscript(container, index):
                self.set_item(self.evaluate(container), self.evaluate(index), value)
            case ast.Tuple(targets) | ast.List(targets):
                for each, part in zip(targets, self._parts_for(targets, value), strict=True):
                    self._assign(each.value if isinstance(each, ast.Starred) else each, part)
            case _:
                raise self.unsupported(f"an assignment to `{ast.unparse(target)}`")
        self.place = before

    def _parts_for(self, targets: list[ast.expr], items: Value) -> list[Value]:
        stars = [at for at, each in enumerate(targets) if isinstance(each, ast.Starred)]
        if not stars:
            return self.unpacked(items, len(targets))
        before, after = stars[0], len(targets) - 1 - stars[0]
        if not isinstance((items := self.present(items)).kind, Record):
            items = self.call_library(tuple, items)
        length = self.call_library(len, items)
        self.check(self.compare(">=", length, integer(before + after)).words[0])
        parts = [self.get_item(items, integer(at)) for at in (*range(before), *range(-after, 0))]
        bounds = [integer(before), integer(-after) if after else Value(NONE), Value(NONE)]
        parts.insert(before, self.call_library(list, self.get_slice(items, bounds)))
        return parts

    def _change_slice(self, change: Any, node: ast.expr, bounds: ast.Slice, *items: Value) -> None:
        if type_of((container := self.present(self.evaluate(node))).kind) is not list:
            raise self.unsupported("a change to a slice of {}", container)
        self.call_library(change, container, *self.bounds(bounds), *items)

    def _update(self, node: ast.AugAssign) -> Value:
        match node.target:
            case ast.Name(name):
                return self.set_variable(name, self._updated(self.variable(name), node))
            case ast.Subscript(owner, key) if not isinstance(key, ast.Slice):
                container, index = self.evaluate(owner), self.evaluate(key)
                value = self._updated(self.get_item(container, index), node)
                self.set_item(container, index, value)
                return value
        raise self.unsupported(f"an assignment to `{ast.unparse(node.target)}`")

    def _updated(self, old: Value, node: ast.AugAssign) -> Value:
        operand, operation = self.evaluate(node.value), SYMBOLS[type(node.op)]
        cls = type_of((old := self.present(old)).kind)
        if cls not in (list, set):
            return self.binary(operation, old, operand)
        if (operation, cls) not in library.IN_PLACE:
            raise self.unsupported("this operator to change {} in place", old)
        self.call_library(library.IN_PLACE[operation, cls], old, operand)
        return old

    def _delete(self, target: ast.expr) -> None:
        match target:
            case ast.Name(name):
                self.variable(name)
                self.set_variable(name, Value(UNBOUND))
            case ast.Subscript(container, ast.Slice() as bounds):
                self._change_slice(library.delete_slice, container, bounds)
            case ast.Subscript(container, index):
                items = self.present(self.evaluate(container))
                if family_of(items.kind) is not list:
                    raise self.unsupported("`del` on {}", items)
                self.call_library(library.List.pop, items, self.evaluate(index))
            case _:
                raise self.unsupported(f"`del {ast.unparse(target)}`")

    def _match(self, subject: Value, cases: list[ast.match_case]) -> None:
        if not cases:
            return
        first, *rest = cases
        fits = self._fits(subject, first.pattern)
        if guard := first.guard:
            fits = self.branch(fits.words[0], lambda: integer(self.condition(guard)), lambda: fits)
        self.branch(fits.words[0], lambda: self.run(first.body), lambda: self._match(subject, rest))

    def _fits(self, subject: Value, pattern: ast.pattern) -> Value:
        match pattern:
            case ast.MatchValue(value):
                self.move_to(pattern)
                return self.compare("==", subject, self.evaluate(value))
            case ast.MatchAs(None, name):
                if name:
                    self.set_variable(name, subject)
                return integer(True)
            case ast.MatchOr(patterns):
                fits = [self._fits(subject, each) for each in patterns]
                return reduce(lambda left, right: self.binary("|", left, right), fits)
        raise self.unsupported(f"the pattern `{ast.unparse(pattern)}`")

    def _for(self, node: ast.For) -> None:
        def turn(value: Value, end: Label, next_turn: Label) -> None:
            self._assign(node.target, value)
            self._run_loop_body(node.body, end, next_turn)

        self.each(self.iterable(node.iter), turn, lambda: self.run(node.orelse))

    def _while(self, node: ast.While, end: Label, start: Label) -> None:
        def leave() -> None:
            self.run(node.orelse)
            self.jump(end)

        self.branch(self.condition(node.test), lambda: None, leave)
        if not self.frame.is_library:
            self.do(str(self.raw("turns_left", "-", 1)), "turns_left")
            self.check("turns_left", ENDLESS)
        self._run_loop_body(node.body, end, start)

    def _run_loop_body(self, body: list[ast.stmt], end: Label, next_turn: Label) -> None:
        (loops := self.frame.loops).append((end, next_turn))
        try:
            self.run(body)
        finally:
            loops.pop()

    def _yield(self, node: ast.expr | None) -> None:
        match node:
            case ast.Tuple([name, *rest]) | ast.List([name, *rest]) if (
                self.frame.skips_names and not any(isinstance(n, ast.Starred) for n in node.elts)
            ):
                if sources.has_effect(name):
                    self.evaluate(name)
                value = record([Value(TEXT), *map(self.evaluate, rest)])
            case _:
                value = self.evaluate(node)
        self.frame.consume(value)

    def _yield_from(self, items: Value) -> None:
        if self.frame.skips_names and isinstance(items.kind, Generator):
            primitives.unnamed.translate(self, items)
        consume = self.frame.consume
        self.each(items, lambda value, *_: consume(value))
