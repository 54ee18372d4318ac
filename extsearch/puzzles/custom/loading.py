"""From a Python file, or a shipped puzzle's name, to its puzzle or its family of positions."""

import dis
import linecache
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property, partial
from importlib import import_module
from importlib.util import decode_source
from os import PathLike, fspath
from pathlib import Path
from types import ModuleType
from typing import Any

from extsearch.errors import InputError
from extsearch.puzzles.custom.audit import Auditor
from extsearch.puzzles.custom.fingerprint import Fingerprint
from extsearch.puzzles.custom.legacy.digest import is_same_definition
from extsearch.puzzles.custom.names import SHIPPED, is_shipped
from extsearch.puzzles.custom.plain_form import PlainForm
from extsearch.puzzles.custom.positions import numbered_texts, split_at_blank_lines
from extsearch.puzzles.custom.puzzle import OwnPuzzle, Recipe
from extsearch.puzzles.custom.users_code import optional, users_code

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
        parts = numbered_texts(lines, split)
        while True:
            try:
                with users_code():
                    part = next(parts, None)
            except InputError as unreadable:
                yield unreadable
                return
            if not part:
                return
            try:
                yield self.read(part.text)
            except InputError as error:
                yield InputError(f"line {part.line}: {error}")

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

    def __init__(
        self, definition: Any, family: Family, text: str, fingerprint: Fingerprint | None
    ) -> None:
        super().__init__(definition, "what read_position returns", (Family.read, (family, text)))
        self.family, self._auditor, self._fingerprint = family, family.auditor, fingerprint
        self._spec = {"board": text}
        if fingerprint:
            self._spec["digest"] = fingerprint.digest
        if family.is_shipped:
            self.kind = family.name

    def spec(self) -> dict[str, Any]:
        return self._spec

    def after_search(self) -> None:
        self.family.after_search()

    def read(self, text: str) -> Any:
        """A literal, or another position's text.

        That position's start may mean something else here, as in another deal of cards. So it is
        taken only if both positions draw it alike.
        """
        if self._notation("draw_state") and not text.lstrip().startswith(("[", "(")):
            with suppress(InputError):
                other = self.family.position(text)
                if self.draw(other.start) == other.draw(other.start):
                    return other.start
        return super().read(text)

    def _notation(self, name: str) -> Any:
        return super()._notation(name) or optional(self.family.rules, name)


class Release02Puzzle(OwnPuzzle):
    """A puzzle with the digest and the encoding that its store began with."""

    def __init__(self, given: OwnPuzzle | Family, spec: dict[str, Any]) -> None:
        super().__init__(given.rules, recipe=(Release02Puzzle, (given, spec)))
        self._spec = spec
        if not (self._is_batched or self._holds_lists):
            self._form = form = PlainForm(self.rules, legacy=True)
            self.may_have_misread = form.may_have_misread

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
    return _run(source, fspath(path), str(Path(path).absolute()))


@cache
def load_shipped(name: str) -> Family:
    module = import_module(f"extsearch.puzzles.shipped.{name.replace('-', '_')}")
    return Family(module, name, (load_shipped, (name,)))


def _run(source: str, path: str, file: str) -> OwnPuzzle | Family:
    """Messages name the `path` as it was typed, and the code sees `file` as its `__file__`."""
    module = sys.modules["extsearch_puzzle"] = ModuleType("extsearch_puzzle")
    module.__file__ = file
    if (folder := str(Path(file).resolve().parent)) not in sys.path:
        sys.path.append(folder)  # for the modules beside it
    # The compiler reads the text that ran, even if the file is edited or on another machine.
    linecache.cache[path] = (len(source), None, source.splitlines(keepends=True), path)
    with users_code():
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    return define(module, Path(path).name, (_run, (source, path, file)))


def define(rules: Any, name: str = "", recipe: Recipe | None = None) -> OwnPuzzle | Family:
    return (Family if hasattr(rules, "read_position") else OwnPuzzle)(rules, name, recipe)


def as_stored(spec: dict[str, Any], given: Any) -> OwnPuzzle | None:
    """The position that a store describes, if the given definition is the one that made it."""
    given = given.family if isinstance(given, ReadPosition) else given
    if not isinstance(given, OwnPuzzle | Family):
        return None
    if "definition" in spec:
        return _as_release_0_2_stored(spec, given)
    if isinstance(given, OwnPuzzle):
        return given if given.spec()["digest"] == spec["digest"] else None
    for make in partial(given.read, spec["board"]), partial(given.own_start):
        with suppress(InputError):
            if (puzzle := make()).spec().get("digest") == spec["digest"]:
                return puzzle
    return None


def _as_release_0_2_stored(spec: dict[str, Any], given: OwnPuzzle | Family) -> OwnPuzzle | None:
    make, arguments = given.recipe
    source, path, file = arguments if make is _run else (None, None, None)
    if path != file and "__file__" in source:  # which that release set to the path as typed
        given = _run(source, path, path)
    is_same = hasattr(given.rules, "start") and is_same_definition(spec, given.rules, source)
    return Release02Puzzle(given, spec) if is_same else None


def _refuse_global_assignments(read_position: Any) -> None:
    """Positions are read ahead, so one would be searched with the data of another."""
    code = getattr(read_position, "__code__", None)
    for instruction in dis.get_instructions(code) if code else ():
        if instruction.opname == "STORE_GLOBAL":
            raise InputError(
                f"read_position assigns to the global {instruction.argval}, which all positions "
                "would share: keep it in the object that is returned"
            )
