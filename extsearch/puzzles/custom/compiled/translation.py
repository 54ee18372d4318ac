"""From one of a definition's functions to machine code.

The function is rewritten as one flat function on int64s, which Numba compiles. Helpers and
generators are inlined, lists live in scratch memory, and all that Python checks is checked. So

    def successors(state):
        for i in range(len(state)):
            child = state.copy()
            child[i] += STEPS[i]
            yield f"up {i}", child

becomes, but for the names:

    def function(data, state, size, top, end, context):
        steps, steps_length, i, mark = load(data, 0), load(data, 1), 0, top
        while True:
            if raw_ge(i, size):
                break
            child = top
            top = reserve(top, end, size, 1, OUT_OF_SCRATCH)
            copy_blocks(child, state, size)
            step = load(steps, in_bounds(i, steps_length, FAULT_IN_LINE_4))
            store(child, i, add(load(child, i), step, FAULT_IN_LINE_4))
            status = call(load(context, 0), (context, child, 1, top))
            check(raw_ge(status, 0), status)
            i, top = raw_add(i, 1), mark
        return 0

The machine code is cached by that text, and the data is read anew, so neither can be stale.
"""

import sys
import threading
from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from extsearch.jit.generated import compile_function
from extsearch.puzzles.custom.compiled import entries, memory
from extsearch.puzzles.custom.compiled.flow import MAX_ROUNDS
from extsearch.puzzles.custom.compiled.inputs import Inputs, Read, read_again
from extsearch.puzzles.custom.compiled.kinds import INT, WRITTEN, Inference, Value
from extsearch.puzzles.custom.compiled.output import Line, render
from extsearch.puzzles.custom.compiled.statements import Translator
from extsearch.puzzles.custom.compiled.tables import Tables
from extsearch.puzzles.custom.compiled.writer import (
    FIRST_FAULT,
    TOO_LONG,
    Place,
    Unreachable,
    Unsupported,
)

MAX_LINES = 20_000  # generated; each takes about a millisecond to compile
MAX_TURNS = 2**32  # of `while` loops, in one call
_PARAMETERS = ("data", "state", "size", "top", "end", "context")
_ROLES = ("successors", "canonical_form", "is_goal", "heuristic", "greedy_score")
_FAULTS_PER_ROLE = 10**6
_MAX_VARIANTS = 32


@dataclass
class Translation:
    where: str  # the function starts
    reads: list[Read]
    words: "array[int]"
    literals: Tables  # some of the words point into them
    refusal: tuple[str, str] | None = None  # the line and the reason
    source: str = ""
    reads_state: bool = False
    faults: dict[int, tuple[str, str]] = field(default_factory=dict)  # the line and the cause


class Routine(NamedTuple):
    """A translation as machine code, with the data of one definition."""

    address: int
    data: "array[int]"
    tables: Tables  # the data points into them
    translation: Translation


_recursion_lock = threading.RLock()
_translations: dict[tuple[Any, str], list[Translation]] = {}  # by the function's code, and its role


def routine(definition: Any, role: str, tables: Tables) -> Routine:
    """The definition's function of that name. Raises Unsupported."""
    code = getattr(getattr(definition, role), "__code__", None)
    variants = _translations.setdefault((code, role), [])
    for translation in variants:
        data = read_again(translation.reads, translation.words, definition, tables)
        if data is not None:
            break
    else:
        place = Place(code.co_filename, code.co_firstlineno) if code else Place(role, 1)
        # Global numbers are constants of the code, unless they keep turning out to differ.
        translation = _translate(Inputs(definition, tables, len(variants) < 2), role, place)
        variants[:] = [translation, *variants[:_MAX_VARIANTS]]
        data = translation.words
    if translation.refusal:
        raise Unsupported(*translation.refusal)
    function = compile_function(_PARAMETERS, translation.source)
    return Routine(function.address, data, tables, translation)


def _translate(inputs: Inputs, role: str, place: Place) -> Translation:
    translation = Translation(str(place), inputs.reads, inputs.words, inputs.literals)
    try:
        with _deep_recursion():
            translator = _settled(inputs, role, place)
            data = [Line(f"load(data, {n})", f"d{n}", True) for n in range(len(inputs.words))]
            source, used = render(
                [*data, Line(str(MAX_TURNS), "turns_left", True), *translator.body]
            )
        if not _is_manageable(source):
            raise Unsupported(str(place), TOO_LONG)
    except Unsupported as error:
        return replace(translation, refusal=(error.where, error.what))
    except RecursionError:
        return replace(translation, refusal=(str(place), TOO_LONG))
    except (AttributeError, LookupError, TypeError, ValueError):  # a built-in's odd arguments
        return replace(translation, refusal=(str(place), "something in this function"))
    faults = {status: fault for fault, status in translator.faults.items()}
    return replace(translation, source=source, reads_state="state" in used, faults=faults)


@contextmanager
def _deep_recursion() -> Iterator[None]:
    """Each level of the user's code takes the translator a dozen calls."""
    with _recursion_lock:
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(max(limit, 3000))
        try:
            yield
        finally:
            sys.setrecursionlimit(limit)


def _is_manageable(source: str) -> bool:
    """Python allows 100 levels of indentation, and 20 of loops."""
    try:
        compile(f"def function():\n{source}", "", "exec")
    except (SyntaxError, MemoryError):
        return False
    return source.count("\n") <= MAX_LINES


def _settled(inputs: Inputs, role: str, place: Place) -> Translator:
    """Translate until the code turns out to have the kinds that it was written for."""
    inference, first_fault = Inference(), FIRST_FAULT - _FAULTS_PER_ROLE * _ROLES.index(role)
    for _ in range(MAX_ROUNDS):
        translator = Translator(inputs, inference, place, first_fault)
        inference.has_changed = False
        _write_function(translator, role)
        if not inference.has_changed:
            return translator
    raise Unsupported(str(place), "lists that are nested without end")


def _write_function(translator: Translator, role: str) -> None:
    kind = translator.inference.collection("state", list, INT)
    if kind.item != INT:
        raise translator.unsupported("a state that may hold anything but ints")
    if kind.is_ever(WRITTEN):  # the caller may need it afterwards
        state = memory.allocate(translator, kind, "size")
        translator.do(f"copy_blocks({memory.address_of(translator, state)}, state, size)")
    else:
        state = Value(kind, ("state", "size"))
    try:
        function = translator.read(translator.inputs.definition.kind, getattr, role)
        result = translator.call_library(getattr(entries, role), function, state)
        translator.do(f"return {result.words[0]}")
    except Unreachable:
        pass
