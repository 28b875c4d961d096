"""The first records that a draft makes, as lines of caption and value."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from datapool.channels.samples import path_of, sample_of
from datapool.errors import PoolError
from datapool.provisions.preview import Previewed, preview
from datapool.records.model import REGULAR, Price
from datapool.reports.labels import field_label
from datapool.validators.framework import Finding
from datapool.web.channels.view import View
from datapool.web.context import the_actor, the_pool

PREVIEWED_RECORDS = 5
_SHOWN_APART = ("kind", "prices", "extra")


class Card(NamedTuple):
    record: Previewed
    facts: list[tuple[str, str]]
    prices: list[Price]


class Cards(NamedTuple):
    cards: list[Card]
    findings: list[Finding]


def previewed(view: View) -> Cards:
    if view.problems:
        raise PoolError("The records show here once the plan has no problems.")
    path = path_of(the_pool().settings, sample_of(view.setup))
    found = preview(
        the_pool(), the_actor(), view.setup.channel.id, view.transfer_plan, path, PREVIEWED_RECORDS
    )
    return Cards(list(map(_card, found.records)), found.findings)


def _card(previewed: Previewed) -> Card:
    facts: dict[str, str] = {}
    for record in filter(None, (previewed.article, previewed.product)):
        fields = {
            name: value for name, value in msgspec.to_builtins(record).items() if name not in _SHOWN_APART
        }
        if record is previewed.product:
            fields["manufacturer_number"] = fields.pop("number")
        facts = facts | dict(_facts(fields, "")) | facts
    if facts.get("status_code") == REGULAR:
        del facts["status_code"]
    facts.pop("number", None)
    prices = previewed.article.prices if previewed.article else []
    return Card(previewed, [(field_label(path), text) for path, text in facts.items()], prices)


def _facts(value: Any, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict) and path != "categories":
        for name, inner in value.items():
            yield from _facts(inner, f"{path}.{name}".lstrip("."))
    elif text := _text(value):
        yield path, text


def _text(value: Any) -> str:
    """An item of a list has a line of its own."""
    if isinstance(value, list):
        return ("\n" if any(isinstance(one, dict) for one in value) else ", ").join(map(_text, value))
    if isinstance(value, dict):
        return " · ".join(_text(inner) or name for name, inner in value.items() if inner is not None)
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else str(value)
