"""Explicit graphs as puzzles with compiled kernels, so that searches on them use every thread."""

import heapq
import math
import random

import numpy as np

from extsearch.domain.kernels import DEAD_END, EVALUATE, EXPAND, GOAL, compiled
from extsearch.domain.puzzle import Heuristic, Puzzle
from extsearch.domain.shape import Shape
from extsearch.jit import i64

DEGREE = 3
ROW = 2 * DEGREE + 2  # the number of edges, each one's end and cost, and the estimate


def _expand(data, states, count, children, parents, costs):
    total = 0
    for parent in range(count):
        row = i64(states[parent]) * ROW
        for edge in range(i64(data[row])):
            children[total], costs[total] = data[row + 1 + 2 * edge], data[row + 2 + 2 * edge]
            parents[total] = parent
            total += 1
    return total


def _evaluate(data, states, count, estimates):
    for at in range(count):
        estimates[at] = i64(data[i64(states[at]) * ROW + ROW - 1])
    return 0


class Graph(Puzzle):
    kind, heuristics, shape, start = "graph", ("zero", "own"), Shape(1, DEGREE), 0
    write, read = str, int

    def __init__(self, edges, goal, estimate=lambda node, distance: 0):
        self.edges, self.goal, self.distances = edges, goal, distances_to(goal, edges)
        self.rows = np.zeros((len(edges), ROW), np.int64)
        for node, out in enumerate(edges):
            self.rows[node, : 1 + 2 * len(out)] = [len(out), *(n for edge in out for n in edge)]
            h = estimate(node, self.distances.get(node, math.inf))
            self.rows[node, -1] = GOAL if node == goal else DEAD_END if h == math.inf else h

    @property
    def shortest(self):
        return self.distances.get(self.start)

    def successors(self, state):
        return [(f"{to}/{cost}", to, cost) for to, cost in self.edges[state]]

    def is_goal(self, state):
        return state == self.goal

    def pack(self, state):
        return [state]

    def unpack(self, words):
        return words[0]

    def spec(self):
        return {"board": "0"}

    def expander(self):
        return compiled(_expand, EXPAND, self.rows)

    def heuristic(self, name, resources):
        rows = self.rows.copy()
        if name == "zero":
            rows[rows[:, -1] != GOAL, -1] = 0
        return Heuristic(compiled(_evaluate, EVALUATE, rows))


def distances_to(goal, edges):
    parents = [[] for _ in edges]
    for node, out in enumerate(edges):
        for to, cost in out:
            parents[to].append((node, cost))
    queue, distances = [(0, goal)], {}
    while queue:
        distance, node = heapq.heappop(queue)
        if node not in distances:
            distances[node] = distance
            for parent, cost in parents[node]:
                heapq.heappush(queue, (distance + cost, parent))
    return distances


def random_graph(seed, costs, size=1500):
    """Its heuristic is admissible but wildly inconsistent, and knows some of the dead ends."""
    chance = random.Random(seed)

    def estimate(node, distance):
        return chance.choice([0, distance] if distance < math.inf else [0, 50, distance])

    ends = [[(n + chance.randint(-20, 25)) % size for _ in range(DEGREE)] for n in range(size)]
    edges = [[(to, chance.choice(costs)) for to in out] for out in ends]
    if seed % 4 == 3:  # nothing leads to the goal
        edges = [[edge for edge in out if edge[0] != size // 2] for out in edges]
    return Graph(edges, size // 2, estimate)
