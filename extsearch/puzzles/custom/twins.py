"""Comparing a puzzle's kernels with its plain rules, and the states of a class with each other."""

import math
import random
from collections.abc import Callable, Sequence
from itertools import compress
from typing import Any, TypeVar

import numpy as np

from extsearch.domain.kernels import DEAD_END, GOAL, States, evaluate_all, expand_all
from extsearch.domain.puzzle import Puzzle
from extsearch.domain.shape import Outgrown
from extsearch.errors import InputError
from extsearch.options import Resources
from extsearch.puzzles.custom.callbacks import HUGE, checked_bounds

T = TypeVar("T")
Moves = list[list[tuple[Any, int]]]  # for each state, its children with their costs

_FEW_PAIRS = 256


class Difference(InputError):
    """Two things that must agree do not."""


def _is_expanded(estimate: int) -> bool:
    return estimate not in (GOAL, DEAD_END)


class Twins:
    """Each comparison takes states in canonical form, and raises a Difference that shows one.

    `heuristic` is as in `Puzzle.audit`. Where it is None, goals and dead ends are expanded too.
    """

    def __init__(
        self,
        puzzle: Puzzle[Any],
        heuristic: str | None,
        resources: Resources = Resources(0, 1),  # noqa: B008 (it is frozen)
        *,
        exhaustive: bool = False,
    ) -> None:
        self._puzzle, self._heuristic, self._resources = puzzle, heuristic, resources
        self._exhaustive = exhaustive

    def compare_start(self) -> None:
        puzzle = self._puzzle
        start = puzzle.canonical(puzzle.start)
        self.compare_packing([start])
        self._compare([start])
        self._with_room(self._compare_classes, [(puzzle.start, start)])

    def compare_stored(self, packed: States) -> None:
        """States that the kernels have made."""
        puzzle = self._puzzle
        states = puzzle.unpack_all(packed)
        for row in np.flatnonzero((puzzle.pack_all(states) != packed).any(axis=1)):
            raise Difference(
                f"the {puzzle.twin} form packs {puzzle.write(states[row])} as "
                f"{packed[row].tolist()}, and the plain one as {list(puzzle.pack(states[row]))}"
            )
        self._compare(states)

    def _compare(self, states: list[Any]) -> None:
        if self._heuristic:
            states = list(compress(states, map(_is_expanded, self.compare_estimates(states))))
        self.compare_moves(states)

    def compare_packing(self, states: Sequence[Any]) -> None:
        packed = self._with_room(lambda: self._puzzle.pack_all(states))
        write = self._puzzle.write
        for state, back in zip(states, self._puzzle.unpack_all(packed), strict=True):
            if back != state:
                raise Difference(f"{write(state)} packs and unpacks as {write(back)}")

    def compare_estimates(self, states: Sequence[Any]) -> list[int]:
        """Returns what the kernel says: a bound, GOAL or DEAD_END."""
        fast, puzzle = self._with_room(self._evaluate, states), self._puzzle
        if not (puzzle.twin and states):
            return fast
        goals = [puzzle.is_goal(state) for state in states]
        for state, goal, estimate in zip(states, goals, fast, strict=True):
            if goal != (estimate == GOAL):
                form = "plain" if goal else puzzle.twin
                raise Difference(f"only the {form} form calls {puzzle.write(state)} a goal")
        if plain_heuristic := puzzle.plain_heuristic(self._heuristic or "zero"):
            pairs = zip(states, goals, strict=True)
            plain = [0 if goal else plain_heuristic(state) for state, goal in pairs]
            bounds = checked_bounds(goals, plain, len(states))
            for row in np.flatnonzero(bounds != fast).tolist():
                said = math.inf if fast[row] == DEAD_END else fast[row]
                what = "score" if self._heuristic == "auto" else "heuristic"
                raise Difference(
                    f"the {puzzle.twin} {what} says {said} for {puzzle.write(states[row])}, "
                    f"the plain one {plain[row]}"
                )
        return fast

    def compare_moves(self, states: Sequence[Any]) -> None:
        puzzle = self._puzzle
        moves = [[(child, cost) for _, child, cost in puzzle.successors(each)] for each in states]
        classes = self._in_canonical_form(states, moves) if puzzle.is_symmetric else moves
        if puzzle.twin and states:
            fast = self._with_room(self._expand, states)
            for state, plain, made in zip(states, classes, fast, strict=True):
                if plain != made:  # which may be only their order
                    self._require_same_moves(state, plain, made)
        if puzzle.is_symmetric:
            pairs = [
                (child, representative)
                for steps, canonical_steps in zip(moves, classes, strict=True)
                for (child, _), (representative, _) in zip(steps, canonical_steps, strict=True)
            ]
            self._with_room(self._compare_classes, pairs, max(len(states), _FEW_PAIRS))

    def _with_room(self, action: Callable[..., T], *arguments: Any) -> T:
        """These states may be larger, or have more successors, than any that the search has met."""
        while True:
            try:
                return action(*arguments)
            except Outgrown as larger:
                self._puzzle = self._puzzle.with_shape(larger.shape)

    def _evaluate(self, states: Sequence[Any]) -> list[int]:
        puzzle, name, resources = self._puzzle, self._heuristic or "zero", self._resources
        heuristic = puzzle.guide(resources) if name == "auto" else puzzle.heuristic(name, resources)
        return evaluate_all(heuristic.evaluate, puzzle.pack_all(states)).tolist()

    def _expand(self, states: Sequence[Any]) -> Moves:
        puzzle = self._puzzle
        packed = puzzle.pack_all(states)
        children, parents, costs = expand_all(puzzle.expander(), packed, puzzle.shape.branching)
        moves: Moves = [[] for _ in states]
        steps = zip(puzzle.unpack_all(children), costs.tolist(), strict=True)
        for parent, step in zip(parents.tolist(), steps, strict=True):
            moves[parent].append(step)
        return moves

    def _surplus(self, moves: list[tuple[Any, int]], others: list[tuple[Any, int]]) -> str | None:
        """One of the moves that the others lack."""
        hashable = self._puzzle.hashable
        known = {(hashable(child), min(cost, HUGE)) for child, cost in others}
        for child, cost in moves:
            if (hashable(child), min(cost, HUGE)) not in known:
                return f"{self._puzzle.write(child)} at cost {cost}"
        return None

    def _require_same_moves(self, state: Any, plain: list[Any], made: list[Any]) -> None:
        for form, moves, others in ("plain", plain, made), (self._puzzle.twin, made, plain):
            if move := self._surplus(moves, others):
                self.compare_packing([child for child, _ in plain])  # the likelier cause
                source = self._puzzle.write(state)
                raise Difference(f"only the {form} form moves from {source} to {move}")

    def _in_canonical_form(self, states: Sequence[Any], moves: Moves) -> Moves:
        canonical, write = self._puzzle.canonical, self._puzzle.write
        for state in states:
            if (again := canonical(state)) != state:
                raise Difference(
                    f"canonical_form gives {write(state)}, but turns that into {write(again)}"
                )
        return [[(canonical(child), cost) for child, cost in steps] for steps in moves]

    def _compare_classes(self, pairs: list[tuple[Any, Any]], affordable: int = 1) -> None:
        """A state and its representative must agree on being goals, and on their successors.

        The heuristic need not agree: only the representative's is used, and a bound on its
        distance is one on that of the whole class.
        """
        puzzle, write = self._puzzle, self._puzzle.write
        pairs = list({puzzle.hashable(a): (a, b) for a, b in pairs if a != b}.values())
        for state, other in pairs:
            if (is_goal := puzzle.is_goal(state)) != puzzle.is_goal(other):
                raise Difference(
                    f"canonical_form turns {write(state)} into {write(other)}, but only the "
                    f"{'first' if is_goal else 'second'} is a goal"
                )
        if pairs and puzzle.expander().interpreted and not self._exhaustive:
            pairs = random.Random(0).sample(pairs, min(len(pairs), affordable))
        if pairs and self._heuristic:
            estimates = self._evaluate([other for _, other in pairs])
            pairs = list(compress(pairs, map(_is_expanded, estimates)))
        for row in self._rows_that_differ(pairs):
            state, other = pairs[row]
            first, second = self._expand(pairs[row])
            for which, moves, others in ("first", first, second), ("second", second, first):
                if move := self._surplus(moves, others):
                    raise Difference(
                        f"canonical_form turns {write(state)} into {write(other)}, but only the "
                        f"{which} moves to the class of {move}"
                    )

    def _rows_that_differ(self, pairs: list[tuple[Any, Any]]) -> list[int]:
        """By the kernel, whose children are canonical, and without unpacking them."""
        if not pairs:
            return []
        puzzle, sides = self._puzzle, []
        for states in zip(*pairs, strict=True):
            packed = puzzle.pack_all(states)
            children, rows, costs = expand_all(puzzle.expander(), packed, puzzle.shape.branching)
            moves = np.column_stack([rows, costs, children.view(np.int64)])
            sides.append(set(moves.view(f"V{8 * moves.shape[1]}").ravel().tolist()))
        return sorted(int(np.frombuffer(move, np.int64)[0]) for move in sides[0] ^ sides[1])
