import json

import pytest

from datapool import samples
from datapool.errors import UnreadableFile
from datapool.formats.partial_json import read_records
from tests.support import counts

MAKER = {"number": "P", "manufacturer": "Maker"}
TEXTS = {"en": {"short": "Tap", "long": "A brass tap"}, "nl": {"short": "Kraan"}}
PRODUCT = {
    "kind": "product",
    **MAKER,
    "texts": TEXTS,
    "brand": "Brand",
    "classifications": {
        "ETIM": {"release": "9.0", "code": "EC000001", "features": [{"code": "EF000001", "values": ["1"]}]},
        "Own": {"code": "1"},
    },
}
ARTICLE = {
    "kind": "article",
    "number": "A",
    "product": MAKER,
    "texts": TEXTS,
    "stock": "5",
    "discount_group": "G",
    "ordering": {"unit": "C62", "minimum": "1"},
    "prices": [{"type": "net_list", "amount": "10", "currency": "EUR"}],
}


def listed(*records):
    return json.dumps({"items": records}, indent=1)


def content(record):
    return {name: value for name, value in record.items() if name != "modified_at"}


@pytest.fixture
def published(acme):
    acme.publish(listed(ARTICLE, PRODUCT))
    return content(acme.articles()["A"]), content(acme.products()["P"])


def test_a_new_article_finds_the_product_that_it_names(published):
    article, product = published
    assert article["product_id"] == product["id"]
    assert [(one["amount"], one["unit"], one["from_quantity"]) for one in article["prices"]] == [
        ("10", "C62", "1")
    ]


def test_only_what_is_given_changes_and_null_clears(acme, published):
    article, product = published
    etim = {"release": "9.0", "code": "EC000001", "features": [{"code": "EF000002", "values": ["2,50"]}]}
    changes = {"stock": 7.50, "discount_group": None, "ordering": {"minimum": " 2,0"}}
    provision = acme.publish(
        listed(
            {"kind": "article", "number": " A ", "texts": {"ENG": {"short": " New  tap "}}, **changes},
            {"kind": "product", **MAKER, "texts": {"nl": None}, "classifications": {"ETIM": etim}},
        )
    )
    del article["discount_group"], product["texts"]["nl"]
    article["stock"], article["ordering"]["minimum"], article["texts"]["en"]["short"] = "7.5", "2", "New tap"
    product["classifications"]["ETIM"]["features"].append({"code": "EF000002", "values": ["2.5"]})
    assert (content(acme.articles()["A"]), content(acme.products()["P"])) == (article, product)
    assert "missing-unit" not in provision.summary.findings


def test_records_are_deleted(acme, published):
    acme.publish(
        listed(
            {"kind": "article", "number": "A", "delete": True}, {"kind": "product", **MAKER, "delete": True}
        )
    )
    assert (list(acme.clean_set()), acme.products()["P"]["status_code"]) == (["A"], "130")


def test_a_record_without_a_description_cannot_be_new_or_be_left(acme, published):
    provision = acme.submit(
        listed(
            {"kind": "article", "number": "B", "stock": 1}, {"kind": "article", "number": "A", "texts": None}
        )
    )
    assert counts(provision, "article") == {"refused": 2}
    assert {(one.key, one.line) for one in acme.findings(provision)} == {("B", 3), ("A", 8)}


def test_what_the_api_gives_can_be_sent_back_unchanged(acme, tmp_path):
    company = samples.COMPANIES[2]
    samples.write_catalogue(tmp_path / "a.xml", company, samples.products(company, 40, 1), categories=True)
    acme.publish((tmp_path / "a.xml").read_bytes())
    provision = acme.submit(listed(*acme.records()))
    assert counts(provision, "article") == counts(provision, "product") == {"unchanged": 40}


def test_they_are_never_a_complete_provision(acme):
    assert "always a mutation" in acme.submit(listed(ARTICLE), "complete").reason


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"kind": "thing"}, " must be an object whose kind"),
        ({"number": 12}, ".number must be a string"),
        ({"number": "-"}, ".number is missing"),
        ({"stok": 1}, ".stok is no field"),
        ({"stock": "1,000"}, ".stock can mean 1.000 or 1000"),
        ({"stock": True}, ".stock is not a number"),
        ({"stock": 1e300}, ".stock is not a number"),
        ({"valid_to": "soon"}, ".valid_to is not a date"),
        ({"prices": [{"amount": 1}]}, ".prices[0] needs a type and an amount"),
        ({"prices": [{"type": None}]}, ".prices[0] holds no value"),
        ({"prices": [None]}, ".prices[0] holds no value"),
        ({"prices": {}}, ".prices must be a list"),
        ({"texts": {"nl": {"short": "a\0"}}}, ".texts.nl.short holds a NUL"),
        ({"ordering": {"un\0it": "C62"}}, ".ordering holds a NUL"),
        ({"extra": {"a": {"b\0": 1}}}, ".extra.a holds a NUL"),
        ({"texts": {"nl": {}, "dut": {}}}, ".texts has two keys"),
        ({"extra": {"a": json.loads("[" * 20 + "]" * 20)}}, " is nested deeper than the limit of 16"),
        ({"product": {"number": "P"}}, ".product needs its manufacturer"),
        ({"product": MAKER | {"brand": "B"}}, ".product only names a product"),
        ({"delete": "yes"}, ".delete must be true or false"),
    ],
)
def test_an_error_names_its_place(change, message):
    with pytest.raises(UnreadableFile) as error:
        read_records(listed(PRODUCT, ARTICLE | change).encode(), 16)
    assert str(error.value).startswith(f"$.items[1]{message}")


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"[]",
        b'{"items": []}',
        b'{"items": [{"kind"',
        b'{"items": ["\xe9"]}',
        b'{"items": ' + b"[" * 10**5,
    ],
    ids=range(6),
)
def test_what_is_no_list_of_records_is_refused(body):
    with pytest.raises(UnreadableFile, match="items"):
        read_records(body, 16)


def test_a_gtin_that_is_not_valid_is_left_out(acme):
    provision = acme.publish(listed(ARTICLE | {"gtin": "4006381333932"}, PRODUCT | {"gtin": "n/a"}))

    assert provision.summary.findings["gtin-check-digit"] == 2
    assert not any(one["gtin"] for one in acme.records())
