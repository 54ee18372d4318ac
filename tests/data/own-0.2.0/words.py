# The only goal is ddddc.
from pause import pause_at

start = ""
def successors(word):
    pause_at(word)
    return [(letter, word + letter) for letter in "abcd" if len(word) < 5]
def is_goal(word):
    return word == "ddddc"
