"""The checks on one record: what each finds, what it lets pass, and what MASTER ends up with."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from stdnum import ean

from datapool.provisions.dry_run import check_file
from datapool.reference import Reference
from datapool.samples import COMPANIES, products, write_catalogue
from datapool.settings import Settings
from datapool.storage import FolderStore
from datapool.validators.framework import Rules, check_entries
from datapool.validators.identifiers import is_gln
from tests.catalogues import article, catalogue, element, gtin, media, new_prices, price, price_update
from tests.formats.reading import only_entry, read
from tests.support import counts


@pytest.fixture
def rules(tmp_path):
    return Rules(Reference(FolderStore(tmp_path)))


def check_entry(entry, rules):
    return check_entries([entry], rules)[0]


def one(*more, **options):
    return catalogue(article("A", *more, **options))


def priced(*prices):
    return one(prices="".join(prices))


def adding(name, content, amount="10", type="net_list"):
    return price(amount, type).replace("</PRODUCT_PRICE>", element(name, content) + "</PRODUCT_PRICE>")


def ordering(**quantities):
    listed = "".join(element(name, quantity) for name, quantity in quantities.items())
    return one().replace("</ORDER_UNIT>", "</ORDER_UNIT>" + listed)


def origin(country):
    return element("PRODUCT_LOGISTIC_DETAILS", element("COUNTRY_OF_ORIGIN", country))


def extensions(**values):
    listed = "".join(element(f"UDX.EDXF.{name}", value) for name, value in values.items())
    return element("USER_DEFINED_EXTENSIONS", listed)


def package(least, most):
    quantities = element("UDX.EDXF.QUANTITY_MIN", least) + element("UDX.EDXF.QUANTITY_MAX", most)
    return extensions(PACKING_UNITS=element("UDX.EDXF.PACKING_UNIT", quantities))


def refers(number):
    return element("PRODUCT_REFERENCE", element("PROD_ID_TO", number), type="accessories")


BAD_ADDRESSES = [
    *("C:\\pictures\\a.jpg", "d:/a.jpg", "\\\\server\\a.jpg", "file:///a.jpg", "/Users/jo/a.jpg"),
    *("JavaScript:void(0)", "data:image/png;base64,AA", "https://", "http:/a.example/a.jpg"),
    *("http//a.example/a.jpg", "http://a .example/a", "http://a.example:port/", "http://[a/a.jpg"),
    *("https://https://a.example/a.jpg", "https://a.example/a&#10;b.jpg"),
]
GOOD_ADDRESSES = [
    *("a.jpg", "pictures\\a.jpg", "/media/a.jpg", "//a.example/a.jpg", "www.a.example:8080/a.jpg"),
    *("HTTP://A.example", "https://a.example/a b.jpg", "ftp://jo@a.example:21/a", "https://bücher.example/ä"),
]
FOUND = [
    (catalogue(article("N" * 33)), "too-long", "number"),
    (one(part="N" * 51), "too-long", "manufacturer_number"),
    (one(text="t" * 151), "too-long", "texts.en.short"),
    (one(details=element("DESCRIPTION_LONG", "t" * 64_001)), "too-long", "texts.en.long"),
    (one(text={"german": "Hammer"}), "unknown-language", "texts"),
    (catalogue(article("A"), languages=()), "unknown-language", "texts"),
    (one(extensions(VALID_FROM="2027", EXPIRATION_DATE="2026")), "period-reversed", "valid_to"),
    (
        priced(price("1", start="2027", end="2026"), price("2", "nrp", "2027", "2026")),
        "period-reversed",
        "prices.valid_to",
    ),
    (catalogue(article("#N/A")), "placeholder-number", "number"),
    (one(part="n/a"), "placeholder", "manufacturer_number"),
    (one(part="0000"), "placeholder", "manufacturer_number"),
    (one(maker="NULL"), "placeholder", "manufacturer"),
    (one(origin("n/a")), "placeholder", "country_of_origin"),
    (one(text={"eng": "Hammer", "nld": "TBD"}), "placeholder", "texts.nl.short"),
    (one(origin("Germany")), "unknown-country", "country_of_origin"),
    (one(origin("DEU")), "code-replaced", "country_of_origin"),
    (priced(adding("TERRITORY", "XX")), "unknown-country", "prices.territories"),
    (priced(), "missing-price", "prices"),
    (price_update(new_prices("A", "")), "missing-price", "prices"),
    (priced(price("0.00")), "zero-price", "prices.amount"),
    (priced(price("-1")), "negative-price", "prices.amount"),
    (priced(price("10"), price("11", "net_customer")), "net-above-gross", "prices.amount"),
    (priced(price("10", start="2027"), price("9", "gros_list")), "net-above-gross", "prices.amount"),
    (priced(price("10", start="2027"), price("11", "net_customer")), "net-above-gross", "prices.amount"),
    (priced(price("10"), price("11")), "overlapping-prices", "prices.amount"),
    (
        priced(price("10", end="2027-01-01"), price("11", start="2027-01-01")),
        "overlapping-prices",
        "prices.amount",
    ),
    (priced(price("9", scale=10), price("10", scale=100), price("11")), "rising-scale", "prices.amount"),
    (catalogue(article("A"), currency=None), "price-without-currency", "prices.currency"),
    (priced(adding("TAX", "21")), "tax-rate", "prices.tax"),
    (one(unit=None), "missing-unit", "ordering.unit"),
    (ordering(NO_CU_PER_OU=0), "impossible-quantity", "ordering.content_quantity"),
    (ordering(QUANTITY_INTERVAL=-1), "impossible-quantity", "ordering.interval"),
    (ordering(QUANTITY_MIN=5, QUANTITY_MAX=0), "impossible-quantity", "ordering.maximum"),
    (one(details=element("DELIVERY_TIME", -1)), "impossible-quantity", "delivery_days"),
    (one(package(1, 0)), "impossible-quantity", "packaging"),
    (priced(price("1", scale=-1)), "impossible-quantity", "prices.from_quantity"),
    (ordering(QUANTITY_MIN=10, QUANTITY_MAX=9), "minimum-above-maximum", "ordering.minimum"),
    (one(package(10, 9)), "minimum-above-maximum", "packaging.minimum"),
    (one(refers("A")), "relation-to-itself", "relations"),
    *(
        (one(media("https://a.example/a.jpg", address)), "media-address", "media")
        for address in BAD_ADDRESSES
    ),
]
CLEAN = [
    one(text="t" * 150, maker="M" * 60),
    one(text="XXL", maker="NAN", part="X1"),
    one(origin("EU")),
    one(origin("DE-NW")),
    one(media(*GOOD_ADDRESSES)),
    ordering(QUANTITY_MIN=9, QUANTITY_MAX=10),
    price_update(new_prices("A", price("1"))),
    priced(price("10"), price("10", "net_customer"), price("12.1", "gros_list"), price("9", "nrp")),
    priced(price("10", end="2026"), price("20", start="2027"), price("15", "net_customer", "2027")),
    priced(price("10", end="2027"), price("10", start="2026")),
    priced(price("10"), price("9", scale=10), price("9", scale=100)),
    priced(price("10", end="2026"), price("11", start="2027", scale=10)),
    priced(adding("TERRITORY", "NL"), adding("TERRITORY", "BE", "11")),
    priced(price("10"), adding("PRICE_CURRENCY", "SEK", "110", "net_customer")),
    priced(adding("TAX", "0.21"), adding("TAX", "0", type="nrp")),
]


@pytest.mark.parametrize(("data", "check", "field"), FOUND, ids=[check for _, check, _ in FOUND])
def test_exactly_this_finding(rules, data, check, field):
    assert [(found.check, found.field) for found in check_entry(only_entry(data), rules)] == [(check, field)]


@pytest.mark.parametrize("data", CLEAN, ids=range(len(CLEAN)))
def test_no_finding(rules, data):
    assert check_entry(only_entry(data), rules) == []


@given(st.text("0123456789", min_size=13, max_size=13))
def test_check_digits_are_stdnums(digits):
    assert is_gln(digits) == ean.is_valid(digits)


@given(st.integers(0, 10**9 - 1), st.sampled_from("0123456789"))
def test_a_gtin_passes_with_its_own_check_digit_alone(tmp_path_factory, serial, digit):
    spelt = gtin(serial)[:-1] + digit
    found = check_entry(
        only_entry(one(gtin=spelt)), Rules(Reference(FolderStore(tmp_path_factory.getbasetemp() / "none")))
    )

    assert bool(found) != ean.is_valid(spelt)


def test_a_placeholder_does_not_make_articles_share_a_product(acme):
    provision = acme.publish(catalogue(article("A", part="n/a"), article("B", part="n/a")))

    assert counts(provision, "product") == {"new": 2}


def test_a_record_whose_only_text_is_a_placeholder_is_refused(acme):
    assert counts(acme.submit(one(text="xxx")), "article") == {"refused": 1}


def test_master_keeps_what_a_wrong_value_would_replace_and_takes_the_rest(acme):
    def delivery(short, long, part, amount, address, interval):
        data = one(
            media(address),
            text=short,
            part=part,
            prices=price(amount),
            details=element("DESCRIPTION_LONG", long),
        )
        return data.replace("</ORDER_UNIT>", "</ORDER_UNIT>" + element("QUANTITY_INTERVAL", interval))

    acme.publish(delivery("Old", "A hammer", "H1", "10", "a.jpg", 5))
    expected = acme.records()
    provision = acme.submit(delivery("New", "n/a", "tbd", "-10", "C:\\b.jpg", 0))
    acme.approve(provision)

    for before, after in zip(expected, acme.records(), strict=True):
        assert after["texts"] == {"en": {"short": "New", "long": "A hammer"}}
        assert all(
            after.get(field) == before.get(field) for field in ("number", "prices", "media", "ordering")
        )


@pytest.mark.parametrize("company", COMPANIES, ids=lambda company: company.code)
def test_the_samples_give_no_finding(rules, tmp_path, company):
    write_catalogue(path := tmp_path / "sample.xml", company, products(company, 200, seed=1))
    result = check_file(path, Settings(cores=1), rules, None)

    assert (result.records, result.findings) == (200, {})


def test_nordwest_is_staged_without_a_question_and_with_all_its_prices(acme, corpus):
    path = corpus / "bmecat" / "2005-nordwest-wholesaler.xml"
    provision = acme.submit(path.read_bytes())

    assert (provision.state, counts(provision, "article")) == ("staged", {"new": 30})
    assert provision.summary.findings == {"code-replaced": 25, "period-reversed": 2, "unknown-country": 2}
    acme.approve(provision)
    stated = {entry.key: len(entry.article.record.prices) for entry in read(path).entries}
    assert {number: len(stored["prices"]) for number, stored in acme.articles().items()} == stated
