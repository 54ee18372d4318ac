"""The form of a definition that has `state_fields`."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from extsearch.domain.kernels import Kernel, States
from extsearch.domain.shape import Outgrown, Shape
from extsearch.errors import InputError
from extsearch.puzzles.custom.compiled import drivers, interpreter, sampling
from extsearch.puzzles.custom.compiled.layout import (
    NOT_AS_STORED,
    Layout,
    checked_fields,
    layout_of,
)
from extsearch.puzzles.custom.compiled.tables import Tables
from extsearch.puzzles.custom.compiled.translation import Routine, routine
from extsearch.puzzles.custom.compiled.writer import ENDLESS, FAILS, OUT_OF_SCRATCH, Unsupported
from extsearch.puzzles.custom.form import Estimate
from extsearch.puzzles.custom.users_code import users_code

Interpret = Callable[[list[list[int]]], Any]  # does for some states what a kernel does


class CompiledForm:
    def __init__(self, definition: Any) -> None:
        self._rules = definition
        self._fields = checked_fields(definition.state_fields)
        self._has_compiled = False
        self.remark: str | None = None  # why some code runs in the interpreter, once that is known

    @property
    def has_twin(self) -> bool:
        return self._has_compiled or not self.remark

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
        compiled = self._compile(["successors", "canonical_form"], shape, interpret)
        return compiled or interpreter.expander(interpret, layout)

    def evaluator(self, estimate: Estimate, shape: Shape) -> Kernel:
        interpret = partial(interpreter.evaluate, self._rules, estimate)
        roles = ["is_goal", "heuristic", estimate] if estimate else ["is_goal"]
        compiled = self._compile(roles, shape, interpret)
        return compiled or interpreter.evaluator(interpret, self._layout(shape))

    def _layout(self, shape: Shape) -> Layout:
        layout = layout_of(self._fields, tuple(shape.field_order))
        if layout.words != shape.words:
            raise InputError(NOT_AS_STORED)
        return layout

    def _compile(self, roles: Sequence[str], shape: Shape, interpret: Interpret) -> Kernel | None:
        """A kernel of those of these functions that are defined, unless one cannot be compiled."""
        tables, defined = Tables(), [role for role in roles if hasattr(self._rules, role)]
        try:
            if max(self._fields) > 2**63:
                raise Unsupported("state_fields", "a field of more than 2**63 values")
            routines = {role: routine(self._rules, role, tables) for role in dict.fromkeys(defined)}
        except Unsupported as error:
            self.remark = (
                self.remark or f"{error}, so this runs in the interpreter, far more slowly"
            )
            return None
        self._has_compiled = True
        explain = partial(_explain, list(routines.values()), interpret)
        return drivers.kernel(routines, self._layout(shape), shape.branching, explain)


def _explain(routines: list[Routine], interpret: Interpret, status: int, state: list[int]) -> Any:
    """Why compiled code has failed on a state. As a rule the interpreter can say."""
    faults = {key: fault for each in routines for key, fault in each.translation.faults.items()}
    where, cause = faults.get(status, (routines[0].translation.where, FAILS))
    if status == OUT_OF_SCRATCH:
        limit = f"{drivers.MAX_SCRATCH >> 20} MiB"
        return InputError(f"{where}: the lists made for the state {state} take more than {limit}")
    if cause == ENDLESS:
        return InputError(f"{where}: {cause}, in the state {state}")
    try:
        with users_code():
            interpret([state])
    except (InputError, Outgrown) as error:
        return error
    return InputError(
        f"{where}: compiled code {cause} here, and so differs from the interpreter, in the state "
        f"{state}"
    )
