"""BMEcat and xChange through the pipeline, out and in again."""

import io
import json
import zipfile

import pytest

from datapool import samples
from datapool.accounts.actors import COMMAND_LINE
from datapool.errors import Conflict
from tests.catalogues import article, catalogue, media
from tests.exports.exporting import changes_by, export, records
from tests.parcels import packed, picture
from tests.support import CONSUMER
from tests.xchanges import full, item, product

COMPANY = samples.COMPANIES[-1]
both_standards = pytest.mark.parametrize("format", ["bmecat", "xchange"])
ORDERING = {"unit": "C62", "content_unit": "C62", "minimum": "1", "interval": "1"}
LIST_PRICE = {"type": "net_list", "amount": "10", "currency": "EUR", "valid_from": "2025-01-01"}


def made(number="P", **fields):
    etim = {"release": "10.0", "code": "EC000001", "features": [{"code": "EF000001", "values": ["1.5", "2"]}]}
    usual = {"manufacturer": "Maker", "texts": {"en": {"short": "Pipe"}}, "classifications": {"ETIM": etim}}
    return {"kind": "product", "number": number} | usual | fields


def sold(number="A", of="P", **fields):
    usual = {"texts": {"en": {"short": "Pipe"}}, "ordering": ORDERING, "prices": [LIST_PRICE]}
    return (
        {"kind": "article", "number": number, "product": {"manufacturer": "Maker", "number": of}}
        | usual
        | fields
    )


def without_pool_values(supplier):
    own = ("id", "product_id", "supplier", "modified_at")
    kept = ({name: one[name] for name in one if name not in own} for one in supplier.records())
    return sorted(kept, key=lambda one: (one["kind"], one["number"]))


@pytest.mark.parametrize(
    ("format", "write"), [("bmecat", samples.write_catalogue), ("xchange", samples.write_xchange)]
)
def test_a_catalogue_reaches_another_pool_whole(pool, acme, rival, tmp_path, format, write):
    write(path := tmp_path / "sample", COMPANY, samples.products(COMPANY, 20, seed=1))
    acme.publish(path.read_bytes().replace(b'Uri":"', b'Uri":"https://maker.example/'))

    file, losses = export(acme, format)
    rival.publish(file)

    assert losses == []
    assert without_pool_values(rival) == without_pool_values(acme)


@pytest.mark.parametrize("write", [samples.write_catalogue, samples.write_xchange, samples.write_pab])
def test_importing_an_own_export_changes_nothing_whatever_format_the_records_came_in(acme, tmp_path, write):
    write(path := tmp_path / "sample", COMPANY, samples.products(COMPANY, 20, seed=1))
    acme.publish(path.read_bytes())

    for format in ("bmecat", "xchange", "xlsx", "csv"):
        assert changes_by(acme, export(acme, format).file) == {}, format


@both_standards
def test_an_edit_changes_only_its_field_and_what_was_left_out_stays(acme, format):
    odd = {"stock": "3", "prices": [LIST_PRICE | {"amount": "1.234567"}, LIST_PRICE | {"type": "gros_list"}]}
    acme.publish(records(made(brand="Old", categories={"1": ["Pipes"]}), sold(**odd, discount_group="G1")))
    acme.publish(records(sold("NO-UNIT", ordering=None), made("ALONE")))

    exported = export(acme, format)
    edited = exported.file.replace(b"Old", b"New").replace(b"G1", b"G2")

    assert "is required, and has no value" in exported.left_out["NO-UNIT"]
    assert {"stock", "categories"} <= exported.altered.keys()
    assert changes_by(acme, edited) == {("product", "P"): {"brand"}, ("article", "A"): {"discount_group"}}


def test_an_article_that_is_deleted_from_an_own_export_is_removed(acme):
    acme.publish(records(made(), sold(), sold("B")))
    document = json.loads(export(acme, "xchange").file)
    document["Supplier"][0]["Product"][0]["TradeItem"].pop()

    assert changes_by(acme, json.dumps(document)) == {("article", "B"): "gone"}


@pytest.mark.parametrize(
    ("lacking", "named"),
    [
        ({"ordering": {"unit": "C62"}}, "CONTENT_UNIT"),
        ({"prices": [LIST_PRICE | {"valid_from": None}]}, "DATETIME"),
        ({"prices": []}, "PRODUCT_PRICE_DETAILS"),
    ],
)
def test_bmecat_invents_nothing_that_it_requires(acme, lacking, named):
    acme.publish(records(made(), sold(**lacking)))

    with pytest.raises(Conflict, match=f"article A is left out: {named} is required"):
        export(acme, "bmecat")


def test_xchange_rounds_and_drops_what_it_must_and_says_so(acme):
    prices = [LIST_PRICE | {"amount": "1.23456"}, LIST_PRICE | {"from_quantity": "10", "amount": "1"}]
    prices.append(LIST_PRICE | {"currency": "USD", "type": "nrp"})
    acme.publish(
        records(made(net_dimensions={"length": "0.00015", "weight": "0.00001"}), sold(prices=prices))
    )

    file, losses = export(acme, "xchange")

    [written] = json.loads(file)["Supplier"][0]["Product"][0]["TradeItem"]
    assert [one["GrossListPrice"] for one in written["Pricing"]] == ["1.2346"]
    assert written["ItemLogisticDetails"] == [
        {
            "BaseItemNetLength": "0.15",
            "NetDimensionUnit": "MMT",
            "BaseItemNetWeight": "0.01",
            "NetWeightUnit": "GRM",
        }
    ]
    assert sorted(loss.remark for loss in losses) == [
        "is left out: a file has one currency, which is EUR here",
        "is left out: the format has no scale prices",
        "is rounded to 4 decimals",
    ]


def test_a_relation_names_what_its_format_expects(acme):
    similar = [{"type": "similar", "number": "B"}, {"type": "followup", "number": "Q"}]
    acme.publish(records(made(relations=similar), made("Q"), sold(), sold("B", "Q")))

    assert export(acme, "bmecat").file.count(b"<PROD_ID_TO>B<") == 2
    assert export(acme, "xchange").file.count(b'"RelatedManufacturerProductNumber":"Q"') == 2


@both_standards
def test_a_status_reaches_another_pool(acme, rival, format):
    statuses = ["84E", "125", "130"]
    products = [made(one, status_code=one) for one in statuses]
    acme.publish(records(*products, *(sold(one, one, status_code=one) for one in statuses)))
    rival.publish(export(acme, format).file)

    assert sorted((one["number"], one["status_code"]) for one in rival.records()) == sorted(
        (one, one) for one in statuses * 2
    )


@both_standards
def test_a_consumer_gets_neither_restricted_prices_nor_extra_nor_word_of_them(acme, format):
    prices = [LIST_PRICE, LIST_PRICE | {"type": "net_customer", "amount": "7.77"}]
    extra = {"UDX.EDXF.BONUS_GROUP_SUPPLIER": "hush", "ItemIdentification/BonusGroupId": "hush"}
    acme.publish(records(made(), sold(prices=prices, extra=extra)))

    for actor, shown in ((COMMAND_LINE, True), (CONSUMER, False)):
        everything = repr(export(acme, format, actor))
        assert ("7.77" in everything, "hush" in everything) == (shown, shown)


def test_xchange_gives_a_stored_picture_the_pools_address(acme):
    acme.publish(
        packed({"data.xml": catalogue(article("A", media("a.png", "b.png"))), "a.png": picture("red")})
    )

    exported = export(acme, "xchange")

    [attachment] = json.loads(exported.file)["Supplier"][0]["Product"][0]["ProductAttachments"]
    assert (
        attachment["AttachmentDetails"][0]["AttachmentUri"]
        == acme.products()["P-A"]["media"][0]["stored"]["url"]
    )
    assert exported.altered["ProductAttachments"] == "is left out: AttachmentUri is not an address"
    assert changes_by(acme, exported.file) == {}


def test_several_suppliers_get_a_file_each(acme, rival):
    acme.publish(full(product("X", item("A"))))
    rival.publish(full(product("Y", item("B")), CurrencyCode="GBP"))

    with zipfile.ZipFile(io.BytesIO(export(acme, "xchange", suppliers=[]).file)) as archive:
        currencies = {name: json.loads(archive.read(name))["CurrencyCode"] for name in archive.namelist()}

    assert currencies == {"acme.json": "EUR", "rival.json": "GBP"}
