"""A supplier's texts, addresses and prices, made fit for a page."""

import html
import re
from typing import NamedTuple

from flask import url_for

from datapool.media.store import is_picture
from datapool.records.model import DecimalText, Media, Product

SHOWN_PICTURES = 6

_BLOCKS = "blockquote|br|div|h[1-6]|hr|li|ol|p|table|tr|ul"
_INLINE = "a|b|body|em|font|html|i|img|small|span|strong|sub|sup|tbody|td|th|thead|u"
# Known tags only: an HTML parser would swallow the text in `U <Un and f> 50 Hz`.
_TAG = re.compile(rf"<(/?)(?:({_BLOCKS})|({_INLINE}))(?:\s[^<>=]*=[^<>]*| ?/?)>", re.IGNORECASE)
# With its semicolon, or `a&reg=1` in an address would become `a®=1`.
_ENTITY = re.compile(r"&#?\w{1,10};")
_WEB_ADDRESS = re.compile(r"https?://[^\s/]", re.IGNORECASE)
_PICTURE_NAME = re.compile(r"\.(avif|gif|jpe?g|png|svg|webp)($|[?#])", re.IGNORECASE)
_PICTURE_TYPE = re.compile(r"image/(avif|gif|jpe?g|png|svg|webp)", re.IGNORECASE)


def plain_text(text: str) -> str:
    """Long descriptions often hold HTML. The result is still text, which the template escapes."""
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), _TAG.sub(_in_place_of, text))
    return "\n".join(filter(None, map(str.strip, text.splitlines())))


def _in_place_of(tag: re.Match[str]) -> str:
    closing, block, inline = (part.lower() for part in tag.groups(""))
    if block:
        return "\n• " if block == "li" and not closing else "\n"
    return " " if inline in ("td", "th") else ""


def web_address(source: str | None) -> str | None:
    """Only these become links, so that a `javascript:` address never does."""
    return source if source and _WEB_ADDRESS.match(source) else None


class Picture(NamedTuple):
    address: str
    small: str
    alt_text: str | None


def media_address(media: Media, product_id: int) -> str | None:
    """A stored file beats its URL."""
    if media.stored:
        return url_for("media.published", record_id=product_id, sha256=media.stored.sha256, small=False)
    return web_address(media.source)


def pictures(product: Product, product_id: int, stored_only: bool = False) -> list[Picture]:
    """The first that a browser can fetch and show, each once."""
    found: dict[str, Picture] = {}
    for media in product.media:
        if media.stored:
            shown = is_picture(media.stored)
        else:
            shown = not stored_only and bool(
                _PICTURE_NAME.search(media.source or "") or _PICTURE_TYPE.match(media.type or "")
            )
        if shown and (address := media_address(media, product_id)):
            small = f"{address}/thumbnail" if media.stored else address
            found.setdefault(address, Picture(address, small, next(iter(media.alt_texts.values()), None)))
    return list(found.values())[:SHOWN_PICTURES]


def money(amount: DecimalText | None, currency: str | None) -> str:
    """At least two decimals, and never rounded."""
    if amount is None:
        return "On request"
    whole, _, decimals = amount.partition(".")
    return f"{currency or ''} {whole}.{decimals:0<2}".strip()
