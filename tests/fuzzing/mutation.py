"""Changes that leave a file well-formed. Changed bytes seldom get past the parser to the readers."""

import re

_AWKWARD = [
    *("", " ", "-", "0", "-0", "-1", "1,5", "1.234,5", "1e9", "1e-400", "1e999999999", "9" * 40, "9" * 5000),
    *("NaN", "Infinity", "1_0", "²", "٣", "İ", "ß", "\u2028", "\ufeff", "\x1f", "\0", "%s{0}", "a" * 3000),
    *("0000-00-00", "0001-01-01", "9999-12-31", "9999-12-31T23:59:59-14:00", "2027-02-30", "99991231"),
    *("true", "delete", "http://[", "../a", "&#13;", "&#x85;", "<![CDATA[]]>", "<!---->", "<b>a</b>"),
    *(r"\u0000", r"\ud800", r"\\"),
]
_JSON = [
    "null",
    "true",
    "0",
    "-1.5",
    "1e999",
    "9" * 30,
    "[]",
    "{}",
    "[null]",
    "[[]]",
    "[{}]",
    '{"a":{}}',
    '""',
]
# An element's text, a quoted text, a cell or an argument.
_VALUE = re.compile(rb"""(?<=>)[^<>\n]*(?=</)|(?<=")[^"\n:,= ][^"\n]*(?=")|[\w.-]+(?=[;\t\r ,)])""")
_MEMBER = re.compile(rb"""(?<=":) ?("[^"]*"|[\w.-]+|\[[^][]*\]|\{[^{}]*\})""")
# An element with all that is in it, a member, or a line.
_PART = re.compile(
    rb"""(?=(<([\w:.]+)[ >].*?</\2>|"\w+": ?(?:"[^"]*"|[\w.-]+),|(?<=\n)[^\n<{]+\n))""", re.DOTALL
)


def mutated(content, chance):
    """The same content if it has nothing of the kind that is to change."""
    change = chance.choice(["value", "value", "overwrite", "copy", "type", "drop", "repeat", "move"])
    if change in ("drop", "repeat", "move"):
        spans = [found.span(1) for found in _PART.finditer(content)]
    else:
        spans = [found.span() for found in (_MEMBER if change == "type" else _VALUE).finditer(content)]
    if not spans:
        return content
    (start, end), other = chance.choice(spans), content[slice(*chance.choice(spans))]
    own, awkward = content[start:end], chance.choice(_AWKWARD).encode()
    instead = {
        "value": awkward,
        # The columns of a fixed-width file stay in place.
        "overwrite": awkward[: len(own)].ljust(len(own)),
        "copy": other,
        "type": chance.choice(_JSON).encode(),
        "drop": b"",
        "repeat": own * 2,
        "move": other + own,
    }
    return content[:start] + instead[change] + content[end:]
