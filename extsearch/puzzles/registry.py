"""The puzzles that we know by name, and the way from a puzzle to its description and back.

A description in a store can only name one of these: it is never run as code. Importing this loads
no puzzle.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from extsearch.domain.built_in import BuiltIn
from extsearch.domain.puzzle import Puzzle
from extsearch.errors import InputError
from extsearch.puzzles.custom.names import SHIPPED

BUILT_IN = {
    "gaps": "extsearch.puzzles.gaps.puzzle:Gaps",
    "tiles": "extsearch.puzzles.tiles.puzzle:Tiles",
}
_RELEASE_0_2_HINT = (
    ". It is from release 0.2.0, where a comment is a change too, and a list that was made from a "
    "set needs the PYTHONHASHSEED of the first run"
)


@dataclass(frozen=True)
class UserCode:
    """What the user has named for a store that holds code of their own."""

    puzzle: Any = None  # a Puzzle, a Family of positions, or a bare definition of either
    heuristic: Callable[[Any], int] | None = None

    def __post_init__(self) -> None:
        if self.puzzle is not None:
            from extsearch.puzzles.custom.family import define

            object.__setattr__(self, "puzzle", define(self.puzzle))


def built_in(kind: str) -> type[BuiltIn[Any]]:
    return resolve_name(BUILT_IN[kind])


def as_puzzle(given: Any) -> Any:
    """A Puzzle, from whatever the API is given as a position. An InputError stays as it is."""
    if isinstance(given, Puzzle | InputError):
        return given
    from extsearch.puzzles.custom.family import as_position

    return as_position(given)


def is_built_in(puzzle: Puzzle[Any]) -> bool:
    """Whether a store can rebuild it unaided, which it cannot do for a subclass of ours."""
    return puzzle.kind in SHIPPED or (
        puzzle.kind in BUILT_IN and type(puzzle) is built_in(puzzle.kind)
    )


def describe(puzzle: Puzzle[Any]) -> dict[str, Any]:
    description: dict[str, Any] = {"kind": puzzle.kind, "spec": puzzle.spec()}
    if puzzle.kind == "own heuristic":
        description["spec"]["puzzle"] = describe(puzzle.puzzle)  # type: ignore[attr-defined]
    elif puzzle.kind in BUILT_IN and not is_built_in(puzzle):
        from extsearch.puzzles.custom.fingerprint import fingerprint

        description["subclass"] = fingerprint([type(puzzle), vars(puzzle)])
    return description


def is_from_release_0_2(description: dict[str, Any]) -> bool:
    """Whether it is a user's puzzle, with the digest and the encoding of that release."""
    spec = description.get("spec", {})
    return is_from_release_0_2(spec["puzzle"]) if "puzzle" in spec else "definition" in spec


def rebuild(description: dict[str, Any], code: UserCode) -> Puzzle[Any]:
    kind, spec = description["kind"], description["spec"]
    if kind in SHIPPED:
        from extsearch.puzzles.custom.loading import load_shipped

        return load_shipped(kind).read(spec["board"])
    if kind == "own heuristic":
        return _with_heuristic(description, code)
    if kind in BUILT_IN and "subclass" not in description:
        # Release 0.2.0 did not mark a subclass, so one that is given is taken.
        is_given = isinstance(code.puzzle, built_in(kind)) and code.puzzle.spec() == spec
        return code.puzzle if is_given else built_in(kind).from_spec(spec)
    if code.puzzle is None:
        raise InputError(
            "this store belongs to a subclass of your own: pass it in Python, as `puzzle=`"
            if kind in BUILT_IN
            else "this store belongs to a puzzle of your own: name it with --puzzle FILE.py"
        )
    if puzzle := _as_described(description, code.puzzle):
        return puzzle
    from extsearch.puzzles.custom.fingerprint import why_changed

    hint = _RELEASE_0_2_HINT if is_from_release_0_2(description) else why_changed()
    raise InputError(f"the puzzle's definition has changed since this store was written{hint}")


def _as_described(description: dict[str, Any], given: Any) -> Puzzle[Any] | None:
    if description["kind"] == "own puzzle":
        from extsearch.puzzles.custom.stored import as_stored

        return as_stored(description["spec"], given)
    return given if isinstance(given, Puzzle) and describe(given) == description else None


def _with_heuristic(description: dict[str, Any], code: UserCode) -> Puzzle[Any]:
    from extsearch.puzzles.custom.own_heuristic import with_stored_heuristic

    if not code.heuristic:
        raise InputError(
            "this store was searched with a heuristic of your own: pass it in Python, as "
            "`heuristic=`"
        )
    spec = description["spec"]
    return with_stored_heuristic(rebuild(spec["puzzle"], code), code.heuristic, spec)
