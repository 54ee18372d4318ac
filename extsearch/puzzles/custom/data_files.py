"""The files that a puzzle's functions read when they are called, as a part of its digest."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from xxhash import xxh3_128

from extsearch.puzzles.custom.function_text import FunctionText

_READERS = {"open", "read_text", "read_bytes", "load", "loadtxt", "genfromtxt", "fromfile"}
_WRITERS = {"print", "write", "writelines", "writer", "write_text", "write_bytes", "dump", "save"}
_WRITERS |= {"touch", "unlink", "remove"}
_WRITING_MODES = {"w", "wb", "w+", "a", "ab", "a+", "x", "r+"}


def reads_files(text: FunctionText) -> bool:
    """Not if it may write, since its file may then be a log."""
    writes = text.names & _WRITERS or text.strings & _WRITING_MODES
    return bool(text.names & _READERS) and not writes


def files_named(values: Iterable[Any], folder: Path) -> Iterator[bytes]:
    """The digests of the files that any of these values name."""
    for name in (value for value in values if isinstance(value, str | Path)):
        # Unlike Path.is_file, this raises no error for a string that is too long.
        if file := next(filter(os.path.isfile, [folder / name, Path(name)]), None):
            yield file_digest(file)


def file_digest(file: Path) -> bytes:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, xxh3_128).digest()


def relative_to(folder: Path, value: Any) -> Any:
    """A path inside the puzzle's folder as the way there, since the folder may move."""
    if isinstance(value, str | Path) and os.fspath(value).startswith(folder.anchor):
        for home in folder, folder.resolve():
            if Path(value).is_relative_to(home):
                return "path", Path(value).relative_to(home).as_posix()
    return value
