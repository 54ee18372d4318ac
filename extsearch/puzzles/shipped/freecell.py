"""FreeCell, one card at a time. Safe cards go home by themselves, at no cost."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from pysol_cards.random import LCRandom31

RANKS, SUITS, CELL_LETTERS, COLUMN_DIGITS = "A23456789TJQK", "CDSH", "abcdefgi", "12345678"
# A card is 4 * rank + suit, both from 0, and red if odd. It rests on a support: a card, or these.
FOUNDATIONS, CELLS, BASES = 52, 56, 57
NAMES = [rank + suit for rank in RANKS for suit in SUITS] + ["home"] * 4 + ["cell", "column"]
# The six places of a card. Its parents are the two cards that it may be put on.
HOME, IN_CELL, AT_BASE, ON_PARENT, ON_OTHER_PARENT, AS_DEALT = range(6)

comment_pattern = r"#(?!\d).*"
one_line_pattern = r"(?:#|ms)?(\d+)(?:\W*cells\b.*)?"

State = list[int]  # the place of each card, so that columns and cells have no order


class FreeCell:
    greedy_weight = 0.5

    def __init__(self, piles: dict[str, list[int]], cells: int):
        self.state_fields, self.start, self.cells = [6] * 52, [HOME] * 52, cells
        # Where each card is in standard notation, and where a move to each other target may go.
        self.pile_of = {"home": "h", "cell": CELL_LETTERS[:cells], "column": COLUMN_DIGITS}
        self.supports = []  # for each card and place
        for card in range(52):
            parent = 4 * (card // 4 + 1) + 1 - card % 2  # a rank up, in the other colour
            self.supports.append([FOUNDATIONS + card % 4, CELLS, BASES, parent, parent + 2, BASES])
        self.blockers = []  # dealt above a lower card of their suit, so they need a paid move
        for pile, cards in piles.items():
            support = BASES if pile in COLUMN_DIGITS else CELLS
            for height, card in enumerate(cards):
                self.pile_of[NAMES[card]], self.supports[card][AS_DEALT] = pile, support
                self.start[card], support = self.supports[card].index(support), card
                if any(lower in cards[:height] for lower in range(card % 4, card, 4)):
                    self.blockers.append(card)
        self.settle(self.start, self.loads(self.start))

    def loads(self, state: State) -> list[int]:
        load = [0] * 58  # the number of cards that rest on each support
        for card in range(52):
            load[self.supports[card][state[card]]] += 1
        return load

    def moves(self, state: State, load: list[int]) -> Iterator[tuple[int, int]]:
        for card in range(52):
            if load[card] == 0 and state[card] != HOME:
                if load[FOUNDATIONS + card % 4] == card // 4:
                    yield card, HOME
                if load[CELLS] < self.cells and state[card] != IN_CELL:
                    yield card, IN_CELL
                if load[BASES] < 8 and state[card] != AT_BASE:
                    yield card, AT_BASE
                for place in (ON_PARENT, ON_OTHER_PARENT):
                    parent = self.supports[card][place]
                    if parent < 52 and load[parent] == 0 and state[parent] > IN_CELL:
                        yield card, place

    def successors(self, state: State) -> Iterator[tuple[str, State]]:
        load = self.loads(state)
        for card, place in self.moves(state, load):
            child = state.copy()
            if place == HOME or is_safe(self.supports[card][state[card]], load):
                self.settle(child, self.put(card, place, child, load.copy()))
            else:
                child[card] = place
            yield f"{NAMES[card]}-{NAMES[self.supports[card][place]]}", child

    def put(self, card: int, place: int, state: State, load: list[int]) -> list[int]:
        load[self.supports[card][state[card]]] -= 1
        load[self.supports[card][place]] += 1
        state[card] = place
        return load

    def settle(self, state: State, load: list[int]) -> None:
        suit = 0
        while suit < 4:
            card = 4 * load[FOUNDATIONS + suit] + suit
            suit += 1
            if is_safe(card, load) and not load[card]:
                self.put(card, HOME, state, load)
                suit = 0  # look at every suit again

    def is_goal(self, state: State) -> bool:
        return state[48] == state[49] == state[50] == state[51] == HOME

    def heuristic(self, state: State) -> int:
        return sum(state[card] == AS_DEALT for card in self.blockers)

    def greedy_score(self, state: State) -> int:
        """Charges for disorder and for room in use. The weights were tuned on random deals."""
        load = self.loads(state)
        score = 4 * load[CELLS] + 2 * (max(load[FOUNDATIONS:CELLS]) - min(load[FOUNDATIONS:CELLS]))
        for top in range(52):
            card = top if load[top] == 0 and state[top] != HOME else BASES
            above = put_above = 0
            while card < 52:  # down the pile
                support, is_as_dealt = self.supports[card][state[card]], state[card] == AS_DEALT
                wait = card // 4 - load[FOUNDATIONS + card % 4]  # cards that go home before it
                score += 4 + 5 * is_as_dealt + (support < card)
                score += 2 * above * (wait == 0) + 2 * put_above // (1 + wait)
                score += 7 - card // 8 if support == BASES else 0  # high cards make good bases
                card, above, put_above = support, above + 1, put_above + (not is_as_dealt)
        return score

    def write_moves(self, path: list[State]) -> str:
        pile_of, words = self.pile_of.copy(), []
        for state, after in pairwise(path):
            name = next(name for name, child in self.successors(state) if child == after)
            words.append(spellings(name, state, pile_of)[0])
            pile_of[name[:2]] = words[-1][1]
        return " ".join(words)

    def read_moves(self, text: str) -> Iterator[str]:
        pile_of, state = self.pile_of.copy(), self.start
        for word in re.findall(r"\w+", text.lower()):
            steps = self.successors(state)
            legal = {each: step for step in steps for each in spellings(step[0], state, pile_of)}
            name, state = legal.get(word, (word, state))  # `check` reports an illegal one
            pile_of[name[:2]] = word[1:]
            yield name

    def draw_state(self, state: State) -> str:
        def on(support: int) -> list[str]:
            cards = (card for card in range(52) if self.supports[card][state[card]] == support)
            return [" ".join([NAMES[card], *on(card)]) for card in cards]

        homes = (f"{SUITS[i]}-{('0' + RANKS)[len(on(FOUNDATIONS + i))]}" for i in range(4))
        columns = [*sorted(on(BASES), key=lambda cards: self.pile_of[cards[:2]]), *[""] * 8][:8]
        head = f"Foundations: {' '.join(homes)}\nFreecells: {' '.join(on(CELLS))}"
        return "\n: ".join([head, *columns])


def spellings(name: str, state: State, pile_of: dict[str, str]) -> list[str]:
    """A move in standard notation, such as 3a. Any empty cell or column will do."""
    card, target = name.split("-")
    if target not in ("cell", "column"):
        return [pile_of[card] + pile_of[target]]
    taken = [pile_of[NAMES[other]] for other in range(52) if IN_CELL <= state[other] <= AT_BASE]
    return [pile_of[card] + pile for pile in pile_of[target] if pile not in taken]


def is_safe(card: int, load: list[int]) -> bool:
    rank, suit = card // 4, card % 4
    if card >= 52 or load[FOUNDATIONS + suit] != rank:
        return False
    other_colour = min(load[FOUNDATIONS + (suit ^ 1)], load[FOUNDATIONS + (suit ^ 3)])
    return other_colour >= rank - 1 and load[FOUNDATIONS + (suit ^ 2)] >= rank - 2


def read_position(text: str) -> FreeCell:
    text, cells = [*re.split(r"(?i)\bcells *= *", text, maxsplit=1), "4"][:2]
    if not re.fullmatch(r"[0-8]\s*", cells):
        raise ValueError(f"cells= goes last, with a number from 0 to 8, not {cells!r}")
    if deal := re.fullmatch(one_line_pattern, text.strip(", \t\n"), re.IGNORECASE):
        if not 1 <= int(deal[1]) < 2**33:
            raise ValueError(f"there is no deal {deal[1]}: they run from 1 to {2**33 - 1}")
        cards = LCRandom31(int(deal[1])).shuffle([rank + suit for rank in RANKS for suit in "CDHS"])
        text = "\n".join(" ".join(cards[51 - column :: -8]) for column in range(8))
    text = text.upper().replace("10", "T").translate(str.maketrans("♣♦♠♥,;", SUITS + "  "))
    home, in_cells, columns = [], {}, []
    for label, _, words in (line.rpartition(":") for line in text.strip().splitlines()):
        if "FOUND" in label:
            for suit, rank in re.findall(rf"([{SUITS}])-([{RANKS}])", words):
                home += [lower + suit for lower in RANKS[: RANKS.index(rank) + 1]]
        elif "F" in label:  # fc-solve writes an empty cell as - or as four spaces
            slots = zip(CELL_LETTERS, re.findall(r"\S+| {4}", words), strict=False)
            in_cells = {letter: [word] for letter, word in slots if word.strip("- ")}
        else:
            columns.append(words.split())
    if (count := len(columns)) != 8:
        raise ValueError(f"write a deal's number, or 8 columns (: if empty), not {count} lines")
    piles = in_cells | dict(zip(COLUMN_DIGITS, columns, strict=True))
    found, deck = Counter(sum(piles.values(), home)), Counter(NAMES[:52])
    for name in (found - deck) + (deck - found):
        fault = f"appears {found[name]} times" if name in deck else "is not a card"
        raise ValueError(f"{name} {fault}")
    if len(in_cells) > int(cells):
        raise ValueError(f"{len(in_cells)} cards do not fit in {cells} cells")
    return FreeCell({pile: [*map(NAMES.index, row)] for pile, row in piles.items()}, int(cells))
