"""Pancake sorting. A position is a permutation of 1 to n, top first; move k flips the top k."""

import re
from collections.abc import Iterator

MAX_PANCAKES = 256

comment_pattern = "#.*"
one_line_pattern = ".+"

State = list[int]  # the sizes from 0, top first


class Pancakes:
    def __init__(self, stack: State):
        self.state_fields = [len(stack)] * len(stack)
        self.start = stack

    def successors(self, state: State) -> Iterator[tuple[str, State]]:
        for k in range(2, len(state) + 1):
            child = state.copy()
            for i in range(k):
                child[i] = state[k - 1 - i]
            yield str(k), child

    def is_goal(self, state: State) -> bool:
        return all(size == i for i, size in enumerate(state))

    def heuristic(self, state: State) -> int:
        """Gaps: neighbours, the plate included, that differ by more than 1. A flip mends one."""
        gaps = int(state[-1] != len(state) - 1)
        for i in range(len(state) - 1):
            if abs(state[i] - state[i + 1]) > 1:
                gaps += 1
        return gaps

    def draw_state(self, state: State) -> str:
        return " ".join(str(size + 1) for size in state)


def read_position(text: str) -> Pancakes:
    words = re.findall(r'[^\s,;()\[\]"]+', text)
    if not 1 <= len(words) <= MAX_PANCAKES:
        raise ValueError(f"a stack has 1 to {MAX_PANCAKES} pancakes, not {len(words)}")
    for word in words:
        if not word.isdecimal():
            raise ValueError(f"{word!r} is not a pancake's size")
    sizes = [int(word) for word in words]
    if missing := set(range(1, len(sizes) + 1)) - set(sizes):
        raise ValueError(f"not a permutation of 1 to {len(sizes)}: {min(missing)} is missing")
    return Pancakes([size - 1 for size in sizes])
