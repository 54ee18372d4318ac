"""Matching the definition that a user gives with the one that a store describes."""

from contextlib import suppress
from functools import lru_cache, partial
from typing import Any

from extsearch.errors import InputError
from extsearch.puzzles.custom.family import Family, ReadPosition
from extsearch.puzzles.custom.legacy.digest import is_same_definition
from extsearch.puzzles.custom.loading import run_source
from extsearch.puzzles.custom.plain_form import PlainForm
from extsearch.puzzles.custom.puzzle import OwnPuzzle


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


def as_stored(spec: dict[str, Any], given: Any) -> OwnPuzzle | None:
    """The position that a store describes, if the given definition is the one that made it."""
    given = given.family if isinstance(given, ReadPosition) else given
    if not isinstance(given, OwnPuzzle | Family):
        return None
    if "definition" in spec:
        return _as_release_0_2_stored(given, **spec)
    if isinstance(given, OwnPuzzle):
        return given if given.spec() == spec else None
    for make in partial(given.read, spec["board"]), partial(given.own_start):
        with suppress(InputError):
            if (puzzle := make()).spec() == spec:
                return puzzle
    return None


@lru_cache(maxsize=8)  # that digest would take a table that a search has since filled for a change
def _as_release_0_2_stored(given: OwnPuzzle | Family, **spec: str) -> OwnPuzzle | None:
    make, arguments = given.recipe
    source, path, file = arguments if make is run_source else (None, None, None)
    if path != file and "__file__" in source:  # which that release set to the path as typed
        given = run_source(source, path, path)
    is_same = hasattr(given.rules, "start") and is_same_definition(spec, given.rules, source)
    return Release02Puzzle(given, spec) if is_same else None
