"""What the forms of a definition have in common."""

from collections.abc import Sequence
from typing import Any, Literal, Protocol

from extsearch.domain.kernels import Kernel, States
from extsearch.domain.shape import Shape

Estimate = Literal["heuristic", "greedy_score"] | None

MAX_SCORE = 1 << 32  # a greater greedy_score counts as this, even an infinite one


class Form(Protocol):
    """Packs a definition's states, and makes kernels of its functions."""

    @property
    def has_twin(self) -> bool:
        """Whether the kernels run other code than the plain rules, and so could differ."""

    def first_shape(self) -> Shape:
        """For a new search. A stored one keeps its own."""

    def pack(self, state: Any, shape: Shape) -> Sequence[int]:
        """The state as it is given, not its canonical form."""

    def unpack(self, words: Sequence[int], shape: Shape) -> Any: ...

    def pack_all(self, states: Sequence[Any], shape: Shape) -> States: ...

    def unpack_all(self, packed: States, shape: Shape) -> list[Any]: ...

    def expander(self, shape: Shape) -> Kernel:
        """Its children are in canonical form, where the definition has one."""

    def evaluator(self, estimate: Estimate, shape: Shape) -> Kernel:
        """The goal test with that function, or with an estimate of 0."""
