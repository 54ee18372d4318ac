"""How many values of f to expand at once: delta-stepping (Meyer and Sanders, 2003).

Where costs vary, nearly every state may have an f of its own, and a band for each would spend all
its time in Python. A wide band is expanded slightly out of order, which re-opens some states.
"""

from extsearch.engine.best_first.visit import Tally

_LEAST_WORK = 256  # expansions
_SHARE_OF_CLOSED = 8  # a band may load every range, and the last one may be wasted
_MOST_BITS = 44


class BandWidth:
    def __init__(self, bits: int) -> None:
        self.bits = bits  # a band has 2^bits values of f
        self._work = Tally()  # in the current band

    def observe(self, tally: Tally) -> None:
        self._work.add(tally)

    def next_bits(self, closed: int) -> int:
        """For the next band, from the work in the last. With unit costs it stays 0."""
        work, self._work = self._work, Tally()
        wanted = max(closed // _SHARE_OF_CLOSED, _LEAST_WORK)
        if work.reopened > work.expanded // 4 or work.expanded > 4 * wanted:
            self.bits = max(self.bits - 1, 0)
        elif work.varied_costs and work.expanded < wanted and work.reopened <= work.expanded // 16:
            self.bits = min(self.bits + 1, _MOST_BITS)
        return self.bits
