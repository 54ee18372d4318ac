"""The statements of the generated function, and how they become source text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

_NAME = re.compile(r"\b[a-z_]\w*")
_SUM = re.compile(r"(?P<name>add|subtract)\((?P<left>\w+), (?P<right>\w+), (?P<fault>-\d+)\)")


@dataclass
class Line:
    expression: str
    target: str = ""
    is_pure: bool = False  # so may be left out if nothing reads its target


@dataclass
class Release:
    """Take back the scratch memory of one turn of a loop, unless a variable still refers to it."""

    mark: str
    holders: list[str]


@dataclass
class If:
    condition: str
    then: list[Any] = field(default_factory=list)
    otherwise: list[Any] = field(default_factory=list)


@dataclass(eq=False)
class Block:
    """Statements that are left, or started again, by a jump."""

    name: int
    body: list[Any] = field(default_factory=list)


@dataclass
class Jump:
    block: Block
    repeats: bool


def render(body: list[Any]) -> tuple[str, set[str]]:
    """The indented source, and the names that it reads."""
    used = _names_used(body)
    lines = _render(_simplified(body, used), None)
    return "".join(f" {line}\n" for line in lines), used


def _walk(body: list[Any]) -> Iterator[Any]:
    pending = list(body)
    while pending:
        yield (statement := pending.pop())
        if isinstance(statement, If):
            pending += statement.then + statement.otherwise
        elif isinstance(statement, Block):
            pending += statement.body


def _names_used(body: list[Any]) -> set[str]:
    needed, definitions = [], dict[str, list[str]]()
    for statement in _walk(body):
        match statement:
            case Line(expression, target, is_pure=True):
                definitions.setdefault(target, []).append(expression)
            case Line(expression) | If(expression) | Release(expression):
                needed.append(expression)
    used = set[str]()
    while needed:
        for name in _NAME.findall(needed.pop()):
            used.add(name)
            needed += definitions.pop(name, ())
    return used


def _simplified(body: list[Any], used: set[str]) -> list[Any]:
    """Without what nothing reads, and without blocks that are only ever left at their end."""
    kept: list[Any] = []
    for statement in body:
        match statement:
            case Line(_, target, is_pure):
                kept += [statement] * (target in used or not is_pure)
            case Release(mark, holders):
                kept += [Line(mark, "top")] * used.isdisjoint(holders)
            case If(condition, then, otherwise):
                then, otherwise = _simplified(then, used), _simplified(otherwise, used)
                kept += _branch(condition, then, otherwise)
            case Block():
                statement.body = _simplified(statement.body, used)
                plain = _without_last_jump(statement.body, statement)
                jumps = (each for each in _walk(plain) if isinstance(each, Jump))
                kept += [statement] if any(jump.block is statement for jump in jumps) else plain
            case _:
                kept.append(statement)
    return kept


def _branch(condition: str, then: list[Any], otherwise: list[Any]) -> list[Any]:
    """A choice between two words, and `if ...: total += step`, need no jump that may be guessed
    wrong. Numba cannot see that in the second, because the sum is checked."""
    match then, otherwise:
        case [], []:
            return []
        case [Line(one, target, True)], [Line(other, same, True)] if target == same:
            if "(" not in one + other:
                return [Line(f"select({condition}, {one}, {other})", target)]
        case [Line(call, total), Line(copied, target)], [Line(old, same)] if target == same:
            found = _SUM.fullmatch(call)
            if found and (found["left"], total) == (old, copied):
                step = f"select({condition}, {found['right']}, 0)"
                return [Line(f"{found['name']}({old}, {step}, {found['fault']})", target)]
    return [If(condition, then, otherwise)]


def _without_last_jump(body: list[Any], block: Block) -> list[Any]:
    match body:
        case [*rest, Jump(target, repeats=False)] if target is block:
            return rest
        case [*rest, If(condition, then, otherwise)]:
            branches = (_without_last_jump(branch, block) for branch in (then, otherwise))
            return [*rest, If(condition, *branches)]
    return body


def _render(body: list[Any], block: Block | None, is_marked: bool = False) -> list[str]:
    """Each block is a `while True`. A jump out of several says in `goal` where it is going."""
    lines: list[str] = []
    for statement in body:
        match statement:
            case Line(expression, target):
                lines.append(f"{target} = {expression}" if target else expression)
            case If(condition, then, otherwise):
                lines += _indented(f"if {condition}:", _render(then, block, is_marked))
                if otherwise:
                    lines += _indented("else:", _render(otherwise, block, is_marked))
            case Jump(target, repeats=True) if target is block:
                lines.append("continue")
            case Jump():
                lines += [f"goal = {_goal(statement)}"] * is_marked + ["break"]
            case Block():
                lines += _render_block(statement, block)
    return lines


def _render_block(block: Block, enclosing: Block | None) -> list[str]:
    within = [block, *_walk(block.body)]
    blocks = {each for each in within if isinstance(each, Block)}
    goals = {_goal(each) for each in within if isinstance(each, Jump) and each.block not in blocks}
    lines = _indented("while True:", _render(block.body, block, bool(goals)))
    if enclosing and -enclosing.name in goals:
        lines += [f"if goal == {-enclosing.name}:", " continue"]
        goals.remove(-enclosing.name)
    return lines + [f"if goal != {block.name}:", " break"] * bool(goals)


def _goal(jump: Jump) -> int:
    return -jump.block.name if jump.repeats else jump.block.name


def _indented(head: str, lines: list[str]) -> list[str]:
    return [head, *(f" {line}" for line in lines or ["pass"])]
