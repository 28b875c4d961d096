"""The first plan for a sample."""

import json

import pytest

from datapool.errors import PoolError
from datapool.plans.checking import problems
from datapool.plans.suggestions import choose, suggest
from datapool.records.attributes import Attribute
from datapool.records.model import PUBLIC_PRICE_TYPES
from tests.sheets import Files, xlsx
from tests.support import counts


@pytest.fixture
def suggested(tmp_path):
    def for_sample(content, attributes=()):
        layout = Files(tmp_path).layout(content)
        found = suggest(layout, Files(tmp_path).tables(content, layout), attributes)
        assert problems(answered(found), attributes) == []
        return found

    return for_sample


def answered(suggestion):
    """With the first candidate of each question."""
    transfer_plan = suggestion.transfer_plan
    for question in suggestion.questions:
        transfer_plan = choose(transfer_plan, question, question.candidates[0].column)
    return transfer_plan


def sources(assignments):
    return {one.target: one.column or one.script or one.fixed for one in assignments}


def fields(suggestion):
    return sources(suggestion.transfer_plan.plans[0].assignments)


def items(suggestion, section):
    return [one for one in suggestion.transfer_plan.plans[0].items if one.section == section]


def prices(suggestion):
    found = [sources(one.assignments) for one in items(suggestion, "prices")]
    return {one["type"]: one["amount"] for one in found}


def asked(suggestion):
    return {question.target: [one.column for one in question.candidates] for question in suggestion.questions}


def sample(**columns):
    """One article, with these further columns."""
    names = [name.replace("_", " ") for name in columns]
    return f"SKU;Name;{';'.join(names)}\nA1;Nut;{';'.join(columns.values())}\n"


@pytest.mark.parametrize(
    ("language", "header"),
    [
        ("en", "Item No.;Description;EAN-13;Brand;List price (excl. VAT)"),
        ("nl", "ARTIKELNUMMER;Omschrijving;EAN code;Merk;Bruto prijs"),
        ("de", "Art.-Nr.;Bezeichnung;GTIN;Marke;Listenpreis in €"),
        ("fr", "Référence;Désignation;Code-barres;Marque;Prix public HT"),
    ],
)
def test_headers_in_four_languages(suggested, language, header):
    found = suggested(f"{header}\nA1;Nut;8712345678906;Acme;1,50\n")
    *names, price = header.split(";")
    assert fields(found) == dict(zip(["number", "texts.short", "gtin", "brand"], names, strict=True))
    assert (prices(found), found.transfer_plan.language, found.questions) == (
        {"net_list": price},
        language,
        [],
    )
    plan = found.transfer_plan.plans[0]
    assert all(one.on and one.only_if_filled for one in plan.assignments)
    assert plan.items[0].only_if_filled


def test_two_columns_that_could_be_the_price_are_a_question(suggested):
    found = suggested(sample(Unit_price="£1.50", Case_price="£15.00"))
    [question] = found.questions
    assert [(one.column, one.samples) for one in question.candidates] == [
        ("Unit price", ["£1.50"]),
        ("Case price", ["£15.00"]),
    ]
    chosen = choose(found.transfer_plan, question, "Case price")
    assert (prices(found), chosen.currency) == ({}, "GBP")
    assert sources(chosen.plans[0].items[0].assignments) == {"type": "net_list", "amount": "Case price"}
    with pytest.raises(PoolError, match="none of the columns"):
        choose(found.transfer_plan, question, "Name")


@pytest.mark.parametrize(
    "header",
    [
        *(
            "Purchase price",
            "Cost price",
            "Cost",
            "Net price",
            "Price net",
            "Dealer price EUR",
            "purchasePrice",
        ),
        *("Inkoopprijs", "Ink. prijs", "Nettoprijs", "Kostprijs", "Inkoopprijs per stuk", "inkoop/prijs"),
        *(
            "EK",
            "EK-Preis",
            "EKPreis",
            "Einkaufspreis netto",
            "Händlerpreis",
            "Prix d'achat HT",
            "Prix de revient",
        ),
    ],
)
def test_a_purchase_price_is_never_offered_as_a_public_one(suggested, header):
    found = suggested(f"SKU;Name;{header}\nA1;Nut;€ 1,50\n")
    offered = {*prices(found), *(target.split(".")[1] for target in asked(found))}
    assert not offered & PUBLIC_PRICE_TYPES


def test_kinds_of_price(suggested):
    found = suggested(
        sample(Price="2.00", Price_incl_VAT="2.42", RRP="3", Trade_price="1.5", Price_USD="2.2")
    )
    assert found.transfer_plan.currency == "EUR"
    assert [list(sources(one.assignments).values()) for one in items(found, "prices")] == [
        ["net_list", "Price"],
        ["gros_list", "Price incl VAT"],
        ["nrp", "RRP"],
        ["net_customer", "Trade price"],
        ["net_list", "Price USD", "USD"],
    ]
    assert prices(suggested(xlsx({"Inkoop": [["SKU", "Prijs"], ["A", 1.5]]}))) == {"net_customer": "Prijs"}


@pytest.mark.parametrize(
    "columns", [{"Old_price": "1.50"}, {"Price_per_kg": "2"}, {"Price": "1", "RRP": "2"}]
)
def test_a_doubtful_price_is_asked_about_even_if_it_is_the_only_one(suggested, columns):
    assert list(asked(suggested(sample(**columns)))) == ["prices.net_list"]


def test_a_price_per_hundred_keeps_its_quantity(suggested):
    [question] = suggested(sample(Price_per_100="12")).questions
    assert sources(question.candidates[0].items[0].assignments)["quantity"] == "100"


@pytest.mark.parametrize(
    ("vat", "is_rate"), [("21", True), ("0,21", True), ("9%", True), ("2", False), ("H", False)]
)
def test_a_vat_code_is_no_rate(suggested, vat, is_rate):
    [price] = items(suggested(sample(Price="1,50", VAT=vat)), "prices")
    script = 'column("VAT") / 100 if column("VAT") >= 1 else column("VAT")'
    assert sources(price.assignments).get("tax") == (script if is_rate else None)


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"Weight_(g)": "500"}, {"dimensions.weight": 'column("Weight (g)") / 1000'}),
        ({"Nettogewicht_kg": "0,5"}, {"net_dimensions.weight": "Nettogewicht kg"}),
        ({"Height_in_mm": "20"}, {"dimensions.depth": 'column("Height in mm") / 1000'}),
        ({"Weight": "500", "Length_kg": "2", "Lead_time": "2"}, {}),
        ({"Lead_time_(days)": "2"}, {"delivery_days": "Lead time (days)"}),
        ({"Stock": "plenty", "EAN": "none", "Brand": "12", "Origin": "Europe", "Status": "B"}, {}),
        ({"Unit": "pcs"}, {"ordering.unit": "Unit"}),
        (
            {"Content": "350", "Unit": "g"},
            {"ordering.content_quantity": "Content", "ordering.content_unit": "Unit"},
        ),
        ({"Description": "For M8"}, {"texts.long": "Description"}),
        ({"Name_(DE)": "Mutter"}, {"texts.de.short": "Name (DE)"}),
        ({"Tags": "nut, steel"}, {"texts.keywords": 'split(column("Tags"), ",")'}),
        ({"ID": "7", "ETIM_class": "EC000001"}, {}),
        ({"Kleur": "red"}, {"attributes.color": "Kleur"}),
    ],
)
def test_headers_are_checked_against_values_and_neighbours(suggested, columns, expected):
    found = suggested(sample(**columns), [Attribute("color", "text", "Kleur")])
    assert fields(found) == {"number": "SKU", "texts.short": "Name", **expected}


def test_names_of_countries_and_statuses_get_a_value_mapping(suggested):
    found = suggested("SKU;Origin;Status\nA;Belgie;active\nB;deu;Vervallen\nC;NL;126\n")
    assert found.transfer_plan.value_mappings == {
        "Countries": {"Belgie": "BE", "deu": "DE"},
        "Statuses": {"active": "126", "Vervallen": "130"},
    }


def test_without_a_header_for_the_number_the_user_picks_one(suggested):
    found = suggested("Our key;EAN;Name;Size\nA1;8712345678906;Nut;8\nA2;4006381333931;Bolt;8\n")
    assert asked(found) == {"number": ["Our key", "EAN"]}


def test_picture_columns_are_replicated_and_levels_accumulate(suggested):
    found = suggested(
        sample(Image_2="", Image_1="a.jpg", URL="https://a.example/nut", Subgroup="M8", Category="Nuts")
    )
    assert [one.replicate for one in items(found, "media")] == [["Image 1", "Image 2"]]
    [levels] = items(found, "categories")
    assert [(one.column, one.accumulate) for one in levels.assignments] == [
        ("Category", True),
        ("Subgroup", True),
    ]


@pytest.mark.parametrize(("row", "blank"), [("NUTS;;", "Name"), (";NUTS;", "SKU")])
def test_category_rows_between_articles_are_filtered(suggested, row, blank):
    found = suggested(f"SKU;Name;Price\n{row}\nA1;Nut;1,50\n")
    script = f'is_empty(column("{blank}")) and is_empty(column("Price"))'
    assert found.transfer_plan.plans[0].rows.filter == script


def test_nested_prices_take_their_type_from_the_file_and_accessories_are_left_alone(suggested):
    product = {
        "sku": "A1",
        "name": "Nut",
        "prices": [{"type": "List", "amount": 2.5, "qty": 1}, {"type": "B2B", "amount": 1.5, "qty": 10}],
        "images": ["a.jpg"],
        "accessories": [{"id": "B1", "price": 1.5, "image": "b.jpg"}],
    }
    found = suggested(json.dumps({"products": [product]}))
    [price], [media] = items(found, "prices"), items(found, "media")
    assert (price.rows.record_set, media.rows.record_set) == ("products/prices", "products/images")
    assert sources(price.assignments) == {"type": "type", "amount": "amount", "from_quantity": "qty"}
    assert found.transfer_plan.value_mappings == {"Price types": {"List": "net_list", "B2B": "b2b"}}


def test_variants_are_the_articles(suggested):
    found = suggested(json.dumps([{"id": 1, "title": "Shirt", "variants": [{"sku": "S", "price": 9.5}]}]))
    assert found.transfer_plan.plans[0].rows.record_set == "item/variants"
    assert fields(found) == {"number": "sku", "texts.short": "item: title"}


def test_like_sheets_get_a_plan_each_and_a_sheet_of_prices_is_keyed(suggested):
    articles = [["SKU", "Name"], ["A", "Nut"]]
    scales = [["Item no", "From qty", "List price"], ["A", 10, 1.5]]
    found = suggested(xlsx({"Scales": scales, "Nuts": articles, "Bolts": articles}))
    assert [plan.name for plan in found.transfer_plan.plans] == ["Nuts", "Bolts"]
    assert [(one.rows.record_set, one.parent_key) for one in items(found, "prices")] == [
        ("Scales", ["Item no"])
    ]


def test_a_suggested_plan_publishes_the_file_with_or_without_its_header(erp, suggested):
    products = [{"sku": "A1", "name": "Nut", "price": 1.5, "vat": 21, "weight_g": 20, "origin": "Belgium"}]
    feed = json.dumps({"sender": "Acme", "products": products})
    erp.store(suggested(feed).transfer_plan).publish(json.dumps(products))
    article, product = erp.supplier.records(kind="article")[0], erp.supplier.records(kind="product")[0]
    assert (article["prices"][0]["amount"], article["prices"][0]["tax"]) == ("1.5", "0.21")
    assert (article["dimensions"], product["country_of_origin"]) == ({"weight": "0.02"}, "BE")


CORPUS = {
    "nl-bdtotaal.csv": ("Artikelcode", {}, {"prices.net_list": ["Colloprijs", "Eenheidsprijs"]}),
    "nl-denieuweband.csv": ("art.nr.", {"net_customer": "inkoopprijs", "nrp": "adviesprijs"}, {}),
    "nl-denieuweband-feed.xml": (
        "bestelnummer",
        {"net_customer": "prijs/inkoopprijs", "nrp": "prijs/consumentenprijs"},
        {},
    ),
    "nl-terrasana.csv": ("ArtCode", {"nrp": "Advies"}, {}),
    "icecat-product.xml": ("@Prod_id", {}, {}),
    "icecat-product.json": ("@Prod_id", {}, {}),
}


@pytest.mark.parametrize("name", CORPUS)
def test_real_files(suggested, corpus, name):
    found = suggested((corpus / "tables" / name).read_bytes())
    assert (fields(found)["number"], prices(found), asked(found)) == CORPUS[name]
    assert "texts.short" in fields(found)


@pytest.mark.parametrize(("name", "count"), dict(zip(CORPUS, (48, 15, 13, 18, 1, 1), strict=True)).items())
def test_real_files_give_their_articles(erp, suggested, corpus, name, count):
    content = (corpus / "tables" / name).read_bytes()
    provision = erp.store(answered(suggested(content))).publish(content)
    assert counts(provision, "article") == {"new": count}
