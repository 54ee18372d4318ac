"""How much room a search makes for a state, and what happens when that is too little."""

from typing import NamedTuple


class Shape(NamedTuple):
    """A store keeps the shape of its search, because its records cannot be read without it."""

    words: int  # uint64s in a packed state
    branching: int  # no state has more successors
    field_order: tuple[int, ...] = ()  # as packed, where a puzzle chooses it from a sample
    wide_costs: bool = False  # records have a second word for g and h
    labelled: bool = True  # or records are bare states, as a plain count needs no g


class Outgrown(Exception):
    """The search must go on with a larger shape."""

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.shape = shape
