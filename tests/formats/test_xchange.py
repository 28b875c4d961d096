import io
import json
import tracemalloc
from datetime import date

import jsonschema_rs
import msgspec
import pytest

from datapool import samples
from datapool.errors import UnreadableFile
from datapool.formats import open_delivery
from datapool.formats.xchange import runs, scanner
from datapool.provisions.dry_run import check_file
from datapool.records.model import Dimensions, Feature, Media, Ordering, Package, Price, Relation, Texts
from datapool.reference import Reference, adding
from datapool.settings import Settings
from datapool.storage import FolderStore
from datapool.validators.framework import Rules
from tests import pabs
from tests.catalogues import gln, gtin
from tests.support import Supplier
from tests.xchanges import change, document, full, item, line_of, product

TWO = document(product("X", item("A"), item("B", text='"},{"é\\')), product("Y", item("C")), product("Z"))


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (path := tmp_path / "upload").write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(saved):
    def entries(content, **settings):
        with open_delivery(saved(content), Settings(**settings)) as delivery:
            return [delivery.read(piece)[0] for piece in delivery.pieces]

    return entries


@pytest.fixture
def check(saved, tmp_path):
    def run(content, *schemas):
        for schema in schemas:
            adding.add(FolderStore(tmp_path), io.BytesIO(schema), "schema.json")
        return check_file(saved(content), Settings(), Rules(Reference(FolderStore(tmp_path))), None)

    return run


def records(entries):
    return [entry.partials[0].record for entry in entries]


def listed(result):
    return [(one.check, one.key, one.field, one.line) for some in result.findings.values() for one in some]


def reversed_members(value):
    if isinstance(value, dict):
        return {name: reversed_members(value[name]) for name in reversed(value)}
    return list(map(reversed_members, value)) if isinstance(value, list) else value


@pytest.mark.parametrize("window", [7, 300, 1024**2])
@pytest.mark.parametrize(
    "spelt",
    [
        json.dumps(TWO, separators=(",", ":")),
        json.dumps(TWO, indent="\t").replace("\n", "\r\n"),
        json.dumps(reversed_members(TWO), indent=2),
        json.dumps(TWO, ensure_ascii=False).encode("utf-8-sig"),
        json.dumps(TWO, ensure_ascii=False).encode("utf-16"),
        json.dumps(TWO).replace('"10"', "10.00").replace('"1"', "1"),
        json.dumps(TWO | {"Supplier": [{"Product": [one]} for one in TWO["Supplier"][0]["Product"]]}),
        pabs.archive({"data/any.name": json.dumps(TWO)}),
    ],
    ids=["compact", "windows", "reversed", "bom", "utf-16", "numbers", "suppliers", "zipped"],
)
def test_any_spelling_gives_the_same_records(read, monkeypatch, spelt, window):
    expected = records(read(json.dumps(TWO)))
    monkeypatch.setattr(scanner, "WINDOW_BYTES", window)

    assert records(read(spelt)) == expected
    assert [record.number for record in expected] == ["X", "A", "B", "Y", "C", "Z"]


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize("segment", [150, 1100, 4000])
def test_cutting_on_all_cores_gives_the_same_pieces(saved, monkeypatch, segment, indent):
    def pieces(content, cores):
        try:
            with open_delivery(saved(content), Settings(cores=cores)) as delivery:
                return delivery.pieces
        except UnreadableFile as error:
            return str(error)

    lookalikes = {"Own": [product("N1"), product("N2", item("N")), product("N3")]}
    products = [
        product(f"X{n}", *map(item, "AB"[: n % 3]), **(lookalikes if n % 5 else {})) for n in range(9)
    ]
    suppliers = [{"Product": products}, {"Product": reversed_members(products[:4]) + products[:1] * 9}]
    content = json.dumps(document(Supplier=suppliers), indent=indent)
    monkeypatch.setattr(runs, "SEGMENT_BYTES", segment)

    assert runs.cut_ahead(saved(content), Settings(cores=2))
    for spelt in (content, content.replace('"X7"', '"X7",'), content[:-900]):
        assert pieces(spelt, 2) == pieces(spelt, 1)


def test_only_a_classifications_own_features_are_taken_as_such(read):
    features = [{"EtimFeatureCode": "EF1", "EtimValueCode": "EV1"}]
    odd = [{"EtimFeatureCode": "EF2", "EtimValueCode": "}]"}]
    blocks = [{"EtimReleaseVersion": "10.0", "EtimFeatures": some} for some in (features, odd)]

    [made] = records(read(full(product("X", EtimClassification=blocks, Own={"EtimFeatures": features}))))

    assert made.classifications["ETIM"].features == [Feature("EF1", ["EV1"]), Feature("EF2", ["}]"])]
    assert made.extra == {"Own": {"EtimFeatures": features}}


def test_a_file_that_is_cut_off_anywhere_fails_as_such(read):
    content = full(product("X", item("A"), Legislation={"CeMarking": True, "Mass": -1.5e3}), product("Y"))
    for length in range(content.index("FULL"), len(content), 3):
        with pytest.raises(UnreadableFile, match="cut off") as failure:
            read(content[:length])
        assert failure.value.line == content[:length].count("\n") + 1


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"Article A"', '"Article A",', "trailing comma"),
        ('"Article A"', '"1/2" pipe"', "expected ','"),
        ('"EUR",', "EUR,", "invalid character"),
        ('"FULL"', '"ALL"', "neither FULL nor CHANGE"),
        ('"2025-01-01"', '"01/02/2025"', "not a date"),
        ('"Product": [', '"Product": {"Product": [', "must be a list"),
        ('"SupplierName"', '"Product": [], "Product": [], "SupplierName"', "comes twice"),
        ("Article A", "Articlé A", "not UTF-8"),
    ],
)
def test_a_broken_file_names_the_cause_and_the_line(read, old, new, cause):
    content = full(product("X", item("A")))

    with pytest.raises(UnreadableFile, match=cause) as failure:
        read(content.replace(old, new).encode("cp1252"))

    assert failure.value.line - line_of(content, old) in (0, cause == "trailing comma")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (full(), "holds no products"),
        (full(product("X")) * 2, "more after"),
        (full(product("X", TradeItem={"a": 1})), "built wrongly"),
        (full(product("X", text="x" * 30_000)), "over the limit of 20,000 bytes"),
        *((full(product("X", a=0)).replace(": 0", ":" + "[" * n + "]" * n), "nested") for n in (300, 5000)),
    ],
    ids=["empty", "doubled", "shape", "large", "deep", "deeper"],
)
def test_what_cannot_be_read_is_refused(read, content, cause):
    with pytest.raises(UnreadableFile, match=cause):
        read(content, max_record_bytes=20_000)


def test_memory_does_not_grow_with_the_files_bytes(saved):
    path = saved(json.dumps(document(*(product(str(n + 1), text="x" * 100_000) for n in range(300)))))

    tracemalloc.start()
    with open_delivery(path, Settings()) as delivery:
        peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert len(delivery.pieces) == 300 and peak < path.stat().st_size / 5


def test_findings_have_the_line_of_their_value(check):
    content = full(product("X", item("A"), item("B", "ten", gtin="4006381333932")))

    assert sorted(listed(check(content))) == [
        ("gtin-check-digit", "B", "gtin", line_of(content, "4006381333932")),
        ("unreadable-price", "B", "prices.amount", line_of(content, '"ten"')),
    ]


def test_an_obsolete_item_is_a_delete_only_in_a_change_file(read):
    obsolete = product("X", item("A", status="OBSOLETE"), status="PLANNED WITHDRAWAL")

    assert [one.status_code for one in records(read(full(obsolete)))] == ["94E", "130"]
    assert [(entry.key, entry.intent) for entry in read(change(obsolete))] == [
        ("X", "store"),
        ("A", "delete"),
    ]


def test_texts_that_are_left_out_come_from_the_other_record(read):
    entries = read(full(product("X", item("A", text=None)), product("Y", item("B", text="N\0L"), text=None)))

    assert [one.texts["en"].short for one in records(entries)] == ["A product", "A product", "N L", "N L"]


def test_version_1_1_has_the_related_product_in_the_relation(read, check):
    relation = {"RelationType": "SUCCESSOR", "RelatedManufacturerProductNumber": "Y"}
    content = full(product("X", ProductRelations=[relation]), product("Y")).replace(
        '"SchemaVersion": "2.0",', ""
    )

    assert records(read(content))[0].relations == [Relation("followup", "Y")]
    assert check(content).format == "ETIM xChange 1.1"


def test_values_without_a_field_are_kept(read, check):
    on_request = [{"PriceUnit": "C62", "PriceOnRequest": True}]
    features = [{"EtimFeatureCode": "EF000001", "EtimValueRangeLower": "1"}]
    etim = [{"EtimReleaseVersion": "10.0", "EtimClassCode": "EC000001", "EtimFeatures": features}]
    described = product("X", item("A", Pricing=on_request), EtimClassification=etim, Own={"a": [0]})
    described["ProductIdentification"]["ProductGtin"] = [gtin(1), gtin(2)]

    made, sold = records(read(full(described)))

    assert made.extra == {
        "ProductIdentification/ProductGtin": [gtin(2)],
        "EtimClassification/1/EtimFeatures/1/EtimFeatureCode": "EF000001",
        "EtimClassification/1/EtimFeatures/1/EtimValueRangeLower": "1",
        "Own": {"a": [0]},
    }
    assert sold.extra == {"Pricing/1/PriceUnit": "C62", "Pricing/1/PriceOnRequest": True}
    assert list(check(full(described)).counts) == ["unreadable-value"]


def test_a_new_start_of_the_catalogue_is_read_only_where_a_price_has_none(acme):
    dated = [{"PriceUnit": "C62", "GrossListPrice": "10", "PriceValidityDate": "2024-01-01"}]
    both = product("X", item("A"), item("B", Pricing=dated))
    acme.publish(full(both))

    assert acme.publish(full(both, CatalogueValidityStart="2025-02-01")).summary.skipped == 2
    assert [one["prices"][0]["valid_from"] for one in acme.articles().values()] == [
        "2025-02-01",
        "2024-01-01",
    ]
    assert acme.submit(full(both, CurrencyCode="GBP")).summary.skipped == 0


@pytest.mark.parametrize("indent", [None, 1])
def test_a_shared_gtin_is_reported_on_the_later_article_with_or_without_lines(check, indent):
    sharing = product("X", item("B", gtin=gtin(1)), item("A", gtin=gtin(1)))
    [finding] = check(json.dumps(document(sharing), indent=indent)).findings["shared-gtin"]
    assert finding.key == "A"


def test_every_supplier_in_the_file_is_held_against_the_account(acme, pool):
    Supplier(pool, "other", [gln(2)])
    suppliers = [{"SupplierIdGln": gln(n), "Product": [product(f"P{n}")]} for n in (1, 2)]

    assert gln(2) in acme.submit(full(Supplier=suppliers)).reason


def small_schema(**more):
    def listing(**properties):
        return {"type": "array", "items": {"type": "object", "properties": properties}}

    items = listing(Pricing=listing(GrossListPrice={"type": "string"}))
    products = listing(ProductIdentification={"required": ["BrandName"]}, TradeItem=items)
    top = {"CurrencyCode": {"enum": ["GBP"]}, "Supplier": listing(Product=products)}
    return json.dumps({"title": "ETIM xChange V2.0", "properties": top} | more).encode()


def test_breaches_of_the_schema_are_warnings_on_their_record_once_it_is_added(check):
    content = full(product("X", item("A"), item("B", 12.5)))
    assert "json-schema-record" in check(content).not_run

    result = check(content, small_schema())

    assert listed(result) == [
        ("json-schema-header", None, "CurrencyCode", line_of(content, "CurrencyCode")),
        ("json-schema-record", "X", "ProductIdentification", line_of(content, "ProductIdentification")),
        ("json-schema-record", "B", "Pricing/GrossListPrice", line_of(content, "12.5")),
    ]
    assert result.severities == {"warning"} and "json-schema-record" not in result.not_run


@pytest.mark.parametrize(
    ("schema", "cause"),
    [
        (small_schema(allOf=[{"$ref": "other.json"}]), "never follows"),
        (small_schema(title="Another"), "not the JSON Schema of ETIM xChange"),
        (small_schema(properties={}), "lacks Supplier"),
        (small_schema(type=7), "faulty"),
        (small_schema()[:-1], "not JSON"),
    ],
    ids=["reference", "title", "parts", "faulty", "cut off"],
)
def test_another_schema_is_not_added(tmp_path, schema, cause):
    with pytest.raises(UnreadableFile, match=cause):
        adding.add(FolderStore(tmp_path), io.BytesIO(schema), "schema.json")


@pytest.mark.parametrize("packed", [False, True])
def test_a_dico_message_is_named(read, packed):
    content = '<?xml version="1.0"?>\n<a:TradeItems xmlns:a="http://www.ketenstandaard.nl/artikelbericht/SALES/005"/>'

    with pytest.raises(UnreadableFile, match=r"DICO or INSBOU.*custom channel"):
        read(pabs.archive({"items.xml": content}) if packed else content)


def test_the_samples_are_valid_against_the_official_schema(corpus, check, tmp_path):
    [schema] = (path.read_bytes() for path in (corpus / "xchange").glob("*Schema_V2.0*"))
    company = samples.COMPANIES[-1]
    samples.write_xchange(path := tmp_path / "sample", company, samples.products(company, 300, seed=1))

    jsonschema_rs.validate(json.loads(schema), json.loads(path.read_bytes()))
    assert listed(check(path.read_bytes(), schema)) == []
    assert listed(check(pabs.archive({"schema.json": schema, "data.json": path.read_bytes()}))) == []


def leaves(value):
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from leaves(inner)
    else:
        yield str(value).strip().lower()


def test_the_official_sample(corpus, read, check):
    [content] = (path.read_bytes() for path in (corpus / "xchange").glob("*SampleFile*"))
    made, sold = records(read(content))

    assert (made.number, made.gtin, made.manufacturer) == ("04011969", "04047621001104", "Maker Company")
    assert (made.brand, made.series, made.status_code) == ("Mymake", {"en": "Things"}, "126")
    assert (made.customs_number, made.country_of_origin) == ("39174002", "NL")
    assert made.texts["en"] == Texts(
        "Example product for the xChange standard",
        "Demo product to help with the implementation of the xChange standard",
        "Example product",
        "Any product that fits with the xChange specs",
        keywords=["Demo", "Example", "e.g."],
    )
    assert made.relations == [Relation("mandatory", "15031975", "1")]
    assert made.net_dimensions == Dimensions("0.96", "0.05", "0.56", None, "0.000000068", "0.26")
    picture = "https://www.company.com/productpicture.jpg"
    assert made.media[1:] == [Media(picture, None, "ATX018", "MDX026", "productpicture.jpg")]
    etim = made.classifications["ETIM"]
    assert (etim.release, etim.code, len(etim.features)) == ("10.0", "EC011533", 36)
    for feature in (
        Feature("EF002169", ["EV000138"]),
        Feature("EFI06272", ["0.59"]),
        Feature("EF025643", ["false"]),
        Feature("EF023182", ["10", "60"]),
        Feature("EF011808", details="UN"),
    ):
        assert feature in etim.features
    other = made.classifications["ECLASS-13.0"]
    assert other.features == [Feature(None, ["0.03"], "Rated error current", "ampere (A)")]

    assert (sold.number, sold.gtin, sold.discount_group) == ("221099", "08012542783404", "RG1")
    assert (sold.delivery_days, sold.valid_from) == ("1", date(2024, 1, 1))
    assert sold.texts["en"].short == "Example trade item for testing xChange"
    assert sold.ordering == Ordering("C62", "C62", "1", "1", "1", "1")
    terms = ("GBP", "1", "C62", "1", date(2024, 1, 1), date(2024, 12, 31), None, "0.21", ["NL", "UK"])
    assert sold.prices == [Price("net_list", "23", *terms), Price("nrp", "35", *terms)]
    assert sold.packaging == [
        Package("0.11", "0.06", "0.06", weight="0.45", unit="BX", minimum="1"),
        Package("0.11", "0.36", "0.06", weight="2.75", unit="PK", minimum="6"),
    ]

    # Every other value is somewhere in the records, but for those that were converted above.
    given = json.loads(content, parse_float=str)["Supplier"][0]["Product"]
    converted = {"active", "eclass", "13.0", "21", "cmt", "mmt", "mmq", "96", "56", "68", "110", "360"}
    assert set(leaves(given)) - set(leaves(msgspec.to_builtins([made, sold]))) == converted

    schemas = [path.read_bytes() for path in (corpus / "xchange").glob("*Schema*")]
    assert check(content, *schemas).counts == {
        "gln-check-digit": 2,
        "unknown-country": 1,
        "unknown-relation": 1,
    }
