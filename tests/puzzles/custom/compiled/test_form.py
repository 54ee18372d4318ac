"""Packing, faults, the fallback, and what is shared between definitions."""

import os
import random
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest

from extsearch.domain.kernels import DEAD_END, GOAL, evaluate_all, expand_all
from extsearch.domain.shape import Outgrown, Shape
from extsearch.errors import InputError
from extsearch.jit import generated
from extsearch.puzzles.custom.compiled import interpreter, translation
from extsearch.puzzles.custom.compiled.form import CompiledForm

HEAD = "import math; state_fields = [10] * 3; start = [0, 0, 0]; is_goal = lambda s: s[0] == 9"


@pytest.fixture
def define(tmp_path):
    """A definition from its text, whose first line is line 2."""

    def run(text):
        path = tmp_path / f"rules{len(list(tmp_path.iterdir()))}.py"
        path.write_text(HEAD + textwrap.dedent(text))
        exec(compile(path.read_text(), str(path), "exec"), names := {})
        return SimpleNamespace(**names)

    return run


def moves(rules, state, *, compiles=True, branching=50):
    form = CompiledForm(rules)
    shape = Shape(1, branching)
    kernel = form.expander(shape)
    assert kernel.interpreted != compiles, form.remark
    children, _, costs = expand_all(kernel, form.pack_all([state], shape), branching)
    return list(zip(form.unpack_all(children, shape), costs.tolist(), strict=True))


class Mirror:
    def __init__(self, fields):
        self.state_fields, self.start = fields, [0] * len(fields)

    def successors(self, state):
        yield "mirror", [size - 1 - state[i] for i, size in enumerate(self.state_fields)]


@pytest.mark.parametrize(
    "fields, words",
    [
        ([1], 1),
        ([6] * 52, 3),
        ([25] * 25, 2),
        ([1, 2**32, 3, 2**63 - 1, 1, 2**40 + 1] * 3, 7),
        ([2] * 32768, 512),
        ([2**70, 5, 2**64], 3),
    ],
)
def test_kernels_and_python_pack_alike_in_any_order(fields, words):
    rng, form = random.Random(1), CompiledForm(Mirror(fields))
    shape = Shape(words, 1, tuple(rng.sample(range(len(fields)), len(fields))))
    states = [[rng.randrange(size) for size in fields] for _ in range(100 if words < 9 else 2)]
    packed = form.pack_all(states, shape)
    assert packed.tolist() == [list(form.pack(state, shape)) for state in states]
    assert form.unpack_all(packed, shape) == states
    children = expand_all(form.expander(shape), packed, 1)[0].tolist()
    expected = [child for state in states for _, child in Mirror(fields).successors(state)]
    assert [form.unpack(child, shape) for child in children] == expected
    assert form.has_twin == (max(fields) < 2**63)


def test_the_packing_that_stores_depend_on():
    form = CompiledForm(Mirror([4, 2**63, 1, 3]))
    assert form.pack([1, 7, 0, 2], Shape(2, 1, (3, 2, 1, 0))) == (0b10 << 62 | 3, 0b101 << 61)


@pytest.mark.parametrize("state", [[0], [0, 0, 0], [0, 3], [-1, 0], [0, 1.0], None])
def test_a_wrong_state_is_not_packed(state):
    form = CompiledForm(Mirror([3, 3]))
    with pytest.raises(InputError):
        form.pack(state, Shape(1, 1))
    with pytest.raises(InputError):
        form.pack_all([[0, 0]] * 100 + [state], Shape(1, 1))


@pytest.mark.parametrize("fields", [[], [0], [2.0], 5, [2] * 32769])
def test_wrong_fields_are_refused(fields):
    with pytest.raises(InputError, match="state_fields"):
        CompiledForm(SimpleNamespace(state_fields=fields, successors=None)).first_shape()


def test_the_sample_puts_steady_fields_first_and_sees_free_moves(define):
    rules = define("""
        def successors(s):
            for step in range(1, 10):
                yield "", [s[0], (s[1] + step) % 10, s[2]], 0
            yield "", [(s[0] + 1) % 10, *s[1:]]
    """)
    shape = CompiledForm(rules).first_shape()
    assert shape.field_order == (2, 0, 1) and shape.wide_costs and shape.branching >= 10


SLIPS = """
    def successors(s):
        if s[0] == 1:
            yield "", [0, 10, 0]
        if s[0] == 2:
            yield "", [0, -1, 0]
        if s[0] == 3:
            yield "", s[1:]
        if s[0] == 4:
            yield "", s, -1
        if s[0] == 5:
            yield "", s, 1.5
        if s[0] == 6:
            yield "", [s[0] ** 30 % 7 + 10, 0, 0]
        if s[0] == 7:
            rows = [[0] * 1000 for _ in range(10**6)]
        while s[0] == 8:
            pass
        for _ in range(10 * s[1]):
            yield "", s
    def canonical_form(s):
        return [s[0], s[1], 10 // (s[2] - 1) % 20 if s[2] else 0]
"""


@pytest.mark.parametrize(
    "state, message",
    [
        ([1, 0, 0], "line 4: the value 10 at index 1 is outside its field"),
        ([2, 0, 0], "line 6: the value -1 at index 1"),
        ([3, 0, 0], "line 8: the state .* has 2 values"),
        ([4, 0, 0], "line 10: a move's cost"),
        ([5, 0, 0], "line 12: .*scale"),
        ([6, 0, 0], "line 14: the value 11 at index 0"),
        ([7, 0, 0], "line 2: the lists .* take more than 64 MiB"),
        ([8, 0, 0], "line 17: this loop does not end"),
        ([0, 1, 1], "line 22: ZeroDivisionError"),
        ([0, 1, 2], "line 21: in what canonical_form returns, the value 10"),
    ],
)
def test_a_slip_is_an_error_with_its_line(define, monkeypatch, state, message):
    monkeypatch.setattr(translation, "MAX_TURNS", 1000)
    with pytest.raises(InputError, match=message):
        moves(define(SLIPS), state)


def test_too_many_children_ask_for_more_branching(define, monkeypatch):
    monkeypatch.setattr(translation, "MAX_TURNS", 1000)
    rules = define(SLIPS)
    assert len(moves(rules, [0, 5, 0])) == 50
    with pytest.raises(Outgrown) as larger:
        moves(rules, [0, 5, 0], branching=49)
    assert larger.value.shape.branching >= 50


def test_threads_that_fail_together_each_get_an_error(define):
    form, shape = CompiledForm(define(SLIPS)), Shape(1, 50)
    kernel = form.expander(shape)

    def fail(number):
        with pytest.raises(InputError, match="outside its field"):
            expand_all(kernel, form.pack_all([[1 + number % 2, 0, 0]], shape), 50)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(fail, range(200)))


def test_none_means_no_moves(define):
    rules = define("""
        def successors(s):
            found = [(f"m{i}", [i, 0, 0], i) for i in range(s[0])]
            if found:
                return found
    """)
    assert moves(rules, [2, 0, 0]) == [([0, 0, 0], 0), ([1, 0, 0], 1)]
    assert moves(rules, [0, 0, 0]) == []
    assert not [*interpreter.steps(rules, CompiledForm(rules)._layout(Shape(1, 9)), [0, 0, 0])]


@pytest.mark.parametrize(
    "line, message",
    [
        ("def successors(s): found = [('up', s.copy())]", "successors neither returns"),
        ("def is_goal(s): s == [1, 2, 3]", "is_goal neither returns"),
        ("def is_goal(s): return (1, 2, 3) == s", "never equals a tuple"),
        ("def is_goal(s): return s[0] == 2 and s[1:] in [(1, 2)]", "never equals a tuple"),
    ],
)
def test_a_slip_that_would_end_as_no_solution_is_refused(define, line, message):
    rules = define(f"\ndef successors(s): yield '', [(s[0] + 1) % 9, 0, 0]\n{line}\n")
    with pytest.raises(InputError, match=f"line 3: .*{message}"):
        CompiledForm(rules).first_shape()


def test_the_interpreter_takes_over_where_an_int_outgrows_64_bits(define):
    rules = define("""
        def successors(s):
            yield "", [(s[0] * 0x5851F42D4C957F2D) & 7, s[0], 0]
        def heuristic(s):
            return s[0] ** 40 % 11 + s[0]
    """)
    form, shape = CompiledForm(rules), Shape(1, 1)
    expand, evaluate = form.expander(shape), form.evaluator("heuristic", shape)
    states = form.pack_all([[first, 0, 0] for first in range(9)], shape)
    expand_all(expand, states[:2], 1)
    assert form.remark is None
    with ThreadPoolExecutor(4) as pool:
        for children, parents, _ in pool.map(lambda _: expand_all(expand, states, 1), range(20)):
            assert form.unpack_all(children, shape) == [[5 * n % 8, n, 0] for n in range(9)]
            assert parents.tolist() == [*range(9)]
    assert evaluate_all(evaluate, states).tolist() == [0, *range(2, 10)]
    assert "line 3: this needs a number that does not fit 64 bits" in form.remark


def test_scratch_memory_is_reused_or_grows(define):
    rules = define("""
        def successors(s):
            for i in range(3_000_000):
                child = s.copy()
                child[0] = i % 7
            kept = [[i] * 100 for i in range(20_000)]
            yield "", [sum(row[-1] for row in kept) % 9, 0, 0], 2**60
    """)
    assert moves(rules, [0, 0, 0]) == [([sum(range(20_000)) % 9, 0, 0], 2**41)]


def test_a_child_is_taken_as_it_is_when_yielded_and_names_are_skipped(define):
    rules = define("""
        import json
        def successors(s):
            for i in range(3):
                name = json.dumps(s).upper()
                name += "!" if name.startswith("[") else "?"
                s[i] += 1
                yield name + json.dumps(i), s
                s[i] -= 1
            yield from ((name, child) for name, child in more(s))
        def more(s):
            yield json.dumps(s), tuple(s)
        def canonical_form(s):
            s.sort()
            return s
    """)
    expected = [[1, 3, 6], [1, 4, 5], [2, 3, 5], [1, 3, 5]]
    assert [child for child, _ in moves(rules, [5, 3, 1])] == expected
    layout = CompiledForm(rules)._layout(Shape(1, 9))
    assert [child for child, _ in interpreter.steps(rules, layout, [5, 3, 1])] == expected


@pytest.mark.parametrize("ending, compiles", [("", True), ("; print(end='')", False)])
def test_estimates(define, ending, compiles):
    rules = define(f"""
        def heuristic(s):
            s[1] = 5{ending}
            return (2.9, -3, math.inf, 1e30, 0, None, 0, 0, 0, None)[s[0]]
        def greedy_score(s):
            return math.inf if s[0] == 4 else s[1]
    """)
    form, shape = CompiledForm(rules), Shape(1, 1)
    states = form.pack_all([[first, 1, 0] for first in (0, 1, 2, 3, 4, 9)], shape)
    for name, expected in {
        None: [0, 0, 0, 0, 0, GOAL],
        "heuristic": [2, 0, DEAD_END, 2**41, 0, GOAL],
        "greedy_score": [1, 1, DEAD_END, 1, 2**32, GOAL],
    }.items():
        assert evaluate_all(form.evaluator(name, shape), states).tolist() == expected
    assert (form.remark is None) == compiles
    with pytest.raises(InputError, match="line 2: this function must return a number, not None"):
        evaluate_all(form.evaluator("heuristic", shape), form.pack_all([[5, 0, 0]], shape))


@pytest.mark.parametrize(
    "line, reason",
    [
        ("SEEN[0] += 1", "a change to a list that outlives the call"),
        ("(SEEN if s[0] else [1]).append(2)", "a change to a list that outlives the call"),
        ("global x; x = 1", "an assignment to `x`"),
        ("s[0] and list(successors([0, 0, 0]))", "a function that calls itself"),
        ("len(str(s[0]))", "a string that is built as the code runs"),
        ("s[0] + 2**64", "a number that does not fit 64 bits"),
        ("[value for value in set(s)]", "a loop over a new set"),
        ("g = (v for v in s); sum(g) + sum(g)", "a second use of a generator"),
        ("x = s if s[0] else 1; x == 1", "may be a list or an int"),
        ("with memoryview(b''): pass", "`with memoryview"),
        ("print(end='')", "`print`"),
    ],
)
def test_what_cannot_be_compiled_is_interpreted(define, line, reason):
    rules = define(f"""
        SEEN = [0]
        def successors(s):
            {line}
            yield "", s
    """)
    assert moves(rules, [1, 2, 3], compiles=False) == [([1, 2, 3], 1)]
    form = CompiledForm(rules)
    form.expander(Shape(1, 1))
    assert "rules0.py, line 4: " in form.remark and reason in form.remark and not form.has_twin


def test_code_that_nests_too_deep_is_interpreted(define):
    helpers = "".join(
        f"\ndef f{n}(x):\n    for _ in range(1):\n        x = f{n + 1}(x)\n    return x"
        for n in range(25)
    )
    rules = define(f"{helpers}\nf25 = abs\ndef successors(s):\n    yield '', [f0(-s[0]), 0, 0]")
    assert moves(rules, [4, 0, 0], compiles=False) == [([4, 0, 0], 1)]


def test_a_function_is_never_compiled_from_other_text(tmp_path):
    text = "def successors(s):\n    yield '', [s[0], {}, 7]\n"
    (path := tmp_path / "edited.py").write_text(text.format(2))
    exec(compile(text.format(1), str(path), "exec"), names := {"state_fields": [9] * 3})
    assert moves(SimpleNamespace(**names), [0, 0, 0], compiles=False) == [([0, 1, 7], 1)]


class Level:
    def __init__(self, links, cost):
        self.state_fields, self.links, self.cost = [len(links)] * len(links), links, cost

    def successors(self, state):
        for other in self.links[state[0]]:
            yield "", [other, *state[1:]], self.cost


def test_positions_of_any_size_share_their_code_but_not_their_data():
    def costs(size, cost):
        found = moves(Level([list(range(size - i)) for i in range(size)], cost), [1] * size)
        return [cost for _, cost in found]

    assert costs(2, 7) == [7]
    compilations = generated.compile_function.cache_info().misses
    assert all(costs(size, size) == [size] * (size - 1) for size in range(3, 16))
    assert generated.compile_function.cache_info().misses == compilations
    arrays = Level(np.array([[1, 0], [0, 0]], np.int8), 3.0)
    assert moves(arrays, [0, 0]) == [([1, 0], 3), ([0, 0], 3)]


def test_changed_globals_and_helpers_are_seen(define):
    rules = define("""
        STEP, TABLE = 1, [2]
        first, second = lambda: 3, lambda: 4
        def successors(s):
            yield "", [STEP, TABLE[0], first()]
    """)
    names = rules.successors.__globals__
    for step in range(5):
        names["STEP"], names["TABLE"][0] = step, 9 - step
        names["first"], names["second"] = names["second"], names["first"]
        assert moves(rules, [0, 0, 0]) == [([step, 9 - step, 4 - step % 2], 1)]


def test_the_disk_cache_is_used_and_never_stale(tmp_path):
    script = """
import sys, rules
from extsearch.puzzles.custom.compiled.form import CompiledForm
from extsearch.domain.kernels import expand_all
form = CompiledForm(rules)
shape = form.first_shape()
children = expand_all(form.expander(shape), form.pack_all([[1]], shape), shape.branching)[0]
print(form.unpack_all(children, shape), "numba.np.linalg" in sys.modules)
"""
    (tmp_path / "rules.py").write_text(
        "import helper\nstate_fields, start = [99], [0]\n"
        "def successors(s):\n    yield '', [helper.step(s[0])]\n"
    )

    def run(operator, number):
        text = f"DATA = [{number}]\ndef step(x):\n    return int(DATA[0] {operator} x % 2.5)\n"
        (tmp_path / "helper.py").write_text(text)
        command = [sys.executable, "-B", "-c", script]
        path = os.pathsep.join(map(os.path.abspath, sys.path))
        options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": path}, "text": True}
        return subprocess.check_output(command, **options).split()

    assert run("+", 5)[0] == "[[6]]"
    assert run("+", 7) == ["[[8]]", "False"]  # Numba's compiler was not loaded
    assert run("-", 7)[0] == "[[6]]"


def test_the_cache_keeps_only_the_newest_functions(tmp_path, monkeypatch):
    monkeypatch.setattr(generated, "_MAX_CACHED_FILES", 2)
    names = ["other.nbi", *(f"generated.function_{number}.nbi" for number in range(4))]
    for age, name in enumerate(names):
        (tmp_path / name).touch()
        os.utime(tmp_path / name, (age, age))
    generated._remove_oldest(tmp_path)
    assert {file.name for file in tmp_path.iterdir()} == {names[0], *names[3:]}
