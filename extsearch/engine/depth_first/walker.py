"""One thread's depth-first walk over a part of the search tree.

The stack holds the waiting nodes, and leaves each expanded node in place under its children. So it
is sorted by depth, and the last node of each depth lies on the current path.

A part of the tree is named by a row of two ordinals for each depth: the children from the first to
the last are still to be searched, and the next row applies below the last. No rows name the whole
tree. That is all that one thread hands to another.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from extsearch.domain.descent import (
    EXPANDED,
    FOUND,
    H_SUM,
    STATE,
    WORK,
    Descent,
    depth_of,
    ordinal_of,
)
from extsearch.domain.kernels import FAILED
from extsearch.engine.table import copy_words
from extsearch.errors import ResourceError
from extsearch.jit import Pointer, call, inline, kernel, offset, pointer, u64, view

Part: TypeAlias = NDArray[np.uint32]

WHOLE_TREE: Part = np.empty((0, 2), np.uint32)
_LEAST_WORK = 2048  # worth waking a thread for

# Places in a walker's tally, after those that a step knows.
_TOP, _FOLLOWED = H_SUM + 1, H_SUM + 2  # the latter counts the rows of the part walked down
_TALLY_WORDS = 24  # two threads' tallies never share a cache line


class Walker:
    def __init__(self, descent: Descent, root: Sequence[int], branching: int, memory: int) -> None:
        self._descend, self._branching, self._memory = descent.descend, branching, memory
        self._words = len(root)
        self._nodes = np.empty((256 + branching, STATE + len(root) + descent.notes), np.uint64)
        self._root = np.array([0, *root, *[0] * descent.notes], np.uint64)
        self._spent = np.zeros(len(self._nodes), np.uint32)  # expanded nodes right below each
        self._part = WHOLE_TREE
        self.tally = np.zeros(_TALLY_WORDS, np.int64)
        self.tally[_TOP] = -1

    @property
    def busy(self) -> bool:
        return self.tally[_TOP] >= 0

    def begin(self, part: Part) -> None:
        self._spent[: self.tally[_TOP] + 1] = 0
        self._nodes[0], self._part = self._root, part
        self.tally[_TOP] = self.tally[_FOLLOWED] = 0

    def walk(self, work: int, halt: NDArray[np.uint8]) -> int:
        """Search until the work is done or any walker has set `halt`, and set it. May be FAILED."""
        if self.tally[_TOP] + self._branching >= len(self._nodes):
            self._grow()
        stack = self._nodes, self._spent, len(self._nodes) - self._branching
        return _walk(self._descend.handle, *stack, self._part, self.tally, work, halt)

    def _grow(self) -> None:
        length = min(2 * len(self._nodes), self._memory // (self._root.nbytes + 4))
        if length <= len(self._nodes):
            raise ResourceError(
                f"the depth-first path has outgrown --memory at {len(self.remaining()):,} moves: "
                "bound it with --depth, or choose another search"
            )
        self._resize(length)

    def _resize(self, length: int) -> None:
        self._nodes.resize((length, len(self._root)), refcheck=False)
        self._spent.resize(length, refcheck=False)

    def stack(self) -> NDArray[np.uint64]:
        return self._nodes[: self.tally[_TOP] + 1]

    def states(self) -> NDArray[np.uint64]:
        return self.stack()[:, STATE : STATE + self._words]

    def restore(self, stack: NDArray[np.uint64]) -> None:
        """Go on from another walker's stack, whose top node is the next to be expanded."""
        nodes = stack.reshape(-1, len(self._root))
        self._resize(len(self._nodes) + len(nodes))
        self._nodes[: len(nodes)], self.tally[_TOP] = nodes, len(nodes) - 1
        depths, expanded_below = self._places()[:, 1].tolist(), 0
        for number, (depth, above) in enumerate(pairwise([*depths, 0])):
            is_expanded = above > depth
            self._spent[number] = 0 if is_expanded else expanded_below
            expanded_below = expanded_below + 1 if is_expanded else 0

    def _path_ends(self) -> NDArray[np.intp]:
        """Where the last node of each depth is, from the root to the top."""
        top = self.tally[_TOP]
        return np.append(np.flatnonzero(np.diff(self._places()[:, 1])), top)

    def _places(self) -> NDArray[np.uint32]:
        """Each node's ordinal and depth."""
        return self.stack().view(np.uint32)[:, :2]

    def remaining(self) -> Part:
        if self.tally[_FOLLOWED] < len(self._part):
            return self._part
        ordinals, ends = self._places()[:, 0], self._path_ends()
        return np.column_stack((ordinals[ends[:-1] + 1], ordinals[ends[1:]]))

    @property
    def last_note(self) -> int:
        return int(self._nodes[self.tally[_TOP], -1])

    def path(self) -> list[list[int]]:
        return self.states()[self._path_ends()].tolist()


def share_work(walkers: list[Walker], waiting: list[Part], depth: int) -> None:
    """Hand idle walkers small subtrees in order, so that all near the first solution at once.

    A subtree is cut off just above `depth`, where it can be.
    """
    idlers = [walker for walker in walkers if not walker.busy]
    if waiting:
        for idle in idlers[: len(waiting)]:
            idle.begin(waiting.pop())
        return
    for idle in idlers:
        parts = {walker: walker.remaining() for walker in walkers if walker.busy}
        forks = {walker: at for walker, part in parts.items() if (at := _forks_of(part))}
        if not forks:
            return
        donor = min(forks, key=forks.__getitem__)
        fork = max((at for at in forks[donor] if at < depth), default=forks[donor][0])
        current, later = _split(parts[donor], fork)
        donor.begin(current)
        idle.begin(later)


def _forks_of(part: Part) -> list[int]:
    """The depths at which a part has subtrees waiting."""
    return np.flatnonzero(part[:, 0] < part[:, 1]).tolist()


def _split(part: Part, fork: int) -> tuple[Part, Part]:
    """What is left of the subtree being searched at that fork, and all that comes after it."""
    current, later = part.copy(), part[: fork + 1].copy()
    current[: fork + 1, 0] = current[: fork + 1, 1]
    later[fork, 1] -= 1
    return current, later


@inline
def _keep_between(children: Pointer, count: int, size: int, first: int, last: int) -> int:
    kept = 0
    for row in range(count):
        child = offset(children, row * size)
        if first <= ordinal_of(child) <= last:
            copy_words(offset(children, kept * size), child, size)
            kept += 1
    return kept


@kernel
def _walk(
    descend: Any, stack: Any, below: Any, room: int, part: Any, counts: Any, work: int, halt: Any
) -> int:
    nodes, spent, tally, size = pointer(stack), pointer(below), pointer(counts), stack.shape[1]
    top, followed, count = tally[_TOP], tally[_FOLLOWED], 0
    expanded = tally[WORK] = 0
    while 0 <= top < room and expanded + tally[WORK] < work:
        node, children = offset(nodes, top * size), offset(nodes, (top + 1) * size)
        count = call(descend[0], (view(descend[1], u64), node, children, tally))
        expanded += 1
        if count == FAILED or tally[FOUND]:
            top += max(count, 0)
            break
        if followed < len(part):
            first, last = part[depth_of(node), 0], part[depth_of(node), 1]
            count = _keep_between(children, count, size, first, last)
            on_course = ordinal_of(offset(node, count * size)) == last and count > 0
            followed = followed + 1 if on_course else len(part)
        # Whether a node has children is a coin toss, so this is written without a branch.
        finished, is_leaf = spent[top] + 1, -(count == 0)
        spent[top], spent[top + 1] = 0, finished & ~is_leaf
        top += count - (finished & is_leaf)
        if halt[0] and expanded >= _LEAST_WORK:
            break
    halt[0] = 1
    tally[_TOP], tally[_FOLLOWED] = top, followed
    tally[EXPANDED] += expanded
    return count
