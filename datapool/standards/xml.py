"""Trees as XML. A list repeats its element, `@name` is an attribute, and `#text` the text beside those."""

from typing import Any
from xml.sax.saxutils import escape

from datapool.standards.shapes import TEXT

_QUOTES = {'"': "&quot;"}


def xml(name: str, content: Any) -> str:
    if type(content) is list:
        return "".join([xml(name, one) for one in content])
    if type(content) is not dict:
        return f"<{name}>{escape(str(content))}</{name}>"
    start, inner = name, ""
    for key, value in content.items():
        if key[0] == "@":
            start += f' {key[1:]}="{escape(value, _QUOTES)}"'
        else:
            inner += escape(value) if key == TEXT else xml(key, value)
    return f"<{start}>{inner}</{name}>\n"
