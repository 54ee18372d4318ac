"""A kernel from the drivers, a definition's routines and its layout, and the cause of a failure."""

import threading
from array import array
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from extsearch.domain.kernels import EVALUATE, EXPAND, Kernel
from extsearch.domain.shape import Outgrown
from extsearch.errors import InputError
from extsearch.jit import c_function, i64
from extsearch.jit.generated import LANES, PLAN_ROW
from extsearch.puzzles.custom.compiled import drivers
from extsearch.puzzles.custom.compiled.interpreter import Interpret
from extsearch.puzzles.custom.compiled.layout import Layout
from extsearch.puzzles.custom.compiled.tables import Tables
from extsearch.puzzles.custom.compiled.translation import Routine, routine
from extsearch.puzzles.custom.compiled.writer import ENDLESS, FAILS, OUT_OF_SCRATCH, Unsupported
from extsearch.puzzles.custom.users_code import users_code

_FEW_FIELDS = 20
_ADD_CHILD = i64(i64, i64, i64, i64)
_PLACES = {
    "successors": drivers.SUCCESSORS,
    "canonical_form": drivers.CANONICAL_FORM,
    "is_goal": drivers.IS_GOAL,
    "heuristic": drivers.HEURISTIC,
    "greedy_score": drivers.GREEDY_SCORE,
}

_compiled = cache(c_function)


def link(
    rules: Any,
    roles: Sequence[str],
    layout: Layout,
    branching: int,
    interpret: Interpret,
    interpreted: Kernel,
) -> tuple[Kernel, "Faults"]:
    """`expand` if the roles include `successors`, and otherwise `evaluate`. Raises Unsupported."""
    if max(layout.fields) > 2**63:
        raise Unsupported("state_fields", "a field of more than 2**63 values")
    tables, packing = Tables(), _packing(layout)
    routines = {role: routine(rules, role, tables) for role in roles if hasattr(rules, role)}
    data = np.zeros(drivers.FAILED_STATE + layout.words, np.int64)
    data[drivers.SIZE], data[drivers.WORDS] = len(layout.fields), layout.words
    data[drivers.BRANCHING] = branching
    data[drivers.INTERPRETER], data[drivers.INTERPRETER + 1] = interpreted.handle
    data[drivers.LIMITS] = _address(packing.limits)
    data[drivers.PLAN_STARTS] = _address(packing.plan_starts)
    data[drivers.FACTORS] = _address(packing.factors) if packing.factors else 0
    data[drivers.UNPACKS] = any(each.translation.reads_state for each in routines.values())
    for role, each in routines.items():
        data[_PLACES[role]], data[_PLACES[role] + 1] = each.address, _address(each.data)
    if "successors" in routines:
        data[drivers.ADD_CHILD] = _compiled(drivers.add_child, _ADD_CHILD).address
        function = _compiled(drivers.expand, EXPAND)
    else:
        function = _compiled(drivers.evaluate, EVALUATE)
    faults = Faults(data, layout, list(routines.values()), interpret)
    kernel = Kernel(
        function.address,
        data,
        (routines, packing, interpreted),
        failure=lambda: interpreted.failure() or faults.failure(),
    )
    return kernel, faults


def _address(words: "array[int]") -> int:
    return words.buffer_info()[0]


class Packing(NamedTuple):
    """A layout as the drivers read it. The arrays by field have a block to spare."""

    limits: "array[int]"  # each field's greatest value
    factors: "array[int] | None"  # each field's lowest bit, if there are few and they fit one word
    plan_starts: "array[int]"  # the address of each word's first row, and of the end
    plan: NDArray[np.uint64]


@lru_cache(maxsize=256)
def _packing(layout: Layout) -> Packing:
    limits = array("q", [size - 1 for size in layout.fields] + [-1] * LANES)
    factors = None
    if layout.words == 1 and len(layout.fields) <= _FEW_FIELDS:
        factors = array("Q", [(1 << shift) % 2**64 for shift in layout.bits_after] + [0] * LANES)
    rows = _plan_rows(layout)
    flat = [entry for word in rows for row in word for entry in row]
    memory = np.zeros(len(flat) + LANES, np.uint64)
    plan = memory[-memory.ctypes.data // 8 % LANES :][: len(flat)]  # aligned to a block
    plan[:] = flat
    sizes = (8 * PLAN_ROW * len(word) for word in rows)
    return Packing(limits, factors, array("q", accumulate(sizes, initial=plan.ctypes.data)), plan)


def _plan_rows(layout: Layout) -> list[list[list[int]]]:
    """For each packed word, a row for each block of fields with bits in it, and at least one."""
    rows: list[dict[int, list[int]]] = [{} for _ in range(layout.words)]
    for field, (shift, width) in enumerate(zip(layout.bits_after, layout.widths, strict=True)):
        lane, rotation = field % LANES, shift % 64
        word, bits = layout.words - 1 - shift // 64, ((1 << width) - 1) << rotation
        while bits:
            row = rows[word].setdefault(field - lane, [field - lane] + [0] * (PLAN_ROW - 1))
            row[LANES + lane], row[2 * LANES + lane] = rotation, bits % 2**64
            word, bits = word - 1, bits >> 64
    return [list(word.values()) or [[0] * PLAN_ROW] for word in rows]


class Faults:
    """What has stopped a kernel's compiled code."""

    def __init__(
        self, data: NDArray[np.int64], layout: Layout, routines: list[Routine], interpret: Interpret
    ) -> None:
        self._data, self._layout = data, layout
        self._translations, self._interpret = [each.translation for each in routines], interpret
        self._lock = threading.Lock()
        self._error: BaseException | None = None

    def remark(self) -> str | None:
        if not (status := int(self._data[drivers.OVERFLOW])):
            return None
        where, cause = self._fault(status)
        return f"{where}: this {cause}, so the interpreter takes over there, far more slowly"

    def failure(self) -> BaseException | None:
        """The latest. Each of the threads that have failed asks for it."""
        data = self._data
        with self._lock:
            while data[drivers.HAS_FAILED] and not data[drivers.STATUS]:
                pass  # another thread has a few words left to write
            if status := int(data[drivers.STATUS]):
                words = data[drivers.FAILED_STATE :].view(np.uint64).tolist()
                self._error = self._explain(status, self._layout.unpack(words))
                data[drivers.STATUS] = 0
                data[drivers.HAS_FAILED] = 0
            return self._error

    def _fault(self, status: int) -> tuple[str, str]:
        faults = {key: fault for each in self._translations for key, fault in each.faults.items()}
        return faults.get(status, (self._translations[0].where, FAILS))

    def _explain(self, status: int, state: list[int]) -> BaseException:
        """As a rule the interpreter can, but it would never end where a limit was passed."""
        where, cause = self._fault(status)
        if status == OUT_OF_SCRATCH:
            limit = f"{drivers.MAX_SCRATCH >> 20} MiB"
            return InputError(f"{where}: the lists for the state {state} take more than {limit}")
        if cause == ENDLESS:
            return InputError(f"{where}: {cause}, in the state {state}")
        try:
            with users_code():
                self._interpret([state])
        except (InputError, Outgrown) as error:
            return error
        return InputError(
            f"{where}: compiled code {cause} here, and so differs from the interpreter, in the "
            f"state {state}"
        )
