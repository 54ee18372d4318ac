"""Branches, jumps and loops, and what each variable holds where paths meet.

A variable of the user's is only a name for words that were worked out earlier. Where paths meet on
which it differs, it gets new words, which each path sets before it jumps there.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, NoReturn

from extsearch.puzzles.custom.compiled.kinds import (
    NONE,
    UNBOUND,
    Inference,
    Value,
    Word,
    holds_collection,
)
from extsearch.puzzles.custom.compiled.memory import convert
from extsearch.puzzles.custom.compiled.output import Block, If, Jump, Line, Release
from extsearch.puzzles.custom.compiled.writer import Place, Unreachable, Writer

MAX_ROUNDS = 40  # kinds that still widen after so many translations never settle
_RESULT = "the result"
_UNBOUND = Value(UNBOUND)

Variables = dict[Hashable, Value]


class _Path(NamedTuple):
    body: list[Any]  # ends where the path does
    variables: Variables


@dataclass
class Label:
    """The end of a block, or the start of a loop."""

    jump: Jump
    paths: list[_Path] = field(default_factory=list)


class Flow(Writer):
    def __init__(self, inference: Inference, place: Place, first_fault: int) -> None:
        super().__init__(inference, place, first_fault)
        self.variables: Variables = {}
        self._labels: list[Label] = []  # those that can be jumped to

    def jump(self, label: Label, result: Value | None = None) -> NoReturn:
        label.paths.append(self._path(result))
        raise Unreachable

    def branch(self, condition: Word, then: Callable[[], Any], otherwise: Callable[[], Any]) -> Any:
        """Translate both sides, and return what they return as one value."""
        if isinstance(condition, int):
            return then() if condition else otherwise()
        statement, paths = If(condition), list[_Path]()
        self.body.append(statement)
        self._follow(statement.then, then, paths)
        self._follow(statement.otherwise, otherwise, paths)
        return self._meet(paths)

    def block(self, translate: Callable[[Label], Value | None]) -> Value:
        """Code that may jump to its own end, with a result."""
        block = Block(self.number())
        end = Label(Jump(block, repeats=False))
        self.body.append(block)
        self._follow(block.body, lambda: translate(end), end.paths, end)
        return self._leave(end)

    def loop(self, translate: Callable[[Label, Label], None]) -> None:
        """Code that repeats until it jumps to the first label. The second is its start."""
        changing = self.inference.loops.setdefault(self.place.site, {})
        undo = self.checkpoint()
        for _ in range(MAX_ROUNDS):
            if end := self._try_loop(translate, changing):
                self._leave(end)
                return
            undo()
        raise self.unsupported("a value that is nested deeper at each turn of a loop")

    def checkpoint(self) -> Callable[[], None]:
        """A function that takes back all that is translated from now on."""
        body, size, variables, place = self.body, len(self.body), dict(self.variables), self.place
        counts = [(label, len(label.paths)) for label in self._labels]

        def undo() -> None:
            del body[size:]
            self.body, self.variables, self.place = body, dict(variables), place
            for label, count in counts:
                del label.paths[count:]

        return undo

    def _try_loop(self, translate: Any, changing: dict[Hashable, Any]) -> Label | None:
        """None if the loop changes more variables, or to wider kinds, than `changing` said."""
        for name, kind in changing.items():
            changing[name] = self.inference.join(kind, self.variables.get(name, _UNBOUND).kind)
        carried = {name: self._new_words(kind) for name, kind in changing.items()}
        self._set_words(carried, self._path())
        self.variables |= carried
        block, mark = Block(self.number()), self.let("top")
        end, start = Label(Jump(block, repeats=False)), Label(Jump(block, repeats=True))
        allocations, escapes = self.allocations, self.escapes
        self.body.append(block)
        self._follow(block.body, lambda: translate(end, start), start.paths, end, start)
        for path in start.paths:
            del path.variables[_RESULT]
            for name in self.variables | path.variables:
                before, after = (
                    each.get(name, _UNBOUND) for each in (self.variables, path.variables)
                )
                if before != after:
                    changing[name] = self.inference.join(
                        changing.get(name, before.kind), after.kind
                    )
        if changing != {name: value.kind for name, value in carried.items()}:
            return None
        holders = [
            str(word) for v in carried.values() if holds_collection(v.kind) for word in v.words
        ]
        for path in start.paths:
            self._set_words(carried, path)
            if self.allocations > allocations and self.escapes == escapes:
                path.body.append(Release(mark, holders))
            path.body.append(start.jump)
        return end

    def _path(self, result: Value | None = None) -> _Path:
        return _Path(self.body, self.variables | {_RESULT: result or Value(NONE)})

    def _follow(
        self, body: list[Any], translate: Callable[[], Any], paths: list[_Path], *labels: Label
    ) -> None:
        """Translate into `body`, and add the path through it to `paths` if it reaches its end."""
        outer = self.body, self.variables, self.place, self._labels
        self.body, self.variables, self._labels = body, dict(self.variables), [*outer[3], *labels]
        try:
            paths.append(self._path(translate()))
        except Unreachable:
            pass
        finally:
            self.body, self.variables, self.place, self._labels = outer

    def _leave(self, end: Label) -> Value:
        result = self._meet(end.paths)
        for path in end.paths:
            path.body.append(end.jump)
        return result

    def _meet(self, paths: list[_Path]) -> Value:
        if not paths:
            raise Unreachable
        self.variables, differing = {}, {}
        for path in paths:
            self.variables |= path.variables
        for name, value in self.variables.items() if len(paths) > 1 else ():
            values = [path.variables.get(name, _UNBOUND) for path in paths]
            if values.count(value) < len(paths):
                kind = self.inference.join_all(each.kind for each in values)
                differing[name] = self._new_words(kind)
        for path in paths:
            self._set_words(differing, path)
        self.variables |= differing
        return self.variables.pop(_RESULT)

    def _new_words(self, kind: Any) -> Value:
        return Value(kind, tuple(f"v{self.number()}" for _ in range(kind.words)))

    def _set_words(self, targets: Variables, path: _Path) -> None:
        """At the end of the path, and all at once, as in `a, b = b, a`."""
        outer, self.body = self.body, path.body
        moves: dict[Word, Word] = {}
        for name, target in targets.items():
            words = convert(self, path.variables.get(name, _UNBOUND), target.kind)
            moves |= {to: word for to, word in zip(target.words, words, strict=True) if to != word}
        sources = [self.let(str(word)) if word in moves else word for word in moves.values()]
        self.body += [Line(str(w), str(to), True) for to, w in zip(moves, sources, strict=True)]
        self.body = outer
