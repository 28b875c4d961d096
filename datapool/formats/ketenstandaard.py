"""DICO and INSBOU messages. Their schemas go to members only, so they are recognised and not read."""

import re
from contextlib import suppress
from typing import Any, NoReturn

from lxml import etree

from datapool.errors import UnreadableFile
from datapool.phrases import say

_NAMESPACE = re.compile(r"\{[^}]*\bketenstandaard\.nl\b", re.IGNORECASE)


def recognises(head: bytes) -> bool:
    if b"ketenstandaard" not in head.replace(b"\0", b"").lower():
        return False
    parser = etree.XMLPullParser(events=("start",), resolve_entities=False, no_network=True)
    with suppress(etree.XMLSyntaxError):
        parser.feed(head)
    events: Any = parser.read_events()
    return next((bool(_NAMESPACE.match(root.tag)) for _, root in events), False)


def refuse(*_: object) -> NoReturn:
    raise UnreadableFile(
        say(
            "The file is a DICO or INSBOU message of Ketenstandaard. The pool has no reader for "
            "those, so it needs a custom channel. Or send BMEcat, ETIM xChange or PAB."
        )
    )
