"""From a puzzle to its description in a store, and back. A description is never run as code."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from extsearch.domain.puzzle import Puzzle
from extsearch.errors import InputError
from extsearch.puzzles.gaps.puzzle import Gaps
from extsearch.puzzles.tiles.puzzle import Tiles

_BUILT_IN: dict[str, type[Gaps] | type[Tiles]] = {Gaps.kind: Gaps, Tiles.kind: Tiles}


@dataclass(frozen=True)
class UserCode:
    """What the user has named for a store that holds code of their own."""

    puzzle: Puzzle[Any] | None = None
    heuristic: Callable[[Any], int] | None = None


def is_built_in(puzzle: Puzzle[Any]) -> bool:
    return type(puzzle) in _BUILT_IN.values()


def describe(puzzle: Puzzle[Any]) -> dict[str, Any]:
    return {"kind": puzzle.kind, "spec": puzzle.spec()}


def rebuild(description: dict[str, Any], code: UserCode) -> Puzzle[Any]:
    kind, spec = description["kind"], description["spec"]
    if code.puzzle and describe(code.puzzle) == description:
        return code.puzzle
    if kind in _BUILT_IN:
        return _BUILT_IN[kind].from_spec(spec)
    if kind == "own heuristic":
        from extsearch.puzzles.custom.own_heuristic import with_heuristic

        if not code.heuristic:
            raise InputError(
                "this store was searched with a heuristic of your own: pass it in Python, as "
                "`heuristic=`"
            )
        (puzzle,) = with_heuristic([rebuild(spec["puzzle"], code)], code.heuristic)
        if describe(puzzle) != description:
            raise InputError("the heuristic's definition has changed since this store was written")
        return puzzle
    if not code.puzzle:
        raise InputError(
            "this store belongs to a puzzle of your own: name it with --puzzle FILE.py"
        )
    raise InputError("the puzzle's definition has changed since this store was written")
