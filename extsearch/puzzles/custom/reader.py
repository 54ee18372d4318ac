"""Calling `read_position`, which must not keep one position's data where all would share it.

Positions are read ahead of the search, so one would be searched with the data of another.
"""

import dis
import threading
import time
from collections.abc import Callable
from typing import Any

from extsearch.errors import InputError
from extsearch.puzzles.custom.fingerprint import Fingerprint
from extsearch.puzzles.custom.users_code import users_code

_WATCHED_SECONDS = 0.1  # after so long spent on watching, a reader is trusted
_ADVICE = "keep it in the object that is returned"


class Reader:
    def __init__(self, read_position: Callable[[str], Any], is_trusted: bool) -> None:
        _refuse_global_assignments(read_position)
        self._read_position = read_position
        self._seconds_left = 0 if is_trusted else _WATCHED_SECONDS
        self._first: tuple[str, Any] | None = None  # a text, and its definition
        self._shares_data = False
        self._lock = threading.RLock()  # a search may run while a pipe is read

    def read(self, text: str) -> Any:
        with self._lock:
            self.refuse_shared_data()
            if self._first and self._first[0] != text and self._seconds_left > 0:
                return self._read_watching(text, *self._first)
            definition = self._call(text)
            self._first = self._first or (text, definition)
            return definition

    def refuse_shared_data(self) -> None:
        with self._lock:
            if self._shares_data:
                raise InputError(
                    "read_position keeps a position's data in a global or a class, where the next "
                    f"position overwrites it: {_ADVICE}"
                )

    def _read_watching(self, text: str, first_text: str, first: Any) -> Any:
        """A cache or a counter changes too, but never back when the first text is read again."""
        began = time.thread_time()
        before = Fingerprint(first).digest
        try:
            return self._call(text)
        finally:
            if Fingerprint(first).digest != before:
                self._call(first_text)
                self._shares_data = Fingerprint(first).digest == before
            self._seconds_left -= time.thread_time() - began
            self.refuse_shared_data()

    def _call(self, text: str) -> Any:
        with users_code():
            try:
                return self._read_position(text)
            except ValueError as error:
                raise InputError(str(error) or "not a position") from None


def _refuse_global_assignments(read_position: Any) -> None:
    code = getattr(read_position, "__code__", None)
    for instruction in dis.get_instructions(code) if code else ():
        if instruction.opname == "STORE_GLOBAL":
            raise InputError(
                f"read_position assigns to the global {instruction.argval}, which all positions "
                f"would share: {_ADVICE}"
            )
