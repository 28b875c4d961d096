"""Level 3: single fields."""

from collections.abc import Iterator
from functools import cache, lru_cache

from babel import Locale
from babel.core import get_global

from datapool.phrases import mark, say
from datapool.records.entry import Entry
from datapool.records.model import Article, Price
from datapool.records.values import UNKNOWN_LANGUAGE

# Importing it enters its checks first, so these see no placeholder.
from datapool.validators import placeholders  # noqa: F401
from datapool.validators.codes import CODE_REPLACED
from datapool.validators.framework import Breach, Rules, declare, flaws, on_entries
from datapool.validators.identifiers import MAX_NUMBER_LENGTH

# BMEcat 2005's limits. Genuine files break those on names and keywords, and no buyer is the worse for it.
NUMBER_LENGTH = 32
MANUFACTURER_NUMBER_LENGTH = 50
SHORT_TEXT_LENGTH = 150
LONG_TEXT_LENGTH = 64_000

TOO_LONG = declare(
    "too-long",
    3,
    "warning",
    "A number or text is longer than BMEcat allows",
    "Shorten it. It is published whole, but buyers' systems may cut it off.",
)
UNKNOWN_COUNTRY = declare(
    "unknown-country",
    3,
    "warning",
    "A country code names no country",
    "Use the two letters of ISO 3166, such as NL or DE. The value is published as it is.",
)


MISSING_TEXT = declare(
    "missing-text", 3, "error", "A record has no description", "Give it a short description."
)
NO_DESCRIPTION = say("The record has no description in any language.")


@on_entries(MISSING_TEXT)
def missing_text(entry: Entry, _: Rules) -> Iterator[Breach]:
    if entry.intent == "store" and not any(texts.describes for _language, texts in entry.texts):
        yield Breach(NO_DESCRIPTION, "texts")


@on_entries(
    declare(
        "unreadable-value",
        3,
        "warning",
        "A number or date cannot be read",
        "Write numbers as 1234.5 and dates as 2027-12-31.",
    ),
    having="flaws",
)
def unreadable_value(entry: Entry, _: Rules) -> Iterator[Breach]:
    return flaws(entry, "value", mark("{problem}. It is left out."))


@on_entries(TOO_LONG)
def long_numbers(entry: Entry, _: Rules) -> Iterator[Breach]:
    if entry.article and NUMBER_LENGTH < len(number := entry.key or "") <= MAX_NUMBER_LENGTH:
        yield _too_long("number", number, NUMBER_LENGTH)
    number = (entry.product and entry.product.record.number) or ""
    if MANUFACTURER_NUMBER_LENGTH < len(number) <= MAX_NUMBER_LENGTH:
        yield _too_long("manufacturer_number", number, MANUFACTURER_NUMBER_LENGTH)


@on_entries(TOO_LONG)
def long_texts(entry: Entry, _: Rules) -> Iterator[Breach]:
    for language, texts in entry.texts:
        if texts.short and len(texts.short) > SHORT_TEXT_LENGTH:
            yield _too_long(f"texts.{language}.short", texts.short, SHORT_TEXT_LENGTH)
        if texts.long and len(texts.long) > LONG_TEXT_LENGTH:
            yield _too_long(f"texts.{language}.long", texts.long, LONG_TEXT_LENGTH)


def _too_long(field: str, text: str, limit: int) -> Breach:
    message = say("It has {length} characters, and the limit is {limit}.", length=len(text), limit=limit)
    return Breach(message, field, text)


@on_entries(
    declare(
        "unknown-language",
        3,
        "warning",
        "A text is in no known language",
        "Name the language in the header or on the text, by its ISO 639 code, such as nld or deu.",
    )
)
def unknown_language(entry: Entry, _: Rules) -> Iterator[Breach]:
    for language, _texts in entry.texts:
        if language == UNKNOWN_LANGUAGE:
            yield Breach(say("The file does not say which language these texts are in."), "texts")
        elif language not in _languages():
            yield Breach(say("{value} is not a language code.", value=language), "texts", language)


@cache
def _languages() -> frozenset[str]:
    return frozenset(Locale("en").languages)


@on_entries(
    declare(
        "period-reversed",
        3,
        "warning",
        "A period ends before it starts",
        "Correct the dates. They are published as they are, and no day lies in such a period.",
    ),
    having="article",
)
def period_reversed(entry: Entry, _: Rules) -> Iterator[Breach]:
    """Prices that share a period get one finding."""
    if entry.article:
        article, seen = entry.article.record, set()
        periods: list[Article | Price] = [article, *article.prices]
        for dated in periods:
            if (end := dated.valid_to) and (start := dated.valid_from) and end < start:
                field = "valid_to" if dated is article else "prices.valid_to"
                if (field, start, end) not in seen:
                    seen.add((field, start, end))
                    yield Breach(say("It starts on {start}.", start=str(start)), field, str(end))


@on_entries(UNKNOWN_COUNTRY, having="product")
def country_of_origin(entry: Entry, _: Rules) -> Iterator[Breach]:
    if entry.product and (given := entry.product.record.country_of_origin) and not _is_country(given):
        # Three letters or digits name the same country in ISO 3166's other two lists.
        same: list[str] = get_global("territory_aliases").get(given, []) if len(given) == 3 else []
        if len(same) == 1 and _is_country(same[0]):
            entry.product.record.country_of_origin = same[0]
            message = say("{value} is read as {code}.", value=given, code=same[0])
            yield Breach(message, "country_of_origin", given, check=CODE_REPLACED)
        else:
            yield Breach(say("This is not a country code."), "country_of_origin", given)


@on_entries(UNKNOWN_COUNTRY, having="article")
def price_territories(entry: Entry, _: Rules) -> Iterator[Breach]:
    if entry.article:
        for price in entry.article.record.prices:
            for code in price.territories:
                if not _is_country(code):
                    yield Breach(say("This is not a country code."), "prices.territories", code)
                    return


@lru_cache(maxsize=1024)
def _is_country(code: str) -> bool:
    """A region may follow, as in DE-NW."""
    return code.partition("-")[0] in _countries()


@cache
def _countries() -> frozenset[str]:
    """With EU, which is a lawful origin. ZZ stands for unknown."""
    return frozenset(filter(str.isalpha, map(str, Locale("en").territories))) - {"ZZ"}
