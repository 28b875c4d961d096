"""A script is compiled once, and then called for each record."""

import ast
from collections.abc import Collection, Sequence
from typing import Any

from simpleeval import SimpleEval

from datapool.phrases import say
from datapool.scripts.compiler import UNSTORABLE, Apply, Compiler, Input
from datapool.scripts.operators import OPERATORS
from datapool.scripts.syntax import is_template, source_of, unreadable
from datapool.scripts.values import DIGITS, ScriptError, Value, limit_text
from datapool.scripts.world import World

MAX_SCRIPT_LENGTH = 2_000
# The characters that the functions of one call may make in all. A list's item counts as a hundred.
MAX_WORK = 1_000_000
MAX_LOOK_UPS = 10

_LIBRARY_NODES = (ast.Constant, ast.UnaryOp, ast.BinOp, ast.BoolOp, ast.Compare, ast.IfExp)


class _Evaluator(SimpleEval):  # type: ignore[misc]
    """It has no loops, no attributes and no names: only the nodes that the compiler builds."""

    def __init__(self) -> None:
        super().__init__(operators=OPERATORS, functions={}, names={})
        self.nodes: dict[type, Any] = {node: self.nodes[node] for node in _LIBRARY_NODES}
        self.nodes |= {Apply: self._apply, Input: self._input}
        self.inputs: Sequence[Value] = ()
        self.work = 0

    def _eval(self, node: ast.expr) -> Value:
        """Without the library's search of each result for modules and functions, which no value can be."""
        result: Value = self.nodes[type(node)](node)
        return result

    def _input(self, node: Input) -> Value:
        return self.inputs[node.place]

    def _apply(self, node: Apply) -> Value:
        result = node.function(*map(self._eval, node.arguments))
        if isinstance(result, (str, list)):
            limit_text(len(result))
            self.work += len(result) * (1 if isinstance(result, str) else 100)
            if self.work > MAX_WORK:
                raise ScriptError(
                    say("the script makes more than {limit} characters on its way", limit=MAX_WORK)
                )
        return result


class Script:
    """For one thread at a time."""

    def __init__(self, text: str, tree: ast.expr, compiler: Compiler) -> None:
        self.text = text
        self.inputs = tuple(compiler.inputs)
        # The fields that it reads of other records.
        self.looked_up = tuple(compiler.looked_up)
        self.is_pure = not (compiler.uses_date or compiler.looked_up)
        self._tree, self._evaluator = tree, _Evaluator()

    def __call__(self, values: Sequence[Value]) -> Value:
        """Takes the values of `inputs`, in their order. An empty text comes back as None."""
        evaluator = self._evaluator
        evaluator.inputs, evaluator.work = values, 0
        try:
            result: Value = evaluator.eval(self.text, self._tree)
        except OverflowError:
            raise ScriptError(say("a date would lie outside the calendar")) from None
        except ArithmeticError:
            raise ScriptError(
                say("a calculation has no result within {limit} digits", limit=DIGITS)
            ) from None
        return None if type(result) is str and not result else result


def compile_script(text: str, names: Collection[str], world: World) -> Script:
    if len(text) > MAX_SCRIPT_LENGTH:
        raise ScriptError(say("the script is longer than {limit} characters", limit=MAX_SCRIPT_LENGTH))
    if not text.strip():
        raise ScriptError(say("the script is empty"))
    if found := UNSTORABLE.search(text):
        raise unreadable(found.end(), say("this is no character"))
    compiler = Compiler(names, world)
    tree = compiler.template(text) if is_template(text) else compiler.expression(source_of(text))
    if len(compiler.looked_up) > MAX_LOOK_UPS:
        raise ScriptError(say("the script has more than {limit} look-ups", limit=MAX_LOOK_UPS))
    return Script(text, tree, compiler)
