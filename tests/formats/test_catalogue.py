"""Header, transactions, categories and digests."""

import re

import pytest

from tests.catalogues import (
    article,
    catalogue,
    delete,
    gln,
    group_map,
    group_tree,
    media,
    new_prices,
    price,
    price_update,
    product_data,
    update,
)
from tests.formats.reading import only_entry, read, with_defaults

PLAIN = catalogue(article("A"))


@pytest.mark.parametrize(
    ("root", "format"),
    [
        ("<BMECAT>", "BMEcat"),
        ("<BMECAT version='1.2' xmlns='urn:any'>", "BMEcat 1.2"),
        ("<BMECAT version='2005.1'>", "BMEcat 2005.1"),
    ],
)
def test_namespace_and_version_do_not_matter(root, format):
    result = read(re.sub("<BMECAT.*?>", root, PLAIN))
    assert (result.delivery.format, result.entries) == (format, read(PLAIN).entries)


def test_the_etim_guideline_is_named_in_the_header():
    version = "<USER_DEFINED_EXTENSIONS><UDX.EDXF.VERSION>5.0</UDX.EDXF.VERSION></USER_DEFINED_EXTENSIONS>"
    assert read(PLAIN.replace("</HEADER>", version + "</HEADER>")).delivery.format == "ETIM BMEcat 5.0"


@pytest.mark.parametrize(
    "header",
    [
        "<SUPPLIER><SUPPLIER_ID type='duns'>9</SUPPLIER_ID>"
        "<SUPPLIER_ID type='GLN'>{}</SUPPLIER_ID></SUPPLIER>",
        "<BUYER><BUYER_ID type='iln'>9</BUYER_ID></BUYER>"
        "<SUPPLIER><SUPPLIER_ID type='iln'>{}</SUPPLIER_ID></SUPPLIER>",
        "<SUPPLIER_IDREF type='gln'>{}</SUPPLIER_IDREF>",
        "<SUPPLIER_IDREF>S</SUPPLIER_IDREF>"
        "<PARTIES><PARTY><PARTY_ID>S</PARTY_ID><PARTY_ID type='iln'>{}</PARTY_ID></PARTY></PARTIES>",
    ],
)
def test_the_supplier_s_gln(header):
    xml = PLAIN.replace("<SUPPLIER></SUPPLIER>", header.format(gln(1)))
    assert read(xml).delivery.supplier_glns == {gln(1): 3}


@pytest.mark.parametrize(
    ("languages", "default"),
    [
        ("<LANGUAGE>dut</LANGUAGE><LANGUAGE>eng</LANGUAGE>", "nl"),
        ("<LANGUAGE>dut</LANGUAGE><LANGUAGE default='true'>DEU</LANGUAGE>", "de"),
        ("", "und"),
    ],
)
def test_the_default_language(languages, default):
    xml = with_defaults(catalogue(article("A"), languages=()), languages)
    assert list(only_entry(xml).article.record.texts) == [default]


def test_a_new_catalogue_covers_all_that_bmecat_can_say():
    delivery, (entry,), _ = read(PLAIN)
    assert (delivery.type, delivery.kinds, entry.intent) == ("complete", {"product", "article"}, "store")
    assert {"texts", "prices", "extra"} <= entry.article.covered
    assert {"texts", "media", "categories", "classifications"} <= entry.product.covered
    assert not {"stock", "attributes"} & (entry.article.covered | entry.product.covered)


def test_an_update_covers_its_own_languages_and_a_delete_needs_only_the_number():
    delivery, entries, _ = read(update(article("A", mode="new"), article("B", mode="Update"), delete("C")))
    assert (delivery.type, [entry.intent for entry in entries]) == ("mutation", ["store", "store", "delete"])
    assert entries[1].product.covered & {"texts", "texts.en", "categories"} == {"texts.en"}
    assert (entries[2].key, entries[2].partials) == ("C", [])


def test_the_uploader_can_overrule_the_type():
    delivery, (entry,), _ = read(PLAIN, overruled="mutation")
    assert (delivery.type, entry.article.covered & {"texts", "texts.en"}) == ("mutation", {"texts.en"})


def test_a_price_update_covers_prices_alone_and_leaves_unit_and_quantity_open():
    delivery, (entry,), _ = read(price_update(new_prices("A", price("3"))))
    assert (delivery.type, delivery.kinds, entry.intent, entry.product) == (
        "mutation",
        {"article"},
        "amend",
        None,
    )
    assert entry.article.covered == {"prices"}
    assert [(one.amount, one.quantity, one.unit) for one in entry.article.record.prices] == [
        ("3", None, None)
    ]


def test_product_data_gives_no_article_and_keeps_what_one_would_hold():
    delivery, (entry,), _ = read(product_data(article("A", media("a.jpg"))))
    assert (delivery.type, delivery.kinds, entry.article) == ("mutation", {"product"}, None)
    assert (entry.product.record.number, entry.product.record.media[0].source) == ("P-A", "a.jpg")
    assert entry.product.record.extra["article/ordering"] == {"unit": "C62"}


@pytest.mark.parametrize(
    ("xml", "problem"),
    [
        (update(article("A", mode="remove")), 'has mode="remove", not new, update or delete'),
        (price_update(delete("A")), "T_UPDATE_PRICES forbids"),
        (price_update(article("A", per=100)), "PRODUCT_ORDER_DETAILS cannot be changed by T_UPDATE_PRICES"),
    ],
)
def test_what_a_transaction_cannot_do_is_a_flaw(xml, problem):
    flaw = only_entry(xml).flaws[-1]
    assert flaw.kind == "structure"
    assert problem in str(flaw.problem)


def test_categories_have_their_path_in_the_default_language():
    tree = (
        "<CATALOG_GROUP_SYSTEM><CATALOG_STRUCTURE type='leaf'><GROUP_ID>3</GROUP_ID>"
        "<GROUP_NAME lang='deu'>Hähne</GROUP_NAME><GROUP_NAME lang='eng'>Taps</GROUP_NAME>"
        f"<PARENT_ID>2</PARENT_ID>{media('group.jpg')}</CATALOG_STRUCTURE>"
        "<CATALOG_STRUCTURE><GROUP_ID>2</GROUP_ID><GROUP_NAME>Bath</GROUP_NAME><PARENT_ID>1</PARENT_ID>"
        "</CATALOG_STRUCTURE>"
        "<CATALOG_STRUCTURE type='root'><GROUP_ID>1</GROUP_ID><GROUP_NAME>All</GROUP_NAME>"
        "<PARENT_ID>1</PARENT_ID></CATALOG_STRUCTURE></CATALOG_GROUP_SYSTEM>"
    )
    product = only_entry(catalogue(tree, article("A"), group_map("A", 3), group_map("Z", 2))).product.record
    assert (product.categories, product.media) == ({"3": ["Bath", "Taps"]}, [])


def test_an_update_can_regroup_an_article_that_it_does_not_deliver():
    _, entry = read(update(article("A", "\n"), group_map("B", 1, "delete"), group_map("B", 2, "new"))).entries
    assert (entry.key, entry.line, entry.intent, entry.product.record.categories) == (
        "B",
        7,
        "amend",
        {"2": []},
    )
    assert (entry.product.covered, entry.product.held) == ({"categories.1"}, {"categories.2"})


GROUPED = catalogue(group_tree({1: "Taps", 2: "Pipes"}), article("A"), article("B"), group_map("A", 1))


def digests(content, **options):
    delivery = read(content, **options).delivery
    return {piece.key: (delivery.context, piece.digest) for piece in delivery.pieces}


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("Article B", "Article b", "B"),
        ("EUR", "CHF", "AB"),
        (">eng<", ">deu<", "AB"),
        ("</CATALOG>", "<TERRITORY>NL</TERRITORY></CATALOG>", "AB"),
        ("</CATALOG>", "<MIME_ROOT>m</MIME_ROOT></CATALOG>", "AB"),
        ("</CATALOG>", "<PRICE_FACTOR>2</PRICE_FACTOR></CATALOG>", "AB"),
        ("</CATALOG>", "<VALID_END_DATE>2030</VALID_END_DATE></CATALOG>", "AB"),
        ("T_NEW_CATALOG", "T_UPDATE_PRODUCTS", "AB"),
        ("UTF-8", "ISO-8859-1", "AB"),
        ("<BMECAT ", "<!DOCTYPE BMECAT [<!ENTITY a 'b'>]><BMECAT ", "AB"),
        ("<CATALOG_GROUP_ID>1", "<CATALOG_GROUP_ID>2", "A"),
        ("<PROD_ID>A", "<PROD_ID>B", "AB"),
        ("Taps", "Valves", "A"),
        ("Pipes", "Tubes", ""),
        ("</CATALOG>", "<GENERATION_DATE>2027-01-02</GENERATION_DATE></CATALOG>", ""),
        ("<BMECAT ", "<!-- exported\ntoday --><BMECAT ", ""),
    ],
)
def test_a_digest_changes_with_all_that_feeds_the_record_and_nothing_else(old, new, changed):
    assert old in GROUPED
    before, now = digests(GROUPED), digests(GROUPED.replace(old, new))
    assert "".join(key for key in before if before[key] != now[key]) == changed


def test_a_digest_changes_with_the_type():
    assert digests(PLAIN) != digests(PLAIN, overruled="mutation")
