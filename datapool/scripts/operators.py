"""Arithmetic and comparisons. A sum with an empty value is empty, and nothing is above or below one."""

import ast
import operator
from collections.abc import Callable
from datetime import date, timedelta
from decimal import Decimal
from typing import Any

from datapool.phrases import say
from datapool.scripts.values import (
    ARITHMETIC,
    ScriptError,
    Value,
    as_boolean,
    as_date,
    as_number,
    as_text,
    as_whole,
    is_empty,
    joined,
    number_in,
    shown,
)

MAX_EXPONENT = 100

type Operator = Callable[[Value, Value], Value]


def _on_numbers(calculate: Callable[[Decimal, Decimal], Decimal]) -> Operator:
    def apply(left: Value, right: Value) -> Value:
        if type(left) is Decimal and type(right) is Decimal:
            return calculate(left, right)
        return None if is_empty(left) or is_empty(right) else calculate(as_number(left), as_number(right))

    return apply


def _dividing(calculate: Callable[[Decimal, Decimal], Decimal]) -> Operator:
    def divide(left: Decimal, right: Decimal) -> Decimal:
        if not right:
            raise ScriptError(say("{number} is divided by zero", number=shown(left)))
        return calculate(left, right)

    return _on_numbers(divide)


def _power(base: Decimal, exponent: Decimal) -> Decimal:
    if exponent.copy_abs() > MAX_EXPONENT:
        raise ScriptError(say("an exponent can be {limit} at most", limit=MAX_EXPONENT))
    # Divided, because the decimal module makes infinity of a negative power of zero.
    power = ARITHMETIC.power(base, exponent.copy_abs())
    return ARITHMETIC.divide(1, power) if exponent < 0 else power


_sum, _difference = _on_numbers(ARITHMETIC.add), _on_numbers(ARITHMETIC.subtract)


def _add(left: Value, right: Value) -> Value:
    if isinstance(right, date):
        left, right = right, left
    if isinstance(left, date):
        return None if is_empty(right) else left + timedelta(as_whole(right))
    if isinstance(left, str) or isinstance(right, str):
        if isinstance(left, str | None) and isinstance(right, str | None):
            return _join(left, right)
        if not is_empty(left) and not is_empty(right):
            raise ScriptError(
                say(
                    '"{left}" + "{right}" mixes text with another type: join with &, or use number(text)',
                    left=shown(left),
                    right=shown(right),
                )
            )
    return _sum(left, right)


def _subtract(left: Value, right: Value) -> Value:
    if is_empty(left) or is_empty(right):
        return None
    if isinstance(right, date):
        return Decimal((as_date(left) - right).days)
    return left - timedelta(as_whole(right)) if isinstance(left, date) else _difference(left, right)


def _join(left: Value, right: Value) -> str:
    return joined("", [as_text(left), as_text(right)])


def equal(left: Value, right: Value) -> bool:
    if type(left) is type(right) and not isinstance(left, list):
        return left == right
    if is_empty(left) or is_empty(right):
        return is_empty(left) and is_empty(right)
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(equal, left, right, strict=True))
    if isinstance(right, str):
        left, right = right, left
    if isinstance(left, str) and isinstance(right, Decimal):
        return number_in(left) == right
    return bool(operator.eq(*alike(left, right)))


def alike(left: Value, right: Value) -> tuple[Any, Any]:
    """Two filled values as one type. Texts that are both numbers are numbers, so that 9 is below 10."""
    types = {type(left), type(right)}
    if list in types:
        raise ScriptError(say("a list cannot be compared with one value: use in, or part(list, 1)"))
    if isinstance(left, str) and isinstance(right, str):
        numbers = number_in(left), number_in(right)
        return (left, right) if None in numbers else numbers
    convert = as_boolean if bool in types else as_date if date in types else as_number
    return convert(left), convert(right)


def _ordering(compare: Callable[[Any, Any], bool]) -> Operator:
    def apply(left: Value, right: Value) -> bool:
        if type(left) is Decimal and type(right) is Decimal:
            return compare(left, right)
        return not is_empty(left) and not is_empty(right) and compare(*alike(left, right))

    return apply


def _within(part: Value, whole: Value) -> bool:
    if isinstance(whole, list):
        return any(equal(part, item) for item in whole)
    return not is_empty(part) and as_text(part) in as_text(whole)


OPERATORS: dict[type[ast.AST], Callable[..., Value]] = {
    ast.Add: _add,
    ast.Sub: _subtract,
    ast.Mult: _on_numbers(ARITHMETIC.multiply),
    ast.Div: _dividing(ARITHMETIC.divide),
    ast.FloorDiv: _dividing(ARITHMETIC.divide_int),
    ast.Mod: _dividing(ARITHMETIC.remainder),
    ast.Pow: _on_numbers(_power),
    ast.BitAnd: _join,
    ast.USub: lambda value: _difference(Decimal(0), value),
    ast.Not: operator.not_,
    ast.Eq: equal,
    ast.NotEq: lambda left, right: not equal(left, right),
    ast.Lt: _ordering(operator.lt),
    ast.LtE: _ordering(operator.le),
    ast.Gt: _ordering(operator.gt),
    ast.GtE: _ordering(operator.ge),
    ast.In: _within,
    ast.NotIn: lambda part, whole: not _within(part, whole),
}
