"""One hash seed for every command that loads a user's file.

A list made from a set of strings has another order under each seed. That order is data of the
definition, so a store could not be resumed under another seed.
"""

import os
import sys
from pathlib import Path

import click

from extsearch.puzzles.custom.names import HASH_SEED
from extsearch_storage.system import restart


def fix_hash_seed(store: Path | None) -> None:
    """Start this command again under the seed, unless it has it. Call it before any I/O."""
    given = os.environ.get("PYTHONHASHSEED")
    context = click.get_current_context(silent=True)
    # A script that came on standard input cannot be run a second time.
    owns_process = context and context.obj and sys.argv[0] not in ("", "-")
    if given == HASH_SEED or not owns_process or (given and store and _began_under_own_seed(store)):
        return
    restart({"PYTHONHASHSEED": HASH_SEED})


def _began_under_own_seed(store: Path) -> bool:
    """Release 0.2.0 left the seed to the user."""
    from extsearch.api import inspect
    from extsearch.puzzles.registry import is_from_release_0_2

    with inspect(store) as run:
        return is_from_release_0_2(run.summary().problem)
