"""The one step of a depth-first search, which a puzzle may supply for speed.

    descend(data, node, children, tally) -> number of children, or FAILED

A node is a row of uint64s: its `place`, the packed state, and the step's own notes, such as an
incremental heuristic. The root's notes are zero. The step writes the children that `admit` lets in
as consecutive nodes, in rising order of an ordinal that names the move in every run. The last is
searched first. A goal that is let in must be the last, and the step then sets `tally[FOUND]`.

The engine's own step has a transposition table, and runs on one thread. A puzzle's step has none,
and runs on all: so a puzzle offers one only where every move costs 1 and it knows that a solution
exists. It may leave out any moves as long as one shortest solution remains.
"""

from dataclasses import dataclass

from numba import types

from extsearch.domain.kernels import Kernel
from extsearch.jit import Pointer, i64, inline, u64

DESCEND = i64(*[types.CPointer(u64)] * 3, types.CPointer(i64))

STATE = 1  # where the packed state starts in a node
UNIT_WEIGHT = 1 << 16
NO_CUT = 1 << 62
MAX_H = 1 << 40  # a greater estimate counts as this, so that no weight overflows f

# Places in a tally. A step that is slow adds to WORK, in units of one usual expansion.
BOUND, WEIGHT, LEAST_CUT, FOUND, WORK, EXPANDED, GENERATED, EVALUATED, H_SUM = range(9)


@dataclass(frozen=True)
class Descent:
    descend: Kernel
    notes: int  # words in a node after its state


@inline
def place(depth: int, ordinal: int) -> int:
    return depth << 32 | ordinal


@inline
def depth_of(node: Pointer) -> int:
    return i64(node[0]) >> 32


@inline
def ordinal_of(node: Pointer) -> int:
    return i64(node[0]) & 0xFFFFFFFF


@inline
def admit(tally: Pointer, g: int, h: int) -> bool:
    """Count an evaluated child, and say whether it is within the bound."""
    f = g + (h * tally[WEIGHT] >> 16)
    within = f <= tally[BOUND]
    tally[LEAST_CUT] = min(tally[LEAST_CUT], f | i64(within) << 62)
    tally[EVALUATED] += 1
    tally[H_SUM] += h
    return within
