from xml.sax.saxutils import escape

import pytest

from datapool.web.record_display import plain_text
from tests.catalogues import article, catalogue, element, features, gtin, media, price

FOUND = "//tbody//th/a"
MARKUP = '"><script>alert(1)</script><img src=x onerror=alert(1)>'


def test_one_box_finds_by_words_number_and_gtin(acme, rival, consumer):
    acme.publish(catalogue(article("12-34", text="Brass tap", gtin=gtin(1)), article("B", text="Pipe")))
    rival.publish(catalogue(article("C", text="Steel tap")))
    assert consumer.texts("/catalogue?q=tap", FOUND) == ["Brass tap", "Steel tap"]
    for query in ("q=12-34", f"q={gtin(1)[1:]}", "q=tap&supplier=acme", "q=bra&supplier="):
        assert consumer.texts(f"/catalogue?{query}", FOUND) == ["Brass tap"], query
    assert "Nothing found for “valve”" in consumer.text("/catalogue?q=valve")


def test_expired_and_removed_records_show_only_when_asked_for(acme, consumer):
    acme.publish(catalogue(article("A"), article("B")))
    acme.publish(catalogue(article("A")))
    assert consumer.texts("/catalogue", FOUND) == ["Article A"]
    assert consumer.texts("/catalogue?expired=1", FOUND) == ["Article A", "Article B"]
    [removed] = consumer.page("/clean-set").xpath(f"{FOUND}/@href")
    assert "This article is in the clean set" in consumer.text(removed)


def test_prices_are_exact_and_marked_when_lapsed_future_or_restricted(acme, uploader):
    prices = [
        price("1", end="2001-12-31"),
        price("2.5", start="2002-01-01", end="2998-12-31"),
        price("2.1234", start="2002-01-01", end="2998-12-31", scale="500"),
        price("3", start="2999-01-01"),
        price("0.5", "net_customer"),
    ]
    acme.publish(catalogue(article("A", prices="".join(prices), unit="MTR", per="100")))
    rows = uploader.texts(f"/articles/{acme.articles()['A']['id']}", "//div[@class='columns']//tbody/tr")
    assert [row.replace(" per 100 \N{MULTIPLICATION SIGN} m", "") for row in rows] == [
        "Net customer restricted EUR 0.50 1 always",
        "Net list EUR 1.00 1 until 31 Dec 2001 lapsed",
        "Net list EUR 2.50 1 from 1 Jan 2002 until 31 Dec 2998",
        "Net list EUR 2.1234 500 from 1 Jan 2002 until 31 Dec 2998",
        "Net list EUR 3.00 1 from 1 Jan 2999 future",
    ]
    assert uploader.texts("/catalogue", "//tbody//b") == ["EUR 0.025"]


def test_only_web_addresses_become_links_and_pictures(acme, consumer):
    sources = media(
        "javascript:alert(1)//a.png", "local.png", "https://a.example/a.png", "https://a.example/a.pdf"
    )
    acme.publish(catalogue(article("A", sources, features({"EF000001": ["1", "5"]}))))
    path = f"/products/{acme.products()['P-A']['id']}"
    page = consumer.page(path)
    assert page.xpath("//main//img[@referrerpolicy='no-referrer']/@src") == ["https://a.example/a.png"]
    outward = {link.get("href") for link in page.xpath("//a[not(starts-with(@href, '/'))]")}
    assert outward == {"#content", "https://a.example/a.png", "https://a.example/a.pdf"}
    assert "EF000001 1 to 5" in consumer.text(path)
    assert (
        consumer.get(path)
        .headers["Content-Security-Policy"]
        .startswith("default-src 'self'; img-src 'self' data: http: https:;")
    )


def test_markup_in_a_suppliers_text_stays_text(acme, operator):
    text = escape(MARKUP)
    more = features({text: text}) + media(f"https://a.example/{text}.png") + element("OTHER", text)
    record = article(text, more, text=text, gtin=text, maker=text, details=element("DESCRIPTION_LONG", text))
    provision = acme.approve(acme.submit(catalogue(record), name=MARKUP))
    paths = [f"/{one['kind']}s/{one['id']}" for one in acme.records()] + ["/catalogue", "/provisions"]
    paths += [f"/provisions/{provision.id}{tab}" for tab in ("", "/review", "/changes", "/history")]
    for path in paths:
        assert not operator.page(path).xpath("//*[@onerror] | //script[not(@src)]"), path
        assert "alert(1)" in operator.text(path), path


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ('<P class="a">One<br/>two</P><ul><li><b>A</b></li><li>B</li></ul>', "One\ntwo\n• A\n• B"),
        ("2.5 mm&sup2; &amp; more", "2.5 mm² & more"),
        ("U <Un and f> 50 Hz, a <b and c> d", "U <Un and f> 50 Hz, a <b and c> d"),
        ("R&D, see ?a=1&reg=2", "R&D, see ?a=1&reg=2"),
    ],
)
def test_html_in_a_description_becomes_readable_text(given, shown):
    assert plain_text(given) == shown


def test_a_consumer_finds_the_30_articles_of_a_wholesalers_catalogue(acme, consumer, corpus):
    acme.publish((corpus / "bmecat" / "2005-nordwest-wholesaler.xml").read_bytes())
    found = consumer.page("/catalogue").xpath("//td[@class='offers']//@href")
    assert "30 results" in consumer.text("/catalogue")
    assert "Net list EUR 65.1112 per piece" in consumer.text(found[0])
    assert "Net customer" not in consumer.text(found[0])


def test_facets_lead_to_an_address_that_can_be_shared(acme, consumer):
    sizes = {"A": "2.5", "B": "10"}
    acme.publish(
        catalogue(
            *(article(n, features({"EF000001": size, "EF000002": "true"})) for n, size in sizes.items())
        )
    )
    [in_class] = consumer.page("/catalogue?q=art").xpath("//*[@id='facet-etim_class']//@href")
    [with_value] = consumer.page(in_class).xpath("//*[@id='facet-EF000002']//@href")
    [form] = consumer.page(with_value).xpath("//*[@id='facet-EF000001']/form")
    address = consumer.get("/catalogue", query_string={**form.fields, "high": "2,5"}).location
    assert address == "/catalogue?q=art&etim_class=EC000001&feature=EF000002%3Atrue&feature=EF000001%3A..2.5"
    assert consumer.texts(address, FOUND) == ["Article A"]
    assert consumer.texts(address, "//a[@class='chip']") == [
        "EC000001",
        "EF000002: yes",
        "EF000001: at most 2.5",
    ]
    assert "“much” is not a number" in consumer.text(f"{address}&range=EF000001&low=much")


def test_a_products_page_has_every_suppliers_price_its_successor_and_its_history(acme, rival, consumer):
    follows = element("PRODUCT_REFERENCE", element("PROD_ID_TO", "B"), type="followup")
    for text in ("Tap", "Brass tap"):
        acme.publish(catalogue(article("A", follows, text=text, gtin=gtin(1), per="4"), article("B")))
    rival.publish(catalogue(article("R", gtin=gtin(1), prices=price("3", end="2001-12-31"))))
    path = f"/products/{acme.products()['P-A']['id']}"
    assert consumer.texts(path, "//*[@id='offers']//tbody/tr") == [
        "Acme Ltd A Brass tap EUR 2.50 per piece net list",
        "Rival Ltd R Article R EUR 3.00 per piece lapsed net list · until 31 Dec 2001",
    ]
    assert consumer.page(path).xpath("//*[@id='successor-1']//@href") == [
        f"/products/{acme.products()['P-B']['id']}"
    ]
    assert consumer.texts(path, "//*[@id='history']//*[self::del or self::ins]") == ["Tap", "Brass tap"]
