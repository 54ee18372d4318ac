"""Moved to extsearch.puzzles.files."""

from extsearch.domain.built_in import Positions as Positions
from extsearch.puzzles.files import STDIN as STDIN
from extsearch.puzzles.files import Files as Files
from extsearch.puzzles.files import lines_of as lines_of
