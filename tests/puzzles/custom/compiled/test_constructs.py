"""Compiled code against the interpreter, construct by construct."""

import random
import runpy
from pathlib import Path

import pytest

from extsearch.domain.kernels import expand_all
from extsearch.domain.shape import Shape
from extsearch.errors import InputError
from extsearch.puzzles.custom.compiled.form import CompiledForm

CONSTRUCTS = runpy.run_path(str(Path(__file__).with_name("constructs.py")), run_name="constructs")
SHAPE = Shape(words=1, branching=200)
STATES = [random.Random(seed).choices(range(8), k=6) for seed in range(300)]


class Numbers:
    """Passes each number that a function yields out of the kernel, as a cost."""

    state_fields = (8,) * 6

    def __init__(self, function):
        self.function = function

    def successors(self, state):
        for number in self.function(state):
            yield "", [0] * 6, int(number * 4096) + 2**39


def compiled_and_interpreted(name):
    rules = Numbers(CONSTRUCTS[name])
    form = CompiledForm(rules)
    kernel = form.expander(SHAPE)
    assert form.remark is None

    def compiled(state):
        return expand_all(kernel, form.pack_all([state], SHAPE), SHAPE.branching)[2].tolist()

    return compiled, lambda state: [cost for _, _, cost in rules.successors(state.copy())]


@pytest.mark.parametrize("name", [name for name in CONSTRUCTS if name.startswith("case_")])
def test_compiled_code_gives_what_the_interpreter_gives(name):
    compiled, interpreted = compiled_and_interpreted(name)
    for state in STATES:
        assert compiled(state) == interpreted(state), state


@pytest.mark.parametrize("name", [name for name in CONSTRUCTS if name.startswith("slip_")])
def test_compiled_code_fails_just_where_the_interpreter_does(name):
    compiled, interpreted = compiled_and_interpreted(name)
    failures = 0
    for state in STATES:
        try:
            expected = interpreted(state)
        except Exception as error:
            failures += 1
            with pytest.raises(InputError, match=rf"line \d+: {type(error).__name__}"):
                compiled(state)
        else:
            assert compiled(state) == expected
    assert 0 < failures < len(STATES)
