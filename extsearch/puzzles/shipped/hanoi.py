"""The Towers of Hanoi with four pegs. A position is the number of discs, to go from A to D."""

from collections.abc import Iterator

PEGS = "ABCD"
GOAL_PEG = 3
MAX_DISCS = 64

comment_pattern = "#.*"
one_line_pattern = ".+"

State = list[int]  # the peg of each disc, smallest first


class Hanoi:
    def __init__(self, discs: int):
        self.state_fields = [4] * discs
        self.start = [0] * discs

    def successors(self, state: State) -> Iterator[tuple[str, State]]:
        top = [len(state)] * 4  # an empty peg takes any disc
        for disc in range(len(state) - 1, -1, -1):
            top[state[disc]] = disc
        for source in range(4):
            for target in range(4):
                if top[source] < top[target]:
                    child = state.copy()
                    child[top[source]] = target
                    yield PEGS[source] + PEGS[target], child

    def is_goal(self, state: State) -> bool:
        return all(peg == GOAL_PEG for peg in state)

    def heuristic(self, state: State) -> int:
        """A disc off the goal peg must move. Smaller ones on that peg must leave and come back."""
        moves = 0
        for disc in range(len(state) - 1, -1, -1):
            if state[disc] != GOAL_PEG:
                moves += 1
            elif moves:
                moves += 2
        return moves

    def draw_state(self, state: State) -> str:
        """Each peg's discs from the bottom up."""
        lines = [f"{peg}:" for peg in PEGS]
        for disc in reversed(range(len(state))):
            lines[state[disc]] += f" {disc + 1}"
        return "\n".join(lines)


def read_position(text: str) -> Hanoi:
    if not text.strip().isdecimal() or not 1 <= int(text) <= MAX_DISCS:
        raise ValueError(f"a position is a number of discs from 1 to {MAX_DISCS}, not {text!r}")
    return Hanoi(int(text))
