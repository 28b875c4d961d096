"""From a record's elements to its fields."""

from datetime import date

import pytest

from datapool.records.model import Dimensions, Media, Ordering, Package, Relation, Texts
from tests.catalogues import article, catalogue, element, gln, gtin, media
from tests.formats.reading import (
    article_with,
    entry_with,
    only_entry,
    product_with,
    read,
    refusal,
    with_defaults,
)


def extensions(xml):
    """The ETIM guideline's, whose names start with `U.` here."""
    return element("USER_DEFINED_EXTENSIONS", xml.replace("<U.", "<UDX.EDXF.").replace("</U.", "</UDX.EDXF."))


@pytest.mark.parametrize(
    ("spelt", "key"),
    [
        ("007.10", "007.10"),
        ("\n  A  1\n", "A 1"),
        ("A&amp;B", "A&B"),
        ("<![CDATA[A<1]]>", "A<1"),
        ("<![CDATA[A</SUPPLIER_PID>]]>", "A</SUPPLIER_PID>"),
        ("A<!-- x -->1", "A1"),
        ("Ø12", "Ø12"),
        ("-", None),
        ("0", None),
        ("", None),
    ],
)
def test_the_number_is_text(spelt, key):
    assert only_entry(catalogue(article(spelt, text="x", part="P"))).key == key


def test_details():
    entry = entry_with(
        details="<SUPPLIER_ALT_PID>B</SUPPLIER_ALT_PID><BUYER_PID type='x'>C</BUYER_PID>"
        "<DELIVERY_TIME>2.0</DELIVERY_TIME><MANUFACTURER_TYPE_DESCR>T 1</MANUFACTURER_TYPE_DESCR>"
    )
    sold, product = entry.article.record, entry.product.record
    assert (sold.number, sold.alternative_number, sold.delivery_days) == ("A", "B", "2")
    assert (product.number, product.manufacturer, product.type_names) == ("P-A", "Maker", {"en": "T 1"})
    assert sold.extra == {"PRODUCT_DETAILS/BUYER_PID": {"@type": "x", "#text": "C"}}


@pytest.mark.parametrize(
    "xml",
    [
        "<EAN>0012345678905</EAN>",
        "<INTERNATIONAL_PID type='EAN'>0 012345 678905</INTERNATIONAL_PID>",
        "<INTERNATIONAL_PID type='upc'>012345678905</INTERNATIONAL_PID><EAN>0012345678905</EAN>",
        "<INTERNATIONAL_PID type='isbn'>1</INTERNATIONAL_PID><EAN>0</EAN><EAN>012345678905</EAN>",
    ],
)
def test_gtins_have_14_digits(xml):
    entry = entry_with(details=xml)
    assert entry.article.record.gtin == entry.product.record.gtin == "00012345678905"
    assert entry.spellings["00012345678905"][1] == 5


def test_a_second_gtin_is_kept():
    sold = article_with(gtin=gtin(1), details=element("EAN", gtin(2)))
    assert (sold.gtin, sold.extra) == (gtin(1), {"PRODUCT_DETAILS/EAN": gtin(2)})


def test_a_manufacturer_can_be_one_of_the_header_s_parties():
    party = (
        f"<PARTY_ID>M</PARTY_ID><PARTY_ID type='gln'>{gln(1)}</PARTY_ID><ADDRESS><NAME>Mak</NAME></ADDRESS>"
    )
    xml = catalogue(article("A", maker=None, details="<MANUFACTURER_IDREF>M</MANUFACTURER_IDREF>"))
    product = only_entry(
        xml.replace("</HEADER>", f"<PARTIES><PARTY>{party}</PARTY></PARTIES></HEADER>")
    ).product
    assert (product.record.manufacturer, product.record.manufacturer_gln) == ("Mak", gln(1))


def test_texts_by_language():
    sold = article_with(
        extensions("<U.DESCRIPTION_VERY_SHORT>V</U.DESCRIPTION_VERY_SHORT><U.TENDER_TEXT>T</U.TENDER_TEXT>"),
        text={None: "Tap", "dut": "Kraan", "DE": "Hahn"},
        details="<DESCRIPTION_LONG lang='nld'>\n  Een\n    twee\n</DESCRIPTION_LONG><REMARKS>R</REMARKS>"
        "<KEYWORD lang='DEU'>b</KEYWORD><KEYWORD lang='de'>a</KEYWORD><KEYWORD lang='ger'>b</KEYWORD>",
    )
    assert sold.texts == {
        "en": Texts("Tap", very_short="V", tender="T", remarks="R"),
        "nl": Texts("Kraan", "Een\ntwee"),
        "de": Texts("Hahn", keywords=["a", "b"]),
    }


@pytest.mark.parametrize(
    "spelt",
    [
        "x &amp; &lt;b>y&lt;/b> &lt;i>z&lt;/i> &amp; w",
        "<![CDATA[x & <b>y</b> <i>z</i> & w]]>",
        "x &amp; <b>y</b> <i>z</i> &amp; w",
    ],
)
def test_html_is_the_same_text_however_it_is_escaped(spelt):
    xml = catalogue(article("A", text=spelt)).replace("<BMECAT ", "<BMECAT xmlns:xsi='urn:x' ")
    assert only_entry(xml).article.record.texts["en"].short == "x & <b>y</b> <i>z</i> & w"


@pytest.mark.parametrize(
    ("status", "code"),
    [
        ("new_product", "84E"),
        ("NEW_ARTICLE", "84E"),
        ("old_product", "94E"),
        ("new", "126"),
        ("bargain", "126"),
    ],
)
def test_status(status, code):
    entry = entry_with(details=element("PRODUCT_STATUS", "", type=status))
    assert entry.article.record.status_code == entry.product.record.status_code == code
    assert entry.article.record.extra == {"PRODUCT_DETAILS/PRODUCT_STATUS": {"@type": status}}


@pytest.mark.parametrize("unit", ["PCE", "Stück", "kg", "st"])
def test_ordering_keeps_units_as_they_are_spelt(unit):
    more = "<CONTENT_UNIT>MTR</CONTENT_UNIT><NO_CU_PER_OU>2,50</NO_CU_PER_OU><QUANTITY_MIN>4</QUANTITY_MIN>"
    more += "<QUANTITY_INTERVAL>2</QUANTITY_INTERVAL><QUANTITY_MAX>90</QUANTITY_MAX>"
    sold = article_with(element("PRODUCT_ORDER_DETAILS", more), unit=unit, per="100")
    assert sold.ordering == Ordering(unit, "MTR", "2.5", "100", "4", "2", "90")


def test_an_unreadable_value_is_reported_with_its_line_and_held():
    record = article("A", details="\n<DELIVERY_TIME>soon</DELIVERY_TIME>", mode="new")
    entry = only_entry(catalogue(record.replace("<PRODUCT ", "<PRODUCT\n")))
    assert [(one.kind, one.field, one.value, one.line) for one in entry.flaws] == [
        ("value", "delivery_days", "soon", 7)
    ]
    assert (entry.article.held, entry.article.record.delivery_days) == ({"delivery_days"}, None)


def test_the_etim_guideline_s_extensions():
    entry = entry_with(
        extensions(
            "<U.BRAND_NAME>B</U.BRAND_NAME><U.PRODUCT_SERIES>S</U.PRODUCT_SERIES>"
            "<U.VALID_FROM>2027</U.VALID_FROM><U.EXPIRATION_DATE>2028-02</U.EXPIRATION_DATE>"
            "<U.DISCOUNT_GROUP><U.DISCOUNT_GROUP_SUPPLIER>07</U.DISCOUNT_GROUP_SUPPLIER></U.DISCOUNT_GROUP>"
            "<U.PACKING_UNITS><U.PACKING_UNIT><U.PACKING_UNIT_CODE>CT</U.PACKING_UNIT_CODE>"
            f"<U.QUANTITY_MIN>10</U.QUANTITY_MIN><U.WEIGHT>1.50</U.WEIGHT><U.GTIN>{gtin(2)}</U.GTIN>"
            "</U.PACKING_UNIT></U.PACKING_UNITS><U.PREDECESSOR_PID>Z</U.PREDECESSOR_PID>"
            "<U.PRODUCT_LOGISTIC_DETAILS><U.NETWEIGHT>0.1</U.NETWEIGHT></U.PRODUCT_LOGISTIC_DETAILS>"
            "<U.SURCHARGE_LIST><U.SURCHARGE>1</U.SURCHARGE><U.SURCHARGE>2</U.SURCHARGE></U.SURCHARGE_LIST>"
        )
    )
    sold, product = entry.article.record, entry.product.record
    assert (product.brand, product.series, product.net_dimensions) == (
        "B",
        {"en": "S"},
        Dimensions(weight="0.1"),
    )
    assert (sold.valid_from, sold.valid_to, sold.discount_group) == (
        date(2027, 1, 1),
        date(2028, 2, 29),
        "07",
    )
    assert (sold.gtin, sold.packaging) == (
        None,
        [Package(weight="1.5", unit="CT", minimum="10", gtin=gtin(2))],
    )
    assert product.relations == [Relation("predecessor", "Z")]
    assert sold.extra == {"UDX.EDXF.SURCHARGE_LIST": {"UDX.EDXF.SURCHARGE": ["1", "2"]}}


def test_customs_origin_and_dimensions():
    logistics = (
        "<CUSTOMS_TARIFF_NUMBER><CUSTOMS_NUMBER>0853</CUSTOMS_NUMBER></CUSTOMS_TARIFF_NUMBER>"
        "<COUNTRY_OF_ORIGIN>nl</COUNTRY_OF_ORIGIN><PRODUCT_DIMENSIONS><LENGTH>0.50</LENGTH></PRODUCT_DIMENSIONS>"
    )
    entry = entry_with(element("PRODUCT_LOGISTIC_DETAILS", logistics))
    assert (entry.product.record.customs_number, entry.product.record.country_of_origin) == ("0853", "NL")
    assert entry.article.record.dimensions == Dimensions(length="0.5")


@pytest.mark.parametrize(
    ("root", "source", "expected"),
    [
        ("", "\n  https://example.test/a b.jpg\n", "https://example.test/a b.jpg"),
        ("https://example.test/m/", "/a.jpg", "https://example.test/m/a.jpg"),
        ("pictures", "https://example.test/a.jpg", "https://example.test/a.jpg"),
        ("./", "a.jpg", "a.jpg"),
    ],
)
def test_a_media_source_lies_under_the_root(root, source, expected):
    xml = with_defaults(catalogue(article("A", media(source))), element("MIME_ROOT", root))
    assert only_entry(xml).product.record.media == [Media(expected)]


def test_media_come_in_their_order_and_by_language():
    product = product_with(
        "<MIME_INFO><MIME><MIME_SOURCE lang='deu'>de.pdf</MIME_SOURCE><MIME_SOURCE>any.pdf</MIME_SOURCE>"
        "<MIME_ORDER>2</MIME_ORDER></MIME><MIME><MIME_TYPE>image/png</MIME_TYPE><MIME_SOURCE>a.png</MIME_SOURCE>"
        "<MIME_DESCR>Front</MIME_DESCR><MIME_PURPOSE>normal</MIME_PURPOSE><MIME_ORDER>1</MIME_ORDER></MIME>"
        "</MIME_INFO>",
        extensions(
            "<U.MIME_INFO><U.MIME><U.MIME_SOURCE>b.jpg</U.MIME_SOURCE><U.MIME_CODE>MD01</U.MIME_CODE></U.MIME>"
            "</U.MIME_INFO>"
        ),
    )
    assert product.media == [
        Media("a.png", "image/png", "normal", captions={"en": "Front"}, order=1),
        Media("de.pdf", language="de", order=2),
        Media("any.pdf", order=2),
        Media("b.jpg", code="MD01"),
    ]


def test_references_may_point_outside_the_file_and_have_no_order():
    successor = element("PRODUCT_REFERENCE", "<PROD_ID_TO>N</PROD_ID_TO>", type="followup")
    part = element("PRODUCT_REFERENCE", "<PROD_ID_TO>01</PROD_ID_TO>", type="consists_of", quantity="2")
    expected = [Relation("consists_of", "01", "2"), Relation("followup", "N")]
    assert (
        product_with(successor, part, part).relations == product_with(part, successor).relations == expected
    )


def test_known_names_inside_extensions_are_not_the_record_s():
    inner = "<PRODUCT><SUPPLIER_PID>B</SUPPLIER_PID></PRODUCT><ORDER_UNIT>BX</ORDER_UNIT>" + media("x.jpg")
    entry = entry_with(element("USER_DEFINED_EXTENSIONS", inner + element("UDX.SET", inner)))
    assert (entry.flaws, entry.article.record.ordering.unit, entry.product.record.media) == ([], "C62", [])
    assert entry.article.record.extra["UDX.SET"]["PRODUCT"] == {"SUPPLIER_PID": "B"}


def test_text_in_place_of_child_elements_is_kept():
    sold = article_with(extensions("<U.DISCOUNT_GROUP>A1</U.DISCOUNT_GROUP>"), "<MIME_INFO>a.jpg</MIME_INFO>")
    assert sold.extra == {"UDX.EDXF.DISCOUNT_GROUP": "A1", "MIME_INFO": "a.jpg"}


def test_a_section_inside_another_is_a_flaw():
    (flaw,) = entry_with(details="<PRODUCT_ORDER_DETAILS/>").flaws
    assert (flaw.kind, str(flaw.problem)) == (
        "structure",
        "PRODUCT_ORDER_DETAILS lies inside PRODUCT_DETAILS",
    )


def test_a_record_inside_another_fails_the_file_as_it_would_look_missing():
    error = refusal(catalogue(article("A", "\n" + article("B"))))
    assert "record on line 6 lies inside the one that starts on line 5" in str(error)


def test_the_spellings_of_1_2_and_2005_give_equal_records():
    new = catalogue(
        article(
            "A",
            "<PRODUCT_REFERENCE type='similar'><PROD_ID_TO>B</PROD_ID_TO></PRODUCT_REFERENCE>",
            "<PRODUCT_FEATURES><FEATURE><FNAME>a</FNAME><FVALUE>b</FVALUE></FEATURE></PRODUCT_FEATURES>",
            "<PRODUCT_LOGISTIC_DETAILS><COUNTRY_OF_ORIGIN>NL</COUNTRY_OF_ORIGIN></PRODUCT_LOGISTIC_DETAILS>",
            gtin=gtin(1),
            details="<BUYER_PID>C</BUYER_PID><PRODUCT_STATUS type='bargain'/><PRODUCT_TYPE>x</PRODUCT_TYPE>",
        ),
        "<PRODUCT_TO_CATALOGGROUP_MAP><PROD_ID>A</PROD_ID><CATALOG_GROUP_ID>1</CATALOG_GROUP_ID>"
        "</PRODUCT_TO_CATALOGGROUP_MAP>",
    )
    mixed = new.replace("_PID", "_AID").replace("PROD_ID", "ART_ID")
    old = mixed.replace("PRODUCT", "ARTICLE").replace('INTERNATIONAL_AID type="gtin"', "EAN")
    assert read(old.replace("INTERNATIONAL_AID", "EAN")).entries == read(mixed).entries == read(new).entries
