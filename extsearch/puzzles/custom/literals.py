"""A user's state as text that is the same in every process, and back."""

import ast
import dataclasses
from typing import Any


def write_literal(value: Any) -> str:
    """Like repr, but with each set in order, wherever it is nested."""
    name = type(value).__name__
    if isinstance(value, frozenset):
        return f"frozenset([{', '.join(sorted(map(write_literal, value)))}])"
    if type(value) is tuple:
        return f"({', '.join(map(write_literal, value))}{',' * (len(value) == 1)})"
    if dataclasses.is_dataclass(value):
        fields = [field.name for field in dataclasses.fields(value) if field.repr]
    else:
        fields = getattr(value, "_fields", [])  # of a named tuple
    if not fields:
        return repr(value)
    return f"{name}({', '.join(f'{f}={write_literal(getattr(value, f))}' for f in fields)})"


def read_literal(text: str) -> Any:
    """A Python literal, which may hold frozensets. Nothing in the text is run."""
    return _value_of(ast.parse(text.strip(), mode="eval").body)


def _value_of(node: ast.expr) -> Any:
    match node:
        case ast.Call(ast.Name("frozenset"), []):
            return frozenset()
        case ast.Call(ast.Name("frozenset"), [ast.List(parts) | ast.Set(parts)]):
            return frozenset(map(_value_of, parts))
        case ast.Tuple(parts):
            return tuple(map(_value_of, parts))
    return ast.literal_eval(node)
