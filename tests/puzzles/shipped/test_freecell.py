import random
from itertools import pairwise

import pytest

from extsearch import load_puzzle, solve, solve_all
from extsearch.puzzles.shipped.freecell import read_position

RANKS = "A23456789TJQK"
FREECELL = load_puzzle("freecell")
DEAL_1 = """\
JD KD 2S 4C 3S 6D 6S
2D KC KS 5C TD 8S 9C
9H 9S 9D TS 4S 8D 2H
JC 5S QD QH TH QS 6H
5D AD JS 4H 8H 6C
7H QC AS AC 2C 3D
7C KH AH 4D JH 8C
5H 3H 3C 7S 7D TC
"""
ENDGAME = """\
Foundations: H-T C-J D-9 S-T
Freecells:      KH
: TD KS JH QC
: JD KC
:
: JS KD QS
: QH
:
:
: QD
"""


def rank(card):
    return RANKS.index(card[0]) + 1


def is_red(card):
    return card[1] in "DH"


class Table:
    """The rules with real piles, which share nothing with the shipped file."""

    def __init__(self, piles):
        self.piles = {name: list(cards) for name, cards in piles.items()}
        while pile := next((p for p in self.piles.values() if p and self.is_safe(p[-1])), None):
            pile.pop()

    def foundation(self, suit):
        ranks = (rank(card) for pile in self.piles.values() for card in pile if card[1] == suit)
        return min(ranks, default=14) - 1

    def is_safe(self, card):
        def lag(suit):
            return 1 if suit == card[1] else 3 if is_red("A" + suit) == is_red(card) else 2

        return all(self.foundation(suit) >= rank(card) - lag(suit) for suit in "CDHS")

    def moves(self):
        for source, card in ((name, pile[-1]) for name, pile in self.piles.items() if pile):
            if self.foundation(card[1]) == rank(card) - 1:
                yield source + "h"
            for target, pile in self.piles.items():
                if not pile or (
                    target.isdigit()
                    and rank(pile[-1]) == rank(card) + 1
                    and is_red(pile[-1]) != is_red(card)
                ):
                    yield source + target

    def after(self, move):
        source, target = move
        piles = self.piles | {source: self.piles[source][:-1]}
        if target != "h":
            piles[target] = piles[target] + self.piles[source][-1:]
        return Table(piles)

    def key(self):
        return frozenset((name.isdigit(), *pile) for name, pile in self.piles.items() if pile)

    def distances(self):
        distance, queue = {self.key(): 0}, [self]
        for table in queue:
            for child in map(table.after, table.moves()):
                if child.key() not in distance:
                    distance[child.key()] = distance[table.key()] + 1
                    queue.append(child)
        return distance


def random_endgame(seed):
    """Cards crowd into few columns, so that the safe ones do not finish the game at once."""
    chance = random.Random(seed)
    heights = {suit: chance.choice([10, 11, 11, 12]) for suit in "CDHS"}
    cards = [RANKS[r] + suit for suit, height in heights.items() for r in range(height, 13)]
    chance.shuffle(cards)
    cells = chance.randrange(3)
    piles = {name: [] for name in "12345678" + "ab"[:cells]}
    if cells:
        piles["ab"[cells - 1]].append(cards.pop())
    for card in sorted(cards, key=lambda card: rank(card) + chance.uniform(0, 2)):
        piles[chance.choice("27")].append(card)
    lines = [
        "Founds: " + " ".join(f"{suit}-{RANKS[height - 1]}" for suit, height in heights.items()),
        "FC: " + " ".join("".join(piles.get(name, [])) or "-" for name in "ab"),
        *(": " + " ".join(piles[name]) for name in "12345678"),
        f"cells={cells}",
    ]
    return "\n".join(lines), Table(piles)


def assert_wins(table, notation):
    for move in notation.split():
        assert move in table.moves()
        table = table.after(move)
    assert not table.key()


@pytest.mark.parametrize("seed", range(12))
def test_endgames_agree_with_real_piles(seed):
    text, table = random_endgame(seed)
    distances, puzzle, game = table.distances(), FREECELL.position(text), read_position(text)
    assert solve(puzzle, count=True).states == len(distances)
    result = solve(puzzle)
    assert result.optimal and result.cost == distances[frozenset()]
    assert_wins(table, game.write_moves(result.path))
    assert [*game.read_moves(game.write_moves(result.path))] == result.moves


@pytest.mark.parametrize(
    ("position", "states"), [("781948", 4381), ("25 cells=2", 21767), ("12 cells=1", 34258)]
)
def test_counts_equal_those_of_fc_solve(position, states):
    """The figures are from Shlomi Fish's depth-dbm-fc-solver."""
    assert solve(FREECELL.position(position), count=True).states == states
    assert solve(FREECELL.position(position)).verdict == "unsolvable"


def test_a_deal_is_won_in_standard_notation():
    won, lost = solve_all(FREECELL.positions("1\n11982\n"), search="any")
    piles = {str(i): line.split() for i, line in enumerate(DEAL_1.splitlines(), 1)}
    game = read_position("1")
    assert_wins(Table(piles | {cell: [] for cell in "abcd"}), game.write_moves(won.path))
    assert all(game.heuristic(a) <= 1 + game.heuristic(b) for a, b in pairwise(won.path))
    assert lost.verdict == "unsolvable"


def test_a_drawn_state_reads_back():
    game, state = read_position("617"), read_position("617").start
    for _ in range(30):
        drawn = read_position(game.draw_state(state))
        steps = dict(game.successors(state))
        assert steps.keys() == dict(drawn.successors(drawn.start)).keys()
        if steps:
            state = min(steps.values(), key=game.greedy_score)
    assert state != game.start


def test_an_illegal_move_is_passed_on_as_written():
    assert [*read_position("1").read_moves("1a, 1B 12")] == ["6S-cell", "6D-cell", "12"]


def test_the_gaps_in_fc_solves_line_of_cells_keep_the_letters():
    assert [*read_position(ENDGAME).read_moves("b3")] == ["KH-column"]


@pytest.mark.parametrize(
    "text",
    [
        "#1",
        "ms1  # the first",
        "1, CELLS = 4",
        DEAL_1,
        DEAL_1.lower().replace("t", "10").replace(" ", ", "),
        DEAL_1.translate(str.maketrans("CDHS ", "♣♦♥♠\t")),
        f"# Deal 1\n{DEAL_1}cells=4",
        "Foundations: H-0 C-0 D-0 S-0\nFreecells:\n: " + DEAL_1.strip().replace("\n", "\n: "),
    ],
)
def test_spellings_of_one_deal(text):
    (puzzle,) = FREECELL.positions(text)
    deal = FREECELL.position("1")
    assert list(puzzle.successors(puzzle.start)) == list(deal.successors(deal.start))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0", "no deal 0"),
        (str(2**33), "from 1 to 8589934591"),
        ("1 cells=9", "from 0 to 8"),
        ("1 cells=two", "from 0 to 8"),
        (DEAL_1.replace("JD", "KD"), "KD appears 2 times"),
        (DEAL_1.replace("JD ", ""), "JD appears 0 times"),
        (DEAL_1.replace("JD", "JX"), "JX is not a card"),
        (DEAL_1.replace("6S\n", "6S "), "8 columns"),
        ("Foundations: H-A\n" + DEAL_1, "AH appears 2 times"),
        (ENDGAME + "cells=0", "do not fit"),
    ],
)
def test_bad_positions(text, cause):
    with pytest.raises(ValueError, match=cause):
        read_position(text)
