from functools import cache

import pytest

from extsearch.puzzles.tiles.rules import moves


@pytest.fixture(scope="session")
def exact_distances():
    """Every board that can reach a goal, and in how many moves, by the plain rules."""

    @cache
    def search(goal, width):
        distances, queue = {goal: 0}, [goal]
        for board in queue:
            for _, after in moves(board, width):
                if after not in distances:
                    distances[after] = distances[board] + 1
                    queue.append(after)
        return distances

    return search
