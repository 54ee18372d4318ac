"""A store of a shipped puzzle holds the position's text and packed states, and no digest of code.

So a later release must read the same text, and give every state the meaning that it had. If a test
here fails, old stores would resume under other rules and give wrong results. Do not record the new
value: undo the change, or give the changed puzzle a new kind in stores and keep the old rules for
the old kind. Notation, drawings, speed, the order of moves and `greedy_score` are free to change.
"""

import zlib

import pytest

from extsearch import load_puzzle
from extsearch.puzzles.custom.names import SHIPPED

PINNED = {
    "freecell": ("617 cells=3", [6] * 52, 2375824462),
    "sokoban": ("#######|#--.--#|#-$$$-#|#.-@-.#|##---##|#######", [18] * 4, 214695890),
    "rush-hour": (
        "IBBxooIooLDDJAALooJoKEEMFFKooMGGHHHM",
        [5] * 6 + [4] + [5] * 4 + [4],
        3486125963,
    ),
    "peg": ("english", [2] * 33, 194616168),
    "pancake": ("3 1 6 2 5 4", [6] * 6, 714865385),
    "hanoi": ("5", [4] * 5, 2869946143),
}


def checksum_of_first_states(rules):
    """Of all that a store relies on: representatives, successors, goals and bounds."""
    canonical = getattr(rules, "canonical_form", list)
    queue, facts = [canonical(rules.start)], []
    while len(facts) < min(len(queue), 500):
        state = queue[len(facts)]
        children = sorted(canonical(child) for _, child in rules.successors(state))
        facts.append((state, children, bool(rules.is_goal(state)), float(rules.heuristic(state))))
        queue += [child for child in children if child not in queue]
    return zlib.crc32(repr(facts).encode())


@pytest.mark.parametrize("name", SHIPPED)
def test_states_keep_their_meaning(name):
    text, fields, checksum = PINNED[name]
    rules = load_puzzle(name).position(text).rules
    assert (rules.state_fields, checksum_of_first_states(rules)) == (fields, checksum)
