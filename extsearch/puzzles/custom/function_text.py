"""What a function says and which names it uses, whatever its comments, layout and file."""

import ast
import dis
import linecache
import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from types import CodeType
from typing import Any

from xxhash import xxh3_128_digest

_Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_Place = tuple[int, str]  # a function's first line, and its name
_COMMENTARY = {"annotation", "returns", "type_comment", "kind"}  # fields of the syntax tree


@dataclass
class FunctionText:
    """Takes in the functions and comprehensions inside the function."""

    digest: bytes
    code: list[CodeType]
    global_names: set[str] = field(default_factory=set)
    names: set[str] = field(default_factory=set)  # of attributes too
    strings: set[str] = field(default_factory=set)
    imports: list[tuple[str, Any, int]] = field(default_factory=list)  # module, names, level
    tells_bools_apart: bool = False  # from 0 and 1, by `is True`, `case False` or the like


@lru_cache(maxsize=4096)
def function_text(code: CodeType) -> FunctionText:
    digest = xxh3_128_digest(ascii(_syntax_of(code) or _bytecode(code)).encode())
    text = FunctionText(digest, [*_with_inner_code(code)])
    for inner in text.code:
        text.names.update(inner.co_names)
        text.strings.update(constant for constant in inner.co_consts if type(constant) is str)
        operands: list[Any] = [None, None]
        for step in dis.get_instructions(inner):
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                text.global_names.add(step.argval)
            elif step.opname == "IMPORT_NAME":
                text.imports.append((step.argval, operands[-1], operands[-2]))
            elif step.opname == "IS_OP" and type(operands[-1]) is bool:
                text.tells_bools_apart = True
            if step.opname != "EXTENDED_ARG":
                operands.append(step.argval)
    return text


def _with_inner_code(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_inner_code(constant)


def syntax_trees(code: CodeType) -> list[Any]:
    """Of the functions of that name on that line. Empty if the source is gone or edited."""
    codes, nodes = _functions_beside(code)
    place = code.co_firstlineno, code.co_name
    return nodes[place] if code in codes[place] else []


def _functions_beside(code: CodeType) -> tuple[dict[_Place, list[CodeType]], dict[_Place, Any]]:
    linecache.checkcache(code.co_filename)
    return _functions_in("".join(linecache.getlines(code.co_filename)))


def _syntax_of(code: CodeType) -> list[Any] | None:
    """Unlike bytecode, it outlasts a version of Python. None if the source is gone or edited."""
    codes, nodes = _functions_beside(code)
    place = code.co_firstlineno, code.co_name
    if code not in codes[place] or not nodes[place]:
        return None
    words: list[Any] = [codes[place].index(code)]  # one line may hold several lambdas
    pending: list[Any] = [[node.args, node.body] for node in nodes[place]]
    while pending:
        match item := pending.pop():
            case list():
                parts = [part for part in item if not _is_docstring(part)]
                words.append(len(parts))
                pending += parts
            case ast.AST():
                fields = {
                    name: value
                    for name, value in ast.iter_fields(item)
                    if name not in _COMMENTARY and value not in (None, [])
                }
                words += [type(item).__name__, *fields]
                pending += fields.values()
            case _:
                words.append(hex(item) if type(item) is int else item)
    return words


def _is_docstring(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


@lru_cache(maxsize=16)
def _functions_in(source: str) -> tuple[dict[_Place, list[CodeType]], dict[_Place, list[Any]]]:
    codes: dict[_Place, list[CodeType]] = defaultdict(list)
    nodes: dict[_Place, list[Any]] = defaultdict(list)
    try:
        with warnings.catch_warnings(action="ignore"):  # the user has seen them
            tree = ast.parse(source)
            module = compile(source, "", "exec", dont_inherit=True)
    except (SyntaxError, ValueError):
        return codes, nodes
    for code in _with_inner_code(module):
        codes[code.co_firstlineno, code.co_name].append(code)
    for node in ast.walk(tree):
        if isinstance(node, _Function):
            first = [*getattr(node, "decorator_list", ()), node][0]
            nodes[first.lineno, getattr(node, "name", "<lambda>")].append(node)
    return codes, nodes


def _bytecode(value: Any) -> Any:
    """Of a code object, or of one of its constants."""
    if isinstance(value, CodeType):
        names = value.co_names, value.co_varnames, value.co_freevars, value.co_argcount
        return value.co_code, value.co_exceptiontable, names, _bytecode(value.co_consts)
    if isinstance(value, frozenset):
        return {"set": sorted(ascii(_bytecode(each)) for each in value)}
    return [_bytecode(each) for each in value] if isinstance(value, tuple) else value
