"""Python that must compile. Each `case_` yields numbers for a state of six values from 0 to 7.

This is no test module, because pytest would rewrite its `assert`s.
"""

# ruff: noqa: B007, B905, E731, RUF005, RUF007, RUF017, SIM

import copy
import functools
import itertools
import math
import operator
from array import array
from collections import deque
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

N = 6
GOAL = [0, 1, 2, 3, 4, 5]
PRIMES = (2, 3, 5, 7, 11, 13, 17, 19)
NEIGHBOURS = [[1, 2], [], [0, 3, 7], [4], [5, 6, 7, 0], [1], [2, 2], [6]]
MOVES = [("up", 0, -1), ("down", 0, 1), ("left", -1, 0), ("right", 1, 0)]
NESTED = [("a", (1, 2), [3]), ("bc", (4, 5), [6, 7])]
LINKS = [None, 3, None, 0, 7, None, 1, 2]
WEIGHTS = [0.5, 1.25, 2.0, 3.75, 0.0, 1.0, 9.5, 2.5]
DISTANCES = [0, 1, math.inf, 3, 2, math.inf, 5, 1]
WALLS = {1, 4, 6, -3, 100}
SQUARES = frozenset({(0, 1), (2, 2), (7, 0), (3, 5), (1, 1)})
PRICES = {5: 50, 0: 7, 3: 30}
STEPS = {"N": (0, -1), "S": (0, 1), "East": (1, 0)}
EDGES = {(0, 1): [2, 3], (1, 1): [], (2, 5): [9]}
EMPTY = []
GRID = ["#..#....", ".#......", "..##...#", "#.......", "....#..."] * 2
WORD = "GATTACAG"
TABLE = np.arange(64, dtype=np.int64).reshape(8, 8) ** 2
BYTES = np.array([200, 3, 255, 0, 9, 128, 7, 1], np.uint8)
SIGNED = np.array([-100, 3, -1, 0, 9, 127, 7, 1], np.int8)
FLAGS = np.array([True, False] * 4)
REALS = np.linspace(0, 3, 8)
CUBE = np.arange(512, dtype=np.int32).reshape(8, 8, 8).transpose(2, 0, 1)
ROWS = [np.array([1, 2]), np.array([3, 4, 5])]
RAW, SHORTS = bytes(range(100, 108)), array("h", range(-4, 4))
SPAN = range(2, 20, 3)


class Car(NamedTuple):
    name: str
    length: int
    cells: list

    def end(self, start):
        return start + self.length


class Point(NamedTuple):
    x: int
    y: int


@dataclass
class Piece:
    width: int
    offsets: tuple

    @property
    def area(self):
        return self.width * len(self.offsets)


class Colour(IntEnum):
    RED = 1
    BLUE = 5


CARS = [Car("A", 2, [1, 2]), Car("B", 3, [4])]
PIECES = [Piece(2, (0, 1)), Piece(1, (0, 4, 8))]


def digest(numbers):
    total = 1
    for number in numbers:
        total = (31 * total + number) % 1_000_003
    return total


def case_integer_arithmetic(s):
    a, b, c = s[0] - 4, s[1] - 4, s[2]
    yield from (a + b, a - b, a * b, -a, +a, ~a, a & b, a | b, a ^ b, a << c, a >> c, a >> 100)
    yield from (a // 4, a % 4, a // 3, a % 3, a // -3, a % -3, a**c, 2**c, abs(a), pow(a, 2))
    if b:
        yield from (a // b, a % b, *divmod(a, b))
    yield from (a.bit_length(), a.bit_count(), bin(a).count("1"), len(bin(a)), (1 << 62) >> 50 + c)
    yield from (True + True, (a < b) - (b < c), (a < b) << 3, -(a < b), not a, bool(a))
    yield from (a and b, a or b, a < b <= c, a == b != c, 1 if a else 2)
    yield from (math.gcd(a, b), math.lcm(a, b), math.isqrt(s[3] * s[4]), math.factorial(c))
    yield from (math.comb(s[3], s[4]), math.prod(s), operator.index(a), Colour.BLUE + a)


def case_floats(s):
    x, y = (s[0] - 4) / 2, WEIGHTS[s[1]] + 0.25
    yield from (x + y, x - y, x * y, x / y, x // y, x % y, -x, abs(x), y**x, x**2, 2**-1)
    yield from (int(x), round(x), math.floor(x), math.ceil(x), math.trunc(x), float(s[2]))
    yield from (math.sqrt(y), math.log(y), math.log2(y), math.log(y, 3), math.exp(x), math.sin(x))
    yield from (math.hypot(s[2], s[3]), x < s[2], x == 1, bool(x), max(x, s[2]), math.pi * x)
    best = math.inf
    for value in s:
        if value > 5:
            best = min(best, value)
    yield math.isinf(best) + 2 * (best == float("inf"))
    if best < math.inf:
        yield PRIMES[best] + best // 2
    yield min(DISTANCES[s[0]] + DISTANCES[s[1]], 77)
    yield sum(WEIGHTS[value] for value in s)
    yield int(sum(0.1 for _ in range(10 * s[0])))


def case_control_flow(s):
    for i in range(N):
        if s[i] == 0:
            continue
        for j in range(i):
            if s[j] == s[i]:
                break
        else:
            if s[i] == 7:
                break
            yield i
            continue
        yield -j
    else:
        yield 100
    yield i
    n, a, b = s[0], 0, 1
    while n:
        n -= 1
        a, b = b, a + b
        if a == s[1]:
            break
    else:
        yield 200
    yield a
    if (total := sum(s)) > 20:
        last = total
    elif total > 10:
        last = -total
    else:
        return
    yield last
    thing = (1, 2)
    yield thing[1]
    thing = [3] * 2
    yield thing[1]
    del thing


def case_lists_made_in_a_loop_and_in_its_else(s):
    for i in range(N):
        last = [s[i], i]
        yield last[0]
    else:
        last = [s[0]] * 3
    yield last[2]


def case_ranges_and_iterators(s):
    a, b, step = s[0] - 3, s[1], s[2] - 4 or 5
    yield from (digest(range(a, b, step)), len(range(a, b, step)), digest(reversed(range(a, b))))
    yield from (s[3] in range(a, b, step), s[3] in SPAN, SPAN[s[4] % 6], digest(SPAN[1::2]))
    yield digest(i * value for i, value in enumerate(s, start=a))
    yield digest(x - y for x, y in zip(s, s[1:]))
    yield digest(x + 2 * y + 3 * z for x, y, z in zip(s, reversed(s), PRIMES))
    yield digest(x * y for x, y in itertools.pairwise(s))
    yield digest(3 * x + y for x, y in itertools.combinations(s, 2))
    yield digest(3 * x + y for x, y in itertools.permutations(range(s[0]), 2))
    yield digest(3 * x + y for x, y in itertools.product(range(s[0]), (1, -1)))
    yield digest(3 * x + y for x, y in itertools.product(range(s[0]), repeat=2))
    yield digest(itertools.chain(s, PRIMES, range(a)))
    yield digest(map(abs, filter(lambda value: value % 2, s)))
    yield next((i for i in range(N) if s[i] == 3), -1)


def case_reductions(s):
    yield from (min(s), max(s), sum(s), min(s[0], s[1], 4), max(s[0], 3), any(s), all(s), len(s))
    yield from (max(range(N), key=lambda i: s[i]), min((v for v in s if v > 5), default=-1))
    yield from (any(v == 7 for v in s), all(v < 7 for v in s), sum(v == g for v, g in zip(s, GOAL)))
    yield sum([x * y for x in s if x > 2 for y in NEIGHBOURS[x] if y != x], 10)
    yield digest(min((value, i) for i, value in enumerate(s)))
    yield digest(max([s[:3], s[3:]]))
    yield sum(EMPTY) + len(EMPTY) + (3 in EMPTY)


def case_slices(s):
    a, b, step = 2 * s[0] - 8, 2 * s[1] - 8, s[2] - 3 or 1
    for part in (s[a:b], s[a:], s[:b], s[::-1], s[a:b:step], s[:b:step], s[a::step], s[:]):
        yield digest(part)
    yield digest(PRIMES[a:b]) + s[-1] + s[s[0] % N - N]
    child = list(s)
    child[: s[3]] = reversed(child[: s[3]])
    child[::2] = child[1::2]
    yield digest(child)
    child[a:b] = [9] * s[4]
    yield digest(child)
    child[1:1] = child
    del child[a : a + 2]
    yield digest(child)
    first, *middle, last = s
    yield digest([last, *middle, first, *PRIMES[:a]])
    yield digest(s[:2] + [a] + s[2:] * (s[5] - 5) + 2 * [b])


def case_list_methods(s):
    yield from (
        s.count(s[0]),
        s.index(s[5]),
        PRIMES.index(7),
        3 in s,
        s[0] not in (1, 2),
        4 in GOAL,
    )
    yield digest(sorted(s)) + digest(sorted(s, reverse=True))
    yield digest(sorted(range(N), key=lambda i: s[i] % 3, reverse=s[0] > 3))
    yield digest(i for _, i in sorted(zip(s, range(N))))
    items = []
    for value in s * 9:
        items.append(value)
    items.extend(range(s[0]))
    items += items
    items.insert(s[1] - 3, 50)
    items.remove(s[2])
    yield items.pop() + items.pop(0) + items.pop(s[3])
    del items[s[4]]
    items.reverse()
    yield digest(items)
    items.sort()
    yield digest(copy.copy(items))
    items.clear()
    yield 1 if items else 2


def case_comparisons(s):
    left, right = s[:2], s[2 : 2 + s[5] % 4]
    yield from (left == right, left != right, left < right, left <= right, left > right, s >= GOAL)
    yield from (sorted(s) == s, s == tuple(s), tuple(s[:2]) == (s[2], s[3]), s[:1] == [s[1]])
    yield from ((s[0], s[1]) < (s[2], s[3]), (s[0], 3) <= PRIMES[:2], s[0] == "a", s[0] == None)  # noqa: E711
    yield [s[0]] in NEIGHBOURS
    yield (s[0] - 1, s[1] - 1) in [(0, 1), (1, 0), (-1, 0)]


def case_aliasing(s):
    rows = [[0] * 3] * 2
    rows[0][1] = s[0]
    grid = [[0] * 3 for _ in range(2)]
    grid[0][1] = s[1]
    same, twin = grid, copy.deepcopy(grid)
    same[1][2] += 5
    yield from (rows[1][1], grid[1][1], grid[1][2], twin[1][2])
    alias = s
    alias[0], alias[s[0] % N] = 1, 2
    yield digest(s)
    shared = longer = [s[1]]
    longer += [s[2]]
    longer = longer + [3]
    yield digest(shared)
    kept, previous = [], s
    for i in range(4):
        child = previous.copy()
        child[i] = 9
        kept.append(child)
        previous = child
    yield digest(digest(each) for each in kept)
    best = s
    for i in range(N):
        turned = s[i:] + s[:i]
        if turned < best:
            best = turned
    yield digest(best)
    path = ()
    for value in s[: s[3]]:
        path += (value,)
    yield digest(path)


def case_constant_tables(s):
    for name, dx, dy in MOVES:
        yield dx + 3 * dy + (name == "left") + len(name)
    for name, (a, b), rest in NESTED:
        yield a * b + rest[-1]
    yield from (digest(NEIGHBOURS[s[0]]), MOVES[s[1] % 4][1], LINKS[s[0]] or -1, LINKS[s[1]] == 3)
    yield digest(NEIGHBOURS[s[0]] if s[1] > 3 else [s[2]])
    yield from (s[0] in WALLS, (s[0], s[1]) in SQUARES, tuple(s[2:4]) in SQUARES, digest(WALLS))
    yield from (PRICES.get(s[0], -1), PRICES[5], s[1] in PRICES, digest(PRICES), len(PRICES))
    yield digest(key * value for key, value in PRICES.items()) + sum(PRICES.values())
    yield digest(EDGES.get((s[0] % 3, s[1]), [])) + STEPS["East"][0]
    yield digest(STEPS[letter][1] for letter in "NSN")
    yield from (
        GRID[s[0]][s[1]] == "#",
        WORD[s[0]] == WORD[s[1]],
        WORD[s[2]] in "AT",
        ord(WORD[-1]),
    )
    for car in CARS:
        yield car.end(s[0]) + car.cells[0] + car[1]
    yield PIECES[s[0] % 2].area + sum(PIECES[s[1] % 2].offsets) + Point(s[0], s[1]).y


def case_arrays(s):
    yield from (TABLE[s[0], s[1]], TABLE[s[2]][-1], CUBE[s[0], s[1], s[2]], len(TABLE), RAW[s[0]])
    yield from (int(BYTES[s[0]]), int(SIGNED[s[1]]), int(FLAGS[s[2]]), REALS[s[3]], SHORTS[s[4]])
    yield from (
        TABLE.shape[1] + CUBE.size,
        digest(TABLE[s[0]]),
        digest(ROWS[s[0] % 2]),
        s[0] in TABLE[0],
    )
    yield digest(BYTES.tolist()) + digest(TABLE[s[0]][2:5])


def case_scratch_sets_and_dicts(s):
    seen, queue, steps = {s[0]}, deque([s[0]]), {s[0]: 0}
    while queue:
        node = queue.popleft()
        for other in NEIGHBOURS[node]:
            if other not in seen:
                seen.add(other)
                steps[other] = steps[node] + 1
                queue.append(other)
    yield from (len(seen), min(seen), digest(sorted(seen)), digest(steps.values()), digest(steps))
    values = set(s)
    values.discard(3)
    yield from (
        len(values),
        values <= seen,
        values == seen,
        len(values & WALLS),
        sum(values | seen),
    )
    yield sum(values - WALLS) + len({value % 3 for value in s})
    places = {value: i for i, value in enumerate(s)}
    yield places.get(2, -1) + places[s[0]]


def scaled(value, factor=3, *, offset=1):
    return factor * value + offset


def position(s, wanted):
    for i, value in enumerate(s):
        if value == wanted:
            return i


def moved(s, i):
    if s[i] == 0:
        return None
    child = s.copy()
    child[i] -= 1
    return child, i


def around(node):
    for other in NEIGHBOURS[node]:
        if other == 7:
            return
        yield other
    yield node


def two_steps(node):
    for other in around(node):
        yield from around(other)


def total(*values):
    return sum(values)


def multiplier(factor):
    return lambda value: value * factor


@functools.cache
def square(value):
    return value * value


TRIPLE = multiplier(3)
TURNS = [("half", lambda value: value // 2), ("square", square), ("triple", TRIPLE)]
BY_NAME = {"scaled": scaled, "triple": TRIPLE}


def case_functions(s):
    yield from (scaled(s[0]), scaled(s[0], 5), scaled(offset=s[1], value=2), total(s[0], *(1, 2)))
    at = position(s, 3)
    yield -1 if at is None else at + 1
    for i in range(N):
        if result := moved(s, i):
            child, j = result
            yield digest(child) + j
    for node in two_steps(s[0]):
        if node == s[1]:
            break
        if node == s[2]:
            continue
        yield node
    count = 0

    def bump(amount=s[0]):
        nonlocal count
        count += amount
        return count

    yield bump() + bump(2) * count
    add = lambda value: value + count
    count = 50
    yield add(1) + multiplier(s[1])(2) + position(*(s, s[2]))
    for _, turn in TURNS:
        yield turn(s[0])
    for _, function in BY_NAME.items():
        yield function(s[1]) + square(s[2])


class Base:
    limit = 3

    def __init__(self, rows):
        self.rows, self.__hidden = rows, 4

    def size(self, row):
        return len(self.rows[row]) + self.limit + self.__hidden

    @staticmethod
    def twice(value):
        return 2 * value

    @property
    def first(self):
        return self.rows[0]


class Derived(Base):
    def size(self, row):
        return self.twice(super().size(row)) + sum(self.first)


BOARD = Derived([(1, 2), [], range(3), [4]])
FIVE_TIMES = functools.partial(scaled, factor=5)


def case_objects_and_idioms(s):
    yield BOARD.size(s[0] % 4) + FIVE_TIMES(s[1], offset=2) + (not BOARD.rows[s[2] % 4])
    yield digest(digest(column) for column in zip(*[s[:3], s[3:]]))
    yield digest(sum([s[:2], s[4:]], [])) + int(CUBE[tuple(s[:3])]) + int("0123456789"[s[0]])
    yield sum(map(operator.ne, s, GOAL)) + functools.reduce(operator.xor, s, 0)
    match s[0]:
        case 0 | 1:
            yield 10
        case 2 if s[1] > 3:
            yield 20
        case other:
            yield other


# Each of these raises an exception for some states and not for others.


def slip_index(s):
    yield s[s[0]] + s[-s[1]]


def case_counts_that_vary(s):
    for steps in itertools.product((0, 2), range(s[1] % 3), repeat=s[0] % 3):
        yield digest(steps)
    for steps in itertools.product(*[range(v % 3) for v in s[: s[5] % 4]]):
        yield digest(steps)
    for pair in itertools.product(*(s[:2], s[4:])):
        yield digest(pair)
    for chosen in itertools.combinations(s, s[2]):
        yield digest(chosen)
    ring = deque(s[: s[3]])
    ring.rotate(s[4] - 4)
    yield digest(ring)


def slip_store(s):
    row = [0] * s[0]
    row[s[1] - 4] = 1
    yield NEIGHBOURS[s[2]][0] + TABLE[s[3] + 1, 0]


def slip_arithmetic(s):
    yield 7 // s[0] + 7 % s[1] + 7 / s[2] + (1 << s[3] - 1) + math.sqrt(s[4] - 1) + math.log(s[5])


def slip_raise(s):
    assert s[0], "no"
    if s[1] == 0:
        raise ValueError(f"bad {s}")
    yield 1


def slip_unbound(s):
    if s[0] > 2:
        value = 1
    for i in range(s[1]):
        pass
    yield value + i


def slip_misspelt(s):
    yield BOARD.limt if s[0] == 0 else PRIMS if s[1] == 0 else 1  # noqa: F821


def slip_none(s):
    yield position(s, 3) + LINKS[s[0]]


def slip_lookup(s):
    yield s.index(1) + PRICES[s[0] % 4] + max(v for v in s if v > 4) + s[: s[1]].pop()


def slip_unpack(s):
    a, b = NEIGHBOURS[s[0]]
    yield a * b + digest(range(0, 9, s[1]))
