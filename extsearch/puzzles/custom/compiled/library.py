"""Python's built-in functions, operators and methods, in the subset of Python that compiles.

Nothing here is ever run: it is inlined into the user's code as their own helpers are. A test of a
type or of None costs nothing, because it is decided while translating. To reach a
NotImplementedError means that the code cannot be compiled, and any other exception is a fault.
"""

# ruff: noqa: SIM110 (`any` and `all` are made of these loops)

import copy
import functools
import itertools
import math
import operator
import sys
from collections import deque
from collections.abc import Sequence
from typing import Any

import numpy as np

from extsearch.jit.generated import LANES
from extsearch.puzzles.custom.compiled.primitives import (
    can_copy_blocks,
    checked_index,
    copy_blocks,
    drop_first,
    expected_length,
    fill_blocks,
    get,
    indices,
    is_constant,
    is_float,
    is_int,
    is_known,
    is_sized,
    leading_zeros,
    natural_log,
    new,
    new_like,
    new_range,
    not_none,
    popcount,
    put,
    replaces,
    resize,
    shortened,
    type_of_sequence,
    will_change,
)

MISSING = object()
_SUM_MENDS_ROUNDING = sys.version_info >= (3, 12)

# Numbers


@replaces(abs)
def _abs(number: Any) -> Any:
    return -number if number < 0 else number


@replaces(bool)
def _bool(value: Any) -> Any:
    return 1 if value else 0


@replaces(divmod)
def _divmod(left: Any, right: Any) -> Any:
    return left // right, left % right


@replaces(pow)
def _pow(base: Any, exponent: Any) -> Any:
    return base**exponent


def power_of_int(base: int, exponent: int) -> int:
    assert exponent >= 0
    result = base if exponent & 1 else 1
    while exponent := exponent >> 1:
        base *= base
        if exponent & 1:
            result *= base
    return result


@replaces(math.floor)
def _floor(number: Any) -> Any:
    whole = int(number)
    return whole - (whole > number)


@replaces(math.ceil)
def _ceil(number: Any) -> Any:
    return -math.floor(-number)


@replaces(round)
def _round(number: Any) -> Any:
    whole = math.floor(number)
    return whole + (number - whole > 0.5 or (number - whole == 0.5 and whole & 1))


@replaces(math.isinf)
def _is_infinite(number: Any) -> Any:
    return abs(number) == math.inf


@replaces(math.isfinite)
def _is_finite(number: Any) -> Any:
    return abs(number) < math.inf


@replaces(math.isnan)
def _is_nan(number: Any) -> Any:
    return number != number


@replaces(math.log)
def _log(number: Any, base: Any = None) -> Any:
    return natural_log(number) if base is None else natural_log(number) / natural_log(base)


@replaces(math.hypot)
def _hypot(*sides: Any) -> Any:
    return math.sqrt(sum(side * side for side in sides))


@replaces(math.gcd)
def _gcd(left: int, right: int) -> int:
    while right:
        left, right = right, left % right
    return abs(left)


@replaces(math.lcm)
def _lcm(left: int, right: int) -> int:
    return left and right and abs(left // math.gcd(left, right) * right)


@replaces(math.isqrt)
def _isqrt(number: int) -> int:
    root = int(math.sqrt(number))
    return root - (root * root > number)


@replaces(math.factorial)
def _factorial(number: int) -> int:
    assert number >= 0
    return math.prod(range(2, number + 1))


@replaces(math.comb)
def _combinations(count: int, chosen: int) -> int:
    assert count >= 0 and chosen >= 0
    result = int(chosen <= count)
    for taken in range(min(chosen, count - chosen)):
        result = result * (count - taken) // (taken + 1)
    return result


@replaces(bin)
def _binary(number: int) -> Any:
    digits = ["1" if abs(number) >> at & 1 else "0" for at in range(number.bit_length() or 1)]
    return collect(str, ["-"] * (number < 0) + ["0", "b"] + digits[::-1])


replaces(operator.add)(lambda left, right: left + right)
replaces(operator.sub)(lambda left, right: left - right)
replaces(operator.mul)(lambda left, right: left * right)
replaces(operator.or_)(lambda left, right: left | right)
replaces(operator.xor)(lambda left, right: left ^ right)
replaces(operator.eq)(lambda left, right: left == right)
replaces(operator.ne)(lambda left, right: left != right)
replaces(operator.lt)(lambda left, right: left < right)
replaces(operator.gt)(lambda left, right: left > right)


class Int:
    def bit_count(self: Any) -> Any:
        return popcount(abs(self))

    def bit_length(self: Any) -> Any:
        return 64 - leading_zeros(abs(self))


# Iterators


@replaces(range)
def _range(first: int, stop: Any = None, step: int = 1) -> Any:
    assert step != 0
    if stop is None:
        first, stop = 0, first
    distance = stop - first if step > 0 else first - stop
    return new_range(first, step, 0 if distance <= 0 else (distance + (abs(step) - 1)) // abs(step))


@replaces(enumerate)
def _enumerate(iterable: Any, start: int = 0) -> Any:
    for each in iterable:
        yield start, each
        start += 1


@replaces(reversed)
def _reversed(sequence: Any) -> Any:
    for at in range(len(sequence) - 1, -1, -1):
        if at >= len(sequence):
            return
        yield sequence[at]


def _indexable(items: Any) -> Any:
    return (
        items if is_sized(items) and not isinstance(items, (set, frozenset, dict)) else list(items)
    )


@replaces(zip)
def _zip(first: Any, *others: Any, strict: bool = False) -> Any:
    if not others:
        yield from ((each,) for each in first)
        return
    rest, at = _indexable_each(others), 0
    for each in first:
        for sequence in indices(rest):
            if at >= len(rest[sequence]):
                assert not strict
                return
        yield (each, *_item_of_each(rest, at))
        at += 1
    for sequence in indices(rest):
        assert not strict or at == len(rest[sequence])


def transposed(rows: Any) -> Any:
    """`zip(*rows)`."""
    rows = list(rows)
    for at in range(min((len(row) for row in rows), default=0)):
        yield tuple(row[at] for row in rows)


def _indexable_each(iterables: Any) -> Any:
    return (_indexable(iterables[0]), *_indexable_each(iterables[1:])) if iterables else ()


def _item_of_each(sequences: Any, at: int) -> Any:
    return (get(sequences[0], at), *_item_of_each(sequences[1:], at)) if sequences else ()


@replaces(map)
def _map(function: Any, *iterables: Any) -> Any:
    for arguments in zip(*iterables, strict=False):
        yield function(*arguments)


@replaces(filter)
def _filter(test: Any, items: Any) -> Any:
    return (each for each in items if (each if test is None else test(each)))


@replaces(next)
def _next(items: Any, default: Any = MISSING) -> Any:
    for each in items:
        return each
    assert default is not MISSING
    return default


@replaces(itertools.chain)
def _chain(*iterables: Any) -> Any:
    for at in indices(iterables):
        yield from iterables[at]


@replaces(itertools.pairwise)
def _pairwise(items: Any) -> Any:
    items = _indexable(items)
    for at in range(1, len(items)):
        yield items[at - 1], items[at]


@replaces(itertools.product)
def _product(*iterables: Any, repeat: int = 1) -> Any:
    if is_known(repeat):
        return _products(_indexable_each(iterables) * repeat)
    assert repeat >= 0
    return product_of([list(each) for each in iterables] * repeat)


def product_of(rows: Any) -> Any:
    """`product(*rows)`, where their number need not be known until the code runs."""
    sequences = [list(row) for row in rows]
    places = [0] * len(sequences)
    for _ in range(math.prod(len(each) for each in sequences)):
        yield tuple(sequences[at][places[at]] for at in range(len(places)))
        for at in range(len(places) - 1, -1, -1):
            places[at] = (places[at] + 1) % len(sequences[at])
            if places[at]:
                break


def _products(sequences: Any) -> Any:
    if not sequences:
        yield ()
        return
    for first in sequences[0]:
        for rest in _products(sequences[1:]):
            yield (first, *rest)


@replaces(itertools.combinations)
def _choose(items: Any, count: int) -> Any:
    if is_known(count):
        return _choices(list(items), count, 0)
    return _counted_choices(list(items), count)


def _counted_choices(items: Any, count: int) -> Any:
    places = list(range(count))
    for _ in range(math.comb(len(items), count)):
        yield tuple(items[place] for place in places)
        for at in range(count - 1, -1, -1):
            if places[at] < len(items) - count + at:
                places[at:] = range(places[at] + 1, places[at] + 1 + count - at)
                break


def _choices(items: Any, count: int, start: int) -> Any:
    if count == 0:
        yield ()
        return
    for at in range(start, len(items)):
        for rest in _choices(items, count - 1, at + 1):
            yield (items[at], *rest)


@replaces(itertools.permutations)
def _arrange(items: Any, count: int) -> Any:
    return _arrangements(list(items), count, ())


def _arrangements(items: Any, count: int, taken: Any) -> Any:
    if count == 0:
        yield ()
        return
    for at in range(len(items)):
        if at not in taken:
            for rest in _arrangements(items, count - 1, (*taken, at)):
                yield (items[at], *rest)


def members(items: Any) -> Any:
    """For uses that do not depend on the order of a set."""
    if isinstance(items, (set, frozenset, dict)):
        return (_key_at(items, at) for at in indices(items))
    return items


# Results of a whole iterable


@replaces(sum)
def _sum(items: Any, start: Any = 0) -> Any:
    lost = 0
    for each in members(items):
        total = start + each
        if _SUM_MENDS_ROUNDING and is_float(each):
            lost += (start - total) + each if abs(start) >= abs(each) else (each - total) + start
        start = total
    return start + lost if lost and math.isfinite(lost) else start


@replaces(math.prod)
def _prod(items: Any, start: Any = 1) -> Any:
    for each in members(items):
        start = start * each
    return start


@replaces(functools.reduce)
def _reduce(function: Any, items: Any, result: Any) -> Any:
    for each in items:
        result = function(result, each)
    return result


@replaces(any)
def _any(items: Any) -> bool:
    for each in members(items):
        if each:
            return True
    return False


@replaces(all)
def _all(items: Any) -> bool:
    for each in members(items):
        if not each:
            return False
    return True


@replaces(min)
def _min(*items: Any, key: Any = None, default: Any = MISSING) -> Any:
    return _extreme(items if len(items) > 1 else items[0], key, default, is_least=True)


@replaces(max)
def _max(*items: Any, key: Any = None, default: Any = MISSING) -> Any:
    return _extreme(items if len(items) > 1 else items[0], key, default, is_least=False)


def _extreme(items: Any, key: Any, default: Any, is_least: bool) -> Any:
    best: Any = None
    best_rank: Any = None
    is_empty = True
    for each in members(items) if key is None else items:
        rank = each if key is None else key(each)
        if is_empty or (rank < best_rank if is_least else rank > best_rank):
            best, best_rank, is_empty = each, rank, False
    return default if default is not MISSING and is_empty else not_none(best)


@replaces(sorted)
def _sorted(items: Any, key: Any = None, reverse: bool = False) -> Any:
    result = list(members(items) if key is None and isinstance(items, (set, frozenset)) else items)
    result.sort(key=key, reverse=reverse)
    return result


# Making sequences


def collect(cls: Any, items: Any) -> Any:
    items = not_none(items)
    if is_sized(items) and not isinstance(items, (set, frozenset, dict)):
        result = new(cls, len(items))
        _copy(result, 0, items, 0, len(items))
        return result
    result, count = new(cls, expected_length(items)), 0
    for each in items:
        if count == len(result):
            full, result = result, new_like(result, 2 * count + LANES)
            copy_blocks(result, 0, full, 0, count)
        put(result, count, each)
        count += 1
    return shortened(result, count)


def _copy(target: Any, at: int, source: Any, start: int, count: int) -> None:
    if can_copy_blocks(target, source):
        copy_blocks(target, at, source, start, count)
    else:
        for step in range(count):
            put(target, at + step, get(source, start + step))


@replaces(list)
def _list(items: Any = ()) -> Any:
    return collect(list, items)


@replaces(tuple)
def _tuple(items: Any = ()) -> Any:
    return collect(tuple, items)


@replaces(deque)
def _deque(items: Any = ()) -> Any:
    return collect(deque, items)


@replaces(copy.copy)
def _shallow_copy(items: Any) -> Any:
    return items.copy()


@replaces(copy.deepcopy)
def _deep_copy(value: Any) -> Any:
    if isinstance(value, list):
        return [copy.deepcopy(each) for each in value]
    if not isinstance(value, (int, float, str)):
        raise NotImplementedError("a deep copy of anything but lists of numbers")
    return value


def concatenate(left: Any, right: Any) -> Any:
    return joined(type_of_sequence(left), left, right)


def joined(cls: Any, left: Any, right: Any) -> Any:
    count = len(left) + len(right)
    result = new(cls, count + LANES)
    _copy(result, 0, left, 0, len(left))
    _copy(result, len(left), right, 0, len(right))
    return shortened(result, count)


def repeat(sequence: Any, times: Any) -> Any:
    if isinstance(times, (list, tuple)):
        sequence, times = times, sequence
    result = new(type_of_sequence(sequence), len(sequence) * max(times, 0))
    if len(sequence) != 1 or not fill_blocks(result, sequence[0]):
        for at in range(len(result)):
            put(result, at, get(sequence, at % len(sequence)))
    return result


def _slice_range(length: int, start: Any, stop: Any, step: Any) -> range:
    step = 1 if step is None else step
    first, last = (0, length) if step > 0 else (length - 1, -1)
    start = first if start is None else _clamped(start, length, step < 0)
    return range(start, last if stop is None else _clamped(stop, length, step < 0), step)


def _clamped(index: int, length: int, is_backwards: bool) -> int:
    return max(index + length, -is_backwards) if index < 0 else min(index, length - is_backwards)


def get_slice(sequence: Any, start: Any, stop: Any, step: Any) -> Any:
    span = _slice_range(len(sequence), start, stop, step)
    if isinstance(sequence, range):
        return new_range(get(sequence, get(span, 0)), sequence.step * span.step, len(span))
    result = new(type_of_sequence(sequence), len(span))
    if step is None:
        _copy(result, 0, sequence, span.start, len(span))
    else:
        for at in range(len(span)):
            put(result, at, get(sequence, get(span, at)))
    return result


def set_slice(target: Any, start: Any, stop: Any, step: Any, items: Any) -> None:
    will_change(target)
    items = list(items)
    span = _slice_range(len(target), start, stop, step)
    if len(items) != len(span):
        assert span.step == 1
        _move_tail(target, span.start + len(span), len(items) - len(span))
    for at in range(len(items)):
        put(target, get(span, at), get(items, at))


def delete_slice(target: Any, start: Any, stop: Any, step: Any) -> None:
    if step is not None:
        raise NotImplementedError("`del` of a slice with a step")
    span = _slice_range(len(target), start, stop, step)
    _move_tail(target, span.start + len(span), -len(span))


def _move_tail(items: Any, start: int, distance: int) -> None:
    """Move the items from `start` on, and the end with them."""
    count = len(items)
    resize(items, count + distance)
    for step in range(count - start):
        at = count - 1 - step if distance > 0 else start + step
        put(items, at + distance, get(items, at))


# Comparing


def equal(left: Any, right: Any) -> bool:
    if isinstance(left, (set, frozenset)):
        return len(left) == len(right) and Set.issubset(left, right)
    if len(left) != len(right):
        return False
    for at in indices(left, right):
        if get(left, at) != get(right, at):
            return False
    return True


def precedes(left: Any, right: Any, or_equal: bool) -> Any:
    if isinstance(left, (set, frozenset)):
        return len(left) < len(right) + or_equal and Set.issubset(left, right)
    for at in indices(left, right):
        if at >= len(left) or at >= len(right):
            break
        if get(left, at) != get(right, at):
            return get(left, at) < get(right, at)
    return len(left) < len(right) + or_equal


def contains(items: Any, value: Any) -> Any:
    if isinstance(items, (set, frozenset, dict)):
        return _find(items, value) >= 0
    if isinstance(items, range) and is_int(value):
        steps, rest = divmod(value - items.start, items.step)
        return rest == 0 and 0 <= steps < len(items)
    if isinstance(items, str):
        return _find_text(items, value) >= 0
    for each in items:
        if each == value:
            return True
    return False


def _find_text(text: str, part: str) -> int:
    for at in range(len(text) - len(part) + 1):
        if all(text[at + step] == part[step] for step in range(len(part))):
            return at
    return -1


# Methods. Only those that are named here can be called.


class Text:
    def find(self: Any, part: str) -> int:
        return _find_text(self, part)

    def index(self: Any, part: str) -> int:
        at = _find_text(self, part)
        assert at >= 0
        return at

    def count(self: Any, letter: str) -> int:
        return sum(ord(each) == ord(letter) for each in self)


class Tuple:
    def count(self: Any, value: Any) -> int:
        return sum(each == value for each in self)

    def index(self: Any, value: Any, start: Any = None, stop: Any = None) -> int:
        for at in _slice_range(len(self), start, stop, None):
            if get(self, at) == value:
                return at
        raise ValueError


class Array:
    def tolist(self: Any) -> Any:
        return [each.tolist() if is_sized(each) else each for each in self]


class List(Tuple):
    def copy(self: Any) -> Any:
        return collect(type_of_sequence(self), self)

    def append(self: Any, value: Any) -> None:
        resize(self, len(self) + 1)
        put(self, len(self) - 1, value)

    def extend(self: Any, items: Any) -> None:
        will_change(self)
        for each in list(items) if isinstance(items, list) else items:  # it may be `self`
            self.append(each)

    def insert(self: Any, index: int, value: Any) -> None:
        at = _clamped(index, len(self), False)
        _move_tail(self, at, 1)
        put(self, at, value)

    def pop(self: Any, index: int = -1) -> Any:
        at = checked_index(self, index)
        value = get(self, at)
        if index == -1:
            resize(self, at)
        elif index == 0:
            drop_first(self)
        else:
            _move_tail(self, at + 1, -1)
        return value

    def remove(self: Any, value: Any) -> None:
        _move_tail(self, self.index(value) + 1, -1)

    def clear(self: Any) -> None:
        resize(self, 0)

    def reverse(self: Any) -> None:
        will_change(self)
        for at in range(len(self) // 2):
            first, last = get(self, at), get(self, len(self) - 1 - at)
            put(self, at, last)
            put(self, len(self) - 1 - at, first)

    def sort(self: Any, key: Any = None, reverse: bool = False) -> None:
        """By insertion: it is stable, and a child is mostly in order already."""
        will_change(self)
        ranks = self if key is None else [key(each) for each in self]
        for start in range(1, len(ranks)):
            value, rank, at = self[start], get(ranks, start), start
            while at and (get(ranks, at - 1) < rank if reverse else rank < get(ranks, at - 1)):
                put(self, at, get(self, at - 1))
                if key is not None:
                    put(ranks, at, get(ranks, at - 1))
                at -= 1
            put(self, at, value)
            if key is not None:
                put(ranks, at, rank)


class Deque(List):
    def popleft(self: Any) -> Any:
        return List.pop(self, 0)

    def appendleft(self: Any, value: Any) -> None:
        List.insert(self, 0, value)

    def rotate(self: Any, steps: int = 1) -> None:
        will_change(self)
        before = list(self)
        for at in range(len(before)):
            put(self, (at + steps) % len(before), get(before, at))


# A set is a list without repeats, and a dict is a list of pairs.


def _key_at(container: Any, at: int) -> Any:
    return get(container, at)[0] if isinstance(container, dict) else get(container, at)


def _find(container: Any, key: Any) -> int:
    """Where the key is, or -1. A constant is followed by a sorted copy of itself."""
    if not is_constant(container) or key is None or not container:
        for at in indices(container):
            if _key_at(container, at) == key:
                return at
        return -1
    at = count = len(container)
    while count > 1:
        half = count // 2
        at += half * (_key_at(container, at + half) <= key)
        count -= half
    return at if _key_at(container, at) == key else -1


def _new_set(cls: Any, items: Any) -> Any:
    result = collect(cls, members(items))
    count = 0
    for at in range(len(result)):
        if all(get(result, earlier) != get(result, at) for earlier in range(count)):
            put(result, count, get(result, at))
            count += 1
    return shortened(result, count)


@replaces(set)
def _set(items: Any = ()) -> Any:
    return _new_set(set, items)


@replaces(frozenset)
def _frozenset(items: Any = ()) -> Any:
    return _new_set(frozenset, items)


class Set:
    def copy(self: Any) -> Any:
        return collect(type_of_sequence(self), members(self))

    def add(self: Any, value: Any) -> None:
        if value not in self:
            List.append(self, value)

    def discard(self: Any, value: Any) -> None:
        if (at := _find(self, value)) >= 0:
            _move_tail(self, at + 1, -1)

    def remove(self: Any, value: Any) -> None:
        assert value in self
        self.discard(value)

    def update(self: Any, items: Any) -> None:
        will_change(self)
        for each in members(items):
            self.add(each)

    def issubset(self: Any, other: Any) -> bool:
        other = other if is_sized(other) else list(other)
        return all(each in other for each in members(self))

    def isdisjoint(self: Any, other: Any) -> bool:
        return not any(each in self for each in members(other))

    def union(self: Any, other: Any) -> Any:
        return _new_set(type_of_sequence(self), itertools.chain(members(self), members(other)))

    def intersection(self: Any, other: Any) -> Any:
        return _new_set(type_of_sequence(self), (each for each in members(other) if each in self))

    def difference(self: Any, other: Any) -> Any:
        other = other if is_sized(other) else list(other)
        return collect(type_of_sequence(self), (e for e in members(self) if e not in other))


@replaces(dict)
def _dict(pairs: Any = ()) -> Any:
    if isinstance(pairs, dict):
        return pairs.copy()
    result = new(dict, 0)
    for key, value in pairs:
        result[key] = value
    return result


class Dict:
    def __getitem__(self: Any, key: Any) -> Any:
        at = _find(self, key)
        assert at >= 0
        return get(self, at)[1]

    def __setitem__(self: Any, key: Any, value: Any) -> None:
        will_change(self)
        if (at := _find(self, key)) < 0:
            List.append(self, (key, value))
        else:
            put(self, at, (key, value))

    def get(self: Any, key: Any, default: Any = None) -> Any:
        at = _find(self, key)
        return get(self, at)[1] if at >= 0 else default

    def copy(self: Any) -> Any:
        return collect(dict, self.items())

    def keys(self: Any) -> Any:
        return members(self)

    def values(self: Any) -> Any:
        return (get(self, at)[1] for at in indices(self))

    def items(self: Any) -> Any:
        return (get(self, at) for at in indices(self))


METHODS: dict[Any, type] = {
    float: Int,
    str: Text,
    tuple: Tuple,
    range: Tuple,
    Sequence: Tuple,  # a row of a table that mixes lists and tuples
    np.ndarray: Array,
    list: List,
    deque: Deque,
    set: Set,
    dict: Dict,
}

# By the operator and the families of its operands
OPERATIONS: dict[tuple[Any, Any, Any], Any] = {
    **{("+", cls, cls): concatenate for cls in (list, tuple)},
    **{("*", cls, float): repeat for cls in (list, tuple)},
    **{("*", float, cls): repeat for cls in (list, tuple)},
    ("|", set, set): Set.union,
    ("&", set, set): Set.intersection,
    ("-", set, set): Set.difference,
}
IN_PLACE: dict[tuple[Any, Any], Any] = {("+", list): List.extend, ("|", set): Set.update}
