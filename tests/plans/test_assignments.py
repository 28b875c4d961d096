"""What assignments and lists do to MASTER."""

import json

from datapool.plans.model import EACH_NAME, EACH_VALUE, Items, Rows, Selection
from tests import catalogues as bmecat
from tests.planning import Custom, column, fixed, off, plan, price, script
from tests.support import counts


def prices(article):
    return [(one["type"], one["amount"], one["from_quantity"]) for one in article["prices"]]


def test_a_row_becomes_an_article_and_its_product(acme, erp):
    file = "number;text;brand;price;spare\n007;Valve;Aqua;€ 1.234,50;x\n"
    erp.save(file, plan(column("brand", "brand"), fixed("ordering.unit", "C62"), price()), language="nl")

    provision = erp.publish(file)

    [article], [product] = acme.articles().values(), acme.products().values()
    assert (article["number"], article["texts"], product["brand"]) == (
        "007",
        {"nl": {"short": "Valve"}},
        "Aqua",
    )
    assert article["product_id"] == product["id"]
    assert [(one["amount"], one["currency"], one["unit"]) for one in article["prices"]] == [
        ("1234.5", "EUR", "C62")
    ]
    assert (provision.format, provision.type) == ("CSV", "mutation")
    assert erp.messages(provision, "unused-columns")[0].endswith(": spare.")


def test_what_is_not_ticked_stays_down_to_a_single_value(acme, erp):
    long = "<DESCRIPTION_LONG>Long</DESCRIPTION_LONG>"
    acme.publish(bmecat.catalogue(bmecat.article("A", details=long, per="100")))
    before = acme.articles()["A"]
    [language] = before["texts"]
    file = "number,text,minimum,price\nA,Other,5,8\n"
    erp.save(
        file,
        plan(column("ordering.minimum", "minimum"), off("gtin"), price(type="net_customer")),
        language=language,
    )

    erp.publish(file)

    after = acme.articles()["A"]
    assert after["texts"] == {language: {"short": "Other", "long": "Long"}}
    assert after["ordering"] == before["ordering"] | {"minimum": "5"}
    assert prices(after) == [("net_customer", "8", "1"), ("net_list", "10", "1")]
    assert (after["id"], acme.products()["P-A"]["manufacturer"]) == (before["id"], "Maker")


def test_a_blank_cell_clears_unless_only_if_filled_and_insert_only_is_written_once(acme, erp):
    first = "number,text,brand,group,stock,price\nA,One,Aqua,G1,4,10\n"
    erp.save(
        first,
        plan(
            column("brand", "brand", only_if_filled=True),
            column("discount_group", "group"),
            column("stock", "stock", only_on_insert=True),
            price(only_if_filled=True),
        ),
    )
    erp.publish(first)

    erp.publish("number,text,brand,group,stock,price\nA,One,,,9,\n")

    article = acme.articles()["A"]
    assert (article.get("discount_group"), article["stock"], prices(article)) == (
        None,
        "4",
        [("net_list", "10", "1")],
    )
    assert acme.products()[None]["brand"] == "Aqua"


def test_scripts_and_value_mappings(acme, erp):
    file = "number,text,size,unit,cost\nA,Pipe,15,Stuk,1.10\nB,Pipe,22,MTR,2\n"
    marked_up = Items("prices", [script("amount", "cost * 1.1"), fixed("type", "nrp")])
    erp.save(
        file,
        plan(
            script("texts.short", "{text} {size} mm"),
            column("ordering.unit", "unit", mapping="units"),
            marked_up,
        ),
        value_mappings={"units": {"stuk": "C62"}},
    )

    erp.publish(file)

    assert [
        (one["texts"]["en"]["short"], one["ordering"]["unit"], one["prices"][0]["amount"])
        for one in acme.articles().values()
    ] == [("Pipe 15 mm", "C62", "1.21"), ("Pipe 22 mm", "MTR", "2.2")]


def test_errors_spell_out_plan_section_assignment_row_and_value(acme, erp):
    sample = "number,text,stock,per,price\nA,One,4,2,10\nB,Two,4,2,10\nC,Three,4,2,10\n"
    erp.save(sample, plan(column("stock", "stock"), script("delivery_days", "6 / per"), price()))
    erp.publish(sample)

    provision = erp.publish("number,text,stock,per,price\nA,Uno,many,2,10\nB,Dos,4,0,10\nC,Tres,4,2,$ 12\n")

    [unreadable] = erp.messages(provision, "unreadable-value")
    assert unreadable.startswith(
        'Plan Articles, section Ordering, assignment stock, row 2: "many" is not a number'
    )
    [failed] = [one for one in acme.findings(provision) if one.check == "plan-failed"]
    assert "assignment delivery_days, row 3" in str(failed.message) and failed.value == "0"
    assert '"$ 12" is not in EUR' in erp.messages(provision, "unreadable-price")[0]
    a, b, c = acme.articles().values()
    assert (a["stock"], b["texts"]["en"]["short"], prices(c)) == ("4", "Two", [("net_list", "10", "1")])


def test_grouping_gives_scale_prices_and_accumulates(acme, erp):
    file = "number,text,word,from,price\nA,One,red,1,10\nB,Two,,1,5\nA,,big,10,9\n"
    scales = price("price", "net_list", column("from_quantity", "from"))
    erp.save(file, plan(column("texts.keywords", "word", accumulate=True), scales, grouped=True))

    erp.publish(file)

    article = acme.articles()["A"]
    assert prices(article) == [("net_list", "10", "1"), ("net_list", "9", "10")]
    assert article["texts"]["en"] == {"short": "One", "keywords": ["big", "red"]}


def test_replication_gives_media_and_features(acme, erp):
    file = (
        "number,text,p1,p2,p3,EF000001,EF000002\nA,One,https://x.example/1.jpg,,https://x.example/3.jpg,5,\n"
    )
    media = Items("media", [column("source", EACH_VALUE)], replicate=["p1", "p2", "p3"])
    features = Items(
        "features",
        [column("code", EACH_NAME), column("values", EACH_VALUE)],
        replicate=["EF000001", "EF000002"],
    )
    etim = fixed("classifications.ETIM.code", "EC000001"), fixed("classifications.ETIM.release", "10.0")
    erp.save(file, plan(*etim, media, features))

    erp.publish(file)

    [product] = acme.products().values()
    assert [one["source"][-5:] for one in product["media"]] == ["1.jpg", "3.jpg"]
    assert product["classifications"]["ETIM"]["features"] == [{"code": "EF000001", "values": ["5"]}]


def test_rows_become_a_product_with_its_articles(acme, erp):
    file = "model,name,number,text\nM1,Shirt,A,Small\nM1,Shirt,B,Large\nM2,Cap,C,One size\n"
    products = plan(
        column("manufacturer_number", "model"),
        column("texts.short", "name"),
        makes="product",
        grouped=True,
        name="Models",
    )
    erp.save(file, products, plan(column("number", "number"), column("texts.short", "text"), makes="article"))

    erp.publish(file)
    again = erp.submit(file.replace("M2,Cap,C", "M1,Shirt,C"))
    acme.approve(again)

    assert {one["product_id"] for one in acme.articles().values()} == {acme.products()["M1"]["id"]}
    assert (counts(again, "article"), counts(again, "product")) == (
        {"changed": 1, "unchanged": 2},
        {"unchanged": 1},
    )


def test_a_nested_file_gives_its_inner_record_sets(acme, erp):
    variants = [
        {"size": "S", "tiers": [{"from": 1, "price": 5}, {"from": 5, "price": 4}]},
        {"size": "L", "tiers": []},
    ]
    file = json.dumps(
        [
            {"id": "M1", "name": "Shirt", "variants": variants},
            {"id": "M2", "name": "Cap", "variants": variants[:1]},
        ]
    )
    top, middle, inner = (
        one.name
        for one in sorted(erp.layout_of(file).record_sets, key=lambda one: len(one.name) * bool(one.parent))
    )
    tiers = price("price", "net_list", column("from_quantity", "from"), rows=Rows(inner))
    erp.save(
        file,
        plan(
            column("manufacturer_number", "id"),
            column("texts.short", "name"),
            makes="product",
            rows=Rows(top),
        ),
        plan(
            script("number", f'column("{top}: id") + size'),
            column("texts.short", "size"),
            tiers,
            makes="article",
            rows=Rows(middle),
            key=[f"{top}: id", "size"],
        ),
    )

    erp.publish(file)

    articles = acme.articles()
    assert {number: len(one["prices"]) for number, one in articles.items()} == {"M1S": 2, "M1L": 0, "M2S": 2}
    assert articles["M2S"]["product_id"] == acme.products()["M2"]["id"]


def test_a_keyed_hierarchy_and_a_later_plan_add_to_a_record(acme, erp):
    file = "kind,number,text,price\nP,A,,7\nH,A,One,\nX,A,Aqua,\nP,Z,,1\n"
    children = price(rows=Rows(selection='kind == "P"'), parent_key=["number"])
    erp.save(
        file,
        plan(children, rows=Rows(selection='kind == "H"')),
        plan(column("brand", "text"), off("texts.short"), rows=Rows(selection='kind == "X"'), name="Brands"),
    )

    provision = erp.publish(file)

    assert (prices(acme.articles()["A"]), acme.products()[None]["brand"]) == (
        [("net_list", "7", "1")],
        "Aqua",
    )
    assert erp.messages(provision, "not-read")[0].endswith("are not read: 1.")


def test_a_changed_plan_applies_to_unchanged_rows_and_look_ups_are_never_skipped(acme, erp):
    file = "number,text\nA,One\nB,Two\n"
    erp.save(file, plan()).publish(file)
    assert erp.publish(file).summary.skipped == 2

    erp.save(file, plan(script("brand", 'look_up("A", "texts.short")'))).publish(file)
    assert erp.publish(file.replace("One", "Uno")).summary.skipped == 0

    assert {one["brand"] for one in acme.records(kind="product")} == {"One"}


def test_a_plan_that_cannot_run_fails_the_provision_and_says_where(erp):
    file = "number,text\nA,One\n"
    provision = erp.save(file, plan(column("stock", "text"))).submit(file)

    assert provision.state == "failed"
    assert "Plan Articles, section Ordering, assignment stock: column text holds text" in provision.reason


def test_a_plan_over_a_standard_reader_adds_a_value_and_skips_a_range(acme):
    def catalogue(text):
        return bmecat.catalogue(*(bmecat.article(number, text=text) for number in ("A1", "X1")))

    acme.publish(catalogue("Old"))
    over = plan(
        fixed("brand", "Aqua"),
        fixed("ordering.minimum", "5"),
        makes="both",
        selection=Selection('number != "X1"'),
    )

    provision = Custom(acme, "default").save(None, over).publish(catalogue("New"))

    products, articles = acme.products(), acme.articles()
    assert (products["P-A1"]["brand"], articles["A1"]["ordering"]) == (
        "Aqua",
        {"unit": "C62", "minimum": "5"},
    )
    assert "brand" not in products["P-X1"] and products["P-X1"]["status_code"] == "126"
    assert [one["short"] for one in articles["X1"]["texts"].values()] == ["Old"]
    assert provision.summary.findings["passed-over"] == 1


def test_a_gtin_that_is_not_valid_is_left_out(acme, erp):
    file = "number,text,gtin,box\nA,One,4006381333931,\n"
    erp.save(file, plan(column("gtin", "gtin"), Items("packaging", [column("gtin", "box")]))).publish(file)

    provision = erp.publish(file.replace("931,", "932,n/a"))

    assert provision.summary.findings["gtin-check-digit"] == 2
    assert {one["gtin"] for one in acme.records()} == {"04006381333931"}


def test_adding_sparse_records_to_rich_ones_warns_of_no_falling_fill_rate(acme, erp):
    acme.publish(bmecat.catalogue(*(bmecat.article(f"A{n}") for n in range(10))))
    file = "number,text\n" + "".join(f"B{n},Item\n" for n in range(10))

    assert "fill-rate-falls" not in erp.save(file, plan()).submit(file).summary.findings
