"""The names that people give to boards and rows, and which of them mean a start or a goal."""

import re
from enum import Enum, auto
from functools import lru_cache


class Role(Enum):
    NONE = auto()
    START = auto()
    START_BY_TILE = auto()  # Burns' format, which lists the place of each tile
    GOAL = auto()
    GOAL_IF_AWAITED = auto()  # a word such as "End", which means a goal only after a start
    SECOND_ON_LINE = auto()  # of two boards with no names: a goal, or another position


STARTS = (Role.START, Role.START_BY_TILE)

_ROLES = (
    dict.fromkeys(("start", "starting", "initial", "init", "source", "from"), Role.START)
    | dict.fromkeys(("goal", "target"), Role.GOAL)
    | dict.fromkeys(("end", "final", "finish", "solved", "desired", "to"), Role.GOAL_IF_AWAITED)
)
_FILLERS = frozenset(
    "the i of for each state board puzzle position configuration config "  # noqa: SIM905
    "grid matrix node tile layout enter test case problem instance".split()
)
_WORD = re.compile("[A-Z]?[a-z]+|[A-Z]+")  # also within snake_case and camelCase
_ROW_LABEL = re.compile(
    r"""\W*?(?:row|line|r)\ ?\d\d?\b[:.)]?\ ?[,;\t|]?       # Row 1
      | \s*\d{1,7}(?::|\)|\.(?=\s+[^\s.]+(?:[\s,]|$)))(?=\s)  # 1:  1)  1. but not the floats 1. 2.
      | \s*\d[.):]\s*$""",
    re.IGNORECASE | re.VERBOSE,
)
_NUMPY = re.compile(r"\b(?:np\.|numpy\.)?array(?=\()|, *dtype=[\w.]+")
_NAME = r"[^\W\d]\w*(?:[ -][^\W\d]+){0,8}(?: \#?\d+(?: [^\W\d]+){0,2})?"
_LABEL = re.compile(rf"""\b({_NAME})(?:\ \(\w+\))?["'*]*\s*[:=]""")
_LEADING_WORDS = re.compile(r"[^\w{]*((?:[^\W\d]{2,}\b ?)+)[,;|]?")


@lru_cache(maxsize=1024)
def role_of(name: str) -> Role:
    words = [word.lower().removesuffix("s") for word in _WORD.findall(name)]
    telling = [word for word in words if word not in _FILLERS]
    role = _ROLES.get(telling[0], Role.NONE) if len(telling) == 1 else Role.NONE
    return Role.START_BY_TILE if role is Role.START and words[-2:] == ["each", "tile"] else role


def role_of_title(line: str) -> Role:
    """`Goal:` labels the board below, but `Goal: 20 moves` is a remark."""
    name, _, remark = line.partition(":")
    return Role.NONE if any(map(str.isalnum, remark)) else role_of(name)


def role_of_comment(line: str) -> Role:
    """`# start` and `# goal` label a pair, but a comment alone takes no board out of a list."""
    role = role_of_title(line)
    return Role.GOAL_IF_AWAITED if role is Role.GOAL else role


def without_row_label(line: str) -> str:
    """Spaces take the place of that and of NumPy's `array`, which keeps columns aligned."""
    line = _NUMPY.sub(lambda call: " " * len(call[0]), line)
    label = _ROW_LABEL.match(line)
    return " " * label.end() + line[label.end() :] if label else line


def leading_label(line: str) -> tuple[str, str]:
    """The name that heads a line, as in `easy:`, `board =` or just `Goal`, and the rest."""
    label = _LABEL.match(line, len(line) - len(line.lstrip(" \t*->\"'")))
    if not label and (label := _LEADING_WORDS.match(line)) and role_of(label[1]) is Role.NONE:
        label = None
    return (label[1], " " * label.end() + line[label.end() :]) if label else ("", line)


def labelled_parts(line: str) -> list[tuple[str, str]]:
    """The line cut at every label: each name with its text. The first has no name."""
    pieces = ["", *_LABEL.split(line)]
    return list(zip(pieces[::2], pieces[1::2], strict=True))
