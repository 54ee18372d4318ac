"""Calls and iteration. Every call is inlined, and a loop's body goes in place of each `yield`."""

import ast
import inspect
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import partial
from types import FunctionType, MethodType
from typing import Any

from extsearch.puzzles.custom.compiled import library, memory, sources
from extsearch.puzzles.custom.compiled.flow import Flow, Label
from extsearch.puzzles.custom.compiled.frames import Closure, Frame, Generator, Method
from extsearch.puzzles.custom.compiled.inputs import (
    Inputs,
    Known,
    Undefined,
    default_of,
    preset_argument,
)
from extsearch.puzzles.custom.compiled.kinds import (
    NONE,
    NUMBERS,
    SCRATCH,
    Collection,
    Inference,
    Opaque,
    Record,
    Value,
    family_of,
    integer,
    parts_of,
    record,
)
from extsearch.puzzles.custom.compiled.primitives import REPLACEMENTS, Primitive
from extsearch.puzzles.custom.compiled.tables import includes
from extsearch.puzzles.custom.compiled.writer import TOO_LONG, Place

Turn = Callable[[Value, Label, Label], Any]  # takes an item, and where `break` and `continue` go
Keywords = dict[str, Value]

_ARGUMENTS = "a call with these arguments"
_MAX_NAMES = 200_000  # helpers that each call the next several times would take for ever


class Calls(Flow, ABC):
    frame: Frame

    def __init__(
        self, inputs: Inputs, inference: Inference, place: Place, first_fault: int
    ) -> None:
        super().__init__(inference, place, first_fault)
        self.inputs, self.frame = inputs, None  # type: ignore[assignment]

    @abstractmethod
    def run(self, statements: list[ast.stmt]) -> None: ...

    def read(self, owner: Known, get: Any, key: Hashable, is_global: bool = False) -> Value:
        value = self.inputs.read(owner, get, key, is_global)
        if isinstance(getattr(value.kind, "thing", None), Undefined):
            self.fail()
        return value

    def call_library(self, function: Any, *arguments: Value) -> Value:
        return self.call(self.inputs.literal(function), list(arguments), {})

    def call(self, callee: Value, arguments: list[Value], keywords: Keywords) -> Value:
        match (callee := memory.present(self, callee)).kind:
            case Method(function, receiver):
                return self.call(function, [receiver, *arguments], keywords)
            case Closure(node, frame, defaults):
                return self._inline(node, frame.function, frame, arguments, keywords, defaults.get)
            case Known():
                return self._call_known(callee.kind, arguments, keywords)
        raise self.unsupported("{} as a function", callee)

    def _call_known(self, callee: Known, arguments: list[Value], keywords: Keywords) -> Value:
        thing = callee.thing
        if id(thing) in REPLACEMENTS:
            return self.call(self.inputs.literal(REPLACEMENTS[id(thing)]), arguments, keywords)
        if isinstance(thing, Primitive) and _accepts(thing.translate, arguments) and not keywords:
            return thing.translate(self, *arguments) or Value(NONE)
        if isinstance(thing, MethodType):
            function, receiver = (self.read(callee, getattr, n) for n in ("__func__", "__self__"))
            return self.call(function, [receiver, *arguments], keywords)
        if isinstance(thing, partial):
            first = [self.read(callee, preset_argument, at) for at in range(len(thing.args))]
            preset = {name: self.read(callee, preset_argument, name) for name in thing.keywords}
            function = self.read(callee, getattr, "func")
            return self.call(function, first + arguments, preset | keywords)
        if isinstance(thing, FunctionType) and not _is_third_party(thing):
            return self._call_function(callee, arguments, keywords)
        if isinstance(thing, type) and issubclass(thing, tuple) and not keywords:
            names = getattr(thing, "_fields", ())
            if len(names) == len(arguments) > 0:
                return record(arguments, thing, names)
        if hasattr(thing, "cache_info"):  # from `functools.cache`
            return self.call(self.read(callee, getattr, "__wrapped__"), arguments, keywords)
        if callable(thing) and isinstance(thing.__call__, MethodType):
            return self.call(self.read(callee, getattr, "__call__"), arguments, keywords)
        raise self.unsupported(_ARGUMENTS if isinstance(thing, Primitive) else f"`{callee.name}`")

    def _call_function(self, callee: Known, arguments: list[Value], keywords: Keywords) -> Value:
        function = callee.thing
        if not (node := sources.tree_of(function)):
            raise self.unsupported(f"`{callee.name}`, whose source is missing or has changed,")

        def default(key: int | str) -> Value | None:
            if isinstance(key, str) and key not in (function.__kwdefaults__ or ()):
                return None
            if isinstance(key, int) and -key > len(function.__defaults__ or ()):
                return None
            return self.read(callee, default_of, key)

        return self._inline(node, callee, None, arguments, keywords, default)

    def _inline(
        self,
        node: Any,
        function: Known,
        enclosing: Frame | None,
        arguments: list[Value],
        keywords: Keywords,
        default: Callable[[Any], Value | None],
    ) -> Value:
        """`default` takes a parameter's name, or its position counted back from the last."""
        frame = self.new_frame(node, sources.local_names(node), function, enclosing)
        if self.names_made > _MAX_NAMES:
            raise self.unsupported(TOO_LONG)
        if not frame.is_library and frame.caller and frame.caller.is_within(node):
            raise self.unsupported("a function that calls itself")
        for name, value in self._bind(node.args, arguments, dict(keywords), default).items():
            self.variables[frame.call, name] = value
        body = sources.body_of(node)
        if sources.is_generator(node):
            return self.new_generator(Generator(frame, body))
        result = self._run_frame(frame, body)
        if result.kind in (NONE, *NUMBERS) or isinstance(result.kind, Collection):
            self._forget(frame)  # no closure or generator has come out that could read them
        return result

    def _bind(
        self, parameters: ast.arguments, arguments: list[Value], keywords: Keywords, default: Any
    ) -> dict[str, Value]:
        names = [each.arg for each in parameters.posonlyargs + parameters.args]
        bound = dict(zip(names, arguments, strict=False))
        for number, name in list(enumerate(names, -len(names)))[len(arguments) :]:
            bound[name] = keywords.pop(name) if name in keywords else default(number)
        for name in (each.arg for each in parameters.kwonlyargs):
            bound[name] = keywords.pop(name) if name in keywords else default(name)
        extra = arguments[len(names) :]
        if parameters.vararg:
            bound[parameters.vararg.arg], extra = record(extra), []
        if extra or keywords or parameters.kwarg or not all(bound.values()):
            raise self.unsupported(_ARGUMENTS)
        return bound

    def new_frame(self, node: Any, names: Any, function: Known, enclosing: Frame | None) -> Frame:
        frame = Frame(self._number_of(node), node, names, function, enclosing, self.frame)
        self._forget(frame)  # what is left from an earlier turn of a loop
        return frame

    def new_generator(self, generator: Generator) -> Value:
        self.variables[generator.frame.call, ".unused"] = Value(NONE)
        return Value(generator)

    def _number_of(self, step: Hashable) -> int:
        """For the chain of calls that leads here and takes one more step."""
        calls = self.inference.calls
        return calls.setdefault((self.place.site, step), len(calls) + 1)

    def _forget(self, frame: Frame) -> None:
        for name in frame.names:
            self.variables.pop((frame.call, name), None)

    @contextmanager
    def _inside(self, frame: Frame, place: Place) -> Iterator[None]:
        outer = self.frame, self.place
        self.frame, self.place = frame, place
        try:
            yield
        finally:
            self.frame, self.place = outer

    def _run_frame(self, frame: Frame, body: list[ast.stmt]) -> Value:
        def translate(end: Label) -> None:
            frame.end = end
            self.run(body)

        place = self.place._replace(call=frame.call)
        if not frame.is_library:
            place = place._replace(file=frame.function.thing.__code__.co_filename)
        with self._inside(frame, place):
            return self.block(translate)

    def each(
        self, iterable: Value, turn: Turn, otherwise: Callable[[], Any] = lambda: None
    ) -> None:
        """A `for` loop. `otherwise` is its `else`."""
        kind = (iterable := memory.present(self, iterable)).kind
        if isinstance(kind, Generator):
            self.block(lambda end: self._each_yielded(kind, turn, end) or otherwise())
        elif family_of(kind) is dict:
            self.each(self.call_library(library.members, iterable), turn, otherwise)
        elif family_of(kind) is set and kind.is_ever(SCRATCH):
            raise self.unsupported("a loop over a new set without `sorted`")
        elif isinstance(kind, Record) and self._unrolls(kind):
            self.block(lambda end: self._each_part(iterable, turn, end) or otherwise())
        else:
            memory.length(self, iterable)  # refuses what is no sequence
            self._each_item(memory.in_memory(self, iterable), turn, otherwise)

    def _unrolls(self, kind: Record) -> bool:
        """Where the body is small, or where one copy of it would not suit all the parts."""
        if kind.type is range:  # from `indices`
            return True
        is_small = self.frame.is_library and self.frame.consume is None
        unrolls = is_small or includes(self.inference.join_all(kind.parts), Opaque)
        return unrolls and memory.is_sized(kind)

    def _each_part(self, parts: Value, turn: Turn, end: Label) -> Any:
        for number, part in enumerate(parts_of(parts)):
            with self._inside(self.frame, self.place._replace(call=self._number_of(number))):
                self._take_turn(turn, part, end)

    def _take_turn(self, turn: Turn, value: Value, end: Label) -> None:
        self.block(lambda next_turn: turn(value, end, next_turn))

    def _each_yielded(self, generator: Generator, turn: Turn, end: Label) -> Any:
        frame, place = self.frame, self.place

        def consume(value: Value) -> None:
            shown = self.place if frame.is_library else place
            inside = Place(shown.file, shown.line, self._number_of(place.site), place.node)
            with self._inside(frame, inside):
                self._take_turn(turn, value, end)

        if self.variables.pop((generator.frame.call, ".unused"), None) != Value(NONE):
            raise self.unsupported("a second use of a generator")
        generator.frame.consume = consume
        self._run_frame(generator.frame, generator.body)
        self._forget(generator.frame)

    def _each_item(self, sequence: Value, turn: Turn, otherwise: Callable[[], Any]) -> None:
        counter = self.place.site, ".index"

        def translate(end: Label, start: Label) -> None:
            (index,) = self.variables[counter].words
            is_past = self.raw(index, ">=", memory.length(self, sequence))
            self.branch(is_past, lambda: otherwise() or self.jump(end), lambda: None)
            self.variables[counter] = integer(self.raw(index, "+", 1))
            turn(memory.item(self, sequence, index), end, start)

        self.variables[counter] = integer(self.let("0"))
        self.loop(translate)
        del self.variables[counter]


def _is_third_party(function: FunctionType) -> bool:
    package = (function.__module__ or "").partition(".")[0]
    is_installed = function.__code__.co_filename.startswith((sys.base_prefix, "<frozen"))
    return package == "numpy" or (package in sys.stdlib_module_names and is_installed)


def _accepts(function: Any, arguments: list[Value]) -> bool:
    code = function.__code__
    return bool(code.co_flags & inspect.CO_VARARGS) or code.co_argcount == 1 + len(arguments)
