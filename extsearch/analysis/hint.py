"""Which moves win from here, and which move lost the game. docs/hints.md is the manual."""

import shutil
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from extsearch.analysis.advice import Advice, Hint, Mistake
from extsearch.analysis.move_names import Moves, named_moves
from extsearch.analysis.outlook import Choice, Outlook, Step
from extsearch.api import solve
from extsearch.domain.puzzle import Puzzle
from extsearch.domain.replay import lines_of_play
from extsearch.events import Event, Iteration, Kept, Listener
from extsearch.puzzles.registry import as_puzzle
from extsearch.runs.settings import Settings
from extsearch.views.notebook import Audience
from extsearch.views.playthrough import in_words
from extsearch.views.report import NO_REDEAL


def hint(
    puzzle: Any,
    moves: Moves | None = None,
    *,
    shortest: bool = False,
    time_limit: float | None = None,
    memory: int | str | None = None,
    disk: int | str | None = None,
    threads: int | None = None,
    on_event: Listener | None = None,
) -> Hint:
    """Play the moves, and say of each move that is legal then whether it wins.

    `shortest` also finds in how many moves. The time limit is for the whole answer.
    """
    Settings(time_limit, memory, disk, threads)  # refuses a wrong one even if nothing is searched
    puzzle = as_puzzle(puzzle)
    played = named_moves(moves or (), puzzle)
    history = [
        [Step("", line.state, 0) for line in lines] for lines in lines_of_play(puzzle, played)
    ]
    with Audience(on_event) as audience:
        on_event = partial(_pass_on, audience.event)
        search = partial(solve, memory=memory, disk=disk, threads=threads, on_event=on_event)
        outlook = Outlook(puzzle, search, time_limit)
        answer = _next_moves(puzzle, outlook, history[-1], len(played), shortest)
        if answer.verdict == "unsolvable":
            answer = _with_mistake(answer, puzzle, outlook, history, played)
    has_loss = "unsolvable" in [answer.verdict, *(each.verdict for each in answer.moves)]
    return replace(answer, notes=outlook.notes + [NO_REDEAL] * (has_loss and puzzle.kind == "gaps"))


def _pass_on(listener: Listener, event: Event) -> None:
    """One of a hint's many searches is not worth resuming, nor are its iterations worth telling."""
    if isinstance(event, Kept):
        shutil.rmtree(event.store)
    elif not isinstance(event, Iteration):
        listener(event)


def _choices(puzzle: Puzzle[Any], position: Choice) -> dict[str, list[Step]]:
    choices = defaultdict(list)
    for before in position:
        for step in puzzle.successors(before.state):
            choices[step[0]].append(Step(*step))
    return choices


def _next_moves(
    puzzle: Puzzle[Any], outlook: Outlook, position: Choice, played: int, shortest: bool
) -> Hint:
    choices, state = _choices(puzzle, position), position[0].state
    # The verdicts come first, since they matter more if the time runs out.
    for with_lengths in (False, True) if shortest else (False,):
        outlook.settle([position], with_lengths)
        outlook.settle(list(choices.values()), with_lengths)

    def advice(move: str, choice: Choice) -> Advice:
        win = outlook.best_win(choice) if shortest and outlook.is_settled(choice, True) else None
        cost, length = win or (None, None)
        return Advice(move, outlook.verdict(choice), length, cost, in_words(puzzle, state, move))

    moves = [advice(move, choice) for move, choice in choices.items()]
    can_win = any(each.verdict == "solved" for each in moves)
    return Hint(
        verdict="solved" if can_win else outlook.verdict(position),
        moves=moves,
        played=played,
        board=puzzle.draw(state),
        is_won=any(puzzle.is_goal(step.state) for step in position),
        is_complete=all(outlook.is_settled(each, shortest) for each in choices.values()),
    )


def _with_mistake(
    answer: Hint,
    puzzle: Puzzle[Any],
    outlook: Outlook,
    history: Sequence[Choice],
    played: Sequence[str],
) -> Hint:
    """A lost game stays lost, so bisection finds the move that lost it."""
    winnable, lost = -1, len(played)  # after so many moves
    while lost - winnable > 1:
        middle = (winnable + lost) // 2
        outlook.settle([history[middle]])
        match outlook.verdict(history[middle]):
            case "solved":
                winnable = middle
            case "unsolvable":
                lost = middle
            case "aborted":
                return replace(answer, lost_by=lost, is_complete=False)
    if lost == 0:
        return replace(answer, lost_at=0, lost_by=0)
    choices, state = _choices(puzzle, history[winnable]), history[winnable][0].state
    wins = {move: win for move, choice in choices.items() if (win := outlook.best_win(choice))}
    instead = min(wins, key=wins.__getitem__, default=None)  # none only in a game that was won
    move = played[winnable]
    mistake = Mistake(
        move, in_words(puzzle, state, move), in_words(puzzle, state, instead) if instead else ""
    )
    return replace(answer, lost_at=lost, lost_by=lost, instead=instead, mistake=mistake)
