"""Checks a syntax tree, and rebuilds it of the few nodes that the evaluator knows."""

import ast
import re
from collections.abc import Callable, Collection
from decimal import Decimal
from difflib import get_close_matches
from functools import partial
from itertools import pairwise
from typing import Any

from datapool.phrases import phrase_of, say
from datapool.records import values
from datapool.records.model import Kind
from datapool.scripts.fields import field_names, is_field
from datapool.scripts.functions import FUNCTIONS
from datapool.scripts.names import find_name, unknown_name
from datapool.scripts.operators import OPERATORS
from datapool.scripts.syntax import MAX_DEPTH, Source, parse, template_parts, too_deep, unreadable
from datapool.scripts.values import ScriptError, Value, as_text, is_empty, joined, misfit
from datapool.scripts.world import World

_CONSTANTS = {"true": True, "false": False, "empty": None}
_LOOK_UPS: dict[str, tuple[Kind, ...]] = {"look_up": ("article", "product"), "look_up_product": ("product",)}
# PostgreSQL and JSON cannot hold them.
UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class Apply(ast.expr):
    """A call, with its function already found."""

    def __init__(self, function: Callable[..., Value], arguments: list[ast.expr]) -> None:
        self.function, self.arguments = function, arguments


class Input(ast.expr):
    def __init__(self, place: int) -> None:
        self.place = place


class Compiler:
    def __init__(self, names: Collection[str], world: World) -> None:
        self.names, self.world = names, world
        self.inputs: list[str] = []
        self.looked_up: list[str] = []
        self.uses_date = False
        self._source = Source("", 0)

    def template(self, text: str) -> ast.expr:
        texts, holes = [""], []
        for part in template_parts(text):
            if isinstance(part, str):
                texts[-1] += part
            else:
                texts.append("")
                holes.append(self._input(part.text) if part.text in self.names else self.expression(part))
        return Apply(partial(_fill, texts), holes)

    def expression(self, source: Source) -> ast.expr:
        self._source = source
        return self._build(parse(source), MAX_DEPTH)

    def _build(self, node: ast.expr, depth: int) -> ast.expr:
        if not depth:
            raise too_deep()
        build = partial(self._build, depth=depth - 1)
        match node:
            case ast.Constant(value=str() as text) if not UNSTORABLE.search(text):
                return _constant(text)
            case ast.Constant(value=bool() | None):
                return node
            case ast.Constant(value=int() | float()):
                return self._number(self._source.spelling(node))
            case ast.Name() | ast.Attribute() if re.fullmatch(r"[\w.]+", self._source.spelling(node)):
                return self._name(self._source.spelling(node))
            case ast.UnaryOp(op, operand) if type(op) in OPERATORS:
                return ast.UnaryOp(op, build(operand))
            case ast.BinOp(left, op, right) if type(op) in OPERATORS:
                left, right = build(left), build(right)
                joins = isinstance(op, ast.Add) and (_is_text(left) or _is_text(right))
                return ast.BinOp(left, ast.BitAnd() if joins else op, right)
            case ast.BoolOp(op, operands):
                return ast.BoolOp(op, list(map(build, operands)))
            case ast.Compare(left, ops, others) if all(type(op) in OPERATORS for op in ops):
                listed = [ast.List(other.elts) if isinstance(other, ast.Tuple) else other for other in others]
                return ast.Compare(build(left), ops, list(map(build, listed)))
            case ast.IfExp(test, body, otherwise):
                return ast.IfExp(body=build(body), test=build(test), orelse=build(otherwise))
            case ast.List(items):
                self._refuse_decimal_commas(items)
                return Apply(_list, list(map(build, items)))
            case ast.Call(ast.Name(name), arguments, []):
                self._refuse_decimal_commas(arguments)
                return self._call(name.lower(), list(map(build, arguments)))
        raise self._unsupported(node)

    def _unsupported(self, node: ast.expr) -> ScriptError:
        match node:
            case ast.Tuple():
                hint = say("write decimals with a point, and a list as [a, b]")
            case ast.JoinedStr():
                hint = say("write a template without the f and the quotes")
            case ast.Call(ast.Attribute()):
                hint = say("a function comes before its value, as in upper(text)")
            case ast.Compare() | ast.Call(ast.Name()):
                hint = say("compare with == or !=")
            case _:
                hint = say("scripts do not have {what}", what=self._source.spelling(node)[:40])
        return unreadable(self._source.position(node), hint)

    def _refuse_decimal_commas(self, items: list[ast.expr]) -> None:
        """`round(price * 1,5)` is good syntax, and would round to five places."""
        for one, other in pairwise(items):
            whole = re.search(r"[-+*/ ](\d+)$", self._source.spelling(one))
            decimals = re.match(r"\d+(?![\d.])", self._source.spelling(other))
            if (
                isinstance(one, ast.BinOp)
                and whole
                and decimals
                and other.col_offset - 1 == one.end_col_offset
            ):
                hint = say(
                    "write {number}, or put a space after the comma", number=f"{whole[1]}.{decimals[0]}"
                )
                raise unreadable(self._source.position(other) - 1, hint)

    def _number(self, spelt: str) -> ast.expr:
        try:
            return _constant(Decimal(values.decimal(spelt) or 0))
        except ValueError as problem:
            raise misfit(spelt, phrase_of(problem)) from None

    def _name(self, spelt: str) -> ast.expr:
        if name := find_name(spelt, self.names):
            return self._input(name)
        if spelt.lower() in _CONSTANTS:
            return _constant(_CONSTANTS[spelt.lower()])
        if spelt.lower() in FUNCTIONS:
            raise _misused(spelt.lower())
        raise unknown_name(spelt, self.names)

    def _input(self, name: str) -> ast.expr:
        if name not in self.inputs:
            self.inputs.append(name)
        return Input(self.inputs.index(name))

    def _call(self, name: str, arguments: list[ast.expr]) -> ast.expr:
        if name not in FUNCTIONS:
            (nearest,) = get_close_matches(name, FUNCTIONS, n=1, cutoff=0)
            raise ScriptError(say("{name} is no function: the nearest is {other}", name=name, other=nearest))
        function = FUNCTIONS[name]
        if not function.takes(len(arguments)):
            raise _misused(name)
        if function.call:
            return Apply(function.call, arguments)
        if name == "today":
            self.uses_date = True
            return _constant(self.world.today)
        match arguments[-1]:
            case ast.Constant(str() as quoted) if name in _LOOK_UPS:
                return self._look_up(_LOOK_UPS[name], arguments[0], quoted)
            case ast.Constant(str() as quoted):
                return self._column(quoted)
        raise _misused(name)

    def _column(self, quoted: str) -> ast.expr:
        alike = [name for name in self.names if name.casefold() == quoted.casefold()]
        if quoted not in alike and len(alike) != 1:
            raise unknown_name(quoted, self.names)
        return self._input(quoted if quoted in alike else alike[0])

    def _look_up(self, kinds: tuple[Kind, ...], number: ast.expr, field: str) -> ast.expr:
        if not any(is_field(kind, field) for kind in kinds):
            raise unknown_name(field, [name for kind in kinds for name in field_names(kind, (), ())])
        self.looked_up.append(field)
        return Apply(partial(self.world.field, kinds[0], name=field), [number])


def _constant(value: Any) -> ast.expr:
    return ast.Constant(value)


def _is_text(node: ast.expr) -> bool:
    """Beside a quoted text, + surely joins."""
    if isinstance(node, ast.BinOp):
        return isinstance(node.op, ast.BitAnd)
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def _misused(name: str) -> ScriptError:
    return ScriptError(say("{name} is written as {usage}", name=name, usage=FUNCTIONS[name].usage))


def _list(*items: Value) -> Value:
    """Lists do not nest."""
    return [one for item in items for one in (item if isinstance(item, list) else [item])]


def _fill(texts: list[str], *holes: Value) -> Value:
    """With nothing in any hole, there is no text."""
    if holes and all(map(is_empty, holes)):
        return None
    parts = [texts[0]]
    for hole, text in zip(holes, texts[1:], strict=True):
        parts += as_text(hole), text
    return joined("", parts)
