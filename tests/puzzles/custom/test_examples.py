"""The longer examples compile, and give the known answers."""

from functools import cache
from pathlib import Path

from extsearch import load_puzzle, solve

EXAMPLES = Path(__file__).parents[3] / "docs/examples"


def positions(rules, file):
    return list(load_puzzle(EXAMPLES / rules).positions((EXAMPLES / file).read_text()))


def compiled_cost(puzzle):
    cost = solve(puzzle).cost
    assert not puzzle.expander().interpreted
    return cost


def test_klotski():
    assert list(map(compiled_cost, positions("klotski.py", "klotski.txt"))) == [81, 116]


def cost_by_recursion(rules):
    @cache
    def rest(*state):
        return min((cost + rest(*child) for _, child, cost in rules.successors(state)), default=0)

    return rest(*rules.start)


def test_alignment():
    groups = positions("alignment.py", "alignment.fasta")
    expected = [cost_by_recursion(group.rules) for group in groups]
    assert list(map(compiled_cost, groups)) == expected == [19, 21]
