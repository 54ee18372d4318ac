"""A user's state as text that is the same in every process, and back."""

import ast
import dataclasses
from collections.abc import Iterable
from enum import Enum
from typing import Any


def write_literal(value: Any) -> str:
    """Like repr, but with each set in order, and with nothing that cannot be read back."""
    kind: Any = type(value)
    if isinstance(value, Enum):
        is_named = value.name in kind.__members__
        return f"{kind.__name__}.{value.name}" if is_named else f"{kind.__name__}({value.value})"
    if _is_record(kind):
        fields = getattr(kind, "_fields", None) or [
            f.name for f in dataclasses.fields(kind) if f.init
        ]
        parts = (f"{field}={write_literal(getattr(value, field))}" for field in fields)
        return f"{kind.__name__}({', '.join(parts)})"
    if isinstance(value, frozenset):
        return f"frozenset([{', '.join(sorted(map(write_literal, value)))}])"
    if isinstance(value, tuple):
        return f"({', '.join(map(write_literal, value))}{',' * (len(value) == 1)})"
    return f"<{kind.__name__}>" if kind.__repr__ is object.__repr__ else repr(value)  # no address


def read_literal(text: str, classes: Iterable[type]) -> Any:
    """A Python literal, which may hold frozensets, and records and enums of these classes."""
    known: dict[str, Any] = {"frozenset": frozenset}
    known |= {kind.__name__: kind for kind in classes if _is_record(kind) or issubclass(kind, Enum)}

    def value_of(node: ast.expr) -> Any:
        match node:
            case ast.Call(ast.Name(name), arguments, keywords) if name in known:
                named = {str(keyword.arg): value_of(keyword.value) for keyword in keywords}
                return known[name](*map(value_of, arguments), **named)
            case ast.Attribute(ast.Name(name), member) if name in known:
                return known[name][member]
            case ast.Tuple(parts):
                return tuple(map(value_of, parts))
            case ast.List(parts) | ast.Set(parts):
                return list(map(value_of, parts))
        return ast.literal_eval(node)

    return value_of(ast.parse(text.strip(), mode="eval").body)


def _is_record(kind: type) -> bool:
    return dataclasses.is_dataclass(kind) or bool(getattr(kind, "_fields", None))
