"""From a Python file, or a shipped puzzle's name, to its puzzle or its family of positions."""

import linecache
import sys
from functools import cache
from importlib import import_module
from importlib.util import decode_source
from os import PathLike, fspath
from pathlib import Path
from types import ModuleType
from typing import Any

from extsearch.errors import InputError
from extsearch.puzzles.custom.family import Family, define
from extsearch.puzzles.custom.names import SHIPPED, is_shipped
from extsearch.puzzles.custom.users_code import users_code


def load_puzzle(path: str | PathLike[str]) -> Any:
    """Run a Python file, or take a shipped puzzle. Gives an OwnPuzzle, or a Family of them."""
    if is_shipped(path):
        return load_shipped(fspath(path))
    try:
        source = decode_source(Path(path).read_bytes())
    except FileNotFoundError:
        raise InputError(f"{path} is no file, and none of {', '.join(SHIPPED)}") from None
    except (OSError, SyntaxError, UnicodeError) as error:
        raise InputError(f"{path} cannot be read as Python source: {error}") from None
    return run_source(source, fspath(path), str(Path(path).absolute()))


@cache
def load_shipped(name: str) -> Family:
    module = import_module(f"extsearch.puzzles.shipped.{name.replace('-', '_')}")
    return Family(module, name, (load_shipped, (name,)), is_shipped=True)


def run_source(source: str, path: str, file: str) -> Any:
    """Messages name the `path` as it was typed, and the code sees `file` as its `__file__`."""
    module = sys.modules["extsearch_puzzle"] = ModuleType("extsearch_puzzle")
    module.__file__ = file
    if (folder := str(Path(file).resolve().parent)) not in sys.path:
        sys.path.append(folder)  # for the modules beside it
    # The compiler reads the text that ran, even if the file is edited or on another machine.
    linecache.cache[path] = (len(source), None, source.splitlines(keepends=True), path)
    with users_code():
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    return define(module, Path(path).name, (run_source, (source, path, file)))
