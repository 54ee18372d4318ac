"""The command that solves the positions of a built-in puzzle."""

from typing import Any

import click

from extsearch.cli.board_options import files_argument, reading_options
from extsearch.cli.running import solve_positions
from extsearch.cli.search_options import method_options, resource_options
from extsearch.puzzles.files import Files, positions_in
from extsearch.puzzles.registry import built_in


def solving_command(kind: str) -> click.Command:
    puzzle_class = built_in(kind)

    @click.command(kind, help=puzzle_class.command_help)
    @files_argument
    @reading_options(puzzle_class.options)
    @method_options(puzzle_class.heuristics)
    @resource_options
    def solve(files: Files, **options: Any) -> None:
        reading = {option.name: options.pop(option.name) for option in puzzle_class.options}
        solve_positions(files, positions_in(files, puzzle_class.reader(reading)), **options)

    return solve
