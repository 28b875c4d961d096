"""Level 7: what one record points at. No address is ever fetched."""

import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from datapool.phrases import Phrase, say
from datapool.records.entry import Entry
from datapool.validators.framework import Breach, Rules, declare, on_entries

_SCHEMES = ("http", "https", "ftp", "ftps")
# Most records have only plain file names and URLs, and one match for all is quicker than a look at each.
_PLAIN = re.compile(r"(?:(?:[\w-]++\.\w++|https?://[a-z0-9][a-z0-9.-]*+/[ -~]*+)(?:\0|\Z))*+", re.ASCII)
_LOCAL = re.compile(r"[a-z]:|\\\\|file:|~[/\\]|/(home|users|mnt|volumes)/", re.IGNORECASE)
# Without dots, since www.example.com:8080 has no scheme.
_SCHEME = re.compile(r"([a-z][a-z0-9+-]*+):|(https?|ftps?);?//", re.IGNORECASE)
_HOST = re.compile(r"\w[\w.-]*|[0-9a-f:.]+")
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")


@on_entries(
    declare(
        "media-address",
        7,
        "warning",
        "Buyers cannot open a picture or document",
        "Give an http, https or ftp address, or a file name. Until then the product loses none of its media.",
    ),
    having="product",
)
def media_address(entry: Entry, _: Rules) -> Iterator[Breach]:
    if not entry.product:
        return
    product = entry.product.record
    sources = [media.source for media in product.media if media.source]
    if _PLAIN.fullmatch("\0".join(sources)):
        return
    if faults := {source: fault for source in sources if (fault := _fault_of(source))}:
        product.media = [media for media in product.media if media.source not in faults]
        entry.product.hold("media")
        for address, fault in faults.items():
            yield Breach(say("{problem} It is left out.", problem=fault), "media", address)


def _fault_of(source: str) -> Phrase | None:
    if _LOCAL.match(source):
        return say("This is a path on your own computer or network.")
    scheme = _SCHEME.match(source)
    if scheme and scheme[1] and scheme[1].lower() not in _SCHEMES:
        return say("The address does not start with http, https or ftp.")
    if _CONTROL.search(source) or (scheme and not _has_host(source)):
        return say("The address is malformed.")
    return None


def _has_host(url: str) -> bool:
    try:
        parts = urlsplit(url)
        # `https://https://example.com` has the host https.
        return (
            parts.port != 0 and parts.hostname not in _SCHEMES and bool(_HOST.fullmatch(parts.hostname or ""))
        )
    except ValueError:
        return False


@on_entries(
    declare(
        "relation-to-itself",
        7,
        "warning",
        "An article refers to itself",
        "Name the other article, or leave the relation out.",
    ),
    having="product",
)
def relation_to_itself(entry: Entry, _: Rules) -> Iterator[Breach]:
    if entry.product:
        product = entry.product.record
        for relation in product.relations:
            if relation.number == entry.key:
                # Nothing is held, so that the article's other relations still follow the file.
                product.relations = [one for one in product.relations if one.number != entry.key]
                yield Breach(say("The relation is left out."), "relations", entry.key)
                return
