"""Telling when the compiler is at work."""

from collections.abc import Callable
from contextlib import AbstractContextManager

from numba.core import event


def on_compiler_pass(callback: Callable[[], object]) -> AbstractContextManager[object]:
    """Inside the `with`, call back before each of the compiler's passes. Cached code has none."""

    class Listener(event.Listener):
        def on_start(self, _: object) -> None:
            callback()

        def on_end(self, _: object) -> None:
            pass

    return event.install_listener("numba:run_pass", Listener())
