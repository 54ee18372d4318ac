"""A store is resumed under the rules that made it, and only those."""

import itertools
import os
import subprocess
import sys
import tracemalloc
from types import ModuleType, SimpleNamespace

import numpy as np
import pytest

from extsearch import InputError, OwnPuzzle, resume, solve, verify
from extsearch.puzzles.custom import users_code
from extsearch.puzzles.custom.fingerprint import Fingerprint

IMPORTS = """
import array, collections, dataclasses, decimal, enum, fractions, functools, itertools, logging
import operator, os, pathlib, random, re, struct, sys, threading, time, types, typing, weakref
import numpy as np
"""
RULES = "\ndef successors(state):\n    return data\n"


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Runs a text as a module, each time from another folder, and with other modules beside it."""
    numbers = itertools.count()

    def load(source, **beside):
        folder = tmp_path / str(next(numbers))
        folder.mkdir()
        monkeypatch.syspath_prepend(folder)
        for name, text in beside.items():
            (folder / name.replace("_", ".")).write_text(text)
        module = ModuleType("puzzle")
        monkeypatch.setitem(sys.modules, "puzzle", module)
        sys.modules.pop("helper", None)
        module.__file__ = str(folder / "puzzle.py")
        (folder / "puzzle.py").write_text(IMPORTS + source)
        exec(compile(IMPORTS + source, module.__file__, "exec", dont_inherit=True), vars(module))
        return module

    yield load
    sys.modules.pop("helper", None)


def digest(definition):
    return Fingerprint(definition).digest


HOLDERS = [
    "data = bytearray([@])",
    "data = memoryview(bytes([@]))",
    "data = collections.deque([@])",
    "data = collections.deque([], @)",
    "data = array.array('i', [@])",
    "data = types.SimpleNamespace(walls=[{@}])",
    "data = types.MappingProxyType({0: @})",
    "data = fractions.Fraction(1, @)",
    "data = decimal.Decimal(@)",
    "data = re.compile('a{@}')",
    "data = re.compile('a{@}').match",
    "data = struct.Struct('@i')",
    "data = range(@)",
    "data = {0: @}.get",
    "data = {0: @}.values()",
    "data = dict.fromkeys([@, 3 - @])",
    "data = list({1, 2})[:: 3 - 2 * @]",
    "data = [1, True][@ - 1]",
    "data = [(0,), [0]][@ - 1]",
    "data = collections.defaultdict(lambda: @)",
    "data = collections.Counter(a=@)",
    "data = collections.ChainMap({}, {0: @})",
    "data = operator.itemgetter(@)",
    "data = functools.partial(max, @)",
    "data = functools.cmp_to_key(lambda a, b: @)",
    "data = functools.cache(lambda: @)",
    "data = np.vectorize(lambda n: @)",
    "data = [np.min, np.max][@ - 1]",
    "data = np.full((3, 4), @).T[::2]",
    "data = np.zeros(4, f'i@')",
    "data = np.array([(1, @)], np.dtype('i1,i8', align=True))",
    "data = np.array([None, {@}])",
    "data = np.ma.array([0, 0], mask=[0, @ - 1])",
    "data = np.float32(@)",
    "data = 'a' * 100_000 + '@'",
    "data = [(n, [n]) for n in range(5000)] + [@]",
    "data = {frozenset([n, (@, 'a')]) for n in range(3)}",
    "data = enum.Enum('E', {'A': @}).A",
    "data = collections.namedtuple('P', 'a', defaults=[@])",
    "data = dataclasses.make_dataclass('D', [('a', int, @)], slots=True)",
    "data = (lambda n: lambda: n)(@)",
    "data = [lambda: 'a', lambda: 'b'][@ - 1]",
    "N = @\ndef data(n=N): pass",
    "N = @\ndef data(*, n=N): pass",
    "N = @\ndef data(): return [N for _ in 'a']",
    "N = @\ndef data(): return globals()['N']",
    "def data(): pass\ndata.n = @",
    "__n = @\ndef data(): return __n",
    "HERE = pathlib.Path(__file__).parent\ndef data(): return HERE, @",
    "def data(n): return n + @",
    "exec('def data(n): return n + @')",
    "@functools.singledispatch\ndef data(n): pass\ndata.register(int, lambda n: @)",
    "class C:\n __slots__ = 'n'\n def get(self): pass\nc = C(); c.n = @; data = c.get",
    "class C:\n N = @\nclass data(C): pass",
    "class data:\n def __getitem__(self, at): return @",
    "class data:\n @property\n def n(self): return @",
    "class data:\n @classmethod\n def n(cls): return @",
    "class C(dict): pass\ndata = C(); data.n = @",
    "class C(list): pass\ndata = C([@])",
    "class C(set): pass\ndata = C([@])",
    "class C(int): pass\ndata = C(@)",
    "class C:\n def __getstate__(self): return {}\ndata = C(); data.n = @",
    "class C: pass\nc = C(); c.n = @; data = weakref.ref(c)",
    "data = [@]\nfor _ in range(5000): data = [data]",
    "data = (@,)\nfor _ in range(100): data = (data, data)",
    "path = pathlib.Path(__file__).with_name('m'); path.write_bytes(bytes([0, @]))\n"
    "data = np.memmap(path, mode='r')[1:]",
]


@pytest.mark.parametrize("holder", HOLDERS)
def test_a_change_to_any_data_is_noticed(load, holder):
    def source(n):
        lines = [line[:2] + line[2:].replace("@", str(n)) for line in holder.splitlines()]
        return "\n".join(lines) + RULES

    one, same, other = (digest(load(source(n))) for n in (1, 1, 2))
    assert one == same != other


@pytest.mark.parametrize(
    "source",
    [
        "import helper\ndef successors(state): return helper.N",
        "from helper import n as successors",
        "import helper\ndef successors(state): return getattr(helper, 'N')",
        "import helper\ndef successors(state, module=helper): return module.n()",
        "def successors(state):\n import helper\n return helper.N",
        "def successors(state):\n from helper import N\n return N",
        "def successors(state): return pathlib.Path(__file__).with_name('maze.txt').read_text()",
        "FILE = os.path.dirname(__file__) + '/maze.txt'\ndef successors(s): return open(FILE)",
        "def successors(state, file='maze.txt'): return open(file)",
        "class M:\n def go(self, s): return open(self.file)\n"
        "m = M(); m.file = 'maze.txt'; successors = m.go",
    ],
)
def test_so_is_a_change_beside_the_file(load, source):
    one, same, other = (
        digest(load(source, helper_py=f"N = {n}\ndef n(): return N\nT = {t}", maze_txt=str(n)))
        for n, t in [(1, 0), (1, int("getattr" not in source)), (2, 0)]
    )
    assert one == same != other


@pytest.mark.parametrize("name", ["state_fields", "canonical_form", "greedy_score", "pack"])
def test_every_rule_counts(name):
    assert digest(SimpleNamespace(**{name: [1]})) != digest(SimpleNamespace(**{name: [2]}))


def test_comments_layout_and_unused_names_are_no_change(load):
    terse = "N=3\nclass C:\n def m(s,n): return (n+N)\ndata=C()"
    spacious = '''
# A comment.
BEGAN = time.time()
N = 3


class C:
    """A docstring."""

    def m(s, n: int) -> int:
        """Another."""
        return n + N  # and another


data = C()
'''
    assert digest(load(terse + RULES)) == digest(load(spacious + RULES))


def test_the_text_that_ran_counts_and_not_a_later_one(load):
    stale, edited = load("data = lambda: 1" + RULES), load("data = lambda: 22" + RULES)
    with open(stale.__file__, "w") as file:  # noqa: PTH123
        file.write(IMPORTS + "data = lambda: 22" + RULES)
    assert digest(stale) != digest(edited)


def test_no_two_processes_disagree(tmp_path):
    (tmp_path / "puzzle.py").write_text(
        IMPORTS
        + """
from os import environ
from random import shuffle
class Cell:
    def __init__(self, name): self.name, self.near = name, set()
cells = {Cell((name, n)) for name in "abcdef" for n in range(9)}
for cell in cells: cell.near = {other for other in cells if other.name[1] != cell.name[1]}
Colour = enum.Enum("Colour", "RED GREEN BLUE")
Point = collections.namedtuple("Point", "x y")
data = [
    cells, {"a", "b", ("c", None)}, set(Colour), {Point("x", frozenset("abc")), Point("y", 1)},
    {frozenset("ab"), frozenset("cd")}, {int, str, Cell}, {lambda: 1, lambda: 2}, object(),
    logging.getLogger("puzzle"), open(__file__), sys.stderr, threading.Lock(), environ, shuffle,
    random.Random(), np.random.default_rng(), itertools.count(), time.time,
    lambda s: s in {"a", "b"},
]
"""
        + RULES
        + "from extsearch.puzzles.custom.fingerprint import Fingerprint\n"
        + "print(Fingerprint(sys.modules[__name__]).digest)"
    )
    digests = {
        subprocess.check_output(
            [sys.executable, tmp_path / "puzzle.py"], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "123"
    }
    assert len(digests) == 1


def test_a_puzzle_that_is_installed_as_a_library_is_covered(load, tmp_path, monkeypatch):
    monkeypatch.setattr(users_code, "_LIBRARIES", (*users_code._LIBRARIES, str(tmp_path)))
    assert digest(load("data = 1" + RULES)) != digest(load("data = 2" + RULES))


MEMO = """
start, calls, known, walls = 0, 0, {}, {7}
def successors(n):
    global calls
    calls += 1
    return known.setdefault(n, [("on", n + 1)] * (n + 1 not in walls))
def is_goal(n): return n == 9
"""


def test_what_a_search_has_cached_is_no_change_but_an_edit_after_it_is(load, tmp_path):
    rules, store = load(MEMO), tmp_path / "store"
    solve(OwnPuzzle(rules))
    assert solve(OwnPuzzle(rules), store=store).verdict == "unsolvable"
    for definition in rules, rules, load(MEMO):
        assert [each.accepted for each in verify(store, puzzle=OwnPuzzle(definition))] == [True]
    rules.walls.clear()
    with pytest.raises(InputError, match=r"has changed.*PYTHONHASHSEED"):
        list(resume(store, puzzle=OwnPuzzle(rules)))


def test_a_position_adds_only_its_own_data(load):
    rules = load("""
known, SHARED = {}, [[{"size": 3}]]
class Level:
    def __init__(self, text): self.start, self.shared = text, SHARED[0][0]
    def successors(self, state): return known
def read_position(text): return Level(text)
""")
    base = Fingerprint(rules)
    first = base.of(rules.read_position("a")).digest
    rules.known["filled"] = {"by": "a search"}
    assert first == base.of(rules.read_position("a")).digest
    assert first != base.of(rules.read_position("b")).digest
    base.after_search()
    assert first == Fingerprint(rules).of(rules.read_position("a")).digest


@pytest.mark.parametrize(
    "make",
    [
        lambda: list(range(300_000)),
        lambda: dict.fromkeys(range(300_000), (1, 2)),
        lambda: set(range(100_000)),
        lambda: np.zeros((2000, 2000)).T,
        lambda: bytes(30_000_000),
    ],
)
def test_large_data_is_not_copied(make):
    rules = SimpleNamespace(start=make())
    tracemalloc.start()
    digest(rules)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 1_000_000
