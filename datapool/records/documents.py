"""A record as it is stored: a public JSON document, and the restricted values beside it."""

import re
from operator import attrgetter
from typing import Any

import msgspec
from msgspec.structs import replace

from datapool.records.model import PUBLIC_PRICE_TYPES, AnyRecord, Article, Model, Price


class Restricted(Model):
    prices: list[Price] = []
    extra: dict[str, Any] = {}


to_json = msgspec.json.Encoder(order="deterministic").encode
_decode_record = msgspec.json.Decoder(AnyRecord).decode
_decode_restricted = msgspec.json.Decoder(Restricted).decode
_decode_parts = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode
_decode_prices = msgspec.json.Decoder(list[Price]).decode

# A stored file in a document, short of its closing brace: its hash, and whether it is a picture.
# Nothing else can match: quotes in a text are escaped, and a dictionary's keys are sorted.
STORED_FILE = re.compile(r'\{"sha256":"([^"]{64})","type":"(image/)?[^"]*","size":\d+')


def split_prices(prices: list[Price]) -> tuple[list[Price], list[Price]]:
    """The public prices, and the restricted ones."""
    public = [price for price in prices if price.type in PUBLIC_PRICE_TYPES]
    return public, [price for price in prices if price.type not in PUBLIC_PRICE_TYPES]


def encode(record: AnyRecord) -> tuple[bytes, bytes | None]:
    public, restricted = replace(record, extra={}), Restricted(extra=record.extra)
    if isinstance(public, Article):
        public.prices, restricted.prices = split_prices(public.prices)
    return to_json(public), to_json(restricted) if restricted.prices or restricted.extra else None


def decode(document: str | bytes, restricted: str | bytes | None) -> AnyRecord:
    record: AnyRecord = _decode_record(document)
    if restricted:
        rest = _decode_restricted(restricted)
        record.extra = rest.extra
        if isinstance(record, Article) and rest.prices:
            record.prices = _merged(record.prices, rest.prices)
    return record


def whole_json(document: str, restricted: str | None) -> bytes:
    """As `to_json(decode(...))`, but only prices are decoded, and only if there are restricted ones."""
    if not restricted:
        return document.encode()
    if restricted.startswith('{"extra"'):
        return f"{document[:-1]},{restricted[1:]}".encode()
    parts, rest = _decode_parts(document), _decode_parts(restricted)
    prices = _merged(_decode_prices(parts["prices"]), _decode_prices(rest["prices"]))
    return msgspec.json.encode(parts | rest | {"prices": prices})


def _merged(public: list[Price], restricted: list[Price]) -> list[Price]:
    """Each is sorted already, by type first, and they share no type."""
    return sorted(public + restricted, key=attrgetter("type"))
