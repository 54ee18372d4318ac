"""How much work to give a kernel, so that it returns in time to look at the clock and at Ctrl-C."""

import time

_CALL_SECONDS = 0.01


class Pace:
    def __init__(self, expansions: int) -> None:
        self.expansions = expansions  # for the next call

    def adjust(self, began: float, used_up: bool) -> None:
        """After a call that began at this `time.monotonic()`."""
        seconds = time.monotonic() - began
        if seconds > 4 * _CALL_SECONDS:
            self.expansions = max(self.expansions // 4, 1)
        elif seconds < _CALL_SECONDS and used_up:
            self.expansions *= 2
