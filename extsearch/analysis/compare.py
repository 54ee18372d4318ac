"""The eight classic searches on one sliding-tile board, side by side."""

from typing import Any

import extsearch
from extsearch.analysis.comparison import Comparison, Entry
from extsearch.errors import InputError, ResourceError
from extsearch.events import Result
from extsearch.puzzles.tiles.puzzle import Tiles

DEFAULT_DEPTH = 31  # enough for every 8-puzzle
DEFAULT_SECONDS = 10.0


def classic_searches(depth: int) -> dict[str, dict[str, Any]]:
    return {
        "depth-first": {"search": "dfs", "heuristic": "zero"},
        "bounded depth-first": {"search": "dfs", "heuristic": "zero", "depth": depth},
        "iterative deepening": {"search": "iddfs", "heuristic": "zero"},
        "IDA* Manhattan": {"search": "idastar", "heuristic": "manhattan"},
        "uniform cost": {"search": "astar", "heuristic": "zero"},
        "A* misplaced": {"search": "astar", "heuristic": "misplaced"},
        "A* Manhattan": {"search": "astar", "heuristic": "manhattan"},
        "A* 2 x Manhattan": {"search": "astar", "heuristic": "manhattan", "weight": 2},
    }


def compare(
    puzzle: Tiles,
    depth: int = DEFAULT_DEPTH,
    time_limit: float | None = DEFAULT_SECONDS,
    threads: int | None = 1,
    **resources: Any,
) -> Comparison:
    """Run each search in turn. The time limit is for each; other options are those of `solve`."""
    if not isinstance(puzzle, Tiles):
        raise InputError("compare takes a sliding-tile board: make one with Tiles(board)")
    searches = classic_searches(depth)
    resources |= {"time_limit": time_limit, "threads": threads}
    results = {name: _run(puzzle, options | resources) for name, options in searches.items()}
    proven = max(result.lower_bound or 0 for result in results.values())
    best = min((r.cost for r in results.values() if r.cost is not None), default=0)

    def is_shortest(cost: int | None) -> bool | None:
        return None if cost is None or proven < cost == best else cost == proven

    entries = Comparison()
    for name, options in searches.items():
        result = results[name]
        nanoseconds = _heuristic_time(puzzle, options) if result.generated else None
        entries.append(Entry(name, options, result, is_shortest(result.cost), nanoseconds))
    return entries


def _run(puzzle: Tiles, options: dict[str, Any]) -> Result:
    try:
        return extsearch.solve(puzzle, **options)
    except ResourceError as error:
        return Result(1, "aborted", note=str(error))


def _heuristic_time(puzzle: Tiles, options: dict[str, Any]) -> float | None:
    from extsearch.puzzles.tiles import timing

    if options["heuristic"] == "zero":
        return None
    measure = timing.update_ns if options["search"] == "idastar" else timing.evaluation_ns
    return measure(puzzle.goal, puzzle.width, options["heuristic"])
