# The batch form. The shortest solution has 12 moves.
import numpy as np
from pause import pause_at

start = 0
def successors(n):
    return [(f"+{d}", n + d) for d in (1, 5) if n + d <= 60]
def is_goal(n): return n == 60
def pack(n): return [n]
def unpack(words): return words[0]
def batch_successors(states):
    pause_at(states.max())
    parents, steps = np.nonzero(states + np.array([1, 5], np.uint64) <= 60)
    return states[parents] + np.array([[1], [5]], np.uint64)[steps], parents
def batch_is_goal(states): return states[:, 0] == 60
