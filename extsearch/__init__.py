"""A disk-backed A* engine. docs/python.md is the manual of this API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from extsearch.analysis.check import check as check
    from extsearch.analysis.compare import compare as compare
    from extsearch.analysis.hint import hint as hint
    from extsearch.analysis.replay import replay as replay
    from extsearch.api import inspect as inspect
    from extsearch.api import resume as resume
    from extsearch.api import solve as solve
    from extsearch.api import solve_all as solve_all
    from extsearch.api import verify as verify
    from extsearch.errors import InputError as InputError
    from extsearch.errors import ResourceError as ResourceError
    from extsearch.events import Result as Result
    from extsearch.puzzles.custom.checker import check_puzzle as check_puzzle
    from extsearch.puzzles.custom.loading import load_puzzle as load_puzzle
    from extsearch.puzzles.custom.puzzle import OwnPuzzle as OwnPuzzle
    from extsearch.puzzles.gaps.deals import deal as deal
    from extsearch.puzzles.gaps.puzzle import Gaps as Gaps
    from extsearch.puzzles.tiles.puzzle import Tiles as Tiles
    from extsearch_storage.errors import StoreError as StoreError

# Each name is imported on first use, which keeps the command line quick to start.
_HOMES = {
    "solve": "extsearch.api",
    "solve_all": "extsearch.api",
    "resume": "extsearch.api",
    "check": "extsearch.analysis.check",
    "compare": "extsearch.analysis.compare",
    "hint": "extsearch.analysis.hint",
    "replay": "extsearch.analysis.replay",
    "Result": "extsearch.events",
    "Gaps": "extsearch.puzzles.gaps.puzzle",
    "deal": "extsearch.puzzles.gaps.deals",
    "Tiles": "extsearch.puzzles.tiles.puzzle",
    "OwnPuzzle": "extsearch.puzzles.custom.puzzle",
    "load_puzzle": "extsearch.puzzles.custom.loading",
    "check_puzzle": "extsearch.puzzles.custom.checker",
    "inspect": "extsearch.api",
    "verify": "extsearch.api",
    "InputError": "extsearch.errors",
    "ResourceError": "extsearch.errors",
    "StoreError": "extsearch_storage.errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'extsearch' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
