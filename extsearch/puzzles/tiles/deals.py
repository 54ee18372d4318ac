"""Numbered sliding-tile boards, all of which can reach their goal."""

import random

from extsearch.puzzles.tiles.rules import BLANK, Board, can_reach, moves


def deal(number: int, goal: Board, width: int) -> Board:
    """A board drawn evenly from those that can reach the goal."""
    chance = random.Random(number)
    while True:
        board = tuple(chance.sample(range(len(goal)), len(goal)))
        if can_reach(board, goal, width):
            return board


def scramble(number: int, slides: int, goal: Board, width: int) -> Board:
    """The goal after so many random slides, none of which undoes the one before."""
    chance = random.Random(number)
    board, last = goal, BLANK
    for _ in range(slides):
        last, board = chance.choice([move for move in moves(board, width) if move[0] != last])
    return board
