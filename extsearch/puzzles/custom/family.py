"""A definition with `read_position`, and the positions that it reads."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

from extsearch.domain.kernels import States
from extsearch.domain.puzzle import Puzzle
from extsearch.errors import InputError
from extsearch.puzzles.custom.audit import Auditor
from extsearch.puzzles.custom.fingerprint import Fingerprint
from extsearch.puzzles.custom.positions import numbered_texts, split_at_blank_lines
from extsearch.puzzles.custom.puzzle import OwnPuzzle, Recipe
from extsearch.puzzles.custom.reader import Reader
from extsearch.puzzles.custom.users_code import optional, users_code

_PATTERNS = ("comment_pattern", "one_line_pattern")


class Family:
    """The rules that many positions share."""

    def __init__(
        self, rules: Any, name: str = "", recipe: Recipe | None = None, is_shipped: bool = False
    ) -> None:
        self.name, self.rules = name or "a Python object", rules
        self.recipe = recipe or (Family, (rules,))
        self.is_shipped = is_shipped
        self.auditor = Auditor()
        self.reader = Reader(rules.read_position, is_trusted=is_shipped)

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
        patterns: dict[str, Any] = {name: optional(self.rules, name) for name in _PATTERNS}
        split = optional(self.rules, "split_positions") or partial(split_at_blank_lines, **patterns)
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
        definition = self.reader.read(text)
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
        self.pack_all([self.start])  # a start that does not fit spoils this position alone

    def spec(self) -> dict[str, Any]:
        return self._spec

    def after_search(self) -> None:
        self.family.after_search()

    def audit(self, states: States, heuristic: str | None) -> None:
        self.family.reader.refuse_shared_data()
        super().audit(states, heuristic)

    def read(self, text: str) -> Any:
        """A literal, or another position's text.

        That position's start may mean something else here, as in another deal of cards. So it is
        taken only if both positions draw it alike.
        """
        if self._extra("draw_state") and not text.lstrip().startswith(("[", "(")):
            with suppress(InputError):
                other = self.family.position(text)
                if self.draw(other.start) == other.draw(other.start):
                    return other.start
        return super().read(text)

    def _extra(self, name: str) -> Any:
        return super()._extra(name) or optional(self.family.rules, name)


def define(given: Any, name: str = "", recipe: Recipe | None = None) -> Any:
    """A Puzzle or a Family, unless it is one already."""
    if isinstance(given, Puzzle | Family):
        return given
    return (Family if optional(given, "read_position") else OwnPuzzle)(given, name, recipe)


def as_position(given: Any) -> Puzzle[Any]:
    defined = define(given)
    return defined.own_start() if isinstance(defined, Family) else defined
