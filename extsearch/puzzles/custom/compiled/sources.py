"""The syntax tree of a function, taken from its file and checked against its bytecode."""

import __future__

import ast
import linecache
import warnings
from collections.abc import Iterator
from functools import cache, lru_cache
from types import CodeType, FunctionType
from typing import Any

Function = ast.FunctionDef | ast.Lambda
COMPREHENSIONS = (ast.GeneratorExp, ast.ListComp, ast.SetComp, ast.DictComp)


_trees: dict[CodeType, Function | None] = {}


def tree_of(function: FunctionType) -> Function | None:
    """None if there is no source, or if it is not what the function was made from."""
    code = function.__code__
    for is_reread in (False, True):
        if not _trees.get(code):
            if is_reread:
                linecache.checkcache(code.co_filename)
            lines = linecache.getlines(code.co_filename, function.__globals__)
            _trees[code] = _find(code, "".join(lines))
    return _trees[code]


def _find(code: CodeType, source: str) -> Function | None:
    flags = code.co_flags & __future__.annotations.compiler_flag
    try:
        functions, codes = _parse(source, flags, by_statement=False)
        if code not in codes and code not in _parse(source, flags, by_statement=True)[1]:
            return None  # the second way is that of a notebook
    except (SyntaxError, ValueError):
        return None
    candidates = functions.get(code.co_firstlineno, [])
    if code.co_name != "<lambda>":
        return next((each for each in candidates if isinstance(each, ast.FunctionDef)), None)
    spans = [span for span in code.co_positions() if span[2] != span[3] or span[0] != span[1]]
    lambdas = [each for each in candidates if isinstance(each, ast.Lambda)]
    inner_first = reversed(lambdas)
    return next((each for each in inner_first if all(_holds(each.body, s) for s in spans)), None)


def _holds(node: Any, span: Any) -> bool:
    line, end_line, column, end_column = span
    start, end = (node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset)
    return column is None or (start <= (line, column) and (end_line, end_column) <= end)


@lru_cache(maxsize=32)
def _parse(
    source: str, flags: int, by_statement: bool
) -> tuple[dict[int, list[Function]], set[CodeType]]:
    """The functions that start on each line, and the bytecode of them all."""
    with warnings.catch_warnings(action="ignore"):  # they were given when the file was run
        module = ast.parse(source)
        units = [module]
        if by_statement:
            units = [ast.Module([statement], []) for statement in module.body]
        compiled = [compile(unit, "", "exec", flags, dont_inherit=True) for unit in units]
    codes = {code for unit in compiled for code in _codes_in(unit)}
    functions: dict[int, list[Function]] = {}
    for node in ast.walk(module):
        if isinstance(node, Function):
            first = min(each.lineno for each in [node, *getattr(node, "decorator_list", ())])
            functions.setdefault(first, []).append(node)
    return functions, codes


def _codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes_in(constant)


def _own_nodes(function: Function) -> Iterator[ast.AST]:
    """Those of its body, without the insides of the functions that it defines."""
    pending: list[Any] = list(function.body) if isinstance(function.body, list) else [function.body]
    while pending:
        yield (node := pending.pop())
        if isinstance(node, ast.comprehension):
            pending += [node.iter, *node.ifs]
        elif not isinstance(node, Function):
            pending += ast.iter_child_nodes(node)


@cache
def local_names(function: Function) -> frozenset[str]:
    bound = {node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)}
    outer = set()
    for node in _own_nodes(function):
        match node:
            case ast.Name(name, ast.Store() | ast.Del()) | ast.FunctionDef(name):
                bound.add(name)
            case ast.MatchAs(_, str(name)):
                bound.add(name)
            case ast.Nonlocal(names) | ast.Global(names):
                outer.update(names)
    return frozenset(bound - outer)


@cache
def is_generator(function: Function) -> bool:
    return any(isinstance(node, ast.Yield | ast.YieldFrom) for node in _own_nodes(function))


@cache
def move_names(function: Any) -> frozenset[str]:
    """The variables that may serve only to name a move, as in `yield name, child`."""
    naming: set[ast.AST] = set()
    for node in ast.walk(function):
        match node:
            case ast.Tuple([name, _] | [name, _, _], ast.Load()):
                naming.update(ast.walk(name))
            case ast.Assign([ast.Name(name)], value) | ast.AugAssign(ast.Name(name), _, value):
                naming.update(each for each in ast.walk(value) if getattr(each, "id", "") == name)
    reads = [n for n in ast.walk(function) if isinstance(n, ast.Name) and type(n.ctx) is ast.Load]
    elsewhere = {read.id for read in reads if read not in naming}
    return frozenset(read.id for read in reads) - elsewhere


@cache
def as_generator(node: Any) -> tuple[list[ast.stmt], frozenset[str]]:
    """A comprehension as loops around a `yield`, and its variables. `.0` is its first iterable."""
    item = ast.Tuple([node.key, node.value]) if isinstance(node, ast.DictComp) else node.elt
    statement: ast.stmt = ast.Expr(ast.Yield(item))
    names = {".0"}
    for loop in reversed(node.generators):
        for condition in reversed(loop.ifs):
            statement = ast.If(condition, [statement], [])
        iterable = ast.Name(".0", ast.Load()) if loop is node.generators[0] else loop.iter
        statement = ast.For(loop.target, iterable, [statement], [])
        names |= {each.id for each in ast.walk(loop.target) if isinstance(each, ast.Name)}
    return [ast.fix_missing_locations(ast.copy_location(statement, node))], frozenset(names)


@cache
def body_of(function: Function) -> list[ast.stmt]:
    if isinstance(function, ast.Lambda):
        return [ast.copy_location(ast.Return(function.body), function.body)]
    return function.body


@cache
def has_effect(expression: ast.expr) -> bool:
    """Whether it visibly changes something, as in f"{pile.pop()}"."""
    return any(
        isinstance(node, ast.NamedExpr) or getattr(node, "attr", None) in ("pop", "popleft")
        for node in ast.walk(expression)
    )
