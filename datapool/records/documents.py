"""A record as it is stored: a public JSON document, and the restricted values beside it."""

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
            record.prices = sorted(record.prices + rest.prices, key=Price.sort_key)
    return record
