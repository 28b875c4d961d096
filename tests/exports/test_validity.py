"""Whatever MASTER holds, the standards' files are valid, and they say what they lost."""

import json
from datetime import date
from functools import cache

import jsonschema_rs
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from lxml import etree

from datapool.exports import bmecat, xchange
from datapool.exports.catalogues import Catalogue, Heading, Sale
from datapool.exports.losses import Losses
from datapool.records import model
from datapool.standards import codes
from datapool.standards.spelling import Market
from tests.conftest import CORPUS
from tests.exports.exporting import export

HEADING = Heading("a-code-of-more-than-twenty", "A & B " * 20, None, date(2026, 1, 1), ["nl", "fil"], [])


@cache
def faults_of(format):
    if format == "bmecat":
        xsd = etree.XMLSchema(file=CORPUS / "schemas/etim-5.0.1/bmecat_etim_501.xsd")
        return lambda file: [] if xsd.validate(etree.fromstring(file)) else list(xsd.error_log)
    [path] = CORPUS.glob("xchange/*Schema_V2.0*")
    validator = jsonschema_rs.validator_for(json.loads(path.read_bytes()), validate_formats=True)
    return lambda file: [one.message for one in validator.iter_errors(json.loads(file))]


def mostly(usual, *odd):
    return st.sampled_from([usual] * 2 * len(odd) + list(odd))


def by_language(values):
    return st.dictionaries(mostly("nl", "de", "und", "fil", "li"), values, min_size=1, max_size=2)


def few(items):
    return st.lists(items, min_size=1, max_size=2)


WORD = mostly("Word", None, '<a href="x">&', "bell\a", "x" * 70, "é" * 300)
TEXT = mostly("Text", None, "y" * 90, "z" * 10_001)
NUMBER = mostly("2", None, "0", "-1.5", "0.00001", "1.23456", "1" * 14)
UNIT, DAY = mostly("C62", None, "PCE", "FOT"), mostly(date(2025, 1, 1), None, date(1, 1, 1))
GTIN = mostly("02000000000015", None, "12")
SIZES = dict.fromkeys(("length", "weight", "volume"), NUMBER)
TEXTS = by_language(st.builds(model.Texts, TEXT, TEXT, TEXT, keywords=few(WORD.filter(bool))))
STATUS = mostly("126", "84E", "125", "130", "what")
EXTRA = st.dictionaries(
    st.sampled_from(
        ["UDX.EDXF.CE_MARKING", "UDX.EDXF.WARRANTY", "PRODUCT_DETAILS/PRODUCT_STATUS", "Legislation"]
    ),
    st.sampled_from(
        ["true", 1, [[]], {"UDX.EDXF.WARRANTY_BUSINESS": "2"}, {"CeMarking": True}, {"@type": "new"}]
    ),
)
PRICE = st.builds(
    model.Price,
    *(mostly("net_list", "gross", "udp_x"), NUMBER.filter(bool), mostly("EUR", None, "EURO"), NUMBER, UNIT),
    *(mostly("1", "10"), DAY, DAY, NUMBER, NUMBER, mostly([], ["NL", "UK"], ["EU"])),
)
ARTICLE = st.builds(
    model.Article,
    *(mostly("A", "n" * 33), GTIN, STATUS, few(PRICE)),
    texts=TEXTS,
    ordering=st.builds(model.Ordering, UNIT, UNIT, *[mostly("1", "0.00001", "2.5")] * 4),
    packaging=few(st.builds(model.Package, unit=UNIT, minimum=NUMBER, gtin=GTIN, **SIZES)),
    discount_group=WORD,
    delivery_days=NUMBER,
    valid_to=DAY,
    extra=EXTRA,
)
VALUES = st.lists(mostly("EV000001", "true", "-1.23456", "n/a", "v" * 101), max_size=3)
FEATURE = st.builds(
    model.Feature, mostly("EF000001", None, "x"), VALUES, WORD, UNIT, mostly(None, "NA", "Why")
)
CLASS = st.builds(
    model.Classification, mostly("10.0", None), mostly("EC000001", None, "1"), WORD, few(FEATURE)
)
SOURCE = mostly("https://a.example/1.jpg", "1.jpg", "https://a.example/é 1%.jpg#a#b", "https://a:b:c/[1]")
PRODUCT = st.builds(
    model.Product,
    *(mostly("P", None), GTIN, STATUS, mostly("Maker", "m" * 60), mostly(None, "1"), WORD),
    series=by_language(WORD.filter(bool)),
    texts=TEXTS,
    classifications=st.dictionaries(mostly("ETIM", "ETIM (2)", "ECLASS-13.0", "own_list"), CLASS, min_size=1),
    media=few(
        st.builds(model.Media, SOURCE, code=mostly("MD01", None, "MD36", "MDX100"), order=mostly(1, 0))
    ),
    relations=few(st.builds(model.Relation, mostly("similar", "predecessor", "odd"), WORD, NUMBER)),
    customs_number=WORD,
    country_of_origin=mostly("NL", "EU", "Holland"),
    net_dimensions=st.builds(model.Dimensions, **SIZES),
    extra=EXTRA,
)


@pytest.mark.parametrize(("format", "writer"), [("bmecat", bmecat), ("xchange", xchange)])
@settings(max_examples=40, phases=[Phase.generate])
@given(product=PRODUCT, articles=few(ARTICLE))
def test_any_records_give_a_valid_file_or_are_listed(corpus, format, writer, product, articles):
    first, losses = articles[0].prices[0], Losses(lambda _: None)
    heading = HEADING._replace(markets=[Market(first.currency, tuple(first.territories))])

    file = b"".join(writer.write(Catalogue(heading, [Sale(product, articles, {})]), losses))

    assert file or losses.records
    assert not file or faults_of(format)(file) == []


def test_the_code_lists_are_within_the_official_ones(corpus):
    xsd = etree.parse(corpus / "schemas/etim-5.0.1/bmecat_etim_501.xsd")

    def official(name):
        return set(xsd.xpath(f"/*/*[@name='{name}']//*[local-name()='enumeration']/@value"))

    assert set(codes.bmecat_languages().values()) <= official("dtLANG")
    assert official("dtCURRENCIES") >= codes.BMECAT_CURRENCIES
    assert official("UDX.EDXF.MIME_CODE") == codes.MEDIA_CODES
    [countries] = xsd.xpath("/*/*[@name='dtCOUNTRIES']//@value")
    assert all(country in countries for country in codes.BMECAT_COUNTRIES)


@pytest.mark.parametrize(
    "name",
    ["bmecat/2005-nordwest*", "bmecat/etim40-siemens*", "bmecat/etim50-official*", "xchange/*SampleFile*"],
)
def test_real_catalogues_are_valid_and_come_back_unchanged(corpus, acme, name):
    [path] = corpus.glob(name)
    acme.publish(path.read_bytes())

    for format in ("bmecat", "xchange", "xlsx"):
        file = export(acme, format).file
        assert format == "xlsx" or faults_of(format)(file) == []
        provision = acme.submit(file)
        assert (provision.state, provision.summary.changes) == ("staged", 0), format
        acme.reject(provision)
