"""What a template's sheets do not say stays as it is in MASTER.

A plan replaces a list whole, and gives an article's texts to its product too. So once its records are
known, a template's entry is completed from them.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from copy import copy
from datetime import date
from operator import eq
from typing import Any

from msgspec.structs import astuple, replace

from datapool.formats.named_values import unordered
from datapool.plans.model import Items, ListSection, TransferPlan
from datapool.plans.template_columns import within_a_cell
from datapool.records.documents import to_json
from datapool.records.entry import Entry, Partial
from datapool.records.model import (
    ETIM,
    REGULAR,
    AnyRecord,
    Article,
    Price,
    Product,
    Texts,
    blank_product,
    price_role,
)
from datapool.records.prices import leading_price

# The fields of a list's items that have a column, such as `amount` and `captions.nl`.
type Said = frozenset[str]

# An edited item is taken for the most alike of so many others.
_MOST_COMPARED = 100


class Gaps:
    def __init__(self, transfer_plan: TransferPlan, today: date) -> None:
        self._today, self._currency = today, transfer_plan.currency
        plans = transfer_plan.plans
        self._exported = not any(one.only_if_filled for plan in plans for one in plan.assignments)
        self._said: dict[ListSection, Said] = {}
        listed = [items for plan in plans for items in plan.items]
        for items in listed:
            said = frozenset(one.target for one in items.assignments if one.fixed is None)
            self._said[items.section] = said & self._said.get(items.section, said)
        prices = [items for items in listed if items.section == "prices"]
        self._has_price_sheet = any(not _fixed_type(items) for items in prices)
        self._has_list_price = "net_list" in map(_fixed_type, prices)

    def fill(self, entry: Entry, article: Article | None, product: Product | None) -> None:
        if entry.article and article:
            new = entry.article.record
            _restore_cut_texts(new, article)
            new.packaging = unordered(self._list("packaging", new.packaging, article.packaging, "unit"))
            if "prices" in entry.article.covered:
                new.prices = self._prices(entry.article, article.prices)
        if entry.product and product:
            self._fill_product(entry.product, product)
            if (article or not entry.article) and "status_code" not in entry.product.covered:
                # Only a new article brings an expired product back.
                entry.product.hold("status_code")
            if article:
                _keep_own_values(entry.product, product, article)
        elif entry.product and article and not article.product_id and not _says_more(entry.product.record):
            entry.product = None

    def _fill_product(self, delivered: Partial[Product], old: Product) -> None:
        new = delivered.record
        _restore_cut_texts(new, old)
        new.attributes = {key: _uncut(one, old.attributes.get(key)) for key, one in new.attributes.items()}
        new.media = self._list("media", new.media, old.media, "source")
        new.media.sort(key=lambda media: (media.order is None, media.order))
        new.relations = unordered(self._list("relations", new.relations, old.relations, "number"))
        if "names" not in self._said.get("categories", ()):
            new.categories = {code: old.categories.get(code, []) for code in new.categories}
        before, now = old.classifications.get(ETIM), new.classifications.get(ETIM)
        if before and now and before.code == now.code:
            now.name = before.name
            now.features = self._list("features", now.features, before.features, "code")
        elif before and not before.code and not now:
            delivered.hold(f"classifications.{ETIM}")

    def _list(self, section: ListSection, new: list[Any], old: list[Any], identity: str) -> list[Any]:
        said = self._said.get(section, frozenset())
        pairs = _paired(new, old, said, lambda item: getattr(item, identity))
        return [_completed(item, before, said) if before else item for item, before in pairs]

    def _prices(self, delivered: Partial[Article], old: list[Price]) -> list[Price]:
        covered = [part.removeprefix("prices.") for part in delivered.covered if part.startswith("prices.")]
        found: list[Price] = []
        for role in dict.fromkeys(map(price_role, covered)):
            new, before = (_in_role(role, some) for some in (delivered.record.prices, old))
            found += self._of_one_role(role, new, before)
        return unordered(found)

    def _of_one_role(self, role: str, new: list[Price], old: list[Price]) -> list[Price]:
        """The article's row has the leading price. The others are on the sheet of prices, if there is one."""
        said = self._said["prices"] - {"type"}
        if len(new) > 1 or (self._exported and self._has_price_sheet) or not self._has_list_price:
            leading = leading_price(old, role, self._today) if role == "net_list" else None
            old = sorted(old, key=lambda one: one is not leading)
            unseen = 1 if leading and not self._speaks_of(leading, new) else 0
            pairs = _paired(new, old[unseen:], said, lambda _: role)
            return [*old[:unseen], *(self._price(price, before, said) for price, before in pairs)]
        alike = old
        for term in ("currency", "from_quantity", "valid_from") if new else ():
            same = [one for one in alike if getattr(one, term) == getattr(new[0], term)]
            # Whoever types another scale step means to add one.
            adds = term == "from_quantity" and not self._exported and new[0].from_quantity != "1"
            alike = same if term in said and (same or adds) else alike
        before = leading_price(alike, role, self._today)
        return [*(one for one in old if one is not before), *(self._price(one, before, said) for one in new)]

    def _speaks_of(self, leading: Price, new: list[Price]) -> bool:
        if self._exported:
            return self._has_list_price
        return any(one.from_quantity in ("1", leading.from_quantity) for one in new)

    def _price(self, new: Price, old: Price | None, said: Said) -> Price:
        if not old:
            return new
        if not self._exported:
            # An empty cell says nothing, but a new price does not inherit a period that is not today's.
            dated = new.valid_from or new.valid_to or not old.valid_on(self._today)
            said = (said & {"currency", "from_quantity"}) | ({"valid_from", "valid_to"} if dated else set())
        defaults = {"from_quantity": "1", "currency": self._currency}
        unset: dict[str, Any] = {
            name: None for name, usual in defaults.items() if name not in said and getattr(new, name) == usual
        }
        price: Price = _completed(replace(new, type=old.type, **unset), old, said)
        return replace(price, currency=price.currency or new.currency)


def _fixed_type(items: Items) -> str | None:
    return next((one.fixed for one in items.assignments if one.target == "type"), None)


def _in_role(role: str, prices: Iterable[Price]) -> list[Price]:
    return [one for one in prices if price_role(one.type) == role]


def _paired(
    new: list[Any], old: list[Any], said: Said, identity: Callable[[Any], Any]
) -> Iterable[tuple[Any, Any]]:
    """Each delivered item with MASTER's: first those that are the same, and then the edited ones in order."""

    def cells(item: Any) -> tuple[Any, ...]:
        paths = (name.partition(".") for name in sorted(said))
        return tuple(getattr(item, name).get(key) if key else getattr(item, name) for name, _, key in paths)

    same: dict[bytes, list[Any]] = defaultdict(list)
    for item in reversed(old if new else ()):
        same[to_json(cells(item))].append(item)
    found = [some.pop() if (some := same.get(to_json(cells(item)))) else None for item in new]
    left: dict[Any, list[Any]] = defaultdict(list)
    taken = set(map(id, found))
    for item in (one for one in old if id(one) not in taken):
        left[identity(item)].append(item)
    for item, before in zip(new, found, strict=True):
        if not before and (others := left[identity(item)]):
            scores = [
                sum(map(eq, cells(item), cells(other), strict=True)) for other in others[:_MOST_COMPARED]
            ]
            before = others.pop(scores.index(max(scores)))
        yield item, before


def _completed(new: Any, old: Any, said: Said) -> Any:
    """The pool works out for itself which files it holds."""
    kept = {}
    for name, now, before in zip(new.__struct_fields__, astuple(new), astuple(old), strict=True):
        if isinstance(before, dict):
            kept[name] = {key: one for key, one in before.items() if f"{name}.{key}" not in said} | now
        elif name not in said and name != "stored" and now in (None, False, []):
            kept[name] = before
    return replace(new, **kept)


def _uncut(new: Any, old: Any) -> Any:
    return old if type(old) is str and new == within_a_cell(old) else new


def _restore_cut_texts(new: AnyRecord, old: AnyRecord) -> None:
    for language in new.texts.keys() & old.texts.keys():
        new.texts[language] = Texts(
            *map(_uncut, astuple(new.texts[language]), astuple(old.texts[language]), strict=True)
        )


def _keep_own_values(delivered: Partial[Product], product: Product, article: Article) -> None:
    """A row has the article's GTIN, status and texts. The product follows only where it had the same."""
    new = delivered.record
    for field in ("gtin", "status_code"):
        if getattr(product, field) != getattr(article, field):
            setattr(new, field, getattr(product, field))
    # The article may have the very same objects.
    texts = {language: copy(one) for language, one in new.texts.items()}
    for language in product.texts.keys() | article.texts.keys():
        own, other = (one.texts.get(language, Texts()) for one in (product, article))
        for kind in (one for one in Texts.__struct_fields__ if getattr(own, one) != getattr(other, one)):
            delivered.hold(f"texts.{language}.{kind}")
            if language in texts:
                setattr(texts[language], kind, getattr(own, kind))
    new.texts = {language: one for language, one in texts.items() if one != Texts()}


def _says_more(product: Product) -> bool:
    """Than its article does."""
    return replace(product, gtin=None, status_code=REGULAR, texts={}) != blank_product()
