"""Level 4: numbers, GTINs and GLNs."""

from collections.abc import Iterator
from functools import cache
from string import digits

from stdnum import ean

from datapool.phrases import say
from datapool.records.entry import Entry
from datapool.validators.framework import Breach, Rules, declare, on_entries

MAX_NUMBER_LENGTH = 200
# The checks after which it is not known which record was meant.
UNUSABLE_NUMBER = ("missing-number", "number-too-long", "placeholder-number", "unusable-key")

DUPLICATE_NUMBER = declare(
    "duplicate-number",
    4,
    "warning",
    "A record comes twice",
    "Deliver each record once. The copies are alike, so one is used.",
)
SHARED_PRODUCT = declare(
    "shared-product",
    4,
    "action",
    "Articles share a product",
    "Nothing, if they sell the same thing. Otherwise give each its own manufacturer's number.",
    adjustable=False,
)
GLN_CHECK_DIGIT = declare(
    "gln-check-digit",
    4,
    "warning",
    "A GLN is not valid",
    "A GLN is 13 digits. Copy it from your GS1 registration.",
)


def is_gln(text: str) -> bool:
    return len(text) == 13 and _passes_check_digit(text)


def _passes_check_digit(text: str) -> bool:
    """Check digits of parts add up, if each part is followed by an even number of digits."""
    if not (text.isascii() and text.isdigit()):
        return False
    total = _check_digit(text[:-9]) + _check_digit(text[-9:-5]) + _check_digit(text[-5:-1])
    return digits[total % 10] == text[-1]


@cache
def _check_digit(part: str) -> int:
    """Parts have at most five digits, and recur all through a catalogue."""
    return int(ean.calc_check_digit(part))


@on_entries(
    declare(
        "missing-number",
        4,
        "error",
        "A record has no number",
        "Give an article your own number, and a product its manufacturer's.",
        adjustable=False,
    )
)
def missing_number(entry: Entry, _: Rules) -> Iterator[Breach]:
    if entry.key is None:
        yield Breach(say("The record has no number, or only a placeholder."), "number")


@on_entries(
    declare(
        "number-too-long",
        4,
        "error",
        "A number is too long",
        "Keep it within 200 characters.",
        adjustable=False,
    )
)
def number_too_long(entry: Entry, _: Rules) -> Iterator[Breach]:
    other = entry.product.record.number if entry.product else None
    for number in (entry.key, other != entry.key and other):
        if number and len(number) > MAX_NUMBER_LENGTH:
            yield Breach(say("The number has {length} characters.", length=len(number)), "number", number)


@on_entries(
    declare(
        "gtin-check-digit",
        4,
        "warning",
        "A GTIN is not valid",
        "Copy the GTIN from the barcode: 8, 12, 13 or 14 digits, with any leading zeros.",
    )
)
def gtin_check_digit(entry: Entry, _: Rules) -> Iterator[Breach]:
    for gtin, (spelt, line) in entry.spellings.items():
        if len(gtin) == 14 and _passes_check_digit(gtin):
            continue
        if len(gtin) == 14 and gtin.isascii() and gtin.isdigit():
            problem = say(
                "The last digit should be {digit}, or another digit is wrong.",
                digit=ean.calc_check_digit(gtin[:-1]),
            )
        else:
            problem = say("This is not 8, 12, 13 or 14 digits.")
        yield Breach(
            say("{problem} The GTIN is left out.", problem=problem), _drop_gtin(entry, gtin), spelt, line
        )


def _drop_gtin(entry: Entry, gtin: str) -> str:
    """Returns the field that held it."""
    field = "packaging.gtin"
    for partial in entry.partials:
        if partial.record.gtin == gtin:
            partial.record.gtin, field = None, "gtin"
            partial.hold("gtin")
    if entry.article:
        for package in entry.article.record.packaging:
            if package.gtin == gtin:
                package.gtin = None
                entry.article.hold("packaging")
    return field


@on_entries(GLN_CHECK_DIGIT, having="product")
def manufacturer_gln(entry: Entry, _: Rules) -> Iterator[Breach]:
    if entry.product and (gln := entry.product.record.manufacturer_gln) and not is_gln(gln):
        entry.product.record.manufacturer_gln = None
        entry.product.hold("manufacturer_gln")
        yield Breach(say("The manufacturer's GLN is not valid, and is left out."), "manufacturer_gln", gln)
