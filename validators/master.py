"""Level 8: the file against MASTER."""

from collections.abc import Iterator

from datapool.phrases import say
from datapool.records.entry import Entry
from datapool.records.model import Article, Product
from datapool.validators.framework import Finding, declare

# In percentage points. It must also be so many records, or every small catalogue would be warned.
NOTABLE_FALL = 10
NOTABLE_RECORDS = 5

UNKNOWN_ARTICLE = declare(
    "unknown-article",
    8,
    "error",
    "An update names a record that MASTER does not hold",
    "Check the number, or deliver the whole record first.",
    adjustable=False,
)
NOTHING_TO_DELETE = declare(
    "nothing-to-delete",
    8,
    "action",
    "A delete names a record that MASTER does not hold",
    "Nothing, if the number is right.",
    adjustable=False,
)
CHANGED_SINCE = declare(
    "changed-since",
    8,
    "error",
    "A record has changed since the provision that is being restored",
    "Restore the later provision first, or deliver the record as it should be.",
    adjustable=False,
)
GTIN_CHANGED = declare(
    "gtin-changed",
    8,
    "warning",
    "A number is used again with another GTIN",
    "Nothing, if this corrects the GTIN. Give a different thing a new number, or buyers get the wrong one.",
)
ORDER_UNIT_CHANGED = declare(
    "order-unit-changed",
    8,
    "warning",
    "An order unit changes",
    "Check that prices and quantities are for the new unit, and tell your buyers.",
)
FEATURES_LOST = declare(
    "features-lost",
    8,
    "warning",
    "A product keeps its class and loses all its features",
    "Check that the export still includes the features. In PAB they are in ProdSpec.txt.",
)
FILL_RATE_FALLS = declare(
    "fill-rate-falls",
    8,
    "warning",
    "A field is filled less often than before",
    "Check that the export still includes this field.",
    adjustable=False,
)
NO_PRODUCT = declare(
    "article-without-product",
    7,
    "warning",
    "An article refers to no product",
    "Deliver its product too, so that buyers find its features and media.",
)


def without_product(entry: Entry) -> Finding:
    message = say("Its product is neither loaded from the file nor found in MASTER.")
    return NO_PRODUCT.finding(message, entry.key, line=entry.line)


def check_against_master(entry: Entry, old: Article | None) -> Iterator[Finding]:
    if not entry.article or old is None:
        return
    new = entry.article.record
    if old.gtin and new.gtin and old.gtin != new.gtin:
        yield GTIN_CHANGED.finding(
            say("MASTER has {old}.", old=old.gtin), entry.key, "gtin", new.gtin, entry.line
        )
    before, now = old.ordering and old.ordering.unit, new.ordering and new.ordering.unit
    if before and now and before != now:
        yield ORDER_UNIT_CHANGED.finding(
            say("MASTER has {old}.", old=before), entry.key, "ordering.unit", now, entry.line
        )


def check_features_stay(entry: Entry, old: Product, merged: Product) -> Iterator[Finding]:
    """No fill rate shows this, since the class still fills the field."""
    for system, now in merged.classifications.items():
        before = None if now.features else old.classifications.get(system)
        if before and before.features and before.code == now.code:
            message = say("Features that MASTER has: {count}.", count=len(before.features))
            yield FEATURES_LOST.finding(message, entry.key, f"classifications.{system}", now.code, entry.line)


def check_fill_rates(
    kind: str, before: dict[str, int], after: dict[str, int], total: str
) -> Iterator[Finding]:
    """`total` names the count of all records."""
    records_before, records_after = before.get(total, 0), after.get(total, 0)
    for field, filled in sorted(before.items()) if records_after else ():
        was, becomes = 100 * filled / records_before, 100 * after.get(field, 0) / records_after
        # Adding records that lack the field loses nothing.
        if after.get(field, 0) >= filled:
            continue
        if was - becomes >= NOTABLE_FALL and (was - becomes) * records_after >= 100 * NOTABLE_RECORDS:
            message = say("Its fill rate falls from {old}% to {new}%.", old=round(was), new=round(becomes))
            yield FILL_RATE_FALLS.finding(message, None, field, kind)
