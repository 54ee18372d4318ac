"""The form of a definition that has `state_fields`."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from extsearch.domain.kernels import Kernel, States
from extsearch.domain.shape import Shape
from extsearch.errors import InputError
from extsearch.puzzles.custom.compiled import interpreter, sampling, slips
from extsearch.puzzles.custom.compiled.interpreter import Interpret
from extsearch.puzzles.custom.compiled.layout import (
    NOT_AS_STORED,
    Layout,
    checked_fields,
    layout_of,
)
from extsearch.puzzles.custom.form import Estimate

_EVALUATING = {
    None: ["is_goal"],
    "heuristic": ["is_goal", "heuristic"],
    "greedy_score": ["is_goal", "heuristic", "greedy_score"],  # only the heuristic finds dead ends
}


class CompiledForm:
    def __init__(self, definition: Any) -> None:
        self._rules = definition
        self._fields = checked_fields(definition.state_fields)
        self._refusal: str | None = None
        self._overflow_remarks: dict[Sequence[str], Callable[[], str | None]] = {}  # by roles
        slips.refuse_missing_results(definition)

    @property
    def remark(self) -> str | None:
        """Why some code runs in the interpreter, once that is known."""
        remarks = [self._refusal, *(remark() for remark in self._overflow_remarks.values())]
        return next(filter(None, remarks), None)

    @property
    def has_twin(self) -> bool:
        return bool(self._overflow_remarks) or not self._refusal

    def first_shape(self) -> Shape:
        return sampling.first_shape(self._rules, self._fields)

    def pack(self, state: Any, shape: Shape) -> Sequence[int]:
        return self._layout(shape).pack(state)

    def unpack(self, words: Sequence[int], shape: Shape) -> list[int]:
        return self._layout(shape).unpack(words)

    def pack_all(self, states: Sequence[Any], shape: Shape) -> States:
        return self._layout(shape).pack_all(states)

    def unpack_all(self, packed: States, shape: Shape) -> list[list[int]]:
        return self._layout(shape).unpack_all(packed)

    def expander(self, shape: Shape) -> Kernel:
        rules, layout = self._rules, self._layout(shape)
        interpret = partial(interpreter.expand, rules, layout, shape)
        interpreted = interpreter.expander(interpret, layout)
        return self._compile(["successors", "canonical_form"], shape, interpret, interpreted)

    def evaluator(self, estimate: Estimate, shape: Shape) -> Kernel:
        interpret = partial(interpreter.evaluate, self._rules, estimate)
        interpreted = interpreter.evaluator(interpret, self._layout(shape))
        return self._compile(_EVALUATING[estimate], shape, interpret, interpreted)

    def _layout(self, shape: Shape) -> Layout:
        layout = layout_of(self._fields, tuple(shape.field_order))
        if layout.words != shape.words:
            raise InputError(NOT_AS_STORED)
        return layout

    def _compile(
        self, roles: Sequence[str], shape: Shape, interpret: Interpret, interpreted: Kernel
    ) -> Kernel:
        """A kernel of those of these functions that are defined, unless one cannot be compiled."""
        from extsearch.puzzles.custom.compiled.linking import link  # only a search needs it
        from extsearch.puzzles.custom.compiled.writer import Unsupported

        layout = self._layout(shape)
        try:
            kernel, faults = link(
                self._rules, roles, layout, shape.branching, interpret, interpreted
            )
        except Unsupported as error:
            self._refusal = (
                self._refusal or f"{error}, so this runs in the interpreter, far more slowly"
            )
            return interpreted
        self._overflow_remarks[tuple(roles)] = faults.remark
        return kernel
