"""Slips that Python lets pass, and that would end as "No solution"."""

import ast
import traceback
from collections.abc import Iterable, Sequence
from functools import lru_cache
from types import CodeType
from typing import Any

from extsearch.errors import InputError
from extsearch.puzzles.custom.function_text import syntax_trees


def refuse_missing_results(rules: Any) -> None:
    for name in "successors", "is_goal":
        code = getattr(getattr(rules, name, None), "__code__", None)
        if code and _forgets_its_result(code):
            raise InputError(
                f"{code.co_filename}, line {code.co_firstlineno}: {name} neither returns nor "
                "yields anything"
            )


@lru_cache(maxsize=256)
def _forgets_its_result(code: CodeType) -> bool:
    """A body of `pass` or `...` is meant to have none."""
    nodes = [node for tree in syntax_trees(code) for node in ast.walk(tree)]
    results = ast.Return, ast.Yield, ast.YieldFrom, ast.Raise, ast.Lambda
    does_work = any(isinstance(node, ast.Call | ast.Compare) for node in nodes)
    return does_work and not any(isinstance(node, results) for node in nodes)


class _MetTuple(Exception):
    pass


class _WatchedState(list[int]):
    def __eq__(self, other: object) -> bool:
        if isinstance(other, tuple):
            raise _MetTuple
        return super().__eq__(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __getitem__(self, at: Any) -> Any:
        part = super().__getitem__(at)
        return _WatchedState(part) if isinstance(at, slice) else part


def refuse_tuple_goals(rules: Any, states: Iterable[Sequence[int]]) -> None:
    for state in states:
        try:
            rules.is_goal(_WatchedState(state))
        except _MetTuple as error:
            call = traceback.extract_tb(error.__traceback__)
            line = next(frame for frame in reversed(call) if frame.filename != __file__)
            raise InputError(
                f"{line.filename}, line {line.lineno}: with state_fields a state is a list, and "
                "never equals a tuple: compare it with a list, or take tuple() of it"
            ) from None
        except (Exception, SystemExit):
            return  # the search reports a fault of the rules, if it meets it
