"""An automaton that keeps the blank from taking detours (Taylor and Korf, 1993).

A detour is a walk of the blank that does the same to the board as a shorter walk, or as one of the
same length that comes earlier in dictionary order. The first shortest solution in that order has no
detour in it, or swapping it out would give an earlier one. So a search that skips any of them still
finds a shortest solution. Stepping straight back is the simplest detour.

The automaton is an array of steps. A step holds the blank's new cell, and the number and place of
the steps that may follow. The array begins with one for each cell, to start from.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from extsearch.puzzles.tiles.rules import neighbours

CELL_MASK, COUNT_SHIFT, COUNT_MASK, FIRST_SHIFT = 31, 5, 7, 8

Numbers: TypeAlias = NDArray[np.signedinteger]
Boards: TypeAlias = NDArray[np.uint8]  # rows of 32 bytes

_NONE = -1
_MIX = np.array([pow(0x9E3779B97F4A7C15, n, 1 << 64) for n in (1, 2, 3, 4)], np.uint64)


class _Layer(NamedTuple):
    """The walks of one length that have no detour, in dictionary order."""

    cell: Numbers  # where each ends
    head: Numbers  # each without its last move, in the layer before
    tail: Numbers  # each without its first move, in the layer before
    longer: Numbers  # each with one more move to each neighbour, in the layer after, or _NONE
    begins_detour: NDArray[np.bool_]

    @classmethod
    def of(cls, cell: Numbers, head: Numbers, tail: Numbers) -> "_Layer":
        longer = np.full((len(cell), 4), _NONE, np.int32)
        return cls(cell, head, tail, longer, np.zeros(len(cell), bool))


def _are_new(boards: Boards, known: Boards) -> NDArray[np.bool_]:
    """False only for a board that is known or came earlier: hashes just pick what to compare."""
    words = np.concatenate((known, boards)).view(np.uint64)
    codes = (words ^ words >> 29) @ _MIX
    order = np.argsort(codes, kind="stable")
    alike = np.flatnonzero(np.diff(codes[order]) == 0)
    earlier, later = order[alike], order[alike + 1]
    new = np.ones(len(words), bool)
    new[later] = (words[earlier] != words[later]).any(axis=1)
    return new[len(known) :]


def _walks(width: int, height: int, effort: int) -> list[_Layer]:
    """A breadth-first search from every cell, over the walks whose tails have no detour."""
    beside = np.array([(*cells, _NONE, _NONE)[:4] for cells in neighbours(width, height)], np.int32)
    cells = np.arange(width * height, dtype=np.int32)
    boards = np.where(np.arange(32) == cells[:, None], 0, np.arange(1, 33)).astype(np.uint8)
    layers, before = [_Layer.of(cells, cells, cells)], boards[:0]
    while 0 < len(boards) < effort:
        layer = layers[-1]
        tails = layers[-2].longer[layer.tail] if len(layers) > 1 else beside
        head, way = np.nonzero(tails != _NONE)
        cell, after, rows = beside[layer.cell[head], way], boards[head], np.arange(len(head))
        after[rows, layer.cell[head]], after[rows, cell] = after[rows, cell], 0
        new = _are_new(after, before)
        layer.begins_detour[head[~new]] = True
        head, way = head[new], way[new]
        layer.longer[head, way] = np.arange(len(head))
        layers.append(_Layer.of(cell[new], head, tails[head, way]))
        before, boards = boards, after[new]
    return layers


def automaton(width: int, height: int, effort: int) -> NDArray[np.uint32]:
    """It knows the detours up to the first length that has `effort` walks.

    Its state is the longest end of the walk so far that is the beginning of a detour.
    """
    layers = _walks(width, height, effort)
    for shorter, layer in zip(layers[-2::-1], layers[::-1], strict=False):
        shorter.begins_detour[layer.head[layer.begins_detour]] = True
    steps: list[NDArray[np.uint32]] = []
    size = width * height
    step_to, wanted = np.zeros(size, np.uint32), np.ones(size, bool)
    for layer in layers:
        kept = np.flatnonzero(layer.begins_detour)
        counts = (layer.longer[kept] != _NONE).sum(axis=1)
        firsts = size + counts.cumsum() - counts
        size += counts.sum()
        step_to = step_to[layer.tail]
        step_to[kept] = firsts << FIRST_SHIFT | counts << COUNT_SHIFT | layer.cell[kept]
        steps.append(step_to[wanted[layer.head]])
        wanted = layer.begins_detour
    return np.concatenate(steps)
