"""What must hold when a supplier changes format, or sends only a part."""

import json

import pytest

from datapool.formats.xchange.product import ProductReader
from tests import catalogues, pabs
from tests.catalogues import gln
from tests.formats.reading import refusal
from tests.parcels import packed, parcel, picture
from tests.support import Supplier, counts
from tests.xchanges import change, full, item, product

NAMES = {"Relatie.txt": pabs.row(129, {1: pabs.MAKER, 14: "MAKER"})}
SOLD = {"kind": "article", "number": "A"}


def records(*items):
    return json.dumps({"items": items})


def priced(price, **options):
    return pabs.archive(pabs.articles(pabs.article("A", price=price, **options)))


def prices(supplier):
    return [(one["type"], one["amount"]) for one in supplier.articles()["A"]["prices"]]


def test_a_price_jump_is_asked_to_and_from_pab(acme):
    acme.publish(full(product("X", item("A"))))
    jump = acme.submit(priced("1000"))
    assert jump.summary.questions == {"price-jump": 1}

    acme.approve(acme.as_delivered(jump))
    assert acme.submit(full(product("X", item("A")))).summary.questions == {"price-jump": 1}


def test_an_unreadable_pab_price_holds_its_counterpart(acme):
    acme.publish(full(product("X", item("A"))))
    acme.publish(priced("tien"))

    assert prices(acme) == [("net_list", "10")]
    assert acme.articles()["A"]["ordering"]["price_quantity"] == "1"


def test_a_price_bridges_until_its_counterpart_starts(acme):
    acme.publish(priced("10"))
    later = {"GrossListPrice": "11", "PriceValidityDate": "2999-01-01"}
    acme.publish(full(product("X", item("A", Pricing=[later, {"NetPrice": "7"}]))))

    assert prices(acme) == [("gross", "10"), ("net_customer", "7"), ("net_list", "11")]


@pytest.mark.parametrize(("stock", "check"), [(1, "duplicate-number"), (2, "conflicting-duplicates")])
def test_json_copies_are_compared(acme, stock, check):
    acme.publish(full(product("X", item("A"))))
    summary = acme.submit(records(SOLD | {"stock": 1}, SOLD | {"stock": stock})).summary

    assert {*summary.findings, *summary.questions} == {check}


def test_a_repeated_product_is_not_parsed_again_for_each_item(acme, monkeypatch):
    reads, read = [], ProductReader.read
    monkeypatch.setattr(ProductReader, "read", lambda *given: reads.append(1) or read(*given))
    items = [item(f"A{n}") for n in range(50)]

    acme.submit(full(product("X", *items), product("X", *items, text="Another")))

    assert 2 <= len(reads) < 10


@pytest.mark.parametrize("status", [None, "OBSOLETE"])
def test_a_change_to_one_item_leaves_its_product_alone(acme, status):
    def weighing(number, weight, **more):
        return item(
            number, ItemLogisticDetails=[{"BaseItemNetWeight": weight, "NetWeightUnit": "KGM"}], **more
        )

    acme.publish(full(product("X", weighing("A", "0.5"), weighing("BOX", "5"), text=None)))
    provision = acme.publish(change(product("X", weighing("BOX", "5", price="11", status=status), text=None)))

    assert counts(provision, "product") == {"unchanged": 1}
    assert acme.products()["X"]["net_dimensions"] == {"weight": "0.5"}


def test_a_product_without_a_number_is_recognised_by_its_articles(acme):
    def links():
        return {number: one["product_id"] for number, one in acme.articles().items()}

    acme.publish(catalogues.catalogue(*(catalogues.article(one, part=None) for one in "AB")))
    before = links()

    provision = acme.publish(full(product(None, item("A"), item("BOX")), product(None, item("B"))))
    assert (counts(provision, "product"), provision.summary.findings) == ({"changed": 2}, {})
    assert links() == before | {"BOX": before["A"]}

    acme.publish(change(product(None, item("BOX"), text="Renamed"), product("Y", item("B"))))
    assert links() == before | {"BOX": before["A"]}
    assert {
        one["id"]: (one["number"], one["texts"]["en"]["short"]) for one in acme.records(kind="product")
    } == {before["A"]: (None, "Renamed"), before["B"]: ("Y", "A product")}


def test_a_product_without_a_number_is_not_another_that_has_its_articles_number(acme):
    acme.publish(full(product("A")))
    acme.publish(change(product(None, item("A")), product(None, item("GONE", status="OBSOLETE"))))

    assert [one["number"] for one in acme.records(kind="product")] == ["A", None]
    assert acme.submit(change(product(None))).summary.findings == {"missing-number": 1}


def test_the_files_that_items_name_are_stored_with_their_product(acme):
    def attached(*names):
        return [{"AttachmentType": "ATX018", "AttachmentDetails": [{"AttachmentUri": one}]} for one in names]

    items = (
        item("A", ItemAttachments=attached("a.png", "x.png")),
        item("B", ItemAttachments=attached("b.png")),
    )
    files = {"x.png": picture("red"), "a.png": picture("green"), "b.png": picture("blue")}
    acme.publish(
        packed({"data.json": full(product("X", *items, ProductAttachments=attached("x.png")))} | files)
    )

    assert [(one["source"], one["stored"]["size"]) for one in acme.products()["X"]["media"]] == [
        (name, len(content)) for name, content in files.items()
    ]
    assert acme.articles()["B"]["extra"] == {"ItemAttachments": attached("b.png")}


@pytest.mark.parametrize("order", [1, -1])
def test_a_makers_name_finds_its_gln(acme, order):
    bmecat = catalogues.catalogue(catalogues.article("A", part="X", maker="Maker"))
    for content in [bmecat, pabs.archive(pabs.products(pabs.product("X")), NAMES)][::order]:
        acme.publish(content)

    assert len(acme.records(kind="product")) == 1


def test_json_names_a_product_with_a_gln_by_its_maker(acme):
    acme.publish(pabs.archive(pabs.products(pabs.product("X")), NAMES))
    named = {"manufacturer": "maker", "number": "X"}

    acme.publish(records(SOLD | {"product": named, "texts": {"nl": {"short": "Buis"}}}))
    acme.publish(records({"kind": "product", "brand": "B"} | named))

    [made] = acme.records(kind="product")
    assert (made["brand"], acme.articles()["A"]["product_id"]) == ("B", made["id"])


def test_namesakes_with_different_glns_stay_apart(acme):
    for maker in (gln(7), gln(8)):
        names = {"Relatie.txt": pabs.row(129, {1: maker, 14: "Maker"})}
        acme.publish(pabs.archive(pabs.products(pabs.product("X", maker=maker), code="4"), names))

    assert len(acme.records(kind="product")) == 2


def test_a_long_text_does_not_put_a_removed_article_back(acme):
    acme.publish(full(product("X", item("A"))))
    acme.publish(records(SOLD | {"delete": True}))

    provision = acme.submit(records(SOLD | {"texts": {"en": {"long": "More"}}}))

    assert provision.summary.findings == {"unknown-article": 1}


@pytest.mark.parametrize("texts", [None, {"en": None}, {"en": {"short": None}}])
def test_the_last_description_cannot_be_cleared(acme, texts):
    acme.publish(full(product("X", item("A"))))

    provision = acme.submit(records(SOLD | {"texts": texts}))

    assert (counts(provision, "article"), provision.summary.findings) == ({"refused": 1}, {"missing-text": 1})


def test_naming_an_unknown_product_is_reported(acme):
    acme.publish(full(product("X", item("A"))))

    provision = acme.submit(records(SOLD | {"product": {"manufacturer": "Maker", "number": "Y"}}))

    assert (provision.summary.changes, provision.summary.findings) == (0, {"article-without-product": 1})


@pytest.mark.parametrize("pricing", [None, [{"GrossListPrice": "900", "PriceQuantity": "100"}]])
def test_skipped_prices_keep_their_quantity(acme, pricing):
    acme.publish(full(product("X", item("A"))))

    provision = acme.submit(parcel(full(product("X", item("A", Pricing=pricing))), SkipLoadPrices="true"))

    assert counts(provision, "article") == {"unchanged": 1}


def test_every_supplier_gln_must_be_the_accounts(pool):
    acme = Supplier(pool, "acme", [gln(1)])
    suppliers = [{"SupplierIdGln": gln(n), "Product": [product(f"P{n}")]} for n in (1, 2)]

    for content in (full(Supplier=suppliers), priced("10", more={22: gln(2)})):
        provision = acme.submit(content)
        assert provision.state == "failed" and gln(2) in provision.reason
    assert acme.submit(priced("10", more={22: gln(1)})).state == "staged"


@pytest.mark.parametrize("wrong", ["x", 1, 1.5, True, ["x"], [[]]])
def test_a_section_of_the_wrong_shape_refuses_one_record(acme, wrong):
    items = item("A"), item("B", ItemIdentification=wrong), item("C", Pricing=wrong), item("D", Pricing="")

    provision = acme.submit(full(product("X", *items), product("Y", ProductIdentification=wrong)))

    assert counts(provision, "product") == {"new": 1, "refused": 1}
    assert counts(provision, "article") == {"new": 2, "refused": 2}


def test_pab_uploads_that_cannot_work_name_the_cause():
    mixed = pabs.archive(pabs.products(pabs.product("X"), code="4"), pabs.articles(code="3"))
    further = pabs.archive(pabs.articles(code="4"), {"ArtPr2.txt": pabs.further_price("A", "20260101", "1")})

    assert "HArtLev.txt withdraws the whole range" in str(refusal(mixed))
    assert "ArtPr2.txt came, but ArtLev.txt is missing" in str(refusal(further))
