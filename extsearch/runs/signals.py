"""Ctrl-C and SIGTERM as a flag, so that a search stops between steps and loses nothing."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def deferred_interrupts() -> Iterator[threading.Event]:
    """Sets the event at the first signal. A second raises KeyboardInterrupt at once."""
    interrupted = threading.Event()

    def handle(*_: object) -> None:
        if interrupted.is_set():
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
