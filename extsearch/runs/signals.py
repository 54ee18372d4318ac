"""Ctrl-C and SIGTERM, put off until a run can stop and lose nothing.

Inside `deferred` a signal is only noted, and the run looks at `received` between its steps. Work
that may never end, such as a user's code, goes in an `interruptible` block. Python gives signals to
the main thread alone, so in any other these do nothing.
"""

import os
import signal
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from extsearch_storage import system

_GRACE_SECONDS = 4.0  # a step of a search that has not ended so long after a signal is stuck
_ECHO_SECONDS = 0.5  # a wrapper such as `timeout` or `make` may deliver one signal twice
_GAVE_UP = b"The search did not stop. Its store, if it has one, is at its last checkpoint.\n"
_SIGNALS = (signal.SIGINT, signal.SIGTERM)


@dataclass
class _State:
    depth: int = 0  # of nested `deferred` blocks
    replaced: dict[int, Any] = field(default_factory=dict)  # the program's own handlers
    received_at: float | None = None
    is_interruptible: bool = False


_main = _State()


def _state() -> _State:
    return _main if threading.current_thread() is threading.main_thread() else _State()


def received() -> bool:
    return _state().received_at is not None


def flag() -> Callable[[], bool]:
    """This thread's `received`, for the threads that work for it."""
    state = _state()
    return lambda: state.received_at is not None


def check() -> None:
    if received():
        raise KeyboardInterrupt


@contextmanager
def deferred() -> Iterator[None]:
    """A signal that nothing has acted on raises KeyboardInterrupt at the end."""
    _take_over()
    try:
        yield
        check()
    finally:
        _hand_back()


@contextmanager
def undeferred() -> Iterator[None]:
    """Step out of the innermost `deferred`, as a generator must while its caller runs."""
    was_received = _hand_back()
    try:
        if was_received:
            raise KeyboardInterrupt
        yield
    finally:
        _take_over()


def interruptible() -> AbstractContextManager[None]:
    """KeyboardInterrupt is raised in this block at a second Ctrl-C, or if it seems stuck."""
    return _interruptible(True)


def protected() -> AbstractContextManager[None]:
    """A part of an `interruptible` block that must not be left half done."""
    return _interruptible(False)


@contextmanager
def _interruptible(inside: bool) -> Iterator[None]:
    state = _state()
    outside = state.is_interruptible
    try:
        state.is_interruptible = inside
        yield
    finally:
        state.is_interruptible = outside


def _take_over() -> None:
    if _state() is _main:
        _main.depth += 1
        if _main.depth == 1:
            _main.replaced = {number: signal.signal(number, _handle) for number in _SIGNALS}


def _hand_back() -> bool:
    """Returns whether a signal has been received, which the outermost block then forgets."""
    if _state() is not _main:
        return False
    _main.depth -= 1
    if _main.depth:
        return received()
    for number, handler in _main.replaced.items():
        signal.signal(number, handler)
    received_at, _main.received_at = _main.received_at, None
    return received_at is not None


def _handle(number: int, _: object) -> None:
    if _main.received_at is None:
        _main.received_at = time.monotonic()
        threading.Thread(target=_repeat_signal, args=[_main.received_at], daemon=True).start()
    waited = time.monotonic() - _main.received_at
    is_second_ctrl_c = number == signal.SIGINT and waited > _ECHO_SECONDS
    if is_second_ctrl_c and _main.is_interruptible:
        raise KeyboardInterrupt


def _repeat_signal(received_at: float) -> None:
    """Press Ctrl-C again for a user who is not there."""
    time.sleep(_GRACE_SECONDS)
    while _main.received_at == received_at:
        if _main.is_interruptible:
            system.interrupt_main_thread()
        time.sleep(_GRACE_SECONDS)


@contextmanager
def exiting_when_stuck(status: int) -> Iterator[None]:
    """For a command: end the process if an `interruptible` block outlasts every signal.

    No exception can stop a compiled loop, or Python that catches them all. Like a crash, this
    leaves the last checkpoint whole. Python writes each signal's number to the wake-up socket at
    once, even while no handler can run.
    """
    reader, writer = socket.socketpair()
    is_over = threading.Event()

    def watch() -> None:
        with reader:
            while (number := reader.recv(1)) and number[0] not in _SIGNALS:
                pass
            stuck_seconds = 0
            while not is_over.wait(1):
                stuck_seconds = stuck_seconds + 1 if _main.is_interruptible else 0
                if stuck_seconds >= 2 * _GRACE_SECONDS:
                    with suppress(OSError):
                        os.write(2, _GAVE_UP)
                    os._exit(status)

    writer.setblocking(False)
    before = signal.set_wakeup_fd(writer.fileno(), warn_on_full_buffer=False)
    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        is_over.set()
        signal.set_wakeup_fd(before)
        writer.close()
