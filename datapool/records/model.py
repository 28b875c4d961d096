"""The record model, declared once: documents, diffs and statistics derive from it.

Fields without a default are always in a record's JSON; the others only when they have a value.
"""

from datetime import date
from typing import Annotated, Any, Literal

import msgspec

# An exact decimal in its one spelling, see `values.decimal`. As text it survives JSON unrounded.
DecimalText = Annotated[str, "decimal"]
Language = Annotated[str, "language"]
Kind = Literal["product", "article"]

PHASING_IN, ON_HOLD, REGULAR, PHASING_OUT, EXPIRED = "84E", "125", "126", "94E", "130"
STATUS_NAMES = {
    PHASING_IN: "phasing in",
    ON_HOLD: "on hold",
    REGULAR: "regular",
    PHASING_OUT: "phasing out",
    EXPIRED: "expired",
}
PUBLIC_PRICE_TYPES = frozenset({"net_list", "gros_list", "nrp", "gross"})
# PAB's names for the list price and the customer's price, with BMEcat's.
_SAME_PRICE_TYPES = {"gross": "net_list", "net": "net_customer"}
ETIM = "ETIM"


class Model(msgspec.Struct, omit_defaults=True, gc=False):
    """Records are trees, so the cycle collector need not track them."""


class Texts(Model):
    short: str | None = None
    long: str | None = None
    very_short: str | None = None
    tender: str | None = None
    remarks: str | None = None
    keywords: list[str] = []

    @property
    def describes(self) -> bool:
        return bool(self.short or self.long or self.very_short)


class Feature(Model):
    """No `values` means an explicit "no value", and `details` may say why. Two ETIM values are a range."""

    code: str | None = None
    values: list[str] = []
    name: str | None = None
    unit: str | None = None
    details: str | None = None
    description: str | None = None
    translations: dict[Language, list[str]] = {}
    group: str | None = None
    node: str | None = None
    parent_node: str | None = None


class Classification(Model):
    release: str | None = None
    code: str | None = None
    name: str | None = None
    features: list[Feature] = []


class StoredFile(Model):
    """A picture or document that the pool holds."""

    sha256: str
    # By its content.
    type: str
    size: int
    # Only in what a consumer gets.
    url: str | None = None
    thumbnail_url: str | None = None


class Media(Model):
    source: str | None = None
    type: str | None = None
    purpose: str | None = None
    code: str | None = None
    file_name: str | None = None
    language: Language | None = None
    captions: dict[Language, str] = {}
    alt_texts: dict[Language, str] = {}
    order: int | None = None
    stored: StoredFile | None = None


class Relation(Model):
    type: str | None = None
    number: str | None = None
    quantity: DecimalText | None = None
    descriptions: dict[Language, str] = {}


class Dimensions(Model):
    """In metres, cubic metres and kilograms."""

    length: DecimalText | None = None
    width: DecimalText | None = None
    depth: DecimalText | None = None
    diameter: DecimalText | None = None
    volume: DecimalText | None = None
    weight: DecimalText | None = None


class Package(Dimensions):
    unit: str | None = None
    names: dict[Language, str] = {}
    minimum: DecimalText | None = None
    maximum: DecimalText | None = None
    gtin: str | None = None


class Ordering(Model):
    unit: str | None = None
    content_unit: str | None = None
    content_quantity: DecimalText | None = None
    price_quantity: DecimalText | None = None
    minimum: DecimalText | None = None
    interval: DecimalText | None = None
    maximum: DecimalText | None = None


class Price(Model):
    """`amount` buys `quantity` times `unit`, for orders of at least `from_quantity`."""

    type: str
    amount: DecimalText | None
    currency: str | None
    quantity: DecimalText | None
    unit: str | None
    from_quantity: DecimalText | None
    valid_from: date | None
    valid_to: date | None
    unit_factor: DecimalText | None = None
    tax: DecimalText | None = None
    territories: list[str] = []
    daily: bool = False

    def sort_key(self) -> tuple[Any, ...]:
        scale = float(self.from_quantity or 0)
        period = (self.valid_from or date.min, self.valid_to or date.max)
        return (self.type, self.currency or "", self.territories, period, scale, self.amount)

    def valid_on(self, day: date) -> bool:
        return (self.valid_from or date.min) <= day <= (self.valid_to or date.max)


class Record(Model, tag_field="kind"):
    number: str | None
    gtin: str | None
    status_code: str


class Product(Record, tag="product"):
    manufacturer: str | None = None
    manufacturer_gln: str | None = None
    brand: str | None = None
    series: dict[Language, str] = {}
    type_names: dict[Language, str] = {}
    texts: dict[Language, Texts] = {}
    classifications: dict[str, Classification] = {}
    media: list[Media] = []
    relations: list[Relation] = []
    # The supplier's category code, and the names from the top of its tree down.
    categories: dict[str, list[str]] = {}
    customs_number: str | None = None
    country_of_origin: str | None = None
    net_dimensions: Dimensions | None = None
    attributes: dict[str, Any] = {}
    extra: dict[str, Any] = {}


class Article(Record, tag="article"):
    prices: list[Price]
    product_id: int | None = None
    alternative_number: str | None = None
    texts: dict[Language, Texts] = {}
    ordering: Ordering | None = None
    packaging: list[Package] = []
    dimensions: Dimensions | None = None
    discount_group: str | None = None
    delivery_days: DecimalText | None = None
    stock: DecimalText | None = None
    valid_from: date | None = None
    valid_to: date | None = None
    extra: dict[str, Any] = {}


type AnyRecord = Product | Article


def blank_product() -> Product:
    return Product(None, None, REGULAR)


def blank_article() -> Article:
    return Article(None, None, REGULAR, [])


def price_role(price_type: str) -> str:
    """Equal for two types that are one price under different formats' names."""
    return _SAME_PRICE_TYPES.get(price_type, price_type)


def is_etim(system: str) -> bool:
    """A product's further ETIM classes are filed as `ETIM-9.0` or `ETIM (2)`."""
    return system == ETIM or system.startswith((f"{ETIM}-", f"{ETIM} ("))


def kind_of(record: AnyRecord) -> Kind:
    return "product" if isinstance(record, Product) else "article"


def title_of(record: AnyRecord, language: Language = "en") -> str:
    """One line that names the record, in the given language if it has it."""
    for candidate in (language, *sorted(record.texts)):
        texts = record.texts.get(candidate)
        if texts and (title := texts.short or texts.very_short or texts.long):
            return title[:200]
    return ""
