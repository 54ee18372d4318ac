"""A sliding-tile position as the engine sees it."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from extsearch.domain.built_in import BuiltIn, Option, Positions, Reader
from extsearch.domain.puzzle import Heuristic
from extsearch.domain.shape import Shape
from extsearch.errors import IllegalMove, InputError
from extsearch.options import Method, Resources
from extsearch.puzzles.files import lines_of
from extsearch.puzzles.tiles import notation, packing, patterns, rules
from extsearch.puzzles.tiles.rules import BLANK, GOALS, Board

if TYPE_CHECKING:
    from extsearch.domain.kernels import Kernel, States

_ALWAYS_EASY = 9  # cells
_ASTAR_SLOWER = 40  # than IDA*, for an expansion
_ASTAR_WITH_TABLES = 384 << 20  # the least memory that has room for both

GOAL_OPTION = Option(
    "goal", "Tiles: ordered, blank-first, spiral, a board, or a file that holds one.", GOALS[0]
)
_SIZE_OPTION = Option(
    "size",
    "Tiles: width and height, for a board on one line that is not square.",
    metavar="WxH",
    parse=notation.read_size,
)


def goal_text(goal: str, size: tuple[int, int] | None) -> str:
    """For --goal: a name as it is, and a board, typed or in a file, in native notation."""
    if goal.lower() in GOALS:
        return goal.lower()
    try:
        text = "\n".join(lines_of(goal)) if os.path.exists(goal) else goal  # noqa: PTH110
        tiles, (width, _) = notation.read_board(text, size)
    except InputError as error:
        choices = f"{', '.join(GOALS)}, a board, or a file that holds one"
        raise InputError(f"--goal takes {choices}: {error}") from None
    return notation.write_board(tiles, width)


def _as_text(board: str | Board) -> str:
    return board if isinstance(board, str) else " ".join(map(str, board))


class Tiles(BuiltIn[Board]):
    """A board, given as text or as a tuple of tiles, and its goal, given likewise or by name.

    `size` is (width, height). A board on one line or in a tuple needs it unless it is square.
    """

    kind = "tiles"
    heuristics = ("zero", "misplaced", "manhattan", "linear-conflict", "pdb")
    key_bits = 16
    options = (GOAL_OPTION, _SIZE_OPTION)
    command_help = """Solve sliding-tile boards, from FILES or standard input.

    \b
    Examples:
      echo 8 6 7 2 5 4 3 0 1 | extsearch tiles
      extsearch deal 1 --tiles 4x4 | extsearch tiles --search astar --heuristic manhattan
      echo 1 2 3 4 5 0 | extsearch tiles --size 3x2 --count --by-depth
    """

    def __init__(
        self, board: str | Board, goal: str | Board = "ordered", size: tuple[int, int] | None = None
    ) -> None:
        self.start, (self.width, self.height) = notation.read_board(_as_text(board), size)
        self.shape = Shape(packing.words_for(len(self.start)), branching=4)
        self.goal = self._read_goal(_as_text(goal))

    def _read_goal(self, goal: str) -> Board:
        if goal in GOALS:
            return rules.standard_goal(goal, self.width, self.height)
        if not any(map(str.isdigit, goal)):
            raise InputError(f"unknown goal {goal!r}: give a board, or one of {', '.join(GOALS)}")
        try:
            return self.read(goal)
        except InputError as error:
            raise InputError(f"in the goal: {error}") from error

    def _standard_goals(self) -> dict[str, Board]:
        return {name: rules.standard_goal(name, self.width, self.height) for name in GOALS}

    @property
    def goal_name(self) -> str:
        """A standard goal's name, or else the goal's tiles on one line."""
        names = (name for name, goal in self._standard_goals().items() if goal == self.goal)
        return next(names, " ".join(map(str, self.goal)))

    @classmethod
    def reader(cls, options: dict[str, Any]) -> Reader:
        goal = goal_text(options["goal"], options["size"])

        def read(lines: Iterable[str]) -> Positions:
            for item in notation.read_boards(lines, options["size"]):
                if isinstance(item, InputError):
                    yield item
                    continue
                try:
                    yield cls(item.tiles, item.goal or goal, item.size)
                except InputError as misfit:  # the goal has another size
                    yield misfit

        return read

    @classmethod
    def from_spec(cls, spec: dict[str, Any]) -> Tiles:
        return cls(spec["board"], spec["goal"], (spec["width"], spec["height"]))

    def spec(self) -> dict[str, Any]:
        board = self.write(self.start)
        return {"board": board, "goal": self.goal_name, "width": self.width, "height": self.height}

    def successors(self, state: Board) -> Iterator[tuple[str, Board, int]]:
        return ((str(tile), after, 1) for tile, after in rules.moves(state, self.width))

    def is_goal(self, state: Board) -> bool:
        return state == self.goal

    def plain_heuristic(self, name: str) -> Callable[[Board], float] | None:
        if name == "misplaced":
            return partial(rules.misplaced, goal=self.goal)
        if name == "manhattan":
            return partial(rules.manhattan, goal=self.goal, width=self.width)
        return super().plain_heuristic(name)

    def play(self, state: Board, move: str) -> tuple[Board, int]:
        after = {str(tile): board for tile, board in rules.moves(state, self.width)}
        if move in after:
            return after[move], 1
        if move not in (str(tile) for tile in state if tile != BLANK):
            raise IllegalMove(f"{move} is not a tile: they run from 1 to {len(state) - 1}")
        raise IllegalMove(f"{move} is not next to the blank: only {', '.join(after)} can slide")

    def refutation(self) -> str | None:
        if rules.can_reach(self.start, self.goal, self.width):
            return None
        reason = f"by parity, this board cannot reach the goal '{self.goal_name}'"
        for name, goal in self._standard_goals().items():
            if rules.can_reach(self.start, goal, self.width):
                return f"{reason}; it can reach the goal '{name}'"
        return f"{reason}, or any standard goal; it could with any two tiles swapped"

    def pack(self, state: Board) -> Sequence[int]:
        return packing.pack(state)

    def unpack(self, words: Sequence[int]) -> Board:
        return packing.unpack(words, len(self.goal))

    def write(self, state: Board) -> str:
        return notation.write_board(state, self.width)

    def write_all(self, states: States) -> list[str]:
        from extsearch.puzzles.notation.bulk import write_boards

        tiles, words, shifts = zip(*packing.fields(len(self.goal)), strict=True)
        mask = (1 << packing.field_bits(self.shape.words)) - 1
        cells = states.view("i8")[:, words] >> shifts & mask
        blank, *names = (notation.cell_format(len(self.goal)) % tile for tile in (BLANK, *tiles))
        return write_boards(cells, names, blank, self.width, self.height)

    def read(self, text: str) -> Board:
        return notation.read_board(text, (self.width, self.height))[0]

    def expander(self) -> Kernel:
        from extsearch.puzzles.tiles import kernels

        return kernels.expander(self.goal, self.width)

    def guide(self, resources: Resources) -> Heuristic:
        return self.heuristic("linear-conflict", resources)

    def plan(self, asked: Method, resources: Resources) -> list[Method]:
        search, heuristic = asked.search, asked.heuristic
        if search == "auto":
            # With a weak heuristic IDA* repeats more work than its speed makes up for.
            is_strong = heuristic not in ("zero", "misplaced") and asked.weight == 1
            search = "idastar" if is_strong else "astar"
        method = replace(asked, search=search)
        mode = method.mode
        if heuristic != "auto" or (mode.uses_h and not mode.shortest):  # that one has the guide
            return [method]
        if not mode.uses_h or asked.weight == 0:
            return [replace(method, heuristic="zero")]
        if len(self.goal) <= _ALWAYS_EASY:
            return [replace(method, heuristic="manhattan")]
        if not mode.depth_first and resources.memory < _ASTAR_WITH_TABLES:
            return [replace(method, heuristic="linear-conflict")]
        budget = self._worth_of_tables() // (1 if mode.depth_first else _ASTAR_SLOWER)
        first = [replace(method, heuristic="manhattan", budget=budget)] if budget else []
        return [*first, replace(method, heuristic="pdb")]

    def _worth_of_tables(self) -> int:
        """How many IDA* expansions to try before getting `pdb`: a fraction of what that costs."""
        from extsearch.puzzles.tiles import pdb

        if pdb.is_loaded(self.goal, self.width):
            return 0
        cells = len(self.goal)
        placements = math.perm(cells, patterns.pattern_sizes(cells)[0])
        if pdb.is_cached(self.goal, self.width):
            return max(placements // 100, 100_000)
        return max(placements, 10_000_000)

    def heuristic(self, name: str, resources: Resources) -> Heuristic:
        from extsearch.puzzles.tiles import descents, kernels, pdb

        if name == "pdb":
            evaluate = pdb.evaluator(self.goal, self.width, resources)
        else:
            evaluate = kernels.evaluator(self.goal, self.width, name)
        steep = name not in ("zero", "misplaced")
        descent = partial(descents.descent, evaluate, name, self.width, self.height)
        solvable = rules.can_reach(self.start, self.goal, self.width)
        return Heuristic(evaluate, steep_layers=steep, descent=descent if solvable else None)
