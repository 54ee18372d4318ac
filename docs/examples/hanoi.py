"""The Towers of Hanoi with four pegs, in the plain and the batch form."""

from itertools import permutations

import numpy as np

DISCS = 10
PEGS = "ABCD"
GOAL_PEG = 3

start = (0,) * DISCS  # the peg of each disc, smallest first


def successors(state):
    top = [state.index(peg) if peg in state else DISCS for peg in range(4)]
    for source, target in permutations(range(4), 2):
        if (disc := top[source]) < top[target]:
            yield PEGS[source] + PEGS[target], (*state[:disc], target, *state[disc + 1 :])


def is_goal(state):
    return all(peg == GOAL_PEG for peg in state)


def heuristic(state):
    return sum(peg != GOAL_PEG for peg in state)


# Two bits a disc. Large discs move least, so they take the high bits.
LOW_BITS = np.uint64(int("01" * DISCS, 2))


def pack(state):
    return [sum(peg << 2 * disc for disc, peg in enumerate(state))]


def unpack(words):
    return tuple(words[0] >> 2 * disc & 3 for disc in range(DISCS))


def discs_on(states, peg):
    """The low bit of each disc that is on the peg."""
    differs = states ^ LOW_BITS * np.uint64(peg)
    return ~(differs | differs >> 1) & LOW_BITS


def batch_successors(states):
    states = states[:, 0]
    on_pegs = np.array([discs_on(states, peg) for peg in range(4)])
    tops = on_pegs & -on_pegs  # the smallest disc's bit, or 0 on an empty peg
    source, target, parents = np.nonzero(tops[:, None] - 1 < tops[None, :] - 1)
    children = states[parents] ^ tops[source, parents] * (source ^ target).astype(np.uint64)
    return children[:, None], parents


def batch_is_goal(states):
    return discs_on(states[:, 0], GOAL_PEG) == LOW_BITS


def batch_heuristic(states):
    return DISCS - np.bitwise_count(discs_on(states[:, 0], GOAL_PEG))
