"""What a plan needs to know of MASTER."""

from collections.abc import Collection
from typing import Literal, Protocol

import msgspec

from datapool.records.model import Kind

Identifier = Literal["number", "manufacturer_number", "gtin"]


class Held(msgspec.Struct, gc=False):
    id: int
    number: str | None
    gtin: str | None
    # Neither in the clean set nor, if it is a product, expired.
    live: bool
    # An article of this channel's with status 130.
    expired_here: bool
    # A product's key and its manufacturer's name.
    identity: str | None = None
    manufacturer: str | None = None


class Master(Protocol):
    """The supplier's records."""

    def mapped(self, kind: Kind, keys: Collection[str]) -> dict[str, Held]:
        """By the channel's mappings."""

    def having(self, kind: Kind, identifier: Identifier, sought: Collection[str]) -> dict[str, list[Held]]:
        """The live ones first, then the latest."""


class NoMaster:
    def mapped(self, kind: Kind, keys: Collection[str]) -> dict[str, Held]:
        return {}

    def having(self, kind: Kind, identifier: Identifier, sought: Collection[str]) -> dict[str, list[Held]]:
        return {}
