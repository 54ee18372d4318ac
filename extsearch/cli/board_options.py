"""The options that say which puzzle a board belongs to."""

import click

from extsearch.errors import InputError
from extsearch.puzzles.gaps.rules import RULES


class SizeType(click.ParamType):
    name = "WxH"

    def convert(
        self, value: str, param: click.Parameter | None, ctx: click.Context | None
    ) -> tuple[int, int]:
        from extsearch.puzzles.tiles.notation import read_size

        try:
            return read_size(value)
        except InputError as error:
            self.fail(str(error), param, ctx)


rules_option = click.option(
    "--rules",
    type=click.Choice(RULES, case_sensitive=False),
    default=RULES[0],
    show_default=True,
    help="Gaps: with 'locked' a 2 in column 1 never moves; with 'fixed' each suit has its row.",
)
goal_option = click.option(
    "--goal",
    default="ordered",
    show_default=True,
    help="Tiles: ordered, blank-first, spiral, a board, or a file that holds one.",
)
size_option = click.option(
    "--size",
    type=SizeType(),
    metavar="WxH",
    help="Tiles: width and height, for a board on one line that is not square.",
)
