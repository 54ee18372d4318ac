"""`extsearch check`: are these moves legal, and do they win?"""

from itertools import chain, islice
from typing import Any

import click

from extsearch.cli import exits
from extsearch.cli.answers import read_answers
from extsearch.cli.board_options import goal_option, rules_option, size_option
from extsearch.cli.boards import STDIN
from extsearch.cli.games import paired, position_option, read_either
from extsearch.domain.puzzle import Puzzle
from extsearch.errors import IllegalMove, InputError


@click.command()
@click.argument("board", type=click.Path(allow_dash=True))
@click.argument("moves", nargs=-1)
@rules_option
@goal_option
@size_option
@position_option
@click.pass_context
def check(
    ctx: click.Context,
    board: str,
    moves: tuple[str, ...],
    rules: str,
    goal: str,
    size: tuple[int, int] | None,
    position: int | None,
) -> None:
    """Test whether moves are legal and win.

    BOARD is a file of Gaps or sliding-tile positions, or - for standard input. MOVES are moves,
    or a file with moves or the solver's output; without them, standard input is read. The exit
    status is 0 if every position is won, and 1 if not.

    \b
    Examples:
      extsearch check deal.txt 4d 8d 6c 2s1
      extsearch gaps deal.txt | extsearch check deal.txt
      extsearch check boards.txt solutions.json --goal spiral
    """
    if board == STDIN and moves in ((), (STDIN,)):
        raise click.UsageError("the board is on standard input, so give the moves as arguments")
    games = paired(read_either(board, rules, goal, size), read_answers(moves), position)
    head = list(islice(games, 2))
    status = exits.DECIDED
    for number, puzzle, answer in chain(head, games):
        prefix = f"Position {number}: " if len(head) > 1 else ""
        if isinstance(puzzle, InputError) or answer is None:
            cause = puzzle if isinstance(puzzle, InputError) else "no moves were given"
            click.echo(f"{prefix or 'Error: '}{cause}", err=True)
            status = exits.BAD_INPUT
            continue
        if answer.moves is None:
            won, report = False, f"No moves to check ({answer.verdict})"
        else:
            won, report = _judge(puzzle, answer.moves)
        click.echo(prefix + report)
        status = max(status, exits.DECIDED if won else exits.REJECTED)
    ctx.exit(status)


def _judge(puzzle: Puzzle[Any], moves: list[str]) -> tuple[bool, str]:
    """Whether the moves win, and a report that shows the board where they do not."""
    from extsearch.views.playthrough import outcome, states

    state = puzzle.start
    try:
        for after in states(puzzle, moves):
            state = after
    except IllegalMove as fault:
        return False, f"{fault}\n{puzzle.draw(state)}"
    if puzzle.is_goal(state):
        return True, outcome(True, len(moves))
    return False, f"{outcome(False, len(moves))}\n{puzzle.draw(state)}"
