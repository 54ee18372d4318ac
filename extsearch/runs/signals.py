"""Ctrl-C and SIGTERM as a flag, so that a search stops between steps and loses nothing."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_ECHO_SECONDS = 0.5  # a wrapper such as `timeout` or `make` may deliver one signal twice


@contextmanager
def deferred_interrupts() -> Iterator[threading.Event]:
    """Sets the event at the first signal. A later Ctrl-C raises KeyboardInterrupt at once."""
    interrupted, times = threading.Event(), []

    def handle(number: int, _: object) -> None:
        times.append(time.monotonic())
        if number == signal.SIGINT and times[-1] - times[0] > _ECHO_SECONDS:
            raise KeyboardInterrupt
        interrupted.set()

    in_main_thread = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if in_main_thread else ()
    before = [(number, signal.signal(number, handle)) for number in numbers]
    try:
        yield interrupted
    finally:
        for number, handler in before:
            signal.signal(number, handler)
