from datetime import date
from decimal import Decimal

import pytest
from msgspec.structs import replace

from datapool.plans.model import TransferPlan
from datapool.plans.targets import record_targets
from datapool.records.attributes import Attribute
from datapool.records.model import Article, Classification, Feature, Media, Ordering, Price, Product, Texts
from datapool.scripts import ScriptError, World, compile_script, field_names, field_of

ATTRIBUTES = [
    Attribute("color", "text", per_language=True),
    Attribute("mass", "number"),
    Attribute("since", "date"),
]


def price(amount, from_quantity="1", valid_from=None, valid_to=None):
    return Price("net_list", amount, "EUR", "1", "C62", from_quantity, valid_from, valid_to)


ARTICLE = Article(
    "A1",
    None,
    "126",
    [price("8", "10"), price("9.5", valid_to=date(2026, 12, 31)), price("11", valid_from=date(2027, 1, 1))],
    texts={"nl": Texts("Kraan"), "de": Texts("Hahn")},
    ordering=Ordering(minimum="5"),
    valid_from=date(2027, 1, 1),
)
PRODUCT = Product(
    "M1",
    None,
    "126",
    brand="Acme",
    series={"nl": "Basis"},
    classifications={"ETIM": Classification("10.0", "EC1", features=[Feature("EF1", ["1.234"])])},
    media=[Media("a.jpg"), Media("b.jpg")],
    attributes={"color.nl": "rood", "mass": "1.234", "since": "2027-01-02"},
)


@pytest.mark.parametrize(
    ("record", "name", "expected"),
    [
        (ARTICLE, "texts.short", "Kraan"),
        (ARTICLE, "texts.de.short", "Hahn"),
        (ARTICLE, "texts.fr.short", None),
        (ARTICLE, "ordering.minimum", Decimal(5)),
        (ARTICLE, "dimensions.weight", None),
        (ARTICLE, "valid_from", date(2027, 1, 1)),
        (ARTICLE, "prices.net_list", Decimal("9.5")),
        (ARTICLE, "prices.net_list.currency", "EUR"),
        (ARTICLE, "prices.nrp", None),
        (PRODUCT, "manufacturer_number", "M1"),
        (PRODUCT, "series.nl", "Basis"),
        (PRODUCT, "classifications.ETIM.code", "EC1"),
        (PRODUCT, "features.EF1", Decimal("1.234")),
        (PRODUCT, "media.source", ["a.jpg", "b.jpg"]),
        (PRODUCT, "attributes.color", "rood"),
        (PRODUCT, "attributes.color.de", None),
        (PRODUCT, "attributes.mass", Decimal("1.234")),
        (PRODUCT, "attributes.since", date(2027, 1, 2)),
    ],
)
def test_a_field_is_typed(record, name, expected):
    assert field_of(record, name, "nl", ATTRIBUTES) == expected


def test_every_target_of_a_plan_can_be_read():
    names = {name for kind in ("article", "product") for name in field_names(kind, ["de"], ATTRIBUTES)}
    assert names >= record_targets(TransferPlan(languages=["de"]), "both", ATTRIBUTES).keys()


def test_a_look_up_reads_an_article_or_its_product():
    article = replace(ARTICLE, prices=ARTICLE.prices[1:])
    held = {("article", "A1"): article, ("product", "M1"): PRODUCT}
    world = World(date(2027, 3, 1), lambda *key: held.get(key), lambda _: PRODUCT, ATTRIBUTES)

    def run(text):
        return compile_script(text, (), world)(())

    assert run('look_up("A1", "prices.net_list")') == 11
    assert run('look_up("A1", "brand") & look_up_product("M1", "attributes.color")') == "Acmerood"
    assert run('look_up("A2", "stock")') is None
    with pytest.raises(ScriptError, match="several languages"):
        run('look_up("A1", "texts.short")')
