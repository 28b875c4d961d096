from datetime import date

import pytest

from datapool.errors import UnreadableFile
from datapool.formats import open_delivery
from datapool.formats.pab import messages, table
from datapool.provisions.dry_run import check_file
from datapool.records.model import Classification, Dimensions, Feature, Ordering, Price, Relation, Texts
from datapool.reference import Reference
from datapool.settings import Settings
from datapool.storage import FolderStore
from datapool.validators.framework import Rules
from tests import catalogues
from tests.catalogues import gln, gtin
from tests.pabs import MAKER, archive, article, articles, feature, further_price, product, products, row
from tests.support import CONSUMER, Supplier, counts

TWO_CORES = Settings(cores=2)


@pytest.fixture
def read(tmp_path):
    def records(*messages):
        (path := tmp_path / "upload").write_bytes(archive(*messages))
        with open_delivery(path, Settings(max_record_bytes=10_000)) as delivery:
            return [delivery.read(piece)[0].partials[0].record for piece in delivery.pieces]

    return records


def test_a_product_with_its_features(read):
    more = {
        49: "20250101",
        127: "94E",
        144: "Y",
        198: "250",
        217: "GRM",
        220: "Merk",
        255: "Serie",
        290: "T1",
    }
    specifications = [
        feature("X", "K2", {120: "12.50"}),
        feature("X", "K1", {42: "W7"}),
        feature("Y", "K1", {42: "W8"}),
        feature("X", "K3", {140: "NO"}),
        feature("X", "K4", {143: "-10", 163: "60"}),
        feature("X", "K5", {118: "NA", 50: "?"}),
    ]

    made, _ = read(
        products(
            product("X", text="Buis Ø½ €", gtin=gtin(1), more=more | {325: "1234", 329: "5"}), product("Y")
        ),
        {"prodspec.TXT": "".join(specifications), "Relatie.txt": row(129, {1: MAKER, 14: "Fabriek BV"})},
    )

    assert (made.number, made.gtin, made.status_code, made.brand) == ("X", gtin(1), "94E", "Merk")
    assert (made.manufacturer, made.manufacturer_gln) == ("Fabriek BV", MAKER)
    assert (made.texts, made.series, made.type_names) == (
        {"nl": Texts("Buis Ø½ €")},
        {"nl": "Serie"},
        {"nl": "T1"},
    )
    assert (made.relations, made.net_dimensions) == ([Relation("followup", "Y")], Dimensions(weight="0.25"))
    features = [Feature("K1", ["W7"]), Feature("K2", ["12.5"]), Feature("K3", ["false"])]
    features += [Feature("K4", ["-10", "60"]), Feature("K5", details="NA")]
    assert made.classifications == {"PAB": Classification(None, "1234-5", None, features)}
    assert made.extra == {"Ingangsdatum": "20250101", "ProdSpec/K5/columns 50-117": "?"}


def test_an_article_with_its_further_prices(read):
    more = {
        57: "YES",
        134: "25",
        150: "MTR",
        341: "1.5",
        360: "KGM",
        382: "300",
        420: "MMT",
        426: "2",
        442: "1",
    }
    more |= {458: "3", 473: "DAY", 479: "20250101", 488: "21.00", 525: "K9", 589: "7.5"}
    further = further_price("007", "20260101", "11") + further_price("007", "20270101", "12", code="2")

    [sold] = read(articles(article("007", gtin=gtin(2), more=more)), {"ArtPr2.txt": further})

    assert (sold.number, sold.gtin, sold.discount_group, sold.delivery_days) == ("007", gtin(2), "K9", "3")
    assert sold.ordering == Ordering("C62", "MTR", "25", "1", "2", "1")
    assert (sold.dimensions, sold.extra) == (Dimensions("0.3", weight="1.5"), {"Code bestelbaarheid": "YES"})
    terms = ("EUR", "1", "C62", "1")
    assert sold.prices == [
        Price("gross", "10", *terms, date(2025, 1, 1), date(2025, 12, 31), tax="0.21"),
        Price("net", "7.5", *terms, date(2025, 1, 1), None, tax="0.21"),
        Price("gross", "11", *terms, date(2026, 1, 1), None),
    ]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\r\n", "\n"),
        lambda text: text.removesuffix("\r\n"),
        lambda text: text + "\r\n\r\n\x1a",
        lambda text: "".join(f"{line.rstrip()}\n" for line in text.splitlines()),
    ],
)
def test_an_editors_habits_change_nothing(read, save):
    files = products(product("X", text="Buis é")) | articles(article("A", "X"), article("B", "X"))
    files["ProdSpec.txt"] = feature("X", "K1", {120: "1"}) + feature("X", "K2", {120: "2"})

    assert read({name: save(text) for name, text in files.items()}) == read(files)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (articles(row(375, {1: "1"})) | {"HArtLev.txt": "x" * 99}, "PAB 1"),
        (articles(article("A"), article("B")[:570]), "Line 2 of ArtLev.txt stops after 570 of 623"),
        (articles(article("A").strip() + article("B")), "longer than the 623"),
        (articles() | {"ArtLev.txt": article("A", text="Buis é").encode()}, "Unicode"),
        (articles() | {"ArtLev.txt": article("A").encode("utf-16")}, "Unicode"),
        (articles(article("A").replace("\n", "") * 2), "carriage return alone"),
        ({"ArtLev.txt": article("A")}, "HArtLev.txt is missing"),
        (articles(article("A"), code="9"), "no mutation code"),
        (products(product("X")) | articles(), "ArtLev.txt is missing or empty"),
        (articles(code="4"), "holds no products or articles"),
        (products(product("X")) | {"ProdSpec.txt": feature("X", "K", {}) * 60}, "over the limit"),
    ],
)
def test_a_file_that_cannot_be_read_names_the_cause(read, files, cause):
    with pytest.raises(UnreadableFile, match=cause):
        read(files)


@pytest.mark.parametrize("save", [str, lambda row: row.replace("\r", ""), lambda row: row.rstrip() + "\n"])
def test_a_records_rows_are_found_wherever_a_stretch_of_the_file_ends(tmp_path, monkeypatch, save):
    def pieces():
        with open_delivery(path, TWO_CORES) as delivery:
            return [(piece, delivery.read(piece)[0].product.record) for piece in delivery.pieces]

    owners = "XXXYZZZZXYY"
    rows = [save(feature(one, f"K{n}", {120: "1"})) for n, one in enumerate(owners)]
    rows.insert(5, " " * 90 + "\n" + " " * 91 + "\r\n")  # together as long as one row
    files = products(*map(product, "XYZ")) | {"ProdSpec.txt": "".join(rows)}
    (path := tmp_path / "upload").write_bytes(archive(files))
    expected = pieces()

    assert [len(made.classifications["PAB"].features) for _, made in expected] == [4, 3, 4]
    for size in range(750, 1300, 91):
        monkeypatch.setattr(table, "STRETCH_BYTES", size)
        assert pieces() == expected
    monkeypatch.setattr(messages, "LARGE_BYTES", 1)
    assert pieces() == expected


def test_a_fault_that_another_core_finds_in_the_joined_rows_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(messages, "LARGE_BYTES", 1)
    (path := tmp_path / "upload").write_bytes(archive(products(product("X")), {"ProdSpec.txt": "X"}))
    with (
        pytest.raises(UnreadableFile, match=r"Line 1 of ProdSpec\.txt stops"),
        open_delivery(path, TWO_CORES),
    ):
        pass


def test_findings_name_the_file_and_line(tmp_path):
    further = further_price("A", "20260101", "11") + further_price("B", "20260101", "elf")
    others = {"ArtPr2.txt": further + further_price("C", "20260101", "1"), "ArtIn.txt": "1"}
    content = archive(
        products(product("X"), product("Y", code="7")), articles(article("A"), article("B")), others
    )
    (path := tmp_path / "upload").write_bytes(content)

    result = check_file(path, Settings(), Rules(Reference(FolderStore(tmp_path))), None)

    assert {
        (one.check, one.value, one.file, one.line) for some in result.findings.values() for one in some
    } == {
        ("misplaced-element", "7", "Product.txt", 2),
        ("unreadable-price", "elf", "ArtPr2.txt", 2),
        ("not-read", "C", "ArtPr2.txt", 3),
        ("not-read", "ArtIn.txt", None, None),
    }


def test_a_joined_rows_finding_stays_on_its_line_when_its_record_moves(acme):
    def content(order):
        features = {"ProdSpec.txt": feature("Z", "K1", {120: "abc"})}
        return archive(products(*map(product, order)), features)

    acme.publish(content("XYZ"))

    assert [one.place for one in acme.findings(acme.submit(content("ZXY")))] == ["ProdSpec.txt, line 1"]


def test_features_that_vanish_under_their_class_are_reported_once(acme):
    classed = products(product("X", more={325: "12"}))
    acme.publish(archive(classed, {"ProdSpec.txt": feature("X", "K1", {120: "1"})}))
    without = archive(classed, {"ProdSpec.txt": ""})

    assert [acme.publish(without).summary.findings for _ in range(2)] == [{"features-lost": 1}, {}]


def test_the_messages_come_one_at_a_time(acme):
    sold = archive(articles(article("A", "X"), article("B", product_gtin=gtin(1)), article("C", "Z")))
    assert acme.publish(sold).summary.findings == {"article-without-product": 3}

    described = acme.publish(archive(products(product("X"), product("Y", gtin=gtin(1)))))
    again = acme.publish(sold)

    assert (counts(described, "article"), counts(again, "product"), again.summary.skipped) == ({}, {}, 1)
    assert again.summary.findings == {"article-without-product": 1}
    links = [one.get("product_id") for one in acme.articles().values()]
    assert links == [acme.products()["X"]["id"], acme.products()["Y"]["id"], None]
    assert acme.submit(sold).summary.skipped == 3


def test_a_delete_takes_the_kind_that_it_names(acme):
    acme.publish(
        archive(products(product("1"), product("2")), articles(article("1", "1"), article("2", "2")))
    )

    acme.publish(archive(products(product("1", "2"), code="4"), articles(article("2", code="2"), code="4")))

    assert [one["status_code"] for one in acme.products().values()] == ["130", "126"]
    assert (list(acme.articles()), list(acme.clean_set())) == (["1"], ["2"])


@pytest.mark.parametrize("rows", [(), (article("A"),)], ids=["alone", "listed"])
def test_a_withdrawn_range_leaves_after_a_question(acme, rows):
    acme.publish(archive(products(product("X")), articles(article("A", "X"), article("B", "X"))))

    provision = acme.submit(archive(articles(*rows, code="3")))

    assert provision.summary.questions == {"mass-removal": 2}
    acme.approve(acme.as_delivered(provision))
    assert (acme.articles(), acme.products()["X"]["status_code"]) == ({}, "126")


def test_a_complete_message_beside_a_mutation_removes_nothing(acme):
    acme.publish(
        archive(products(product("X"), product("Y")), articles(article("A", "X"), article("B", "Y")))
    )

    provision = acme.submit(archive(products(product("X")), articles(article("A", "X"), code="4")))

    assert (provision.type, provision.summary.changes) == ("mutation", 0)
    assert provision.summary.findings == {"mixed-messages": 1}


def test_joined_rows_are_part_of_what_must_be_unchanged(acme):
    def content(value="1", price="11", name="Fabriek", text="Buis"):
        joined = {
            "ProdSpec.txt": feature("X", "K1", {120: value}),
            "ArtPr2.txt": further_price("A", "20260101", price),
            "Relatie.txt": row(129, {1: MAKER, 14: name}),
        }
        return archive(products(product("X", text=text)), articles(article("A", "X", text=None)), joined)

    acme.publish(content())

    assert acme.publish(content()).summary.skipped == 2
    for edit, changes in (
        ({"value": "2"}, 1),
        ({"price": "12"}, 1),
        ({"name": "BV"}, 1),
        ({"text": "Pijp"}, 2),
    ):
        assert acme.reject(acme.submit(content(**edit))).summary.changes == changes


def test_a_net_price_is_restricted(acme):
    acme.publish(archive(articles(article("A", more={589: "7.5"}))))

    assert [price["type"] for price in acme.articles()["A"]["prices"]] == ["gross", "net"]
    assert "7.5" not in str(acme.articles(CONSUMER)["A"] | {"modified_at": None})


def test_the_headers_supplier_must_be_the_accounts(pool):
    provision = Supplier(pool, "acme", [gln(1)]).submit(archive(articles(article("A"), supplier=gln(2))))

    assert provision.state == "failed" and "line 1 " in provision.reason


def test_a_document_with_a_common_name_is_no_message(read):
    [sold] = read({"catalogue.xml": catalogues.catalogue(catalogues.article("A")), "Product.txt": "Read me"})

    assert sold.number == "A"
