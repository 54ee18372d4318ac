"""`extsearch check`: are these moves legal, and do they win?"""

from itertools import chain, islice
from typing import Any

import click

import extsearch
from extsearch.cli import exits
from extsearch.cli.games import Games, game_command
from extsearch.errors import InputError
from extsearch.puzzles.files import STDIN
from extsearch.views.escaping import printable


@game_command
def check(**arguments: Any) -> None:
    """Test whether moves are legal and win.

    BOARD is a file of positions, or - for standard input. It is left out for a --puzzle that has
    no `read_position`. MOVES are moves, or a file with moves or the solver's output; without them,
    standard input is read. The exit status is 0 if every position is won, and 1 if not.

    \b
    Examples:
      extsearch check deal.txt 4d 8d 6c 2s1
      extsearch gaps deal.txt | extsearch check deal.txt
      extsearch check boards.txt solutions.json --goal spiral
      extsearch check --puzzle sokoban level.xsb dlUrrrdLullddrUluRuulDrddrruLdlUU
    """
    given = Games(**arguments)
    if given.board == STDIN and list(given.moves) in ([], [STDIN]):
        raise click.UsageError("the board is on standard input, so give the moves as arguments")
    games = given.paired()
    head, status = list(islice(games, 2)), exits.DECIDED
    for number, puzzle, answer in chain(head, games):
        prefix = f"Position {number}: " if len(head) > 1 else ""
        if isinstance(puzzle, InputError) or answer is None:
            cause = puzzle if isinstance(puzzle, InputError) else "no moves were given"
            click.echo(printable(f"{prefix or 'Error: '}{cause}"), err=True)
            status = exits.BAD_INPUT
            continue
        if answer.moves is None:
            won, report = False, f"No moves to check ({answer.verdict})"
        else:
            checked = extsearch.check(puzzle, answer.moves)
            won, report = checked.won, str(checked)
        click.echo(printable(prefix + report))
        status = max(status, exits.DECIDED if won else exits.REJECTED)
    raise click.exceptions.Exit(status)
