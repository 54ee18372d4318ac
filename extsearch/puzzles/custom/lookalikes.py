"""Finding states that are equal and yet stored apart, such as `Won(1)` and `(1,)`.

Each keeps its class, because the rules may tell them apart. That costs a search nothing but time.
A count would be too high, and so it is refused.
"""

import dataclasses
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, zip_longest
from typing import Any, NoReturn

import numpy as np

from extsearch.errors import InputError
from extsearch.puzzles.custom.records import built_in_base

_MEMORY = 32 << 20  # for the states that are kept whole
_VALUES = 4096  # kept for each type in each place


def has_lookalikes(kind: type) -> bool:
    return built_in_base(kind) not in (None, kind) and not issubclass(kind, bool | np.generic)


class Lookalikes:
    """Keeps the first states whole. Past those, it goes by the types met in each place."""

    def __init__(
        self, start: Any, encoding: bytes, stored_as: dict[type, type], error: type[InputError]
    ) -> None:
        """`stored_as` has the types that are stored as another one, and so never clash with it."""
        self._start, self._stored_as, self._error = encoding, stored_as, error
        self._encodings = {start: encoding}
        self._room = _MEMORY
        self._hashes: dict[Any, dict[type, set[int]]] = defaultdict(dict)
        self._doubt: str | None = None

    def note(self, states: Sequence[Any], encodings: Sequence[bytes]) -> None:
        later = []
        for state, encoding in zip(states, encodings, strict=True):
            if self._encodings.get(state, encoding) != encoding:
                other = next(other for other in self._encodings if other == state)
                self._refuse(f"the states {other!r} and {state!r} are equal, but are stored apart")
            if self._room > 0:
                self._encodings[state] = encoding
                self._room -= 200 + 30 * len(encoding)  # about what Python takes for it
            if encoding != self._start:
                later.append(state)
        self._note_place(later, ())
        if self._doubt and self._room <= 0:
            self._refuse(f"{self._doubt}, so equal states may be stored apart")

    def _refuse(self, cause: str) -> NoReturn:
        raise self._error(f"{cause}, and would be counted twice: write such states in one way")

    def _note_place(self, values: Sequence[Any], place: tuple[Any, ...]) -> None:
        kinds = set(map(type, values))
        for kind in kinds:
            group: Any = (
                values if len(kinds) == 1 else [each for each in values if type(each) is kind]
            )
            base = built_in_base(kind)
            if base is tuple:
                lengths = set(map(len, group))
                for length in lengths:
                    alike = group if len(lengths) == 1 else [g for g in group if len(g) == length]
                    self._note_values(alike, kind, (place, length))
                for index, column in enumerate(zip_longest(*group)):
                    self._note_place(column, (*place, index))
            elif base:
                self._note_values(group, kind, (place, int if base is float else base))
                if base is frozenset:
                    self._note_place([*chain.from_iterable(group)], (*place, frozenset))
            elif dataclasses.is_dataclass(kind):
                for field in dataclasses.fields(kind):
                    if field.compare:
                        column = tuple(getattr(each, field.name) for each in group)
                        self._note_place(column, (*place, kind, field.name))

    def _note_values(self, values: Sequence[Any], kind: type, rivalry: Any) -> None:
        """Values may be equal only if they have the same `rivalry`."""
        kind, rivals = self._stored_as.get(kind, kind), self._hashes[rivalry]
        known = rivals.setdefault(kind, set())
        if len(known) >= _VALUES and len(rivals) == 1:
            return
        fresh = {hash(value) for value in values} - known
        for rival, theirs in rivals.items():
            if fresh and rival is not kind and (len(theirs) >= _VALUES or fresh & theirs):
                self._doubt = f"{kind.__name__} and {rival.__name__} share a place in the states"
        if len(known) < _VALUES:
            known |= fresh
