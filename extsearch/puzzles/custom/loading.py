"""From a Python file, or a shipped puzzle's name, to its puzzle or its family of positions."""

import dis
import linecache
import sys
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, partial
from importlib import import_module
from importlib.util import decode_source
from os import PathLike, fspath
from pathlib import Path
from types import ModuleType
from typing import Any

from extsearch.errors import InputError
from extsearch.puzzles.custom.audit import Auditor
from extsearch.puzzles.custom.callbacks import users_code
from extsearch.puzzles.custom.interim import Fingerprint, is_same_definition
from extsearch.puzzles.custom.names import SHIPPED, is_shipped
from extsearch.puzzles.custom.positions import numbered_texts, split_at_blank_lines
from extsearch.puzzles.custom.puzzle import OwnPuzzle, Recipe

_PATTERNS = ("comment_pattern", "one_line_pattern")


class Family:
    """A definition with `read_position`: the rules that many positions share."""

    def __init__(self, rules: Any, name: str = "", recipe: Recipe | None = None) -> None:
        self.name, self.rules = name or "a Python object", rules
        self.recipe = recipe or (Family, (rules,))
        self.is_shipped = self.recipe[0] is load_shipped
        self.auditor = Auditor()
        _refuse_global_assignments(rules.read_position)

    def __reduce__(self) -> Any:
        return self.recipe

    @cached_property
    def fingerprint(self) -> Fingerprint | None:
        """A shipped puzzle has none, so that its stores outlive changes to its source."""
        return None if self.is_shipped else Fingerprint(self.rules)

    def after_search(self) -> None:
        if fingerprint := vars(self).pop("fingerprint", None):  # the next run takes it afresh
            fingerprint.after_search()

    def position(self, text: str) -> OwnPuzzle:
        """The one position that the text describes, or an InputError."""
        found = list(self.positions(text))
        if len(found) != 1:
            raise InputError(f"the text has {len(found)} positions, not one")
        if isinstance(found[0], InputError):
            raise found[0]
        return found[0]

    def positions(self, text: str | Iterable[str]) -> Iterator[OwnPuzzle | InputError]:
        """Those in a text, or in lines as they arrive. A bad one gives an error in its place."""
        lines = text.splitlines() if isinstance(text, str) else text
        patterns: dict[str, Any] = {name: getattr(self.rules, name, None) for name in _PATTERNS}
        split = getattr(self.rules, "split_positions", partial(split_at_blank_lines, **patterns))
        try:
            with users_code():
                for number, part in numbered_texts(lines, split):
                    try:
                        yield self.read(part)
                    except InputError as error:
                        yield InputError(f"line {number}: {error}")
        except InputError as error:
            yield error

    def read(self, text: str) -> OwnPuzzle:
        """The position for a text exactly as the splitter gave it, and as a store keeps it."""
        fingerprint = self.fingerprint  # before `read_position` can fill any cache
        with users_code():
            try:
                definition = self.rules.read_position(text)
            except ValueError as error:
                raise InputError(str(error) or "not a position") from None
        return ReadPosition(
            definition, self, text, fingerprint.of(definition) if fingerprint else None
        )

    def own_start(self) -> OwnPuzzle:
        """The position that the file defines by itself, beside `read_position`."""
        if not hasattr(self.rules, "start"):
            raise InputError(f"{self.name} reads its positions: make one with .position(text)")
        return OwnPuzzle(self.rules, self.name, (Family.own_start, (self,)))


class ReadPosition(OwnPuzzle):
    """What `read_position` has made of a text. A store keeps the text."""

    def __init__(self, definition: Any, family: Family, text: str, digest: str | None) -> None:
        super().__init__(definition, "what read_position returns", (Family.read, (family, text)))
        self.family, self._auditor = family, family.auditor
        self._spec = {"board": text} | ({"is_text": True, "digest": digest} if digest else {})
        if family.is_shipped:
            self.kind = family.name

    def spec(self) -> dict[str, Any]:
        return self._spec

    def after_search(self) -> None:
        self.family.after_search()

    def _notation(self, name: str) -> Any:
        return super()._notation(name) or getattr(self.family.rules, name, None)


class Release02Puzzle(OwnPuzzle):
    """A puzzle with the digest and the encoding that its store began with."""

    def __init__(self, puzzle: OwnPuzzle, spec: dict[str, Any]) -> None:
        super().__init__(puzzle.rules, recipe=(Release02Puzzle, (puzzle, spec)))
        self._spec = spec

    def spec(self) -> dict[str, Any]:
        return self._spec


def load_puzzle(path: str | PathLike[str]) -> Any:
    """Run a Python file, and make a puzzle of what it defines. A shipped name will do too."""
    if is_shipped(path):
        return load_shipped(fspath(path))
    try:
        source = decode_source(Path(path).read_bytes())
    except FileNotFoundError:
        raise InputError(f"{path} is no file, and none of {', '.join(SHIPPED)}") from None
    except (OSError, SyntaxError, UnicodeError) as error:
        raise InputError(f"{path} cannot be read as Python source: {error}") from None
    return _run(source, fspath(path))


@cache
def load_shipped(name: str) -> Family:
    module = import_module(f"extsearch.puzzles.shipped.{name.replace('-', '_')}")
    return Family(module, name, (load_shipped, (name,)))


def _run(source: str, path: str) -> OwnPuzzle | Family:
    module = sys.modules["extsearch_puzzle"] = ModuleType("extsearch_puzzle")
    module.__file__ = path
    if (folder := str(Path(path).resolve().parent)) not in sys.path:
        sys.path.append(folder)  # for the modules beside it
    # The compiler reads the text that ran, even if the file is edited or on another machine.
    linecache.cache[path] = (len(source), None, source.splitlines(keepends=True), path)
    with users_code():
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    return define(module, Path(path).name, (_run, (source, path)))


def define(rules: Any, name: str = "", recipe: Recipe | None = None) -> OwnPuzzle | Family:
    return (Family if hasattr(rules, "read_position") else OwnPuzzle)(rules, name, recipe)


def as_stored(spec: dict[str, Any], given: Any) -> OwnPuzzle | None:
    """The position that a store describes, if the given definition is the one that made it."""
    family = given.family if isinstance(given, ReadPosition) else given
    if spec.get("is_text"):
        try:
            puzzle = family.read(spec["board"]) if isinstance(family, Family) else None
        except InputError:
            return None
    else:
        has_start = isinstance(given, Family) and hasattr(given.rules, "start")
        puzzle = given.own_start() if has_start else given
    if not isinstance(puzzle, OwnPuzzle):
        return None
    if "definition" in spec:
        make, arguments = given.recipe
        source = arguments[0] if make is _run else None
        return (
            Release02Puzzle(puzzle, spec)
            if is_same_definition(spec, puzzle.rules, source)
            else None
        )
    return puzzle if puzzle.spec().get("digest") == spec["digest"] else None


def _refuse_global_assignments(read_position: Any) -> None:
    """Positions are read ahead, so one would be searched with the data of another."""
    code = getattr(read_position, "__code__", None)
    for instruction in dis.get_instructions(code) if code else ():
        if instruction.opname == "STORE_GLOBAL":
            raise InputError(
                f"read_position assigns to the global {instruction.argval}, which all positions "
                "would share: keep it in the object that is returned"
            )
