"""The cheapest alignment of several sequences, with the costs summed over all pairs.

    extsearch run docs/examples/alignment.py docs/examples/alignment.fasta

A position is a group of FASTA records, and a blank line ends it. A state says how many letters of
each sequence are aligned, and a move is one column of the alignment.
"""

from itertools import combinations, product

GAP, MISMATCH = 2, 1


def pair_cost(a, b):
    return 0 if a == b else GAP if "-" in (a, b) else MISMATCH


def costs_to_end(a, b):
    """At [i][j], the cost of the best alignment of a[i:] with b[j:]."""
    table = [
        [GAP * (len(a) - i + len(b) - j) for j in range(len(b) + 1)] for i in range(len(a) + 1)
    ]
    for i, j in product(reversed(range(len(a))), reversed(range(len(b)))):
        paired = table[i + 1][j + 1] + pair_cost(a[i], b[j])
        table[i][j] = min(paired, table[i + 1][j] + GAP, table[i][j + 1] + GAP)
    return table


class Alignment:
    def __init__(self, sequences):
        self.sequences = sequences
        self.start, self.goal = [0] * len(sequences), [len(each) for each in sequences]
        self.state_fields = [length + 1 for length in self.goal]
        pairs = combinations(range(len(sequences)), 2)
        self.tables = [(i, j, costs_to_end(sequences[i], sequences[j])) for i, j in pairs]

    def successors(self, state):
        for steps in product((0, 1), repeat=len(state)):
            child = [at + step for at, step in zip(state, steps, strict=True)]
            if any(steps) and all(at <= end for at, end in zip(child, self.goal, strict=True)):
                column = [self.sequences[i][at] if steps[i] else "-" for i, at in enumerate(state)]
                cost = sum(pair_cost(a, b) for a, b in combinations(column, 2))
                yield "".join(column), child, cost

    def is_goal(self, state):
        return state == self.goal

    def heuristic(self, state):
        """No pair can be aligned better among the others than by itself."""
        return sum(table[state[i]][state[j]] for i, j, table in self.tables)


def read_position(text):
    before, *records = f"\n{text}".split("\n>")
    sequences = ["".join(record.partition("\n")[2].split()).upper() for record in records]
    if before or len(sequences) < 2 or not all(map(str.isalpha, sequences)):
        raise ValueError("write two records or more, each a line with > and a name, then letters")
    return Alignment(sequences)
