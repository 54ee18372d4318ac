"""One small puzzle of a user's in each form: a walk on a ring, by steps of four kinds."""

import multiprocessing
import time
from collections.abc import Iterator
from typing import Any

import numpy as np

SIZE, GOAL = 3001, 1500


class Plain:
    start = 1

    def successors(self, at: int) -> Iterator[tuple[str, int]]:
        yield "next", (at + 1) % SIZE
        yield "back", (at - 1) % SIZE
        yield "double", at * 2 % SIZE
        yield "square", at * at % SIZE

    def is_goal(self, at: int) -> bool:
        return at == GOAL


class Batch(Plain):
    def pack(self, at: int) -> list[int]:
        return [at]

    def unpack(self, words: list[int]) -> int:
        return words[0]

    def batch_successors(self, states: Any) -> tuple[Any, Any]:
        at = states[:, 0]
        children = np.concatenate([at + 1, at + (SIZE - 1), at * 2, at * at]) % SIZE
        return children[:, None], np.tile(np.arange(len(at)), 4)

    def batch_is_goal(self, states: Any) -> Any:
        return states[:, 0] == GOAL


class Compiled:
    state_fields, start = (SIZE,), (1,)

    def successors(self, state: list[int]) -> Iterator[tuple[str, list[int]]]:
        at = state[0]
        for target in (at + 1, at - 1, at * 2, at * at):
            child = state.copy()
            child[0] = target % SIZE
            yield f"to {target}", child

    def is_goal(self, state: list[int]) -> bool:
        return state[0] == GOAL


class Growing(Plain):
    """Halfway through, one state has more successors than the search has made room for."""

    def successors(self, at: int) -> Iterator[tuple[str, int]]:
        yield from super().successors(at)
        if at == GOAL:
            yield from ((f"jump {step}", (at + step) % SIZE) for step in range(2, 40))


class Stalling(Plain):
    """In a forked process, it gets stuck halfway."""

    def successors(self, at: int) -> Iterator[tuple[str, int]]:
        if at == GOAL and multiprocessing.parent_process():
            print("stuck", flush=True)
            time.sleep(3600)
        return super().successors(at)
