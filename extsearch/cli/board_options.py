"""The arguments and options that say which positions to read, and how."""

from collections.abc import Callable, Iterable
from typing import Any

import click

from extsearch.domain.built_in import Option
from extsearch.errors import InputError

files_argument = click.argument(
    "files", nargs=-1, type=click.Path(exists=True, dir_okay=False, allow_dash=True)
)


def reading_options(options: Iterable[Option]) -> Callable[[Any], Any]:
    """Gives a command these options of built-in puzzles."""

    def decorate(command: Any) -> Any:
        for option in reversed(list(options)):
            command = click.option(
                f"--{option.name}",
                type=click.Choice(option.choices, case_sensitive=False) if option.choices else str,
                callback=parsed_by(option.parse) if option.parse else None,
                default=option.default,
                show_default=True,
                metavar=option.metavar,
                help=option.help,
            )(command)
        return command

    return decorate


def parsed_by(parse: Callable[[str], Any]) -> Callable[..., Any]:
    """An option's callback."""

    def callback(ctx: click.Context, param: click.Parameter, text: str | None) -> Any:
        try:
            return None if text is None else parse(text)
        except InputError as error:
            raise click.BadParameter(str(error)) from None

    return callback
