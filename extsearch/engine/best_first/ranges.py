"""The cut of the key space into ranges. Keys are states, compared word by word."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from extsearch.domain.kernels import States

_ALL_ONES = (1 << 64) - 1


@dataclass(frozen=True)
class Ranges:
    """Immutable, so a visit can route by the cut that it began with.

    A range keeps its number when it splits, and with it the lowest part. Open states that were
    addressed to it before are passed on when it is next visited.
    """

    bounds: States  # each range's first key, ascending
    numbers: np.ndarray  # of the range at each place

    @classmethod
    def whole(cls, words: int) -> "Ranges":
        return cls(np.zeros((1, words), np.uint64), np.zeros(1, np.int64))

    @classmethod
    def from_json(cls, saved: list[Any]) -> "Ranges":
        return cls(np.array(saved[0], np.uint64), np.array(saved[1], np.int64))

    def as_json(self) -> list[Any]:
        return [self.bounds.tolist(), self.numbers.tolist()]

    def __len__(self) -> int:
        return len(self.numbers)

    def place_of(self, number: int) -> int:
        return int((self.numbers == number).argmax())

    def locate(self, state: Sequence[int]) -> int:
        return bisect_right(self.bounds, list(state), key=np.ndarray.tolist) - 1

    def with_first_word(self, least: int, greatest: int) -> range:
        """The places of all ranges that can hold a key whose first word is in an interval."""
        rest = self.bounds.shape[1] - 1
        first, last = [least] + [0] * rest, [greatest] + [_ALL_ONES] * rest
        return range(self.locate(first), self.locate(last) + 1)

    def split(self, bound: States) -> "Ranges":
        """Begin a new range, with the next number, at `bound`."""
        place = self.locate(bound.tolist()) + 1
        return Ranges(
            np.insert(self.bounds, place, bound, 0), np.insert(self.numbers, place, len(self))
        )


def quartering_bounds(keys: list[list[int]]) -> list[States]:
    """Up to three bounds, from a sorted sample. Halves would mean rewriting twice as often."""

    def bounds(keys: list[list[int]], depth: int) -> list[list[int]]:
        if not depth or keys[0] == keys[-1]:
            return []
        bound = _middle_bound(keys)
        cut = bisect_left(keys, bound)
        return [*bounds(keys[:cut], depth - 1), bound, *bounds(keys[cut:], depth - 1)]

    return list(np.array(bounds(keys, 2), np.uint64))


def _middle_bound(keys: list[list[int]]) -> list[int]:
    """The shortest prefix near the median: few moves cross a cut between slow-changing fields."""
    low, high = keys[len(keys) // 4], keys[-1 - len(keys) // 4]
    if low == high:
        low, high = keys[0], keys[-1]
    word = next(word for word in range(len(low)) if low[word] != high[word])
    unshared = (low[word] ^ high[word]).bit_length() - 1
    return [*high[:word], high[word] >> unshared << unshared, *[0] * (len(high) - word - 1)]
