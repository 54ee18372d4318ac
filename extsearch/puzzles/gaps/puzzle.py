"""A Gaps position as the engine sees it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from extsearch.domain.built_in import BuiltIn, Option, Reader
from extsearch.domain.puzzle import Heuristic, Puzzle, Reduction
from extsearch.domain.shape import Shape
from extsearch.errors import InputError
from extsearch.options import Method, Resources
from extsearch.puzzles.gaps import moon, notation, packing
from extsearch.puzzles.gaps.enhancements import (
    DEAD_END_RULES,
    ENHANCEMENTS,
    FIRST_BOUND_RULES,
    GUIDE_DEAD_END_RULES,
    LISTED_IN_SPEC,
    REDUCTIONS,
)
from extsearch.puzzles.gaps.moves import play
from extsearch.puzzles.gaps.rules import GAP, ROWS, RULES, Board, is_won, misplaced, width_of

if TYPE_CHECKING:
    from extsearch.domain.kernels import Kernel, States

_EASY = 3000  # expansions
_GREED = 4.0  # more than this leads into dead ends that the guide cannot see

RULES_OPTION = Option(
    "rules",
    "Gaps: with 'locked' a 2 in column 1 never moves; with 'fixed' each suit has its row.",
    default=RULES[0],
    choices=RULES,
)


class Gaps(BuiltIn[Board]):
    """A board, given as text or as a tuple of cards, under one of the three rule sets.

    A board with the aces in column 1 is Blue Moon or Red Moon, whatever `rules` says.
    `without` names the ENHANCEMENTS to switch off.
    """

    kind = "gaps"
    heuristics = ("zero", "misplaced", "landmarks")
    shape = Shape(packing.WORDS, branching=16)  # four gaps in the first column, each taking any 2
    options = (RULES_OPTION,)
    command_help = """Solve Gaps solitaire positions, from FILES or standard input.

    \b
    Examples:
      extsearch deal 2 | extsearch gaps
      extsearch deal 1-20 | extsearch gaps --search any -t 60 --json
      extsearch deal 3 | extsearch gaps --count --memory 512MiB --store deal3
    """

    def __init__(
        self, board: str | Board, rules: str = "standard", without: Collection[str] = ()
    ) -> None:
        if rules not in RULES:
            raise InputError(f"unknown rules {rules!r}: choose from {', '.join(RULES)}")
        for name in without:
            if name not in ENHANCEMENTS:
                raise InputError(
                    f"unknown enhancement {name!r}: choose from {', '.join(ENHANCEMENTS)}"
                )
        self.start = notation.read_board(board) if isinstance(board, str) else board
        self.aces = moon.aces_of(self.start)
        self.rules = "fixed" if self.aces else rules
        self.without = frozenset(without)
        self.width = width_of(moon.without_aces(self.start))

    @classmethod
    def reader(cls, options: dict[str, Any]) -> Reader:
        return lambda lines: (
            board if isinstance(board, InputError) else cls(board, options["rules"])
            for board in notation.read_boards(lines)
        )

    @classmethod
    def from_spec(cls, spec: dict[str, Any]) -> Gaps:
        without = set(spec.get("without", ()))
        for key, names in LISTED_IN_SPEC.items():
            without |= set(names) - set(spec.get(key, ()))
        return cls(spec["board"], spec["rules"], without)

    def spec(self) -> dict[str, Any]:
        spec: dict[str, Any] = {
            "board": self.write(self.start),
            "rules": self.rules,
            "without": sorted(self.without & set(FIRST_BOUND_RULES)),
        }
        for key, names in LISTED_IN_SPEC.items():
            if in_use := self._in_use(names):
                spec[key] = list(in_use)
        return spec

    def successors(self, state: Board) -> Iterator[tuple[str, Board, int]]:
        return ((name, after, 1) for name, after in moon.players_moves(state, self.rules))

    def is_goal(self, state: Board) -> bool:
        return is_won(moon.without_aces(state), self.rules)

    def plain_heuristic(self, name: str) -> Callable[[Board], float] | None:
        if name == "misplaced":
            return lambda board: misplaced(moon.without_aces(board), self.rules)
        return super().plain_heuristic(name)

    def play(self, state: Board, move: str) -> tuple[Board, int]:
        return play(state, move, self.rules), 1

    @property
    def count_shape(self) -> Shape:
        return self.shape._replace(words=packing.WORDS // 2)

    def with_shape(self, shape: Shape) -> Puzzle[Board]:
        if shape.words == packing.WORDS:
            return super().with_shape(shape)
        from extsearch.puzzles.gaps.compact import CompactGaps

        return CompactGaps(self, self.width, self.rules, shape)

    def pack(self, state: Board) -> Sequence[int]:
        return packing.pack(moon.without_aces(state))

    def unpack(self, words: Sequence[int]) -> Board:
        return moon.with_aces(packing.unpack(words, self.width), self.aces)

    def write(self, state: Board) -> str:
        return notation.write_board(state)

    def write_all(self, states: States) -> list[str]:
        from extsearch.puzzles.notation.bulk import write_boards

        if self.aces:
            return super().write_all(states)
        slots = packing.slots(self.width)
        cells = states.astype("<u8", "C").view("u1")[:, list(slots.values())] & packing.CELL
        places = (cells >> 4) * self.width + (cells & 15)
        return write_boards(places, list(slots), GAP, self.width, ROWS)

    def read(self, text: str) -> Board:
        board = notation.read_board(text)
        if len(board) != len(self.start):
            raise InputError(
                f"that board has {width_of(board)} columns, not {width_of(self.start)}"
            )
        if moon.aces_of(board) != self.aces:
            raise InputError(
                f"that board's aces differ: column 1 needs {' '.join(self.aces) or 'none'}"
            )
        return board

    def expander(self) -> Kernel:
        from extsearch.puzzles.gaps import kernels

        return kernels.expander(self.width, self.rules)

    def heuristic(self, name: str, resources: Resources) -> Heuristic:
        from extsearch.puzzles.gaps import heuristic, kernels

        if name == "landmarks":
            evaluate = heuristic.landmarks(self.width, self.rules, self.without)
            return Heuristic(evaluate, self._in_use(DEAD_END_RULES), costly=True)
        make = {"zero": kernels.zero, "misplaced": kernels.misplaced}[name]
        return Heuristic(make(self.width, self.rules))

    def plan(self, asked: Method, resources: Resources) -> list[Method]:
        """A greedy search proves `No solution` on as few states as A*, at a tenth of the cost."""
        (method,) = super().plan(asked, resources)
        shortest, greedy = Method("astar", self.heuristics[-1]), Method("any", weight=_GREED)
        if asked == Method():
            return [replace(shortest, budget=_EASY), greedy, shortest]
        if asked == Method("any"):
            return [replace(shortest, budget=0), greedy]  # the first just gives a lower bound
        return [method]

    def guide(self, resources: Resources) -> Heuristic:
        from extsearch.puzzles.gaps.guide import guide

        evaluate = guide(self.width, self.rules, self.without)
        return Heuristic(evaluate, self._in_use(GUIDE_DEAD_END_RULES))

    def reduction(self, method: Method) -> Reduction[Board] | None:
        """Floating 2s lose count of their moves, so only the guide's search has them."""
        may_float = method.heuristic == "auto" and self.rules == "standard"
        rules = self._in_use(REDUCTIONS if may_float else ("sleep",))
        if method.count or method.heuristic not in ("auto", "landmarks") or not rules:
            return None
        from extsearch.puzzles.gaps import unfolding
        from extsearch.puzzles.gaps.reduction import reduced_expander

        expand, floats = reduced_expander(self.width, self.rules, rules), "floating" in rules

        def forms(board: Board) -> Iterator[Sequence[int]]:
            return unfolding.forms(moon.without_aces(board), floats)

        return Reduction(rules, expand, forms, unfolding.with_shuffles if floats else None)

    def _in_use(self, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name for name in names if name not in self.without)
