"""Sample products as records, for the writers of the exports. Nothing is checked, so faults stay in."""

from datetime import date
from functools import cache

from datapool.exports.catalogues import Heading
from datapool.records import values
from datapool.records.model import (
    ETIM,
    REGULAR,
    Article,
    Classification,
    Dimensions,
    Feature,
    Media,
    Ordering,
    Package,
    Price,
    Product,
    Relation,
    Texts,
)
from datapool.samples.companies import Company
from datapool.samples.generator import SampleProduct
from datapool.standards.codes import NO_VALUE
from datapool.standards.spelling import Market

# A day in the past, so that a seed always gives the same bytes and its prices are valid today.
ISSUED = date(2025, 1, 1)
_MEDIA = {"MD01": ".jpg", "MD23": "-back.jpg", "MD12": "-drawing.png", "MD22": ".pdf", "MD21": "-fitting.pdf"}


def heading(company: Company) -> Heading:
    markets = [Market("EUR", ("NL",))]
    return Heading(company.code, company.name, company.gln, ISSUED, ["en", "nl"], markets, "datapool samples")


def as_records(sample: SampleProduct, release: str, similar: tuple[str, ...]) -> tuple[Article, Product]:
    """The prices leave currency and country to the header."""
    texts = {
        values.language(language): Texts(text.short, text.long, keywords=list(text.keywords))
        for language, text in sample.texts.items()
    }
    prices = [
        Price(price_type, amount, None, "1", "C62", str(lower_bound), ISSUED, None, tax="0.21")
        for price_type, amount, lower_bound in (
            ("net_list", sample.price, 1),
            ("net_list", sample.box_price, sample.family.per_box),
            ("net_customer", sample.net_price, 1),
        )
        if amount
    ]
    article = Article(
        sample.number,
        sample.gtin,
        REGULAR,
        prices,
        texts=texts,
        ordering=Ordering("C62", "C62", content_quantity="1", price_quantity="1", minimum="1", interval="1"),
        packaging=[Package(unit="CT", minimum=str(sample.family.per_box), gtin=sample.box_gtin)],
        discount_group=sample.family.code,
        delivery_days=str(sample.delivery_days),
    )
    features = list(map(_feature, sample.features, sample.features.values(), strict=True))
    return article, Product(
        sample.maker_number,
        sample.gtin,
        REGULAR,
        manufacturer=sample.maker.name,
        brand=sample.maker.brand,
        series={"en": sample.series},
        texts=texts,
        classifications={ETIM: Classification(release, sample.family.etim_class, features=features)},
        media=[Media(sample.maker_number + ending, code=code) for code, ending in _MEDIA.items()],
        relations=[Relation("similar", number) for number in similar],
        customs_number=sample.family.customs_number,
        country_of_origin=sample.maker.country,
        net_dimensions=Dimensions(weight=sample.kilograms),
    )


@cache
def _feature(code: str, value: str) -> Feature:
    return Feature(code, details=value) if value in NO_VALUE else Feature(code, value.split(".."))
