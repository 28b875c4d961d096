"""A row of ArtLev.txt, with its rows of ArtPr2.txt, becomes an article's entry."""

from collections.abc import Callable, Collection
from datetime import date, timedelta

from datapool.formats.named_values import Node, add_prices, distinct, fraction, set_ordering
from datapool.formats.pab.layouts import ARTICLES, PRICES
from datapool.formats.pab.rows import DELETE, LANGUAGE, Block, Reading, rows_of
from datapool.records import values
from datapool.records.entry import Entry, Partial
from datapool.records.model import Article, Dimensions, Ordering, Price, blank_article

# What PAB can say, and so what it clears by saying nothing.
_PARTS = frozenset(
    {
        *("number", "gtin", "status_code", "prices", "ordering", "dimensions", "discount_group"),
        *("delivery_days", "valid_from", "extra", f"texts.{LANGUAGE}"),
    }
)
_PRICE_TYPES = {"Bruto prijs": "gross", "Netto prijs": "net"}
_LENGTHS = {"Lengte verpakking": "length", "Breedte verpakking": "width", "Hoogte verpakking": "depth"}


def read_article(
    source: bytes,
    line: int,
    blocks: list[Block],
    supplier_glns: Collection[str],
    product_text: Callable[[], str],
) -> Entry:
    row, reading = ARTICLES.read(source), Reading(Partial(blank_article(), _PARTS), line)
    article = reading.record
    reading.check_mutation_code(row)
    reading.describe(row, row.pop("Artikelomschrijving", "") or product_text())
    article.number = reading.code(row, "Artikelcode leverancier", "number")
    article.gtin = reading.gtin(row, "GTIN", "gtin")
    article.discount_group = reading.code(row, "Kortingsgroep", "discount_group")
    article.valid_from = reading.take(
        row, "Ingangsdatum prijsneutrale gegevens", "valid_from", values.first_day
    )
    if row.get("Eenheid levertijd") == "DAY":
        del row["Eenheid levertijd"]
        article.delivery_days = reading.take(row, "Levertijd", "delivery_days", values.decimal)
    if row.get("GLN leverancier") in supplier_glns:
        del row["GLN leverancier"]
    size = Dimensions()
    reading.measure(size, row, "Eenheid afmeting", "length", _LENGTHS, "dimensions.{}")
    reading.measure(size, row, "Eenheid gewicht", "weight", {"Bruto gewicht": "weight"}, "dimensions.{}")
    article.dimensions = None if size == Dimensions() else size
    ordering = _ordering(reading, row)
    _add_prices(reading, row, None)
    set_ordering(reading, ordering)
    reading.keep("", row)
    if blocks:
        _add_further_prices(reading, blocks)
    reading.entry.key, reading.entry.article = article.number, reading.partial
    return reading.entry


def _unit(text: str) -> str | None:
    return "C62" if text == "PCE" else values.code(text)


def _ordering(reading: Reading[Article], row: Node) -> Ordering:
    take, number = reading.take, values.decimal
    return Ordering(
        unit=take(row, "Eenheid afname", "ordering.unit", _unit),
        content_unit=take(row, "Gebruikseenheid", "ordering.content_unit", _unit),
        content_quantity=take(row, "Aantal gebruikseenheden", "ordering.content_quantity", number),
        minimum=take(row, "Minimum afname", "ordering.minimum", number),
        interval=take(row, "Stapgrootte afname", "ordering.interval", number),
    )


def _add_prices(reading: Reading[Article], row: Node, first: Price | None) -> None:
    """ArtPr2.txt has no factor, and shares the `first`'s."""
    if row.keys().isdisjoint(_PRICE_TYPES):
        return
    take, known = reading.take, len(reading.entry.flaws)
    start = take(row, "Ingangsdatum prijsinformatie", "prices.valid_from", values.first_day)
    quantity = take(row, "Aantal prijsbasis", "prices.quantity", values.positive) or "1"
    unit = take(row, "Prijseenheid", "prices.unit", _unit)
    currency = take(row, "Valutacode", "prices.currency", values.upper_code)
    tax = take(row, "BTW-percentage", "prices.tax", fraction)
    factor = take(row, "Omrekenfactor prijs- naar besteleenheid", "prices.unit_factor", values.positive)
    factor = first.unit_factor if first and first.unit == unit else None if factor == "1" else factor
    terms = Price("", None, currency, quantity, unit, "1", start, None, factor, tax)
    add_prices(reading, row, _PRICE_TYPES, terms if len(reading.entry.flaws) == known else None)


def _add_further_prices(reading: Reading[Article], blocks: list[Block]) -> None:
    """Each price holds until the next of its type starts."""
    article = reading.record
    first = next(iter(article.prices), None)
    for place, (source, line) in enumerate(rows_of(blocks), 1):
        if not source.startswith(DELETE) and (row := PRICES.read(source)):
            reading.line = line
            reading.check_mutation_code(row)
            _add_prices(reading, row, first)
            reading.keep(f"Prijs/{place}", {name: row[name] for name in row if "leverancier" not in name})
    article.prices = distinct(article.prices)
    # By type and currency: the start that was seen last, going back in time, and the day that it ends on.
    periods: dict[tuple[str, str | None], tuple[date | None, date | None]] = {}
    for price in sorted(article.prices, key=lambda price: price.valid_from or date.min, reverse=True):
        start, end = periods.get(like := (price.type, price.currency), (None, None))
        if start and start > (price.valid_from or date.min):
            end = start - timedelta(days=1)
        price.valid_to, periods[like] = end, (price.valid_from, end)
