"""Comparing a puzzle's kernels with its plain rules, and the states of a class with each other."""

import math
import random
from collections.abc import Callable
from itertools import compress
from typing import Any, NamedTuple, TypeVar

import numpy as np

from extsearch.domain.kernels import DEAD_END, GOAL, States, evaluate_all, expand_all
from extsearch.domain.puzzle import Puzzle
from extsearch.domain.shape import Outgrown
from extsearch.errors import InputError
from extsearch.options import Resources
from extsearch.puzzles.custom.callbacks import HUGE, checked_bounds

T = TypeVar("T")

_NO_TABLES = Resources(memory=0, threads=1)
# Comparing every child with its canonical form takes the square of the branching, so where that is
# large a sample must do: so many moves for each state, but never fewer than for a full batch.
_COMPILED_MOVES, _INTERPRETED_MOVES, _FULL_BATCH = 64, 16, 256


class Difference(InputError):
    """Two things that must agree do not."""


class _Batch(NamedTuple):
    states: list[Any]
    packed: States

    def live(self, estimates: list[int]) -> "_Batch":
        """Without the goals and dead ends, which a search does not expand."""
        is_live = [estimate not in (GOAL, DEAD_END) for estimate in estimates]
        return _Batch(list(compress(self.states, is_live)), self.packed[is_live])


class _Moves(NamedTuple):
    parents: list[int]  # rows of a batch
    children: list[Any]
    costs: list[int]


class Twins:
    """Each comparison takes states in canonical form, and raises a Difference that shows one.

    `heuristic` is as in `Puzzle.audit`. Where it is None, goals and dead ends are expanded too.
    """

    def __init__(
        self,
        puzzle: Puzzle[Any],
        heuristic: str | None,
        resources: Resources = _NO_TABLES,
        *,
        exhaustive: bool = False,
    ) -> None:
        self._puzzle, self._heuristic, self._resources = puzzle, heuristic, resources
        self._exhaustive = exhaustive

    def compare_start(self) -> None:
        start = self._puzzle.start
        representative = self._puzzle.canonical(start)
        self.compare([representative])
        self._with_room(lambda: self._compare_classes([start], [representative], 1))

    def compare(self, states: list[Any]) -> None:
        """States that the plain rules have made."""
        self._with_room(lambda: self._compare(self._packed_faithfully(states)))

    def compare_stored(self, packed: States) -> None:
        """States that the kernels have made."""
        puzzle = self._puzzle
        batch = self._packed(puzzle.unpack_all(packed))
        for row in np.flatnonzero((batch.packed != packed).any(axis=1)):
            raise Difference(
                f"the {puzzle.twin} form packs {puzzle.write(batch.states[row])} as "
                f"{packed[row].tolist()}, and the plain one as {batch.packed[row].tolist()}"
            )
        try:
            self._compare(batch)
        except Outgrown:
            self.compare(batch.states)

    def estimates(self, states: list[Any]) -> list[int]:
        """What the kernel says of each: a bound, GOAL or DEAD_END. It expands none of them."""
        return self._with_room(lambda: self._compare_estimates(self._packed_faithfully(states)))

    def _with_room(self, action: Callable[[], T]) -> T:
        """These states may be larger, or have more successors, than any that the search has met."""
        while True:
            try:
                return action()
            except Outgrown as larger:
                self._puzzle = self._puzzle.with_shape(larger.shape)

    def _packed(self, states: list[Any]) -> _Batch:
        return _Batch(states, self._puzzle.pack_all(states))

    def _packed_faithfully(self, states: list[Any]) -> _Batch:
        batch, write = self._packed(states), self._puzzle.write
        for state, back in zip(states, self._puzzle.unpack_all(batch.packed), strict=True):
            if back != state:
                raise Difference(f"{write(state)} packs and unpacks as {write(back)}")
        return batch

    def _compare(self, batch: _Batch) -> None:
        if self._heuristic:
            batch = batch.live(self._compare_estimates(batch))
        if batch.states:
            self._compare_moves(batch)

    # Goals and estimates

    def _evaluate(self, packed: States) -> list[int]:
        puzzle, name, resources = self._puzzle, self._heuristic or "zero", self._resources
        heuristic = puzzle.guide(resources) if name == "auto" else puzzle.heuristic(name, resources)
        return evaluate_all(heuristic.evaluate, packed).tolist()

    def _compare_estimates(self, batch: _Batch) -> list[int]:
        puzzle, states, fast = self._puzzle, batch.states, self._evaluate(batch.packed)
        if not puzzle.twin:
            return fast
        goals = [puzzle.is_goal(state) for state in states]
        for state, goal, estimate in zip(states, goals, fast, strict=True):
            if goal != (estimate == GOAL):
                form = "plain" if goal else puzzle.twin
                raise Difference(f"only the {form} form calls {puzzle.write(state)} a goal")
        if plain_heuristic := puzzle.plain_heuristic(self._heuristic or "zero"):
            pairs = zip(states, goals, strict=True)
            plain = [0 if goal else plain_heuristic(state) for state, goal in pairs]
            for row in np.flatnonzero(checked_bounds(goals, plain, len(states)) != fast):
                what = "estimate" if self._heuristic == "auto" else "heuristic"
                said = math.inf if fast[row] == DEAD_END else fast[row]
                raise Difference(
                    f"the {puzzle.twin} {what} says {said} for {puzzle.write(states[row])}, "
                    f"the plain one {plain[row]}"
                )
        return fast

    # Moves

    def _plain_moves(self, states: list[Any]) -> _Moves:
        parents, children, costs = moves = _Moves([], [], [])
        for row, state in enumerate(states):
            for _, child, cost in self._puzzle.successors(state):
                parents.append(row)
                children.append(child)
                costs.append(cost)
        return moves

    def _kernel_moves(self, packed: States) -> _Moves:
        puzzle = self._puzzle
        children, parents, costs = expand_all(puzzle.expander(), packed, puzzle.shape.branching)
        return _Moves(parents.tolist(), puzzle.unpack_all(children), costs.tolist())

    def _surplus(self, moves: _Moves, others: _Moves) -> tuple[int, str] | None:
        """One of the moves that the others lack: its parent, and words for its child and cost."""
        hashable = self._puzzle.hashable
        known = {
            (row, hashable(child), min(cost, HUGE))
            for row, child, cost in zip(*others, strict=True)
        }
        for row, child, cost in zip(*moves, strict=True):
            if (row, hashable(child), min(cost, HUGE)) not in known:
                return row, f"{self._puzzle.write(child)} at cost {cost}"
        return None

    def _compare_moves(self, batch: _Batch) -> None:
        puzzle = self._puzzle
        plain = played = self._plain_moves(batch.states)
        if puzzle.is_symmetric:
            self._require_canonical(batch.states)
            plain = played._replace(children=[puzzle.canonical(each) for each in played.children])
        # As a rule the moves come in the same order, which is far quicker to compare.
        if puzzle.twin and (fast := self._kernel_moves(batch.packed)) != plain:
            for form, moves, others in ("plain", plain, fast), (puzzle.twin, fast, plain):
                if surplus := self._surplus(moves, others):
                    self._packed_faithfully(plain.children)  # which may be the cause
                    source = puzzle.write(batch.states[surplus[0]])
                    raise Difference(f"only the {form} form moves from {source} to {surplus[1]}")
        if puzzle.is_symmetric:
            affordable = self._affordable_pairs(len(batch.states), len(played.children))
            self._compare_classes(played.children, plain.children, affordable)

    # Symmetry

    def _affordable_pairs(self, states: int, children: int) -> int:
        if self._exhaustive or not children:
            return children
        moves = _INTERPRETED_MOVES if self._puzzle.expander().interpreted else _COMPILED_MOVES
        return math.ceil(max(states, _FULL_BATCH) * moves * states / children)

    def _require_canonical(self, states: list[Any]) -> None:
        write = self._puzzle.write
        for state in states:
            if (again := self._puzzle.canonical(state)) != state:
                raise Difference(
                    f"canonical_form gives {write(state)}, but turns that into {write(again)}"
                )

    def _compare_classes(self, states: list[Any], forms: list[Any], affordable: int) -> None:
        """A state and its canonical form must agree on being goals, and on their successors.

        The heuristic need not agree: only that of the canonical form is used, and a bound on its
        distance is one on that of the whole class.
        """
        puzzle = self._puzzle
        distinct = {
            puzzle.hashable(a): (a, b) for a, b in zip(states, forms, strict=True) if a != b
        }
        pairs = list(distinct.values())
        for state, form in pairs:
            if (is_goal := puzzle.is_goal(state)) != puzzle.is_goal(form):
                raise self._false_symmetry(state, form, is_goal, "is a goal")
        if len(pairs) > affordable:
            pairs = random.Random(0).sample(pairs, affordable)
        if not pairs:
            return
        canonical = _Batch(pairs, puzzle.pack_all([form for _, form in pairs]))
        if self._heuristic:
            canonical = canonical.live(self._evaluate(canonical.packed))
        pairs, played = canonical.states, puzzle.pack_all([state for state, _ in canonical.states])
        if self._packed_moves(played) != self._packed_moves(canonical.packed):
            first, second = self._kernel_moves(played), self._kernel_moves(canonical.packed)
            for is_first, moves, others in (True, first, second), (False, second, first):
                if surplus := self._surplus(moves, others):
                    state, form = pairs[surplus[0]]
                    does = f"moves to the class of {surplus[1]}"
                    raise self._false_symmetry(state, form, is_first, does)

    def _packed_moves(self, packed: States) -> set[bytes]:
        """By the kernel, whose children are canonical, and without the cost of unpacking them."""
        puzzle = self._puzzle
        children, rows, costs = expand_all(puzzle.expander(), packed, puzzle.shape.branching)
        moves = np.column_stack([rows, costs, children.view(np.int64)])
        return set(moves.view(f"V{8 * moves.shape[1]}").ravel().tolist())

    def _false_symmetry(self, state: Any, form: Any, is_first: bool, does: str) -> Difference:
        write = self._puzzle.write
        return Difference(
            f"canonical_form turns {write(state)} into {write(form)}, but only the "
            f"{'first' if is_first else 'second'} {does}"
        )
