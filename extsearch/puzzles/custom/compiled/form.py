"""The form of a definition that has `state_fields`."""

from collections.abc import Sequence
from typing import Any

from extsearch.domain.kernels import Kernel
from extsearch.domain.shape import Shape
from extsearch.puzzles.custom.compiled import interpreter, sampling
from extsearch.puzzles.custom.compiled.layout import Layout, checked_fields, layout_of
from extsearch.puzzles.custom.form import Estimate


class CompiledForm:
    has_twin = False

    def __init__(self, definition: Any) -> None:
        self._rules = definition
        self._fields = checked_fields(definition.state_fields)
        self.remark: str | None = None  # why code runs in the interpreter, once that is known

    def first_shape(self) -> Shape:
        return sampling.first_shape(self._rules, self._fields)

    def pack(self, state: Any, shape: Shape) -> Sequence[int]:
        return self._layout(shape).pack(state)

    def unpack(self, words: Sequence[int], shape: Shape) -> list[int]:
        return self._layout(shape).unpack(words)

    def expander(self, shape: Shape) -> Kernel:
        return interpreter.expander(self._rules, self._layout(shape), shape)

    def evaluator(self, estimate: Estimate, shape: Shape) -> Kernel:
        return interpreter.evaluator(self._rules, self._layout(shape), estimate)

    def _layout(self, shape: Shape) -> Layout:
        return layout_of(self._fields, tuple(shape.field_order))
