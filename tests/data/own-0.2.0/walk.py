# 144 states. The shortest solution has 17 moves.
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple
from pause import pause_at

class Hand(Enum):
    EMPTY = 0
    KEY = 1

class Point(NamedTuple):
    x: int
    y: int

@dataclass(frozen=True)
class Walker:
    at: Point
    hand: Hand
    seen: frozenset
    tired: bool

start = Walker(Point(0, 0), Hand.EMPTY, frozenset(), False)

def successors(s):
    pause_at(s.at.x + s.at.y)
    for move, x, y in ("r", 1, 0), ("l", -1, 0), ("d", 0, 1), ("u", 0, -1):
        to = Point(s.at.x + x, s.at.y + y)
        if 0 <= to.x < 9 and 0 <= to.y < 8:
            yield move, Walker(to, s.hand, s.seen, s.tired)
    if s.at == (8, 7):
        yield "take", Walker(s.at, Hand.KEY, frozenset({"key", 2**70}), True)

def is_goal(s):
    return s.hand is Hand.KEY and s.tired is True and s.at == (8, 6)
