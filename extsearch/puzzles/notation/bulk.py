"""The native notation of many boards at once, for exports."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from extsearch.puzzles.notation import grid


def write_boards(
    cells: NDArray[Any], names: Sequence[str], blank: str, width: int, height: int
) -> list[str]:
    """A row of `cells` says where each of the named pieces is, counted row by row."""
    # A cell is one word: its name, zeros, and then the character that follows it.
    spelt = np.array([blank, *names], "S4").view("<u4")
    boards = np.full((len(cells), width * height), spelt[0])
    np.put_along_axis(boards, cells, spelt[1:], axis=1)
    after = grid.template("", width, height) + "\f"
    boards |= np.array([ord(character) << 24 for character in after], "<u4")
    return boards.tobytes().translate(None, b"\0").decode().split("\f")[:-1]
