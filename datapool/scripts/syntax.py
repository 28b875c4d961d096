"""A script's text into Python's syntax trees: one expression, or a template's texts and holes."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from datapool.phrases import Phrase, say
from datapool.scripts.functions import FUNCTIONS
from datapool.scripts.values import ScriptError

MAX_DEPTH = 100

# A quote that follows a letter or a digit is an apostrophe or an inch sign.
_QUOTED = re.compile(r"""(?<!\w)[fr]?("(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+')""")
_BRACES = re.compile(r"""\{\{|\}\}|\{((?>"[^"]*"|'[^'{}]*'|[^{}])*+)\}|[{}]""")
_CALL_AROUND_A_HOLE = re.compile(rf"\b({'|'.join(FUNCTIONS)})\($")


class Source(NamedTuple):
    """An expression on one line, and how many characters of the script come before it."""

    text: str
    offset: int

    def position(self, node: ast.expr) -> int:
        return self.offset + len(self.text.encode()[: node.col_offset].decode(errors="ignore")) + 1

    def spelling(self, node: ast.expr) -> str:
        return self.text.encode()[node.col_offset : node.end_col_offset].decode(errors="ignore")


def source_of(text: str, offset: int = 0) -> Source:
    return Source(re.sub(r"\s", " ", text.strip()), offset + len(text) - len(text.lstrip()))


def is_template(text: str) -> bool:
    return "{" in _unquoted(text)


def template_parts(text: str) -> Iterator[str | Source]:
    end = 0
    for found in _BRACES.finditer(text):
        between, end = text[end : found.start()], found.end()
        yield between
        if found[1] is not None:
            if call := _CALL_AROUND_A_HOLE.search(between):
                raise ScriptError(
                    say("a function goes inside the braces, as in {usage}", usage=f"{{{call[0]}…)}}")
                )
            yield source_of(found[1], found.start(1))
        elif len(found[0]) == 2:
            yield found[0][0]
        else:
            raise unreadable(found.start() + 1, say("this brace has no partner"))
    yield text[end:]


def parse(source: Source) -> ast.expr:
    bare = _unquoted(source.text)
    # Python would pass over the rest, as a comment.
    if "#" in bare:
        raise unreadable(source.offset + bare.index("#") + 1, say("a text needs quotes"))
    try:
        return ast.parse(source.text, mode="eval").body
    except SyntaxError as error:
        position = min(error.offset or len(bare) + 1, len(bare) + 1)
        raise unreadable(source.offset + position, _hint(bare, error.msg)) from None
    except RecursionError, MemoryError:
        raise too_deep() from None


def unreadable(position: int, hint: Phrase) -> ScriptError:
    return ScriptError(
        say("the script goes wrong at character {position}: {hint}", position=position, hint=hint)
    )


def too_deep() -> ScriptError:
    return ScriptError(say("the script is nested deeper than {limit} levels", limit=MAX_DEPTH))


def _unquoted(text: str) -> str:
    return _QUOTED.sub(lambda found: "_" * len(found[0]), text)


def _hint(bare: str, message: str) -> Phrase:
    if "unterminated" in message:
        return say("a quote is not closed")
    if bare.count("(") != bare.count(")") or bare.count("[") != bare.count("]"):
        return say("a bracket has no partner")
    if re.search("[“”„\u2018\u2019]", bare):
        return say('write straight quotes, as in "text"')
    if re.search("<>|(?<![=!<>])=(?!=)", bare):
        return say("compare with == or !=")
    if "leading zeros" in message:
        return say("a code with leading zeros needs quotes")
    if re.search(r"\bif\b", bare, re.IGNORECASE):
        return say("a choice is written as: a if condition else b")
    return say("a value or an operator is missing, or out of place")
