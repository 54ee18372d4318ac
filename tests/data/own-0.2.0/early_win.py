# 0.2.0 loses the class of the first child, which is a goal, and goes on along the chain.
import pieces
from pause import pause_at

start = (0, 0)
def successors(s):
    if len(s) == 2:
        pause_at(s[0])
        if s == start: yield "win", pieces.Won(1)
        if s[0] < 30: yield "on", (s[0] + 1, 0)
def is_goal(s):
    return isinstance(s, pieces.Won)
