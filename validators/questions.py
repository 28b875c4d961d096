"""Level 9: what the pool will not decide for the supplier.

A question's findings are the records that it affects. Until it is answered, its first choice applies.
"""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from functools import lru_cache

from datapool.phrases import Phrase, say
from datapool.records import values
from datapool.records.documents import to_json
from datapool.records.entry import Entry, Partial
from datapool.records.merge import ordering_after, with_units
from datapool.records.model import ETIM, Article, Media, Ordering, Price, Product, price_role
from datapool.validators.framework import Finding, Rules, Thresholds, declare_question

MASS_REMOVAL = declare_question(
    "mass-removal",
    "Many records would leave MASTER",
    "If the export was cut short or filtered, reject this provision and upload the whole catalogue.",
    keep="They stay in MASTER as they are.",
    remove="The articles move to the clean set, and the products expire.",
)
RENUMBERING = declare_question(
    "renumbering",
    "Records seem to have new numbers",
    "A GTIN names one thing for good, so a new thing needs a new GTIN.",
    renumber="Each keeps its pool id and history, under its new number.",
    separate="The new number is a new record. The old one leaves MASTER if the file removes it.",
)
PRICE_JUMP = declare_question(
    "price-jump",
    "Prices jump",
    "Check for amounts in cents, a shifted decimal point and a wrong price quantity.",
    keep="These articles keep their old prices, with their quantity and ordering.",
    accept="The new prices are published.",
)
MEDIA_OMITTED = declare_question(
    "media-omitted",
    "Pictures or documents are no longer listed",
    "List all of a product's media in each delivery.",
    keep="They stay, beside the delivered ones.",
    remove="They are taken off the products.",
)
CLASS_CHANGED = declare_question(
    "class-changed",
    "Products move to another ETIM class",
    "Deliver a new class with its features filled in.",
    keep="These products keep their old class and features.",
    accept="The new class and its features replace the old.",
)
CONFLICTING_DUPLICATES = declare_question(
    "conflicting-duplicates",
    "One number comes with different content",
    "Give each record a number of its own, or leave the wrong copy out.",
    refuse="No copy is used, and MASTER's record stays as it is.",
    first="The first copy in the file is used.",
    last="The last copy in the file is used.",
)
UNKNOWN_VALUE = declare_question(
    "unknown-value",
    "Units, currencies or statuses are not in the code list",
    "Deliver UN/ECE unit codes such as C62, and ISO 4217 currencies such as EUR.",
    keep="They are published as delivered.",
    map="Each is replaced by the code that you give for it.",
)
MISSING_COLUMN = declare_question(
    "missing-column",
    "The file lacks a column that the transfer plan uses",
    "If the column has a new name for good, say so in the channel's schema review.",
    keep="The fields that it fills stay as they are in MASTER.",
    map="It is read from the column that you name for it.",
)

# Made in advance, these choices only stage: a person must still approve.
DRASTIC_CHOICES = {MASS_REMOVAL.code: "remove", PRICE_JUMP.code: "accept"}

_FACTOR_HINTS = (100, 1000)
# A mistaken factor often comes together with the yearly price rise.
_FACTOR_SLACK = Decimal("1.25")

# MASTER's price, the delivered one, and the ratio of their amounts per unit.
Move = tuple[Price, Price, Decimal]


def is_mass_removal(leaving: int, live: int, thresholds: Thresholds) -> bool:
    return (
        leaving * 100 > live * thresholds.removal_share
        or (
            leaving * 100 > live * thresholds.removal_lesser_share
            and leaving >= thresholds.removal_lesser_count
        )
        or leaving > thresholds.removal_count
    )


def ask_about_prices(
    entry: Entry, old: Article, moves: list[Move], rules: Rules
) -> tuple[list[Finding], bool]:
    """The findings, and whether the choice has altered the entry."""
    assert entry.article
    limit = Decimal(rules.thresholds.price_jump) / 100
    jump = next(((before, now, ratio) for before, now, ratio in moves if abs(ratio - 1) > limit), None)
    if not jump:
        return [], False
    finding = PRICE_JUMP.finding(_describe_jump(*jump), entry.key, "prices", jump[1].amount, entry.line)
    if keeps := rules.choice(PRICE_JUMP, entry.key) == "keep":
        entry.article.record.prices, entry.article.record.ordering = old.prices, old.ordering
    return [finding], keeps


def price_moves(delivered: Partial[Article], old: Article, today: date) -> Iterator[Move]:
    """Each delivered price whose amount per unit differs from that of its counterpart in MASTER."""
    prices = with_units(delivered.record.prices, ordering_after(old, delivered) or Ordering())
    if prices == old.prices:
        return
    held = set(map(to_json, old.prices))
    # Later ones win: a price that is valid today, else the latest.
    ranked = sorted(old.prices, key=lambda price: (price.valid_on(today), price.valid_from or date.min))
    counterparts = {likeness: price for price in ranked for likeness in _likenesses(price)}
    currencies = {price.currency for price in old.prices}
    for price in prices:
        if to_json(price) in held:
            continue
        # A price without a currency is taken to be in that of the other.
        known = price.currency and None not in currencies
        alike = _likenesses(price)[:-2] if known else _likenesses(price)
        before = next(filter(None, map(counterparts.get, alike)), None)
        if before and (was := per_unit(before)) != (becomes := per_unit(price)):
            yield before, price, becomes / was if was > 0 else Decimal("Infinity")


def _likenesses(price: Price) -> list[str]:
    """What a counterpart must have in common with it, the most first."""
    period = price.valid_from, price.valid_to
    return _spelt_likenesses(price.type, price.from_quantity, price.currency, (*price.territories,), *period)


@lru_cache(maxsize=1024)
def _spelt_likenesses(price_type: str, from_quantity: str | None, *terms: object) -> list[str]:
    """As texts, whose hashes are worked out once."""
    terms = (values.spell(max(Decimal(from_quantity or 1), Decimal(1))), *terms)
    names = (("type", price_type), ("role", price_role(price_type)))
    return [repr(name + terms[:shared]) for shared in (5, 3, 2, 1) for name in names]


def per_unit(price: Price) -> Decimal:
    return Decimal(price.amount or 0) / Decimal(price.quantity or 1) / Decimal(price.unit_factor or 1)


def _describe_jump(before: Price, now: Price, ratio: Decimal) -> Phrase:
    move = say(
        "The {type} price goes from {old} per {old_quantity} to {new} per {new_quantity} ({percent}%).",
        type=now.type,
        old=f"{before.amount} {before.currency or ''}".strip(),
        old_quantity=before.quantity,
        new=f"{now.amount} {now.currency or ''}".strip(),
        new_quantity=now.quantity,
        percent=f"{(ratio - 1) * 100:+.0f}" if ratio.is_finite() else "+∞",
    )
    size = max(ratio, 1 / ratio) if ratio > 0 else 0
    for factor in _FACTOR_HINTS:
        if factor / _FACTOR_SLACK <= size <= factor * _FACTOR_SLACK:
            return say(
                "{move} That is a factor of about {factor}: cents, or a wrong price quantity?",
                move=move,
                factor=factor,
            )
    return move


def ask_about_product(entry: Entry, old: Product, rules: Rules) -> tuple[list[Finding], bool]:
    """The findings, and whether a choice has altered the entry."""
    assert entry.product
    new, findings, altered = entry.product.record, [], False

    listed = {media.source for media in new.media}
    omitted = [media for media in old.media if media.source not in listed]
    if omitted and "media" in entry.product.covered and "media" not in entry.product.held:
        message = say(
            "{omitted} of MASTER's {held} are not listed.", omitted=len(omitted), held=len(old.media)
        )
        findings.append(
            MEDIA_OMITTED.finding(
                message, entry.key, "media", ", ".join(one.source or "" for one in omitted[:5]), entry.line
            )
        )
        if rules.choice(MEDIA_OMITTED, entry.key) == "keep":
            new.media, altered = _with_omitted(new, old), True

    before, now = old.classifications.get(ETIM), new.classifications.get(ETIM)
    if before and now and before.code != now.code:
        delivered = {feature.code for feature in now.features}
        if stranded := sum(
            bool(feature.values) and feature.code not in delivered for feature in before.features
        ):
            message = say(
                "From {old} to {new}. Filled features that would be lost: {stranded}.",
                old=rules.reference.wording(before).class_title,
                new=rules.reference.wording(now).class_title,
                stranded=stranded,
            )
            findings.append(
                CLASS_CHANGED.finding(message, entry.key, "classifications.ETIM", now.code, entry.line)
            )
            if rules.choice(CLASS_CHANGED, entry.key) == "keep":
                new.classifications[ETIM], altered = before, True
    return findings, altered


def _with_omitted(new: Product, old: Product) -> list[Media]:
    """If all that is delivered is as MASTER has it, nothing changes, not even the order."""
    listed = {media.source for media in new.media}
    media = new.media + [one for one in old.media if one.source not in listed]
    return old.media if set(map(to_json, media)) == set(map(to_json, old.media)) else media
