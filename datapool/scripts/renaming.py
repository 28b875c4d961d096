"""A script that reads a column under its new name."""

import ast
import re
from collections.abc import Collection
from contextlib import suppress

from datapool.scripts.names import exactly, find_name
from datapool.scripts.syntax import Source, is_template, parse, source_of, template_parts
from datapool.scripts.values import ScriptError


def rename_input(text: str, names: Collection[str], old: str, new: str) -> str:
    """A script that cannot be read stays as it is."""
    spans: list[tuple[int, int]] = []
    with suppress(ScriptError):
        for part in template_parts(text) if is_template(text) else [source_of(text)]:
            if isinstance(part, Source) and part.text in names:
                spans += [(part.offset, part.offset + len(part.text))] * (part.text == old)
            elif isinstance(part, Source):
                spans += _spans(part, parse(part), names, old)
    for start, end in sorted(spans, reverse=True):
        text = text[:start] + exactly(new) + text[end:]
    return text


def _spans(source: Source, node: ast.expr, names: Collection[str], old: str) -> list[tuple[int, int]]:
    spelt = source.spelling(node)
    match node:
        case ast.Call(ast.Name("column"), [ast.Constant(str() as name)]):
            meant = find_name(name, names) == old
        case ast.Name() | ast.Attribute() if re.fullmatch(r"[\w.]+", spelt):
            meant = find_name(spelt, names) == old
        case _:
            inner = node.args if isinstance(node, ast.Call) else ast.iter_child_nodes(node)
            return [
                span for one in inner if isinstance(one, ast.expr) for span in _spans(source, one, names, old)
            ]
    start = source.position(node) - 1
    return [(start, start + len(spelt))] * meant
