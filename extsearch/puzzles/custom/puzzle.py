"""A user's definition as a Puzzle. docs/own-puzzles.md describes what it must hold."""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from numbers import Real
from typing import Any, Self, TypeAlias, cast

import numpy as np

from extsearch.domain.kernels import Kernel, States, expand_all
from extsearch.domain.puzzle import Heuristic, Puzzle
from extsearch.domain.shape import Outgrown, Shape
from extsearch.errors import IllegalMove, InputError
from extsearch.options import MAX_WEIGHT, Method, Resources
from extsearch.puzzles.custom.audit import Auditor
from extsearch.puzzles.custom.batch_form import BatchForm
from extsearch.puzzles.custom.callbacks import INFINITE_H, checked_cost
from extsearch.puzzles.custom.compiled.form import CompiledForm
from extsearch.puzzles.custom.fingerprint import RULES, Fingerprint
from extsearch.puzzles.custom.form import MAX_SCORE, Estimate, Form
from extsearch.puzzles.custom.literals import read_literal, write_literal
from extsearch.puzzles.custom.plain_form import PlainForm, as_step
from extsearch.puzzles.custom.users_code import optional, users_code

Step: TypeAlias = tuple[str, Any, int]  # a move's name, the state it leads to, and its cost
Recipe: TypeAlias = tuple[Callable[..., Any], tuple[Any, ...]]  # for pickle, which clusters use

_REQUIRED = ("start", "successors", "is_goal")
_BATCH = ("pack", "unpack", "batch_successors", "batch_is_goal")
_MOVES_SHOWN = 12
_MIDGAME = "midgame"  # a kind that no store can rebuild, as the definition has another start

_told: set[str] = set()  # remarks


class OwnPuzzle(Puzzle[Any]):
    """Any object with `start`, `successors` and `is_goal`: a module, a class or an instance."""

    kind = "own puzzle"

    def __init__(self, definition: Any, name: str = "", recipe: Recipe | None = None) -> None:
        self.rules, self.recipe = definition, recipe or (OwnPuzzle, (definition,))
        self._has = has = {name for name in RULES if optional(definition, name) is not None}
        has |= {"start"} if hasattr(definition, "start") else set()  # None is a state too
        self._holds_lists = "state_fields" in has
        self._is_batched = any(name.startswith("batch_") for name in has)
        if missing := [name for name in _REQUIRED + _BATCH * self._is_batched if name not in has]:
            raise InputError(f"{name or 'a Python object'} does not define {', '.join(missing)}")
        self.heuristics = ("zero", "own") if has & {"heuristic", "batch_heuristic"} else ("zero",)
        self.start = definition.start
        if self._holds_lists:
            self.start = self._call(list, self.start)
        # Copies with another shape share these.
        self._kernels: dict[Hashable, Kernel] = {}
        self._auditor, self._position = Auditor(), object()
        self._fingerprint: Fingerprint | None = None

    @cached_property
    def _form(self) -> Form:
        if self._holds_lists:
            return CompiledForm(self.rules)
        if self._is_batched:
            return BatchForm(self.rules)
        return PlainForm(self.rules, self._fingerprint)

    def __copy__(self) -> "OwnPuzzle":
        same = object.__new__(type(self))
        vars(same).update(vars(self))
        return same

    def __reduce__(self) -> Any:
        return (*self.recipe, {"shape": self.shape} if "shape" in vars(self) else None)

    def with_start(self, state: Any) -> Self:
        later = super().with_start(state)
        later.kind, later._position, later._form = _MIDGAME, object(), self._form
        return later

    def spec(self) -> dict[str, Any]:
        """The digest is of the definition as it is now, which may not be as it was made."""
        self._fingerprint = Fingerprint(self.rules)
        return {"board": self.write(self.start), "digest": self._fingerprint.digest}

    def after_search(self) -> None:
        if self._fingerprint:
            self._fingerprint.after_search()
        self._kernels.clear()  # they hold a copy of data that the user may now change

    # The plain rules

    def _fresh(self, state: Any) -> Any:
        """The user's code may change a list that it is given, or one that it has yielded."""
        return list(state) if self._holds_lists else state

    def _steps(self, state: Any) -> Iterator[Step]:
        """Lazily, so within `users_code`."""
        holds_lists = self._holds_lists
        for step in self.rules.successors(self._fresh(state)) or ():
            if type(step) is tuple and len(step) == 2:  # the usual case, with no further call
                (move, child), cost = step, 1
            else:
                move, child, cost = as_step(step)
                checked_cost(cost)
            try:
                child = list(child) if holds_lists else child
            except TypeError:
                if isinstance(child, Iterable):
                    raise
                raise InputError(
                    f"successors must yield (move, state) with a list as the state, not {step!r}"
                ) from None
            yield str(move), child, int(cost)

    def successors(self, state: Any) -> list[Step]:
        with users_code():
            return list(self._steps(state))

    def is_goal(self, state: Any) -> bool:
        return self._call(self.rules.is_goal, state, bool)

    def _call(self, function: Any, state: Any, convert: Callable[[Any], Any] | None = None) -> Any:
        with users_code():
            result = function(self._fresh(state))
            return convert(result) if convert else result

    @property
    def is_symmetric(self) -> bool:
        return "canonical_form" in self._has

    def canonical(self, state: Any) -> Any:
        if not self.is_symmetric:
            return state
        return self._call(self.rules.canonical_form, state, self._fresh)

    def hashable(self, state: Any) -> Hashable:
        if self._holds_lists:
            return tuple(state)
        try:
            hash(state)
        except TypeError as error:
            raise InputError(f"a state must be hashable, such as a tuple: {error}") from None
        return state

    def _estimate(self, name: str) -> Estimate:
        """The user's function behind a heuristic's name, or behind `auto` for the guide."""
        if name == "auto" and "greedy_score" in self._has:
            return "greedy_score"
        return "heuristic" if name != "zero" and "own" in self.heuristics else None

    def plain_heuristic(self, name: str) -> Callable[[Any], float] | None:
        estimate = self._estimate(name)
        if not estimate:
            return super().plain_heuristic("zero")
        if "own" in self.heuristics and "heuristic" not in self._has:
            return None  # there is only a batch_heuristic
        return self._greedy_score if estimate == "greedy_score" else self._lower_bound

    def _lower_bound(self, state: Any) -> float:
        return self._call(self.rules.heuristic, state)

    def _greedy_score(self, state: Any) -> float:
        """A score may overestimate, so only the heuristic can call a state a dead end."""
        if "heuristic" in self._has and self._lower_bound(state) == math.inf:
            return math.inf
        return self._call(self.rules.greedy_score, state, lambda score: min(score, MAX_SCORE))

    # Packed states and kernels

    @cached_property
    def shape(self) -> Shape:  # type: ignore[override]
        return self._form.first_shape()

    def pack(self, state: Any) -> Sequence[int]:
        return self._form.pack(self.canonical(state), self.shape)

    def unpack(self, words: Sequence[int]) -> Any:
        return self._form.unpack(words, self.shape)

    def pack_all(self, states: Sequence[Any]) -> States:
        return self._form.pack_all(states, self.shape)

    def unpack_all(self, states: States) -> list[Any]:
        return self._form.unpack_all(states, self.shape)

    def expander(self) -> Kernel:
        return self._kernel(self._form.expander)

    def counter(self) -> Kernel:
        form = self._form
        return form.counter(self.shape) if isinstance(form, PlainForm) else self.expander()

    def heuristic(self, name: str, resources: Resources) -> Heuristic:
        estimate = self._estimate(name)
        finds_dead_ends = bool(estimate) and "own" in self.heuristics
        return Heuristic(
            self._kernel(self._form.evaluator, estimate), (INFINITE_H,) * finds_dead_ends
        )

    def guide(self, resources: Resources) -> Heuristic:
        return self.heuristic("auto", resources)

    def plan(self, asked: Method, resources: Resources) -> list[Method]:
        (method,) = super().plan(asked, resources)
        weight = self._extra("greedy_weight")
        if weight is None or method.heuristic != "auto" or method.weight != 1:
            return [method]
        if not isinstance(weight, Real) or not 0 <= float(weight) <= MAX_WEIGHT:
            raise InputError(f"greedy_weight must be from 0 to {MAX_WEIGHT}, not {weight!r}")
        # A weight of exactly 1 would ask for the engine's own default.
        return [replace(method, weight=math.nextafter(1, 2) if weight == 1 else float(weight))]

    def _kernel(self, make: Callable[..., Kernel], *arguments: Any) -> Kernel:
        """The search, its audit and the replay of its solution share their kernels."""
        key = *arguments, self.shape
        if key not in self._kernels:
            self._kernels[key] = make(*key)
        return self._kernels[key]

    def remarks(self) -> list[str]:
        remark = getattr(self._form, "remark", None)
        if not remark or remark in _told:
            return []
        _told.add(remark)
        return [remark]

    @property
    def twin(self) -> str | None:
        if not self._form.has_twin:
            return None
        return "compiled" if self._holds_lists else "batch"

    def audit(self, states: States, heuristic: str | None) -> None:
        if self._form.has_twin or self.is_symmetric:
            self._auditor.show(self._position, self, states, heuristic)

    # Solutions

    def follow(self, path: Sequence[Sequence[int]]) -> list[Step]:
        """Where the kernel knows each move's least cost, the first move that fits will do."""
        if not self._holds_lists or self.expander().interpreted or len(path) < 2:
            return super().follow(path)
        packed, state, steps = np.array(path, np.uint64), self.start, []
        targets, costs = self.unpack_all(packed[1:]), self._least_costs(packed)
        with users_code():
            for target, cost in zip(targets, costs, strict=True):
                steps.append(self._step_to(state, target, cost))
                state = steps[-1][1]
        return steps

    def _step_to(self, state: Any, target: Any, least_cost: int) -> Step:
        is_symmetric = self.is_symmetric
        for move, child, cost in self._steps(state):
            if cost <= least_cost and (self.canonical(child) if is_symmetric else child) == target:
                return move, list(map(int, child)) if is_symmetric else target, cost
        raise self._no_such_move(state, target)

    def _least_costs(self, path: States) -> list[int]:
        try:
            children, parents, costs = expand_all(self.expander(), path[:-1], self.shape.branching)
        except Outgrown as larger:
            wider = self.shape._replace(branching=larger.shape.branching)
            return cast(OwnPuzzle, self.with_shape(wider))._least_costs(path)
        on_path = (children == path[parents + 1]).all(axis=1)
        least = np.full(len(path) - 1, np.iinfo(np.int64).max)
        np.minimum.at(least, parents[on_path], costs[on_path])
        return least.tolist()

    def play(self, state: Any, move: str) -> tuple[Any, int]:
        steps = self.successors(state)
        for name, child, cost in steps:
            if name == move:
                return child, cost
        names = list(dict.fromkeys(name for name, _, _ in steps))
        shown = ", ".join(names[:_MOVES_SHOWN]) + ", ..." * (len(names) > _MOVES_SHOWN)
        choice = f"the moves here are {shown}" if names else "there is none here"
        raise IllegalMove(f"{move} is not a legal move: {choice}")

    # Text

    def _extra(self, name: str) -> Any:
        """An optional name that is no part of the rules."""
        return optional(self.rules, name)

    def write_moves(self, path: Sequence[Any]) -> str | None:
        if self.kind == _MIDGAME or not (write := self._extra("write_moves")):
            return None
        with users_code():
            text = write([self._fresh(state) for state in path])
            return text if isinstance(text, str) else " ".join(map(str, text))

    def read_moves(self, text: str) -> list[str] | None:
        if not (read := self._extra("read_moves")):
            return None
        with users_code():
            try:
                return [str(move) for move in read(text)]
            except ValueError as error:
                raise IllegalMove(f"The moves are illegal: {error}") from None

    def draw(self, state: Any) -> str:
        draw = self._extra("draw_state")
        return self._call(draw, state, str) if draw else self.write(state)

    def write(self, state: Any) -> str:
        return write_literal(state)

    def read(self, text: str) -> Any:
        classes = (self._fingerprint or Fingerprint(self.rules)).classes
        try:
            return self._fresh(read_literal(text, classes))
        except (SyntaxError, ValueError, TypeError, KeyError, RecursionError):
            example = self.write(self.start)
            raise InputError(f"write a state as a Python literal, like {example}") from None
