"""The `extsearch` command: its subcommands, and how failures become exit statuses."""

import atexit
import gc
import os
import signal
import sys
from importlib import import_module
from typing import Any

import click

from extsearch.cli.exits import BAD_INPUT, CLOSED_PIPE, INTERRUPTED, NO_RESOURCE
from extsearch.errors import InputError, ResourceError
from extsearch.puzzles.registry import BUILT_IN
from extsearch.views.escaping import printable
from extsearch_storage.errors import StoreError

_MODULES = {
    "run": "custom",
    "resume": "resume",
    "inspect": "stored",
    "verify": "stored",
    "stores": "stored",
    "compare": "compare",
    "deal": "deal",
    "check": "check",
    "hint": "hint",
    "replay": "replay",
    "check-puzzle": "custom",
}


class Commands(click.Group):
    def main(self, args: Any = None, *more: Any, **options: Any) -> Any:
        """The context's `obj` says whether the command is the whole process, and no caller's."""
        return super().main(args, *more, **{"obj": args is None, **options})

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*BUILT_IN, *_MODULES]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in BUILT_IN:
            from extsearch.cli.solve import solving_command

            return solving_command(cmd_name)
        if cmd_name not in _MODULES:
            return None
        return getattr(
            import_module(f"{__name__}.{_MODULES[cmd_name]}"), cmd_name.replace("-", "_")
        )

    def invoke(self, ctx: click.Context) -> Any:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # for the flush at exit
            ctx.exit(CLOSED_PIPE)
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)
        except (InputError, StoreError, ResourceError, OSError, MemoryError) as error:
            click.echo(printable(f"Error: {str(error) or 'out of memory'}"), err=True)
            ctx.exit(BAD_INPUT if isinstance(error, InputError) else NO_RESOURCE)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="extsearch")
def main() -> None:
    """Find shortest solutions of puzzles, or prove that there are none, beyond the size of RAM.

    \b
    Examples:
      extsearch deal 2 | extsearch gaps
      echo 8 6 7 2 5 4 3 0 1 | extsearch tiles
      extsearch gaps deals.txt --store run1 -t 60; extsearch resume run1
    """
    # Nothing here multiplies matrices, and OpenBLAS's idle threads slow the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(100_000)  # importing Numba would otherwise set off many full collections
    atexit.register(gc.freeze)  # and the last ones would take a tenth of a short run
