"""`extsearch deal`: numbered boards in native notation."""

import re
from collections.abc import Callable
from itertools import chain

import click
from click.core import ParameterSource

from extsearch.cli.board_options import parsed_by, reading_options
from extsearch.puzzles.gaps.moon import GAMES
from extsearch.puzzles.gaps.puzzle import RULES_OPTION
from extsearch.puzzles.gaps.rules import WIDTHS
from extsearch.puzzles.tiles.notation import read_size
from extsearch.puzzles.tiles.puzzle import GOAL_OPTION, Tiles, goal_text

LONGEST_SCRAMBLE = 100_000


def _ranges(ctx: click.Context, param: click.Parameter, words: tuple[str, ...]) -> list[range]:
    ranges = []
    for word in " ".join(words).replace(",", " ").split():
        found = re.fullmatch(r"#?(\d{1,20})(?:(?:-|\u2013|\.\.)(\d{1,20}))?", word)
        if not found:
            raise click.BadParameter(f"{word!r} is not a number or a range, such as 7 or 1-100")
        first, last = int(found[1]), int(found[2] or found[1])
        if not 1 <= first <= last:
            raise click.BadParameter(f"{word!r}: deals are numbered from 1, and ranges run upwards")
        ranges.append(range(first, last + 1))
    if not ranges:
        raise click.MissingParameter(ctx=ctx, param=param)
    return ranges


@click.command()
@click.argument("numbers", nargs=-1, required=True, callback=_ranges)
@click.option(
    "--game",
    type=click.Choice(GAMES, case_sensitive=False),
    default=GAMES[0],
    show_default=True,
    help="Gaps: Blue Moon and Red Moon have the aces in column 1.",
)
@click.option(
    "--columns",
    type=click.IntRange(WIDTHS[0], WIDTHS[-1]),
    default=WIDTHS[-1],
    metavar="N",
    help="Gaps: a narrower board, without the ranks above N.",
)
@click.option(
    "--tiles",
    callback=parsed_by(read_size),
    metavar="WxH",
    help="Deal solvable sliding-tile boards.",
)
@click.option(
    "--scramble",
    type=click.IntRange(0, LONGEST_SCRAMBLE),
    metavar="K",
    help="Start from the goal and take back K random moves.",
)
@reading_options([RULES_OPTION, GOAL_OPTION])
@click.pass_context
def deal(
    ctx: click.Context,
    numbers: list[range],
    game: str,
    columns: int,
    tiles: tuple[int, int] | None,
    scramble: int | None,
    rules: str,
    goal: str,
) -> None:
    """Print numbered deals. A number always gives the same board.

    Gaps deals are those of PySolFC.

    \b
    Examples:
      extsearch deal 7
      extsearch deal 1-100 --columns 8 | extsearch gaps
      extsearch deal 7 --game blue-moon | extsearch gaps
      extsearch deal 1 --scramble 20
      extsearch deal 1-10 --tiles 4x4 | extsearch tiles
    """
    for name in ("game", "columns", "rules") if tiles else ("goal",):
        if ctx.get_parameter_source(name) is not ParameterSource.DEFAULT:
            raise click.UsageError(f"--{name} {'does not go with' if tiles else 'needs'} --tiles")
    if scramble is not None and game != GAMES[0]:
        raise click.UsageError(f"--scramble does not go with --game {game}")
    if tiles:
        write = _tiles_dealer(tiles, goal, scramble)
    else:
        write = _gaps_dealer(game, columns, rules, scramble)
    for index, number in enumerate(chain.from_iterable(numbers)):
        click.echo(("\n" if index else "") + write(number))


def _gaps_dealer(game: str, columns: int, rules: str, moves: int | None) -> Callable[[int], str]:
    from extsearch.puzzles.gaps import deals
    from extsearch.puzzles.gaps.notation import write_board

    if moves is None:
        return lambda number: write_board(deals.deal(number, columns, game))
    return lambda number: write_board(deals.scramble(number, moves, columns, rules))


def _tiles_dealer(size: tuple[int, int], goal: str, moves: int | None) -> Callable[[int], str]:
    from extsearch.puzzles.tiles import deals

    width, height = size
    puzzle = Tiles(tuple(range(width * height)), goal_text(goal, size), size)
    if moves is None:
        return lambda number: puzzle.write(deals.deal(number, puzzle.goal, width))
    return lambda number: puzzle.write(deals.scramble(number, moves, puzzle.goal, width))
