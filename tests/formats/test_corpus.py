"""Other people's catalogues. Expected values come from the XML, by eye or by a plain walk."""

import re
from datetime import date
from decimal import Decimal, InvalidOperation
from functools import cache

import msgspec
import pytest
from lxml import etree

from datapool.records.model import Dimensions, Ordering, Package
from tests.formats.reading import read, refusal

# Format, type and number of records.
READABLE = {
    "12-conceptoffice-latin1": ("BMEcat 1.2", "complete", 2),
    "12-contorion-double-entries": ("BMEcat 1.2", "complete", 1),
    "12-contorion-separators": ("BMEcat 1.2", "complete", 1),
    "12-fischer-date-without-type": ("BMEcat 1.2", "complete", 1),
    "12-fischer-no-article-id": ("BMEcat 1.2", "complete", 1),
    "12-fischer-udx-features": ("BMEcat 1.2", "complete", 1),
    "12-kstools-grouptree-dtdsubset": ("BMEcat 1.2", "complete", 1),
    "12-kstools-nested-details": ("BMEcat 1.2", "complete", 1),
    "12-olivere-new-catalog": ("BMEcat 1.2", "complete", 1),
    "12-olivere-update-prices": ("BMEcat 1.2", "mutation", 1),
    "12-olivere-update-products": ("BMEcat 1.2", "mutation", 2),
    "2005-nordwest-wholesaler": ("BMEcat 2005", "complete", 30),
    "2005-olivere-new-catalog": ("BMEcat 2005", "complete", 1),
    "2005-spec-sample-bom": ("BMEcat 2005", "complete", 1),
    "2005-weidmueller-1020000000": ("BMEcat 2005", "complete", 1),
    "2005-weidmueller-1351590000": ("BMEcat 2005", "complete", 1),
    "2005-weidmueller-1609801044": ("BMEcat 2005", "complete", 1),
    "20051-naugrimm-parties": ("BMEcat 2005.1", "complete", 3),
    "etim40-siemens": ("ETIM BMEcat 4.0", "complete", 4),
    "etim50-official-sample-etim10": ("ETIM BMEcat 5.0", "complete", 1),
}
UNREADABLE = {
    "12-kstools-details-outside-article": ("ARTICLE_DETAILS on line 139 is out of place", 139),
    "12-not-wellformed-dup-attribute": ("line 2: Attribute xmlns:xsi redefined", 2),
    "20052-minimal-no-products": ("holds no products or articles", None),
}
FLAWS = {
    "12-fischer-date-without-type": [("value", "prices.validity", 296)],
    "12-kstools-nested-details": [("structure", "PRODUCT_DETAILS/PRODUCT_DETAILS", 67)],
    "2005-weidmueller-1020000000": [("amount", "prices.amount", 54502)],
    "2005-weidmueller-1351590000": [("amount", "prices.amount", 3429)],
    "2005-weidmueller-1609801044": [("amount", "prices.amount", 563)],
}
# Leaves whose text is in no field as such.
FOLDED = {
    "FORDER": "orders the features",
    "PRICE_FACTOR": "is multiplied into the amount",
    "PRICE_AMOUNT": "is multiplied by the factor, and compared in a test of its own",
    "PRICE_UNIT_FACTOR": "is left out when it is 1",
    "DAILY_PRICE": "is left out when it is false",
    "TIME": "prices hold for whole days",
    "TIMEZONE": "prices hold for whole days",
    "REFERENCE_FEATURE_SYSTEM_NAME": "is split into system and release, and compared in a test of its own",
}
every_readable = pytest.mark.parametrize("name", READABLE)


@cache
def _opened(path):
    root = etree.parse(path, etree.XMLParser(remove_comments=True, resolve_entities=False)).getroot()
    for element in root.iter(etree.Element):
        element.tag = re.sub("_AID$", "_PID", etree.QName(element).localname.replace("ARTICLE", "PRODUCT"))
    return read(path), root


@pytest.fixture
def opened(corpus):
    return lambda name: _opened(corpus / "bmecat" / f"{name}.xml")


@pytest.fixture
def pairs(opened):
    """Each entry that stores or amends, with its element."""

    def of(name):
        result, root = opened(name)
        both = zip(result.entries, root.findall("*/PRODUCT"), strict=True)
        return [(entry, element) for entry, element in both if entry.intent != "delete"]

    return of


@pytest.fixture
def first(opened):
    def of(name):
        entry = opened(name)[0].entries[0]
        return entry.article.record, entry.product and entry.product.record

    return of


def texts(element, path):
    return [text for one in element.xpath(path) if (text := " ".join((one.text or "").split()))]


def text(element, path):
    return next(iter(texts(element, path)), None)


def number(spelt):
    return spelt and Decimal(spelt.replace(",", "."))


def comparable(spelt):
    spelt = " ".join(spelt.split()).lower()
    try:
        return number(spelt)
    except InvalidOperation:
        return spelt


def all_values(item):
    if isinstance(item, dict | list):
        for inner in item.values() if isinstance(item, dict) else item:
            yield from all_values(inner)
    elif item is not None:
        yield str(item)


def test_every_file_is_listed_here(corpus):
    assert {path.stem for path in (corpus / "bmecat").iterdir()} == READABLE.keys() | UNREADABLE.keys()


@pytest.mark.parametrize("name", UNREADABLE)
def test_an_unreadable_file_names_cause_and_line(corpus, name):
    cause, line = UNREADABLE[name]
    error = refusal(corpus / "bmecat" / f"{name}.xml")
    assert cause in str(error)
    assert error.line == line


@every_readable
def test_format_records_and_flaws(opened, name):
    (delivery, entries, _), root = opened(name)
    assert (delivery.format, delivery.type, len(entries)) == READABLE[name]
    assert [(entry.key, entry.line) for entry in entries] == [
        (text(record, "SUPPLIER_PID"), record.sourceline) for record in root.findall("*/PRODUCT")
    ]
    flaws = [(flaw.kind, flaw.field, flaw.line) for entry in entries for flaw in entry.flaws]
    assert flaws == FLAWS.get(name, [])


@every_readable
def test_no_source_value_vanishes(opened, pairs, name):
    root = (text(opened(name)[1], "HEADER/CATALOG/MIME_ROOT") or "").rstrip("/") + "/"
    for entry, element in pairs(name):
        records = msgspec.to_builtins([partial.record for partial in entry.partials])
        found = {comparable(value.removeprefix(root)) for value in all_values(records)}
        lost = [
            (leaf.tag, leaf.text)
            for leaf in element.iter(etree.Element)
            if not len(leaf)
            and leaf.tag not in FOLDED
            and (leaf.text or "").strip() not in ("", "-")
            and comparable(leaf.text) not in found
        ]
        assert lost == []


@every_readable
def test_identifiers_texts_and_ordering(pairs, name):
    for entry, element in pairs(name):
        if not entry.product:
            continue
        article, product = entry.article.record, entry.product.record
        details, order = element.find("PRODUCT_DETAILS"), "PRODUCT_ORDER_DETAILS/"
        gtin = text(details, "EAN | INTERNATIONAL_PID")
        assert article.gtin == product.gtin == (gtin and gtin.zfill(14))
        assert article.alternative_number == text(details, "SUPPLIER_ALT_PID")
        assert number(article.delivery_days) == number(text(details, "DELIVERY_TIME"))
        assert product.number == text(details, "MANUFACTURER_PID")
        assert product.manufacturer == text(details, "MANUFACTURER_NAME")
        every = article.texts.values()
        assert [one.short for one in every] == texts(details, "DESCRIPTION_SHORT")
        assert [" ".join(one.long.split()) for one in every if one.long] == texts(details, "DESCRIPTION_LONG")
        assert {word for one in every for word in one.keywords} == set(texts(details, "KEYWORD"))
        ordering = article.ordering or Ordering()
        assert ordering.unit == text(element, order + "ORDER_UNIT")
        assert ordering.content_unit == text(element, order + "CONTENT_UNIT")
        assert number(ordering.content_quantity) == number(text(element, order + "NO_CU_PER_OU"))
        assert number(ordering.price_quantity) == number(text(element, order + "PRICE_QUANTITY"))
        assert number(ordering.minimum) == number(text(element, order + "QUANTITY_MIN"))
        assert number(ordering.interval) == number(text(element, order + "QUANTITY_INTERVAL"))
        assert product.customs_number == text(element, "PRODUCT_LOGISTIC_DETAILS/*/CUSTOMS_NUMBER")
        assert product.country_of_origin == text(element, "PRODUCT_LOGISTIC_DETAILS/COUNTRY_OF_ORIGIN")


@every_readable
def test_prices(pairs, name):
    def day(price, end):
        return text(price, f"../VALID_{end.upper()}_DATE | ../DATETIME[@type='valid_{end}_date']/DATE")

    for entry, element in pairs(name):
        expected = [
            (
                price.get("price_type"),
                number(text(price, "PRICE_AMOUNT")) * number(text(price, "PRICE_FACTOR") or "1"),
                text(price, "PRICE_CURRENCY") or text(price, "/*/HEADER/CATALOG/CURRENCY"),
                number(text(price, "TAX")),
                number(text(price, "LOWER_BOUND") or "1"),
                day(price, "start") and date.fromisoformat(day(price, "start")[:10]),
                day(price, "end") and date.fromisoformat(day(price, "end")[:10]),
                sorted(texts(price, "TERRITORY") or texts(price, "/*/HEADER/CATALOG/TERRITORY")),
            )
            for price in element.xpath("PRODUCT_PRICE_DETAILS/PRODUCT_PRICE[PRICE_AMOUNT]")
        ]
        assert expected == [
            (
                one.type,
                number(one.amount),
                one.currency,
                number(one.tax),
                number(one.from_quantity),
                one.valid_from,
                one.valid_to,
                one.territories,
            )
            for one in entry.article.record.prices
        ]


@every_readable
def test_features_media_and_relations(pairs, name):
    def described(label, values):
        return label, frozenset(comparable(value) for value in values if value != "-")

    for entry, element in pairs(name):
        if not entry.product:
            continue
        product = entry.product.record
        features = [feature for one in product.classifications.values() for feature in one.features]
        sources = element.xpath("PRODUCT_FEATURES/FEATURE | PRODUCT_FEATURES/FEATURE_GROUP/FEATURE")
        assert len(features) == len(sources)
        assert {
            described(one.code or one.name or "-", [*one.values, *all_values(one.translations)])
            for one in features
        } == {
            described(
                text(one, "FNAME | FT_IDREF | FTEMPLATE/FT_ID") or "-",
                texts(one, "FVALUE | VALUE_IDREF | VARIANTS/VARIANT/FVALUE"),
            )
            for one in sources
        }
        assert {
            re.sub(r" \(\d+\)$", "", f"ETIM-{one.release}" if one.release else system)
            for system, one in product.classifications.items()
        } - {"unnamed"} == set(texts(element, "PRODUCT_FEATURES/REFERENCE_FEATURE_SYSTEM_NAME"))
        files = texts(element, "MIME_INFO/MIME/MIME_SOURCE | */UDX.EDXF.MIME_INFO/*/UDX.EDXF.MIME_SOURCE")
        assert {one.source.rpartition("/")[2] for one in product.media} == {
            file.rpartition("/")[2] for file in files
        }
        assert {(one.type, one.number) for one in product.relations if one.type != "predecessor"} == {
            (one.get("type"), text(one, "PROD_ID_TO | ART_ID_TO"))
            for one in element.findall("PRODUCT_REFERENCE")
        }


@every_readable
def test_categories(opened, pairs, name):
    root = opened(name)[1]
    groups = {text(group, "GROUP_ID"): group for group in root.iterfind("*/*/CATALOG_STRUCTURE")}
    for entry, _ in pairs(name):
        maps = f"*/PRODUCT_TO_CATALOGGROUP_MAP[(ART_ID | PROD_ID) = '{entry.key}']/CATALOG_GROUP_ID"
        categories = entry.product.record.categories if entry.product else {}
        assert categories.keys() == set(texts(root, maps))
        for code, names in categories.items():
            assert names[-1:] == (texts(groups[code], "GROUP_NAME[1]") if code in groups else [])


def test_conceptoffice_is_latin_1_with_a_root_that_says_nothing(first):
    article, product = first("12-conceptoffice-latin1")
    assert (article.ordering.unit, article.status_code) == ("Stück", "126")
    assert product.media[0].source == "12120-961.jpg"
    assert article.extra["PRODUCT_ORDER_DETAILS/QUANTITY"] == "5"


def test_contorion_gives_the_same_records_with_decimal_commas(first):
    assert first("12-contorion-separators")[0].prices == first("12-contorion-double-entries")[0].prices


def test_fischer_has_five_decimals_and_ordering_in_its_extensions(first):
    article, _ = first("12-fischer-udx-features")
    assert (article.number, [price.amount for price in article.prices]) == ("079685", ["17.779", "21.15701"])
    assert article.ordering == Ordering("C62", price_quantity="1", minimum="8", interval="8")
    assert article.extra["UDX.NM.CONSUMER_PRODUCT_ORDER_DETAILS"]["PRICE_QUANTITY"] == "0"


def test_kstools_keeps_its_dots_and_its_html(first):
    article, product = first("12-kstools-grouptree-dtdsubset")
    assert (article.number, article.texts["de"].long[:7]) == ("100.1180", "<ul><li")
    assert (product.relations[0].type, product.relations[0].quantity) == ("consists_of", "1")


def test_nordwest_has_a_price_factor_and_dimensions(first):
    article, product = first("2005-nordwest-wholesaler")
    assert (article.gtin, [price.amount for price in article.prices]) == (
        None,
        ["80.95", "65.1112", "65.1112"],
    )
    assert article.dimensions == Dimensions("0.85", "0.36", "0.09", volume="0.02754", weight="12.76")
    assert product.classifications["ECLASS-5.1"].code == "27140602"


def test_weidmueller_has_two_languages_templates_and_no_amount(first):
    article, product = first("2005-weidmueller-1609801044")
    assert (list(article.texts), article.prices) == (["de", "en"], [])
    maker = next(one for one in product.classifications["ECLASS-9.0"].features if one.node == "1003")
    assert (maker.code, maker.parent_node) == ("0173-1#02-AAO677#001", "1000")
    assert (maker.group, maker.values) == ("0173-1#01-ADN228#005", ["Weidmueller Group"])


def test_siemens_has_a_upc_and_the_guideline_s_extensions(opened, first):
    article, product = first("etim40-siemens")
    assert opened("etim40-siemens")[0].delivery.supplier_glns == {"4016001000006": 22}
    assert (article.gtin, article.discount_group) == ("00804766141171", "761")
    assert article.packaging == [Package(weight="124.3", unit="C62", minimum="1", maximum="1")]
    assert (product.net_dimensions, product.media[0].code) == (Dimensions(weight="124.3"), "MD02")
    assert (product.classifications["ETIM"].release, product.classifications["ETIM"].code) == (
        "7.0",
        "EC001851",
    )
