"""A stored state is the user's state."""

import dataclasses
import http
import math
import random
import sys
import time
from collections import deque, namedtuple
from dataclasses import InitVar, dataclass, field
from enum import Enum, Flag, IntEnum, IntFlag, StrEnum
from fractions import Fraction
from functools import cached_property
from types import SimpleNamespace
from typing import NamedTuple
from urllib.parse import urlsplit

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from extsearch import InputError, OwnPuzzle, solve
from extsearch.domain.shape import Shape
from extsearch.puzzles.custom import lookalikes
from extsearch.puzzles.custom.plain_form import PlainForm

ROOMY = Shape(512, 16)


class Game:
    class Piece(IntEnum):
        PAWN = 1
        FOOT = 1
        KING = 200

    class Suit(StrEnum):
        HEARTS = "h"


class Side(Enum):
    LEFT = (1, "a")
    RIGHT = None


Keys, Doors = Flag("Keys", "A B C"), IntFlag("Doors", "A B")
Pair, Namesake = namedtuple("Pair", "a b"), namedtuple("Pair", "x y")
Int, Float, Str, Bytes, Tuple, Frozenset = (
    type(base.__name__, (base,), {}) for base in (int, float, str, bytes, tuple, frozenset)
)


class One(NamedTuple):
    only: object


class Measured(namedtuple("Measured", "a b")):
    def __init__(self, a, b):
        self.is_square = a == b


@dataclass(frozen=True)
class Box:
    inside: object

    @cached_property
    def label(self):
        return str(self.inside)


@dataclass(frozen=True)
class Crate(Box):
    beside: object = 0


@dataclass(frozen=True, slots=True)
class Slotted:
    inside: object
    listed: list = field(init=False, compare=False)

    def __post_init__(self):
        object.__setattr__(self, "listed", [self.inside])


@dataclass(frozen=True, eq=False)
class Boxed(Box):
    """Compared as a Box is, but only with its own class."""


CLASSES = [Game, Side, Keys, Doors, Pair, Namesake, One, Measured, Box, Crate, Slotted, Boxed]
CLASSES += [Int, Float, Str, Bytes, Tuple, Frozenset]


def form_of(start, classes=CLASSES):
    rules = SimpleNamespace(start=start, successors=lambda state: classes, is_goal=bool)
    return PlainForm(rules)


def outline(value):
    """Equal for two values that are equal, and have the same classes and attributes."""
    value = value.item() if isinstance(value, np.generic) else value
    kind = int if type(value) in (bool, float) else type(value)
    if isinstance(value, Enum):
        return kind, value
    if isinstance(value, tuple | frozenset):
        parts = (frozenset if isinstance(value, frozenset) else tuple)(map(outline, value))
        return kind, parts, getattr(value, "is_square", None)
    if dataclasses.is_dataclass(value):
        return kind, tuple(outline(getattr(value, f.name)) for f in dataclasses.fields(value))
    return kind, outline(tuple(value)) if kind is list else value


NUMBERS = st.sampled_from(
    [0, 1, 2, True, False, 0.0, -0.0, 1.0, 0.5, 2**53 + 1, 2.0**53, 2**64, 2.0**64, -(2**63) - 1]
) | st.sampled_from([1e300, int(1e300), 10**400, math.inf, np.int8(1), np.True_, np.float32(0.5)])
LEAVES = st.one_of(
    NUMBERS,
    st.integers(),
    st.floats(allow_nan=False),
    st.sampled_from([None, "", "h", "é\0", "\ud800", b"", b"\0", np.str_("h")]),
    st.sampled_from([*Game.Piece, *Game.Suit, *Side, Keys(0), Keys(5), Doors(1), Doors(7)]),
    st.sampled_from([Int(1), Float(1), Str("h"), Bytes(b""), http.HTTPStatus.OK]),
)


def containers(parts):
    few = st.lists(parts, max_size=3)
    # Comparing a NumPy scalar with a tuple gives an array, which no user's set could hold.
    members = st.lists(parts.filter(lambda part: "np." not in repr(part)), max_size=3)
    return st.one_of(
        *(few.map(kind) for kind in (tuple, Tuple)),
        *(members.map(kind) for kind in (frozenset, Frozenset)),
        *(st.builds(kind, parts) for kind in (One, Box, Slotted, Boxed)),
        *(st.builds(kind, parts, parts) for kind in (Pair, Namesake, Crate)),
        st.builds(Measured, st.integers(0, 1), st.integers(0, 1)),
    )


STATES = st.recursive(LEAVES, containers, max_leaves=6)
FORMS = [form_of(start) for start in (None, True, 0.5, (False, (1.0,)), Crate(True, 2.0))]


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(st.sampled_from(FORMS), st.lists(STATES, max_size=6))
def test_states_come_back_and_are_stored_alike_only_if_they_are_alike(form, states):
    packed = form.pack_all(states, ROOMY)
    assert list(map(outline, form.unpack_all(packed, ROOMY))) == list(map(outline, states))
    assert len({row.tobytes() for row in packed}) == len(set(map(outline, states)))


@pytest.mark.parametrize("start", [None, (True,), (0.5,)])
@pytest.mark.parametrize(
    "equal",
    [
        (1, 1.0, True, np.uint64(1), np.True_, np.float16(1)),
        (0, -0.0, False),
        (2**70, 2.0**70),
        (frozenset([0, 8]), frozenset([8.0, False])),
        (Game.Piece.PAWN, Game.Piece.FOOT),
    ],
)
def test_equal_values_are_one_state(start, equal):
    form = form_of(start)
    assert len({tuple(form.pack((value,), ROOMY)) for value in equal}) == 1


def test_numbers_come_back_with_the_types_of_the_start():
    form = form_of((True, 0.5, 3))
    assert repr(form.unpack(form.pack((0, 2, True), ROOMY), ROOMY)) == "(False, 2.0, 1)"


def test_rules_that_ask_for_true_itself_get_it():
    rules = SimpleNamespace(
        start=(None,),
        successors=lambda cells: [("one", (1,)), ("true", (True,))],
        is_goal=lambda cells: cells[0] is True,
    )
    assert solve(OwnPuzzle(rules)).moves == ["true"]


def test_a_cached_property_is_no_part_of_a_state():
    form, box = form_of(None), Box(1)
    assert box.label and form.pack(box, ROOMY) == form.pack(Box(1), ROOMY)


def test_another_process_finds_the_classes_without_having_met_them():
    states = [Pair(1, 2), Namesake(1, 2), Slotted(Keys(3)), urlsplit("a:b"), http.HTTPStatus.OK]
    back = form_of(None).unpack_all(form_of(None).pack_all(states, ROOMY), ROOMY)
    assert list(map(outline, back)) == list(map(outline, states))


def test_a_store_imports_nothing(monkeypatch):
    words = form_of(None).pack(http.HTTPStatus.OK, ROOMY)
    monkeypatch.delitem(sys.modules, "http")
    with pytest.raises(InputError, match="has not loaded: http:HTTPStatus"):
        form_of(None).unpack(words, ROOMY)
    assert "http" not in sys.modules


@dataclass(frozen=True, eq=False)
class Unique:
    n: int


@dataclass
class Mutable:
    n: int


@dataclass(frozen=True)
class Scaled:
    n: int
    scale: InitVar[int]

    def __post_init__(self, scale):
        object.__setattr__(self, "scaled", self.n * scale)


@dataclass(frozen=True, eq=False)
class Noted(Box):
    note: int = 0


class Unordered(tuple):
    __hash__ = tuple.__hash__

    def __eq__(self, other):
        return sorted(self) == sorted(other)


@pytest.mark.parametrize(
    "state, cause",
    [
        (Unique(1), "eq=False"),
        (Mutable(1), "not hashable"),
        (Scaled(1, 2), "attribute 'scaled'"),
        (Noted(1, 2), "attribute 'note'"),
        (Unordered((1, 2)), "own __eq__"),
        ((1, [2]), "must be hashable"),
        (Box({}), "must be hashable"),
        ((1, math.nan), "nan"),
        (Fraction(1, 2), "not of Fraction"),
        (time.gmtime(0), "cannot be rebuilt"),
        (namedtuple("Late", "a")(1), "made during the search"),
    ],
)
def test_what_would_not_come_back_is_refused_with_the_cause(state, cause):
    with pytest.raises(InputError, match=cause):
        form_of(None, [Box, Unique, Mutable, Scaled, Noted, Unordered]).pack(state, ROOMY)


def chain(length, write):
    """States 0 to `length`, each of which can also step back. `write(n, forward)` makes one."""

    def successors(state):
        n = state[0]
        steps = [("on", write(n + 1, True))] * (n < length)
        return steps + [("back", write(n - 1, False))] * (n > 0)

    return SimpleNamespace(start=(0,), successors=successors, is_goal=lambda s: s[0] == length)


def count(rules):
    return solve(OwnPuzzle(rules), count=True).states


def test_a_class_that_equals_a_plain_value_is_kept_by_a_search_and_refused_by_a_count():
    rules = chain(5, lambda n, forward: (n,) if forward else One(n))
    rules.is_goal = lambda state: type(state) is One and state.only == 2
    assert solve(OwnPuzzle(rules)).length == 4
    with pytest.raises(InputError, match=r"\(1,\) and One\(only=1\) are equal"):
        count(rules)


def test_the_start_may_be_written_in_another_way_than_the_other_states():
    assert count(chain(5, lambda n, _: One(n))) == 6


@pytest.mark.parametrize("clashes", [True, False])
def test_a_count_is_watched_beyond_the_states_that_it_can_keep(monkeypatch, clashes):
    monkeypatch.setattr(lookalikes, "_MEMORY", 1000)

    def write(n, forward):
        if n == 200 and not (forward and clashes):
            return (Game.Piece.KING,)
        return (n,)

    if clashes:
        with pytest.raises(InputError, match="Piece and int share a place"):
            count(chain(210, write))
    else:
        assert count(chain(210, write)) == 211


@pytest.mark.parametrize("seed", range(12))
def test_random_puzzles_agree_with_a_search_in_a_dict(seed):
    rng = random.Random(seed)
    wrappers = [One, Box, Slotted, lambda n: Pair(n, Keys(5)), lambda n: frozenset([n, "a"])]
    wrappers += [lambda n: Crate((n, Side.LEFT), Game.Piece.KING), lambda n: (n, None, "x" * 40)]
    homes = [rng.choice(wrappers) for _ in range(40)]

    def spelled(node):
        return homes[node](rng.choice([int, float, np.int64, bool if node < 2 else int])(node))

    nodes = {spelled(node): node for node in range(40)}
    edges = [[spelled(rng.randrange(40)) for _ in range(rng.randrange(1, 4))] for _ in range(40)]
    rules = SimpleNamespace(
        start=spelled(0),
        successors=lambda state: list(enumerate(edges[nodes[state]])),
        is_goal=lambda state: nodes[state] == 39,
    )
    depths, queue = {rules.start: 0}, deque([rules.start])
    while queue:
        for _, child in rules.successors(parent := queue.popleft()):
            if child not in depths:
                depths[child] = depths[parent] + 1
                queue.append(child)
    assert solve(OwnPuzzle(rules), count=True).states == len(depths)
    assert solve(OwnPuzzle(rules)).length == depths.get(spelled(39))
